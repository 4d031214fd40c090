"""The model calls that draft a volume's plan. The model is asked again only for what its last reply left out.

Every reply is in the journal, so drafting the same thing again costs nothing.
"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from webnovel_tui.book.timeline import PlannedTime
from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.llm.gateway import Call, Gateway
from webnovel_tui.text.numerals import runs
from webnovel_tui.text.prose import shorten
from webnovel_tui.workflows.plan import checks, forms, replies
from webnovel_tui.workflows.plan.additions import Additions
from webnovel_tui.workflows.plan.prompt_material import ROLE, within
from webnovel_tui.workflows.plan.volume import VolumeFiles

Part = TypeVar("Part")
# How many replies may add nothing before we stop asking.
_MAX_FRUITLESS = 2
_TIMES_AT_ONCE, _MOST_CARDS = 60, 30
# The expected length of a reply, in characters.
BEAT_SIZE, TIME_ROW_SIZE, OUTLINE_SIZE, ADDITIONS_SIZE = 300, 45, 450, 2500


class UnusablePlan(UserError):
    """The model's replies hold nothing that can be kept."""


class ModelPlanner:
    def __init__(
        self,
        volume: VolumeFiles,
        gateway: Gateway,
        background: Mapping[str, object],
        journal: Path,
        attempt: int,
    ) -> None:
        self.volume, self.gateway, self.journal, self.attempt = volume, gateway, journal, attempt
        self.background = {**background, "beats": volume.text(forms.BEATS)[:6000]}
        self.answers: list[str] = []

    def _call(self, template: str, size: int, values: Mapping[str, object]) -> Call:
        attempt = self.attempt * 1000 + len(self.answers)
        return Call(
            ROLE, template, {**self.background, **values}, self.journal, "plan", attempt=attempt, size=size
        )

    def _ask(self, template: str, size: int, part_start: str, **values: object) -> None:
        """`part_start` matches the start of each part of the reply, such as a heading."""
        reply = self.gateway.prose(self._call(template, size, values), continuations=0)
        self.answers.append(replies.whole(reply.text, reply.finished, part_start))

    def _gather(
        self, missing: Callable[[], list[Part]], ask: Callable[[list[Part]], None], least: int
    ) -> None:
        """Ask until nothing is missing or the replies stop helping. Fewer than `least` parts is a failure."""
        wanted, fruitless = len(missing()), 0
        while (lacking := missing()) and fruitless < _MAX_FRUITLESS:
            ask(lacking)
            if len(missing()) == len(lacking):
                fruitless += 1
                if fruitless < _MAX_FRUITLESS:
                    self.gateway.job.warn(t("plan.asking_again"))
        if wanted - len(missing()) < least:
            raise UnusablePlan("plan.unusable", path=self.journal)

    def beats(self) -> str:
        volume = self.volume
        given = {label: text for label, text in volume.head().items() if text}

        def sheet() -> str:
            head, sections = replies.beats(self.answers)
            return forms.beat_sheet(volume.number, volume.span, head | given, sections)

        def ask(names: list[str]) -> None:
            ending = forms.beat_sections(volume.book.volume_text(volume.number - 1, forms.BEATS))
            self._ask(
                "plan_beats",
                BEAT_SIZE * len(names),
                "^#{2,}",
                beats=sheet(),
                missing=names,
                ending=shorten(ending.get(forms.BEAT_SECTIONS[-1], ""), 600),
            )

        self._gather(lambda: checks.empty_beats(sheet()), ask, len(forms.BEAT_SECTIONS))
        return sheet()

    def timeline(self, wanted: Sequence[int]) -> str:
        volume = self.volume
        earlier = {time.chapter: time for time in filter(None, [volume.time_before()])}

        def times() -> dict[int, PlannedTime]:
            return volume.times() | replies.times(self.answers, wanted)

        def text() -> str:
            old, source = volume.text(forms.TIMELINE), "\n\n".join(reversed(self.answers))
            return forms.timeline(volume.number, old, wanted, times(), source)

        def ask(numbers: list[int], faults: Sequence[str] = ()) -> None:
            numbers = numbers if faults else numbers[:_TIMES_AT_ONCE]
            near = range(numbers[0] - 5, numbers[-1] + 3)
            known = [time for n, time in sorted((earlier | times()).items()) if time.anchor and n in near]
            values = {"chapters": runs(numbers), "known": forms.time_rows(known), "faults": faults}
            self._ask("plan_timeline", TIME_ROW_SIZE * len(numbers) + 200, "^", **values)

        self._gather(lambda: sorted(set(wanted) - replies.times(self.answers, wanted).keys()), ask, 1)
        found = checks.timeline(times(), (), volume.time_before())
        if faults := [fault for fault in found if fault.chapter in wanted]:
            self.gateway.job.status(t("plan.mending"))
            ask(
                [n for n in wanted if n >= min(f.chapter for f in faults) - 1],
                [f.message for f in faults[:20]],
            )
        return text()

    def outlines(self, wanted: Sequence[int]) -> str:
        volume, times = self.volume, self.volume.times()
        known = {n: found.text for n, found in volume.outlines().items() if not checks.blank(found)}
        goals = [
            f"第{n}章 {found.title}：{shorten(found.goal, 30)}"
            for n, found in volume.outlines().items()
            if n in volume.span and n < wanted[0] and n in known
        ]

        def drafted() -> dict[int, str]:
            return replies.chapters(self.answers, wanted, times)

        def ask(numbers: list[int]) -> None:
            around = known | drafted()
            near = sorted({n + step for n in numbers for step in (-2, -1, 1)} & around.keys())
            self._ask(
                "plan_outlines",
                OUTLINE_SIZE * len(numbers),
                r"^[#*\s]*第[^章\n]{1,14}章",
                chapters=runs(numbers),
                times=forms.time_rows(times[n] for n in numbers if n in times),
                goals="\n".join(goals[-60:]),
                neighbours="\n\n".join(around[n][:900] for n in near),
            )

        self._gather(lambda: sorted(set(wanted) - drafted().keys()), ask, 1)
        return "\n\n".join(section for _, section in sorted(drafted().items())) + "\n"

    def additions(self, undescribed: Sequence[str]) -> Additions:
        keys = ("goal", "obstacles", "cost", "payoff", "must_cover_nodes", "key_entities", "change")
        chapters = [
            f"第{n}章 {found.title}：" + "；".join(shorten(found.value(key), 60) for key in keys)
            for n, found in self.volume.outlines().items()
            if n in self.volume.span
        ]
        values = {"outlines": within(chapters, 16_000), "undescribed": undescribed[:_MOST_CARDS]}
        return self.gateway.structured(self._call("plan_additions", ADDITIONS_SIZE, values), Additions)
