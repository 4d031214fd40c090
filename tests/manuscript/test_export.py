import zipfile
from xml.etree import ElementTree

import docx
import pytest
from markdown_it import MarkdownIt

from tests.support.books import contents
from tests.support.manuscripts import manuscript, squeezed
from webnovel_tui.book.book import Book
from webnovel_tui.job import Job
from webnovel_tui.manuscript.edition import Edition, EditionSection
from webnovel_tui.manuscript.file_plan import arrange
from webnovel_tui.workflows.manuscript.importer import prepare

BOOK = "《灯税》|作者：闻一|楔子|~|第一卷 风|题记。|第一章 甲|~|第二章 乙|~|第二卷 雨|第一章 丙|~"
AWKWARD = [
    '<script>alert("x")</script> &amp; ]]>',
    "*星* _线_ `码` [链](http://a) ![图](b) ~~删~~ \\n",
    "> 引",
    "1. 不是列表",
    "- 也不是",
    "===",
    "## 不是标题",
]
XHTML = "{http://www.w3.org/1999/xhtml}"


@pytest.fixture
def awkward(imported, root):
    imported("第1章 <甲> & *乙*|~", "--title", "<书> & 名")
    book = Book(root)
    book.write_chapter(1, "# 第1章 <甲> & *乙*\n\n" + "\n".join(AWKWARD) + "\n响\x07铃\n", "edit")


@pytest.mark.parametrize("suffix", [".txt", ".md", ".docx"])
def test_an_export_imports_as_the_same_book(imported, run, root, tmp_path, suffix):
    imported(BOOK)
    run("export", out := tmp_path / f"出{suffix}")
    shelf = arrange(prepare(out, None, Job()))
    again = {path.as_posix(): squeezed(text) for path, text in (shelf.chapters | shelf.others).items()}
    assert again == {name: squeezed((root / name).read_text(encoding="utf-8")) for name in again}
    assert len(again) == 6 and [volume["title"] for volume in shelf.volumes] == ["风", "雨"]


def test_text_is_the_manuscript_again(imported, run, tmp_path):
    imported(BOOK)
    run("export", out := tmp_path / "出.TXT")
    assert [line for line in out.read_text(encoding="utf-8").split("\n") if line] == manuscript(
        BOOK
    ).splitlines()


def test_a_range_has_its_volumes_and_no_front_matter(imported, run, tmp_path):
    imported(BOOK)
    out = tmp_path / "出.txt"
    assert run("export", out, "--from", "三", "--to", "99")["chapters"] == 2
    shown = [line for line in out.read_text(encoding="utf-8").split("\n") if line and "雨下了" not in line]
    assert shown == ["《灯税》闻一", "第一卷 风", "第二章 乙", "第二卷 雨", "第一章 丙"]


def test_markdown_renders_as_the_text_itself(awkward, run, tmp_path):
    run("export", out := tmp_path / "出.md")
    page = MarkdownIt().enable("strikethrough").render(out.read_text(encoding="utf-8").replace("\x07", ""))
    blocks = list(ElementTree.fromstring(f"<body>{page}</body>"))
    assert [block.text for block in blocks] == ["<书> & 名", "第1章 <甲> & *乙*", *AWKWARD, "响铃"]


def test_epub(awkward, run, tmp_path):
    run("export", out := tmp_path / "出.epub")
    with zipfile.ZipFile(out) as archive:
        first = archive.infolist()[0]
        assert (first.filename, first.compress_type) == ("mimetype", zipfile.ZIP_STORED)
        names = [name for name in archive.namelist() if name.endswith((".xhtml", ".opf", ".xml"))]
        pages = {name: ElementTree.fromstring(archive.read(name)) for name in names}
    assert [p.text for p in pages["EPUB/s1.xhtml"].iter(f"{XHTML}p")] == [*AWKWARD, "响铃"]
    assert [a.text for a in pages["EPUB/nav.xhtml"].iter(f"{XHTML}a")] == ["<书> & 名", "第1章 <甲> & *乙*"]


@pytest.mark.parametrize(("words", "language"), [("他们来了。", "zh-CN"), ("他們來了。", "zh-TW")])
def test_the_language_names_the_script(words, language):
    assert Edition("书", "", [EditionSection("", words)]).language == language


def test_word(awkward, run, tmp_path):
    run("export", out := tmp_path / "出.docx")
    document = docx.Document(str(out))
    paragraphs, page = document.paragraphs, document.sections[0]
    assert round(page.page_width.mm) == 210 and "PAGE" in page.footer.paragraphs[0]._p.xml
    assert 'w:eastAsia="zh-CN"' in document.settings.element.xml
    assert [p.text for p in paragraphs] == ["<书> & 名", "第1章 <甲> & *乙*", *AWKWARD, "响铃"]
    assert [p.style.name for p in paragraphs[:3]] == ["Title", "Heading 1", "Normal"]


@pytest.mark.parametrize(
    ("name", "flags", "code", "error"),
    [
        ("出.pdf", [], 2, "unknown_format"),
        ("出.txt", ["--from", "3", "--to", "2"], 2, "backwards"),
        ("出.txt", ["--from", "9"], 1, "empty_range"),
        ("斗破 苍穹/正文/第0001章-楔子.md", [], 1, "inside_book"),
    ],
)
def test_refusals_write_nothing(imported, run, tmp_path, name, flags, code, error):
    imported(BOOK)
    before = contents(tmp_path)
    assert run("export", tmp_path / name, *flags, code=code)["error_code"] == f"export.{error}"
    assert contents(tmp_path) == before


def test_a_locked_book_exports_and_chapters_need_no_heading(project, run, tmp_path):
    project.book.write_chapter(1, "风起了。\n", "new", "起")
    project.book.write_chapter(2, "# 第2章 空\n\n", "new")
    result = run("export", out := tmp_path / "出.txt")
    assert out.read_text(encoding="utf-8").endswith("第1章 起\n\n风起了。\n")
    assert "第2章" in result["stderr"]
