"""Books made by the real webnovel-writer answer everything in `story` of their expected.json."""

import json
import shutil
from functools import partial

import pytest

from tests.support.books import command, contents
from webnovel_tui.book.book import Book


def answers_its_story(ask, root, story):
    status = ask("status")
    chapters = {str(chapter["number"]): chapter for chapter in status["chapters"]}

    def in_state(state):
        return [int(number) for number, chapter in chapters.items() if chapter["state"] == state]

    def named(name, *at):
        return ask("query", "entity", name, *at)["matches"]

    def ties(at):
        found = ask("query", "relationships", story["protagonist"], "--at", at)["relationships"]
        return sorted([tie["from"], tie["to"], tie["type"]] for tie in found)

    def outline(number):
        found = Book(root).outline(int(number))
        lists = {"must_cover": found.items("must_cover_nodes"), "forbidden": found.items("forbidden_zones")}
        return {"goal": found.value("goal"), **lists}

    def debt():
        (found,) = ask("query", "debts")["debts"]
        return {
            "original": found["principal"],
            "interest_at": [at for at, what, _ in found["events"] if what == "interest_accrued"],
            "paid": sum(amount for _, what, amount in found["events"] if what.endswith("payment")),
            "balance": round(found["amount"], 6),
            "status": found["status"],
        }

    def from_chapters(state):
        """The story bible adds attributes under its own labels."""
        return {key: value for key, value in state.items() if key.isascii()}

    def only_in_index(wanted):
        hooks = {row["chapter"]: row["hook_type"] for row in ask("query", "signals")["chapters"]}
        assert named("九哥") and debt()["balance"] == 1 and hooks[6] == "危机钩"
        return wanted

    loops = ask("query", "loops")
    answers = {
        "title": lambda _: status["title"],
        "protagonist": lambda _: named("主角")[0]["id"],
        "chapter_files": lambda _: {n: chapter["path"] for n, chapter in chapters.items() if chapter["path"]},
        "current_chapter": lambda _: max(in_state("committed")),
        "accepted": lambda _: in_state("committed"),
        "rejected": lambda _: in_state("rejected"),
        "volume_of": lambda _: {number: chapter["volume"] for number, chapter in chapters.items()},
        "outline": lambda wanted: {number: outline(number) for number in wanted},
        "state_at": lambda wanted: {
            who: {at: from_chapters(named(who, "--at", at)[0]["state"]) for at in states}
            for who, states in wanted.items()
        },
        "aliases": lambda wanted: {name: sorted(match["id"] for match in named(name)) for name in wanted},
        "relationships_at": lambda wanted: {at: sorted(ties(at), key=wanted[at].index) for at in wanted},
        "open_loops_at": lambda wanted: {
            at: [loop["content"] for loop in ask("query", "loops", "--at", at)["loops"]] for at in wanted
        },
        "closed_loops": lambda _: [{k: v for k, v in one.items() if k != "note"} for one in loops["closed"]],
        "promises": lambda _: [
            {"content": promise["content"], "made": promise["planted"], "paid": promise["closed"]}
            for promise in ask("query", "promises")["closed"]
        ],
        "must_not_exist": lambda wanted: {
            "entities": [name for name in wanted["entities"] if not named(name)],
            "open_loops": [content for content in wanted["open_loops"] if content not in str(loops)],
        },
        "debt": lambda _: debt(),
        "pending_mentions": lambda _: [item["mention"] for item in ask("query", "pending")["pending"]],
        "only_in_index_db": only_in_index,
    }
    assert {key: answers[key](wanted) for key, wanted in story.items()} == story
    assert not in_state("stale")


@pytest.mark.parametrize("name", ["book-v5", "book-v6.0", "book-v6"])
def test_a_sample_book_answers_before_and_after_losing_every_projection(name, shared, tmp_path, capsys):
    root = tmp_path / "斗破 苍穹"
    before = contents(shared / "books" / name)
    for path, data in before.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(data)
    story = json.loads(before["expected.json"])["story"]
    ask = partial(command, capsys, root)

    answers_its_story(ask, root, story)
    ask("doctor")
    assert contents(root) == before

    ask("adopt", "--yes")
    answers_its_story(ask, root, story)
    assert ask("doctor")["healthy"]
    after = contents(root)
    for path, data in before.items():
        assert data in (after.get(path), after.get(f".story-system/adopted/{path.removeprefix('.')}")), path
        assert path.startswith(".") or after[path] == data

    shutil.rmtree(root / ".webnovel")
    shutil.rmtree(root / "meta")
    shutil.rmtree(root / ".story-system" / "adopted")
    answers_its_story(ask, root, story)
