import contextlib
import json
import sqlite3
import zlib

import pytest

from office_mcp.bridge.addin import AddinDocument
from office_mcp.engine.apps import app_named
from office_mcp.model.operation import Primitive
from office_mcp.selftest.case import EXTENSIONS, cases_of, undo_promised, was_misread
from office_mcp.selftest.projection import project
from office_mcp.selftest.projection.comparison import differences
from tests.hosts.profiles import PERPETUAL, PROFILES, WINDOWS
from tests.selftest.sampling import WITHOUT_A_CASE, pane_sample
from tests.support.packages import new_findings
from tests.support.shared import SHARED


def own_profile(case):
    return PROFILES[zlib.crc32(case.name.encode()) % len(PROFILES)]


def pytest_generate_tests(metafunc):
    """Each case under one profile, picked by its name, or with --endurance under all."""
    if "profile" not in metafunc.fixturenames:
        return
    chosen = []
    for app in EXTENSIONS:
        for case in cases_of(app):
            profiles = PROFILES if metafunc.config.getoption("--endurance") else [own_profile(case)]
            chosen += [pytest.param(app, case, each, id=f"{app}-{case.name}-{each.name}") for each in profiles]
    metafunc.parametrize(("app", "case", "profile"), chosen)


@pytest.fixture
def lacking(monkeypatch):
    """What the server has asked of a pane whose Office does not have it."""
    asked = []

    def noting(method):
        def answer(document, *wanted):
            if not (has := method(document, *wanted)):
                asked.append(wanted)
            return has

        return answer

    for name in ("supports", "can_write", "can_read"):
        monkeypatch.setattr(AddinDocument, name, noting(getattr(AddinDocument, name)))
    return asked


def primitives_run(environment):
    with contextlib.closing(sqlite3.connect(f"{environment['OFFICE_MCP_STATE_DIR']}/journal.sqlite3")) as journal:
        bodies = journal.execute("SELECT body FROM details WHERE name = 'steps'").fetchall()
    return {step["primitive"]["op"] for (body,) in bodies for part in json.loads(body) for step in part}


def test_both_back_ends_give_the_same_document_and_undo_it(
    app, case, profile, agent, office, folder, environment, lacking, request
):
    path = agent.create(folder / f"case{EXTENSIONS[app]}")
    if case.build:
        case.build(path)
    if case.setup:
        agent.edit(path, *case.setup)
    start = path.read_bytes()

    assert agent.edit(path, *case.operations).head["backend"] == "file"
    result = project(app, path.read_bytes())
    assert result != project(app, start)
    assert case.shows(result), result
    if (SHARED / "schemas").exists():
        assert new_findings(start, path.read_bytes()) == []
    agent.undo(path)
    assert path.read_bytes() == start

    if case.name not in pane_sample(app) and not request.config.getoption("--endurance"):
        return
    pane = office.open(path, profile)
    if profile is PERPETUAL and not case.file_only:
        preview = agent.call("office_preview", document=str(path), operations=case.operations)
        if preview.code == "UNSUPPORTED_OPERATION":
            # This Office is too old for the edit. A newer one still has to get it right.
            assert lacking and pane.application.writing_batches == 0, preview
            (path := path.with_stem("newer")).write_bytes(start)
            pane = office.open(path, WINDOWS)
    opened = project(app, pane.export())
    if case.file_only:
        assert agent.refused(path, *case.operations).code == "UNSUPPORTED_OPERATION"
        assert pane.application.writing_batches == 0
    else:
        if case.undo == "none":
            agent.refused(path, *case.operations)
            receipt = agent.call("office_edit", plan=agent.preview(path, *case.operations).plan).succeeded()
        else:
            receipt = agent.edit(path, *case.operations)
        assert receipt.head["backend"] == "addin"
        assert differences(result, project(app, pane.export())) == []
        assert not was_misread(receipt.data["warnings"]), receipt
        written = pane.application.writing_batches - pane.application.merge_searches
        assert receipt.data["batches"] == written <= case.batches
        undo = undo_promised(receipt.data["warnings"])
        assert undo == case.undo or (undo == "lossy" and pane.document.profile is PERPETUAL)
        if undo != "none":
            assert not was_misread(agent.undo(path).data["warnings"])
            assert differences(opened, project(app, pane.export()), case.loses if undo == "lossy" else ()) == []
    assert path.read_bytes() == start
    # Office 2024 may get a rebuilt slide instead. The case's own profile has to run what it says that it covers.
    if profile is not PERPETUAL or profile is own_profile(case):
        assert case.primitives <= primitives_run(environment)


@pytest.mark.parametrize("app", EXTENSIONS)
def test_every_primitive_has_a_case(app):
    primitives = {name for name, kind in app_named(app).operations.items() if issubclass(kind, Primitive)}
    # Saving changes no content; tests/engine/live/test_saving.py has it.
    assert primitives - WITHOUT_A_CASE - {name for case in cases_of(app) for name in case.primitives} == set()
