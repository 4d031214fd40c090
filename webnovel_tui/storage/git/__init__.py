"""The git repositories that hold a book's backups, through dulwich."""
