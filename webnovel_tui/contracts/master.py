"""The master contract: the book's genre, tone, hard rules and book-wide advice. No chapter changes it."""

import re
from dataclasses import replace

from webnovel_tui.book.book import Book
from webnovel_tui.contracts import anti_patterns, store
from webnovel_tui.contracts.models import (
    ContextRow,
    ContractMeta,
    MasterConstraints,
    MasterContract,
    MasterRoute,
    OverridePolicy,
    SourceTrace,
)
from webnovel_tui.knowledge.library import Library, library
from webnovel_tui.knowledge.registry import ID, MASTER_CONTEXT, ROUTES, VERDICTS, Row
from webnovel_tui.reasoning import adjudicate
from webnovel_tui.reasoning.collect import collect, recommended
from webnovel_tui.reasoning.route import GENERAL, LABEL, GenreRoute, route, verdict
from webnovel_tui.storage import files
from webnovel_tui.text import markdown
from webnovel_tui.text.prose import sentences, shorten

GENRE = "route.primary_genre"
TONE = "master_constraints.core_tone"
PACING = "master_constraints.pacing_strategy"
_LOCKED = [GENRE, TONE]
_PREMISE = re.compile("一句话|主线|暗线|成长线")
_PREMISE_LIMIT = 600
_SECONDARY_GENRE_ADVICE = 2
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
        rules = []
        for line in body.splitlines():
            pair = markdown.labelled(line)
            if not pair:
                rules.append(markdown.unbullet(line))
            elif re.search("约束|套路", pair[0]):
                rules.append(pair[1])
    else:
        bank = (
            files.read_json(book.paths.idea_bank, hand_edited=True) if book.paths.idea_bank.exists() else {}
        )
        idea = store.get(bank, "constraints_inherited")
        idea = idea if isinstance(idea, dict) else {}
        hard = idea.get("hard_constraints")
        rules = [idea.get("anti_trope", ""), *(hard if isinstance(hard, list) else [hard or ""])]
    return [rule for rule in rules if rule and isinstance(rule, str)]


def hard_constraints(book: Book) -> list[str]:
    """As the master contract has them, with any that the author added there."""
    return list(map(str, refresh_master(book, persist=False).master_constraints.hard_constraints))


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
        advice = tables.profile(genre).guidance
        lines += advice if place == 0 else advice[:_SECONDARY_GENRE_ADVICE]
    return list(dict.fromkeys(lines))


def _generate(
    tables: Library, found: GenreRoute, verdict_row: Row, premise: str, rules: list[str]
) -> MasterContract:
    wanted = {table: n for table, n in recommended(found).items() if table.contract_inject == MASTER_CONTEXT}
    picks = adjudicate.rank(collect(tables, found, premise, wanted), verdict_row)
    rows = [ContextRow.of(pick) for pick in picks]
    typed = {match.row[ID]: match.typed for match in found.matches}
    traces = [
        SourceTrace(
            table=ROUTES.name, id=row[ID], reason=found.source, genre=row[LABEL], typed=typed.get(row[ID], "")
        )
        for row in found.rows
    ]
    traces.append(
        SourceTrace(table=VERDICTS.name, id=verdict_row[ID], reason="verdict", genre=verdict_row["题材"])
    )
    return MasterContract(
        meta=ContractMeta.new("MASTER_SETTING", phase=1, query=premise, genre_label=found.typed),
        route=MasterRoute(
            primary_genre=found.primary,
            canonical_genre=found.canonical,
            route_source=found.source,
            genre_filter=found.canonical,
            recommended_base_tables=found.listed("推荐基础检索表"),
            recommended_dynamic_tables=found.listed("推荐动态检索表"),
            secondary_genres=[row[LABEL] for row in found.rows[1:]],
            unknown_genres=list(found.unknown),
        ),
        master_constraints=MasterConstraints(
            core_tone=found.cell("核心调性"), pacing_strategy=found.cell("节奏策略"), hard_constraints=rules
        ),
        genre_profile=_guidance(tables, found),
        base_context=rows,
        source_trace=[*traces, *(row.trace() for row in rows)],
        override_policy=OverridePolicy(locked=_LOCKED, append_only=["anti_patterns"], override_allowed=[]),
    )


