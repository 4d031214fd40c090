import json

import pytest

from tests.workflows.plan.conftest import job as job
from webnovel_tui.book.book import Book
from webnovel_tui.cli.commands import init as command
from webnovel_tui.cli.main import main
from webnovel_tui.contracts.refresh import refresh
from webnovel_tui.errors import UserError
from webnovel_tui.llm.gateway import Gateway
from webnovel_tui.storage import files
from webnovel_tui.workflows.init import ideas
from webnovel_tui.workflows.init.create import create, folder_for
from webnovel_tui.workflows.init.draft import Draft
from webnovel_tui.workflows.init.from_prompt import create_from_prompt
from webnovel_tui.workflows.init.length import stated_length
from webnovel_tui.workflows.init.questions import STEPS
from webnovel_tui.workflows.plan.volume import span_of

THREE = {"title": "渡口", "genre": "修仙", "protagonist": "陈望"}
FLAGS = [word for key, value in THREE.items() for word in (f"--{key}", value)]


def test_three_answers_make_a_book_and_a_second_init_changes_nothing(tmp_path, capsys):
    assert main(["init", str(tmp_path), *FLAGS, "--yes", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["genre"] == "仙侠"
    for name in (
        "大纲/总纲.md",
        "设定集/主角卡.md",
        ".webnovel/idea_bank.json",
        ".story-system/MASTER_SETTING.json",
    ):
        assert (tmp_path / name).is_file()
    assert files.read_json(tmp_path / ".webnovel/state.json")["protagonist_state"]["name"] == "陈望"
    assert main(["init", str(tmp_path), *FLAGS, "--title", "别的", "--yes"]) == 1
    assert Book(tmp_path).title == "渡口"


@pytest.mark.parametrize(
    ("words", "code"),
    [
        (["--title", "渡口", "--yes"], 2),
        ([*FLAGS, "--title", " ", "--yes"], 2),
        ([*FLAGS, "--title", "\udcff", "--yes"], 2),
        ([*FLAGS, "--chapters", "0", "--yes"], 2),
        ([*FLAGS, "--genre", "仙" * 99, "--yes"], 2),
        (FLAGS, 3),
        (["--prompt", "写一本书", "--yes"], 3),
    ],
)
def test_a_refused_init_writes_nothing(tmp_path, words, code):
    assert main(["init", str(tmp_path / "new"), *words]) == code
    assert not (tmp_path / "new").exists()


def test_files_already_in_the_folder_are_kept(tmp_path, job):
    files.write_text(tmp_path / "大纲/总纲.md", "我自己的总纲")
    create(tmp_path, THREE, job)
    assert files.read_text(tmp_path / "大纲/总纲.md") == "我自己的总纲" and "总纲.md" in job.warnings[0]


def test_answers_reach_the_settings_and_the_contract_as_text(tmp_path, job):
    answers = THREE | {
        "title": '引号"与\n## 换行',
        "hard_constraints": "不杀人\n欠债必还",
        "anti_trope": "没有师父",
        "cultivation_chain": "听风、观潮、渡海",
        "co_protagonists": "何水生、丁来喜",
        "chapter_characters": "３,０００字",
    }
    book = create(tmp_path, answers, job)
    assert book.title == '引号"与 ## 换行' and book.config.targets.chapter_characters == 3000
    assert book.settings.ladder() == ["听风", "观潮", "渡海"]
    assert "丁来喜" in [entry.heading for entry in book.settings.entries()]
    assert refresh(book, 1).master.master_constraints.hard_constraints == [
        "没有师父",
        "不杀人",
        "欠债必还",
    ]


def test_the_folder_is_the_empty_one_or_a_safe_name_in_it(tmp_path):
    assert folder_for(tmp_path, "渡口") == tmp_path
    (tmp_path / "别的").mkdir()
    assert [folder_for(tmp_path, title).name for title in ("../渡口?", "con", "？")] == [
        "渡口",
        "con_",
        "book",
    ]


@pytest.mark.parametrize("genre", ["", "仙侠", "豪门总裁", "美食"])
def test_the_tables_have_ideas_for_every_step(genre):
    for step in STEPS[:-1]:
        offered = ideas.from_tables(step, {"genre": genre})
        assert len(offered) >= 2 and all(str(idea) for idea in offered), step


def test_an_idea_replaces_the_last_idea_and_never_the_author(tmp_path):
    draft = Draft(start=tmp_path, place=STEPS.index("story"), answers={"title": "我的"})
    draft.take({"title": "甲", "one_liner": "甲", "core_conflict": "甲"})
    draft.answers["core_conflict"] = "改过"
    draft.take({"title": "乙", "one_liner": "乙", "core_conflict": "乙"})
    assert Draft.load(tmp_path).answers == {"title": "我的", "one_liner": "乙", "core_conflict": "改过"}


def test_the_model_is_asked_only_for_blanks_and_the_tables_stand_in_for_it(tmp_path, model, job):
    draft = Draft(start=tmp_path, place=STEPS.index("cast"), answers=THREE)
    first = ideas.suggest(draft, job)[0]
    assert "protagonist" not in first.answers and first.answers["protagonist_desire"] == "欲望甲"
    assert "陈望" in model.requests[0].user
    model.script(*["不是 JSON"] * 3)
    assert ideas.suggest(draft, job) == ideas.from_tables("cast", THREE) and "资料库" in job.warnings[-1]


def test_the_wizard_at_a_terminal_goes_back_resumes_and_writes_last(tmp_path, monkeypatch):
    root = tmp_path / "new"

    def run(*typed):
        keys = iter(typed)
        monkeypatch.setattr(command, "interactive", lambda: True)
        monkeypatch.setattr(command, "ask", lambda question, default="": next(keys) or default)
        return main(["init", str(root)])

    story = ["", "渡口", "仙侠", "?", "1", "", "", "很多", "30", "", "", ""]
    assert run("查账", *story, "<", "渡口旧账", *[""] * 7, "陈望", *[""] * 26, "q") == 3
    assert not root.exists()
    assert run("y") == 0
    book = Book(root)
    assert (book.title, book.config.targets.chapters) == ("渡口旧账", 30)
    assert "天劫" in files.read_text(book.paths.master_outline) and not Draft.load(root).begun


@pytest.mark.parametrize(
    ("prompt", "chapters", "each"),
    [
        ("写一部12章的悬疑小说，每章3000字", 12, 3000),
        ("共二十章，每章约两千五百字", 20, 2500),
        ("３章，每章２０００－３０００字", 3, 2500),
        ("30万字的长篇，一章3千字左右", 100, 3000),
        ("百万字仙侠", 400, 2500),
        ("1.5万字，分5章", 5, 3000),
        ("一个800字的小故事", 1, 800),
        ("前三章要有反转，第10章主角死，每5章一个高潮，全书40章", 40, None),
        ("写3卷，每卷20章", 60, None),
        ("每章都要有钩子，写8章", 8, None),
        ("a 6-chapter mystery, 1,500 words per chapter", 6, 1500),
        ("书名《二十四章经》，主角八字很硬，1998年的事", None, None),
        ("他被罚写三千字检讨，由此发现秘密", None, None),
        ("主角和她约法三章，名字两个字", None, None),
    ],
)
def test_the_length_in_an_instruction(prompt, chapters, each):
    found = stated_length(prompt)
    assert (found.get("chapters"), found.get("chapter_characters")) == (chapters, each)


def test_a_book_from_one_instruction_survives_a_stop_without_paying_twice(tmp_path, model, job):
    prompt = "写2卷，每卷4章，每章1200字的渡口故事"
    files.write_json(tmp_path / "meta/pipeline.json", {"prompt": prompt})
    (tmp_path / "设定集").write_text("in the way", encoding="utf-8")
    with pytest.raises(UserError):
        create_from_prompt(tmp_path, prompt, job, Gateway(tmp_path, job))
    (tmp_path / "设定集").unlink()
    for _ in range(2):
        book = create_from_prompt(tmp_path, prompt, job, Gateway(tmp_path, job))
    assert model.templates == ["init_book"]
    assert (book.config.targets.chapters, book.config.targets.chapter_characters) == (8, 1200)
    assert span_of(book, 2) == range(5, 9) and prompt in files.read_text(book.paths.master_outline)
