"""Restrict Editing in a package."""

from office_mcp.model.app import on_file
from office_mcp.word.file.tracking import BEFORE_TRACKING
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.package.wordml import detach, local_name, make, w
from office_mcp.word.primitives.protection import LiftRestriction, SetRestriction

_BEFORE_PROTECTION = (*BEFORE_TRACKING.split(), "trackRevisions", "doNotTrackMoves", "doNotTrackFormatting")


@on_file(LiftRestriction)
@on_file(SetRestriction)
def _write(file: WordFile, edit: SetRestriction) -> None:
    settings = file.edit_part("settings")
    for old in settings.findall(w("documentProtection")):
        detach(old)
    if edit.attributes:
        earlier = [each for each in settings if local_name(each) in _BEFORE_PROTECTION]
        settings.insert(
            settings.index(earlier[-1]) + 1 if earlier else 0, make("documentProtection", **edit.attributes)
        )
