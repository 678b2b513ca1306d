"""Finds the periods in which a resource has more work than units."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from office_mcp.model.arguments import Json
from office_mcp.project.addressing import PlanReader, by_row, clocks_of
from office_mcp.project.package import slips
from office_mcp.project.package.working_time import WorkingClock
from office_mcp.project.probes import Assignments, Resources, Tasks
from office_mcp.project.quantities import hours, round_number


def _busy_periods(clock: WorkingClock, assignments: list[Json]) -> Iterator[tuple[str, str, list[Json]]]:
    """Each run of working time in which the same assignments are under way."""
    moments: dict[float, list[str]] = defaultdict(list)
    starting: dict[float, list[Json]] = defaultdict(list)
    for each in assignments:
        starting[clock.position(each["start"])].append(each)
        for moment in (each["start"], each["finish"]):
            moments[clock.position(moment)].append(moment)
    current: list[Json] = []
    for begin, end in pairwise(sorted(moments)):
        current = [each for each in (*current, *starting[begin]) if clock.position(each["finish"]) > begin]
        if current:
            start = clock.after(moments[begin][0], 0, starting=True)
            yield start, clock.after(start, end - begin), current


def overloads(document: PlanReader) -> list[Json]:
    resources = by_row(document, Resources(fields=("unique_id", "name", "type", "max_units")))
    assignments = document.read(Assignments(fields=("units", "start", "finish", "remaining_work"))).rows
    staffed = tuple(sorted({each["task"] for each in assignments}))
    tasks, clocks = by_row(document, Tasks(fields=("unique_id", "name", "active"), rows=staffed)), clocks_of(document)
    load: dict[int, list[Json]] = defaultdict(list)
    for each in assignments:
        counts = resources[each["resource"]]["type"] == "work" and tasks[each["task"]]["active"]
        if counts and each["remaining_work"] and each["start"] and each["finish"]:
            load[each["resource"]].append(each)
    found = []
    for row, held in sorted(load.items()):
        clock, most = clocks.of(row), resources[row]["max_units"]
        for start, finish, current in _busy_periods(clock, held):
            if (units := round_number(sum(each["units"] for each in current))) > most:
                excess = hours(clock.between(start, finish) * (units - most) / 100)
                facts = {"start": start, "finish": finish, "units": units, "max_units": most, "excess_work": excess}
                clashing = [slips.identity_of(tasks[each["task"]]) for each in current[:20]]
                found.append({"resource": slips.identity_of(resources[row]), **facts, "tasks": clashing})
    return found
