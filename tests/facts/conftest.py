import pytest

from tests.support.books import command, new_book, person, write_artifacts

CAST = [
    person("su", "苏晴"),
    person("zhao", "赵虎"),
    person("seal", "听涛玉印", "物品", aliases=["玉印"]),
    person("pill", "回春丹", "物品"),
]


class Story:
    """A book that is told its facts, and asked about them, through the command line."""

    def __init__(self, folder, capsys):
        self.book, self._folder, self._capsys = new_book(folder / "书"), folder, capsys

    def run(self, *words, code=0):
        return command(self._capsys, self.book.root, *words, code=code)

    def write(self, number, text):
        self.book.write_chapter(number, f"# 第{number}章\n\n{text}\n", "test")

    def commit(self, number, text="这一天没有什么事。", code=0, **sections):
        self.write(number, text)
        folder = write_artifacts(self._folder / "artifacts", {"state_deltas": []} | sections)
        return self.run("commit", number, "--artifacts", folder, code=code)

    def entity(self, name, *words):
        [found] = self.run("query", "entity", name, *words)["matches"]
        return found

    def state(self, name="林风", at=None):
        return self.entity(name, *(("--at", at) if at else ()))["state"]

    def query(self, what, *words):
        return self.run("query", what, *words)[what]

    def warnings(self, number, text=None):
        if text:
            self.write(number, text)
        return [one["rule"] for one in self.run("check", number)["findings"] if one["kind"] == "continuity"]


@pytest.fixture
def story(tmp_path, capsys):
    """Chapter 1 introduces the cast."""
    made = Story(tmp_path, capsys)
    made.commit(1, entity_deltas=CAST)
    return made
