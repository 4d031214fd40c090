"""Every string that the code names exists in both languages, with the same placeholders."""

import ast
import re
from functools import cache
from string import Formatter

import pytest

from tests.tui.shell.conftest import forget_language as forget_language
from webnovel_tui import PACKAGE_DIR
from webnovel_tui.i18n import catalogue, t
from webnovel_tui.knowledge.registry import ID, SKILLS, TABLES
from webnovel_tui.llm import templates

AREAS = sorted(path.stem for path in (PACKAGE_DIR / "locales").glob("*.toml"))
KEY = re.compile(rf"({'|'.join(AREAS)})\.([a-z][\w-]*)")
SPEAKERS = {"t", "UserError", "UsageError", "NeedsAuthor"}
SUFFIXES = {"toml", "json", "jsonl", "md", "db", "csv", "txt", "log"}


def placeholders(text):
    return {re.split(r"[.\[]", name)[0] for _, name, _, _ in Formatter().parse(text) if name}


@cache
def nodes():
    return [
        (f"{path.relative_to(PACKAGE_DIR)}:{node.lineno}", node)
        for path in PACKAGE_DIR.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Call | ast.Assign | ast.AnnAssign)
    ]


def key_in(node):
    found = isinstance(node, ast.Constant) and KEY.fullmatch(str(node.value))
    return found.groups() if found and found[2] not in SUFFIXES else None


@pytest.mark.parametrize("area", AREAS)
def test_both_languages_have_the_same_placeholders(area):
    # Chinese counts in ten thousands, and English in thousands.
    texts = {name: pair for name, pair in catalogue(area).items() if (area, name) != ("shell", "long_length")}
    assert [name for name, pair in texts.items() if len(pair) != 2] == []
    assert [name for name, (zh, en) in texts.items() if placeholders(zh) != placeholders(en)] == []


def test_every_key_named_in_the_code_exists():
    named = [
        (where, key)
        for where, node in nodes()
        for part in ast.iter_child_nodes(node)
        if (key := key_in(part))
    ]
    assert len(named) > 100
    assert [(where, key) for where, key in named if key[1] not in catalogue(key[0])] == []


def test_every_call_fills_its_placeholders():
    unfilled = []
    for where, node in nodes():
        speaks = isinstance(node, ast.Call) and getattr(node.func, "id", "") in SPEAKERS and node.args
        if speaks and (key := key_in(node.args[0])) and None not in (given := {k.arg for k in node.keywords}):
            wanted = set().union(*map(placeholders, catalogue(key[0]).get(key[1], ())))
            unfilled += [(where, name) for name in wanted - given]
    assert unfilled == []


def test_every_prompt_template_has_a_label():
    labels = catalogue("llm").keys()
    assert [name for name in templates.names() if not {f"template_{name}", f"step_{name}"} & labels] == []


def test_every_craft_table_and_column_that_is_shown_has_a_label():
    names = {name for table in TABLES.values() for name in (table.name, *table.columns)}
    assert names - catalogue("craft").keys() == {ID, SKILLS, "层级"}


@pytest.mark.parametrize("area", AREAS)
def test_english_plurals_are_real(area):
    assert [name for name, (_, en) in catalogue(area).items() if re.search(r"\w\(e?s\)", en)] == []


@pytest.mark.parametrize(
    ("key", "values", "said"),
    [
        ("editor.days", {"count": 0}, "0 days"),
        ("editor.days", {"count": 1}, "1 day"),
        ("editor.words", {"count": 1200}, "1,200 words"),
        ("plan.fault_blank", {"chapters": "7"}, "The outline of chapter 7 is still blank"),
        ("plan.fault_blank", {"chapters": "1-3"}, "The outlines of chapters 1-3 are still blank"),
    ],
)
def test_english_agrees_with_a_count_or_a_list_of_chapters(monkeypatch, key, values, said):
    monkeypatch.setenv("WEBNOVEL_LANG", "en")
    assert t(key, **values) == said
