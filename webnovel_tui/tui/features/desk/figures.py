"""The counts that the header and the desk dialog show."""

from dataclasses import dataclass, field

from webnovel_tui.book import daily_tally


@dataclass
class Figures:
    """Cached, since the header asks for them at every redraw. "In hand" is written but not published."""

    today: daily_tally.Day = field(default_factory=daily_tally.Day)
    goal: int = 0
    written: int = 0
    in_hand: int = 0
    chapters_in_hand: int = 0
    days: int = 0
