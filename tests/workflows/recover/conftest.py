import random
from functools import partial

import pytest

from tests.support.books import change, command, commit, event, new_book, person
from webnovel_tui.facts.kinds import State
from webnovel_tui.storage import files
from webnovel_tui.workflows.backup import backup
from webnovel_tui.workflows.ledger import ruling_actions
from webnovel_tui.workflows.project import Project

WORDS = "山河风雨灯火刀剑城门酒旗马蹄云月霜雪渡口石桥药炉铜钱旧书长街"


def prose(seed, sentences=8):
    """Sentences that no other seed shares."""
    chance = random.Random(seed)
    return "".join(f"{''.join(chance.choices(WORDS, k=14))}。\n" for _ in range(sentences))


def chapter(number, seed=None):
    return f"# 第{number}章 题{seed or number}\n\n{prose(seed or number)}"


class Shelf:
    """Five committed chapters in 第1卷, each with a place and a loop, and a ruling on the fourth."""

    def __init__(self, root, capsys):
        self.root, self.folder = root, root / "正文" / "第1卷"
        self.run = partial(command, capsys, root)

    def file(self, number):
        [found] = self.folder.glob(f"第{number:04d}章*")
        return found

    def renumber(self, old, new):
        path = self.file(old)
        return path.rename(path.with_name(f"第{new:04d}章{path.name[6:]}"))

    def places(self, last=5):
        found = (
            self.run("query", "entity", "林风", "--at", n)["matches"][0]["state"] for n in range(1, last + 1)
        )
        return [state.get("location") for state in found]

    def states(self):
        return [one["state"] for one in self.run("status")["chapters"]]

    def codes(self, code=0):
        return [one["code"] for one in self.run("doctor", code=code)["findings"] if one["severity"] != "note"]

    def texts(self, number):
        versions = self.run("history", number)["versions"]
        return [self.run("history", number, "--show", one["id"])["text"] for one in versions]

    def realm_since(self):
        values = self.run("query", "entity", "林风")["matches"][0]["values"]
        return next((one["chapter"] for one in values if one["attribute"] == "realm"), None)


def fill(root):
    book = new_book(root)
    (book.paths.prose / "第1卷").mkdir()
    with Project.writing(book.root) as project:
        for number in range(1, 6):
            project.book.write_chapter(number, chapter(number), "test", f"题{number}")
            commit(
                project,
                number,
                people=[person(f"p{number}", f"路人{number}")],
                changes=[change("linfeng", "location", f"第{number}站")],
                events=[event("open_loop_created", f"谜{number}", content=f"第{number}个谜")],
            )
            backup.back_up(project.book, number)
        ruling_actions.add(project, [State("linfeng", "realm", "筑基", chapter=4)])
    files.write_text(book.paths.settings / "世界观.md", "# 世界观\n\n灵气稀薄。\n")
    return book.root


@pytest.fixture
def shelf(tmp_path, capsys):
    return Shelf(fill(tmp_path / "书"), capsys)
