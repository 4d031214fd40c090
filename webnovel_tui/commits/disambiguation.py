"""Turning the names in an extraction into entity ids, by confidence and by the author's rulings."""

from collections.abc import Mapping
from typing import Protocol

from webnovel_tui.commits.artifacts import Artifacts, Decision, as_uncertain
from webnovel_tui.facts.kinds import Alias, Introduction
from webnovel_tui.facts.vocabulary import PERSON, entity_type
from webnovel_tui.interchange.extraction import Candidate, Extraction, Uncertain
from webnovel_tui.interchange.rows import LinkedEntity, Newcomer
from webnovel_tui.text import prose

CERTAIN, PLAUSIBLE = 0.8, 0.5


class Known(Protocol):
    """What the book knew before this chapter."""

    def ids(self, reference: str) -> list[str]:
        """The entities that this id, name or alias can mean here."""

    def name_and_type(self, entity_id: str) -> tuple[str, str]: ...

    def only_in_bible(self, entity_id: str) -> bool: ...

    def likeliest_duplicate(self, ids: list[str]) -> str:
        """If these are probably one entity that was entered several times, the last one mentioned."""

    def new_id(self, name: str, taken: set[str]) -> str: ...


def settle(artifacts: Artifacts, text: str, known: Known, rulings: Mapping[str, Decision]) -> None:
    """Rewrites the artifacts in place. Settling them again, with more rulings, is safe."""
    extraction, result = artifacts.extraction, artifacts.disambiguation
    listed = {item.mention: item for item in extraction.uncertain}
    for item in map(as_uncertain, result.pending):
        # Whoever supplied it as pending has already decided that it is.
        listed.setdefault(item.mention, item).confidence = min(item.confidence, PLAUSIBLE - 0.01)
    extraction.uncertain = list(listed.values())
    _mark_weak_appearances_uncertain(extraction)
    extraction.set_aside_empty_rows()
    names = _Linker(extraction, text, known)
    names.link(extraction)
    if extraction.held:
        names.link(extraction.held, create=False)

    result.pending, result.warnings, result.decisions = [], [], {}
    for item in extraction.uncertain:
        item.context = (
            prose.locate(text, item.context) or prose.sentence_with(text, item.mention) or item.context
        )
        for candidate in item.candidates:
            candidate.id = names.sole_id(candidate.id)
        item.suggested = names.sole_id(item.suggested) or next((c.id for c in item.candidates), "")
        if len(item.candidates) > 1 and len({candidate.id for candidate in item.candidates}) == 1:
            item.suggested, item.confidence = item.candidates[0].id, 1.0  # They have been merged since.
        if item.mention in rulings:
            result.decisions[item.mention] = rulings[item.mention]
        elif item.confidence < PLAUSIBLE or not names.matches(item.suggested):
            result.pending.append(item.model_dump(exclude_defaults=True))
        else:
            result.decisions[item.mention] = Decision(id=item.suggested, by=extraction.source)
            if item.confidence <= CERTAIN:
                result.warnings.append(item.model_dump(exclude_defaults=True))


def _mark_weak_appearances_uncertain(extraction: Extraction) -> None:
    doubted = {item.mention for item in extraction.uncertain}
    for seen in [seen for seen in extraction.entities_appeared if seen.confidence <= CERTAIN]:
        extraction.entities_appeared.remove(seen)
        mention = next(iter(seen.mentions), seen.id)
        if seen.id != "NEW" and mention not in doubted:
            sure = any(other.id == seen.id for other in extraction.entities_appeared)
            extraction.uncertain.append(
                Uncertain(
                    mention=mention,
                    candidates=[Candidate(id=seen.id, type=seen.type)],
                    confidence=seen.confidence,
                    stand_in="" if sure else seen.id,
                )
            )


