"""Cutting a chapter into passages short enough to quote and to embed."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from webnovel_tui.projections.search.store import Chunk

PASSAGE = 400  # Characters. A small embedding model reads 512 tokens.
_OVERLAP = 20
_UP_TO_SENTENCE_END = re.compile(r".*[。．！？!?…；][”’」』）\"]*")


def summary_id(number: int) -> str:
    return f"ch{number:04d}_summary"


def passages(
    text: str, number: int, scenes: Sequence[tuple[int, int]], source: str, kind: str = "scene"
) -> list[Chunk]:
    """Every line of `text`, under its scene. `scenes` are first and last lines, counted from 1.

    Scene 2 of chapter 100 is `ch0100_s2`, and goes on in `ch0100_s2_2` if it is long. A model's line
    numbers leave gaps and overlap, so a scene simply runs until the next one starts.
    """
    lines = text.split("\n")
    starts = sorted((max(start, 1), index) for index, (start, _) in enumerate(scenes, 1))
    owners = [starts[0][1] if starts else 0] * len(lines)
    for start, index in starts:
        owners[start - 1 :] = [index] * (len(lines) - start + 1)
    parent = summary_id(number) if kind == "scene" else ""
    chunks = []
    for scene, numbered in groupby(enumerate(lines, 1), key=lambda entry: owners[entry[0] - 1]):
        for part, (line, passage) in enumerate(_packed(numbered), 1):
            name = f"s{scene or part}" + (f"_{part}" if scene and part > 1 else "")
            where = f"{source}#scene_{scene or part}" if kind == "scene" else source
            chunks.append(Chunk(f"ch{number:04d}_{name}", number, kind, passage, where, parent, line))
    return chunks


def _packed(lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Whole paragraphs, as many as fit, with the line on which they start."""
    start, passage = 0, ""
    for number, line in lines:
        if passage and (len(passage) + len(line) > PASSAGE or line.startswith("## ")):
            yield start, passage.rstrip()
            passage = ""
        at = 0
        while len(line) - at > PASSAGE:
            sentences = _UP_TO_SENTENCE_END.match(line, at, at + PASSAGE)
            end = sentences.end() if sentences else at + PASSAGE
            if piece := line[at:end].rstrip():
                yield number, piece
            at = end if sentences else end - _OVERLAP
        if passage or line[at:].strip():
            start = start if passage else number
            passage += line[at:] + "\n"
    if passage:
        yield start, passage.rstrip()
