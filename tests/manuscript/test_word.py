"""Word documents are read as Word shows them."""

import zipfile

import pytest

from tests.support.manuscripts import names
from webnovel_tui.job import Job
from webnovel_tui.workflows.manuscript.importer import prepare

_NAMESPACE = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
PROSE = "<w:p><w:r><w:t>船在雾里走了半日，谁也没有看见对岸的那棵老槐树。</w:t></w:r></w:p>"


def document(tmp_path, body, numbering="", styles=""):
    links = {"styles": "styles.xml", "numbering": "numbering.xml", "image": "../NULL"}
    related = "".join(f'<Relationship Type="x/{kind}" Target="{name}"/>' for kind, name in links.items())
    with zipfile.ZipFile(path := tmp_path / "书.docx", "w") as archive:
        archive.writestr("word/_rels/document.xml.rels", f"<Relationships>{related}</Relationships>")
        for name, content in (
            ("document", f"<w:body>{body}</w:body>"),
            ("numbering", numbering),
            ("styles", styles),
        ):
            archive.writestr(f"word/{name}.xml", f"<w:{name} {_NAMESPACE}>{content}</w:{name}>")
    return prepare(path, None, Job())


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(content, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{content}</w:p>"


def numbered(text, depth=0, more=""):
    return paragraph(run(text), f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="1"/></w:numPr>{more}')


def level(depth, kind, text, more=""):
    return f'<w:lvl w:ilvl="{depth}"><w:numFmt w:val="{kind}"/><w:lvlText w:val="{text}"/>{more}</w:lvl>'


def definition(*levels):
    return (
        f'<w:abstractNum w:abstractNumId="7">{"".join(levels)}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="7"/></w:num>'
    )


@pytest.mark.parametrize(
    ("kind", "text", "start", "expected"),
    [
        ("chineseCounting", "第%1章", 1, "第一章 甲|第二章 乙"),
        ("chineseCountingThousand", "第%1回", 100, "第一百回 甲|第一百零一回 乙"),
        ("decimalZero", "%1.", 1, "01 甲|02 乙"),
        ("upperRoman", "Chapter %1", 39, "Chapter XXXIX 甲|Chapter XL 乙"),
    ],
)
def test_automatic_numbers(tmp_path, kind, text, start, expected):
    numbering = definition(level(0, kind, text, f'<w:start w:val="{start}"/>'))
    deleted = numbered("", more="<w:rPr><w:del/></w:rPr>")
    body = numbered("甲") + PROSE + deleted + numbered("乙") + PROSE
    assert names(document(tmp_path, body, numbering)) == expected


@pytest.mark.parametrize(("restart", "last"), [("", "第1章"), ('<w:lvlRestart w:val="0"/>', "第2章")])
def test_volumes_and_chapters_numbered_by_their_style(tmp_path, restart, last):
    chapters = level(1, "decimal", "第%2章", f'<w:pStyle w:val="c"/>{restart}')
    numbering = definition(level(0, "chineseCounting", "第%1卷"), chapters)
    styles = '<w:style w:styleId="c"><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>'
    chapter = paragraph("", '<w:pStyle w:val="c"/>') + PROSE
    split = document(tmp_path, numbered("风") + chapter + numbered("雨") + chapter, numbering, styles)
    assert [part.name for part in split.parts()] == ["第一卷 风", "第1章", "第二卷 雨", last]


FIELD = (
    '<w:r><w:fldChar w:fldCharType="begin"/></w:r><w:r><w:instrText>EQ \\o\\ad(\\s\\up 9(</w:instrText></w:r>'
    '<w:r><w:instrText>gāo),篙)</w:instrText></w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>'
)


@pytest.mark.parametrize(
    ("content", "shown", "note"),
    [
        (
            f"<w:r><w:ruby><w:rt>{run('gāo')}</w:rt><w:rubyBase>{run('篙')}</w:rubyBase></w:ruby></w:r>",
            "篙",
            "注音",
        ),
        (FIELD, "篙", "注音"),
        ('<w:fldSimple w:instr=" EQ \\o\\ac(○,篙)"/>', "篙", "注音"),
        (run("待改", "<w:vanish/>"), "", "隐藏"),
        (run("待改", '<w:rStyle w:val="h"/>') + run("篙", '<w:vanish w:val="0"/>'), "篙", "隐藏"),
        (
            f"<w:del><w:r><w:delText>竿</w:delText><w:br/></w:r></w:del><w:ins>{run('篙')}</w:ins>",
            "篙",
            "修订",
        ),
        ("<w:r><w:drawing/></w:r>", "", "图片"),
    ],
)
def test_what_is_left_out_is_named(tmp_path, content, shown, note):
    styles = '<w:style w:styleId="h"><w:rPr><w:vanish/></w:rPr></w:style>'
    source = document(tmp_path, paragraph(run("竹") + content + run("。")), styles=styles).source
    assert source.lines[0] == f"竹{shown}。"
    assert [note in one for one in source.notes] == [True]


def test_a_deleted_paragraph_mark_joins_two_paragraphs(tmp_path):
    body = paragraph(run("他撑船，"), "<w:rPr><w:del/></w:rPr>") + paragraph(run("她看水。"))
    assert document(tmp_path, body).source.lines[0] == "他撑船，她看水。"
