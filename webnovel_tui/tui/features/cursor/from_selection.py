"""A selection becomes an entity, an alias, a fact or a loop, so that a ledger needs no model."""

import re

from webnovel_tui.errors import UserError
from webnovel_tui.facts.kinds import Step, ThreadStep
from webnovel_tui.facts.vocabulary import ENTITY_TYPES
from webnovel_tui.facts.wording import term
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.projections.matcher import SHORTEST
from webnovel_tui.projections.roster import Entity
from webnovel_tui.text.prose import sentences, shorten
from webnovel_tui.tui.features.ledger import fact_forms, ruling_dialogs
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.widgets.rows import Row
from webnovel_tui.workflows.ledger import cards, ruling_actions

_NAME = re.compile(rf"\w[\w·•.' -]{{{SHORTEST - 1},19}}")
_WRAPPING = " \u3000\n“”‘’「」『』《》【】\"'，。！？、：；"
_MOST_NAMED = 3


def _sentence(ide: Ide) -> str:
    """The whole sentences that the selection or the cursor touches."""
    text, (start, end) = ide.editor.text, ide.editor.selection
    at = first = text.rfind("\n", 0, start) + 1
    spans = []
    for sentence in sentences(text[first : end + len(text[end:].partition("\n")[0])]):
        found = text.find(sentence, at)
        spans.append((found, at := found + len(sentence)))
    touched = [span for span in spans if span[0] < max(end, start + 1) and start < span[1]] or spans[-1:]
    return text[touched[0][0] : touched[-1][1]] if touched else ""


async def note(ide: Ide) -> None:
    project, editor, at = ide.project, ide.editor, ide.editor.number or ide.as_of
    words, sentence = editor.selected_text.strip(_WRAPPING), _sentence(ide)
    if not (words or sentence):
        raise UserError("cursor.select_first")
    editor.save()

    def known() -> tuple[bool, list[Entity], bool]:
        roster = project.ledger.roster
        ids = dict.fromkeys(
            one for text in (words, sentence) for m in roster.mentions(text, at) for one in m.ids
        )
        named = [entity for one in ids if (entity := roster.entity(one, at))][:_MOST_NAMED]
        return bool(words and roster.find(words)), named, bool(project.ledger.open_threads("loop", at))

    taken, named, loops = await ide.compute(known)
    rows = []
    if _NAME.fullmatch(words) and not taken:
        rows += [Row(t("cursor.new", kind=term(kind)), ("entity", kind)) for kind in ENTITY_TYPES[:4]]
        rows.append(Row(t("cursor.alias"), ("alias", None)))
    rows += [Row(t("cursor.state_of", name=each.name), ("state", each), id=each.id) for each in named]
    rows += [Row(t("cursor.plant"), ("loop", None))] + [Row(t("cursor.pay_off"), ("step", None))] * loops
    rows.append(Row(t("cursor.other"), ("other", None)))
    if not (
        chosen := await ide.choose(
            t("cursor.note_as"), rows, shorten(words or sentence, 80), filterable=False
        )
    ):
        return
    kind, about = chosen
    # Words in a settings file or an outline are no evidence of what a chapter says.
    quote = sentence if editor.number else ""
    if kind in ("entity", "alias"):
        await _name(ide, words, about)
    elif kind == "step":
        await _step(ide, quote, at)
    elif kind == "other":
        await ruling_dialogs.add(ide, named[0] if len(named) == 1 else None, quote=quote)
    elif kind == "loop":
        loop = ThreadStep("", "loop", "open", shorten(words or sentence, 60), quote=quote, chapter=at)
        await ruling_dialogs.complete(ide, t("cursor.plant"), loop)
    else:
        await ruling_dialogs.add(ide, about, ["state"], quote)


async def _name(ide: Ide, name: str, kind: str | None) -> None:
    """It holds from the chapter that first uses it, so that earlier chapters know it too."""
    project = ide.project
    owner = None if kind else await fact_forms.choose_entity(ide, t("cursor.alias_of", name=name), ide.as_of)

    def work(job: Job) -> None:
        chapter, quote = cards.first_use(project, name, job)
        if owner:
            # That an old name is theirs may be what this chapter reveals.
            ruling_actions.set_alias(project, owner.id, name, at or chapter, quote=quote * (chapter == at))
        elif kind:
            ruling_actions.new_entity(project, name, kind, chapter, tier="次要", quote=quote)

    at = ide.editor.number
    if kind or owner:
        await ruling_dialogs.apply(ide, work)


async def _step(ide: Ide, quote: str, at: int) -> None:
    project = ide.project
    threads = await ide.compute(lambda: project.ledger.open_threads("loop", at))
    rows = [Row(each.content, each, each.steps[0].quote, id=str(place)) for place, each in enumerate(threads)]
    thread = await ide.choose(t("cursor.pay_off"), rows[::-1])
    steps: dict[Step, str] = {"close": t("story.step_close"), "advance": t("story.step_advance")}
    if thread and (step := await ide.choose(shorten(thread.content, 30), steps)):
        await ruling_dialogs.book(
            ide, ThreadStep(thread.id, "loop", step, thread.content, quote=quote, chapter=at)
        )
