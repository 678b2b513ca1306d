"""Accepting and rejecting tracked changes in a package."""

from office_mcp.model.app import on_file
from office_mcp.word.package.changes import TrackedChange, changes_with_id, remembered_changes
from office_mcp.word.package.resolving import resolve_changes
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.primitives.changes import ChangeCounts, ChangeCountsState, ResolveChanges


def _picked_changes(file: WordFile, edit: ResolveChanges) -> list[TrackedChange]:
    changes = remembered_changes(file)
    if edit.everything:
        return changes
    by_id: dict[str, list[TrackedChange]] = {}
    for change in changes:
        by_id.setdefault(change.id, []).append(change)
    return [(by_id.get(pick.id) or changes_with_id(changes, pick.id))[pick.occurrence] for pick in edit.picks]


@on_file(ResolveChanges)
def _resolve_changes(file: WordFile, edit: ResolveChanges) -> None:
    resolve_changes(file, _picked_changes(file, edit), edit.accept)


@on_file(ChangeCounts)
def _read_change_counts(file: WordFile, probe: ChangeCounts) -> ChangeCountsState:
    changes = remembered_changes(file)
    marks = [(change.type, mark) for change in changes for mark in change.marks]
    wanted = set(probe.ids or ())
    return ChangeCountsState(
        ids=[change.id for change in changes if probe.ids is None or change.id in wanted],
        characters={
            kind: sum(len(mark.text) for type, mark in marks if type == kind) for kind in ("insertion", "deletion")
        },
    )
