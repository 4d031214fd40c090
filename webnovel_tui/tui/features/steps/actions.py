"""The names of what the author can do to a chapter's steps, by key, palette or menu."""

from typing import Literal

StepAction = Literal[
    "next_step",
    "finish_chapter",
    "run_steps",
    "brief",
    "new_take",
    "old_takes",
    "review_again",
    "review_by_hand",
    "keep_review",
    "polish_again",
    "polish_by_hand",
    "read_again",
    "read_by_hand",
    "edit_summary",
    "back_up",
]
