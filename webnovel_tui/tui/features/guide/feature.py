"""Every way to find an action: the palette, the menu, the help, and the card shown on a first run."""

from collections.abc import Iterable, Sequence
from typing import get_args

from textual.content import Content

from webnovel_tui.i18n import catalogue, t
from webnovel_tui.storage import userconfig
from webnovel_tui.tui.features.guide.first_run import FIRST_KEYS, Primer
from webnovel_tui.tui.shell import second_keys
from webnovel_tui.tui.shell.chapter_tree import MARKS, UNREAD
from webnovel_tui.tui.shell.feature import Action, Feature, always, has_chapter
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.shell.registry import BoundAction, Group
from webnovel_tui.tui.widgets.dialogs import KeyCatcher
from webnovel_tui.tui.widgets.rows import Row
from webnovel_tui.tui.widgets.text import HEADING, MUTED, Words, key_name, line, lines, pad, plain

GROUPS: tuple[Group, ...] = get_args(Group)
_CLICK_MENUS = ("chapter_menu", "text_menu")


def _row(action: BoundAction, key: str) -> Row:
    area, name = action.label.split(".", 1)
    # Both languages match, so that a Chinese label can be found without switching the input method on.
    words = " ".join([*catalogue(area)[name], action.id, t(f"shell.group_{action.group}")])
    return Row(line(pad(t(action.label), 42), (key, MUTED)), action.id, words=words)


def _grouped(ide: Ide, actions: Sequence[BoundAction], groups: Iterable[Group]) -> list[Row]:
    rows, ordered = [], sorted(actions, key=lambda action: action.id in ("close_book", "quit"))
    for group in groups:
        members = [_row(a, ide.key(a.id)) for a in ordered if a.group == group and a.id not in _CLICK_MENUS]
        if members:
            rows += [Row(t(f"shell.group_{group}"), heading=True), *members]
    return rows


async def _pick(ide: Ide, title: str, groups: Iterable[Group]) -> bool:
    _hide_primer(ide)
    rows = _grouped(ide, [action for action in ide.registry.available() if action.id != "palette"], groups)
    if action_id := await ide.choose(title, rows, filterable=True):
        ide.run(action_id)
    return bool(action_id)


async def change_key(ide: Ide) -> None:
    registry = ide.registry
    name = await ide.choose(t("shell.change_key_of"), _grouped(ide, list(registry.actions.values()), GROUPS))
    if not name:
        return
    key = await ide.dialog(KeyCatcher(t(registry.actions[name].label), t("shell.press_key")))
    if not key:
        return
    key = "" if key in ("backspace", "delete") else key
    displaced = [action for action in registry.for_key(key) if key and action.id != name]
    if displaced and not await ide.confirm(
        t("shell.key_taken", key=key_name(key), label=t(displaced[0].label))
    ):
        return
    if complaints := registry.remap({name: key}):
        ide.notify(complaints[0], "warning")
    else:
        userconfig.update("interface", {"keys": {**{action.id: "" for action in displaced}, name: key}})
        ide.notify(t("shell.key_changed", label=t(registry.actions[name].label), key=key_name(key) or "–"))
        ide.redraw()


async def menu(ide: Ide) -> None:
    used = {action.group for action in ide.registry.available()}
    groups = {group: t(f"shell.group_{group}") for group in GROUPS if group in used}
    group = None
    while group := await ide.choose(t("shell.menu"), groups, at=group):
        if await _pick(ide, groups[group], [group]):
            return


def _entry(key: str, text: str) -> Content:
    return line(pad(plain(key, "bold"), 13), text).pad_left(2)


def _both_keys(action: BoundAction) -> Content:
    second = key_name(second_keys.second(action.id, action.key))
    return line(pad(_entry(key_name(action.key), t(action.label)), 52), (second, MUTED))


async def second_key(ide: Ide) -> None:
    from webnovel_tui.tui.features.guide.second_key import SecondKey

    if action_id := await ide.dialog(SecondKey(ide.registry.available())):
        ide.run(action_id)


async def show_help(ide: Ide) -> None:
    _hide_primer(ide)
    page: list[Words] = [_entry(ide.key(name), t(f"shell.teach_{name}")) for name in FIRST_KEYS]
    page += ["", t("shell.help_intro", palette=ide.key("palette"), menu=ide.key("menu"))]
    page += [t("shell.help_second", key=ide.key("second_key"))]
    for group in GROUPS:
        if keyed := [a for a in ide.registry.actions.values() if a.group == group and a.key]:
            page += ["", plain(t(f"shell.group_{group}"), HEADING)]
            page += [_both_keys(action) for action in keyed]
    page += ["", plain(t("shell.help_panes"), HEADING)]
    keys = {"← →": "tabs", "Enter": "enter", "Space": "space", "/": "filter", "[ ]": "time", "Esc": "escape"}
    page += [_entry(key, t(f"shell.help_{name}")) for key, name in keys.items()]
    page += ["", plain(t("shell.help_marks"), HEADING)]
    page += [_entry(mark, t(f"shell.state_{state}")) for state, mark in MARKS.items()]
    page += [_entry("↑", t("shell.published")), _entry(UNREAD, t("shell.unread")), ""]
    page += [plain(t("shell.help_remap", action=t("shell.change_key")), MUTED)]
    await ide.view(t("shell.help"), lines(page))


async def show_messages(ide: Ide) -> None:
    entries = [line((f"{time:%H:%M}", MUTED), text) for time, text in reversed(ide.messages)]
    await ide.view(t("shell.messages"), lines(entries or [t("shell.no_messages")]))


def teach(ide: Ide) -> None:
    if not ide.memory.taught:
        ide.memory.taught = True
        ide.memory.save()
        ide.bench.mount(Primer(ide), before=ide.bench.bottom)


def _hide_primer(ide: Ide) -> None:
    if ide.has_book:
        ide.bench.query_children(Primer).remove()


FEATURE = Feature(
    actions=[
        Action("help", "shell.help", show_help, key="f1", group="help", when=always, hint="shell.help"),
        Action(
            "palette",
            "shell.palette",
            lambda ide: _pick(ide, t("shell.palette"), GROUPS),
            key="ctrl+p",
            group="help",
            when=always,
            hint="shell.hint_palette",
        ),
        Action(
            "second_key", "shell.second_key", second_key, key=second_keys.PREFIX, group="help", when=always
        ),
        Action("menu", "shell.menu", menu, key="f10", group="help", when=always),
        Action(
            "chapter_menu",
            "shell.group_chapter",
            lambda ide: _pick(ide, ide.project.book.label(ide.chapter or 0), ["chapter", "steps"]),
            group="help",
            when=has_chapter,
        ),
        Action(
            "text_menu",
            "shell.text_menu",
            lambda ide: _pick(ide, t("shell.text_menu"), ["edit", "story", "chapter", "steps"]),
            group="help",
        ),
        Action("change_key", "shell.change_key", change_key, group="view", when=always),
        Action("messages", "shell.messages", show_messages, group="help", when=always),
    ],
    hooks={"book_opened": teach},
)
