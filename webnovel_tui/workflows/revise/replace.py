"""Replace plain text across the book. Quotations follow the text, and facts follow a change of term."""

from collections.abc import Collection
from dataclasses import dataclass

from webnovel_tui.book.transaction import Transaction
from webnovel_tui.errors import UserError
from webnovel_tui.facts.life_and_condition import plain_fate
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage.journal import Manifest
from webnovel_tui.text.prose import printable, shorten
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.revise import book_change
from webnovel_tui.workflows.revise.book_change import ChangeOutcome
from webnovel_tui.workflows.revise.change_plan import ChangePlan, Occurrence, list_occurrences, read_texts
from webnovel_tui.workflows.revise.edit_effects import HandEdit
from webnovel_tui.workflows.revise.occurrences import PlainFinder
from webnovel_tui.workflows.revise.text_change import TextChange
from webnovel_tui.workflows.write.rewording import changed_key_words

_CHAPTERS_NAMED, _WORDS_SHOWN = 5, 30


@dataclass
class ReplacePlan(ChangePlan):
    # A number, a negation or a word of life and death comes or goes, or one known name becomes another.
    changes_meaning: bool = False
    # The old words are in a name that the ledger knows.
    in_name: bool = False

    def facts_follow(self, chosen: Collection[Occurrence]) -> bool:
        """Whether one term gives way to another throughout, so that the facts can be reworded too."""
        # A single character is part of too many words, and Latin letters may be part of an id.
        if len(self.old) < 2 or self.old.isascii() or not self.new.strip() or self.changes_meaning:
            return False
        prose = [one for one in self.occurrences if one.chapter and not one.within]
        left = [one for one in prose if one not in chosen]
        if self.in_name and left:
            return False  # The ledger must go on knowing the name where it is still used.
        return len(left) < len(prose) and all(one.published for one in left)

    def tally(self, chosen: Collection[Occurrence]) -> str:
        if self.facts_follow(chosen):
            effect = t("revise.facts_follow")
        else:
            effect = t("revise.facts_keep_name" if self.in_name else "revise.facts_stay")
        return f"{super().tally(chosen)}\n{effect}"


def require_words(old: str, new: str) -> None:
    if not old:
        raise UserError("revise.nothing_to_find")
    if old == new:
        raise UserError("revise.same_words")
    if printable(old + new) != old + new or "\n" in old + new:
        raise UserError("revise.one_line")


def plan(project: Project, old: str, new: str, job: Job) -> ReplacePlan:
    """Every occurrence, for the author to look through. It writes nothing."""
    require_words(old, new)
    book, roster = project.book, project.ledger.roster
    found = ReplacePlan(old, new, PlainFinder(old))
    list_occurrences(book, found, read_texts(book, found, job), job)
    names = roster.spellings()
    touched = {name for name in names if old in name}
    found.in_name = bool(touched)
    key_words = changed_key_words(roster, max(book.chapters(), default=0), old, new)
    takes_a_name = any(name.replace(old, new) in names for name in touched)
    # A name that comes or goes is a change of meaning, unless it is the term that is being replaced.
    found.changes_meaning = takes_a_name or any(word != old or word not in names for word in key_words)
    if plain_fate(old) != plain_fate(new):  # The ledger reads words such as 遗失 as a state.
        found.changes_meaning = True
    return found


class _Replacing(TextChange):
    REASON = "replace"
    # The name of an attribute decides how its values combine.
    FIXED_KEYS = TextChange.FIXED_KEYS | {"field"}

    def __init__(
        self, project: Project, edits: Transaction, plan: ReplacePlan, chosen: Collection[Occurrence]
    ) -> None:
        super().__init__(project, edits, plan, chosen)
        self.facts_follow, self.changes_meaning = plan.facts_follow(chosen), plan.changes_meaning

    def in_text(self, text: str) -> str:
        return super().in_text(text) if self.facts_follow else text

    def retitle_files(self) -> None:
        """A chapter's file follows its heading. Other files are found by their names, which stay."""
        for number, (text, starts) in self.prose.items():
            path, heading_end = self.book.path_for(number), len(text.partition("\n")[0])
            label, dash, title = path.stem.partition("-")
            if title and title in text[:heading_end] and any(start < heading_end for start in starts):
                title = title.replace(self.old, self.new)
                self.move_file(path, label + dash + title if title else label)

    def find_stale(self, job: Job) -> None:
        """Fill `left_stale`, by the rules that judge a hand edit."""
        if self.facts_follow:
            return
        ledger = self.project.ledger
        for number in self.changed_chapters - {0}:
            job.check()
            text, starts = self.prose[number]
            if ledger.chapter(number) is None:
                disturbed = self.changes_meaning  # A draft has only a review to lose.
            else:
                edit = HandEdit(ledger.roster, number, text, self.replaced(text, starts))
                facts = ledger.facts(number)
                disturbed = any(edit.effect_on(one) is not None for one in facts) or any(edit.deaths(facts))
            if disturbed:
                self.left_stale.add(number)


def replace(project: Project, found: ReplacePlan, chosen: Collection[Occurrence], job: Job) -> ChangeOutcome:
    chosen = set(chosen)
    if not chosen:
        return ChangeOutcome(t("revise.declined"))
    words = {"old": shorten(found.old, _WORDS_SHOWN), "new": shorten(found.new, _WORDS_SHOWN)}
    manifest = Manifest(key="revise.did_replace" if found.new else "revise.did_remove", values=words)
    with book_change.revising(project, job, manifest) as edits:
        work = _Replacing(project, edits, found, chosen)
        work.texts()
        work.retitle_files()
        work.find_stale(job)
        work.commits(job)
        work.rulings()
        work.other_files()
    notes = [t("revise.replaced", count=len(chosen), files=len({one.path for one in chosen}))]
    if stale := sorted(number for number in work.left_stale if project.state(number) == "stale"):
        labels = t("story.comma").join(map(project.book.label, stale[:_CHAPTERS_NAMED]))
        more = "…" if len(stale) > _CHAPTERS_NAMED else ""
        notes.append(t("revise.note_stale", count=len(stale), chapters=labels + more))
    if published := sum(one.published and one not in chosen for one in found.occurrences):
        notes.append(t("revise.note_published_left", count=published))
    return ChangeOutcome(t("revise.done", what=manifest), notes=tuple(notes))
