"""Continuity rules for accounts: a stated balance differs from the sum, or an account is overdrawn."""

import re
from collections.abc import Iterator

from webnovel_tui.checks.continuity.chapter_context import ChapterContext
from webnovel_tui.checks.continuity.narration import Clause
from webnovel_tui.checks.continuity.speech import speeches
from webnovel_tui.checks.finding import Finding
from webnovel_tui.facts.accounts import Account, AccountFact, accounts
from webnovel_tui.facts.amounts import DIGITS, MEASURES, parse_amount, unit_key, written
from webnovel_tui.facts.kinds import AccountEntry, State
from webnovel_tui.facts.wording import unit_label

_HAS = (
    "(?:[还只仅就]剩下?|剩[下余]|[还只仅足]?有|[一总统拢]共(?:才|只有|有|是)?|(?:余额|存款|积蓄)(?:是|为"
    "|还有)?|躺着|(?:手头|身上|仅[剩有])的)了?"
)
_MOVED = re.compile(
    "[花付买卖赚挣赢输赏赔借还领收偷抢捡掏递换兑扣奖押赌][了出下给到回掉除励]|消耗|用[去掉了]|获得|到账"
    "|结了?账|[天日月年]后|一路"
)
_OWNED = re.compile(
    "身上|手头|[袋囊兜怀包匣箱卡手][里中上]|储物袋|家[当底]|积蓄|存款|余额|账[上户]|数[了来]|清点|剩|我还?有"
)
_NOT_NOW = re.compile("等[我他她到]|要是|如果|上辈子|前世|当[年初]|从前|以前|的时候")
_REACH = 30


def in_facts(context: ChapterContext) -> Iterator[Finding]:
    for account in _with_this_chapter(context):
        name, unit = context.name(account.entity), unit_label(account.unit)
        earlier: AccountFact | None = None
        for posting in account.postings:
            fact = posting.fact
            if fact.chapter == context.number and (posting.overdraws or posting.expected is not None):
                rule = "account-overdrawn" if posting.overdraws else "account-differs"
                had = posting.balance - posting.change
                said = -posting.change if posting.overdraws else posting.balance
                values = {"name": name, "unit": unit, "held": written(had), "said": written(said)}
                yield context.warn(rule, context.source(fact), earlier, "medium", f"{name} {unit}", **values)
            elif fact.chapter < context.number:
                earlier = fact


def _with_this_chapter(context: ChapterContext) -> list[Account]:
    """The accounts of everyone with an entry in this chapter, including entries not yet committed."""
    own = [fact for fact in context.facts if isinstance(fact, AccountEntry | State)]
    owners = {account.entity for account in accounts(own, context.ledger.declared)}
    merged = context.ledger.roster.merged(context.number)
    before = [
        fact.mapped(merged)
        for owner in owners
        for member in context.earlier_ids(owner)
        for account in context.ledger.accounts(member, context.number - 1)
        for fact in account.facts
    ]
    return accounts([*sorted(before, key=lambda fact: fact.chapter), *own], context.ledger.declared)


def in_text(context: ChapterContext) -> Iterator[Finding]:
    """Checks only the first balance stated for an account: rules cannot follow the sum after a purchase."""
    with_entries = {
        (one.entity, unit_key(one.unit))
        for one in _with_this_chapter(context)
        if one.last.chapter == context.number
    }
    for who in dict.fromkeys(one for mention in context.mentions for one in mention.ids):
        for account in context.ledger.accounts(who, context.number - 1):
            if account.known and (who, unit_key(account.unit)) not in with_entries:
                yield from _first_balance(context, account)


def _first_balance(context: ChapterContext, account: Account) -> Iterator[Finding]:
    unit, text = re.escape(unit_key(account.unit)), context.text
    counted = f"(?P<after>{DIGITS})[{MEASURES}]?(?:[上中下极]品)?{unit}"
    labelled = f"{unit}[^，。\n]{{0,2}}?(?:{_HAS}[：:]?|[：:])(?P<before>{DIGITS})(?![多几来余])"
    stating = (one for one in re.finditer(f"{counted}|{labelled}", text) if _states_balance(text, one))
    found = next(stating, None)
    if not found or not (amount := parse_amount(found["after"] or found["before"])):
        return
    if amount.number == account.balance or _MOVED.search(text, 0, found.start()):
        return
    if _owner(context, found.start()) == account.entity:
        name, unit = context.name(account.entity), unit_label(account.unit)
        held, said = written(account.balance), written(amount.number)
        span = found.span()
        yield context.warn("account-differs", span, account.last, name=name, unit=unit, held=held, said=said)


def _states_balance(text: str, found: re.Match[str]) -> bool:
    lead = text[max(0, found.start() - _REACH) : found.start()].rpartition("\n")[2]
    if _NOT_NOW.search(lead):
        return False
    return bool(found["before"] or (re.search(f"{_HAS}$", lead) and _OWNED.search(lead)))


def _only_name_in(context: ChapterContext, clause: Clause) -> str:
    names = context.story.named(clause.start, clause.end)
    return names[0].ids[0] if len(names) == 1 and len(names[0].ids) == 1 else ""


def _owner(context: ChapterContext, offset: int) -> str:
    """The id of whoever has the balance that is stated at `offset`, or empty if that is in doubt."""
    story = context.story
    if clause := story.clause_at(offset):
        return (_only_name_in(context, clause) or story.topic(clause)) if clause.actual else ""
    if re.search("【[^】]*$", story.text[max(0, offset - _REACH) : offset]):
        hero = context.ledger.roster.protagonist(context.number)
        return hero.id if hero else ""  # Only the hero has a system panel.
    speech = next((one for one in speeches(story) if one.start <= offset < one.end), None)
    return speech.speaker if speech and not re.search("[你他她]", story.text[speech.start : offset]) else ""
