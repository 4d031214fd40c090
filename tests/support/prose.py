"""What a prose area draws."""


def underlined(area):
    strips = (area.render_line(y) for y in range(area.size.height))
    return "".join(segment.text for strip in strips for segment in strip if segment.style.underline)
