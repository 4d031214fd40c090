"""The master, volume, chapter and review contracts as read-only pydantic models."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, ClassVar, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ModelWrapValidatorHandler,
    ValidationError,
    model_serializer,
    model_validator,
)

from webnovel_tui.knowledge.library import OWN
from webnovel_tui.knowledge.registry import ID, INSTRUCTION, SUMMARY, TABLES
from webnovel_tui.reasoning.adjudicate import RankedPick

_as_list = BeforeValidator(lambda value: list(value) if isinstance(value, Iterable) else [])
Text = Annotated[str, BeforeValidator(lambda value: str(value or ""))]
Texts = Annotated[list[Text], _as_list]
# Normally text. It is copied into other contracts, so it keeps whatever JSON type the author gave it.
Verbatim = object

_MAX_MATCHED, _MAX_GENRE_WORDS = 6, 4


class ContractPart(BaseModel):
    """Reads leniently, since authors and webnovel-writer also write these files.

    A field that is missing or does not fit its type reads as its default. `model_dump` returns exactly
    what was given, with its key order, unknown keys and unfitting values.
    """

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, defer_build=True)
    # Fields whose wrong type is an error, because a refresh would overwrite or ignore the author's edit.
    must_fit: ClassVar[tuple[str, ...]] = ()
    _given: dict[str, Any]

    @model_validator(mode="wrap")
    @classmethod
    def _read_leniently(cls, data: Any, handler: ModelWrapValidatorHandler[Self]) -> Self:
        if not isinstance(data, dict):
            return handler(data)
        try:
            part = handler(data)
        except ValidationError as error:
            unfit = {problem["loc"][0] for problem in error.errors()}.difference(cls.must_fit)
            part = handler({key: value for key, value in data.items() if key not in unfit})
        part._given = data
        return part

    @model_serializer
    def _as_given(self) -> dict[str, Any]:
        return self._given


class ContractMeta(ContractPart):
    schema_version: str = ""
    contract_type: str = ""
    generator_version: str = ""
    volume: int = 0
    chapter: int = 0
    # A hash of what the contract was generated from. While it matches, the tables are not searched again.
    inputs: str = ""
    # Master: the search text, and the genre as the author typed it.
    query: str = ""
    genre_label: Text | None = None
    # Master: the fields that the author set, and what the tables now propose for each locked field.
    edited: Texts = []
    held: dict[str, Text] = {}
    # Chapter: the focus that the outline gave, which tells a hand edit of `chapter_focus` apart.
    outline_focus: Text | None = None

    @classmethod
    def new(cls, contract_type: str, *, phase: int, **fields: Any) -> Self:
        return cls(
            schema_version="story-system/v1",
            contract_type=contract_type,
            generator_version=f"phase{phase}",
            **fields,
        )


class ContextRow(ContractPart):
    """A row of a craft table, with the reasons why it was chosen."""

    id: Text = Field(default="", alias=ID)
    summary: Text = Field(default="", alias=SUMMARY)
    instruction: Text = Field(default="", alias=INSTRUCTION)
    table: Text = Field(default="", alias="_table")
    priority_rank: int = Field(default=0, alias="_priority_rank")
    reasoning_rule: Text = Field(default="", alias="_reasoning_rule")
    keyword_score: float = Field(default=0, alias="_chapter_keyword_score")
    combined_score: float = Field(default=0, alias="_combined_rank_score")
    matched: Texts = Field(default=[], alias="_matched")
    genre_words: Texts = Field(default=[], alias="_genre_words")
    written_for: Texts = Field(default=[], alias="_written_for")

    @classmethod
    def of(cls, ranked: RankedPick) -> Self:
        pick = ranked.pick
        reasons = {
            "_table": pick.table.name,
            "_priority_rank": ranked.table_rank,
            "_reasoning_rule": ranked.verdict_genre,
            "_chapter_keyword_score": ranked.keyword_score,
            "_combined_rank_score": ranked.combined_score,
            "_matched": list(pick.matched[:_MAX_MATCHED]),
            "_genre_words": list(pick.genre_words[:_MAX_GENRE_WORDS]),
            "_written_for": list(pick.written_for),
        }
        return cls.model_validate(pick.row | reasons)

    @property
    def cells(self) -> Mapping[str, Any]:
        """By column name. Each table has its own columns."""
        return self._given

    @property
    def own(self) -> bool:
        return OWN in self._given

    def trace(self) -> "SourceTrace":
        return SourceTrace(
            table=self.table,
            id=self.id,
            summary=self.summary,
            reasoning_rule=self.reasoning_rule,
            priority_rank=self.priority_rank,
            chapter_keyword_score=self.keyword_score,
            combined_rank_score=self.combined_score,
            matched=self.matched,
            genre_words=self.genre_words,
            written_for=self.written_for,
            own=self.own,
            inject_target=TABLES[self.table].contract_inject,
        )


class SourceTrace(ContractPart):
    """Which table row a part of the contract came from, and why."""

    table: Text = ""
    id: Text = ""
    # For a route or a verdict.
    reason: str = ""
    genre: Text = ""
    typed: Text = ""
    # For a craft row.
    summary: str = ""
    reasoning_rule: str = ""
    priority_rank: int = 0
    chapter_keyword_score: float = 0
    combined_rank_score: float = 0
    matched: list[str] = []
    genre_words: list[str] = []
    written_for: list[str] = []
    own: bool = False
    inject_target: str = ""


class MasterRoute(ContractPart):
    primary_genre: Text = ""
    canonical_genre: str = ""
    route_source: str = ""
    genre_filter: str = ""
    recommended_base_tables: list[str] = []
    recommended_dynamic_tables: list[str] = []
    secondary_genres: Texts = []
    unknown_genres: list[str] = []


class MasterConstraints(ContractPart):
    core_tone: Verbatim = ""
    pacing_strategy: Verbatim = ""
    hard_constraints: Annotated[list[Verbatim], _as_list] = []


class OverridePolicy(ContractPart):
    """Lists of dotted field paths, such as `route.primary_genre`."""

    must_fit = ("locked", "append_only")
    locked: list[str] = []
    append_only: list[str] = []
    override_allowed: list[str] = []


class MasterContract(ContractPart):
    must_fit = ("meta", "route", "master_constraints", "base_context", "override_policy")
    meta: ContractMeta = Field(default_factory=ContractMeta)
    route: MasterRoute = Field(default_factory=MasterRoute)
    master_constraints: MasterConstraints = Field(default_factory=MasterConstraints)
    genre_profile: Texts = []
    base_context: list[ContextRow] = []
    source_trace: list[SourceTrace] = []
    override_policy: OverridePolicy = Field(default_factory=OverridePolicy)


class ChapterFocus(ContractPart):
    chapter_focus: Verbatim = ""


class ChapterReasoning(ContractPart):
    """Copied from the genre's row of the verdict table."""

    genre: Text = ""
    inject_target: str = ""
    style_priority: Text = ""
    pacing_strategy: Text = ""
    payoff_priority: Text = ""
    conflict_rule: Text = ""


