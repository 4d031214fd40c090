"""Reading a Word document as Word shows it, with every tracked change accepted.

This walks the XML. python-docx leaves tables, insertions and automatic numbers out of its text, and refuses
a document that links to a missing picture.
"""

import posixpath
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from webnovel_tui.manuscript.headings import MAX_LENGTH
from webnovel_tui.manuscript.package import Package, resolve
from webnovel_tui.manuscript.source import Source
from webnovel_tui.manuscript.word_numbering import Numbering
from webnovel_tui.manuscript.word_styles import Styles, value
from webnovel_tui.text.prose import normalise

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Properties; the second copy of a text box, for old readers; and the old place of text that was moved.
_NO_TEXT = {"pPr", "rPr", "Fallback", "moveFrom"}
_SKIPPED = {"del": "deleted", "rt": "ruby"}
_EXTRAS = dict.fromkeys(
    ("drawing", "pict", "footnoteReference", "endnoteReference", "commentReference"), "extras"
)
_EXTRAS |= {"altChunk": "embedded", "object": "embedded", "subDoc": "embedded"}
# Word's older 拼音指南 and 带圈字符 print one thing over another: EQ \o\ad(\s\up 9(chī),魑).
_OVERSTRIKE = re.compile(r"\\o(?:\s*\\a\w)?\s*\(.*[,;，](?P<base>[^(),;]+)\)\s*$", re.IGNORECASE)


def read(package: Package) -> Source:
    main = _linked(package, "").get("officeDocument", "word/document.xml")
    parts = _linked(package, main)
    styles, numbering = (
        package.xml(parts[name]) if name in parts else Element(name) for name in ("styles", "numbering")
    )
    reader = _Reader(package, Styles(styles), numbering)
    reader.read_blocks(package.xml(main))
    reader.end_paragraph()
    return reader.source


def _linked(package: Package, part: str) -> dict[str, str]:
    """Kind → name, for the parts that `part` links to and that exist."""
    folder, name = posixpath.split(part)
    links = posixpath.join(folder, "_rels", f"{name}.rels")
    found = {}
    for link in package.xml(links) if links in package else ():
        if (target := resolve(link.get("Target", ""), part)) in package:
            found[link.get("Type", "").rpartition("/")[2]] = target
    return found


class _Reader:
    def __init__(self, package: Package, styles: Styles, numbering: Element) -> None:
        self.source = Source(package.path.stem)
        self._name = package.path.name
        self._styles, self._numbering = styles, Numbering(numbering, styles)
        # The text so far of a paragraph, which goes on past a paragraph mark that was deleted.
        self._pieces: list[str] = []
        self._text_boxes: list[Element] = []
        # The instruction of each open field, innermost last.
        self._fields: list[list[str]] = []

    def read_blocks(self, parent: Element) -> None:
        for element in parent:
            if element.tag == "p":
                self._read_paragraph(element)
            elif element.find("trPr/del") is not None:
                self._leave_out("deleted")
            elif self._is_shown(element):
                self.read_blocks(element)

    def end_paragraph(self, label: str = "", level: int = 0) -> None:
        text = normalise(label + "".join(self._pieces))
        self._pieces = []
        if level and text.strip():
            if len(text) <= MAX_LENGTH:  # A heading may be broken over two lines.
                text = text.strip().replace("\n", " ")
            self.source.styled[len(self.source.lines)] = level
        self.source.lines += text.split("\n")

    def _read_paragraph(self, paragraph: Element) -> None:
        style = value(paragraph, "pPr/pStyle")
        self._pieces += self._text(paragraph, style)
        removed = any(paragraph.find(f"pPr/rPr/{change}") is not None for change in ("del", "moveFrom"))
        properties = paragraph.find("pPr")
        hidden = properties is not None and self._styles.is_hidden(properties, style)
        if not removed and (not hidden or any(self._pieces)):
            # A page break before a heading would part it from its number.
            self._pieces = ["".join(self._pieces).lstrip("\n")]
            self.end_paragraph(self._numbering.next_label(paragraph), self._styles.heading_level(paragraph))
        boxes, self._text_boxes = self._text_boxes, []
        for box in boxes:
            self.read_blocks(box)

    def _text(self, parent: Element, style: str | None) -> Iterator[str]:
        for element in parent:
            tag = element.tag
            if tag == "t":
                yield element.text or ""
            elif tag in _CHARACTERS:
                yield _CHARACTERS[tag]
            elif tag == "sym":
                yield chr(int(element.get("char", "FFFD")[-4:], 16)).encode(errors="replace").decode()
            elif tag in ("fldChar", "instrText"):
                yield self._field_part(element)
            elif tag == "txbxContent":
                self._text_boxes.append(element)
            elif tag == "r" and self._styles.is_hidden(element, style):
                if any(text.text for text in element.iter("t")):
                    self._leave_out("hidden")
            elif self._is_shown(element):
                shown = "".join(self._text(element, style))
                yield shown or self._field_text(element.get("instr", ""))

    def _is_shown(self, element: Element) -> bool:
        if what := _SKIPPED.get(element.tag) or _EXTRAS.get(element.tag):
            self._leave_out(what)
        return element.tag not in _NO_TEXT and element.tag not in _SKIPPED

    def _field_part(self, element: Element) -> str:
        kind = element.get("fldCharType")
        if kind == "begin":
            self._fields.append([])
        elif self._fields and kind == "end":
            return self._field_text("".join(self._fields.pop()))
        elif self._fields and element.tag == "instrText":
            self._fields[-1].append(element.text or "")
        return ""

    def _field_text(self, instruction: str) -> str:
        """Other fields store what they show as ordinary text. An EQ field has it only in its instruction."""
        if instruction.lstrip()[:3].upper() != "EQ ":
            return ""
        found = _OVERSTRIKE.search(instruction[-500:])
        self._leave_out("ruby" if found else "embedded")
        return found["base"] if found else ""

    def _leave_out(self, what: str) -> None:
        self.source.leave_out(what, self._name)
