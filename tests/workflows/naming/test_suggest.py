import pytest

from tests.support.books import command, commit, new_book, person
from webnovel_tui.workflows.naming.likeness import NamesInUse
from webnovel_tui.workflows.naming.suggest import KINDS, STYLES, Namer, style_of


@pytest.mark.parametrize(
    ("name", "ending", "close"),
    [
        ("沈听蓝", "", True),
        ("沈观澜", "", True),
        ("顾汀兰", "", True),
        ("凌峰", "", True),
        ("风林", "", True),
        ("苏睛川", "", True),
        ("回雪剑法", "剑法", True),
        ("断流剑法", "剑法", False),
        ("裴照野", "", False),
    ],
)
def test_likeness(name, ending, close):
    assert NamesInUse(["沈听澜", "林风", "苏晴", "回风剑法"]).resembles(name, ending) == close


def test_every_style_has_every_kind(project):
    namer = Namer(project, 1)
    assert {len(set(namer.suggest(kind, style, 9))) for style in STYLES for kind in KINDS} == {9}


@pytest.mark.parametrize(
    ("genre", "label", "style"),
    [
        ("仙侠", "", "immortal"),
        ("仙侠", "传统武侠", "martial"),
        ("科幻", "末世", "future"),
        ("", "", "modern"),
    ],
)
def test_the_style_follows_the_genre(tmp_path, genre, label, style):
    assert style_of(new_book(tmp_path, project={"genre": genre, "genre_label": label})) == style


def test_names_in_use_and_in_the_text_are_avoided(project, capsys):
    root = project.book.root
    before = Namer(project, 1).suggest("male", "immortal", 9, seed=1)
    entered, written = [name for name in before if len(name) > 2][:2]
    commit(project, 1, f"# 第1章\n\n{written}来了。\n", people=[person("other", f"牛{entered[-2:]}")])
    project.close()
    after = command(capsys, root, "suggest", "male", "--count", 60, "--seed", 1)["names"]
    assert len(after) > 20 and not any(name.endswith((entered[-2:], written[-2:])) for name in after)
