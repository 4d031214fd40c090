import re


def reply(request):
    """Blocks on any sentence with 硬伤 in it, and finds every node covered."""
    nodes = request.user.split("【必须覆盖的节点】")[1].split("【")[0]
    text = request.user.split("【正文】")[1]
    issue = {
        "severity": "critical",
        "category": "continuity",
        "description": "与前文不符",
        "conflicts_with": "事实1",
    }
    return {
        "issues": [issue | {"evidence": found} for found in re.findall(r"[^\s。]*硬伤[^\s。]*。", text)],
        "covered_nodes": re.findall(r"^- (.+)", nodes, re.M),
        "missed_nodes": [],
        "summary": "读得下去。",
    }