def _keep_locked(old: MasterContract, new: MasterContract, inputs: str) -> MasterContract:
    """Merge `new` into `old`. Only the author changes a locked field: by an edit, or with a new genre."""
    same_genre = old.meta.genre_label in (None, new.meta.genre_label)
    old_json, new_json = old.model_dump(), new.model_dump()
    result = store.merged(old_json, new_json)
    result["override_policy"] = new.override_policy.model_dump() | old.override_policy.model_dump()
    policy = OverridePolicy.model_validate(result["override_policy"])
    proposals = {}
    for dotted in policy.locked:
        kept, proposed = store.get(old_json, dotted), store.get(new_json, dotted)
        if kept and kept != proposed and (same_genre or dotted in old.meta.edited or dotted not in _LOCKED):
            store.put(result, dotted, kept)
            proposals[dotted] = proposed
    for dotted in policy.append_only:
        if isinstance(kept := store.get(old_json, dotted), list):
            store.append(result, dotted, kept)
    result["meta"] |= {"held": proposals, "inputs": inputs}
    return MasterContract.model_validate(result)


def current(book: Book, tables: Library, found: GenreRoute, verdict_row: Row) -> MasterContract:
    """The stored contract, regenerated if its inputs have changed. Nothing is saved."""
    premise, rules = _premise(book), constraints(book)
    inputs = inputs_hash(tables.fingerprint, found.typed, found.primary, premise, rules)
    old = store.load(MasterContract, store.master_path(book))
    if old.meta.inputs == inputs and old.model_fields_set >= {"route", "master_constraints", "base_context"}:
        return old
    return _keep_locked(old, _generate(tables, found, verdict_row, premise, rules), inputs)


def pitfalls_of(found: GenreRoute, verdict_row: Row, rows: list[ContextRow]) -> list[adjudicate.Pitfall]:
    return adjudicate.pitfalls(found, verdict_row, [(row.table, row.cells) for row in rows])


def save(book: Book, master: MasterContract) -> None:
    twin = [
        "# MASTER_SETTING",
        f"- 题材：{master.route.primary_genre}",
        f"- 调性：{master.master_constraints.core_tone}",
        f"- 节奏：{master.master_constraints.pacing_strategy}",
    ]
    store.save(store.master_path(book), master.model_dump(), twin)


@store.retry_on_conflict
def refresh_master(book: Book, *, persist: bool = True) -> MasterContract:
    """Refresh only the master contract and the anti-patterns, for init and planning."""
    tables, found = library(book), route_of(book)
    verdict_row = verdict(tables, found)
    master = current(book, tables, found, verdict_row)
    if persist and not book.read_only:
        save(book, master)
        pitfalls = pitfalls_of(found, verdict_row, master.base_context)
        anti_patterns.save(book, anti_patterns.with_genre(anti_patterns.load(book), pitfalls))
    return master


@store.retry_on_conflict
def set_field(book: Book, dotted: str, value: str) -> None:
    """Set a field to the author's wording and lock it. With an empty value, it follows the tables again."""
    book.require_writable()
    tables, found = library(book), route_of(book)
    master = current(book, tables, found, verdict(tables, found))
    document, value = master.model_dump(), value.strip()
    store.put(document, dotted, value)
    store.append(document, "override_policy.locked", [dotted])
    edited = [name for name in master.meta.edited if name != dotted]
    if value:
        edited.append(dotted)
    elif dotted not in _LOCKED:
        document["override_policy"]["locked"].remove(dotted)
    document["meta"] |= {"inputs": "", "edited": edited}
    store.save(store.master_path(book), document)
    refresh_master(book)


def set_genre(book: Book, genre: str) -> None:
    found = route(library(book), genre)
    book.update_config({"project": {"genre": found.canonical, "genre_label": found.typed}})
    refresh_master(book)
