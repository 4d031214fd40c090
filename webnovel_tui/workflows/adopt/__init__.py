"""Taking over a webnovel-writer book, whose stores may hold the only copy of its facts."""
