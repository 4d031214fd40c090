"""Where a book keeps the parts of an imported manuscript that are not chapters."""

from pathlib import Path

FOLDER = "原稿"


def front(root: Path, volume: int = 0) -> Path:
    """The text before the first chapter of the book, or of a volume. Exports put it back."""
    return root / FOLDER / (f"第{volume}卷-卷首.md" if volume else "卷首.md")
