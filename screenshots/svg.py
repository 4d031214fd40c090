"""A screen as SVG. Each glyph is placed on its own cell, since Rich's export lets Chinese text drift."""

from html import escape

from rich.cells import cell_len
from textual._context import visible_screen_stack
from textual.app import App

WIDTH, HEIGHT = 9, 19
FONTS = "'DejaVu Sans Mono',Menlo,Consolas,'Noto Sans Mono CJK SC','PingFang SC','Microsoft YaHei',monospace"


def render(app: App[None]) -> str:
    grounds, glyphs = [], []
    visible_screen_stack.set(app._background_screens)  # Or a dialog may be drawn on a blank.
    for row, strip in enumerate(app.screen._compositor.render_strips()):
        x, y = 0, row * HEIGHT
        for text, style, _ in strip.simplify():
            ink, ground = (
                colour.get_truecolor().hex if colour else "#888888"
                for colour in ((style.color, style.bgcolor) if style else (None, None))
            )
            if style and style.reverse:
                ink, ground = ground, ink
            span = cell_len(text) * WIDTH
            grounds.append(f'<rect x="{x}" y="{y}" width="{span}" height="{HEIGHT}" fill="{ground}"/>')
            if style and style.underline:
                grounds.append(f'<rect x="{x}" y="{y + HEIGHT - 1}" width="{span}" height="1" fill="{ink}"/>')
            run = []
            for character in text:
                if not character.isspace():
                    run.append(f'<text x="{x}">{escape(character)}</text>')
                x += cell_len(character) * WIDTH
            if run:
                bold = ' font-weight="bold"' if style and style.bold else ""
                glyphs.append(f'<g transform="translate(0 {y + 15})" fill="{ink}"{bold}>{"".join(run)}</g>')
    size = f"0 0 {app.size.width * WIDTH} {app.size.height * HEIGHT}"
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{size}" font-family="{FONTS}" font-size="15.5">'
        f'<g shape-rendering="crispEdges">{"".join(grounds)}</g>{"".join(glyphs)}</svg>\n'
    )
