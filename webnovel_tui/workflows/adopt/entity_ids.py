"""Giving each entity one id. Agents call one person 陈默, chenmo and chen_mo, even within a commit."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from webnovel_tui.book.identity import id_key, slug
from webnovel_tui.commits.commit import Commit
from webnovel_tui.facts.kinds import Appearance, Introduction, ThreadStep
from webnovel_tui.interchange.extraction import Unused
from webnovel_tui.interchange.rows import LinkedEntity, Newcomer


class EntityIds:
    """A `Linker`. Two people whose names only sound alike, or who share a name, stay apart."""

    def __init__(self, commits: Iterable[Commit], declared: Mapping[str, str], hero: str) -> None:
        """`declared` gives names by id, besides those in the commits. `hero` is the protagonist's name."""
        facts = [fact for commit in commits for fact in commit.extraction_result.facts()]
        pairs = [(f.subject, f.name) for f in facts if isinstance(f, Introduction)] + list(declared.items())
        self.names = {
            one: name for one, name in reversed(pairs) if name and name != one and id_key(one).isascii()
        }
        used = dict.fromkeys([*declared, *(one for fact in facts for one in fact.entities())])
        mentions = (name for fact in facts if isinstance(fact, Appearance) for name in fact.mentions[:1])
        by_sound = defaultdict(set)
        for name in {hero, *self.names.values(), *used, *mentions}:
            if not name.isascii():
                by_sound[id_key(slug(name))].add(name)
        # The ids that nothing names, and that are the pinyin of exactly one name.
        self.guessed = {
            one: next(iter(by_sound[id_key(one)]))
            for one in used
            if one not in self.names and len(by_sound[id_key(one)]) == 1
        }
        ids = defaultdict(list)
        for one in (*(one for one in used if one in self.names), *self.guessed):
            ids[self.names.get(one) or self.guessed[one]].append(one)
        if hero and hero not in ids and slug(hero) not in used:
            ids[hero].append(slug(hero))
        self._usual: dict[str, str] = {}
        for name, own in ids.items():
            if len(set(map(id_key, own))) == 1:
                self._usual |= dict.fromkeys((name, *own), own[0])
        spellings = defaultdict(set)
        for one in self.names:
            spellings[id_key(one)].add(self._usual.get(one, one))
        self._by_key = {key: own.pop() for key, own in spellings.items() if key and len(own) == 1}
        self._entities = {*used, *ids}

    def introduce(self, newcomer: Newcomer) -> LinkedEntity:
        return LinkedEntity(self.known(newcomer.id or newcomer.name), known=False, by_name=False)

    def entity(self, reference: str, type_: str = "", name: str = "") -> str:
        return self.known(reference)

    def known(self, reference: str) -> str:
        if reference in self._usual or reference in self.names:
            return self._usual.get(reference, reference)
        return self._by_key.get(id_key(reference), reference)

    def apply(self, commit: Commit) -> None:
        extraction = commit.extraction_result
        for entity in extraction.entity_deltas:
            entity.introduce(self)
        for row in extraction.rows():
            row.link(self)
        for event in list(extraction.accepted_events):
            steps = [fact for fact in event.facts() if isinstance(fact, ThreadStep)]
            # With no words of its own, the loop would be listed as a person's name.
            if steps and steps[0].opens and not steps[0].content and event.subject in self._entities:
                extraction.accepted_events.remove(event)
                extraction.unused.append(
                    Unused(section="accepted_events", row=event.model_dump(exclude_defaults=True))
                )
