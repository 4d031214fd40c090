import re


def reply(request):
    found = re.findall(r"[^\s。]*(?:硬伤|穿帮)[^\s。]*。", request.user.split("【正文】")[1])
    return {
        "edits": [
            {"find": words, "replace": re.sub("硬伤|穿帮", "小事", words), "issue": 1} for words in found
        ]
    }
