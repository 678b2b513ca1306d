"""Settling edits whose process died or whose answer was lost, and answering a repeated request."""

import contextlib
import os
import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from office_mcp.engine.outcome import Outcome
from office_mcp.engine.routing.targets import Target, key_of
from office_mcp.engine.services import Services
from office_mcp.engine.store.journal import Entry, JournalUnusable, Part
from office_mcp.engine.store.passwords import ERASED_DIGEST
from office_mcp.engine.store.queries import entries_of_request, interrupted_entries, pending_entries
from office_mcp.engine.store.snapshots import DAY
from office_mcp.engine.transaction.draft_sets import Drafts
from office_mcp.engine.transaction.file_groups import finish_group, group_of
from office_mcp.engine.transaction.live_drafts import LiveDraft
from office_mcp.engine.transaction.locks import LockTimeout, is_locked_here, lock_parts
from office_mcp.engine.transaction.new_files import new_files_of, settle_new_files
from office_mcp.engine.transaction.read_back import no_step_landed, read_back
from office_mcp.engine.transaction.steps import Step, with_side_steps
from office_mcp.engine.transaction.writers import replace_file
from office_mcp.errors import Code, OfficeError
from office_mcp.model.arguments import Json
from office_mcp.model.live import DocumentMoved
from office_mcp.model.report import Report, with_document
from office_mcp.ooxml.disk import content_hash, discard_leftovers, hash_of, lock_path, read_bytes, staged_files

PARTIAL_FIX = "office_undo with this edit's id takes back what landed. If it cannot, tell the user the state of each."


def file_part(path: Path) -> Part:
    """The `Part` by which a file of any kind is locked."""
    return Part(key_of(str(path)), str(path), "all", "file")


def recover(services: Services, held: Collection[Part] = ()) -> None:
    """Settle the edits whose process has died, which are the pending entries whose locks are free.

    Those of the documents that the caller has locked, which are `held`, are settled or an error is raised.
    """
    for entry in pending_entries(services.journal):
        ours = _touches(entry, held)
        try:
            with lock_parts(services.settings, entry.parts, None if ours else 0):
                if (current := services.journal.entry(entry.id)) and current.status == "pending":
                    _settle(services, current)
        except OfficeError:
            if ours:
                raise
    for path in _files(held):
        finish_group(services.settings, path)


def _touches(entry: Entry, parts: Collection[Part]) -> bool:
    return not {part.key for part in entry.parts}.isdisjoint(part.key for part in parts)


def _files(parts: Collection[Part]) -> list[Path]:
    return [Path(part.name) for part in parts if part.is_file]


def parts_of_unfinished_edits(services: Services, parts: Collection[Part]) -> list[Part]:
    """The documents of every unfinished transaction that has one of these and others.

    Locking them all at once keeps two callers who each hold one from waiting for each other.
    """
    found = [file_part(each) for path in _files(parts) for each in group_of(services.settings, path)]
    with contextlib.suppress(JournalUnusable):
        pending = pending_entries(services.journal)
        found += [part for entry in pending if entry.parts[1:] and _touches(entry, parts) for part in entry.parts]
    return found


def settle_before_reading(services: Services, target: Target) -> OfficeError | None:
    """Wait for a transaction that is between two of its documents, or settle it if its process has died.

    Returns the reason if it cannot be settled, for the read to pass on as a warning.
    """
    settings, part = services.settings, target.part()
    if is_locked_here(settings, part.key):
        return None
    # An edit that died before its open documents is `unknown` with no error, and their panes may be back by now.
    undecided: list[Entry] = []
    with contextlib.suppress(JournalUnusable):
        undecided = interrupted_entries(services.journal, since=time.time() - DAY)
    others = [each for entry in undecided if entry.parts[1:] and _touches(entry, [part]) for each in entry.parts]
    others += parts_of_unfinished_edits(services, [part])
    # A lock file with no writer behind it is litter, which taking the lock clears away.
    if not others and not any(os.path.lexists(lock_path(path)) for path in _files([part])):
        return None
    try:
        with lock_parts(settings, [part, *others], None if others else 0):
            _settle_held(services, part)
    except LockTimeout:
        if others:
            raise
    except OfficeError as error:
        return error if others else None
    return None


def _settle_held(services: Services, part: Part) -> None:
    try:
        recover(services, [part])
    except JournalUnusable:
        for path in _files([part]):
            finish_group(services.settings, path)
        return
    for entry in interrupted_entries(services.journal):
        held = all(is_locked_here(services.settings, each.key) for each in entry.parts)
        if held and entry.parts[1:] and _touches(entry, [part]):
            resolve_unknown(services, entry)


def _content(part: Part) -> bytes:
    try:
        return read_bytes(Path(part.name))
    except OfficeError:
        return b""


def _settle(services: Services, entry: Entry) -> None:
    if created := new_files_of(services, entry):
        services.journal.record(replace(entry, status=settle_new_files(created)))
        return
    for path in _files(entry.parts):
        finish_group(services.settings, path, unless=entry.id)
    files = [part for part in entry.parts if part.is_file]
    # No hash stands for no file, as in the journal.
    hashes = {part: content_hash(_content(part)) if os.path.lexists(part.name) else None for part in files}
    changing = [part for part in files if part.result != part.snapshot]
    landed = [part for part in changing if hashes[part] == part.result]
    waiting = [part for part in changing if part not in landed and _is_unswitched(part, hashes[part])]
    # Files are switched in order, so if the last has been, any other that differs has had later work.
    if not waiting and changing[-1:] == landed[-1:]:
        entry.status = "applied" if len(files) == len(entry.parts) else "unknown"
    else:
        entry.status = "failed" if len(landed) + len(waiting) == len(changing) else "unknown"
        if waiting and not _put_back(services, landed):
            entry.status = "partial"
    for part in files:
        discard_leftovers(Path(part.name))
        services.snapshots.discard_unfinished(part.snapshot)
    services.journal.record(entry)


