"""EPUB as a source."""

import zipfile
from urllib.parse import quote

import pytest

from tests.support.manuscripts import names, squeezed
from webnovel_tui.book.book import Book
from webnovel_tui.job import Job
from webnovel_tui.manuscript.file_plan import arrange
from webnovel_tui.workflows.manuscript.importer import prepare

P = "<p>船在雾里走了半日，谁也没有看见对岸。</p>"


def point(title, link, *inner):
    label = f"<navLabel><text>{title}</text></navLabel>"
    return f'<navPoint>{label}<content src="{quote(link, safe="#")}"/>{"".join(inner)}</navPoint>'


def epub(tmp_path, pages, *points, extra=None):
    """`pages` are in reading order, and None is one that is missing. They are stored backwards."""
    items = "".join(f'<item id="{n}" href="{quote(n)}" media-type="application/xhtml+xml"/>' for n in pages)
    spine = "".join(f'<itemref idref="{name}"/>' for name in pages)
    parts = {
        "META-INF/container.xml": '<container><rootfile full-path="O/book.opf"/></container>',
        "O/book.opf": "<package><metadata><title>灯税</title><creator>闻一</creator></metadata>"
        f'<manifest>{items}<item id="toc" href="toc.ncx"/></manifest><spine>{spine}</spine></package>',
        "O/toc.ncx": f"<ncx><navMap>{''.join(points)}</navMap></ncx>",
    }
    for name, body in reversed(pages.items()):
        if body is not None:
            parts[f"O/{name}"] = f"<html><head><title>页</title></head><body>{body}</body></html>"
    with zipfile.ZipFile(path := tmp_path / "书.epub", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in (parts | (extra or {})).items():
            archive.writestr(name, content)
    return path


def read(*arguments, **more):
    return prepare(epub(*arguments, **more), None, Job())


def test_titles_and_volumes_come_from_the_contents(tmp_path):
    pages = {"封 面": "<img src='a'/>", "z": P, "a": f"<h2>雪</h2>{P}", "m": f"<p>第三章</p><p>风</p>{P}"}
    first, second = (
        point("上山", "z", point("雨", "z"), point("雪", "a")),
        point("下山", "m", point("第三章 风", "m")),
    )
    split = read(tmp_path, pages, point("封面", "封 面"), first, second)
    assert (names(split), split.describe()) == ("雨|雪|第三章 风", ("灯税", "闻一"))
    assert {part.body for part in split.chapters()} == {P[3:-4]}
    assert [(v["title"], v["first"], v["last"]) for v in arrange(split).volumes] == [
        ("上山", 1, 2),
        ("下山", 3, 3),
    ]


def test_chapters_share_a_page_and_sections_stay_inside(tmp_path):
    page = f'<h2 id="a">第1章<br/>甲</h2>{P}<h3 id="s">一</h3>{P}<a name="b"></a><h2>第2章 乙</h2>{P}'
    split = read(tmp_path, {"p": page}, point("第1章 甲", "p#a", point("一", "p#s")), point("乙", "p#b"))
    assert names(split) == "第1章 甲|第2章 乙"
    assert "\n一\n" in split.chapters()[0].body


@pytest.mark.parametrize("points", [[], [point("第一卷", "a"), point("第二卷", "b")]])
def test_chapters_that_the_contents_omit_are_found(tmp_path, points):
    pages = {"a": f"<p>第1章 甲</p>{P}<p>第2章 乙</p>{P}", "b": f"<p>第3章 丙</p>{P}"}
    assert names(read(tmp_path, pages, *points)) == "第1章 甲|第2章 乙|第3章 丙"


def test_unlisted_and_missing_pages_are_flagged(tmp_path):
    pages = {
        "a": P,
        "a2": "<p>后来雾散了。</p>",
        "gone": None,
        "b": "<p>他走了。</p>",
        "c": f"<h2>夜里</h2>{P}",
    }
    split = read(tmp_path, pages, point("第1章", "a"), point("第2章", "b"))
    assert names(split) == "第1章|第2章|夜里"
    assert [problem.kind for problem in split.problems()] == ["joined", "doubtful"]
    assert "gone" in split.source.notes[0]


def test_loose_markup(tmp_path):
    page = "<p>竹<ruby>篙<rp>(</rp><rt>gāo</ruby>很\n 长&hellip;<br>A &amp;\n B<script>x</script><p>完"
    source = read(tmp_path, {"a": page}).source
    assert source.lines == ["竹篙很长…", "A & B", "完"] and "注音" in source.notes[0]


def encrypted(name):
    return {"META-INF/encryption.xml": f'<encryption><CipherReference URI="O/{name}"/></encryption>'}


@pytest.mark.parametrize(
    ("extra", "code"),
    [
        (encrypted("a"), "import.locked"),
        ({"O/a": " " * 25_000_000}, "import.inflates"),
        ({"O/book.opf": "<package"}, "import.broken_epub"),
    ],
    ids=["drm", "bomb", "broken"],
)
def test_refusals(imported, root, tmp_path, extra, code):
    assert imported(epub(tmp_path, {"a": P}, extra=extra), code=1)["error_code"] == code
    assert not root.exists()


def test_a_scrambled_font_is_no_drm(tmp_path):
    assert names(read(tmp_path, {"a": f"<h1>第1章</h1>{P}"}, extra=encrypted("font.otf"))) == "第1章"


@pytest.mark.parametrize(
    "shape",
    [
        "《灯税》|作者：闻一|楔子|~|第一卷 风|题记。|第一章 <甲>&|~|第二卷 雨|第一章 丙|~|番外 丁|~",
        "第1章 甲|~|第2章 乙|~|　　第一章：总则|~|　　第二章：细则|~|第3章 丙|~",
        "# 下山|~|# 进城|1. 买米|2. 买盐|~",
    ],
)
def test_our_own_export_comes_back(imported, run, root, tmp_path, shape):
    def held(book):
        return book.title, book.config.volumes, [squeezed(book.text(number)) for number in book.chapters()]

    imported(shape)
    run("export", out := tmp_path / "出.epub")
    assert run("import", out, again := tmp_path / "又", "--yes")["problems"] == []
    assert held(Book(again)) == held(Book(root))
