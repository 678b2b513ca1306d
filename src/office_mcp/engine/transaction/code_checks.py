"""Comparing a draft's names before and after its operations, where macros or queries may use them."""

import contextlib
from collections.abc import Set
from typing import cast

from office_mcp.engine.transaction.drafts import Draft, FileDraft
from office_mcp.errors import OfficeError
from office_mcp.model.code_mentions import NamedThing, code_names_of, has_code, warn_of_mentions
from office_mcp.model.live import CopyUnavailable
from office_mcp.model.storage import PackageModel
from office_mcp.ooxml.disk import read_bytes
from office_mcp.ooxml.formats import MAY_HAVE_MACROS
from office_mcp.ooxml.package import Package


class CodeCheck:
    """Made before a draft's operations run. A document without code costs it nothing."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._names = code_names_of(draft.target.app.name)
        self._before = self._names_in(draft) if isinstance(draft, FileDraft) else None

    def warn(self, previewing: bool) -> None:
        """Warn of each name that the operations took away and that the document's code uses."""
        draft, before = self._draft, self._before
        if self._names is None:
            return
        with contextlib.suppress(CopyUnavailable):
            if draft.is_live and (previewing or self._is_worth_a_copy()):
                copy = draft.as_file()
                if has_code(_package(copy)):
                    before = self._names_in(FileDraft(copy.context, copy.target, copy.original))
            if before:
                copy = draft.as_file()
                warn_of_mentions(self._names, _package(copy), before, self._names.of_model(copy.model), draft.report)

    def _names_in(self, draft: FileDraft) -> Set[NamedThing] | None:
        return self._names.of_model(draft.model) if self._names and has_code(_package(draft)) else None

    def _is_worth_a_copy(self) -> bool:
        """Whether a step may take a name away, in an open document whose saved file may have code."""
        draft = self._draft
        if not self._names or not any(step.primitive.op in self._names.primitives for step in draft.steps):
            return False
        if (draft.location or "").lower().endswith(MAY_HAVE_MACROS):
            return True
        with contextlib.suppress(OfficeError):
            if draft.path and draft.settings.allows(draft.path):
                return has_code(Package.open(read_bytes(draft.path)))
        return False


def _package(draft: FileDraft) -> Package:
    return cast(PackageModel, draft.model).package
