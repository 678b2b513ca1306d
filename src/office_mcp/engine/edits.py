"""Previewing operations, and applying them directly or from a stored plan."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import PurePath

from office_mcp.engine import policy
from office_mcp.engine.admin import running as admin
from office_mcp.engine.outcome import Call, Outcome, Request
from office_mcp.engine.routing.targets import Target
from office_mcp.engine.services import Services
from office_mcp.engine.store.queries import latest_attempt
from office_mcp.engine.transaction.commits import commit, lock_documents, receipt, require_editable
from office_mcp.engine.transaction.consequences import with_consequences
from office_mcp.engine.transaction.digests import request_digest
from office_mcp.engine.transaction.drafting import drafting
from office_mcp.engine.transaction.fingerprints import note_plan
from office_mcp.engine.transaction.live_writer import LiveWriter
from office_mcp.engine.transaction.parsing import Transaction, parse
from office_mcp.engine.transaction.planning import plan_writers
from office_mcp.engine.transaction.recovery import earlier_request, first_outcome
from office_mcp.engine.transaction.requests import request_detail
from office_mcp.engine.transaction.series import apply_series, preview_series, series_of
from office_mcp.engine.transaction.stored_plans import plan_basis, primitives_digest, replan
from office_mcp.engine.transaction.writers import Writer
from office_mcp.errors import Code, OfficeError, Reason
from office_mcp.model.arguments import Json
from office_mcp.model.live import LossyInPane


def run_with_com_fallback(
    services: Services, transaction: Transaction, run: Callable[[Transaction], Outcome]
) -> Outcome:
    """Run the transaction, and run it again through COM if a pane refuses it as unsupported, which changes nothing."""
    try:
        return run(transaction)
    except OfficeError as error:
        lacking = error.code is Code.UNSUPPORTED_OPERATION or isinstance(error, LossyInPane)
        if not lacking or (other := transaction.through_com(services)) is None:
            raise
    return run(other)


def preview(services: Services, call: Call, transaction: Transaction) -> Outcome:
    if admin.is_admin_call(transaction):
        return admin.preview(services, call, transaction)
    if operation := series_of(transaction):
        return preview_series(services, call, transaction, operation)
    with drafting(services, "before") as drafts:
        notes = [note_plan(drafts.of(target)) for target in transaction.targets]
        writers = plan_writers(services, call, transaction, drafts, rehearse=True, previewing=True)
        for target in transaction.targets:
            if refusal := _unwritable(services, target):
                drafts.of(target).report.warn("cannot_be_applied", f"{refusal.message} {refusal.fix}")
        parts = [target.part() for target in transaction.targets]
        entry = services.new_entry("preview", call, "applied", transaction.summary, parts)
        entry.digest = primitives_digest(writers)
        outcome = replace(receipt(writers), plan=entry.id)
        stored: Json = {"request": vars(transaction.as_request()), "now": drafts.context.now.isoformat()}
        stored["grounds"] = [
            plan_basis(writer.draft) | {"notes": own} for writer, own in zip(writers, notes, strict=True)
        ]
        services.journal.record(entry, {"plan": stored, "outcome": vars(outcome)})
        return with_consequences(services, drafts, transaction.targets, outcome)


def edit(services: Services, call: Call, transaction: Transaction) -> Outcome:
    policy.require_writing(services.settings)
    digest = call.request_id and request_digest(transaction.as_request(), call.request_id)
    with lock_documents(services, transaction.targets, call.intent or transaction.summary):
        earlier = earlier_request(services, call.request_id, digest or "", transaction.targets)
        if outcome := first_outcome(services, earlier):
            return outcome
        if admin.is_admin_call(transaction):
            return admin.apply(services, call, transaction, digest)
        if series_of(transaction):
            return apply_series(services, call, transaction, digest)
        _require_writable(services, transaction)
        with drafting(services) as drafts:
            writers = plan_writers(services, call, transaction, drafts, rehearse=False)
            if not call.consent:
                _require_reversible(writers)
            entry = services.new_entry("edit", call, "pending", transaction.summary, [])
            entry.digest = digest
            return commit(services, entry, writers, more=request_detail(transaction))


def _unwritable(services: Services, target: Target) -> OfficeError | None:
    in_office = target.live or services.settings.backend == "com"
    return None if in_office else target.app.storage.unwritable(PurePath(target.name))


def _require_writable(services: Services, transaction: Transaction) -> None:
    for target in transaction.targets:
        forced = any(operation.force for on, operation in transaction.operations if on.key == target.key)
        require_editable(services, target, forced)
        if refusal := _unwritable(services, target):
            raise refusal


def _require_reversible(writers: Sequence[Writer]) -> None:
    steps = [step for writer in writers if isinstance(writer, LiveWriter) for step in writer.draft.steps]
    if lasting := sorted({step.primitive.op for step in steps if step.inverse is None and not step.primitive.force}):
        raise OfficeError(
            Code.CHECK_FAILED,
            f"An open document cannot reverse {', '.join(lasting)}.",
            fix='Preview it and apply the plan, or add "force": true to the operation.',
            reason=Reason.NEEDS_CONSENT,
        )


def apply_plan(services: Services, call: Call, plan: str, expect: Sequence[Json] = ()) -> Outcome:
    """Make the edit that a preview stored, or repeat its outcome. Raises STALE_PLAN if it no longer holds."""
    policy.require_writing(services.settings)
    previewed = services.entry(plan, "preview")
    if (stored := services.journal.detail(previewed, "plan")) is None:
        raise OfficeError(Code.STALE_PLAN, "The plan has expired.")
    request = Request(**stored["request"])
    transaction = parse(services, replace(request, expect=[*request.expect, *expect], ours=True))
    if any(part.went_through_com for part in previewed.parts):
        transaction = transaction.through_com(services) or transaction
    with lock_documents(services, transaction.targets, call.intent or transaction.summary):
        attempt = latest_attempt(services.journal, plan)
        if attempt and attempt.status == "undone":
            raise OfficeError(Code.STALE_PLAN, "The plan was applied and then undone.")
        earlier = attempt or earlier_request(services, call.request_id, plan, transaction.targets)
        if outcome := first_outcome(services, earlier):
            return outcome
        elsewhere = {pane.id for pane in services.panes.connected()} - {target.pane for target in transaction.targets}
        if any(part.pane in elsewhere for part in previewed.parts):
            # The plan's path now leads to the version that the user left behind.
            raise OfficeError(Code.STALE_PLAN, "The document was saved under another name since the preview.")
        if admin.is_admin_call(transaction):
            return admin.apply(services, call, transaction, plan, previewed)
        if series_of(transaction):
            return apply_series(services, call, transaction, plan, previewed)
        _require_writable(services, transaction)
        with drafting(services, "before", datetime.fromisoformat(stored["now"])) as drafts:
            writers = replan(services, call, transaction, drafts, previewed, stored["grounds"])
            entry = services.new_entry("edit", call, "pending", transaction.summary, [])
            entry.digest, entry.source = plan, plan
            return commit(services, entry, writers, plan, request_detail(transaction))
