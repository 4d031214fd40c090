"""The pages and the table of contents of an EPUB. Many are not well-formed XML, so they are read as HTML."""

import re
from dataclasses import dataclass
from functools import cached_property
from html.parser import HTMLParser

from webnovel_tui.text.prose import normalise

_Attributes = list[tuple[str, str | None]]
_LEVELS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {
    *_LEVELS,
    *("p", "div", "br", "hr", "li", "dt", "dd", "tr", "td", "th", "pre", "blockquote", "caption", "center"),
    *("body", "section", "article", "aside", "header", "footer", "nav", "figure", "figcaption"),
}
_NO_TEXT = {"title", "script", "style", "rt", "rp"}
_SPACES = re.compile(r"[ \t\r\n]+")
# A line break in the markup is a space in English, and nothing between two Chinese characters.
_WRAPPED = re.compile(r"(?<=[\u2e80-\uffef])[ \t\r]*\n[ \t\r\n]*(?=[\u2e80-\uffef])")


def letters(text: str) -> str:
    """For comparing a title in the contents with the same one on its page."""
    return "".join(filter(str.isalnum, text)).lower() or text.strip()


class Page(HTMLParser):
    """One line a paragraph."""

    def __init__(self, markup: str) -> None:
        super().__init__()
        self.lines: list[str] = []
        # Line → heading level, and id → line.
        self.levels: dict[int, int] = {}
        self.anchors: dict[str, int] = {}
        self.left_out: set[str] = set()
        self._pieces: list[str] = []
        self._level, self._skipping, self._preformatted = 0, False, False
        self.feed(markup)
        self.close()
        self._end_line()

    def line_saying(self, title: str) -> int | None:
        return self._lines_by_letters.get(letters(title))

    @cached_property
    def _lines_by_letters(self) -> dict[str, int]:
        return {letters(line): index for index, line in reversed(list(enumerate(self.lines)))}

    def handle_starttag(self, tag: str, attrs: _Attributes) -> None:
        attributes = dict(attrs)
        if tag == "br" and self._level:
            self._pieces.append(" ")
        elif tag in _BLOCKS:
            self._end_line()
        if anchor := attributes.get("id") or attributes.get("name"):
            self.anchors.setdefault(anchor, len(self.lines))
        self._level = _LEVELS.get(tag, self._level)
        self._skipping = tag in _NO_TEXT or (self._skipping and tag not in _BLOCKS and tag != "rb")
        self._preformatted |= tag == "pre"
        if tag == "rt":
            self.left_out.add("ruby")
        elif tag in ("img", "image"):
            self.left_out.add("pictures")
            # A rare character is often set as a picture, with itself as the description.
            if len(described := attributes.get("alt") or "") == 1 and self._pieces:
                self._pieces.append(described)

    def handle_endtag(self, tag: str) -> None:
        if tag in _BLOCKS and tag != "br":
            self._end_line()
        if tag in _LEVELS:
            self._level = 0
        elif tag in _NO_TEXT or tag == "ruby":
            self._skipping = False
        elif tag == "pre":
            self._preformatted = False

    def handle_data(self, data: str) -> None:
        if not self._skipping:
            self._pieces.append(data)

    def unknown_decl(self, data: str) -> None:
        if data.startswith("CDATA["):
            self.handle_data(data.removeprefix("CDATA["))

    def _end_line(self) -> None:
        text, self._pieces = "".join(self._pieces), []
        if not self._preformatted:
            text = _SPACES.sub(" ", _WRAPPED.sub("", text)).strip(" ")
        for line in filter(str.strip, normalise(text).split("\n")):
            if self._level:
                self.levels[len(self.lines)] = self._level
            self.lines.append(line)


@dataclass
class Entry:
    depth: int
    title: str = ""
    link: str = ""


class Contents(HTMLParser):
    """The entries of an EPUB 3 navigation document or an EPUB 2 NCX, in order."""

    def __init__(self, markup: str) -> None:
        super().__init__()
        self.entries: list[Entry] = []
        self._inside, self._depth, self._in_title = False, 0, False
        self.feed(markup)
        self.close()
        for entry in self.entries:
            entry.title = _SPACES.sub(" ", entry.title).strip()

    def handle_starttag(self, tag: str, attrs: _Attributes) -> None:
        attributes, tag = dict(attrs), tag.rpartition(":")[2]
        if tag in ("nav", "navmap"):
            # The other kinds list landmarks and printed pages.
            self._inside = not self.entries and "toc" in (attributes.get("epub:type") or "toc").split()
        elif self._inside and tag in ("li", "navpoint"):
            self._depth += 1
            self.entries.append(Entry(self._depth))
            self._in_title = True
        elif self._in_title and tag in ("a", "content"):
            self.entries[-1].link = attributes.get("href") or attributes.get("src") or ""

    def handle_endtag(self, tag: str) -> None:
        tag = tag.rpartition(":")[2]
        if tag in ("nav", "navmap"):
            self._inside = self._in_title = False
        elif self._inside and tag in ("li", "navpoint"):
            self._depth -= 1
            self._in_title = False

    def handle_data(self, data: str) -> None:
        if self._in_title:
            self.entries[-1].title += data

    def unknown_decl(self, data: str) -> None:
        if data.startswith("CDATA["):
            self.handle_data(data.removeprefix("CDATA["))
