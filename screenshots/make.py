"""Redraw the README's pictures from the running IDE: python screenshots/make.py"""

import asyncio
import os
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))

import webnovel_tui  # noqa: E402, F401  (sets the environment that Textual reads on import)

# isort: split
from screenshots import svg  # noqa: E402
from tests.support.ide import running  # noqa: E402
from webnovel_tui.workflows.init import demo  # noqa: E402

SIZE = (140, 38)
SLIP = "　　葛长顺推开门，笑道：“都起来，赶路了。”"


async def draw(folder: Path, language: str) -> None:
    os.environ |= {"WEBNOVEL_LANG": language, "WEBNOVEL_CONFIG_DIR": str(folder / "config")}

    async def save(name: str) -> None:
        await asyncio.sleep(1.5)
        await ui.idle()
        (HERE / f"{name}-{language}.svg").write_text(svg.render(ui.app), encoding="utf-8")

    async with running(demo.create(folder / "book"), demo.CHAPTER, SIZE) as ui:
        for _ in range(3):
            await ui.press("f5")
            await asyncio.sleep(1)
            await ui.idle()
        await save("writing")
        await ui.press("escape")
        await ui.type(SLIP)
        await ui.press(*["left"] * (len(SLIP) - 3))
        await ui.run("show_problems")
        await ui.press("escape")
        await save("continuity")


if __name__ == "__main__":
    for language in ("zh", "en"):
        with tempfile.TemporaryDirectory() as scratch:
            asyncio.run(draw(Path(scratch), language))
