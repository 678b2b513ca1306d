"""Previewing, applying and undoing an operation that makes a new file for each row of a list."""

import contextlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from office_mcp.common.keyring import current_keyring
from office_mcp.engine import policy
from office_mcp.engine.apps import app_named
from office_mcp.engine.cancellation import begin_writing, stop_if_cancelled
from office_mcp.engine.outcome import Call, Outcome
from office_mcp.engine.routing.targets import Target, key_of
from office_mcp.engine.services import Services
from office_mcp.engine.store.journal import Entry, Status
from office_mcp.engine.transaction.commits import require_free
from office_mcp.engine.transaction.digests import digest_of
from office_mcp.engine.transaction.drafting import drafting
from office_mcp.engine.transaction.drafts import Draft, FileDraft
from office_mcp.engine.transaction.guard import require_replaceable
from office_mcp.engine.transaction.new_files import NEW_FILES, remove_unchanged
from office_mcp.engine.transaction.parsing import Transaction
from office_mcp.engine.transaction.requests import request_detail
from office_mcp.errors import Code, OfficeError
from office_mcp.limits import Limit
from office_mcp.model.app import PANE_APPS
from office_mcp.model.report import Report, sections
from office_mcp.model.series import Row, SeriesOperation
from office_mcp.ooxml import disk
from office_mcp.ooxml.package import Package
from office_mcp.ooxml.save_check import require_well_formed_parts
from office_mcp.rendering.progress import throttle, with_step_numbers

_LISTED = 20


def series_of(transaction: Transaction) -> SeriesOperation | None:
    """The call's operation, if it is of this kind. Raises INVALID_ARGUMENT if it is mixed with edits or checks."""
    found = next((each for _, each in transaction.operations if isinstance(each, SeriesOperation)), None)
    if found and (transaction.operations[1:] or transaction.checks):
        message = f"{found.op} cannot share a call with other operations or checks."
        raise OfficeError(Code.INVALID_ARGUMENT, message, fix="Send it in a call of its own.")
    return found


def _read_rows(draft: Draft, operation: SeriesOperation) -> list[Row]:
    reader = next(app.rows for app in map(app_named, PANE_APPS) if app.rows)
    if not (rows := reader(draft, operation)):
        raise OfficeError(Code.ITEM_NOT_FOUND, "The list has no rows below its header.", quote=operation.data)
    if current_keyring().is_confidential:
        message = "The document or its list is encrypted, and the new files would not be."
        raise OfficeError(Code.UNSUPPORTED_OPERATION, message, fix="If the user wants that, export a plain copy first.")
    return rows


def _paths(services: Services, draft: Draft, operation: SeriesOperation, rows: Sequence[Row]) -> list[Target]:
    targets: dict[str, Target] = {}
    for row in rows:
        path = services.settings.allowed_path(operation.file_name(row))
        target, place = Target.of_file(path), {"row": row.number, "path": str(path)}
        if target.app is not draft.target.app:
            raise OfficeError(Code.INVALID_ARGUMENT, "The new files must be of the document's own kind.", quote=place)
        if not os.path.isdir(path.parent):  # noqa: PTH112 - Path.is_dir raises for a name that is too long.
            fix = "Choose a folder that exists."
            raise OfficeError(Code.DOCUMENT_NOT_FOUND, "The target's folder is missing.", quote=place, fix=fix)
        # The files may be sent to a system that does not tell capitals from small letters.
        if targets.setdefault(target.key.casefold(), target) is not target:
            fix = "Put a column that differs, or the row's number, in the name."
            raise OfficeError(Code.CONFLICT, "Two rows would get the same file name.", quote=place, fix=fix)
        if os.path.lexists(path):
            raise OfficeError(Code.CONFLICT, "The file exists.", quote=place, fix="Choose another name or folder.")
    return list(targets.values())


def _make(services: Services, call: Call, draft: Draft, operation: SeriesOperation) -> dict[Path, bytes]:
    """Fill a copy for each row, in memory, and report it."""
    policy.require_operation(services.settings, operation)
    model, rows = operation.model_content(draft), _read_rows(draft, operation)
    Limit.UNPACKED_BYTES.enforce(len(model) * len(rows))
    targets, progress = _paths(services, draft, operation, rows), throttle(with_step_numbers(call.progress))
    blank = draft.target.app.storage.create(Path(targets[0].name).suffix.lower(), model)
    files: dict[Path, bytes] = {}
    warnings = []
    for row, target in zip(rows, targets, strict=True):
        stop_if_cancelled()
        progress(f"File {len(files) + 1:,} of {len(rows):,}")
        copy = FileDraft(draft.context, target, blank)
        try:
            copy.run(operation.filling(row))
            files[Path(target.name)] = content = copy.content()
        except OfficeError as error:
            error.message = f"Row {row.number}: {error.message}"
            raise
        require_well_formed_parts(blank, content)
        warnings.append(copy.report.warnings)
    listed = [{"row": row.number, "path": target.name} for row, target in zip(rows[:_LISTED], targets, strict=False)]
    draft.report.change("files_created", count=len(files), files=listed, first_values=dict(rows[0].shown))
    operation.summarise(draft, rows, warnings)
    return files


