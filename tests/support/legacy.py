"""A small book in the formats of webnovel-writer v5, which can be upgraded midway to v6."""

import json
import sqlite3
from contextlib import closing

from tests.support.books import change, event, person

TEXTS = {
    1: "# 第1章 夜渡\r\n\r\n阿禾赶到渡口，当了发簪。\r\n",
    2: "# 第2章 船家\n\n老艄公认出了发簪。\n",
    3: "# 第3章 对岸\n\n对岸的人喊他夜枭。禾姑娘没有回头。\n",
}
COLUMNS = {
    "chapters": "chapter title location word_count characters summary",
    "scenes": "chapter scene_index start_line end_line location summary characters",
    "appearances": "entity_id chapter mentions confidence",
    "entities": "id type canonical_name tier desc current_json first_appearance is_protagonist",
    "aliases": "alias entity_id",
    "state_changes": "id entity_id field old_value new_value chapter",
    "relationships": "id from_entity to_entity type description chapter",
    "relationship_events": "from_entity to_entity type action chapter",
    "override_contracts": "id chapter constraint_type rationale_text status",
    "chase_debt": "id debt_type original_amount current_amount source_chapter due_chapter status",
    "debt_events": "debt_id event_type amount chapter",
    "review_metrics": "start_chapter end_chapter overall_score",
    "invalid_facts": "source_type source_id status",
}
_CHANGES = [("ahe", "location", None, "渡口", 1), ("ahe", "location", "渡口", "船上", 2)]
ROWS = {
    "chapters": [(number, "", "渡口", 20, "[]", f"第{number}章的事") for number in TEXTS],
    "scenes": [(1, 1, 3, 3, "渡口", "当簪", '["ahe"]')],
    "appearances": [("ahe", 1, '["阿禾"]', 1.0), ("shaogong", 2, '["老艄公"]', 0.9)],
    "entities": [
        ("ahe", "角色", "阿禾", "核心", None, '{"location": "船上"}', 1, 1),
        ("shaogong", "角色", "老艄公", "重要", "摆渡的", '{"age": 60}', 2, 0),
    ],
    "aliases": [("阿禾", "ahe"), ("禾姑娘", "ahe"), ("夜枭", "shaogong"), ("船老大", "shaogong")],
    "state_changes": [(at, *row) for at, row in enumerate(sorted(_CHANGES * 2, key=lambda row: row[-1]), 1)],
    "relationships": [(1, "ahe", "shaogong", "主顾", "", 2), (2, "shaogong", "ahe", "敌对", "", 3)],
}
STATE = {
    "project_info": {"title": "夜渡", "genre": "武侠", "genre_tags": {"route": [None]}},
    "progress": {"current_chapter": 3},
    "protagonist_state": {"name": "阿禾", "power": {"realm": "", "layer": 1}, "location": {"current": "家"}},
    "plot_threads": {"foreshadowing": [{"content": "发簪的来历", "status": "未回收", "planted_chapter": 1}]},
}


def write(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes((data if isinstance(data, str) else json.dumps(data, ensure_ascii=False)).encode())


def insert(root, **tables):
    with closing(sqlite3.connect(root / ".webnovel" / "index.db")) as db, db:
        for table, rows in tables.items():
            columns = COLUMNS[table].split()
            db.execute(f"create table if not exists {table} ({', '.join(map(repr, columns))})")
            db.executemany(f"insert into {table} values ({', '.join('?' * len(columns))})", rows)


def old_book(root, state=(), summaries=(), **tables):
    for number, text in TEXTS.items():
        write(root / "正文" / f"第{number:04d}章.md", text)
    write(root / "大纲" / "总纲.md", "\ufeff# 总纲\r\n")
    write(root / ".webnovel" / "state.json", STATE | dict(state))
    for number, text in dict(summaries).items():
        write(root / ".webnovel" / "summaries" / f"ch{number:04d}.md", text)
    insert(root, **ROWS | tables)
    return root


def upgrade(root):
    """Chapter 4 is written with v6, and chapter 5 only drafted."""
    write(root / "正文" / "第0004章.md", "# 第4章\n\n阿禾上了岸，发簪原是她母亲的。\n")
    write(root / "正文" / "第0005章.md", "# 第5章\n\n天亮了。\n")
    extraction = {
        "accepted_events": [event("open_loop_closed", "hairpin", content="发簪的来历")],
        "state_deltas": [change("ahe", "location.current", "对岸")],
        "entity_deltas": [person("shaogong", "老艄公")],
    }
    commit = {"meta": {"chapter": 4, "status": "accepted"}, "extraction_result": extraction, "theirs": 1}
    write(root / ".story-system" / "commits" / "chapter_004.commit.json", commit)
    # What an earlier version of chapter 4 left behind.
    insert(root, state_changes=[(90, "ahe", "status", None, "溺亡", 4)])
    with closing(sqlite3.connect(root / ".webnovel" / "index.db")) as db, db:
        db.execute("update entities set canonical_name = id, first_appearance = 0 where id = 'shaogong'")
    return root


PROSE = "阿禾赶到渡口，当了发簪。老艄公没有抬头。"


def bare_book(root, state=(), chapters=2, files=()):
    """A book with no index.db, as most are after a trip through git. `files` maps a path to its content."""
    for number in range(1, chapters + 1):
        write(root / "正文" / f"第{number:04d}章.md", f"# 第{number}章\n\n{PROSE}\n")
    usual = {
        "project_info": {"title": "夜渡"},
        "progress": {"current_chapter": chapters},
        "protagonist_state": {"name": "阿禾"},
    }
    merged = {key: value for key, value in (usual | dict(state)).items() if value is not None}
    write(root / ".webnovel" / "state.json", merged)
    for path, content in dict(files).items():
        write(root / path, content)
    return root


def commit_file(number):
    return f".story-system/commits/chapter_{number:03d}.commit.json"


def their_commit(number, extraction=(), **parts):
    facts = {"summary_text": "阿禾当了发簪。"} | dict(extraction)
    return {"meta": {"chapter": number, "status": "accepted"}, "extraction_result": facts} | parts
