"""A closed file that Office edits, as a private copy. The result is saved like any file's, so undo is exact."""

from dataclasses import replace
from pathlib import Path

from office_mcp.engine.transaction.drafts import FileDraft
from office_mcp.engine.transaction.live_drafts import LiveDraft
from office_mcp.engine.transaction.live_writer import LiveWriter
from office_mcp.engine.transaction.writers import FileWriter
from office_mcp.errors import Code, OfficeError
from office_mcp.model.document import Backend
from office_mcp.model.live import OpenDocument, OutcomeUnknown, Write, WriteStopped
from office_mcp.model.operation import Save
from office_mcp.ooxml.disk import read_bytes


class OfficeCopy(LiveDraft):
    """The draft of a closed file that Office has opened as a temporary copy."""

    def __init__(self, on_disk: FileDraft, live: OpenDocument, saved_at: Path) -> None:
        super().__init__(on_disk.context, replace(on_disk.target, live=live), live)
        self.location = on_disk.location
        self.on_disk = on_disk
        self.saved_at = saved_at


class OfficeCopyWriter(FileWriter):
    """Has Office edit and save the copy at once, then replaces the file with the result."""

    def __init__(self, copy: OfficeCopy, in_office: LiveWriter) -> None:
        if not copy.target.app.scheduler:
            copy.as_file().settle()
        in_office.calculated = True
        try:
            in_office.write()
            copy.live.write(Write([Save()], [], [], [], "Save"))
        except (WriteStopped, OutcomeUnknown) as failure:
            raise failure.error from failure
        except OfficeError as error:
            # Whatever became of the copy, the file itself is untouched.
            code = Code.GENERAL_EXCEPTION if error.code is Code.PARTIAL else error.code
            raise OfficeError(code, f"{error.message} The file is unchanged.", quote=error.quote) from error
        draft, report = copy.on_disk, copy.report
        draft.steps = copy.steps
        draft.report = replace(
            report,
            effects=report.effects + (copy.copy.report.effects if copy.copy else []),
            warnings=[warning for warning in report.warnings if not warning["kind"].endswith("reversible")],
        )
        super().__init__(draft, read_bytes(copy.saved_at))

    @property
    def backend(self) -> Backend:
        return "com"
