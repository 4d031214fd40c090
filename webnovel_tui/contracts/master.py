"""The master contract: the book's genre, tone and standing advice. No chapter changes it."""

import re
from dataclasses import replace

from webnovel_tui.book.book import Book
from webnovel_tui.contracts import anti_patterns, store
from webnovel_tui.contracts.store import Contract
from webnovel_tui.knowledge.library import Library, library
from webnovel_tui.knowledge.registry import ID, MASTER_CONTEXT, ROUTES, VERDICTS, Row
from webnovel_tui.reasoning import adjudicate
from webnovel_tui.reasoning.collect import collect, recommended
from webnovel_tui.reasoning.route import GENERAL, LABEL, GenreRoute, route, verdict
from webnovel_tui.storage import files
from webnovel_tui.text import markdown
from webnovel_tui.text.prose import sentences, shorten

TONE = "master_constraints.core_tone"
PACING = "master_constraints.pacing_strategy"
_LOCKED = ["route.primary_genre", TONE]
_PREMISE = re.compile("一句话|主线|暗线|成长线")
_PREMISE_LIMIT = 600
# Raise this when the same inputs should give different contracts.
_REVISION = 2


def inputs_hash(*inputs: object) -> str:
    return files.digest(files.json_bytes([_REVISION, *inputs]))[:24]


def route_of(book: Book) -> GenreRoute:
    project = book.config.project
    tables = library(book)
    found = route(tables, project.genre_label or project.genre)
    # An adopted book may carry a label of its own beside a genre that we know.
    if not found.matches and project.genre != GENERAL:
        return replace(found, matches=route(tables, project.genre).matches)
    return found


def master_outline(book: Book) -> str:
    return files.text_if_any(book.paths.master_outline)


def constraints(book: Book) -> list[str]:
    """The author's hard rules: those in 总纲, which is the copy they edit, or else the idea bank's."""
    body = next((body for head, body in markdown.sections(master_outline(book)) if "创意约束" in head), None)
    if body is not None:
        lines = ((markdown.labelled(line), markdown.unbullet(line)) for line in body.splitlines())
        rules = [
            pair[1] if pair else line for pair, line in lines if not pair or re.search("约束|套路", pair[0])
        ]
    else:
        bank = files.read_json(book.paths.idea_bank, typed=True) if book.paths.idea_bank.exists() else {}
        idea = store.get(bank, "constraints_inherited")
        idea = idea if isinstance(idea, dict) else {}
        hard = idea.get("hard_constraints")
        rules = [idea.get("anti_trope", ""), *(hard if isinstance(hard, list) else [hard or ""])]
    return [rule for rule in rules if rule and isinstance(rule, str)]


def _premise(book: Book) -> str:
    """What the story is about, without the labels of lines that are still blank."""
    bodies = (body for head, body in markdown.sections(master_outline(book)) if _PREMISE.search(head))
    said = [(markdown.labelled(line) or ("", line))[1] for body in bodies for line in body.splitlines()]
    info = book.config.project.model_dump()
    said += [str(info.get(key) or "") for key in ("golden_finger_type", "core_selling_points")]
    return shorten(" ".join(said), _PREMISE_LIMIT)


def _guidance(tables: Library, found: GenreRoute) -> list[str]:
    """The routes' own advice first, then the profile of each genre that the story is set in."""
    lines = [sentence for row in found.rows for sentence in sentences(row["详细展开"])]
    for place, genre in enumerate(found.settings):
        lines += tables.profile(genre).guidance[: 2 if place else None]
    return list(dict.fromkeys(lines))


