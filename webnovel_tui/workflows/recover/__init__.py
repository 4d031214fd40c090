"""Getting text back: earlier versions, the recycle bin and repairs to the book's files."""
