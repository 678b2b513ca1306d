"""Keeping a rollback off what someone else has done to an open document since the write.

A target that holds neither its earlier content nor the edit's may have been stored wrongly by Office or changed by a
person. Nothing tells the two apart, so the edit is then left in place.
"""

import contextlib
from collections.abc import Iterator, Sequence

from office_mcp.engine.transaction.fingerprints import require_final_state, safe_inverse
from office_mcp.engine.transaction.live_drafts import LiveDraft
from office_mcp.engine.transaction.read_back import shows_result
from office_mcp.engine.transaction.steps import Step, fingerprints
from office_mcp.errors import Code, OfficeError
from office_mcp.model.live import CopyUnavailable

_CHANGED = "Someone changed the document while the edit was being checked, so the edit was left in place."
_UNEXPECTED = (
    "A target holds neither what it held before nor what the edit wrote. Someone may have changed it, or Office stored "
    "it wrongly. Nothing was taken back, so the edit was left in place as far as it landed."
)


class LaterWork(Exception):
    """Taking the edit back might destroy someone else's work."""

    def __init__(self, message: str, **facts: object) -> None:
        self.message = message
        self.facts = facts


@contextlib.contextmanager
def _conflicts_as_later_work() -> Iterator[None]:
    try:
        yield
    except OfficeError as error:
        if error.code is not Code.CONFLICT:
            raise
        raise LaterWork(_CHANGED, changed=error.quote, reason=error.message) from error


def require_as_read_back(back: LiveDraft, steps: Sequence[Step]) -> None:
    """Before any inverse has run. Raises LaterWork if the surroundings of a step differ from when it was read back."""
    with _conflicts_as_later_work():
        require_final_state(back, [step for step in steps if step.after is not None])


def require_no_later_work(back: LiveDraft, step: Step, interrupted: bool) -> None:
    """Raises LaterWork. The inverses of the later steps have run on the draft."""
    assert step.inverse
    primitive, fingerprinter = step.primitive, back.target.app.fingerprinter
    if primitive.is_displaced(back, step.inverse):
        raise LaterWork(_CHANGED)
    read_back = step.after is not None
    as_left = fingerprints(back, primitive) == step.after if read_back else shows_result(back, step)
    if not as_left and (found := fingerprinter.unexpected_content(back, primitive, step.inverse, interrupted)):
        raise LaterWork(_UNEXPECTED, count=len(found), unexpected=found[:20])
    if read_back:
        with _conflicts_as_later_work():
            safe_inverse(back, step, force=True)
    elif as_left and not interrupted:
        with contextlib.suppress(CopyUnavailable):
            if added := list(fingerprinter.added_since(back, primitive, step.inverse, ())):
                raise LaterWork(_CHANGED, later_work=added)
