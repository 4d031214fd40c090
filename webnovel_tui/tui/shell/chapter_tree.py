"""The tree of volumes and chapters, outlines and the story bible. Nodes are made when expanded."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import ClassVar

from rich.style import Style
from rich.text import Text
from textual import events
from textual.widgets import Tree
from textual.widgets.tree import TreeNode

from webnovel_tui.book.book import Book
from webnovel_tui.book.config import VOLUME_LENGTH
from webnovel_tui.book.labels import titled, tree_label
from webnovel_tui.i18n import t
from webnovel_tui.storage import fence, files
from webnovel_tui.text.prose import printable
from webnovel_tui.tui.patches.layout import SteadyLayout
from webnovel_tui.tui.patches.tree import redraw_tree
from webnovel_tui.tui.shell.host import Host
from webnovel_tui.tui.shell.session_view import SessionView
from webnovel_tui.tui.widgets.links import RIGHT_BUTTON
from webnovel_tui.workflows.project import ChapterStatus

MARKS = {"planned": "○", "draft": "✎", "committed": "✓", "stale": "!", "rejected": "✗"}
UNREAD = "•"
# A long list is folded into groups of this many.
_GROUP_SIZE = 100


@dataclass(frozen=True)
class TreeItem:
    """`key` is a chapter number, a path, or the name of a volume or group."""

    key: int | Path | str
    text: str
    figure: str = ""
    state: str = ""
    children: Sequence[TreeItem] | None = None


def _length(characters: int) -> str:
    if characters < 10_000:
        return str(characters or "")
    return t("shell.long_length", wan=characters / 10_000, thousands=characters / 1000)


def _chapter(status: ChapterStatus) -> TreeItem:
    figure = _length(status.characters)
    if status.published:
        figure = f"↑{figure}"
    elif status.unread:
        figure = f"{UNREAD} {figure}"
    return TreeItem(status.number, titled(tree_label(status.label), status.title), figure, status.state)


def _worst_state(items: Iterable[TreeItem]) -> str:
    """The state for a volume or group to show, so that a problem inside is visible while it is closed."""
    states = {item.state for item in items}
    return next((state for state in ("rejected", "stale") if state in states), "")


def _grouped(key: object, items: list[TreeItem], size: int = _GROUP_SIZE) -> list[TreeItem]:
    if len(items) <= 2 * size:
        return items
    groups = []
    for index, start in enumerate(range(0, len(items), size)):
        part = items[start : start + size]
        name = f"{part[0].text.split()[0]} – {part[-1].text.split()[0]}"
        groups.append(TreeItem(f"{key}/{index}", name, state=_worst_state(part), children=part))
    return groups


def _folder(path: Path, name: str) -> TreeItem:
    def natural(entry: Path) -> list[str]:
        return [part.zfill(9) if part.isdecimal() else part for part in re.split(r"(\d+)", entry.name)]

    listed = path.glob("[!.]*") if fence.admits(path) else ()
    entries = sorted((entry for entry in listed if not files.is_misnamed(entry.name)), key=natural)
    entries.sort(key=lambda entry: entry.stem != "总纲")
    folders = [_folder(entry, entry.name) for entry in entries if entry.is_dir() and not entry.is_symlink()]
    texts = [TreeItem(entry, entry.stem) for entry in entries if entry.suffix.lower() in (".md", ".txt")]
    return TreeItem(path, name, children=[*folders, *_grouped(path, texts)])


def pages_in(folder: Path) -> list[Path]:
    """The pages that the tree lists under this folder, in its order."""

    def pages(item: TreeItem) -> list[Path]:
        if item.children is None:
            return [item.key] if isinstance(item.key, Path) else []
        return [page for child in item.children for page in pages(child)]

    return pages(_folder(folder, ""))


def _first_chapter(item: TreeItem) -> int | None:
    while item.children:
        item = item.children[0]
    return item.key if isinstance(item.key, int) else None


def _items(book: Book, statuses: Iterable[ChapterStatus]) -> list[TreeItem]:
    titles = {volume.number: volume.title for volume in book.outlined_config.volumes}
    stated = titles.keys() | {outline.volume for outline in book.outlines().values()}
    volumes: list[TreeItem] = []
    runs = Counter[int]()
    # Every chapter has a volume number for planning, but only the author's own volumes are shown.
    for number, run in groupby(statuses, key=lambda status: status.volume if status.volume in stated else 0):
        members = list(run)
        runs[number] += 1  # Ranges that overlap can split a volume in two.
        chapters, key = [_chapter(status) for status in members], f"{number}@{runs[number]}"
        if not number:
            volumes += _grouped(key, chapters, VOLUME_LENGTH)
            continue
        name = f"{t('shell.volume', number=number)} {titles.get(number, '')}"
        length = _length(sum(status.characters for status in members))
        volumes.append(
            TreeItem(key, name, length, state=_worst_state(chapters), children=_grouped(key, chapters))
        )
    paths = book.paths
    return [
        *volumes,
        _folder(paths.outlines, t("shell.outlines")),
        _folder(paths.settings, t("shell.settings")),
    ]


class OutlineTree(Tree[TreeItem], SteadyLayout):
    COMPONENT_CLASSES: ClassVar[set[str]] = {f"outline--{name}" for name in (*MARKS, "figure", "open")}

    def __init__(self, host: Host, session: SessionView) -> None:
        super().__init__("", id="outline", classes="box")
        self.host, self.session = host, session
        self.show_root = self.show_guides = False
        self.guide_depth = 2
        self.border_title = t("shell.contents")
        self._items: Sequence[TreeItem] = ()
        self._open_key: object = None

    async def reload(self) -> None:
        book, statuses = self.session.project.book, list(self.session.chapters.values())
        self._items = await self.host.compute(lambda: _items(book, statuses))
        at = self.cursor_node.data if self.cursor_node else None
        self._fill(self.root, self._items)
        redraw_tree(self)
        self.follow_editor()
        # Textual numbers its lines lazily, and until then the cursor may be on a node that was removed.
        at_now = self.get_node_at_line(self.cursor_line)
        if at and not (at_now and at_now.data and at_now.data.key == at.key):
            self._reveal(at.key if self.has_focus else self._open_key)

    def _fill(self, parent: TreeNode[TreeItem], items: Sequence[TreeItem]) -> None:
        """Nodes are reused where they can be, which keeps the cursor and the open volumes."""
        old = {node.data.key: node for node in parent.children if node.data}
        if list(old) != [item.key for item in items]:
            parent.remove_children()
            for item in items:
                expand = item.key in old and old[item.key].is_expanded
                parent.add("", item, expand=expand, allow_expand=item.children is not None)
        for node, item in zip(parent.children, items, strict=True):
            node.data = item
            if node.is_expanded:
                self._fill(node, item.children or ())

    def follow_editor(self) -> None:
        key = self.session.chapter if self.session.in_chapter else self.session.open_path
        if key != self._open_key and self._reveal(key):
            self._open_key = key
            redraw_tree(self)

    def _reveal(self, key: object) -> bool:
        """Expand the path to this item and put the cursor on it. False if there is no such item."""

        def route(items: Sequence[TreeItem]) -> list[int]:
            for index, item in enumerate(items):
                if item.key == key:
                    return [index]
                if item.children and (rest := route(item.children)):
                    return [index, *rest]
            return []

        node, steps = self.root, route(self._items)
        for index in steps:
            if node.data:
                self._fill(node, node.data.children or ())
                node.expand()
            node = node.children[index]
        if steps:
            self.get_node_at_line(0)  # Numbers the lines, which `move_cursor` relies on.
            self.move_cursor(node)
        return bool(steps)

    def on_resize(self) -> None:
        """Panes and notices take rows after the open chapter was scrolled to, and would push it off."""
        self.call_after_refresh(self._show_cursor)

    def _show_cursor(self) -> None:
        if self.cursor_node and self.size.height:
            self.scroll_to_node(self.cursor_node, animate=False)

    def get_label_width(self, node: TreeNode[TreeItem]) -> int:
        return 1  # Labels are cut to fit, so none needs measuring.

    def render_label(self, node: TreeNode[TreeItem], base_style: Style, style: Style) -> Text:
        item, depth, parent = node.data, -1, node.parent
        if item is None:
            return Text()
        while parent:
            depth, parent = depth + 1, parent.parent

        def style_of(name: str) -> Style:
            return self.get_component_rich_style(f"outline--{name}", partial=True)

        mark = Text(f"{MARKS[item.state]} ", style_of(item.state)) if item.state else Text()
        if item.children is not None:
            mark = Text("▾ ") if node.is_expanded else Text("▸ ") + mark
        elif not item.state:
            mark = Text("  ")
        width = self.scrollable_content_region.width - depth * self.guide_depth
        figure = Text(f" {item.figure}".rstrip(), style_of("figure"))
        name = Text(
            " ".join(printable(item.text).split()), style_of("open") if item.key == self._open_key else ""
        )
        name.truncate(max(1, width - mark.cell_len - figure.cell_len), overflow="ellipsis", pad=True)
        label = Text.assemble(mark, name, figure)
        label.stylize_before(style)
        return label

    def on_tree_node_expanded(self, event: Tree.NodeExpanded[TreeItem]) -> None:
        if event.node.data:
            self._fill(event.node, event.node.data.children or ())

    def on_tree_node_selected(self, event: Tree.NodeSelected[TreeItem]) -> None:
        item = event.node.data
        if item and item.children is None and not isinstance(key := item.key, str):
            self.host.call(lambda: self.session.open(key))

    def on_key(self, event: events.Key) -> None:
        node = self.cursor_node
        if node is None:
            return
        if event.key == "right" and node.allow_expand:
            node.expand()
        elif event.key == "left" and node.is_expanded:
            node.collapse()
        elif event.key == "left" and node.parent is not self.root:
            self.move_cursor(node.parent)
        elif event.key == "space" and not node.allow_expand:
            event.stop()
            self._menu(node)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if event.button == RIGHT_BUTTON and (node := self.get_node_at_line(event.style.meta.get("line", -1))):
            self._menu(node)

    def on_click(self, event: events.Click) -> None:
        if event.button == RIGHT_BUTTON:
            event.prevent_default()  # Textual would also select the node, which opens its file.

    def _menu(self, node: TreeNode[TreeItem]) -> None:
        if node.data and isinstance(number := node.data.key, int):
            self._chapter_menu(number)
        elif node.data and node.data.children is None and isinstance(path := node.data.key, Path):
            self.host.call(lambda: self._page_menu(path))
        elif node.data and (first := _first_chapter(node.data)):
            # A volume's actions are in the menu of each of its chapters.
            self._chapter_menu(first)

    def _chapter_menu(self, number: int) -> None:
        self.host.call(lambda: self.session.peek(number))
        if self.session.chapter == number:
            self.host.run("chapter_menu")

    async def _page_menu(self, path: Path) -> None:
        choices = {"open": t("shell.open_page"), "beside": t("reference.this")}
        choice = await self.host.choose(path.stem, choices)
        if choice == "open":
            self.session.open(path)
        elif choice == "beside" and self.session.peek(path):
            self.host.run("reference_this")
