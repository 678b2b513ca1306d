"""Plans that Project saved. MPXJ is the only reader of .mpp here, so it is asked directly for the stored dates."""

import json
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from tests.project.plans import P, add, dates, effects, every_row, task, update
from tests.support.pictures import export
from tests.support.shared import shared_path


def by_mpxj(paths):
    command = [sys.executable, "-m", "tests.project.mpxj_dates", *map(str, paths)]
    return list(json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=300).stdout).values())


def by_us(agent, path):
    rows = every_row(agent, path, "tasks", fields=["name", "start", "finish"])
    return {str(row["unique_id"]): [row["name"], row["start"], row["finish"]] for row in rows}


@pytest.fixture
def as_xml(agent, folder):
    def convert(name):
        binary = shutil.copyfile(shared_path(f"corpus/mpp/{name}.mpp"), folder / f"{name}.mpp")
        export(agent, binary, folder / f"{name}.xml")
        return folder / f"{name}.xml"

    return convert


def test_every_plan_reads_with_its_stored_dates_and_survives_a_trip_through_xml(agent, as_xml):
    copies = [as_xml(path.stem) for path in sorted(shared_path("corpus/mpp").glob("*.mpp"))]
    binaries = [copy.with_suffix(".mpp") for copy in copies]
    disputed = {}
    for copy in copies:
        # Both edits make us schedule the plan and write it, and the second takes back the first.
        receipt = agent.edit(copy, add(task("Passing through")))
        for warning in receipt.data["warnings"]:
            if warning["kind"] == "estimates":
                disputed[copy.stem] = warning["tasks"]
        agent.edit(copy, {"op": "delete_tasks", "tasks": ["Passing through"]})
    assert disputed == {"mpp14relations": 1, "mpp14splittask": 2}
    found = by_mpxj([*binaries, *copies])
    assert len(copies) == 20 and sum(map(len, found[:20])) > 600
    for binary, copy, stored, rewritten in zip(binaries, copies, found[:20], found[20:], strict=True):
        assert by_us(agent, binary) == stored, binary.name
        assert by_us(agent, copy) == rewritten == stored, copy.name


@pytest.mark.parametrize("name", ["Residential Construction", "mpp14resource", "task-baselines-project2019-mpp14"])
def test_every_view_reads_a_real_plan(agent, as_xml, name):
    plan = as_xml(name)
    agent.edit(plan, {"op": "save_baseline", "force": True})
    views = agent.call("office_help", app="project").data["views"]
    unfinished = next(row for row in agent.read(plan, "tasks", summary=False)["tasks"] if row["percent_complete"] < 100)
    options = {"what_if": {"task": {"id": unfinished["id"]}, "delay": "1d"}, "timephased": {"period": "month"}}
    options |= {"compare": {"other": str(plan)}, "recovery": {"target": "2149-01-01"}}
    found = {view: agent.read(plan, view, **options.get(view, {})) for view in views}
    assert found["timephased"]["totals"] == {
        "work_hours": pytest.approx(float(found["overview"]["work"][:-1]), abs=0.02),
        "cost": pytest.approx(found["overview"]["cost"], abs=0.02),
    }
    assert found["variance"]["project"]["finish_variance_days"] == 0


def test_a_plan_that_reschedules_as_stored_is_no_estimate(agent, as_xml):
    plan = as_xml("Software Development Plan")
    first = agent.read(plan, "critical_path")["tasks"][0]
    receipt = agent.edit(plan, update({"id": first["id"]}, duration=first["duration_minutes"] + 2400))
    assert effects(receipt, "finish_moved")[0]["days"] == 5 and receipt.data["warnings"] == []


def test_new_dates_of_a_plan_with_splits_are_estimates_and_the_rest_stay_as_stored(agent, as_xml):
    plan = as_xml("mpp14splittask")
    before = dates(plan)
    first, second = before
    assert agent.read(plan, "what_if", task=first, delay="1d")["estimate"] is True
    receipt = agent.edit(plan, update(first, duration="20d"))
    assert [(each["kind"], each["tasks"]) for each in receipt.data["warnings"]] == [("estimates", 2)]
    assert dates(plan)[first] != before[first] and dates(plan)[second] == before[second]


def test_an_undo_in_place_says_that_it_cannot_bring_back_a_split(agent, as_xml):
    plan = as_xml("mpp14splittask")
    edit = agent.edit(plan, update({"id": 1}, duration="20d")).edit
    agent.edit(plan, {"op": "set_properties", "set": {"manager": "Later"}})
    warnings = {each["kind"]: each["message"] for each in agent.undo(edit=edit).data["warnings"]}
    assert "splits and stored dates" in warnings["not_restored"]


def test_a_label_changes_nothing_else_in_the_file(agent, as_xml):
    def elements():
        return [(each.tag, (each.text or "").strip()) for each in ElementTree.parse(plan).iter()]

    plan = as_xml("Software Development")
    before = elements()
    agent.edit(plan, update({"id": 2}, name="Renamed"))
    assert [new for old, new in zip(before, elements(), strict=True) if old != new] == [(f"{P}Name", "Renamed")]
