"""A genre's profile: how it is written, its tropes, and ideas to start a book from."""

from dataclasses import dataclass, field

from webnovel_tui.text import markdown


@dataclass(frozen=True)
class Profile:
    """Each heading of `genres/NAME.md` with its bullets."""

    sections: dict[str, list[str]] = field(default_factory=dict)

    @property
    def guidance(self) -> list[str]:
        return self.sections.get("写作要领", [])

    @property
    def tropes(self) -> dict[str, str]:
        return self.fields("常见套路")

    def ideas(self, kind: str) -> dict[str, dict[str, str]]:
        """The fields under each heading such as `开书灵感：书名`, by the name after the colon."""
        named = ((markdown.labelled(heading), heading) for heading in self.sections)
        return {pair[1]: self.fields(heading) for pair, heading in named if pair and pair[0] == kind}

    def fields(self, heading: str) -> dict[str, str]:
        return dict(filter(None, map(markdown.labelled, self.sections.get(heading, []))))


def parse(*texts: str) -> Profile:
    """A section of a later text replaces the earlier one with the same heading."""
    return Profile(
        {
            heading: [markdown.unbullet(line) for line in body.splitlines() if line.strip()]
            for text in texts
            for heading, body in markdown.sections(text)
            if body
        }
    )
