"""Reading and writing Word documents (.docx)."""

import io
import re
import zipfile
import zlib
from pathlib import Path

import docx
from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.exceptions import OpcError
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor
from docx.styles.style import ParagraphStyle

from webnovel_tui.manuscript.edition import Edition, paragraphs, xml_safe

# lxml's parse errors are SyntaxErrors; a part that is missing is a KeyError.
BROKEN = (zipfile.BadZipFile, zlib.error, OpcError, SyntaxError, KeyError, ValueError, NotImplementedError)
_CHARACTERS = {qn("w:tab"): "\t", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_PARAGRAPH, _TEXT, _VALUE = qn("w:p"), qn("w:t"), qn("w:val")
_OUTLINE = f"{qn('w:pPr')}/{qn('w:outlineLvl')}"
# The second copy of a text box, for old readers, and the old place of text that was moved.
_DUPLICATE_TAGS = ("{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback", qn("w:moveFrom"))
_EXTRAS = tuple(
    map(qn, ("w:drawing", "w:pict", "w:footnoteReference", "w:endnoteReference", "w:commentReference"))
)


def read(path: Path) -> tuple[list[tuple[str, int]], bool]:
    """Each paragraph with its heading level (0 for none), and whether there are pictures or notes besides.

    This walks the XML, since python-docx's own text leaves out tables and tracked insertions.
    """
    document = docx.Document(str(path))
    levels = {}
    for style in document.styles:
        named = re.fullmatch(r"(?:heading|标题) ?(\d)", style.name or "", re.IGNORECASE)
        outline = style.element.find(_OUTLINE)
        if named:
            levels[style.style_id] = int(named[1])
        else:
            levels[style.style_id] = 0 if outline is None else _level(outline.get(_VALUE))
    body = document.element.body
    extras = next(body.iter(*_EXTRAS), None) is not None
    for duplicate in list(body.iter(*_DUPLICATE_TAGS)):
        duplicate.clear()
    found = []
    for paragraph in body.iter(_PARAGRAPH):
        pieces = (
            node.text or "" if node.tag == _TEXT else _CHARACTERS[node.tag]
            for node in paragraph.iter(_TEXT, *_CHARACTERS)
            if node.getparent().tag == qn("w:r") and next(node.iterancestors(_PARAGRAPH)) is paragraph
        )
        outline = paragraph.find(_OUTLINE)
        level = levels.get(paragraph.style, 0) if outline is None else _level(outline.get(_VALUE))
        found.append(("".join(pieces), level))
    return found, extras


def _level(outline: str) -> int:
    return (int(outline) + 1) % 10  # Word counts from 0, and 9 is body text.


def _set_fonts(document: Document, headings: list[ParagraphStyle], language: str) -> None:
    """The template is an English report, whose blue headings Word would set in a Japanese font."""
    normal = document.styles["Normal"]
    normal.font.size, normal.paragraph_format.first_line_indent = Pt(12), Pt(24)
    for style, size in zip(headings, (26, 20, 16), strict=True):
        style.font.size, style.font.color.rgb = Pt(size), RGBColor(0, 0, 0)
        layout = style.paragraph_format
        layout.first_line_indent, layout.space_after = Pt(0), Pt(18)
        layout.alignment = WD_ALIGN_PARAGRAPH.CENTER
    for style in (normal, *headings):
        fonts = style.element.rPr.get_or_add_rFonts()
        fonts.attrib.clear()
        fonts.set(qn("w:eastAsia"), "宋体" if style is normal else "黑体")
        fonts.set(qn("w:hint"), "eastAsia")  # Or “ ” and …… come out narrow.
    for tag in (
        *document.styles.element.iter(qn("w:lang")),
        *document.settings.element.iter(qn("w:themeFontLang")),
    ):
        tag.set(qn("w:eastAsia"), language)


def _set_page(document: Document) -> None:
    """A4, with page numbers for an editor to cite."""
    section = document.sections[0]
    section.page_width, section.page_height = Mm(210), Mm(297)
    footer = section.footer.paragraphs[0]
    footer.alignment, footer.paragraph_format.first_line_indent = WD_ALIGN_PARAGRAPH.CENTER, Pt(0)
    footer._p.append(field := OxmlElement("w:fldSimple", {qn("w:instr"): "PAGE"}))
    field.append(footer.add_run("1")._r)


def render(edition: Edition) -> bytes:
    document = docx.Document()
    document.core_properties.title = xml_safe(edition.title)[:255]
    document.core_properties.author = xml_safe(edition.author)[:255]
    document.core_properties.comments = ""
    styles = [document.styles[name] for name in ("Title", "Heading 1", "Heading 2")]
    _set_fonts(document, styles, edition.language)
    _set_page(document)
    # add_paragraph searches the whole body each time; inserting before a last paragraph does not.
    end = document.add_paragraph()
    if edition.title_page:
        byline = f"《{edition.title}》{edition.author}" if edition.author else edition.title
        end.insert_paragraph_before(xml_safe(byline), styles[0])
    for section in edition.sections:
        if section.heading:
            heading = end.insert_paragraph_before(xml_safe(section.heading), styles[section.level])
            heading.paragraph_format.page_break_before = True
        for paragraph in paragraphs(section.body):
            end.insert_paragraph_before()._p.add_r().add_t(xml_safe(paragraph))
    document.element.body.remove(end._p)
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()
