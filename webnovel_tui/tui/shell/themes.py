"""Colour themes: those in `themes/`, and the author's own in `themes/` of the configuration folder."""

from collections.abc import Callable
from pathlib import Path

from textual.app import App
from textual.color import Color, ColorParseError
from textual.theme import Theme

from webnovel_tui import data_dir
from webnovel_tui.errors import UserError
from webnovel_tui.storage import files, userdirs

DEFAULT = "ink"
_COLOURS = (
    "background",
    "surface",
    "panel",
    "foreground",
    "primary",
    "accent",
    "success",
    "warning",
    "error",
)


def paths() -> dict[str, Path]:
    folders = (data_dir("themes"), userdirs.config_dir() / "themes")
    return {path.stem: path for folder in folders for path in sorted(folder.glob("*.toml"))}


def use(app: App[None], name: str, complain: Callable[[UserError], object]) -> None:
    """Switch to the theme called `name`, or to the default if that is missing or broken."""
    fallback = data_dir("themes") / f"{DEFAULT}.toml"
    try:
        theme = _read(paths().get(name, fallback), fallback)
    except UserError as error:
        complain(error)
        theme = _read(fallback, fallback)
    app.register_theme(theme)
    app.theme = theme.name


def _read(path: Path, defaults: Path) -> Theme:
    given = files.read_toml(defaults) | files.read_toml(path)
    colours = {}
    for name in (*_COLOURS, "muted", "border"):
        try:
            colours[name] = Color.parse(str(given[name])).hex6
        except ColorParseError as error:
            raise UserError("shell.bad_colour", path=path, name=name, value=given[name]) from error
    muted, border, primary = colours.pop("muted"), colours.pop("border"), colours["primary"]
    variables = {
        **{f"text-{name}": colours[name] for name in ("primary", "accent", "success", "warning", "error")},
        **dict.fromkeys(("text-muted", "text-disabled", "scrollbar-hover"), muted),
        **dict.fromkeys(("border-blurred", "scrollbar"), border),
        **dict.fromkeys(("border", "scrollbar-active"), primary),
        **{f"scrollbar-background{state}": colours["background"] for state in ("", "-hover", "-active")},
        **dict.fromkeys(("text", "block-cursor-foreground"), colours["foreground"]),
        "block-cursor-background": f"{primary} 28%",
        "block-cursor-blurred-background": f"{primary} 12%",
        "block-cursor-text-style": "bold",
        "input-selection-background": f"{primary} 35%",
    }
    dark = Color.parse(colours["background"]).brightness < 0.5
    return Theme(path.stem, dark=dark, secondary=primary, variables=variables, **colours)  # type: ignore[arg-type]
