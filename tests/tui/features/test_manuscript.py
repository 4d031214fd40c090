from tests.manuscript.conftest import imported as imported
from tests.manuscript.conftest import root as root
from tests.manuscript.conftest import run as run
from tests.support.ide import running
from tests.support.manuscripts import CAST, manuscript, saved
from webnovel_tui.book.book import Book


async def start_import(ui, path):
    await ui.run("import_book")
    await ui.see("选书稿")
    await ui.type(f'"{path}"\n')


async def finish_import(ui):
    await ui.press("enter")
    await ui.see("发布到哪一章")
    await ui.type("1\n")
    await ui.see("最后一步")
    await ui.press("ctrl+s")
    await ui.see("找一找")


async def test_import_with_a_corrected_preview(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = saved(tmp_path / "稿", "《灯税》|第1章 [/b]甲|~|第7章 误|~|第2章 乙|~|夜里|~", encoding="gb18030")
    async with running(size=(80, 24)) as ui:
        await ui.see("导入已有的书稿")
        await start_import(ui, path)
        await ui.see("共 3 章", "1 处要留意", "[/b]甲")
        await ui.press("n")
        await ui.see("顺序不对")
        await ui.press("space")
        await ui.see("并入上一段")
        await ui.press("1")
        await ui.see("共 2 章")
        await ui.press("end", "space")
        await ui.see("从中间另起")
        await ui.press("2")
        await ui.see("从哪一行开始")
        await ui.type("夜里\n")
        await ui.see("共 3 章")
        await ui.press("ctrl+z")
        await ui.see("共 2 章")
        assert not (tmp_path / "灯税").exists()
        await finish_import(ui)
        book = ui.ide.project.book
    assert (book.root.name, book.config.published_through, len(book.chapters())) == ("灯税", 1, 2)
    assert "第7章 误" in book.text(1)


async def test_a_heading_is_changed_and_a_section_made_a_setting(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = saved(tmp_path / "稿", "《灯税》|第1章 甲|~|第2章 乙|~|第3章 人物表|闻小满，十七岁。")
    async with running(size=(80, 24)) as ui:
        await start_import(ui, path)
        await ui.see("共 3 章")
        await ui.press("end", "space")
        await ui.click("改作卷名")
        await ui.click("放进设定集")
        await ui.see("共 2 章")
        await ui.press("end", "up", "space")
        await ui.click("改标题")
        await ui.see("Enter 确定")
        await ui.press("ctrl+a")
        await ui.type("第2章 盐仓\n")
        await ui.see("共 2 章", "第2章 盐仓")
        await finish_import(ui)
        book = ui.ide.project.book
    assert [path.stem for path in sorted(book.root.glob("正文/*"))] == ["第0001章-甲", "第0002章-盐仓"]
    assert any("十七岁" in path.read_text(encoding="utf-8") for path in book.root.glob("设定集/*.md"))


async def test_a_damaged_file_with_no_headings_is_two_choices(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "坏.txt").write_bytes(manuscript("~|~|~").encode("gb18030") + b"\xff")
    async with running() as ui:
        await start_import(ui, path)
        await ui.see("认不出 坏.txt 的编码")
        await ui.press("1")
        await ui.see("没有找到章节标题")
        await ui.press("3")
        await ui.see("共 1 章", "损坏的字节")
        await ui.press("escape")
        await ui.see("不导入了吗")
        await ui.press("1")
        await ui.see("导入已有的书稿")
    assert list(tmp_path.iterdir()) == [path]


async def test_stray_prose_is_flagged_in_the_preview(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved(tmp_path / "稿", "第1章 甲|~|第2章 乙|~", "a.txt")
    saved(tmp_path / "稿", "那年河上起过雾。|第3章 丙|船开了。|第4章 丁|船到了。", "b.txt")
    async with running() as ui:
        await ui.run("import_book")
        await ui.see("选书稿")
        await ui.type(f'"{tmp_path / "稿"}"\n')
        await ui.press("ctrl+s")
        await ui.see("共 4 章", "1 处要留意")
        await ui.press("n")
        await ui.see("那年河上起过雾", "不属于任何一章")


async def test_an_epub_goes_on_in_its_own_numerals_with_no_volumes(imported, run, tmp_path, monkeypatch):
    imported("第一百回 甲|~|第一百零一回 乙|~")
    run("export", path := tmp_path / "灯税.epub")
    monkeypatch.chdir(tmp_path)
    async with running() as ui:
        await start_import(ui, path)
        await ui.see("共 2 章")
        await finish_import(ui)
        await ui.press("3")
        await ui.run("new_chapter")
        await ui.see("第一百零二回")
        await ui.type("丙\n")
        await ui.see("# 第一百零二回 丙", "第一百零二回 丙")
        top = [node.data.text for node in ui.app.screen.query_one("#outline").root.children]
    assert top[:2] == ["第一百回 甲", "第一百零一回 乙"]


async def test_the_names_pane(imported, root):
    imported(CAST)
    async with running(root) as ui:

        def entered():
            return {entity.name: entity.aliases for entity in ui.ide.project.ledger.roster.entities()}

        await ui.run("find_names")
        await ui.see("4 个还没登记", "闻小满说")
        await ui.press("/")
        await ui.type("青阳\n")
        await ui.press("d")
        await ui.see("3 个还没登记")
        await ui.press("/", "escape", "end", "a")
        await ui.see("登记这 3 个名字")
        await ui.press("enter")
        await ui.see("没有找到还没登记的名字")
        assert entered() == {"闻小满": ("小满",), "贺兰砚": ()}
        await ui.press("u")
        await ui.see("3 个还没登记")
        await ui.press("home", "m")
        await ui.see("是谁的别名")
        await ui.type("贺兰\n")
        await ui.see("1 个还没登记")
        await ui.press("+")
        await ui.see("漏掉的名字")
        await ui.type("账房先生\n")
        await ui.see("是什么")
        await ui.press("1")
        await ui.told("已登记 1 个")
        assert entered() == {"贺兰砚": ("闻小满",), "账房先生": ()}


async def test_copy_takes_the_screen_and_export_asks_before_replacing(imported, root, tmp_path):
    imported("第1章 甲|~|第2章 乙|  一。||二。", "--title", "灯税", "--published", "1")
    (out := tmp_path / "灯税-2.txt").write_text("旧的", encoding="utf-8")
    async with running(root, chapter=2) as ui:
        await ui.until(lambda: ui.ide.editor.has_focus_within and ui.ide.session.watching)
        ui.ide.editor.go_to(5)
        await ui.type("新")
        await ui.see("新二。")
        await ui.press("ctrl+k")
        await ui.told("已复制“第2章 乙”")
        assert ui.app.clipboard == "　　一。\n　　新二。"
        await ui.run("export")
        await ui.see("只要第2章")
        await ui.press("2")
        await ui.see("纯文本")
        await ui.press("1")
        await ui.see("作者署名")
        offered = await ui.until(lambda: getattr(ui.app.focused, "selected_text", ""))
        assert offered != str(out), "A file that exists is not the name on offer."
        await ui.type("灯税-2\n闻一\n")
        await ui.see("已经存在")
        await ui.press("1")
        await ui.told("已导出 1 章")
        await ui.idle()
    assert out.read_text(encoding="utf-8") == "《灯税》闻一\n\n第2章 乙\n\n  一。\n\n新二。\n"
    assert Book(root).config.project.author == "闻一"


async def test_the_next_step_after_an_import_is_the_next_chapter(imported, root):
    imported("第1章 甲|~|第2章 乙|~")
    async with running(root, chapter=2) as ui:
        await ui.see("F5 下一章")
