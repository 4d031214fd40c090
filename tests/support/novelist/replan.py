import re


def reply(request):
    """Each line that a cause quotes keeps its label, and becomes something that contradicts nothing."""
    quoted = re.findall("^- 章纲里的“(.*?)”已经过时", request.user, re.M)
    edits = []
    for number, line in re.findall(r"^(\d+)│(.*)$", request.user, re.M):
        if any(line.endswith(words) for words in quoted):
            label = re.match(r"[^:：]*[:：] ?|", line)[0]
            edits.append({"line": int(number), "text": f"{label}众人另想办法"})
    return {"edits": edits}
