"""Twelve chapters that a capable model wrote and read from our prompts alone, with its own replies."""

import json
import re
from functools import partial
from pathlib import Path

from tests.support.books import command, new_book

FOLDER = Path(__file__).with_name("real_book")
LABELS = json.loads((FOLDER / "labels.json").read_text(encoding="utf-8"))


def reply(number, request):
    """A label is a place in the prompt, so each is exchanged for the one that the same words have now."""
    shown = re.findall(r"^- (\w\w\d+)：(.*)", request.user, re.M)

    def now(label):
        words = LABELS[str(number)].get(label[1])
        return f'"{next(new for new, line in shown if line.startswith(words))}"' if words else label[0]

    return re.sub(r'"(\w\w\d+)"', now, (FOLDER / f"{number:02d}.reply.json").read_text(encoding="utf-8"))


def test_the_ledger_agrees_with_the_text(tmp_path, capsys, model):
    book = new_book(tmp_path / "书", project={"title": "药庐烧火人", "genre": "仙侠", "protagonist": "温栖"})
    run = partial(command, capsys, book.root)
    for number in range(1, 13):
        book.write_chapter(number, (FOLDER / f"{number:02d}.md").read_text(encoding="utf-8"), "test")
        model.script(partial(reply, number), template="extract")
        assert run("write", number, "--minimal", "--yes")["status"] == "committed"

    def entity(name, at=12):
        [found] = run("query", "entity", name, "--at", at)["matches"]
        return found

    def values(name, field, at):
        return [one["value"] for one in entity(name, at)["values"] if one["attribute"] == field]

    def secret(words, at):
        found = [one for one in run("query", "secrets", "--at", at)["secrets"] if words in one["content"]]
        return found[0] | {key: [entity(one["entity"])["name"] for one in found[0][key]] for key in knowing}

    knowing = ("known_by", "dropped_by")
    assert entity("温慢火")["id"] == entity("厉无咎")["id"] == entity("温栖")["id"]
    balances = [run("query", "accounts", "温栖", "--at", n)["accounts"][0]["balance"] for n in range(1, 13)]
    assert balances == [62, 63, 63, 43, 34, 26, 22, 16, 16, 14, 11, 5]
    assert {"文火诀", "敛息术", "血河引"} <= set(values("温栖", "ability", 12))
    holders = [entity(values("小铜鼎", "holder", n)[0])["name"] for n in (1, 2, 9, 10, 11)]
    assert holders == ["钱禄", "裴照庭", "裴照庭", "沈青禾", "温栖"]
    assert (secret("厉无咎", 8)["known_by"], secret("厉无咎", 9)["known_by"][-1]) == (
        ["温栖", "葛守拙"],
        "沈青禾",
    )
    assert (secret("厉无咎", 10)["public"], secret("厉无咎", 11)["public"]) == (False, True)
    assert (secret("坊市", 8)["known_by"], secret("坊市", 9)["dropped_by"]) == (["沈青禾"], ["沈青禾"])
    fates = [entity(name, at)["fate"] for name, at in (("葛守拙", 5), ("葛守拙", 6), ("裴照庭", 11))]
    assert fates == [None, "dead", None]
    assert next(step["chapter"] for step in entity("小铜鼎")["history"] if "沈青禾" in step["text"]) == 10
    assert "葛守拙对其：师徒（已死）" in run("brief", 13)["text"]
    assert values("送炭杂役", "status", 10) == []
    assert run("doctor")["findings"][0]["severity"] == "note"
