"""The secrets that are relevant to the people of a chapter, as lines for a model."""

import re
from collections.abc import Iterator

from webnovel_tui.context import ranks
from webnovel_tui.context.cast import Cast
from webnovel_tui.context.lines import CAST, Authority, Line
from webnovel_tui.facts.kinds import Secret
from webnovel_tui.facts.secrets import KnownSecret
from webnovel_tui.projections.ledger import Ledger
from webnovel_tui.projections.roster import Entity
from webnovel_tui.text.prose import shorten

# So many are given with who knows them. The next are given by their words alone, and the rest are spares.
_IN_FULL, _BRIEFLY, _SPARES = 12, 60, 12
_MAX_NAMES = 8
_CONTENT_LENGTH = 100
_KNOWS = re.compile("(?<![不没未])(?:知道|知情|晓得)")


def secret_lines(cast: Cast) -> Iterator[tuple[KnownSecret, Line]]:
    ledger, at, overlap = cast.ledger, cast.at, cast.overlap
    people = [one for one in cast.on_stage() if one.id not in cast.guessed or one.id in cast.implied]
    # The hero is in every chapter, so their part in a secret counts for less.
    weights = {entity.id: 1 if entity.protagonist else 3 for entity in cast.entities.values()}

    def closeness(secret: KnownSecret) -> int:
        named = {entity.id for entity in cast.entities.values() if entity.name in secret.content}
        concerned = sum(weights.get(one, 0) for one in secret.people | named)
        if secret.public:
            return overlap(secret.content)
        keywords_used = sum(1 for word in secret.keywords if overlap(word))
        return concerned + 2 * overlap(secret.content) + 4 * keywords_used

    scored = ((closeness(secret), secret) for secret in ledger.secrets(at))
    ranked = sorted((entry for entry in scored if entry[0]), key=lambda e: (-e[0], -e[1].steps[-1].chapter))
    # Past the first few, a secret about someone here matters more than one that they only know.
    ranked[_IN_FULL:] = sorted(ranked[_IN_FULL:], key=lambda entry: not _is_about(entry[1], cast))
    for place, (_, secret) in enumerate(ranked[: _IN_FULL + _BRIEFLY + _SPARES]):
        first = secret.steps[0]
        if place < _IN_FULL or secret.public or not secret.true:
            text, group = (
                f"- {'秘密' if secret.true else '谎言'}：{secret_text(ledger, at, secret, people)}",
                "",
            )
            rank, spare = ranks.SECRET + place / 3, place >= _IN_FULL
        else:
            text, group = shorten(secret.content, _CONTENT_LENGTH), "别的秘密（不能随口说破）"
            rank, spare = (
                ranks.OTHER_SECRET + place / 50,
                place >= _IN_FULL + _BRIEFLY or not _is_about(secret, cast),
            )
        line = Line(
            part=CAST,
            text=text,
            group=group,
            authority=Authority.COMMITS,
            source="ruling" if first.ruling else "commit",
            rank=rank,
            chapter=first.chapter,
            quote=first.quote,
            key=f"secret:{secret.id}",
            spare=spare,
        )
        yield secret, line


def _is_about(secret: KnownSecret, cast: Cast) -> bool:
    return any(entity.name in secret.content for entity in cast.entities.values())


def _is_unaware(secret: KnownSecret, person: Entity) -> bool:
    """Someone named inside the secret may have taken part in it, so is never listed as unaware."""
    names = (person.name, *person.aliases)
    if secret.content.startswith(names) or not any(name in secret.content for name in names):
        return not secret.is_known_to(person.id, names)
    return False


def _in_on_it_by_bible(ledger: Ledger, at: int, secret: KnownSecret, people: list[str]) -> set[str]:
    """Those who, by the story bible, know something about whoever or whatever the secret names.

    A card's 知道林风的身份 may well be this secret, so they must not be called unaware of it.
    """

    def named_in(text: str) -> set[str]:
        return {one for mention in ledger.roster.mentions(text, at) for one in mention.ids}

    def named_in_knowledge(entity_id: str) -> set[str]:
        facts = (fact for fact in ledger.state(entity_id, at).current if fact.source == "settings")
        return named_in("\n".join(fact.value for fact in facts if _KNOWS.search(fact.field + fact.value)))

    subjects = named_in(secret.content) if people else set()
    on_own_card = {one for one in people if named_in_knowledge(one) & subjects}
    return on_own_card.union(*map(named_in_knowledge, subjects))


def secret_text(ledger: Ledger, at: int, secret: KnownSecret, people: list[Entity]) -> str:
    """What it says, who knows, and who among `people` does not."""
    present = {entity.id for entity in people}

    def listed(label: str, ids: list[str]) -> str:
        shown = sorted(ids, key=lambda one: one not in present)[:_MAX_NAMES]
        names = "、".join(ledger.roster.name(one, at) for one in shown)
        return f"{label}：{names}{'等' if len(ids) > len(shown) else ''}" if ids else ""

    if secret.public:
        parts = ["已公开" if secret.true else "已揭穿"]
    elif secret.true:
        unaware = [one.id for one in people if _is_unaware(secret, one)]
        in_on_it = _in_on_it_by_bible(ledger, at, secret, unaware)
        unaware = [one for one in unaware if one not in in_on_it]
        # Where the record says only that someone learned it, others may know it too.
        label = "按前文不知情"
        if not any(isinstance(step, Secret) for step in secret.steps):
            label = "没写过知情"
            hero = next((one for one in people if one.protagonist), None)
            # Most of these are only news to someone. What others have learned about the hero is worth hiding.
            is_heros = hero is not None and secret.content.startswith(hero.name)
            unaware = unaware if is_heros else []
        living = [one for one in secret.known_by if ledger.state(one, at).fate != "dead"]
        parts = [listed("知情", living or [*secret.known_by]), listed(label, unaware)]
        parts.append("" if secret.reader_knows else "读者还不知道")
    else:
        parts = [
            listed("说谎的", [secret.told_by] if secret.told_by else []),
            listed("信以为真", [*secret.known_by]),
            listed("已识破", [*secret.dropped_by]),
        ]
    notes = "；".join(filter(None, parts))
    return shorten(secret.content, _CONTENT_LENGTH).rstrip("。") + (f"（{notes}）" if notes else "")
