"""The sentence to show for a fact, including one that was supplied without a quotation."""

import re

from webnovel_tui.book.book import Book
from webnovel_tui.errors import UserError
from webnovel_tui.facts.kinds import Fact, Relation, State
from webnovel_tui.facts.wording import gist
from webnovel_tui.projections.ledger import Ledger
from webnovel_tui.text import prose as prose

_TELLING = {
    "dead": re.compile("[死亡斩杀卒殁薨逝尸]|牺牲|病故|[咽断]了?气|陨落|去世|气绝"),
    "missing": re.compile("失踪|不见|下落|不知所|没有?回来|消失|坠|音[信讯]"),
    "spent": re.compile("[用耗燃][尽完掉光]|[服吞吃喝][下了]|[碎毁烧灰]"),
}


def quotation(book: Book, ledger: Ledger, fact: Fact, at: int, text: str | None = None) -> str:
    """The fact's own; for one that was supplied without, the sentence of its chapter that best tells it."""
    if fact.quote or not fact.chapter:
        return fact.quote
    try:
        text = book.text(fact.chapter) if text is None else text
    except UserError:
        return ""  # That chapter says what is wrong with it when it is opened.

    def called(reference: str) -> list[str]:
        entity = ledger.roster.entity(reference, at)
        return [entity.name, *entity.aliases] if entity else [reference]

    names, values = (
        called(fact.subject),
        called(fact.other if isinstance(fact, Relation) else gist(fact, str)),
    )
    telling = _TELLING.get(fact.fate or "") if isinstance(fact, State) else None

    def score(sentence: str) -> int:
        told = any(value and value[:6] in sentence for value in values) or (
            telling and telling.search(sentence)
        )
        return 2 * any(name in sentence for name in names) + bool(told)

    best = max(reversed(list(prose.sentences(text))), key=score, default="")
    return best if score(best) else ""