def _outcome(target: Target, report: Report) -> Outcome:
    undo = "office_undo removes the new files. The document itself is unchanged."
    return Outcome(target.app.name, sections([(target.name, report)]), "file", undo=undo)


def _digest(files: Mapping[Path, bytes]) -> str:
    """Of the files' names and parts. Their zips also hold the time."""
    packages = {str(path): Package.open(content) for path, content in files.items()}
    return digest_of({name: [each.member(part).crc for part in each] for name, each in packages.items()})


def preview_series(services: Services, call: Call, transaction: Transaction, operation: SeriesOperation) -> Outcome:
    (target,) = transaction.targets
    with drafting(services, on_disk=True) as drafts:
        files = _make(services, call, draft := drafts.of(target), operation)
    entry = services.new_entry("preview", call, "applied", transaction.summary, [target.part()])
    entry.digest = _digest(files)
    outcome = replace(_outcome(target, draft.report), plan=entry.id)
    services.journal.record(entry, {"plan": {"request": vars(transaction.as_request())}, "outcome": vars(outcome)})
    return outcome


def apply_series(
    services: Services, call: Call, transaction: Transaction, digest: str | None, previewed: Entry | None = None
) -> Outcome:
    """Create all the files or none. The caller holds the document's lock."""
    (target, operation), *_ = transaction.operations
    assert isinstance(operation, SeriesOperation)
    with drafting(services, on_disk=True) as drafts:
        files = _make(services, call, draft := drafts.of(target), operation)
    if previewed and previewed.digest != _digest(files):
        raise OfficeError(Code.STALE_PLAN, "The document or its list has changed since the preview.")
    entry = services.new_entry("edit", call, "pending", transaction.summary, [target.part()])
    entry.digest, entry.source = digest, previewed.id if previewed else None
    outcome = replace(_outcome(target, draft.report), edit=entry.id, plan=entry.source)
    hashes = {path: disk.content_hash(content) for path, content in files.items()}
    begin_writing()
    details = {"outcome": vars(outcome), NEW_FILES: {str(path): each for path, each in hashes.items()}}
    services.journal.record(entry, details | request_detail(transaction), durable=True)
    sources, created = [draft.path, services.settings.resolve(operation.data)], {}
    try:
        for path, content in files.items():
            disk.create(path, content, [each for each in sources if each and each.exists()])
            created[path] = hashes[path]
    except OfficeError as error:
        error.journalled = True
        status: Status = "partial" if remove_unchanged(created) else "failed"
        with contextlib.suppress(OfficeError):
            services.journal.record(replace(entry, status=status, error=error.code.name))
        raise
    services.journal.record(replace(entry, status="applied"))
    return outcome


def undo_series(services: Services, record: Entry, target: Target, files: Mapping[Path, str], force: bool) -> Outcome:
    """Remove an edit's files. One that has been worked on is never removed; `force` goes on without it."""
    present = {path: digest for path, digest in files.items() if os.path.lexists(path)}
    changed = [str(path) for path, digest in present.items() if disk.hash_of(path) != digest]
    if changed and not force:
        fix = "With force, those stay and the others are removed."
        raise OfficeError(Code.CONFLICT, "Some of the new files have changed since.", quote=changed[:_LISTED], fix=fix)
    for path in (each for each in present if str(each) not in changed):
        services.settings.allowed_path(str(path))
        require_replaceable(services, key_of(str(path)))
        require_free(services, path, force)
    begin_writing()
    left, report = remove_unchanged(present), Report()
    report.change("undone", edit=record.source, method="files_removed", count=len(present) - len(left))
    if left:
        report.warn("not_removed", "These files stay.", count=len(left), paths=list(map(str, left[:_LISTED])))
    outcome = replace(_outcome(target, report), edit=record.id, undo="To make the files again, repeat the edit.")
    services.journal.record(replace(record, status="applied", parts=[target.part()]), {"outcome": vars(outcome)})
    return outcome
