"""Tracking in a package how other documents differ from it."""

from office_mcp.model.app import on_file
from office_mcp.word.package.redline.redlining import Redliner
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.primitives.redline import TrackDifferences


@on_file(TrackDifferences)
def _track_differences(file: WordFile, edit: TrackDifferences) -> None:
    Redliner(file, [version.open() for version in edit.versions]).write()
