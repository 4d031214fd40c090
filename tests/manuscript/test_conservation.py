"""Whatever the manuscript, each sentence is kept once, and one that leaves its place is flagged."""

import random
import re
from collections import Counter
from itertools import count

import pytest

from tests.manuscript.test_epub import epub, point
from tests.manuscript.test_word import document, paragraph, run
from tests.support.manuscripts import squeezed
from webnovel_tui.job import Job
from webnovel_tui.manuscript.file_plan import arrange
from webnovel_tui.workflows.manuscript.importer import prepare

HEADINGS = (
    "第{}章 渡",
    "＃ 第{}回 雾",
    "{}.第二条船",
    "滩 第{}章",
    "岸（{}）",
    "第{}卷 水",
    "附录{}",
    "## 夜{}",
)
NAMES = ("{}", "{}A", "第{}章", "续{}", "第{}卷", "杂记")
SENTENCE = re.compile(r"船过了\d+道湾。")


def random_files(rng):
    """Lists of lines. Every sentence is different, and a line break may have been lost."""
    bends, numbers, style = count(), count(1), rng.choice(HEADINGS)
    files = []
    for _ in range(rng.randint(1, 5)):
        text = f"船过了{next(bends)}道湾。\n" * rng.randint(0, 1)
        for _ in range(rng.randint(0, 3)):
            text += rng.choice([style, style, style, rng.choice(HEADINGS)]).format(next(numbers)) + "\n"
            text += "\n".join(f"　　船过了{next(bends)}道湾。" for _ in range(rng.randint(0, 4)))
            text += rng.choice(["\n", "\n", ""])
        files.append(f"{text}\n船过了{next(bends)}道湾。".strip().split("\n"))
    return files


def as_folder(tmp_path, rng, files):
    for number, lines in enumerate(files, 1):
        name = f"{rng.choice(NAMES).format(number)}{'_' * number}.txt"
        (tmp_path / name).write_text("\n".join(lines), encoding="utf-8")
    return prepare(tmp_path, None, Job())


def as_word(tmp_path, rng, files):
    return document(tmp_path, "".join(paragraph(run(line)) for lines in files for line in lines))


def as_epub(tmp_path, rng, files):
    pages, points = {}, []
    for name, lines in enumerate(files):
        pages[str(name)] = "".join(f'<p id="n{at}">{line}</p>' for at, line in enumerate(lines))
        for at, line in enumerate(lines):
            if "。" not in line and rng.random() < 0.8:
                points.append(point(line, f"{name}#n{at}"))
    return prepare(epub(tmp_path, pages, *points), None, Job())


@pytest.mark.parametrize("source", [as_folder, as_word, as_epub])
def test_every_character_is_kept(tmp_path, source):
    for seed in range(150):
        rng = random.Random(seed)
        files = random_files(rng)
        (folder := tmp_path / str(seed)).mkdir()
        plan = arrange(source(folder, rng, files))
        written = "".join(line for lines in files for line in lines)
        volumes = (f"{volume.get('label')}{volume.get('title')}" for volume in plan.volumes)
        kept = "".join([*plan.chapters.values(), *plan.others.values(), *volumes])
        assert set(Counter(squeezed(written)) - Counter(kept)) <= set("#＃"), seed
        assert sorted(SENTENCE.findall(kept)) == sorted(SENTENCE.findall(written)), seed


def test_no_prose_joins_another_file_or_leaves_the_chapters_unflagged(tmp_path):
    for seed in range(300):
        rng = random.Random(seed)
        files = random_files(rng)
        (folder := tmp_path / str(seed)).mkdir()
        split = as_folder(folder, rng, files)
        homes = {one: at for at, lines in enumerate(files) for one in SENTENCE.findall("".join(lines))}
        flagged = {problem.line for problem in split.problems()}
        for part in split.parts():
            sources = {homes[one] for one in SENTENCE.findall(part.body)}
            assert len(sources) <= 1, seed
            if sources and part.heading.kind not in ("chapter", "volume"):
                assert part.line in flagged, seed
