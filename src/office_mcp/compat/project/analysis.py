"""Scheduling, baselines and analysis."""

from datetime import date, datetime, timedelta
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from office_mcp.compat.project.catalogue import EARNED_VALUE
from office_mcp.compat.project.tool import DESTROYS, WRITES, DryRun, Offset, PlanTool, TaskId, answer
from office_mcp.engine.outcome import Outcome
from office_mcp.errors import Code, OfficeError
from office_mcp.model.arguments import Json
from office_mcp.project.fields import baseline_field
from office_mcp.tools.tool import READS

if TYPE_CHECKING:
    from office_mcp.compat.project.tables import Tables
    from office_mcp.compat.project.working_plan import WorkingPlan

Baseline = Annotated[int, Field(ge=0, le=10, description="Which baseline, from 0 to 10. By default 0.")]
_MOST_LISTED = 50
_PERIODS = {"daily": "day", "weekly": "week", "monthly": "month"}
_FINDINGS = {
    "overdue": ("overdue", ("finish", "percent_complete")),
    "negative_slack": ("negative_slack", ("total_slack",)),
    "hard_constraints": ("hard_constraints", ("constraint_type", "constraint_date")),
    "tasks_without_resources": ("no_resources", ()),
    "tasks_without_predecessors": ("no_predecessor", ()),
}


def _calendar_days(earlier: str, later: str) -> float:
    return round((datetime.fromisoformat(later) - datetime.fromisoformat(earlier)) / timedelta(days=1), 2)


def _finish(plan: "WorkingPlan") -> Json:
    return plan.read_value(lambda tables: {"project": tables.name} | tables.properties(["finish"]))


class CalculateProject(PlanTool):
    """Schedule every task afresh, and return the finish. The other tools do this by themselves."""

    tool, tool_title, hints = "calculate_project", "Project: calculate", WRITES

    def run_on_plan(self, plan: "WorkingPlan") -> Outcome:
        return answer(plan.edit({"op": "calculate"}), **_finish(plan))


class LevelResources(PlanTool):
    """Delay tasks until no resource is overloaded, and say which dates slip. In a closed file the result may differ
    from Project's own."""

    tool, tool_title, hints = "level_resources", "Project: level resources", DESTROYS

    dry_run: DryRun = False

    def run_on_plan(self, plan: "WorkingPlan") -> Outcome:
        receipt = plan.edit({"op": "level_resources"}, dry_run=self.dry_run)
        return answer(receipt, dry_run=self.dry_run, **_finish(plan))


class SaveBaseline(PlanTool):
    """Keep the present dates, work and cost as a baseline, replacing any that has this number."""

    tool, tool_title, hints = "save_baseline", "Project: save a baseline", WRITES

    number: Baseline = 0

    def run_on_plan(self, plan: "WorkingPlan") -> Outcome:
        receipt = plan.edit({"op": "save_baseline", "baseline": self.number})
        return answer(receipt, saved=self.number, tasks=(receipt.data or {})["changes"][0]["tasks"])


class ClearBaseline(PlanTool):
    """Remove a baseline."""

    tool, tool_title, hints = "clear_baseline", "Project: clear a baseline", DESTROYS

    number: Baseline = 0

    def run_on_plan(self, plan: "WorkingPlan") -> Outcome:
        return answer(plan.edit({"op": "clear_baseline", "baseline": self.number}), cleared=self.number)


