"""Load the evaluation's data: labelled facts, contradictions to plant, and disambiguation passages."""

from pathlib import Path
from typing import Literal, get_args

from pydantic import BaseModel, ConfigDict

from webnovel_tui.storage import files
from webnovel_tui.text.prose import INDENT

Kind = Literal[
    "entities", "state_changes", "relationships", "accounts", "secrets", "knowledge", "threads", "aliases"
]
KINDS: tuple[Kind, ...] = get_args(Kind)


class Label(BaseModel):
    """One fact of a chapter. `labels.toml` says what each key holds for each kind."""

    model_config = ConfigDict(extra="forbid")

    kind: Kind
    who: str = ""
    what: str = ""
    says: list[str] = []
    ends: bool = False
    optional: bool = False


class ChapterLabels(BaseModel):
    number: int
    appear: list[str]
    may_appear: list[str]
    facts: list[Label]

    def all(self) -> list[Label]:
        needed = [Label(kind="entities", who=name) for name in self.appear]
        allowed = [Label(kind="entities", who=name, optional=True) for name in self.may_appear]
        return [*needed, *allowed, *self.facts]


class _Labels(BaseModel):
    chapters: list[ChapterLabels]


def labels() -> dict[int, ChapterLabels]:
    path = Path(__file__).with_name("labels.toml")
    return {one.number: one for one in files.validate(_Labels, files.read_toml(path), path).chapters}


class PlantedContradiction(BaseModel):
    kind: str
    chapter: int
    after: str
    text: str
    needs: str

    def into(self, chapter: str) -> str:
        end = chapter.index("\n", chapter.index(self.after))
        return f"{chapter[:end]}\n\n{INDENT}{self.text}{chapter[end:]}"

    def quoted_by(self, quote: str) -> bool:
        """A quotation much longer than the planted text does not count."""
        quote = quote.strip()
        return bool(quote) and (
            quote in self.text or (self.text in quote and len(quote) < 3 * len(self.text))
        )


class DisambiguationCase(BaseModel):
    text: str
    who: str
    rival: str


class Cases(BaseModel):
    plants: list[PlantedContradiction]
    disambiguation: list[DisambiguationCase]


def load() -> Cases:
    path = Path(__file__).with_name("cases.toml")
    return files.validate(Cases, files.read_toml(path), path)
