"""Finding the entity that the author means by an id, name or alias."""

from webnovel_tui.errors import UserError
from webnovel_tui.projections.roster import Entity
from webnovel_tui.workflows.project import Project


def identify(project: Project, reference: str, at: int | None = None) -> Entity:
    """The one entity with this id, name or alias."""
    found = project.ledger.roster.find(reference, at)
    found = [entity for entity in found if reference.strip() in (entity.id, entity.name)] or found
    if not found:
        chapter = project.book.label(max(project.ledger.latest(), 1) if at is None else at)
        raise UserError("ledger.unknown_entity", name=reference, chapter=chapter)
    if len(found) > 1:
        candidates = ", ".join(f"{entity.name} ({entity.id})" for entity in found)
        raise UserError("ledger.ambiguous_entity", name=reference, candidates=candidates)
    return found[0]
