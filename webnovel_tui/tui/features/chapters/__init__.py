"""Moving between chapters, starting one, and naming it."""
