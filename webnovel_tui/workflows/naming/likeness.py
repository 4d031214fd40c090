"""Whether a new name could be mistaken for one in use, by ear or by eye."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import pairwise, product

from webnovel_tui.checks.continuity.spelling import sounds_of
from webnovel_tui.checks.style.marks import HAN

_PART = re.compile(f"[{HAN}]{{2,}}")
# Characters that look alike and sound different.
_LOOK_ALIKES = (
    "晴睛 己已巳 未末 土士 日曰 天夭 王玉主 大太犬 刀刃力 千干于 贝见 鸟乌 人入 戊戌戍 候侯 茶荼 萧箫 汩汨 "
    "宇字 宋宗 辛幸 延廷 苍沧 枫飒 白自 问间 季李 柏拍 澜阑 峰锋 遥瑶 昊吴 亳毫 冶治 崇祟 栗粟 析折 绿缘 "
    "霄宵 寒塞 墨黑 云去 风凤 雪雷 灵炅 玄弦 青春 若苦 兰竺 衡衝 烨晔 远运 辰晨宸 明朋 思恩 林材 叶吐"
)
_SHAPES = {character: group for group in _LOOK_ALIKES.split() for character in group}


@cache
def _traits(character: str) -> frozenset[str]:
    """Two characters can be mistaken for each other if they share one of these."""
    return frozenset((*sounds_of(character), _SHAPES.get(character, character)))


def _pair_traits(first: str, second: str) -> Iterable[tuple[str, str]]:
    return product(_traits(first), _traits(second))


class NamesInUse:
    """Each part of a name such as 艾琳·沃德 counts as a name."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self._pairs: set[tuple[str, str]] = set()
        self._sorted: set[str] = set()
        # By length, position and trait. Names that differ in one place agree in the first or the second.
        self._by_opening: dict[tuple[int, int, str], list[str]] = defaultdict(list)
        self.initials: set[str] = set()
        for name in names:
            self.add(name)

    def add(self, name: str) -> None:
        for part in _PART.findall(name):
            self.initials.add(part[0])
            self._sorted.add("".join(sorted(part)))
            for first, second in pairwise(part):
                self._pairs.update(_pair_traits(first, second))
            for at in (0, 1):
                for trait in _traits(part[at]):
                    self._by_opening[len(part), at, trait].append(part)

    def resembles(self, name: str, ending: str = "") -> bool:
        """`ending` is the word for its kind, such as 剑法, which any number of names may share."""
        if any(self._pairs.intersection(_pair_traits(*pair)) for pair in own_pairs(name, ending)):
            return True
        return any(
            "".join(sorted(part)) in self._sorted or self._differs_in_one(part)
            for part in _PART.findall(name)
        )

    def _differs_in_one(self, name: str) -> bool:
        for at in (0, 1):
            for trait in _traits(name[at]):
                for other in self._by_opening.get((len(name), at, trait), ()):
                    if sum(_traits(a).isdisjoint(_traits(b)) for a, b in zip(name, other, strict=True)) <= 1:
                        return True
        return False


def own_pairs(name: str, ending: str) -> list[tuple[str, str]]:
    """Each two adjacent characters of a name, except those within its `ending`."""
    distinctive = name[: len(name) - len(ending) + 1]
    return [pair for part in _PART.findall(distinctive) for pair in pairwise(part)]
