"""The secrets that bear on the people of a chapter, as lines for a model."""

from collections.abc import Callable, Iterator, Mapping

from webnovel_tui.context.lines import CAST, Authority, Line
from webnovel_tui.facts.kinds import Secret
from webnovel_tui.facts.secrets import KnownSecret
from webnovel_tui.facts.vocabulary import PERSON, entity_type
from webnovel_tui.projections.ledger import Ledger
from webnovel_tui.projections.roster import Entity
from webnovel_tui.text.prose import shorten

_OFFERED, _SPARES = 12, 24
_MOST_NAMES = 8
_LONGEST = 100


def secret_lines(
    ledger: Ledger, at: int, cast: Mapping[str, Entity], echo: Callable[[str], int]
) -> Iterator[tuple[KnownSecret, Line]]:
    """`echo` says how much of some words the chapter shares."""
    people = [entity for entity in cast.values() if entity_type(entity.type) == PERSON]
    people = [entity for entity in people if ledger.state(entity.id, at).fate != "dead"]
    # The hero is in every chapter, so a secret is not close to this one for being theirs.
    weights = {entity.id: 1 if entity.protagonist else 3 for entity in cast.values()}

    def closeness(secret: KnownSecret) -> int:
        named = {entity.id for entity in cast.values() if entity.name in secret.content}
        concerned = sum(weights.get(one, 0) for one in secret.people | named)
        if secret.public:
            return echo(secret.content)
        return concerned + 2 * echo(secret.content) + 4 * sum(map(bool, map(echo, secret.keywords)))

    scored = ((closeness(secret), secret) for secret in ledger.secrets(at))
    ranked = sorted((entry for entry in scored if entry[0]), key=lambda e: (-e[0], -e[1].steps[-1].chapter))
    for place, (_, secret) in enumerate(ranked[: _OFFERED + _SPARES]):
        first = secret.steps[0]
        line = Line(
            part=CAST,
            text=f"- {'秘密' if secret.true else '谎言'}：{secret_text(ledger, at, secret, people)}",
            authority=Authority.COMMITS,
            source="ruling" if first.ruling else "commit",
            rank=1 + place / 2,
            chapter=first.chapter,
            quote=first.quote,
            key=f"secret:{secret.id}",
            spare=place >= _OFFERED,
        )
        yield secret, line


def _is_unaware(secret: KnownSecret, person: Entity) -> bool:
    """Whoever it names may well have had a part in it, though no chapter has shown them knowing."""
    names = (person.name, *person.aliases)
    if secret.content.startswith(names) or not any(name in secret.content for name in names):
        return not secret.is_known_to(person.id, names)
    return False


def secret_text(ledger: Ledger, at: int, secret: KnownSecret, people: list[Entity]) -> str:
    """What it says, who knows, and who among `people` does not."""
    present = {entity.id for entity in people}

    def listed(label: str, ids: list[str]) -> str:
        shown = sorted(ids, key=lambda one: one not in present)[:_MOST_NAMES]
        names = "、".join(ledger.roster.name(one, at) for one in shown)
        return f"{label}：{names}{'等' if len(ids) > len(shown) else ''}" if ids else ""

    if secret.public:
        parts = ["已公开" if secret.true else "已揭穿"]
    elif secret.true:
        unaware = [one.id for one in people if _is_unaware(secret, one)]
        # Where the record says only that someone learned it, others may know it too.
        label = "按前文不知情" if any(isinstance(step, Secret) for step in secret.steps) else "没写过知情"
        parts = [listed("知情", [*secret.known_by]), listed(label, unaware)]
        parts.append("" if secret.reader_knows else "读者还不知道")
    else:
        parts = [
            listed("说谎的", [secret.told_by] if secret.told_by else []),
            listed("信以为真", [*secret.known_by]),
            listed("已识破", [*secret.dropped_by]),
        ]
    notes = "；".join(filter(None, parts))
    return shorten(secret.content, _LONGEST).rstrip("。") + (f"（{notes}）" if notes else "")
