"""Small manuscripts, written in one line each: `|` separates lines, and `~` is a paragraph of prose."""

from itertools import count

from webnovel_tui.job import Job
from webnovel_tui.workflows.manuscript.importer import prepare

_PROSE = "　　雨下了{}天，渡口的船都收了帆，他坐在檐下数铜钱，数到第三遍还是少一文。"
CAST = (
    "第1章 灯|闻小满说：“天黑了。”账房先生看着闻小满，没有作声。闻小满笑了，转身去青阳城。|"
    "第2章 砚|贺兰砚问：“去哪里？”闻小满答：“回青阳城。”贺兰砚点头，对闻小满挥手。|"
    "第3章 雨|“小满，”贺兰砚说，“下雨了。”小满笑道：“在青阳城就好。”他跟小满走了。小满说：“快。”"
)


def manuscript(shape, times=1):
    days = count(1)
    lines = (
        "\n".join(_PROSE.format(next(days)) for _ in range(times)) if line == "~" else line
        for line in shape.split("|")
    )
    return "\n".join(lines) + "\n"


def saved(folder, shape, name="书.txt", encoding="utf-8"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(manuscript(shape).encode(encoding))
    return path


def split_of(folder, shape, name="书.txt"):
    return prepare(saved(folder, shape, name), None, Job())


def names(split):
    return "|".join(part.name for part in split.chapters())


def squeezed(text):
    return "".join(text.split())
