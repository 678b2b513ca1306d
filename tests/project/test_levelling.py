"""Levelling a closed plan, and moving unfinished work to after the status date."""

import random

from tests.project.plans import add, assign, dates, people, stored, task, update

LEVEL = {"op": "level_resources"}
NO_OVERLOADS = [{"check": "no_overloads"}]


def test_the_task_with_more_slack_waits_unless_it_has_the_higher_priority(agent, launch):
    original = launch.read_bytes()
    reply = agent.edit(launch, LEVEL)
    assert reply.kinds("warnings") == ["levelled_without_project"]
    assert (dates(launch)["Build"], dates(launch)["Documentation"]) == ("03-18 08 / 04-07 17", "04-08 08 / 04-15 17")
    # 21 elapsed days, in tenths of a minute.
    assert [stored(launch)["Documentation"][name] for name in ("LevelingDelay", "LevelingDelayFormat")] == [
        "302400",
        "8",
    ]
    assert agent.read(launch, "overloads")["overloads"] == []
    assert agent.edit(launch, LEVEL).data["changes"][0]["changed_delays"] == 0

    launch.write_bytes(original)
    agent.edit(launch, LEVEL, update("Documentation", priority=600))
    again = agent.edit(launch, LEVEL)
    assert (dates(launch)["Build"], dates(launch)["Documentation"]) == ("03-26 08 / 04-15 17", "03-18 08 / 03-25 17")
    agent.edit(launch, update("Launch", notes="Later work"))
    agent.undo(edit=again.edit).succeeded()
    assert dates(launch)["Documentation"] == "04-08 08 / 04-15 17"


def test_what_cannot_wait_stays_and_is_reported(agent, plan_of):
    ana = {"resources": ["Ana"]}
    plan = plan_of(
        people("Ana"),
        add(
            task("Fixed", "2d", constraint_type="must_start_on", constraint_date="2027-03-03", **ana),
            task("Long", "4d", **ana),
            task("Short", "1d", **ana),
            task(
                "Exempt",
                "1d",
                priority=1000,
                constraint_type="start_no_earlier_than",
                constraint_date="2027-03-04",
                **ana,
            ),
        ),
    )
    [left] = [each for each in agent.edit(plan, LEVEL).data["warnings"] if each["kind"] == "overloads_remain"]
    assert [each["name"] for each in left["overloads"][0]["tasks"]] == ["Fixed", "Exempt"] and left["count"] == 1
    assert (dates(plan)["Long"], dates(plan)["Short"]) == ("03-05 08 / 03-10 17", "03-01 08 / 03-01 17")


def test_a_random_network_is_left_without_overloads(agent, plan_of):
    chance, names, tasks = random.Random(21), ["Ana", "Ben", "Cy"], []
    for number in range(40):
        earlier = chance.sample(range(number), min(number, chance.randint(0, 2)))
        links = [
            {
                "task": f"T{each}",
                "type": chance.choice(["FS", "FS", "SS", "FF"]),
                "lag": chance.choice(["0d", "1d", "-4h"]),
            }
            for each in earlier
        ]
        tasks.append(task(f"T{number}", f"{chance.randint(4, 40)}h", *links, priority=chance.choice([400, 500, 700])))
    staff = [
        assign(f"T{n}", name, units=chance.choice([50, 100]))
        for n in range(40)
        for name in chance.sample(names, 1 + n % 2)
    ]
    leave = {"op": "add_calendar_exception", "resource": "Ben", "start": "2027-03-15", "finish": "2027-03-19"}
    plan = plan_of(people(*names), leave, add(*tasks), *staff)
    assert agent.read(plan, "overloads")["page"]["total"] > 20
    assert "overloads_remain" not in agent.edit(plan, LEVEL).kinds("warnings")
    assert agent.read(plan, "overloads")["overloads"] == []


def test_unfinished_work_moves_to_after_the_status_date(agent, launch):
    reschedule = {"op": "reschedule_unfinished"}
    assert agent.call("office_edit", document=launch, operations=[reschedule]).code == "INVALID_ARGUMENT"
    agent.edit(
        launch,
        add(task("Hire", "2d"), task("Audit", "1d", constraint_type="must_start_on", constraint_date="2027-03-02")),
        update("Discovery", percent_complete=100),
        update("Design", percent_complete=25),
        {"op": "set_properties", "set": {"status_date": "2027-03-19"}},
    )
    progress = {"percent_complete": 17, "finished": 1, "in_progress": 1, "not_begun": 5, "percent_work_complete": 0}
    assert agent.read(launch, "overview")["progress"] == progress
    before, reply = dates(launch), agent.edit(launch, reschedule)
    assert dates(launch) == before | {
        "Design": "03-08 08 / 03-29 17",
        "Build": "03-30 08 / 04-19 17",
        "Documentation": "03-30 08 / 04-06 17",
        "Launch": "04-20 08 / 04-23 17",
        "Hire": "03-22 08 / 03-23 17",
    }
    tasks = stored(launch)
    assert [tasks["Design"][name] for name in ("Stop", "Resume", "Duration")] == [
        *("2027-03-09T17:00:00", "2027-03-22T08:00:00", "PT64H0M0S")
    ]
    assert (tasks["Build"]["ConstraintType"], tasks["Hire"]["ConstraintType"]) == ("0", "4")
    [left] = reply.data["warnings"]
    assert (left["kind"], left["tasks"][0]["name"]) == ("not_rescheduled", "Audit")
    assert agent.preview(launch, reschedule).data["changes"][0]["tasks"] == 0
    agent.edit(launch, update("Launch", notes="Later work"))
    agent.undo(edit=reply.edit).succeeded()
    assert dates(launch) == before
