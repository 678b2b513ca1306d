"""Previewing and applying a call of admin operations."""

import contextlib
import json
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from office_mcp.engine import policy
from office_mcp.engine.admin.base import AdminContext, AdminOperation
from office_mcp.engine.admin.forgetting import FORGOTTEN, ForgetDocument
from office_mcp.engine.admin.restoring import RestoreBackup
from office_mcp.engine.cancellation import begin_writing
from office_mcp.engine.outcome import Call, Outcome
from office_mcp.engine.routing.encrypted import is_encrypted_document
from office_mcp.engine.services import Services
from office_mcp.engine.store.journal import Entry
from office_mcp.engine.transaction.commits import common_value
from office_mcp.engine.transaction.draft_sets import Drafts
from office_mcp.engine.transaction.drafting import drafting
from office_mcp.engine.transaction.parsing import Transaction
from office_mcp.errors import Code, OfficeError
from office_mcp.model.report import sections
from office_mcp.ooxml.disk import content_hash

_UNDO = "The document's content is unchanged, so office_undo does not apply."
# The arguments that are stored for every agent to read, and may name or repeat a document's content.
_SHARED_TEXT = ("label", "note", "only", "range", "reason", "sheet", "title")


class _Rehearsed(Exception):
    """Rolls a preview's records back."""


def is_admin_call(transaction: Transaction) -> bool:
    """Whether the operations are admin operations. Raises INVALID_ARGUMENT if they are mixed with edits or checks."""
    operations = [operation for _, operation in transaction.operations]
    ours = [operation for operation in operations if isinstance(operation, AdminOperation)]
    alone = [operation for operation in ours if operation.alone]
    if ours and (len(ours) < len(operations) or transaction.checks or (alone and operations[1:])):
        message = (
            f"{(alone or ours)[0].op} cannot share a call with {'other operations' if alone else 'edits'} or checks."
        )
        raise OfficeError(Code.INVALID_ARGUMENT, message, fix="Send it in a call of its own.")
    return bool(ours)


def preview(services: Services, call: Call, transaction: Transaction) -> Outcome:
    entry = services.new_entry("preview", call, "applied", transaction.summary, [])
    outcome = replace(_run(services, call, transaction, entry, None), plan=entry.id)
    services.journal.record(entry, {"plan": {"request": vars(transaction.as_request())}, "outcome": vars(outcome)})
    return outcome


def apply(
    services: Services, call: Call, transaction: Transaction, digest: str | None, previewed: Entry | None = None
) -> Outcome:
    """Carry out admin operations, all or none. The caller holds the documents' locks."""
    entry = services.new_entry("admin", call, "applied", transaction.summary, [])
    entry.digest, entry.source = digest, previewed.id if previewed else None
    return _run(services, call, transaction, entry, previewed)


def _run(services: Services, call: Call, transaction: Transaction, entry: Entry, previewed: Entry | None) -> Outcome:
    entry.parts = [target.part() for target in transaction.targets]
    with drafting(services, on_disk=True) as drafts:
        admin_call = _AdminCall(services, call, transaction, drafts, entry, previewed)
        outcome = admin_call.run()
    if not admin_call.previewing:
        for step in [step for context in admin_call.contexts.values() for step in context.after_commit]:
            step()
    return outcome


class _AdminCall:
    """One preview or application of admin operations, recorded as `entry`."""

    def __init__(
        self,
        services: Services,
        call: Call,
        transaction: Transaction,
        drafts: Drafts,
        entry: Entry,
        previewed: Entry | None,
    ) -> None:
        self._services = services
        self._entry = entry
        self._previewed = previewed
        self.previewing = entry.kind == "preview"
        self.contexts = {
            each.key: AdminContext(services, call, drafts, each, self.previewing) for each in transaction.targets
        }
        self._work = [
            (self.contexts[on.key], cast(AdminOperation, operation)) for on, operation in transaction.operations
        ]

    def run(self) -> Outcome:
        for context, operation in self._work:
            policy.require_operation(self._services.settings, operation)
            _require_no_shared_text(context, operation)
            operation.read_document(context)
        if not self.previewing:
            begin_writing()
        context, first = self._work[0]
        return self._restore(context, first) if isinstance(first, RestoreBackup) else self._change_records()

    def _restore(self, context: AdminContext, operation: RestoreBackup) -> Outcome:
        self._rely_on(operation.replaces(context) and content_hash(context.content))
        if not operation.replaces(context):
            operation.save(context)
            return self._conclude()
        edit = self._services.new_entry("edit", context.call, "pending", self._entry.summary, [])
        edit.digest, edit.source = self._entry.digest, self._entry.source
        return operation.replace(context, edit, self._entry.source)

    def _change_records(self) -> Outcome:
        with contextlib.suppress(_Rehearsed), self._services.journal.writing(durable=not self.previewing):
            deleted = []
            for context, operation in self._work:
                operation.perform(context)
                if operation.destructive:
                    deleted += context.report.changes[-1:]
            self._rely_on(deleted)
            outcome = self._conclude()
            if self.previewing:
                raise _Rehearsed
        return outcome

    def _rely_on(self, findings: object) -> None:
        """A preview stores the digest of what it would destroy. Its plan raises STALE_PLAN if that has changed."""
        digest = content_hash(json.dumps(findings).encode())
        if self.previewing:
            self._entry.digest = digest
        elif self._previewed and self._previewed.digest != digest:
            raise OfficeError(Code.STALE_PLAN, "What the plan would replace or delete has changed since the preview.")

    def _conclude(self) -> Outcome:
        outcome, entry = _receipt(list(self.contexts.values())), self._entry
        if self.previewing:
            return outcome
        outcome = replace(outcome, edit=entry.id, plan=entry.source)
        if isinstance(self._work[0][1], ForgetDocument):
            # The audit log shows that something was forgotten, and by whom, but not what.
            self._services.journal.record(replace(entry, parts=[FORGOTTEN], intent=None, request_id=None, digest=None))
        else:
            self._services.journal.record(entry, {"outcome": vars(outcome)})
        return outcome


def _require_no_shared_text(context: AdminContext, operation: AdminOperation) -> None:
    given = [name for name, value in operation.model_dump(exclude_defaults=True).items() if value]
    if (shared := [name for name in _SHARED_TEXT if name in given]) and is_encrypted_document(context.target):
        message = f"`{shared[0]}` would be stored for other agents to read, and this document is encrypted."
        fix = "Leave it out. Leases and permissions on the whole document work, and so do backups without a label."
        raise OfficeError(Code.UNSUPPORTED_OPERATION, message, fix=fix)


def _receipt(contexts: Sequence[AdminContext]) -> Outcome:
    data = sections([(context.target.name, context.report) for context in contexts])
    app = common_value([context.target.app.name for context in contexts]) or "all"
    return Outcome(app, data, common_value([context.target.backend for context in contexts]), undo=_UNDO)
