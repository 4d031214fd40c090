"""The prose editor, with its history, problems and desk."""
