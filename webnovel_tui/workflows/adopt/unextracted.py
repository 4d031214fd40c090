"""`adoption.json`: the chapters that came over with text but no facts, so that `extract` can read them."""

from collections.abc import Iterable

from pydantic import Field

from webnovel_tui.book.book import Book
from webnovel_tui.book.config import OpenModel
from webnovel_tui.storage import files


class _AdoptionFile(OpenModel):
    # Ids, since chapters may be renumbered.
    unextracted: list[str] = Field(default_factory=list)


def save(book: Book, numbers: Iterable[int]) -> None:
    book.identities.assign(numbers := sorted(numbers))
    ids = [book.identities.ids[number] for number in numbers]
    files.write_json(book.paths.adoption, _AdoptionFile(unextracted=ids))


def load(book: Book) -> set[int]:
    numbers, saved = book.identities.numbers, files.model_if_any(_AdoptionFile, book.paths.adoption)
    return {numbers[one] for one in saved.unextracted if one in numbers}
