"""EPUB 3: one XHTML file a chapter, and a table of contents nested by volume."""

import io
import uuid
import zipfile
from datetime import UTC, datetime
from html import escape

from webnovel_tui.manuscript.edition import Edition, EditionSection, paragraphs, xml_safe

_XML = '<?xml version="1.0" encoding="UTF-8"?>\n'
_CONTAINER = f"""{_XML}<container version="1.0" xmlns="urn:oasis:names:tc:opendocument:xmlns:container">
<rootfiles><rootfile full-path="EPUB/package.opf" media-type="application/oebps-package+xml"/></rootfiles>
</container>"""
_STYLE = "p { text-indent: 2em; margin: 0.4em 0; line-height: 1.7 } h1, h2 { text-align: center }"


def _text(text: str) -> str:
    return escape(xml_safe(text))


def _page(edition: Edition, title: str, content: str) -> str:
    return f"""{_XML}<!DOCTYPE html>
<html xmlns="http://www.w3.org/1999/xhtml" xmlns:epub="http://www.idpf.org/2007/ops"
 lang="{edition.language}" xml:lang="{edition.language}">
<head><title>{_text(title)}</title><link rel="stylesheet" href="style.css"/></head>
<body>
{content}
</body></html>"""


def _contents(edition: Edition, sections: list[EditionSection]) -> str:
    entries: list[tuple[str, list[str]]] = []
    for index, section in enumerate(sections):
        link = f'<a href="s{index}.xhtml">{_text(section.heading or edition.title)}</a>'
        if section.level == 2 and entries:
            entries[-1][1].append(f"<li>{link}</li>")
        else:
            entries.append((link, []))
    items = (
        f"<li>{link}{'<ol>' + ''.join(inner) + '</ol>' if inner else ''}</li>" for link, inner in entries
    )
    return _page(
        edition, "目录", '<nav epub:type="toc"><h1>目录</h1><ol>\n' + "\n".join(items) + "\n</ol></nav>"
    )


def _package(edition: Edition, count: int) -> str:
    # The same range of the same book keeps its id, so a reader's bookmarks survive a new export.
    first = next((section.heading for section in edition.sections if section.heading), "")
    identity = uuid.uuid5(uuid.NAMESPACE_OID, f"{edition.title}\n{edition.author}\n{first}")
    creator = f"<dc:creator>{_text(edition.author)}</dc:creator>" if edition.author else ""
    pages = (f'<item id="s{n}" href="s{n}.xhtml" media-type="application/xhtml+xml"/>' for n in range(count))
    return f"""{_XML}<package xmlns="http://www.idpf.org/2007/opf" version="3.0" unique-identifier="id">
<metadata xmlns:dc="http://purl.org/dc/elements/1.1/">
<dc:identifier id="id">urn:uuid:{identity}</dc:identifier>
<dc:title>{_text(edition.title)}</dc:title>{creator}<dc:language>{edition.language}</dc:language>
<meta property="dcterms:modified">{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}</meta>
</metadata>
<manifest>
<item id="nav" href="nav.xhtml" media-type="application/xhtml+xml" properties="nav"/>
<item id="style" href="style.css" media-type="text/css"/>
{"".join(pages)}
</manifest>
<spine>{"".join(f'<itemref idref="s{n}"/>' for n in range(count))}</spine>
</package>"""


def render(edition: Edition) -> bytes:
    sections = list(edition.sections)
    if edition.title_page:
        sections.insert(0, EditionSection(edition.title, edition.author))
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("mimetype", "application/epub+zip", zipfile.ZIP_STORED)
        archive.writestr("META-INF/container.xml", _CONTAINER)
        archive.writestr("EPUB/package.opf", _package(edition, len(sections)))
        archive.writestr("EPUB/nav.xhtml", _contents(edition, sections))
        archive.writestr("EPUB/style.css", _STYLE)
        for index, section in enumerate(sections):
            tag = f"h{section.level}"
            blocks = [f"<{tag}>{_text(section.heading)}</{tag}>"] if section.heading else []
            blocks += (f"<p>{_text(paragraph)}</p>" for paragraph in paragraphs(section.body))
            archive.writestr(
                f"EPUB/s{index}.xhtml", _page(edition, section.heading or edition.title, "\n".join(blocks))
            )
    return buffer.getvalue()
