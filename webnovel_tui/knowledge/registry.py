"""The nine tables: each one's role, its columns, and the search weights of those columns."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from webnovel_tui.errors import UsageError

Row = dict[str, str]

ID = "编号"
GENRES = "适用题材"
SKILLS = "适用技能"
SUMMARY = "核心摘要"
INSTRUCTION = "大模型指令"
ANY_GENRE = "全部"
SWITCHED_OFF = "停用"
COMMON = (ID, SKILLS, "分类", "层级", "关键词", "意图与同义词", GENRES, INSTRUCTION, SUMMARY, "详细展开")
MASTER_CONTEXT = "MASTER_SETTING.base_context"
CHAPTER_CONTEXT = "CHAPTER_BRIEF.dynamic_context"
_WEIGHTS = {"意图与同义词": 4, "关键词": 3, SUMMARY: 2}


@dataclass(frozen=True)
class Table:
    name: str
    prefix: str
    role: str
    contract_inject: str
    own_cols: str
    title_col: str
    search_cols: Mapping[str, int] = field(default_factory=lambda: _WEIGHTS, hash=False)
    poison_col: str = "毒点"
    required_cols: tuple[str, ...] = (SUMMARY,)

    @property
    def file(self) -> str:
        return f"{self.name}.csv"

    @property
    def columns(self) -> tuple[str, ...]:
        return (*COMMON, *self.own_cols.split())

    @property
    def output_cols(self) -> tuple[str, ...]:
        return (SUMMARY, INSTRUCTION, "详细展开", *self.own_cols.split())

    def shown(self, row: Mapping[str, str]) -> list[tuple[str, str]]:
        """The output columns for a reader, each text once."""
        cells = {self.title(row): ""}
        for column in self.output_cols:
            cells.setdefault("；".join(values(row.get(column, ""))), column)
        return [(column, cell) for cell, column in cells.items() if cell and column]

    def title(self, row: Mapping[str, str]) -> str:
        return row.get(self.title_col) or row.get(SUMMARY) or row[ID]


ROUTES = Table(
    "题材与调性推理",
    prefix="GR",
    role="route",
    contract_inject="MASTER_SETTING.route",
    own_cols="题材/流派 canonical_genre 题材别名 核心调性 节奏策略 毒点"
    " 推荐基础检索表 推荐动态检索表 默认查询词",
    title_col="题材/流派",
    search_cols={"意图与同义词": 4, "关键词": 3, "题材别名": 3},
    required_cols=("题材/流派",),
)
VERDICTS = Table(
    "裁决规则",
    prefix="RS",
    role="reasoning",
    contract_inject="CHAPTER_BRIEF.writing_guidance",
    own_cols="题材 风格优先级 爽点优先级 节奏默认策略 毒点权重 冲突裁决 contract注入层 反模式",
    title_col="题材",
    search_cols={"题材": 4},
    poison_col="",
    required_cols=("题材",),
)
CRAFT = (
    Table(
        "命名规则",
        prefix="NR",
        role="base",
        contract_inject=MASTER_CONTEXT,
        own_cols="命名对象 规则 正例 反例 毒点",
        title_col="命名对象",
    ),
    Table(
        "人设与关系",
        prefix="CH",
        role="base",
        contract_inject=MASTER_CONTEXT,
        own_cols="人设类型 核心动机 行为逻辑 互动模式 毒点",
        title_col="人设类型",
    ),
    Table(
        "金手指与设定",
        prefix="SY",
        role="base",
        contract_inject=MASTER_CONTEXT,
        own_cols="设定类型 数值控制边界 与剧情交互方式 毒点",
        title_col="设定类型",
    ),
    Table(
        "写作技法",
        prefix="WT",
        role="base",
        contract_inject=CHAPTER_CONTEXT,
        own_cols="技法类型 技法名称 适用场景 毒点 正例 反例",
        title_col="技法名称",
    ),
    Table(
        "场景写法",
        prefix="SP",
        role="base",
        contract_inject=CHAPTER_CONTEXT,
        own_cols="场景类型 模式名称 说明 示例片段 毒点",
        title_col="模式名称",
    ),
    Table(
        "桥段套路",
        prefix="TR",
        role="dynamic",
        contract_inject=CHAPTER_CONTEXT,
        own_cols="桥段名称 前置铺垫 核心爽点 转折设计 反套路变种 毒点",
        title_col="桥段名称",
    ),
    Table(
        "爽点与节奏",
        prefix="PA",
        role="dynamic",
        contract_inject=CHAPTER_CONTEXT,
        own_cols="节奏类型 情绪调动手法 毒点",
        title_col="节奏类型",
    ),
)
TABLES = {table.name: table for table in (*CRAFT, ROUTES, VERDICTS)}


def table_named(name: str) -> Table:
    """By name, file name or id prefix."""
    for table in TABLES.values():
        if name.strip().upper() in (table.name, table.file.upper(), table.prefix):
            return table
    raise UsageError("knowledge.no_table", name=name, tables="、".join(TABLES))


def values(cell: str) -> list[str]:
    return [value for piece in cell.replace("｜", "|").split("|") if (value := piece.strip())]
