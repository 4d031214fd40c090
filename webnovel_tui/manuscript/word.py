"""Writing Word documents (.docx)."""

import io

import docx
from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor
from docx.styles.style import ParagraphStyle

from webnovel_tui.manuscript.edition import Edition, paragraphs, xml_safe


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
