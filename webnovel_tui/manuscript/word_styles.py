"""What a Word paragraph or run inherits from its style."""

import re
from xml.etree.ElementTree import Element

# Word allows no longer chain, and a damaged file may have a loop.
_MAX_DEPTH = 20


def value(element: Element, path: str) -> str | None:
    """The `val` of the element at `path`. A switch with none is on."""
    found = element.find(path)
    return None if found is None else found.get("val", "1")


class Styles:
    def __init__(self, root: Element) -> None:
        self.by_id = {style.get("styleId", ""): style for style in root.iter("style")}

    def inherited(self, style_id: str | None, path: str) -> str | None:
        for _ in range(_MAX_DEPTH):
            if style_id not in self.by_id:
                break
            style = self.by_id[style_id]
            if (found := value(style, path)) is not None:
                return found
            style_id = value(style, "basedOn")
        return None

    def of_paragraph(self, paragraph: Element, path: str) -> str | None:
        return value(paragraph, path) or self.inherited(value(paragraph, "pPr/pStyle"), path)

    def heading_level(self, paragraph: Element) -> int:
        """0 for body text."""
        style = self.by_id.get(value(paragraph, "pPr/pStyle") or "")
        name = "" if style is None else value(style, "name") or ""
        named = re.fullmatch(r"(?:heading|标题) ?(\d)", name, re.IGNORECASE)
        if named and value(paragraph, "pPr/outlineLvl") is None:
            return int(named[1])
        # Word counts from 0, and 9 is body text.
        return (int(self.of_paragraph(paragraph, "pPr/outlineLvl") or 9) + 1) % 10

    def is_hidden(self, run: Element, paragraph_style: str | None) -> bool:
        setting = (
            value(run, "rPr/vanish")
            or self.inherited(value(run, "rPr/rStyle"), "rPr/vanish")
            or self.inherited(paragraph_style, "rPr/vanish")
        )
        return setting in ("1", "true", "on")
