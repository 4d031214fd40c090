"""Changing the chapters of a book that a run has written."""

from webnovel_tui.book.book import Book
from webnovel_tui.workflows.ledger import commit_actions
from webnovel_tui.workflows.project import Project

STEPS = ["draft", "review", "polish", "extract"]


def text(root, number):
    return Book(root).text(number)


def append(root, number, words):
    """As the author would, in another editor."""
    Book(root).path_for(number).write_bytes(f"{text(root, number)}\n\u3000\u3000{words}\n".encode())


def plant(root, number, words, origin="model"):
    """As if the chapter had been committed with these words at its end."""
    append(root, number, words)
    with Project.writing(root) as project:
        commit_actions.commit(project, number, project.commits.get(number).artifacts(), origin=origin)


def states(root):
    with Project.reading(root) as project:
        return project.states()
