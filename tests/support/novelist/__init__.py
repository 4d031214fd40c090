"""A deterministic stand-in for a model. `NAME.py` answers the template `NAME.md` with `reply(request)`.

A reply is a string, or a dict to be sent as JSON.
"""

import json
import random
import re
from importlib import import_module

from webnovel_tui.llm import templates

_WHO = ["他", "掌柜", "老更夫", "船家", "那少年", "账房先生", "守门人", "卖炭的"]
_WHEN = ["雨停之后", "天快亮时", "过了半晌", "钟声未歇", "风从河面来", "人群散尽", "隔着一道墙", "临到门口"]
_DOES = ["收起", "翻开", "放下", "擦净", "掂了掂", "认出", "递出", "藏好", "数过", "系紧"]
_WHAT = ["半张旧票", "一串铜钥匙", "潮湿的账册", "缺口的茶碗", "褪色的布包", "两枚木筹", "沾泥的斗笠"]
_THEN = ["转身下了台阶", "没有再问", "朝巷口看去", "把话咽了回去", "在桌边坐下", "记住了时辰", "推门走进院子"]


def filler(characters, seed=""):
    """About that many characters of clean, varied, indented prose, the same for the same seed."""
    pick, paragraphs, length = random.Random(seed).choice, [], 0
    while length < characters:
        sentences = (
            f"{pick(_WHEN)}，{pick(_WHO)}{pick(_DOES)}{pick(_WHAT)}，{pick(_THEN)}。"
            for _ in range(pick([1, 2, 3]))
        )
        paragraphs.append("".join(sentences))
        length += len(paragraphs[-1])
    return "\n\n".join(f"\u3000\u3000{paragraph}" for paragraph in paragraphs)


def template_of(prompt):
    """The built-in template with the most of its literal text in `prompt`, as a real model sees no name."""

    def shared(name):
        source = (templates.BUILT_IN / f"{name}.md").read_text(encoding="utf-8")
        pieces = {piece.strip() for piece in re.split(r"\{[{%#].*?[}%#]\}|\n", source)}
        return sum(len(piece) for piece in pieces if piece in prompt)

    best = max((name for name in templates.names() if not name.startswith("_")), key=shared)
    return best if shared(best) > 15 else "ping"


def answer(request):
    reply = import_module(f"{__name__}.{request.template}").reply(request)
    if not isinstance(reply, str):
        return json.dumps(reply, ensure_ascii=False)
    # Asked to carry on, it gives the rest.
    return reply.removeprefix(request.earlier) if request.earlier != reply else reply
