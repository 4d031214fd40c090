"""What a step would cost, before its prompt exists."""

from webnovel_tui.llm.gateway import Total
from webnovel_tui.text.prose import count
from webnovel_tui.workflows.write import polish_step, review_step
from webnovel_tui.workflows.write.next_move import Move, Step
from webnovel_tui.workflows.write.task import CALL_SIZES, Task


def estimate(task: Task, move: Move) -> Total | None:
    """None if it is free: it makes no call, or the author pastes the reply."""
    calls = {Move.MODEL_REVIEW: "review", Move.MODEL_POLISH: "polish", Move.EXTRACT: "read"}
    if move is Move.DRAFT:
        targets = task.book.config.targets
        role, prompt, reply = "writer", targets.brief_characters, targets.chapter_characters
    elif move in calls:
        role, prompt, reply = CALL_SIZES[calls[move]]
        prompt += count(task.text)
    else:
        return None
    if not task.can_ask(role):
        return None
    cost = task.gateway.forecast(role, prompt, reply)
    return cost if cost.calls else None


def estimate_finishing(task: Task, move: Move) -> Total | None:
    """All the calls from `move` to the end, for a chapter that is written. None if they are free."""
    paid = []
    if move in (Move.APPROVE_BRIEF, Move.MODEL_REVIEW) and review_step.uses_model(task):
        paid.append(Move.MODEL_REVIEW)
    if move.step <= Step.POLISH and task.origin == "model" and polish_step.uses_model(task):
        paid.append(Move.MODEL_POLISH)
    if move.step <= Step.POLISH or move in (Move.EXTRACT, Move.UPDATE_FACTS):
        paid.append(Move.EXTRACT)
    costs = [cost for one in paid if (cost := estimate(task, one))]
    return sum(costs[1:], costs[0]) if costs else None
