import re


def reply(request):
    found = re.findall(r"[^\s。]*硬伤[^\s。]*。", request.user.split("【正文】")[1])
    return {
        "edits": [{"find": words, "replace": words.replace("硬伤", "小事"), "issue": 1} for words in found]
    }
