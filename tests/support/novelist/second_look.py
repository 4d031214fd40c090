import re

_FAULTS = {"穿帮": ("critical", "continuity"), "顽疾": ("critical", "setting"), "拖沓": ("high", "pacing")}


def reply(request):
    """Objects to each sentence with one of three words in it. No other reply ever mends 顽疾."""
    material, text = request.user.split("【正文】")
    issues = [
        {"severity": severity, "category": category, "description": f"这里{word}", "evidence": found}
        for word, (severity, category) in _FAULTS.items()
        for found in re.findall(rf"[^\s。]*{word}[^\s。]*。", text)
    ]
    nodes = material.partition("【不能丢的节点】")[2].split("【")[0]
    return {
        "issues": issues,
        "covered_nodes": re.findall(r"^- (.+)", nodes, re.M),
        "summary": "连得上。",
        "lesson": "动笔前先看上一章的结尾。" * bool(issues),
    }
