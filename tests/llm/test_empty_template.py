import pytest

from webnovel_tui.errors import UserError
from webnovel_tui.llm import templates


def test_an_empty_template_is_named_and_never_sent(tmp_path):
    path = tmp_path / templates.BOOK_FOLDER / "draft.md"
    path.parent.mkdir()
    path.write_text("\n", encoding="utf-8")
    with pytest.raises(UserError, match=r"draft\.md"):
        templates.render(tmp_path, "draft", {})
