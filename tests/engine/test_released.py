"""Plans and edits that the first release stored still apply and undo, for every primitive on every back end."""

import io
import zipfile
from xml.etree import ElementTree

import pytest

from office_mcp.selftest.projection import project
from tests.hosts.powerpoint import switches
from tests.hosts.profiles import WINDOWS
from tests.project.plans import P
from tests.support import released
from tests.support.shared import shared_path

APPS = ("excel", "word", "powerpoint", "project")

# The release noted what the stand-in answered then, and one Office answers alike before and after an upgrade.
AS_THEN = WINDOWS.turning(off=[switches.THEME_FILL_READS_BLACK, switches.TOP_ANCHOR_READS_MIDDLE])
# The stand-in then gave a new sheet openpyxl's margins.
MARGINS_AS_THEN = {"left": 54, "right": 54, "top": 72, "bottom": 72, "header": 36, "footer": 36}


@pytest.fixture
def agent(connect, environment, folder):
    released.install(environment["OFFICE_MCP_STATE_DIR"], folder)
    return connect(OFFICE_MCP_SNAPSHOT_COUNT=10_000)


def cases(app, backend):
    found = [case for case in released.CASES if (case.app, case.backend) == (app, backend)]
    assert found
    return found


def seen(app, content):
    if app != "project":
        found = project(app, content)
        for page in found["page"].values() if app == "excel" else ():
            if page.get("margins") == MARGINS_AS_THEN:
                del page["margins"]
        return found
    tasks = [task for task in ElementTree.fromstring(content).iter(f"{P}Task") if task.findtext(f"{P}ID") != "0"]
    return [[task.findtext(P + name) for name in ("Name", "OutlineLevel", "Start", "Finish")] for task in tasks]


def resaved(app, content):
    """Other bytes for the same content, so that neither a plan nor an undo can go by the file's hash."""
    if app == "project":
        return content + b"\n"
    with zipfile.ZipFile(buffer := io.BytesIO(content), "a") as archive:
        archive.comment += b"."
    return buffer.getvalue()


def require_applied(agent, case, content):
    reply = agent.call("office_edit", plan=case.plan)
    assert reply.ok and reply.head["backend"] == case.backend, (case.name, reply)
    assert seen(case.app, content()) == seen(case.app, case.after), case.name


def require_undone(agent, case, content):
    reply = agent.call("office_undo", edit=case.edit)
    if not reply.ok and "cannot be reversed in place" in reply.message:
        assert case.undo == "none" or case.backend == "file", case.name
        return
    assert reply.ok, (case.name, reply)
    if "not_restored" not in reply.kinds("warnings"):
        assert seen(case.app, content()) == seen(case.app, case.before), case.name


@pytest.mark.parametrize("app", APPS)
def test_on_a_file_that_was_saved_since(agent, folder, app):
    for case in cases(app, "file"):
        # Cleaning now removes more than that release looked at, so its plan holds only for the very same file.
        before = case.before if case.name == "clean" else resaved(app, case.before)
        require_applied(agent, case, case.place(folder, before).read_bytes)
        require_undone(agent, case, case.place(folder, resaved(app, case.after)).read_bytes)


def test_a_file_as_the_edit_left_it_gets_its_bytes_back(agent, folder):
    for case in (cases(app, "file")[0] for app in APPS):
        path = case.place(folder, case.after)
        agent.undo(edit=case.edit)
        assert path.read_bytes() == case.before


@pytest.mark.parametrize("app", APPS[:3])
def test_in_a_pane(agent, office, folder, app, request):
    for case in cases(app, "addin")[:: 1 if request.config.getoption("--endurance") else 8]:
        require_applied(agent, case, office.open(case.place(folder, case.before), AS_THEN).export)
        office.end_test()
        require_undone(agent, case, office.open(case.place(folder, case.after), AS_THEN).export)
        office.end_test()


@pytest.mark.parametrize("app", APPS[:3])
def test_through_com(com, agent, folder, app, request):
    for case in cases(app, "com")[1 :: 1 if request.config.getoption("--endurance") else 4]:
        require_applied(agent, case, com.open(case.place(folder, case.before)).export)
        com.end_test()
        require_undone(agent, case, com.open(case.place(folder, case.after)).export)
        com.end_test()


def test_in_project(com, agent, folder, request):
    shared_path("schemas/com-object-model.json")
    for case in cases("project", "com")[:: 1 if request.config.getoption("--endurance") else 4]:
        plan = com.start_project().new(path := case.place(folder, b""))
        agent.edit(path, *case.setup)
        before = plan.facts()
        assert agent.call("office_edit", plan=case.plan).ok, case.name
        after = plan.facts()
        assert agent.call("office_undo", edit=case.edit).ok, case.name
        assert before != after != plan.facts(), case.name
        com.end_test()