def _is_unswitched(part: Part, digest: str | None) -> bool:
    """A file with later work in it shows this by its staged file."""
    staged = map(hash_of, staged_files(Path(part.name)))
    return digest == part.snapshot or (part.result is not None and part.result in staged)


def _put_back(services: Services, files: Sequence[Part]) -> bool:
    """Whether all of them are as before the edit. One that has been changed since is left alone."""
    whole = True
    for part in files:
        content, snapshot = _content(part), services.snapshots.content(part.snapshot)
        if content_hash(content) == part.snapshot:
            continue
        try:
            if snapshot is None or content_hash(content) != part.result:
                raise OfficeError(Code.PARTIAL, "The snapshot is gone, or the file has later work.")
            replace_file(Path(part.name), content, snapshot)
        except OfficeError:
            whole = False
    return whole


def has_landed(now: LiveDraft, steps: list[Step], report: Report) -> bool:
    """Whether the steps have landed.

    Raises unless the open document shows either all of the steps or none.

    What Office changed beside their targets joins the steps, and what reading back found joins the report.
    """
    if no_step_landed(now, steps):
        return False
    report.include(read_back(now, steps, in_time=False))
    steps[:] = with_side_steps(steps)
    return True


def resolve_unknown(services: Services, entry: Entry) -> None:
    """Ask the open documents what became of an edit, and let its files follow them. The caller holds the locks."""
    if entry.status != "unknown" or not (stored := services.journal.detail(entry, "steps")):
        return
    with (
        contextlib.suppress(OfficeError, DocumentMoved),
        Drafts(services, settle_before_reading, on_disk=True) as drafts,
    ):
        landed: dict[str, bool] = {}
        reports: dict[str, Report] = {}
        saving = False
        for position, part in ((at, part) for at, part in enumerate(entry.parts) if not part.is_file):
            now = drafts.of(services.router.route_again(part))
            if not isinstance(now, LiveDraft):
                return
            steps = [Step.load(now.target.app, step) for step in stored[position]]
            saving = saving or any(step.primitive.after_checks for step in steps)
            if len(entry.parts) == 1 or any(not step.primitive.after_checks for step in steps):
                landed[now.name] = has_landed(now, steps, reports.setdefault(now.name, Report()))
            stored[position] = [step.dump() for step in steps]
        if landed:
            details = _decide_status(services, entry, landed, reports, saving)
            services.journal.record(entry, {"steps": stored} | details)


def _decide_status(
    services: Services, entry: Entry, landed: Mapping[str, bool], reports: Mapping[str, Report], saving: bool
) -> Json:
    """Set the entry's status from whether the edit landed in each open document. Returns the details to store."""
    if not any(landed.values()):
        entry.status = "failed" if _put_back(services, [part for part in entry.parts if part.is_file]) else "partial"
        return {}
    if all(landed.values()):
        entry.status, entry.error = "applied", None
        return {"outcome": _with_lost_answer(services.journal.detail(entry, "outcome"), reports, saving)}
    entry.status = "partial"
    quote = {"not_changed": [name for name, changed in landed.items() if not changed]}
    message = "An earlier attempt was cut off between two open documents."
    return {"failure": {"message": message, "quote": quote, "fix": PARTIAL_FIX}}


def _with_lost_answer(outcome: Json, reports: Mapping[str, Report], saving: bool) -> Json:
    message = "Office's answer was lost; reading back shows that the edit landed."
    message += " Its checks were not run" + (", and the document was not saved." if saving else ".")
    outcome["data"]["changes"] = [item for item in outcome["data"]["changes"] if item["kind"] != "saved"]
    for name, report in reports.items():
        report.warn("answer_lost", message)
        outcome["data"]["effects"] += with_document(report.effects, name)
        outcome["data"]["warnings"] += with_document(report.warnings, name)
    return outcome


def earlier_request(services: Services, request_id: str | None, digest: str, targets: Sequence[Target]) -> Entry | None:
    for entry in entries_of_request(services.journal, request_id, time.time() - DAY) if request_id else ():
        if any(target.is_of(part) for target in targets for part in entry.parts):
            if entry.digest not in (digest, ERASED_DIGEST):
                message = "That request_id was used on this document with other arguments."
                raise OfficeError(Code.CONFLICT, message, fix="Give each new request a new request_id.")
            return entry
    return None


def first_outcome(services: Services, entry: Entry | None) -> Outcome | None:
    """What an earlier attempt answered. None if there was none that changed anything, so the work is still to do."""
    if entry:
        resolve_unknown(services, entry)
    if entry is None or entry.status == "failed":
        return None
    stored = services.journal.detail(entry, "outcome")
    if entry.status in ("applied", "undone") and not entry.error and stored:
        outcome = Outcome(**stored)
        notes = {"repeated": True} | ({"undone": True} if entry.status == "undone" else {})
        return replace(outcome, data=(outcome.data or {}) | notes)
    failure = services.journal.detail(entry, "failure") or {
        "message": "An earlier attempt was cut off, and it is unknown how much of it landed.",
        "fix": "Read the document, then send what is still missing with a new request_id.",
    }
    error = OfficeError(Code[entry.error or "PARTIAL"], **failure)
    error.edit, error.journalled = entry.id, True
    raise error
