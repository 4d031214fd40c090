import re


def reply(request):
    """Reads three kinds of sentence: X来到了Y, X死了, and X想不通Y."""
    known, text = request.user.split("【正文】")
    names = [name for name in re.findall(r"^- (\S+?)：", known, re.M) if name in text]
    sentences = re.findall(r"[^\s。#]+。", text)
    changes, events = [], []
    for sentence in sentences:
        if found := re.fullmatch(r"(\w{2,3})来到了(\w+)。", sentence):
            changes.append({"entity_id": found[1], "field": "location", "new": found[2], "quote": sentence})
        elif found := re.fullmatch(r"(\w{2,3})死了。", sentence):
            changes.append({"entity_id": found[1], "field": "status", "new": "死亡", "quote": sentence})
        elif found := re.fullmatch(r"\w+想不通(\w+)。", sentence):
            loop = {"event_type": "open_loop_created", "subject": found[1][:6], "quote": sentence}
            events.append(loop | {"payload": {"content": found[1]}})
    starts = sentences[:: max(len(sentences) // 3, 1)][:3]
    return {
        "entities_appeared": names,
        "state_changes": changes,
        "accepted_events": events,
        "scenes": [{"quote": start, "summary": start} for start in starts],
        "summary_text": "".join(sentences[:1] + sentences[-2:]),
        "handoff": "天亮以后。",
        "dominant_strand": "quest",
        "chapter_meta": {
            "hook": {"type": "悬念钩", "content": "".join(sentences[-1:]), "strength": "medium"}
        },
    }