class GetBaselineVariance(PlanTool):
    """Compare each task's dates, duration, work and cost with a baseline. finish_variance_days counts calendar days,
    and finish_variance_working_days the plan's."""

    tool, tool_title, hints = "get_baseline_variance", "Project: baseline variance", READS

    number: Baseline = 0
    offset: Offset = 0

    def run_on_plan(self, plan: "WorkingPlan") -> Outcome:
        parts = ("duration", "work", "cost")
        names = {part: part for part in parts} | {
            f"baseline_{part}": baseline_field(self.number, part) for part in parts
        }

        def item(row: Json, amounts: Json) -> Json:
            shown = {key: row[key] for key in ("unique_id", "id", "name", "baseline_start", "start")}
            shown |= {"baseline_finish": row["baseline_finish"], "finish": row["finish"]}
            shown["finish_variance_days"] = row["finish"] and _calendar_days(row["baseline_finish"], row["finish"])
            shown["finish_variance_working_days"] = row["finish_variance_days"]
            return shown | {theirs: amounts[ours] for theirs, ours in names.items()}

        def read(tables: "Tables") -> Json:
            view = tables.view("variance", baseline=self.number)
            rows = {row["id"]: row for row in view["tasks"] if not row["summary"]}
            page = tables.page(
                list(rows),
                lambda some: [item(rows[task["id"]], task) for task in tables.tasks(some, list(names.values()))],
                self.offset,
            )
            late = sum((row["finish_variance_days"] or 0) > 0 for row in rows.values())
            facts = {"baseline": self.number, "tasks_compared": len(rows), "tasks_late": late}
            facts["project_finish_variance_working_days"] = view["project"]["finish_variance_days"]
            return facts | {"cost_variance": view["project"]["cost_variance"]} | page

        return plan.read_outcome(read)


class GetEarnedValue(PlanTool):
    """Give each task's BCWS, BCWP, ACWP, SV, CV, SPI and CPI at the status date, and the plan's totals. It needs
    baseline 0."""

    tool, tool_title, hints = "get_earned_value", "Project: earned value", READS

    offset: Offset = 0

    def run_on_plan(self, plan: "WorkingPlan") -> Outcome:
        def read(tables: "Tables") -> Json:
            view = tables.view("earned_value")
            items = [{key: row[key] for key in ("unique_id", "id", "name", *EARNED_VALUE)} for row in view["tasks"]]
            facts = {"status_date": view["status_date"], "totals": view["totals"]}
            return facts | {key: view["totals"][key] for key in ("spi", "cpi")} | tables.page(items, offset=self.offset)

        return plan.read_outcome(read)


class GetCriticalPath(PlanTool):
    """List the unfinished tasks that drive the finish, in order of their starts, with slack and predecessors."""

    tool, tool_title, hints = "get_critical_path", "Project: critical path", READS

    offset: Offset = 0

    def run_on_plan(self, plan: "WorkingPlan") -> Outcome:
        def read(tables: "Tables") -> Json:
            view = tables.view("critical_path")
            links = {task["id"]: task for task in tables.tasks([row["id"] for row in view["tasks"]], ["predecessors"])}
            keys = ("name", "start", "finish", "duration", "total_slack")
            items = [links[row["id"]] | {key: row[key] for key in keys} for row in view["tasks"]]
            facts = {"project": tables.name, "critical_tasks": len(items), "project_finish": view["finish"]}
            return facts | tables.page(items, offset=self.offset)

        return plan.read_outcome(read)


