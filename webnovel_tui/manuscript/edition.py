"""`Edition`, the content of an export, and rendering it as TXT, Markdown or text to paste."""

import re
from dataclasses import dataclass
from functools import cached_property

from webnovel_tui.manuscript import markdown
from webnovel_tui.text.prose import INDENT

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class EditionSection:
    heading: str
    body: str
    # 1 for a volume or a chapter outside any, 2 for a chapter in a volume.
    level: int = 1


@dataclass(frozen=True)
class Edition:
    title: str
    author: str
    sections: list[EditionSection]

    @property
    def title_page(self) -> bool:
        """Whether the title needs a line of its own: imported front matter usually starts with it."""
        return bool(self.sections[0].heading) or self.title not in self.sections[0].body[:600]

    @cached_property
    def language(self) -> str:
        """With a bare zh, a reader may pick the other script's glyphs and punctuation."""
        sample = "".join(section.body[:2000] for section in self.sections[:20])
        simplified, traditional = (sum(map(sample.count, common)) for common in ("这们说来个", "這們說來個"))
        return "zh-TW" if traditional > simplified else "zh-CN"


def paragraphs(body: str) -> list[str]:
    """Without their typed indents, for formats that indent by style."""
    return [line for line in map(str.strip, body.split("\n")) if line]


def xml_safe(text: str) -> str:
    return _NOT_XML.sub("", text)


def for_pasting(body: str) -> str:
    """One indented paragraph a line, with no blank lines: publishing sites add their own spacing."""
    return "\n".join(INDENT + paragraph for paragraph in paragraphs(body))


def render_text(edition: Edition) -> bytes:
    blocks = [f"《{edition.title}》{edition.author}"] if edition.title_page else []
    for section in edition.sections:
        blocks += filter(None, (section.heading, section.body))
    return ("\n\n".join(blocks) + "\n").encode()


def render_markdown(edition: Edition) -> bytes:
    blocks = [f"# {markdown.escape(edition.title)}"] if edition.title_page else []
    for section in edition.sections:
        if section.heading:
            blocks.append(f"{'#' * (section.level + 1)} {markdown.escape(section.heading)}")
        blocks += (markdown.escape(line) for line in section.body.split("\n") if line.strip())
    return ("\n\n".join(blocks) + "\n").encode()
