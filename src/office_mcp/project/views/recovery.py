"""Options for meeting a target date."""

from pydantic import Field

from office_mcp.model.arguments import Json
from office_mcp.model.document import Document
from office_mcp.model.view import Paging, View
from office_mcp.project.addressing import PlanReader, time_units_of
from office_mcp.project.analysis.driving_chain import finish_of
from office_mcp.project.analysis.overloads import overloads
from office_mcp.project.analysis.recovery import iter_recoveries
from office_mcp.project.package import slips
from office_mcp.project.package.plan_file import PlanFile
from office_mcp.project.probes import Tasks
from office_mcp.project.quantities import hours, iso_time, round_number


def _totals(plan: PlanReader) -> tuple[float, float]:
    rows = plan.read(Tasks(fields=("outline_level", "active", "work", "cost"))).rows
    top = [row for row in rows if row["outline_level"] == 1 and row["active"]]
    return sum(row["work"] for row in top), sum(row["cost"] for row in top)


def _clashes(plan: PlanReader) -> set[tuple[str, int]]:
    return {(each["resource"]["name"], task["unique_id"]) for each in overloads(plan) for task in each["tasks"]}


class RecoveryOptions(View, Paging):
    """Options to recover a target finish date: release constraints, cut lags, overlap or shorten the driving tasks, or
    work Saturdays. Each was scheduled on a copy, and comes with its operations. The plan is unchanged."""

    view = "recovery"
    example = {"target": "2027-03-31"}

    target: str
    """The day by which the plan should finish."""
    most_percent: int = Field(default=25, ge=1, le=90)
    """By how much of what is left of it a task may be shortened or overlapped."""

    def render(self, document: Document) -> Json:
        plan, scale = document.file(PlanFile), time_units_of(document)
        target, finish = iso_time(scale.moment(self.target, finishing=True)), finish_of(plan)
        clock, options = plan.clocks.plan, []
        if finish > target:
            (work, cost), clashes, disputed = _totals(document), _clashes(document), 0
            for measure, recovery in iter_recoveries(plan, target, scale, self.most_percent / 100):
                new_work, new_cost = _totals(recovery.trial)
                new_finish, disputed = finish_of(recovery.trial.plan), max(disputed, recovery.trial.plan.disputed)
                option = {
                    "option": measure.name,
                    "meets_target": new_finish <= target,
                    "finish": new_finish,
                    "days_gained": scale.days(clock.between(new_finish, finish)),
                    "assumes": measure.assumes,
                    "tasks": recovery.task_names(),
                    "work_change": hours(new_work - work),
                    "cost_change": round_number(new_cost - cost),
                    "newly_overloaded": sorted({name for name, _ in _clashes(recovery.trial) - clashes}),
                    "operations": recovery.operations(),
                }
                options.append(option)
            slips.warn_of_estimates(document.report, disputed)
        days = scale.days(clock.between(target, finish)) if finish else 0
        facts = {"target": target, "finish": finish or None, "on_target": finish <= target, "days_over": days}
        return facts | self.paged("options", options)