class ChapterContract(ContractPart):
    must_fit = ("meta", "override_allowed", "dynamic_context")
    meta: ContractMeta = Field(default_factory=ContractMeta)
    override_allowed: ChapterFocus = Field(default_factory=ChapterFocus)
    # The outline's fields.
    chapter_directive: dict[str, str | list[str]] = {}
    dynamic_context: list[ContextRow] = []
    source_trace: list[SourceTrace] = []
    reasoning: ChapterReasoning = Field(default_factory=ChapterReasoning)


class AuthorOverrides(ContractPart):
    """The author's values, by dotted field path."""

    must_fit = ("locked", "append_only", "override_allowed")
    locked: dict[str, Verbatim] = {}
    append_only: dict[str, list[Verbatim]] = {}
    override_allowed: dict[str, Verbatim] = {}


class OverridableContract(ContractPart):
    """What the volume and review contracts share."""

    must_fit = ("meta", "overrides")
    meta: ContractMeta = Field(default_factory=ContractMeta)
    anti_patterns: Texts = []
    system_constraints: Texts = []
    overrides: AuthorOverrides = Field(default_factory=AuthorOverrides)


class VolumeGoal(ContractPart):
    summary: Text = ""


class VolumePacing(ContractPart):
    wave: Verbatim = ""


class VolumeContract(OverridableContract):
    volume_goal: VolumeGoal = Field(default_factory=VolumeGoal)
    selected_tropes: Texts = []
    selected_pacing: VolumePacing = Field(default_factory=VolumePacing)
    selected_scenes: Texts = []


class ReviewThresholds(ContractPart):
    blocking_count: int = 0
    missed_nodes: int = 0


class ReviewContract(OverridableContract):
    must_check: Texts = []
    blocking_rules: Texts = []
    genre_specific_risks: Texts = []
    review_thresholds: ReviewThresholds = Field(default_factory=ReviewThresholds)
