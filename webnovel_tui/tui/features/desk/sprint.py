"""A timed sprint: starting it, its countdown in the header, and its result."""

import math
import time

from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.text.numerals import parse_number
from webnovel_tui.tui.features.desk.sitting import Sitting, Sprint
from webnovel_tui.tui.shell.ide import Ide

_USUAL_MINUTES = (15, 25, 30, 45, 60)
_MOST_MINUTES = 240


def pace(characters: int, seconds: float) -> str:
    """No speed is given for the first minute, since it would be mostly chance."""
    if seconds < 60:
        return t("desk.just_begun", count=characters)
    speed = round(characters * 3600 / seconds)
    return t("desk.pace", minutes=round(seconds / 60), count=characters, speed=speed)


def summary(sprint: Sprint) -> str:
    if not sprint.running:
        return pace(sprint.characters, sprint.end - sprint.start)
    minutes, seconds = divmod(max(0, math.ceil(sprint.end - time.time())), 60)
    return t("desk.time_left", time=f"{minutes:02}:{seconds:02}", count=sprint.characters)


def countdown(ide: Ide) -> str:
    sprint = ide.state(Sitting).sprint
    return f"{t('desk.sprint_short')} {summary(sprint)}" if sprint and sprint.running else ""


async def start_or_stop(ide: Ide) -> None:
    sitting = ide.state(Sitting)
    if (sprint := sitting.sprint) and sprint.running:
        stopping = await ide.confirm(t("desk.stop_question"), t("desk.stop"), t("desk.carry_on"))
        if stopping and sprint.running:
            _end(ide, sprint)
    elif minutes := await _ask_minutes(ide):
        now = time.time()
        sitting.sprint = Sprint(now, now + minutes * 60)
        _tick(ide, sitting.sprint)
        ide.editor.focus_text()


async def _ask_minutes(ide: Ide) -> int | None:
    choices: dict[int | str, str] = {one: t("desk.minutes", count=one) for one in _USUAL_MINUTES}
    choices["other"] = t("desk.other_length")
    chosen: int | str | None = await ide.choose(t("desk.sprint"), choices, t("desk.sprint_about"))
    if not isinstance(chosen, str):
        return chosen
    typed = await ide.ask(t("desk.how_long"), check=_minutes)
    return _minutes(typed) if typed else None


def _minutes(text: str) -> int:
    minutes = parse_number(text.strip().removesuffix("分钟").strip())
    if not minutes or minutes > _MOST_MINUTES:
        raise UserError("desk.not_minutes", text=text, most=_MOST_MINUTES)
    return minutes


def _tick(ide: Ide, sprint: Sprint) -> None:
    if not sprint.running:
        return
    if time.time() >= sprint.end:
        ide.app.bell()
        _end(ide, sprint)
    else:
        ide.bench.set_timer(1, lambda: _tick(ide, sprint))
        ide.redraw()


def _end(ide: Ide, sprint: Sprint) -> None:
    """A message and no dialog, since the author may be in the middle of a sentence."""
    sprint.stop(time.time())
    ide.notify(t("desk.sprint_over", result=summary(sprint)))
    ide.redraw()