class CheckSchedule(PlanTool):
    """Audit the schedule: overdue tasks, negative slack, hard constraints, tasks without resources or predecessors,
    overloaded resources, and the DCMA 14 points. Each list holds up to 50; counts has their full lengths."""

    tool, tool_title, hints = "check_schedule", "Project: audit", READS

    def run_on_plan(self, plan: "WorkingPlan") -> Outcome:
        def read(tables: "Tables") -> Json:
            audit, overloads = tables.view("audit", examples=_MOST_LISTED), tables.view("overloads")["overloads"]
            found = {finding["kind"]: finding for finding in audit["findings"]}
            counts = {theirs: found.get(ours, {}).get("count", 0) for theirs, (ours, _) in _FINDINGS.items()}
            lists = {
                theirs: tables.tasks(
                    [task["id"] for task in found.get(ours, {}).get("examples", [])], ["name", *fields]
                )
                for theirs, (ours, fields) in _FINDINGS.items()
            }
            issues = counts["overdue"] + counts["negative_slack"] + counts["hard_constraints"]
            facts = {"project": tables.name, "status_date": audit["status_date"], "task_count": len(tables.task_rows())}
            facts |= {"issue_count": issues, "counts": counts | {"overloads": len(overloads)}}
            points = [{key: value for key, value in point.items() if key != "examples"} for point in audit["dcma"]]
            return facts | lists | {"overloads": overloads[: _MOST_LISTED // 2], "dcma": points}

        return plan.read_outcome(read)


class SimulateDelay(PlanTool):
    """What if a task started some calendar days later? Gives the new finish and critical tasks, and changes nothing.
    To try a longer duration, use update_tasks with dry_run."""

    tool, tool_title, hints = "simulate_delay", "Project: what if a task starts late", READS

    unique_id: TaskId
    days: float = Field(ge=-36_500, le=36_500)
    """Calendar days. A start that falls on a day off moves on to the next working time."""

    def run_on_plan(self, plan: "WorkingPlan") -> Outcome:
        def before(tables: "Tables") -> tuple[Json, list[Json], str]:
            id = tables.task(self.unique_id)["id"]
            rows = tables.task_rows("unique_id", "name", "start", "summary", "critical")
            critical = [row for row in rows if row["critical"] and not row["summary"]]
            return next(row for row in rows if row["id"] == id), critical, tables.properties(["finish"])["finish"]

        task, critical, finish = plan.read_value(before)
        delay = {"op": "delay_start", "task": {"unique_id": task["unique_id"]}, "days": self.days}
        preview = plan.edit(delay, dry_run=True)
        data = preview.data or {}
        if unknown := [warning for warning in data["warnings"] if warning["kind"] == "effects_unknown"]:
            raise OfficeError(Code.UNSUPPORTED_OPERATION, unknown[0]["message"], fix="Make the edit, then undo it.")
        effects = {effect["kind"]: effect for effect in data["effects"]}
        moved = effects.get("finish_moved", {"after": finish, "days": 0})
        own = [each["start"]["after"] for each in data["effects"] if each.get("id") == task["id"] and "start" in each]
        facts: Json = {"task": task["name"], "delay_days": self.days, "old_start": task["start"]}
        facts |= {"new_start": next(iter(own), task["start"]), "old_project_finish": finish}
        facts |= {"new_project_finish": moved["after"], "project_finish_shift_working_days": moved["days"]}
        facts["project_finish_shift_days"] = _calendar_days(finish, moved["after"])
        facts |= _critical_after(critical, effects.get("critical_changed"))
        return answer(Outcome("project", data, preview.backend), **facts, reverted=True)


def _critical_after(before: list[Json], change: Json | None) -> Json:
    """The critical tasks after a change, or None where its effect lists only some of them."""
    gained, lost = (change["now_critical"], change["no_longer_critical"]) if change else ([], [])
    if change and change["count"] > len(gained) + len(lost):
        return {"critical_task_count": None, "critical_tasks": None}
    gone = {task["id"] for task in lost}
    after = sorted([*gained, *(task for task in before if task["id"] not in gone)], key=lambda task: task["id"])
    return {"critical_task_count": len(after), "critical_tasks": [task["name"] for task in after[:200]]}


class GetTimephasedData(PlanTool):
    """Give a task's work, in minutes, or its cost for each day, week or month."""

    tool, tool_title, hints = "get_timephased_data", "Project: timephased data", READS

    unique_id: TaskId
    start: str
    """The first day. Periods are always whole."""
    finish: str
    """The last day."""
    data_type: Literal[
        "work", "cost", "actual_work", "actual_cost", "remaining_work", "baseline_work", "baseline_cost"
    ] = "work"
    """By default work."""
    timescale: Literal["daily", "weekly", "monthly"] = "weekly"
    """By default weekly."""

    def run_on_plan(self, plan: "WorkingPlan") -> Outcome:
        def point(period: Json) -> Json:
            first = date.fromisoformat(period["start"])
            following = first + timedelta(days={"daily": 1, "weekly": 7, "monthly": 31}[self.timescale])
            following = following.replace(day=1) if self.timescale == "monthly" else following
            hours = period.get(f"{self.data_type}_hours")
            value = period[self.data_type] if hours is None else round(hours * 60)
            return {"start": f"{first}T00:00:00", "finish": f"{following}T00:00:00", "value": value}

        def read(tables: "Tables") -> Json:
            task = tables.task(self.unique_id)
            span = {"start": self.start, "finish": self.finish, "period": _PERIODS[self.timescale]}
            view = tables.view("timephased", measures=[self.data_type], task={"id": task["id"]}, **span)
            facts = {"task": task["name"], "data_type": self.data_type, "timescale": self.timescale}
            return facts | {"points": [point(period) for period in view["periods"]]}

        return plan.read_outcome(read)
