"""Clean up a model's reply: strip reasoning, greetings and fences from prose; parse and repair JSON."""

import json
import re
import unicodedata
from typing import Any

from webnovel_tui.text.prose import normalise

COMPLETE = "【已写完】"
_TAGS = ("think", "thinking", "thought", "reasoning")
_TAG = f"(?:{'|'.join(_TAGS)})"
_THOUGHT = re.compile(rf"<({_TAG})>.*?(?:</\1>\s*?(?:\n+|(?=\S)|\Z)|\Z)", re.DOTALL | re.IGNORECASE)
# Some chat templates open the tag themselves, so that only its end is in the reply.
_THOUGHT_END = re.compile(rf"\A.*</{_TAG}>", re.DOTALL | re.IGNORECASE)
_GREETING = re.compile(
    r"\A\s*(?:好的|当然|没问题|以下是|下面是|这是)[^\n“”]{0,50}"
    r"(?:正文|第.{1,6}章|[改续扩重]写|精简|润色|版本)[^\n“”]{0,24}[：:]\s*?\n+(?:-{3,}\n+)?"
)
_FAREWELL = re.compile(
    r"\n+(?:-{3,}\n+)?(?:[（(][^\n（(]{0,8}(?:字数[^\n]{0,12}|[约共]\s*\d+\s*字)[）)]"
    r"|(?:如需|如果您?需要|希望这)[^\n“”]{0,40}(?:调整|修改|润色|符合)[^\n“”]{0,30})\s*\Z"
)
_REFUSAL = re.compile(
    r"\s*(?:(?:[很非常]*抱歉|对不起|你好|作为一?[个名]?(?:AI|人工智能))[^“”]{0,30}(?:无法|不能)"
    r"[^“”]{0,12}(?:提供|生成|创作|协助|满足|回答|给到|完成|处理)"
    r"|(?:I'm sorry|Sorry|I can(?:'t|not))[^\n]{0,40}(?:assist|help with|comply|provide|that request))"
)
_FENCE = re.compile(r"^```[a-z]*[ \t]*(?:\n|\Z)", re.MULTILINE)
_SENTENCE_END = re.compile(r"(?:[。！？!?…—.”’」』）)】》\"*~～]|完|待续|-{3})\s*\Z")
_OBJECT = re.compile(r"""(?:\[\s*)?[{｛]\s*(?:["'“}]|\w+\s*[:：])""")
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|[nrtbf]|(.))", re.DOTALL)
_QUOTES = "\"'“”‘’"
_SHORTEST_OVERLAP, _LONGEST_OVERLAP = 6, 1500
_LONGEST_REFUSAL = 300
# A continuation that repeats this many opening characters has started again.
_RESTART_CHARACTERS = 60


class UnusableReply(ValueError):
    """Its message is sent to the model, to say what is wrong with the reply."""


def spoken(raw: str, streaming: bool = False) -> str:
    """`raw` without inline reasoning. While streaming, what may be the start of a tag is held back."""
    text = _THOUGHT_END.sub("", _THOUGHT.sub("", raw))
    if streaming and (at := text.rfind("<")) >= 0:
        tail = text[at + 1 :].lower().removeprefix("/")
        if any(tag.startswith(tail) for tag in _TAGS):
            return text[:at]
    return text


def prose(text: str) -> str:
    text = _FENCE.sub("", _GREETING.sub("", normalise(text).replace(COMPLETE, "")))
    return _FAREWELL.sub("", text).lstrip(" \n").rstrip()


def declines(text: str) -> bool:
    """Whether the text is a refusal, which arrives as an ordinary, finished reply."""
    return len(text) < _LONGEST_REFUSAL and bool(_REFUSAL.match(text))


def ends_a_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text[-40:]))


def overlap(first: str, second: str) -> int:
    """How many characters at the end of `first` also begin `second`, if too many to be chance."""
    sizes = range(min(len(first), len(second), _LONGEST_OVERLAP), _SHORTEST_OVERLAP - 1, -1)
    return next((size for size in sizes if first.endswith(second[:size])), 0)


