"""An item is a phase of four linked tasks, and a person who works on them."""

from datetime import date, timedelta
from pathlib import Path

from workloads import Each, Json, Once, Workloads

_STEPS = 4


def build(path: Path, items: int) -> list[Json]:
    tasks: list[Json] = []
    for item in range(items):
        tasks.append({"name": f"Phase {item}"})
        for step in range(_STEPS):
            task = {"name": _task(item, step), "indent": 1, "duration": "2d", "resources": [_person(item)]}
            tasks.append(task | {"predecessors": [_task(item, step - 1)] if step else []})
    return [
        {"op": "set_properties", "set": {"start": "2027-03-01"}},
        {"op": "add_resources", "resources": [{"name": _person(item), "standard_rate": 80} for item in range(items)]},
        {"op": "add_tasks", "tasks": tasks},
    ]


def _task(item: int, step: int = 0) -> str:
    return f"Task {item}.{step}"


def _person(item: int) -> str:
    return f"Person {item}"


def _day_off(item: int) -> str:
    return str(date(2028, 1, 3) + timedelta(weeks=item))


def _link(item: int, step: int) -> Json:
    return {"links": [{"predecessor": _task(item), "successor": _task(item, step)}]}


def _assignment(item: int, person: str) -> Json:
    return {"assignments": [{"task": _task(item), "resource": person}]}


WORKLOADS = Workloads(
    "xml",
    build,
    {
        "record_progress": Each(lambda i: {"task": _task(i), "percent_complete": 50}),
        "update_tasks": Each(lambda i: {"updates": [{"task": _task(i), "set": {"duration": "3d"}}]}),
        "add_tasks": Each(lambda i: {"tasks": [{"name": f"Extra {i}", "duration": "1d"}]}),
        "delete_tasks": Each(lambda i: {"tasks": [_task(i, 3)], "force": True}),
        "move_task": Each(lambda i: {"task": _task(i, 3), "before": _task(i, 2)}),
        "indent_tasks": Each(lambda i: {"tasks": [_task(i, 3)], "by": -1}),
        "link_tasks": Each(lambda i: _link(i, 2)),
        "unlink_tasks": Each(lambda i: _link(i, 1)),
        "add_resources": Each(lambda i: {"resources": [{"name": f"Helper {i}"}]}),
        "update_resources": Each(lambda i: {"updates": [{"resource": _person(i), "set": {"standard_rate": 90}}]}),
        "delete_resources": Each(lambda i: {"resources": [_person(i)], "force": True}),
        "assign_resources": Each(lambda i: _assignment(i, f"Helper {i}"), "add_resources"),
        "unassign_resources": Each(lambda i: _assignment(i, _person(i))),
        "add_calendar": Each(lambda i: {"name": f"Shift {i}"}),
        "delete_calendar": Each(lambda i: {"name": f"Shift {i}"}, "add_calendar"),
        "set_working_hours": Each(lambda i: {"resource": _person(i), "days": ["friday"], "shifts": ["08:00-13:00"]}),
        "add_calendar_exception": Each(lambda i: {"name": f"Holiday {i}", "start": _day_off(i)}),
        "delete_calendar_exception": Each(lambda i: {"date": _day_off(i)}, "add_calendar_exception"),
        "set_properties": Each(lambda i: {"set": {"title": f"Launch {i}"}}),
        "save_baseline": Once(lambda n: {}),
        "clear_baseline": Once(lambda n: {}, "save_baseline"),
        "level_resources": Once(lambda n: {}, "unlink_tasks"),
        "reschedule_unfinished": Once(lambda n: {"date": "2027-03-12"}, "record_progress"),
        "calculate": Once(lambda n: {}),
        "save": Once(lambda n: {}),
    },
    needing_office=frozenset({"open_plan", "close_plan", "save_plan_as"}),
)
