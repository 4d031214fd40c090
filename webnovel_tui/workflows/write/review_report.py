"""A review as a page for people, in `审查报告/`."""

from webnovel_tui.commits.artifacts import Fulfillment, Issue, Review
from webnovel_tui.i18n import t, t_or
from webnovel_tui.text.prose import shorten

NODE_MARKS = {"covered": "✓", "missed": "✗", "waived": "–", "unchecked": "?"}


def status_of(issue: Issue) -> str:
    marks = {
        "held": issue.held,
        "fixed": issue.fixed,
        "rejected": issue.rejected,
        "waived": issue.waived,
        "blocking": issue.blocking,
    }
    name = next((name for name, applies in marks.items() if applies), issue.severity)
    return t_or(f"write.issue_{name}", name)


def headline(review: Review) -> str:
    score = "" if review.score is None else t("query.score", score=review.score)
    return " · ".join(
        filter(None, (t_or(f"write.judged_{review.review_mode}", ""), score, shorten(review.summary, 200)))
    )


def gist(issue: Issue) -> str:
    """One line. A rule says only "appears 3 times", so the words that it means come first."""
    quoted = f"“{shorten(issue.evidence, 16)}” " if issue.source == "rule" and issue.evidence else ""
    return quoted + " ".join(issue.description.split())


def details(issue: Issue) -> list[str]:
    conflict = issue.conflicts_with + (f"（“{issue.conflict_quote}”）" if issue.conflict_quote else "")
    parts = (
        ("evidence", issue.evidence),
        ("conflict", conflict),
        ("hint", issue.fix_hint),
        ("waiver", issue.waived),
    )
    return [t(f"write.detail_{name}", text=shorten(text, 400)) for name, text in parts if text]


def nodes_of(nodes: Fulfillment) -> list[tuple[object, str]]:
    """Each planned node with its mark, in the outline's order."""
    marks = [(node, mark) for mark in NODE_MARKS for node in getattr(nodes, f"{mark}_nodes")]
    return sorted(
        marks, key=lambda pair: nodes.planned_nodes.index(pair[0]) if pair[0] in nodes.planned_nodes else 99
    )


def render(label: str, review: Review, nodes: Fulfillment) -> str:
    lines = [f"# {t('write.report_title', chapter=label)}", "", headline(review), ""]
    for issue in review.issues:
        category = t_or(f"write.category_{issue.category}", issue.category)
        lines.append(f"- {status_of(issue)} · {category}：{shorten(issue.description, 400)}")
        lines += [f"  - {detail}" for detail in details(issue)]
    if not review.issues:
        lines.append(t("write.no_findings"))
    lines += ["", *(f"- {t(f'write.node_{mark}')}：{node}" for node, mark in nodes_of(nodes))]
    return "\n".join(lines).rstrip() + "\n"
