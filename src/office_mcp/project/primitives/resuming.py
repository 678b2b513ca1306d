"""When the rest of a started task resumes."""

from collections.abc import Sequence
from typing import Any

from office_mcp.model.document import Document, Probe
from office_mcp.model.operation import Inverse, not_kept
from office_mcp.project.primitives.base import PlanEdit
from office_mcp.project.probes import Table, Tasks


class Resumptions(Probe[Table]):
    """Reads when tasks resume. Each row has `id` and `resume`, which is None unless the task's work is interrupted."""

    probe, state = "resumptions", Table

    rows: tuple[int, ...]


class WriteResumptions(PlanEdit):
    """Moves what is left of started tasks. What is done of them stays."""

    op = "write_resumptions"

    tasks: list[tuple[int, str | None]]
    """Each row with the working time at which it resumes, or None to go straight on."""

    def _probe(self) -> Resumptions:
        return Resumptions(rows=tuple(row for row, _ in self.tasks))

    def _read(self, document: Document) -> list[tuple[int, str | None]]:
        return [(row["id"], row["resume"]) for row in document.read(self._probe()).rows]

    def targets(self) -> Sequence[Probe[Any]]:
        return [self._probe(), Tasks(fields=("name", "actual_start", "actual_duration"), rows=self._probe().rows)]

    def inverse(self, document: Document) -> Inverse:
        return Inverse([WriteResumptions(tasks=self._read(document))])

    def touches(self, probe: Probe[Any]) -> bool:
        return isinstance(probe, Resumptions)

    def confirm(self, document: Document) -> None:
        if wrong := set(self.tasks) - set(self._read(document)):
            raise not_kept(self, tasks=sorted(row for row, _ in wrong))
