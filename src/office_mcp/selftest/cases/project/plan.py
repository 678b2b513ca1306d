"""The plan's properties, baselines and schedule."""

from office_mcp.selftest.cases.project.plans import ends_on, has_values, launch_case, task_has, update

CASES = [
    launch_case(
        "properties",
        {"op": "set_properties", "set": {"title": "Launch", "manager": "Ana", "start": "2027-03-08T08:00"}},
        lambda plan: has_values(plan["properties"], title="Launch", manager="Ana") and ends_on("04-20")(plan),
        "write_properties",
    ),
    launch_case(
        "baseline 10",
        {"op": "save_baseline", "baseline": 10},
        task_has("Build", baseline10_finish="2027-04-07T17:00:00", baseline10_cost=12000, baseline_finish=None),
        "record_baseline",
    ),
    launch_case(
        "clear a baseline",
        {"op": "clear_baseline"},
        task_has("Build", baseline_finish=None),
        "erase_baseline",
        setup=[{"op": "save_baseline"}],
        undo="lossy",
    ),
    launch_case("calculate", [update("Design", duration="9d"), {"op": "calculate"}], ends_on("04-14"), "recalculate"),
    launch_case(
        "reschedule unfinished work",
        {"op": "reschedule_unfinished", "date": "2027-03-12"},
        ends_on("04-23"),
        "write_resumptions",
        setup=[update("Discovery", percent_complete=40)],
    ),
    launch_case("levelling", {"op": "level_resources"}, ends_on("04-21"), "level", undo="lossy"),
]
