"""What the seven steps ask. Keys are those of `project_info`; labels are the ones written in the book."""

from collections.abc import Mapping
from dataclasses import dataclass

from webnovel_tui.errors import UsageError
from webnovel_tui.i18n import t, t_or
from webnovel_tui.text.numerals import parse_number

Answers = dict[str, str]

STEPS = ("start", "story", "cast", "edge", "world", "twist", "confirm")
MAX_NAME = 60
MAX_ANSWER = 2000
MAX_INSPIRATION = 20_000
COUNTS = {"chapters": (1, 20_000), "chapter_characters": (100, 20_000)}
_REQUIRED = ("title", "genre", "protagonist")


@dataclass(frozen=True)
class WizardQuestion:
    step: str
    key: str
    label: str
    lines: int = 1

    @property
    def required(self) -> bool:
        return self.key in _REQUIRED

    @property
    def wording(self) -> str:
        return t(f"init.ask_{self.key}")

    @property
    def example(self) -> str:
        return t_or(f"init.like_{self.key}", "")


QUESTIONS = (
    WizardQuestion("start", "inspiration", "灵感", lines=5),
    WizardQuestion("story", "title", "书名"),
    WizardQuestion("story", "genre", "题材"),
    WizardQuestion("story", "one_liner", "一句话故事", lines=2),
    WizardQuestion("story", "core_conflict", "核心冲突", lines=2),
    WizardQuestion("story", "chapters", "总章数"),
    WizardQuestion("story", "chapter_characters", "每章字数"),
    WizardQuestion("story", "target_reader", "目标读者"),
    WizardQuestion("story", "platform", "平台"),
    WizardQuestion("cast", "protagonist", "姓名"),
    WizardQuestion("cast", "protagonist_desire", "欲望"),
    WizardQuestion("cast", "protagonist_flaw", "主角缺陷"),
    WizardQuestion("cast", "co_protagonists", "其他主角"),
    WizardQuestion("cast", "heroine_config", "感情线"),
    WizardQuestion("cast", "heroine_names", "感情对象"),
    WizardQuestion("cast", "minor_antagonist", "小反派"),
    WizardQuestion("cast", "middle_antagonist", "中反派"),
    WizardQuestion("cast", "major_antagonist", "大反派"),
    WizardQuestion("edge", "golden_finger_type", "金手指类型"),
    WizardQuestion("edge", "golden_finger_name", "金手指名称"),
    WizardQuestion("edge", "golden_finger_style", "表现方式", lines=2),
    WizardQuestion("edge", "gf_visibility", "谁知道"),
    WizardQuestion("edge", "gf_irreversible_cost", "代价与限制", lines=2),
    WizardQuestion("edge", "gf_growth", "成长节奏"),
    WizardQuestion("world", "world_scale", "世界规模"),
    WizardQuestion("world", "power_system_type", "力量体系"),
    WizardQuestion("world", "cultivation_chain", "等级体系"),
    WizardQuestion("world", "factions", "势力", lines=2),
    WizardQuestion("world", "social_class", "社会阶层"),
    WizardQuestion("world", "resource_distribution", "资源分配"),
    WizardQuestion("world", "currency_system", "货币"),
    WizardQuestion("twist", "core_selling_points", "卖点"),
    WizardQuestion("twist", "anti_trope", "反套路"),
    WizardQuestion("twist", "hard_constraints", "硬约束", lines=3),
    WizardQuestion("twist", "antagonist_mirror", "反派镜像"),
    WizardQuestion("twist", "opening_hook", "开篇钩子", lines=2),
)
BY_KEY = {question.key: question for question in QUESTIONS}
BY_LABEL = {question.label: question for question in QUESTIONS}


def asked_in(step: str) -> list[WizardQuestion]:
    return [question for question in QUESTIONS if question.step == step]


def step_title(step: str) -> str:
    return t("init.step", number=STEPS.index(step) + 1, total=len(STEPS), name=t(f"init.step_{step}"))


def parse_count(answer: str) -> int | None:
    """Parse a count such as 300, ３００, 三百章 or 2,500字."""
    figure = answer.translate(str.maketrans("", "", ",， 章字"))
    return parse_number(figure) if 0 < len(figure) < 12 else None


def check(question: WizardQuestion, answer: str) -> None:
    answer = answer.strip()
    limit = MAX_INSPIRATION if question.step == "start" else MAX_ANSWER
    if question.required:
        limit = MAX_NAME
    if question.required and not answer:
        raise UsageError("init.needed", what=question.wording)
    if len(answer) > limit:
        raise UsageError("init.too_long", what=question.wording, limit=limit)
    if any("\ud800" <= character <= "\udfff" for character in answer):
        raise UsageError("init.not_text", what=question.wording)
    if answer and question.key in COUNTS:
        low, high = COUNTS[question.key]
        if not low <= (parse_count(answer) or 0) <= high:
            raise UsageError("init.out_of_range", what=question.wording, low=low, high=high)


def given(answers: Mapping[str, str]) -> list[tuple[WizardQuestion, str]]:
    return [(question, answers[question.key]) for question in QUESTIONS if answers.get(question.key)]
