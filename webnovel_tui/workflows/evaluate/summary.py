"""An evaluation's figures, for scripts and in words."""

from dataclasses import asdict
from typing import Any

from webnovel_tui.i18n import t
from webnovel_tui.llm.settings import role_label
from webnovel_tui.workflows.evaluate.run import Report
from webnovel_tui.workflows.evaluate.scoring import Tally

TARGETS = {"entities": 0.9, "state_changes": 0.85, "disambiguation": 0.8}


def _measured(report: Report) -> dict[str, Tally]:
    tallies = [*report.tallies.items(), ("disambiguation", report.disambiguation)]
    return {name: tally for name, tally in tallies if tally.wanted}


def _met(name: str, tally: Tally) -> bool | None:
    """None for a kind of fact that has no target."""
    return min(tally.precision or 0, tally.recall or 0) >= TARGETS[name] if name in TARGETS else None


def data(report: Report) -> dict[str, Any]:
    scores = {
        name: asdict(tally)
        | {
            "precision": tally.precision,
            "recall": tally.recall,
            "target": TARGETS.get(name),
            "met": _met(name, tally),
        }
        for name, tally in _measured(report).items()
    }
    return {
        "models": report.models,
        **scores,
        "mistakes": [mistake._asdict() for mistake in report.mistakes],
        "contradictions": [planted._asdict() for planted in report.planted],
        "clean_chapters": report.clean_chapters,
        "false_alarms": report.false_alarms,
        "failures": report.failures,
        "cost": report.cost,
    }


def _share(right: int, of: int) -> str:
    return f"{right / of:.0%} ({right}/{of})" if of else "-"


def text(report: Report) -> str:
    lines = [t("llm.eval_model", role=role_label(role), model=model) for role, model in report.models.items()]
    for name, tally in _measured(report).items():
        shares = {"precision": _share(tally.right, tally.given), "recall": _share(tally.right, tally.wanted)}
        what = t(f"llm.eval_{name}")
        if name in TARGETS:
            mark = "✓" if _met(name, tally) else "✗"
            lines.append(t("llm.eval_score", mark=mark, what=what, target=TARGETS[name], **shares))
        else:
            lines.append(t("llm.eval_untargeted", what=what, **shares))
    if planted := report.planted:
        caught = _share(sum(one.caught for one in planted), len(planted))
        lines.append(t("llm.eval_caught", caught=caught, rules=sum(one.by_rules for one in planted)))
        if missed := dict.fromkeys(t(f"llm.plant_{one.kind}") for one in planted if not one.caught):
            lines.append(t("llm.eval_missed", kinds=" / ".join(missed)))
    if report.clean_chapters:
        lines.append(t("llm.eval_alarms", count=report.false_alarms, chapters=report.clean_chapters))
    if report.failures:
        lines.append(t("llm.eval_failures", count=len(report.failures)))
    return "\n".join([*lines, t("llm.eval_cost", cost=report.cost), t("llm.eval_caveat")])
