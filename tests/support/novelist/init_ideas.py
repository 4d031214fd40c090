import json

KNOWN = {
    "title": "渡口旧账",
    "genre": "悬疑",
    "protagonist": "陈望",
    "chapters": "12",
    "heroine_names": "何水生",
}


def form(request):
    """The JSON shape on the request's last line, whose values describe the fields."""
    return json.loads(request.user.strip().splitlines()[-1])


def reply(request):
    fields = form(request)["ideas"][0]
    return {
        "ideas": [
            {key: KNOWN.get(key, f"{label}{mark}") for key, label in fields.items()} | {"name": f"方案{mark}"}
            for mark in "甲乙丙"
        ]
    }