def join(before: str, more: str) -> str:
    """Append a continuation. Models often repeat their last words, or start again from the top."""
    more = _GREETING.sub("", more)
    start, end = more.lstrip(), before.rstrip()
    if len(end) > _RESTART_CHARACTERS and start.startswith(end.lstrip()[:_RESTART_CHARACTERS]):
        return more if len(start) >= len(end.lstrip()) else before
    if size := overlap(end, start):
        return end + start[size:]
    mid_sentence = end and before == end and not ends_a_sentence(end)
    return before + (start if mid_sentence else more)


def data(raw: str) -> tuple[Any, bool]:
    """The JSON in a reply, and whether it needed repair."""
    decoder = json.JSONDecoder(strict=False)
    # A reply that opens with JSON has no reasoning before it, and a tag inside it is its own text.
    text = raw if _OBJECT.match(_FENCE.sub("", raw).lstrip()) else spoken(raw)
    whole: list[tuple[int, Any]] = []
    broken, at = "", 0
    while not broken and (start := _OBJECT.search(text, at)):
        try:
            value, at = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            broken = text[start.start() :]
        else:
            whole.append((at - start.start(), value))
            if re.match(r'\s*(?:,\s*["{]|[\]}"])', text[at : at + 40]):  # It closed too early.
                broken = text[start.start() :]
    size, value = max(whole, key=lambda found: found[0], default=(0, None))
    repaired = len(broken) > size
    if repaired:
        value = _repair(broken)
    elif not whole:
        raise UnusableReply("回复里没有 JSON 对象。")
    value = value[0] if isinstance(value, list) and len(value) == 1 else value
    return json.loads(storable(json.dumps(value, ensure_ascii=False))), repaired


def storable(text: str) -> str:
    """Join surrogate pairs that arrived in halves, and replace a lone half, which no file can hold."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _repair(text: str) -> Any:
    from json_repair import repair_json

    text = text.split("\n```")[0]
    end = max(map(text.rfind, "}｝]" if text.startswith("[") else "}｝")) + 1
    opened, closed = (sum(map(text.count, brackets)) for brackets in ("{[｛", "}]｝"))
    # A bracket inside an unclosed string does not end the object.
    ended = re.search(
        r"""(?:["'”\d,{\[]|true|false|null)(?:\s*[}｝\]])+\Z""", text[:end][-200:], re.IGNORECASE
    )
    if opened > closed or not ended or re.match(r'\s*,\s*(?:"|\Z)', text[end:]):
        raise UnusableReply("JSON 没有写完。")
    text = re.sub(r'(?<=["\d\]}])(\s*)([：，])(?=\s*["\d\[{])', _to_ascii_separator, text[:end])
    try:
        value = repair_json(text, return_objects=True, skip_json_loads=True)
    except (ValueError, RecursionError):
        value = None
    words, quotes = _fingerprint(text)
    kept, kept_quotes = _fingerprint(json.dumps(value, ensure_ascii=False))
    if words != kept or kept_quotes < quotes or _has_json_in_strings(value):
        raise UnusableReply("JSON 语法有误。字符串里的引号请改用“”。")
    return value


def _to_ascii_separator(found: re.Match[str]) -> str:
    """A full-width colon or comma as JSON's own, unless it is inside a string."""
    inside = found.string.count('"', 0, found.start()) % 2
    return found[0] if inside else unicodedata.normalize("NFKC", found[0])


def _has_json_in_strings(value: Any) -> bool:
    """Whether a repair took part of the structure for text."""
    if isinstance(value, dict):
        return any(re.search(r'["：:,]', key) or _has_json_in_strings(item) for key, item in value.items())
    if isinstance(value, list):
        return any(map(_has_json_in_strings, value))
    return isinstance(value, str) and bool(re.search(r'"\s*[:,]|[}\]]\s*,\s*["{]', value))


def _fingerprint(text: str) -> tuple[str, int]:
    """What a repair must preserve: the text without quotes, commas and spaces, and the number of quotes."""
    text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else found[2] or "", text)
    text = unicodedata.normalize("NFKC", text).casefold()
    return re.sub(rf"[\s,\\{_QUOTES}]", "", text), sum(map(text.count, _QUOTES))
