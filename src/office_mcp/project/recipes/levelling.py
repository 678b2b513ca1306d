"""Levelling resources: by Project in an open plan, and by our own method in a file."""

from collections.abc import Iterator

from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe
from office_mcp.project.addressing import by_row, time_units_of
from office_mcp.project.analysis.levelling import levelling_delays, write_delays
from office_mcp.project.analysis.overloads import overloads
from office_mcp.project.package.plan_file import PlanFile
from office_mcp.project.package.slips import identity_of
from office_mcp.project.primitives.plan import Level
from office_mcp.project.probes import Tasks

_MOST_LISTED = 20


class LevelResources(Recipe):
    """Delay tasks until no resource is overloaded. Project levels an open plan. In a file, whole tasks wait, by
    `priority` and then by slack, and earlier delays are replaced; Project's own result may differ."""

    op = "level_resources"
    example = {}

    def lower(self, document: Document) -> Iterator[Operation]:
        if not document.is_closed_file:
            document.report.change("resources_levelled")
            yield Level()
            return
        plan, scale = document.file(PlanFile), time_units_of(document)
        delays = levelling_delays(plan)
        document.report.change("resources_levelled", changed_delays=len(delays))
        probe = Tasks(fields=("unique_id", "name", "leveling_delay"), rows=tuple(delays))
        for row, task in by_row(document, probe).items():
            before, after = (scale.format_duration(each, True) for each in (task["leveling_delay"], delays[row]))
            document.report.change("task_delayed", **identity_of(task), before=before, after=after)
        if delays:
            message = "The delays follow priority and slack, and split no task. Project's own levelling may differ."
            document.report.warn("levelled_without_project", message)
            yield write_delays(plan, delays)
        if left := overloads(document):
            message = (
                "Some overloads remain. No delay helps an assignment beyond a person's units, a summary, or a task "
                "that is manual, started, held by a constraint or of priority 1000. Reassign or change those."
            )
            document.report.warn("overloads_remain", message, count=len(left), overloads=left[:_MOST_LISTED])
