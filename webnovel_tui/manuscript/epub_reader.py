"""Reading an EPUB 2 or 3: its pages in the order of the spine, cut where the table of contents says."""

from collections import defaultdict
from dataclasses import replace
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from webnovel_tui.errors import UserError
from webnovel_tui.manuscript import headings, navigation
from webnovel_tui.manuscript.headings import DOUBTFUL, Heading
from webnovel_tui.manuscript.html_text import Contents, Entry, Page, letters
from webnovel_tui.manuscript.package import Package, resolve
from webnovel_tui.manuscript.source import Source

_ENCRYPTION = "META-INF/encryption.xml"


def read(package: Package) -> Source:
    root = package.xml("META-INF/container.xml").find(".//rootfile")
    if root is None:
        raise KeyError("rootfile")
    location = resolve(root.attrib["full-path"])
    book = package.xml(location)
    items = {resolve(item.get("href", ""), location).lower(): item for item in book.iter("item")}
    names = {item.get("id"): name for name, item in items.items()}
    references = (reference.get("idref", "") for reference in book.iter("itemref"))
    spine = dict.fromkeys(names.get(reference, reference) for reference in references)
    _refuse_drm(package, set(spine))
    source = Source(package.path.stem, title=_metadata(book, "title"), author=_metadata(book, "creator"))
    tables = [name for name, item in items.items() if "nav" in item.get("properties", "").split()]
    tables += [name for name in items if name.endswith(".ncx")]
    pages = {}
    for name in spine:
        if name not in package:
            source.leave_out("missing", name)
        elif items[name].get("media-type", "").startswith("image/") and not name.endswith(".svg"):
            source.leave_out("pictures", package.path.name)
        else:
            pages[name] = Page(package.text(name))
            for what in sorted(pages[name].left_out):
                source.leave_out(what, package.path.name)
    for name, item in items.items():
        if "html" in item.get("media-type", "") and name not in spine and name not in tables:
            source.leave_out("unlisted", name)
    starts = _starts(_entries(package, tables), pages, source.title)
    for name, page in pages.items():
        own = starts.get(name, {})
        if starts and name in tables:
            own = {0: [Heading("contents")]}
        _add_page(source, page, own)
    return source


def _metadata(book: Element, name: str) -> str:
    return " ".join((book.findtext(f"metadata//{name}") or "").split())


def _refuse_drm(package: Package, spine: set[str]) -> None:
    """Many books without DRM scramble their fonts, so only an encrypted page counts."""
    if _ENCRYPTION in package:
        for reference in package.xml(_ENCRYPTION).iter("CipherReference"):
            if resolve(reference.get("URI", "")).lower() in spine:
                raise UserError("import.locked", path=package.path)


def _entries(package: Package, tables: list[str]) -> list[Entry]:
    """The first table of contents that lists several parts, with links from the top of the package."""
    for name in tables:
        entries = Contents(package.text(name)).entries if name in package else []
        if len(entries) > 1:
            link = ""
            for entry in reversed(entries):  # A volume with no page of its own starts at its first chapter.
                if entry.link:
                    page, _, anchor = entry.link.partition("#")
                    link = f"{resolve(page, name).lower() if page else name}#{unquote(anchor)}"
                entry.link = link
            return [entry for entry in entries if entry.title]
    return []


def _starts(entries: list[Entry], pages: dict[str, Page], title: str) -> dict[str, dict[int, list[Heading]]]:
    """Page → line → the parts that start there. A volume and its first chapter may share a line."""
    starts: dict[str, dict[int, list[Heading]]] = defaultdict(lambda: defaultdict(list))
    for entry, heading in zip(entries, navigation.classified(entries, title), strict=True):
        name, _, anchor = entry.link.rpartition("#")
        if name not in pages:
            continue
        page = pages[name]
        line = page.anchors.get(anchor)
        if line is None and (anchor or name in starts):  # The link is broken, or names only a shared page.
            line = page.line_saying(entry.title)
        here = starts[name][line or 0]
        if heading:
            here.append(heading)
    return starts


def _add_page(source: Source, page: Page, starts: dict[int, list[Heading]]) -> None:
    if page.lines and source.listed and 0 not in starts:
        if 0 in page.levels:
            starts = {0: [replace(_part_called(page.lines[0]), weight=DOUBTFUL)], **starts}
        else:
            source.unlisted_pages.append(len(source.lines))
    index = 0
    while index <= len(page.lines):
        taken = 0
        for listed in starts.get(index, ()):
            size, heading = _own_heading(page, index + taken, listed)
            source.listed[len(source.lines)] = heading
            # Where the page does not repeat the heading, a spare line holds the cut.
            source.lines.append(" ".join(page.lines[index + taken : index + taken + size]))
            taken += size
        if not taken and index < len(page.lines):
            if index in page.levels:
                source.styled[len(source.lines)] = page.levels[index]
            source.lines.append(page.lines[index])
        # Parts that are listed inside the lines just taken start after them.
        passed = [one for line in range(index + 1, index + taken + 1) for one in starts.get(line, ())]
        index += taken or 1
        if taken and passed:
            starts[index] = passed


def _part_called(text: str) -> Heading:
    parsed = headings.parse(text)
    if headings.is_contents_title(text):
        return Heading("contents")
    return headings.named(text, "volume" if parsed and parsed.family == "卷" else "chapter")


def _own_heading(page: Page, index: int, listed: Heading) -> tuple[int, Heading]:
    """How many lines from `index` on are the part's heading, and the fuller wording of that heading."""
    lines = page.lines[index : index + 2]
    if listed.kind not in ("chapter", "volume") or not lines:
        return 0, listed
    for size in (1, 2):
        if letters("".join(lines[:size])) == letters(listed.text):
            return size, listed
    own = headings.named(lines[0], listed.kind)
    if len(lines[0]) > headings.MAX_LENGTH or not (index in page.levels or own.label):
        return 0, listed
    same_title = bool(own.title) and letters(own.title) == letters(listed.title)
    if same_title or (own.number and own.number == listed.number and own.family == listed.family):
        return 1, max(listed, own, key=lambda heading: len(heading.text))
    return 0, listed
