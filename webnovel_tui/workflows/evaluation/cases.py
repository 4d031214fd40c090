"""Contradictions to plant in the demo book, and passages whose subject must be worked out."""

from pathlib import Path

from pydantic import BaseModel

from webnovel_tui.book import files
from webnovel_tui.book.text import INDENT


class Plant(BaseModel):
    kind: str
    chapter: int
    after: str
    text: str
    needs: str

    def into(self, chapter: str) -> str:
        end = chapter.index("\n", chapter.index(self.after))
        return f"{chapter[:end]}\n\n{INDENT}{self.text}{chapter[end:]}"

    def quoted_by(self, quote: str) -> bool:
        """Quoting half the chapter is not finding it."""
        quote = quote.strip()
        return bool(quote) and (
            quote in self.text or (self.text in quote and len(quote) < 3 * len(self.text))
        )


class Riddle(BaseModel):
    text: str
    who: str
    rival: str


class Cases(BaseModel):
    plants: list[Plant]
    riddles: list[Riddle]


def load() -> Cases:
    path = Path(__file__).with_name("cases.toml")
    return files.validate(Cases, files.read_toml(path), path)