def _generate(tables: Library, found: GenreRoute, ruling: Row, premise: str, rules: list[str]) -> Contract:
    wanted = {table: n for table, n in recommended(found).items() if table.contract_inject == MASTER_CONTEXT}
    rows = adjudicate.rank(collect(tables, found, premise, wanted), ruling)
    typed = {match.row[ID]: match.typed for match in found.matches}
    routes = [
        {
            "table": ROUTES.name,
            "id": row[ID],
            "reason": found.source,
            "genre": row[LABEL],
            "typed": typed.get(row[ID], ""),
        }
        for row in found.rows
    ]
    judged = {"table": VERDICTS.name, "id": ruling[ID], "reason": "verdict", "genre": ruling["题材"]}
    return {
        "meta": store.meta("MASTER_SETTING", 1, query=premise, genre_label=found.typed),
        "route": {
            "primary_genre": found.primary,
            "canonical_genre": found.canonical,
            "route_source": found.source,
            "genre_filter": found.canonical,
            "recommended_base_tables": found.listed("推荐基础检索表"),
            "recommended_dynamic_tables": found.listed("推荐动态检索表"),
            "secondary_genres": [row[LABEL] for row in found.rows[1:]],
            "unknown_genres": list(found.unknown),
        },
        "master_constraints": {
            "core_tone": found.cell("核心调性"),
            "pacing_strategy": found.cell("节奏策略"),
            "hard_constraints": rules,
        },
        "genre_profile": _guidance(tables, found),
        "base_context": rows,
        "source_trace": [*routes, judged, *map(adjudicate.trace, rows)],
        "override_policy": {"locked": _LOCKED, "append_only": ["anti_patterns"], "override_allowed": []},
    }


def _keep_locked(old: Contract, new: Contract) -> Contract:
    """Locked fields move only by the author's hand: an edit, or a new genre in book.toml."""
    same_genre = store.get(old, "meta.genre_label") in (None, new["meta"]["genre_label"])
    result = store.merged(old, new)
    policy = result["override_policy"] = new["override_policy"] | old.get("override_policy", {})
    edited = store.get(old, "meta.edited") or []
    held = {}
    for dotted in policy["locked"]:
        kept, proposed = store.get(old, dotted), store.get(new, dotted)
        if kept and kept != proposed and (same_genre or dotted in edited or dotted not in _LOCKED):
            store.put(result, dotted, kept)
            held[dotted] = proposed
    for dotted in policy["append_only"]:
        if isinstance(kept := store.get(old, dotted), list):
            store.append(result, dotted, kept)
    result["meta"]["held"] = held
    return result


def current(book: Book, tables: Library, found: GenreRoute, ruling: Row) -> Contract:
    premise, rules = _premise(book), constraints(book)
    key = inputs_hash(tables.fingerprint, found.typed, found.primary, premise, rules)
    old = store.load(store.master_path(book))
    if store.get(old, "meta.inputs") == key and old.keys() >= {"route", "master_constraints", "base_context"}:
        return old
    master = _keep_locked(old, _generate(tables, found, ruling, premise, rules))
    master["meta"]["inputs"] = key
    return master


def save(book: Book, master: Contract) -> None:
    labelled = {"题材": "route.primary_genre", "调性": TONE, "节奏": PACING}
    twin = ["# MASTER_SETTING", *(f"- {label}：{store.get(master, key)}" for label, key in labelled.items())]
    store.save(store.master_path(book), master, twin)


@store.amending
def refresh_master(book: Book, *, persist: bool = True) -> Contract:
    """The book-wide contracts alone, for init and planning."""
    tables, found = library(book), route_of(book)
    ruling = verdict(tables, found)
    master = current(book, tables, found, ruling)
    if persist and not book.read_only:
        save(book, master)
        pitfalls = adjudicate.pitfalls(found, ruling, master["base_context"])
        anti_patterns.save(book, anti_patterns.with_genre(anti_patterns.load(book), pitfalls))
    return master


@store.amending
def set_field(book: Book, dotted: str, value: str) -> None:
    """Lock the author's wording in. An empty value hands the field back to the tables."""
    book.require_writable()
    tables, found = library(book), route_of(book)
    master = current(book, tables, found, verdict(tables, found))
    store.put(master, dotted, value.strip())
    store.append(master, "override_policy.locked", [dotted])
    edited = [name for name in master["meta"].get("edited", []) if name != dotted]
    master["meta"] |= {"inputs": "", "edited": [*edited, dotted] if value.strip() else edited}
    if not value.strip() and dotted not in _LOCKED:
        master["override_policy"]["locked"].remove(dotted)
    store.save(store.master_path(book), master)
    refresh_master(book)


def set_genre(book: Book, genre: str) -> None:
    found = route(library(book), genre)
    book.update_config({"project": {"genre": found.canonical, "genre_label": found.typed}})
    refresh_master(book)
