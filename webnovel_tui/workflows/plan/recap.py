"""Writing a volume's recap by hand or with a model, and returning to the automatic one."""

from pydantic import BaseModel

from webnovel_tui.book import recaps
from webnovel_tui.book.book import Book
from webnovel_tui.book.volumes import own_volumes
from webnovel_tui.context.condense import condense
from webnovel_tui.context.recaps import (
    OLD_LENGTH,
    RECENT_LENGTH,
    VolumeRecap,
    automatic,
    run_heading,
    volume_recaps,
)
from webnovel_tui.errors import UsageError, UserError
from webnovel_tui.i18n import t
from webnovel_tui.llm.gateway import Call, Gateway, Total
from webnovel_tui.projections.ledger import Ledger
from webnovel_tui.storage import files
from webnovel_tui.workflows.plan.prompt_material import ROLE
from webnovel_tui.workflows.project import Project

MAX_LENGTH = 2000
# All the summaries in one prompt, in characters, however long the volume is.
_MATERIAL = 12_000
_MOST_ENTRIES = 100
# Models count characters badly, and a recap that is a little long is cut by whole sentences when used.
_LENGTH_TOLERANCE = 1.5


class RecapReply(BaseModel):
    recap: str
    one_line: str


def find(project: Project, volume: int) -> VolumeRecap:
    for recap in volume_recaps(project.book, project.ledger):
        if recap.volume == volume:
            return recap
    if not own_volumes(project.book):
        raise UserError("recap.no_such_run", number=volume)
    raise UserError("recap.no_chapters", volume=volume)


def whole_text(ledger: Ledger, recap: VolumeRecap) -> str:
    """What the author reads and edits: the stored words uncut, then any later chapters as code tells them."""
    stored = recap.in_use.text if recap.in_use else ""
    return stored + automatic(ledger, recap.later, RECENT_LENGTH)


def status(recap: VolumeRecap) -> str:
    """Who wrote it, and whether it still holds."""
    if recap.stored and recap.stale:
        return t(f"recap.stale_{recap.stored.source}")
    if recap.in_use and recap.later:
        return t("recap.extended", source=t(f"recap.by_{recap.source}"), count=len(recap.later))
    return t(f"recap.by_{recap.source}")


def wants_writing(recap: VolumeRecap) -> bool:
    """Whether a run over the whole book should ask a model for it. It never takes the author's."""
    return recap.source != "author" and any(row.summary for row in recap.later)


def require_text(text: str) -> None:
    if not text.strip():
        raise UsageError("recap.blank")
    if len(text) > MAX_LENGTH:
        raise UsageError("recap.too_long", limit=MAX_LENGTH)


def set_text(book: Book, recap: VolumeRecap, text: str, short: str = "") -> None:
    """`recap` is the volume as the author saw it, so a chapter accepted since does not count as covered."""
    require_text(text)
    recaps.replace(
        book, recap.volume, recap.name, recap.stored, recap.written(text.strip(), short.strip(), "author")
    )


def reset(book: Book, recap: VolumeRecap) -> None:
    if recap.stored:
        recaps.replace(book, recap.volume, recap.name, recap.stored, None)


def estimate(book: Book, gateway: Gateway, recap: VolumeRecap) -> Total:
    return gateway.estimate(_call(book, recap))


def write(book: Book, gateway: Gateway, recap: VolumeRecap) -> None:
    """One call. If the recap is the author's, ask them first."""
    book.require_writable()
    gateway.job.status(t("recap.writing", name=recap.name))
    reply = gateway.structured(_call(book, recap), RecapReply, _check)
    written = recap.written(reply.recap.strip(), reply.one_line.strip(), "model")
    recaps.replace(book, recap.volume, recap.name, recap.stored, written)


def _check(reply: RecapReply) -> None:
    for name, text, limit in (
        ("recap", reply.recap, RECENT_LENGTH),
        ("one_line", reply.one_line, OLD_LENGTH),
    ):
        if not text.strip():
            raise ValueError(f"{name} 不能为空。")
        if len(text) > limit * _LENGTH_TOLERANCE:
            raise ValueError(f"{name} 有 {len(text)} 字，请压到 {limit} 字以内。")


def _call(book: Book, recap: VolumeRecap) -> Call:
    values = {
        "title": book.title,
        "protagonist": book.config.project.protagonist,
        "volume": recap.volume,
        "volume_title": recap.title,
        "summaries": _summaries(book, recap),
        "chapters": "" if recap.is_own else run_heading(book, recap.rows[0].number, recap.rows[-1].number),
        "unfinished": book.volume_of(recap.rows[-1].number + 1) == recap.volume,
        "length": RECENT_LENGTH,
        "short_length": OLD_LENGTH,
    }
    # An interrupted call is reused from the journal, but asking to replace a recap gets a new take.
    attempt = int(files.digest(recap.stored.text)[:6], 16) if recap.stored else 0
    journal = book.paths.work / "recaps"
    return Call(ROLE, "recap", values, journal, "plan", attempt=attempt, size=RECENT_LENGTH + OLD_LENGTH)


def _summaries(book: Book, recap: VolumeRecap) -> str:
    """A line for each chapter. In a very long volume, neighbouring chapters share a line."""
    rows = [row for row in recap.rows if row.summary]
    if not rows:
        raise UserError("recap.no_summaries", name=recap.name)
    size = (len(rows) - 1) // _MOST_ENTRIES + 1
    groups = [rows[start : start + size] for start in range(0, len(rows), size)]
    named, room = book.identities.written, _MATERIAL // len(groups)
    return "\n".join(
        f"{named(group[0].number)}：{condense([row.summary for row in group], room)}" for group in groups
    )
