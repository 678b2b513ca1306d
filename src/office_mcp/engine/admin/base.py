"""The base classes of the admin operations and views."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import ClassVar

from office_mcp.engine.outcome import Call
from office_mcp.engine.routing.encrypted import require_encrypted_copy
from office_mcp.engine.routing.targets import Target
from office_mcp.engine.services import Services
from office_mcp.engine.store import restrictions
from office_mcp.engine.store.restrictions import Restriction, RestrictionKind
from office_mcp.engine.transaction import guard
from office_mcp.engine.transaction.draft_sets import Drafts
from office_mcp.engine.transaction.drafts import Draft
from office_mcp.errors import Code, OfficeError, Reason
from office_mcp.model.app import Common
from office_mcp.model.arguments import Json
from office_mcp.model.operation import Operation
from office_mcp.model.places import EVERYTHING, Place
from office_mcp.model.report import Report
from office_mcp.model.view import View


class AdminContext:
    """What an admin operation works on: one document's records in the journal, for the length of a call."""

    def __init__(self, services: Services, call: Call, drafts: Drafts, target: Target, previewing: bool) -> None:
        self.services = services
        self.journal = services.journal
        self.agent = services.settings.agent
        self.call = call
        self.target = target
        self.previewing = previewing
        self.report = Report()
        self.after_commit: list[Callable[[], None]] = []
        """What cannot be rolled back, to be done once the records are committed."""
        self._drafts = drafts
        self._places: dict[str | None, Place] = {None: EVERYTHING}

    @property
    def draft(self) -> Draft:
        return self._drafts.of(self.target)

    @cached_property
    def content(self) -> bytes:
        require_encrypted_copy(self.target, content := self.draft.stored_content())
        return content

    def place(self, text: str | None) -> Place:
        draft = self.draft
        if text is not None and text not in self._places:
            self._places[text] = self.target.app.places.locate(draft, text)
        return self._places[text]

    def restrictions(self, *kinds: RestrictionKind) -> list[Restriction]:
        return guard.restrictions_on(self.journal, self.target, *kinds)

    def restrict(self, kind: RestrictionKind, place: Place, reason: str | None = None) -> None:
        restrictions.save_restriction(self.journal, Restriction(self.target.part(), kind, place, self.agent, reason))

    def lift(self, lifted: Sequence[Restriction], force: bool) -> None:
        """Delete these restrictions. Raises PERMISSION_DENIED for another agent's, unless `force` is set."""
        if not force and (theirs := [each for each in lifted if each.agent != self.agent]):
            raise OfficeError(
                Code.PERMISSION_DENIED,
                "Another agent, or an earlier run, set that.",
                quote={"reason": "set_by_another"} | theirs[0].facts(),
                fix='If the user wants it lifted, add "force": true, which needs OFFICE_MCP_POLICY to be full.',
                reason=Reason.NEEDS_CONSENT,
            )
        for restriction in lifted:
            restrictions.delete_restriction(self.journal, restriction)

    def require_deleting_allowed(self) -> None:
        """Raises PERMISSION_DENIED if access to the whole document is less than `full`."""
        if limits := [each for each in self.restrictions("read", "edit") if each.place.part is None]:
            raise guard.permission_error("destructive", limits[0].facts())

    def new_id(self, key: str, id: str) -> Json:
        """A new record's id as a fact to report. A preview reports none, since applying it would make another."""
        return {} if self.previewing else {key: id}


class AdminOperation(Operation, Common):
    """An operation on the journal's records. Those of one call are committed together or not at all."""

    alone: ClassVar[bool] = False
    """It must be the only operation of its call."""

    def read_document(self, context: AdminContext) -> None:
        """Read what is needed of the document, so that the journal is not held while Office answers."""

    def perform(self, context: AdminContext) -> None:
        raise NotImplementedError


class RecordView(View, Common):
    """A view of the journal's records about a document. It does not open the document, so it works for a damaged or
    deleted one.
    """

    def show(self, services: Services, target: Target) -> Json:
        raise NotImplementedError
