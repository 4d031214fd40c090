"""Adding the selected text to the ledger as an entity, an alias, a fact or a loop, without a model."""

import re

from webnovel_tui.errors import UserError
from webnovel_tui.facts.kinds import Step, ThreadStep
from webnovel_tui.facts.vocabulary import FACTION, ITEM, PERSON, PLACE
from webnovel_tui.facts.wording import term
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.projections.matcher import SHORTEST
from webnovel_tui.projections.roster import Entity
from webnovel_tui.text import inline_notes
from webnovel_tui.text.prose import sentences, shorten
from webnovel_tui.tui.features.ledger import fact_forms, ruling_dialogs
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.widgets.rows import Row
from webnovel_tui.workflows.ledger import cards, ruling_actions

_NAME = re.compile(rf"\w[\w·•.' -]{{{SHORTEST - 1},19}}")
_SURROUNDING_PUNCTUATION = " \u3000\n“”‘’「」『』《》【】\"'，。！？、：；"
_MOST_NAMED = 3
_OFFERED_TYPES = (PERSON, PLACE, ITEM, FACTION)


def _selected_sentences(ide: Ide) -> str:
    """The whole sentences that the selection or the cursor touches."""
    stripped = inline_notes.Stripped(ide.editor.text)
    text, (start, end) = stripped.text, map(stripped.offset_of, ide.editor.selection)
    paragraph_start = text.rfind("\n", 0, start) + 1
    paragraph_end = end + len(text[end:].partition("\n")[0])
    spans, position = [], paragraph_start
    for sentence in sentences(text[paragraph_start:paragraph_end]):
        found = text.find(sentence, position)
        position = found + len(sentence)
        spans.append((found, position))
    touched = [span for span in spans if span[0] < max(end, start + 1) and start < span[1]] or spans[-1:]
    return text[touched[0][0] : touched[-1][1]] if touched else ""


async def add_from_selection(ide: Ide) -> None:
    project, editor, at = ide.project, ide.editor, ide.editor.number or ide.as_of
    words, sentence = editor.selected_text.strip(_SURROUNDING_PUNCTUATION), _selected_sentences(ide)
    if not (words or sentence):
        raise UserError("cursor.select_first")
    editor.save()

    def look_up() -> tuple[bool, list[Entity], bool]:
        roster = project.ledger.roster
        mentions = [*roster.mentions(words, at), *roster.mentions(sentence, at)]
        ids = dict.fromkeys(one for mention in mentions for one in mention.ids)
        named = list(filter(None, (roster.entity(one, at) for one in ids)))[:_MOST_NAMED]
        return bool(words and roster.find(words)), named, bool(project.ledger.open_threads("loop", at))

    name_taken, named, has_open_loops = await ide.compute(look_up)
    rows = []
    if _NAME.fullmatch(words) and not name_taken:
        rows += [Row(t("cursor.new", kind=term(kind)), ("entity", kind)) for kind in _OFFERED_TYPES]
        rows.append(Row(t("cursor.alias"), ("alias", None)))
    rows += [Row(t("cursor.state_of", name=each.name), ("state", each), id=each.id) for each in named]
    rows.append(Row(t("cursor.plant"), ("loop", None)))
    if has_open_loops:
        rows.append(Row(t("cursor.pay_off"), ("step", None)))
    rows.append(Row(t("cursor.other"), ("other", None)))
    chosen = await ide.choose(t("cursor.note_as"), rows, shorten(words or sentence, 80), filterable=False)
    if not chosen:
        return
    kind, about = chosen
    # Only a chapter's text can be quoted as evidence, not the story bible or an outline.
    quote = sentence if editor.number else ""
    if kind in ("entity", "alias"):
        await _add_name(ide, words, about)
    elif kind == "step":
        await _add_loop_step(ide, quote, at)
    elif kind == "other":
        await ruling_dialogs.add_fact(ide, named[0] if len(named) == 1 else None, quote=quote)
    elif kind == "loop":
        loop = ThreadStep("", "loop", "open", shorten(words or sentence, 60), quote=quote, chapter=at)
        await ruling_dialogs.fill_and_save(ide, t("cursor.plant"), loop)
    else:
        await ruling_dialogs.add_fact(ide, about, kinds=["state"], quote=quote)


async def _add_name(ide: Ide, name: str, kind: str | None) -> None:
    """Add an entity of `kind`, dated from the name's first use in the book. With no `kind`, add an alias."""
    project, at = ide.project, ide.editor.number
    owner = None if kind else await fact_forms.choose_entity(ide, t("cursor.alias_of", name=name), ide.as_of)

    def work(job: Job) -> None:
        chapter, quote = cards.first_use(project, name, job)
        if owner:
            # Dated from the open chapter, which may be the one that reveals whose name it is.
            quote = quote if chapter == at else ""
            ruling_actions.set_alias(project, owner.id, name, at or chapter, quote=quote)
        elif kind:
            ruling_actions.new_entity(project, name, kind, chapter, tier="次要", quote=quote)

    if kind or owner:
        await ruling_dialogs.run_ledger_job(ide, work)


async def _add_loop_step(ide: Ide, quote: str, at: int) -> None:
    project = ide.project
    threads = await ide.compute(lambda: project.ledger.open_threads("loop", at))
    rows = [Row(each.content, each, each.steps[0].quote, id=str(place)) for place, each in enumerate(threads)]
    thread = await ide.choose(t("cursor.pay_off"), rows[::-1])
    steps: dict[Step, str] = {"close": t("story.step_close"), "advance": t("story.step_advance")}
    if thread and (step := await ide.choose(shorten(thread.content, 30), steps)):
        await ruling_dialogs.save_fact(
            ide, ThreadStep(thread.id, "loop", step, thread.content, quote=quote, chapter=at)
        )
