"""Comparing two versions of a plan, and recovering its finish."""

from tests.project.plans import add, dates, link, task, update


def test_the_chain_explains_the_slip(agent, launch, folder):
    (earlier := folder / "earlier.xml").write_bytes(launch.read_bytes())
    assert agent.read(launch, "compare", other=str(earlier))["same"]
    edit = agent.edit(
        launch,
        update("Design", duration="10d"),
        update("Discovery", name="Research"),
        add(task("Test", "3d", "Build"), before="Launch"),
        link("Test", "Launch", lag="1d"),
        {"op": "delete_tasks", "tasks": ["Documentation"], "force": True},
    )
    found = agent.read(launch, "compare", other=edit.edit)
    assert found["finish"] == {"before": "2027-04-13T17:00:00", "after": "2027-04-21T17:00:00", "days": 6}
    assert [(each["name"], each["added_days"], list(each.get("causes", ()))) for each in found["chain"]] == [
        ("Research", 0, []),
        ("Design", 2, ["duration"]),
        ("Build", 0, []),
        ("Test", 3, ["added"]),
        ("Launch", 1, ["predecessors"]),
    ]
    assert found["counts"] == {"task_removed": 1, "task_changed": 3, "task_moved": 1, "task_added": 1}
    assert found["chain"][1]["causes"]["duration"] == {"before": "8d", "after": "10d"}


def test_each_option_gives_the_finish_that_it_promises(agent, launch):
    assert agent.read(launch, "recovery", target="2027-04-13")["on_target"]
    agent.edit(launch, link("Build", "Launch", lag="2d"), update("Discovery", start="2027-03-03"))
    original = launch.read_bytes()
    found = agent.read(launch, "recovery", target="2027-03-26")
    assert found["days_over"] == 16 and launch.read_bytes() == original
    assert {each["option"]: (each["days_gained"], each["meets_target"]) for each in found["options"]} == {
        "release_constraints": (2, False),
        "cut_lags": (2, False),
        "overlap_tasks": (3, False),
        "shorten_tasks": (7, False),
        "work_saturdays": (6, False),
        "combined": (16, True),
    }
    for option in found["options"]:
        launch.write_bytes(original)
        agent.edit(launch, *option["operations"])
        assert dates(launch)["Launch"].endswith(option["finish"][5:13].replace("T", " "))
        assert agent.read(launch, "links")["page"]["total"] == 5
    launch.write_bytes(original)
    [shorter] = [each for each in agent.read(launch, "recovery", target="2027-04-15")["options"] if each["cost_change"]]
    assert (shorter["tasks"], shorter["work_change"], shorter["meets_target"]) == (["Build"], "-16h", True)
