"""Find and render prompt templates. Text above the divider is sent first, so that providers can cache it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.storage import fence, files, userdirs

BUILT_IN = Path(__file__).parent / "prompts"
BOOK_FOLDER = "提示词"
_DIVIDER = re.compile(r"^[^\S\n]*[=＝]{3,}[^\S\n]*材料[^\S\n]*[=＝]{3,}[^\S\n]*$", re.MULTILINE)


@dataclass(frozen=True)
class Prompt:
    stable: str
    material: str


def names() -> list[str]:
    return sorted(path.stem for path in BUILT_IN.glob("*.md"))


def source(root: Path | None, name: str) -> Path:
    """The book's own version, else the author's for every book, else ours."""
    own = [*([root / BOOK_FOLDER] if root else []), userdirs.config_dir() / "prompts"]
    found = (folder / f"{name}.md" for folder in own)
    return next((path for path in found if path.is_file() and fence.admits(path)), BUILT_IN / f"{name}.md")


def set_aside(path: Path) -> Path:
    """Stop using the author's template, without losing it."""
    text = files.read_text(path)
    kept = path.with_suffix(f".{files.digest(text)[:6]}.old.md")
    files.write_text(kept, text)
    files.remove(path)
    return kept


def render(root: Path | None, name: str, values: Mapping[str, object]) -> Prompt:
    from jinja2 import FunctionLoader, StrictUndefined, TemplateError
    from jinja2.sandbox import ImmutableSandboxedEnvironment

    def included(file: str) -> str | None:
        stem = file.removesuffix(".md")
        return files.read_text(source(root, stem)) if stem in names() else None

    # A book may come from anyone, so its templates get no access to files or the environment.
    jinja = ImmutableSandboxedEnvironment(
        loader=FunctionLoader(included), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    path = source(root, name)
    try:
        if not (text := files.read_text(path)).strip():
            raise TemplateError(t("llm.empty_template"))
        parts = _DIVIDER.split(text, maxsplit=1)
        *stable, material = (jinja.from_string(part).render(values).strip("\n") for part in parts)
    except (TemplateError, TypeError, ValueError, ArithmeticError, RecursionError) as error:
        raise UserError("llm.bad_template", path=path, cause=error, names="、".join(values)) from error
    return Prompt("".join(stable), material)
