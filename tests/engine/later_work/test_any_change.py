"""For every primitive, a later change survives an apply and an undo, or the answer is STALE_PLAN or CONFLICT.

A change is planted at some or all of its places at once, so one trial finds any place that is unguarded. CI tries each
primitive once on a file and a few on the other back ends; `--endurance` tries every case with every kind of change.
"""

import random

import pytest

from office_mcp.engine.apps import app_named
from office_mcp.model.operation import Primitive
from office_mcp.selftest.case import cases_of, runs_on_com
from tests.engine.later_work.changes import CHANGES, MARKS, marks_in
from tests.selftest.sampling import WITHOUT_A_CASE

SEED = 14
_QUICK_TRIALS_WHEN_OPEN = 2


def runs_on(backend, app, case):
    if app == "project":
        return backend == "com" or (backend == "file" and "level" not in case.covers)
    return {"file": True, "addin": not case.file_only, "com": runs_on_com(app, case)}[backend]


def covering(cases):
    """The first case of each primitive."""
    first = {op: case for case in reversed(cases) for op in case.primitives}
    return [case for case in cases if case in first.values()]


def change_by_hand(held, kind, chance):
    """The marks that show afterwards."""
    change = CHANGES[held.app][kind]
    with held.by_hand() as document:
        places = change.places(document)[: len(MARKS)]
        count = chance.choice([len(places), len(places), (len(places) + 1) // 2, min(len(places), 1)])
        for mark, place in zip(MARKS, chance.sample(places, count), strict=False):
            change.plant(document, place, mark)
    return marks_in(held.app, held.now())


def lost_marks(agent, hold, app, case, kind, undoing, chance):
    """None if the product refused."""
    held = hold(app, *case.setup, build=case.build)
    plan = agent.preview(held.path, *case.operations).plan
    edit = undoing and agent.call("office_edit", plan=plan).succeeded().edit
    planted = change_by_hand(held, kind, chance)
    reply = agent.call("office_undo", edit=edit) if undoing else agent.call("office_edit", plan=plan)
    assert reply.ok or reply.code == ("CONFLICT" if undoing else "STALE_PLAN"), reply
    lost = planted - marks_in(app, held.now())
    return lost if lost or reply.ok else None


@pytest.mark.timeout(0)
@pytest.mark.parametrize("app", CHANGES)
def test_a_later_change_survives_or_the_call_is_refused(app, backend, hold, agent, request):
    chance, full = random.Random(f"{SEED} {app} {backend}"), request.config.getoption("--endurance")
    cases = [case for case in cases_of(app) if runs_on(backend, app, case)]
    kinds, faults, outcomes = list(CHANGES[app]), [], []
    if full:
        trials = [(case, kind, undoing) for case in cases for kind in kinds for undoing in (False, True)]
    else:
        chosen = covering(cases) if backend == "file" else chance.sample(cases, _QUICK_TRIALS_WHEN_OPEN)
        trials = [(case, chance.choice(kinds), chance.random() < 0.6) for case in chosen]
    for case, kind, undoing in trials:
        outcomes.append(lost := lost_marks(agent, hold, app, case, kind, undoing, chance))
        if lost:
            faults.append(f"{'undoing' if undoing else 'applying'} '{case.name}' loses a later {kind}")
    assert faults == []
    request.node.user_properties.append(("figures", f"{len(outcomes)} trials, {outcomes.count(None)} refused"))


@pytest.mark.parametrize("backend", ["file"])
@pytest.mark.parametrize("app", CHANGES)
def test_the_trials_cover_every_primitive(app, backend):
    primitives = {name for name, kind in app_named(app).operations.items() if issubclass(kind, Primitive)}
    # Saving changes no content.
    assert primitives - WITHOUT_A_CASE <= {op for case in covering(cases_of(app)) for op in case.primitives}
