"""Access to a private method of Textual's Tree."""

from typing import Any

from textual.widgets import Tree


def redraw_tree(tree: Tree[Any]) -> None:
    """Drop its cached lines. Textual does not notice when a node's `data` changes its label."""
    tree._invalidate()
