"""How two versions of a plan differ, and which differences moved its finish."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from office_mcp.model.arguments import Json
from office_mcp.project.analysis.driving_chain import driving_chain, finish_of
from office_mcp.project.analysis.field_values import describe_fields, describe_link
from office_mcp.project.analysis.trials import dates_of
from office_mcp.project.fields import PLAN, RESOURCE, TASK, Catalogue
from office_mcp.project.package.columns import reader
from office_mcp.project.package.links import links_into
from office_mcp.project.package.markup import Entry
from office_mcp.project.package.plan import Plan, RowTable, name_key
from office_mcp.project.package.slips import slip_of
from office_mcp.project.quantities import TimeUnits

_NOT_COMPARED = ("start", "finish", "elapsed", "remaining_duration", "actual_duration")
_TASK_FIELDS = (
    *(name for name, field in TASK.items() if field.writable and name not in _NOT_COMPARED),
    *("outline_level", "resource_names", "cost"),
)
_ROLLED_UP = {"duration", "work", "cost", "actual_cost", "percent_complete", "actual_start", "actual_finish"}
_MOVE_NO_DATE = {"fixed_cost", "actual_cost", "deadline"}
_CAUSES = {name for name, field in TASK.items() if field.drives} - _MOVE_NO_DATE
_CAUSES |= {"resource_names", "predecessors", "resume"}


def _identity(entry: Entry) -> Json:
    return {"id": entry.integer("ID"), "unique_id": entry.integer("UID"), "name": entry.text("Name")}


def _match(old: RowTable, new: RowTable) -> dict[Entry, Entry]:
    """The earlier row of each new one: by a name that is unique on both sides, and else by unique id.

    Names come first because a plan that went through another program may have been numbered afresh.
    """
    names = [Counter(name_key(entry.text("Name")) for entry in table) for table in (old, new)]
    by_name = {key: entry for entry in old if names[0][key := name_key(entry.text("Name"))] == names[1][key] == 1}
    pairs = {entry: earlier for entry in new if (earlier := by_name.get(name_key(entry.text("Name"))))}
    taken = set(pairs.values())
    for entry in new:
        if entry not in pairs and (earlier := old.by_uid.get(entry.integer("UID"))) and earlier not in taken:
            pairs[entry] = earlier
    return pairs


class PlanComparison:
    """Days are the newer plan's working days, and negative for earlier."""

    def __init__(self, old: Plan, new: Plan, scale: TimeUnits) -> None:
        self._old, self._new, self._scale = old, new, scale
        self._earlier = _match(old.tasks, new.tasks)
        self._later = {earlier: task for task, earlier in self._earlier.items()}

    def _slip(self, before: str, after: str) -> Json:
        return slip_of(self._new.clocks.plan, self._scale, before, after)

    def finish(self) -> Json:
        before, after = finish_of(self._old), finish_of(self._new)
        return self._slip(before, after) if before and after else {"before": before or None, "after": after or None}

    def _changed_fields(self, catalogue: Catalogue, names: tuple[str, ...], old: Entry, new: Entry) -> Json:
        def shown(plan: Plan, entry: Entry, name: str) -> object:
            needed = (name, "elapsed") if catalogue is TASK and name == "duration" else (name,)
            values = {each: reader(catalogue, each)(plan, entry) for each in needed}
            return describe_fields(catalogue, values, self._scale)[name]

        return {
            name: {"before": shown(self._old, old, name), "after": shown(self._new, new, name)}
            for name in names
            if reader(catalogue, name)(self._old, old) != reader(catalogue, name)(self._new, new)
        }

    @cached_property
    def _task_fields(self) -> tuple[str, ...]:
        """Custom fields are many, and are read only if a task has some. Baselines are compared plan by plan."""
        has_custom = any(task.has("ExtendedAttribute") for plan in (self._old, self._new) for task in plan.tasks)
        names = (name for name in _TASK_FIELDS if not name.startswith("baseline"))
        return tuple(name for name in names if has_custom or not TASK[name].custom)

    def _predecessors(self, plan: Plan, task: Entry) -> dict[tuple[object, ...], Json]:
        found: dict[tuple[object, ...], Json] = {}
        for link in links_into(plan, task):
            other = plan.tasks.by_row[link.predecessor]
            key = (self._later.get(other, other), link.type, link.lag, link.lag_unit)
            found[key] = {"name": other.text("Name")} | describe_link(link, self._scale)
        return found

    def _changes(self, task: Entry) -> Json:
        earlier = self._earlier[task]
        is_summary = self._new.is_summary(task)
        names = tuple(name for name in self._task_fields if not (is_summary and name in _ROLLED_UP))
        changes = self._changed_fields(TASK, names, earlier, task)
        old, new = self._predecessors(self._old, earlier), self._predecessors(self._new, task)
        if old.keys() != new.keys():
            changes["predecessors"] = {"before": list(old.values()), "after": list(new.values())}
        before, after = (
            each.date("Resume") if each.date("Resume") != each.date("Stop") else None for each in (earlier, task)
        )
        if before != after and not is_summary:
            changes["resume"] = {"before": before, "after": after}
        return changes

    def _moves(self, task: Entry) -> Json:
        ends = zip(("start", "finish"), dates_of(self._earlier[task]), dates_of(task), strict=True)
        return {end: self._slip(old, new) for end, old, new in ends if old and new and old != new}

    def iter_differences(self) -> Iterator[Json]:
        old, new = self._old, self._new
        names = tuple(name for name, field in PLAN.items() if field.writable and name != "current_date")
        if changes := self._changed_fields(PLAN, names, old.root, new.root):
            yield {"kind": "properties_changed", "changes": changes}
        yield from self._iter_baselines()
        yield from self._iter_resources()
        yield from ({"kind": "task_removed"} | _identity(task) for task in old.tasks if task not in self._later)
        for task in new.tasks:
            if task not in self._earlier:
                dates = {"start": task.date("Start"), "finish": task.date("Finish")}
                yield {"kind": "task_added"} | _identity(task) | dates
            elif changes := self._changes(task):
                yield {"kind": "task_changed"} | _identity(task) | {"changes": changes} | self._moves(task)
            elif moves := self._moves(task):
                yield {"kind": "task_moved"} | _identity(task) | moves

    def _iter_baselines(self) -> Iterator[Json]:
        def baselines(task: Entry) -> set[tuple[object, ...]]:
            return {
                (each.integer("Number"), *dates_of(each), each.minutes("Work"), each.money("Cost"))
                for each in task.all("Baseline")
            }

        numbers = Counter(
            number
            for task, earlier in self._earlier.items()
            for number in {each[0] for each in baselines(task) ^ baselines(earlier)}
        )
        yield from (
            {"kind": "baseline_changed", "baseline": number, "tasks": count} for number, count in numbers.items()
        )

    def _iter_resources(self) -> Iterator[Json]:
        """Resources, and the calendars, since theirs go by their rows."""
        old, new = self._old, self._new
        earlier = _match(old.resources, new.resources)
        kept, names = set(earlier.values()), tuple(name for name, field in RESOURCE.items() if field.writable)
        yield from ({"kind": "resource_removed"} | _identity(each) for each in old.resources if each not in kept)
        for resource in new.resources:
            if resource not in earlier:
                yield {"kind": "resource_added"} | _identity(resource)
            elif changes := self._changed_fields(RESOURCE, names, earlier[resource], resource):
                yield {"kind": "resource_changed"} | _identity(resource) | {"changes": changes}
        before, after = (
            {each.key: (each.week, each.exceptions, each.work_weeks) for each in plan.calendars} for plan in (old, new)
        )
        for name in {**before, **after}:
            if isinstance(name, str) and before.get(name) != after.get(name):
                yield {"kind": "calendar_changed", "calendar": name}
        for resource, former in earlier.items():
            if before.get(former.integer("ID")) != after.get(resource.integer("ID")):
                yield {"kind": "calendar_changed", "resource": _identity(resource)}

    def chain(self) -> list[Json]:
        """The tasks that drive the newer finish. Their `added_days` add up to the finish's own slip.

        A task adds the difference between its finish's slip and the previous task's. Slack that it had is negative.
        """
        clock, old_finish = self._new.clocks.plan, finish_of(self._old)
        steps, found, carried, previous = driving_chain(self._new), [], 0.0, None
        for task, _ in steps:
            start, finish = dates_of(task)
            earlier = self._earlier.get(task)
            before = dates_of(earlier)[1] if earlier else ""
            slip = clock.between(before, finish) if before else carried + clock.between(previous or start, finish)
            if task is steps[-1].task and old_finish:
                slip = clock.between(old_finish, finish)
            causes = {n: v for n, v in self._changes(task).items() if n in _CAUSES} if earlier else {"added": True}
            step: Json = {"finish": self._slip(before, finish) if before else {"after": finish}}
            step |= {"added_days": self._scale.days(slip - carried)} | ({"causes": causes} if causes else {})
            found.append(_identity(task) | step)
            carried, previous = slip, finish
        return found
