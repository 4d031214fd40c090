"""Small real books, and commits made the way another program would supply them."""

import json

from webnovel_tui.book.book import Book
from webnovel_tui.cli.commands.query import LOOKUPS
from webnovel_tui.cli.lookups.base import Lookup
from webnovel_tui.cli.main import main
from webnovel_tui.commits.artifacts import Artifacts, Review
from webnovel_tui.interchange.extraction import Extraction
from webnovel_tui.workflows.ledger import commit_actions
from webnovel_tui.workflows.search.book_search import BookSearch


def new_book(root, **settings):
    project = {"title": "试笔", "genre": "仙侠", "genre_label": "仙侠", "protagonist": "林风"}
    return Book.create(root, {"project": project} | settings)


def person(entity_id, name, kind="角色", **more):
    return {"entity_id": entity_id, "entity_type": kind, "payload": {"name": name}, **more}


def change(entity_id, field, new, old=None, **more):
    return {"entity_id": entity_id, "field": field, "old": old, "new": new, **more}


def event(event_type, subject, quote="", **payload):
    return {"event_type": event_type, "subject": subject, "payload": payload, "quote": quote}


def commit(project, number, text=None, *, people=(), changes=(), events=(), blockers=0, **extraction):
    """Write the chapter, unless it exists and no text is given, and commit it with these facts."""
    if text is not None or not project.book.chapter(number):
        project.book.write_chapter(number, text or f"# 第{number}章\n\n　　这一天没有什么事。\n", "test")
    lists = {"entity_deltas": list(people), "state_deltas": list(changes), "accepted_events": list(events)}
    facts = Extraction.model_validate(lists | extraction)
    return commit_actions.commit(project, number, Artifacts(facts, Review(blocking_count=blockers)))


def write_artifacts(folder, extraction, blockers=0, missed=(), pending=()):
    nodes = {
        "planned_nodes": list(missed),
        "covered_nodes": [],
        "missed_nodes": list(missed),
        "extra_nodes": [],
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in (
        ("review_results", {"blocking_count": blockers}),
        ("fulfillment_result", nodes),
        ("disambiguation_result", {"pending": list(pending)}),
        ("extraction_result", extraction),
    ):
        (folder / f"{name}.json").write_text(json.dumps(data, ensure_ascii=False), encoding="utf-8")
    return folder


def command(capsys, root, *words, code=0):
    """Run a command with --json, check its exit code, and return what it printed."""
    capsys.readouterr()
    result = main([*map(str, words), "--book", str(root), "--json"])
    printed = capsys.readouterr()
    assert result == code, printed.err
    return json.loads(printed.out) | {"stderr": printed.err}


def contents(root):
    return {
        path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*") if path.is_file()
    }


def answers(project, at=None, word="林风"):
    """Everything that the stores can be asked, as of a chapter."""
    found = {name: lookup(Lookup(project, "", at))[0] for name, lookup in LOOKUPS.items()}
    hits = BookSearch(project).search(word, before=at and at + 1, limit=500)
    return found | {"search": sorted((hit.chapter, hit.text) for hit in hits)}


def state_of(ledger, who, at=None):
    """By field, the newest fact on it."""
    return {field: fact for field, (_, fact) in ledger.state(who, at).fields().items()}