class _Linker:
    def __init__(self, extraction: Extraction, text: str, known: Known) -> None:
        self._extraction, self._text, self._known = extraction, text, known
        # The ids of the entities that this chapter introduces, by id, name and alias.
        self._new: dict[str, str] = {}
        self._create = True

    def matches(self, reference: str, type_: str = "") -> list[str]:
        """A shop and its owner may share a name, so `type_` chooses among several."""
        if not (reference := reference.strip()):
            return []
        found = [self._new[reference]] if reference in self._new else self._known.ids(reference)
        if len(found) > 1 and type_:
            typed = [one for one in found if self._type(one) == entity_type(type_)]
            return typed or found
        return found

    def _type(self, entity_id: str) -> str:
        return entity_type(self._known.name_and_type(entity_id)[1])

    def sole_id(self, reference: str) -> str:
        found = self.matches(reference)
        return found[0] if len(found) == 1 else reference

    def link(self, extraction: Extraction, *, create: bool = True) -> None:
        self._create = create
        for row in extraction.rows():
            row.introduce(self)
        self._turn_merges_into_aliases(extraction)
        for row in extraction.rows():
            row.link(self)
        for scene in extraction.scenes:
            scene.characters = [self.sole_id(name) for name in scene.characters]

    def _turn_merges_into_aliases(self, extraction: Extraction) -> None:
        """A merge of a known entity with an unknown name becomes an alias."""
        for row in list(extraction.merges):
            sides = {name: self.matches(name) for name in (row.entity_id, row.into)}
            ids = {one for found in sides.values() for one in found}
            if len(ids) == 1:
                extraction.merges.remove(row)
                [entity_id] = ids
                for name in (name for name, found in sides.items() if not found):
                    extraction.add(Alias(entity_id, name, quote=row.quote, source=row.source))
                    self._new[name] = entity_id

    def introduce(self, newcomer: Newcomer) -> LinkedEntity:
        by_name = bool(self.matches(newcomer.name))
        if not newcomer.name:
            entity_id, known = self.entity(newcomer.id, newcomer.type), True
        elif (same := self._same_as(newcomer)) and not self._keeps_own_id(newcomer, same):
            entity_id, known = self._one_of(same, newcomer.name), True
        else:
            keeps_id = newcomer.id and (newcomer.id.isascii() or not newcomer.weak)
            entity_id = newcomer.id if keeps_id else self._known.new_id(newcomer.name, {*self._new.values()})
            known = False
        if self._create and not self._is_uncertain(entity_id):
            # Names that already match are left alone, so a shared name stays ambiguous.
            names = (newcomer.id, newcomer.name, *newcomer.aliases)
            self._new |= {name: entity_id for name in names if name and not self.matches(name)}
            self._new |= dict.fromkeys([entity_id] if known else [entity_id, newcomer.name], entity_id)
        return LinkedEntity(entity_id, known, by_name)

    def _same_as(self, newcomer: Newcomer) -> list[str]:
        """The known entities that a newcomer may be.

        Another tool's id tells namesakes apart. A model's id does not, since the model never sees ours.
        """
        if newcomer.id and self._extraction.source != "model":
            if newcomer.id in (found := self.matches(newcomer.id)):
                return [newcomer.id]
            if newcomer.id != newcomer.name and not newcomer.weak:
                return []
        elif newcomer.id and self._is_id(newcomer.id):
            return [newcomer.id]
        if found := self.matches(newcomer.name, newcomer.type) or self.matches(newcomer.id):
            # The shop 万宝当 and the faction 万宝当 are one, but the sword 青霜 and the girl 青霜 are not.
            involves_person = all(PERSON in (self._type(one), entity_type(newcomer.type)) for one in found)
            differs = newcomer.type and all(
                self._type(one) not in ("", entity_type(newcomer.type)) for one in found
            )
            return [] if differs and involves_person else found
        # 沈青崖, also called 陈砚, whom the book knows by that name.
        owners = {
            one
            for alias in newcomer.aliases
            for one in self._known.ids(alias)
            if self._known.name_and_type(one)[0] == alias
            and entity_type(newcomer.type) in ("", self._type(one))
        }
        return list(owners) if len(owners) == 1 else []

    def _keeps_own_id(self, newcomer: Newcomer, same: list[str]) -> bool:
        """Later chapters will use the supplied id. The roster joins it to the story bible's by name."""
        has_id = bool(newcomer.id) and newcomer.id.isascii() and newcomer.id not in same
        return has_id and all(map(self._known.only_in_bible, same))

    def _is_id(self, reference: str) -> bool:
        return reference in self.matches(reference)

    def _is_uncertain(self, reference: str) -> bool:
        return any(reference in (item.mention, item.stand_in) for item in self._extraction.uncertain)

    def _one_of(self, ids: list[str], mention: str) -> str:
        """With several, the mention stands in for the id until the author says which is meant."""
        if len(ids) == 1:
            return ids[0]
        if self._create and not self._is_uncertain(mention):
            # Duplicates are offered for merging, and are no reason to stop a run.
            likeliest = self._known.likeliest_duplicate(ids)
            self._extraction.uncertain.append(
                Uncertain(
                    mention=mention,
                    candidates=[Candidate(id=one) for one in ids],
                    suggested=likeliest,
                    confidence=CERTAIN if likeliest else 0,
                )
            )
        return mention

    def known(self, reference: str) -> str:
        found = self.matches(reference, PERSON) if reference and not self._is_uncertain(reference) else []
        return self._one_of(found, reference) if found else reference

    def entity(self, reference: str, type_: str = "", name: str = "") -> str:
        if self._is_uncertain(reference):
            return reference
        if found := self.matches(reference, type_):
            return self._one_of(found, reference)
        if not self._create:
            return reference
        is_id = reference.isascii() and self._extraction.source != "model"
        name = name if is_id and len(name) > 1 else reference.strip()
        entity_id = reference if is_id else self._known.new_id(name, {*self._new.values()})
        quote = prose.sentence_with(self._text, name)
        self._extraction.add(Introduction(entity_id, type_ or PERSON, name, quote=quote, source="rule"))
        self._new |= dict.fromkeys((reference.strip(), entity_id), entity_id)
        return entity_id
