"""The sentence to show for a fact, including one that was supplied without a quotation."""

import re

from webnovel_tui.book.book import Book
from webnovel_tui.errors import UserError
from webnovel_tui.facts.kinds import Fact, Relation, State
from webnovel_tui.facts.wording import gist
from webnovel_tui.projections.ledger import Ledger
from webnovel_tui.text import prose

_FATE_WORDS = {
    "dead": re.compile("[死亡斩杀卒殁薨逝尸]|牺牲|病故|[咽断]了?气|陨落|去世|气绝"),
    "missing": re.compile("失踪|不见|下落|不知所|没有?回来|消失|坠|音[信讯]"),
    "spent": re.compile("[用耗燃][尽完掉光]|[服吞吃喝][下了]|[碎毁烧灰]"),
}


def quotation(book: Book, ledger: Ledger, fact: Fact, at: int, text: str | None = None) -> str:
    """The fact's quotation. If it has none, the sentence of its chapter that best matches it."""
    if fact.quote or not fact.chapter:
        return fact.quote
    try:
        text = book.text(fact.chapter) if text is None else text
    except UserError:
        return ""  # The error is reported when that chapter is opened.

    def names_of(reference: str) -> list[str]:
        entity = ledger.roster.entity(reference, at)
        return [entity.name, *entity.aliases] if entity else [reference]

    names = names_of(fact.subject)
    values = names_of(fact.other if isinstance(fact, Relation) else gist(fact, str))
    fate_words = _FATE_WORDS.get(fact.fate or "") if isinstance(fact, State) else None

    def score(sentence: str) -> tuple[bool, bool]:
        """Naming the subject counts for more than stating the value."""
        has_name = any(name in sentence for name in names)
        has_value = any(value and value[:6] in sentence for value in values)
        return has_name, has_value or bool(fate_words and fate_words.search(sentence))

    best = max(reversed(list(prose.sentences(text))), key=score, default="")
    return best if any(score(best)) else ""
