"""The `project` toolset where there is no Project."""

import csv
import shutil
import sys
import tomllib
from pathlib import Path
from xml.etree import ElementTree

import pypdfium2
import pytest

from tests.support.shared import shared_path
from tests.windows.test_project import LAUNCH, Tools, finish_moved

P = "{http://schemas.microsoft.com/project}"


@pytest.fixture
def agent(connect):
    return connect(tools="project")


def test_the_originals_command_serves_it(connect):
    scripts = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text("utf-8"))["project"]["scripts"]
    start = f"import pkgutil; pkgutil.resolve_name({scripts['msproject-mcp']!r})()"
    assert len(connect(command=[sys.executable, "-c", start]).tools()) == 51


def test_a_resource_has_a_calendar_of_its_own(agent, folder):
    tools = Tools(agent)
    tools.create_project(title="Leave", start="2027-03-01")
    tools.create_tasks(tasks=[{"name": "Design", "duration": "5d", "resource_names": "Ana"}])
    away = tools.add_calendar_exception(calendar="ana", name="Leave", start="2027-03-02", finish="2027-03-03")
    assert finish_moved(away)["after"] == "2027-03-09T17:00:00"
    extra = tools.add_calendar_exception(calendar="Ana", name="Catching up", start="2027-03-06", working=True)
    assert finish_moved(extra)["after"] == "2027-03-08T17:00:00"
    holders = ElementTree.parse(folder / "Leave.xml").iter(f"{P}Calendar")
    assert [each.findtext(f"{P}Name") for each in holders if each.find(f"{P}Exceptions") is not None] == ["Ana"]
    assert tools.list_calendar_exceptions(calendar="Ana")["count"] == 2
    assert finish_moved(tools.delete_calendar_exception(calendar="Ana", index=1))["after"] == "2027-03-05T17:00:00"


def test_a_new_plan_is_an_xml_file_that_each_edit_saves(agent, folder):
    tools = Tools(agent)
    assert tools.create_project(title="Launch: 2027", start="2027-03-01")["name"] == "Launch 2027.xml"
    tools.create_tasks(tasks=LAUNCH)
    tools.update_project(values={"comments": "Draft", "priority": 700, "category": "Web"})
    tools.update_resources(updates=[{"resource": "Ana", "standard_rate": 100, "budget": False}])
    tools.save_baseline()
    assert tools.save_baseline()["warnings"][0]["kind"] == "forced"
    tools.add_calendar_exception(calendar="Standard", name="Easter", start="2027-03-26", finish="2027-03-29")
    assert tools.simulate_delay(unique_id=3, days=1)["new_project_finish"] == "2027-04-16T17:00:00"
    longer = [{"unique_id": 3, "set": {"duration": "18d", "name": "=Build"}}]
    assert finish_moved(tools.update_tasks(updates=longer))["after"] == "2027-04-20T17:00:00"
    variance = tools.get_baseline_variance()
    assert (variance["items"][-1]["finish_variance_days"], variance["cost_variance"]) == (7, 2400)
    assert tools.check_schedule()["overloads"][0]["finish"] == "2027-03-25T17:00:00"
    assert finish_moved(tools.level_resources(dry_run=True))["days"] == 6
    assert tools.move_task(unique_id=4, after_unique_id=2)["unique_id"] == 4

    tools.export_csv(path="tasks.csv")
    rows = list(csv.DictReader((folder / "tasks.csv").read_text("utf-8-sig").splitlines()))
    assert (rows[3]["name"], rows[3]["duration_minutes"], rows[4]["finish"]) == (
        '="=Build"',
        "8640",
        "2027-04-20 17:00:00",
    )
    tools.export_pdf(path="plan.pdf")
    assert "Launch" in pypdfium2.PdfDocument((folder / "plan.pdf").read_bytes())[0].get_textpage().get_text_range()
    tools.save_project()
    tools.close_project()
    saved = ElementTree.parse(folder / "Launch 2027.xml")
    assert [saved.findtext(f"{P}{name}") for name in ("FinishDate", "Category")] == ["2027-04-20T17:00:00", "Web"]
    assert agent.call("get_tasks").code == "NO_DOCUMENT"
    tools.open_project(path="Launch 2027.xml", read_only=True)
    assert agent.call("clear_baseline").code == "READ_ONLY"


def test_an_mpp_is_read_and_edited_as_an_xml_copy(agent, folder):
    tools = Tools(agent)
    original = shutil.copyfile(
        shared_path("corpus/mpp/Software Development Plan.mpp"), folder / "software.mpp"
    ).read_bytes()
    assert tools.open_project(path="software.mpp")["tasks"] == tools.snapshot_project(path="all.json")["tasks"] == 86
    rename = [{"unique_id": 2, "name": "Scope it"}]
    assert "save_project_as" in agent.call("update_tasks", updates=rename).fix
    assert agent.call("save_project_as", path="copy.mpp").code == "UNSUPPORTED_OPERATION"
    tools.save_project_as(path="copy.xml")
    tools.update_tasks(updates=rename)
    assert b"Scope it" in (folder / "copy.xml").read_bytes() and (folder / "software.mpp").read_bytes() == original


def test_a_simulated_delay_never_starts_a_task_on_a_day_off(agent):
    tools = Tools(agent)
    tools.create_project(title="Delays", start="2027-03-03")
    tools.create_tasks(tasks=[{"name": name, "duration": "1d"} for name in ("Automatic", "Manual", "Levelled")])
    tools.update_tasks(
        updates=[{"unique_id": 2, "set": {"manual": True}}, {"unique_id": 3, "set": {"leveling_delay": "1ed"}}]
    )
    starts = [tools.simulate_delay(unique_id=id, days=3)["new_start"] for id in (1, 2, 3)]
    assert starts == ["2027-03-08T08:00:00"] * 3
