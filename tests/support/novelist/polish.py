import re


def reply(request):
    found = re.findall(r"想不通\d+号渡口的灯是谁点的", request.user.split("【正文】")[1])
    return {"edits": [{"find": words, "replace": f"始终{words}", "reason": "加重语气"} for words in found]}
