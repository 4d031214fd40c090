import pytest

from tests.support.ide import running
from tests.workflows.search.conftest import book as book
from tests.workflows.search.conftest import make_model as make_model
from webnovel_tui.projections.search import embedder

needs_embedder = pytest.mark.skipif(not embedder.supported(), reason="this platform has no fastembed")


async def test_typing_finds_and_enter_jumps(book):
    async with running(book, chapter=4, size=(80, 24)) as ui:
        await ui.press("ctrl+t")
        await ui.see("别名也会一起找到")
        await ui.type("黄狗\n")
        await ui.until(lambda: ui.ide.chapter == 1)
        assert ui.ide.editor.text[ui.ide.editor.cursor :].startswith("黄狗")
        await ui.press("ctrl+t")
        await ui.see("1 处", "黄狗")
        await ui.type("秋水")
        await ui.see("断剑原名秋水")
        await ui.press("enter")
        await ui.until(lambda: ui.ide.editor.path.name == "兵器.md")


async def test_scope_chapter_unsaved_words_and_markup(book):
    async with running(book, chapter=4) as ui:
        await ui.type("纸鸢")
        await ui.press("ctrl+t")
        await ui.see("别名也会一起找到")
        await ui.type("纸鸢 老周")
        await ui.see("未定稿", "[/b]门外[bold]", "又叫")
        await ui.press("tab")
        await ui.see("只找正文")
        await ui.gone("又叫")
        await ui.press("ctrl+g")
        await ui.see("第2章", "输入")
        await ui.type("2\n")
        await ui.see("截至第2章", "没有找到")


@needs_embedder
async def test_setting_up_meaning_embeds_in_the_background_and_keeps_up(book, make_model):
    folder = make_model()
    async with running(book, chapter=4) as ui:
        await ui.press("ctrl+t")
        await ui.see("别名也会一起找到")
        await ui.press("ctrl+t")
        await ui.click("已有的模型文件夹")
        await ui.see("本地模型文件夹")
        await ui.type(f"{folder}\n")
        await ui.told("已开启")
        await ui.idle()
        await ui.type("犬")
        await ui.see("黄狗", "按关键词和意思")
        await ui.press("escape")
    (book / "正文" / "第0005章.md").write_text("霖霖霖。", encoding="utf-8")
    async with running(book, chapter=1) as ui:
        await ui.idle()
        await ui.press("ctrl+t")
        await ui.see("别名也会一起找到")
        await ui.type("雨")
        await ui.see("霖霖霖")
        await ui.press("ctrl+t")
        await ui.click("关闭，只按关键词")
        await ui.told("已关闭")
    assert not embedder.chosen().semantic


@needs_embedder
async def test_a_failed_download_offers_the_other_ways_and_keeps_what_was_typed(book, model):
    async with running(book, chapter=4) as ui:
        await ui.run("search_meaning")
        await ui.click("从镜像下载")
        await ui.see("镜像地址")
        await ui.type(f"someone/else\n{model.url}\n")
        await ui.see("1 下载", "请确认")
        await ui.press("1")
        await ui.see("没能下载 someone/else", "已有的模型文件夹")
        await ui.press("enter")
        await ui.see("镜像地址", model.url)
