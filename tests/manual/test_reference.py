"""The example of every operation, view and check, each on a new copy of its app's sample."""

import json
import re
import shutil

import pytest

from office_mcp.model.app import APP_NAMES
from tests.jobs.monthly_report import TABLE
from tests.manual.samples import FOR_APP, examples_of
from tests.support.shared import shared_path


def op(name, /, **arguments):
    return {"op": name, **arguments}


def each(names, *steps):
    return dict.fromkeys(names.split(), steps)


_BACKUP = each("pin_backup unpin_backup restore_backup restore_cells", "create_backup")
_BACKUP["delete_backup"] = "create_backup", "unpin_backup"
_COMMENT = each("delete_comment reply_to_comment resolve_comment", "add_comment")
_FEBRUARY = "register_template", "add_sheet_from_template"
_MONTHS = (op("copy_sheet", sheet="January", name=name) for name in ("February", "March", "April"))
FIRST = {
    "excel": {
        **_BACKUP,
        **_COMMENT,
        **each("add_sheet_from_template unregister_template", "register_template"),
        **each("clear_template_inputs repair_from_template template_check matches_template", *_FEBRUARY),
        **each("copy_formats formats", *_MONTHS),
        "add_sheet": [op("delete_sheet", sheet="Summary")],
        "cell_equals": ["set_formulas", op("set_values", range="Growth", values=[[0.1]])],
        "compare": ["create_backup"],
        "create_table": ["convert_table_to_range"],
        "delete_image": ["add_image"],
        "delete_name": [op("clear_range", range="Model!B2:F2")],
        "delete_note": ["set_note"],
        **each("format_shape delete_shape", "add_shape"),
        "delete_style": ["define_style"],
        **each("add_slicer delete_pivot_table update_pivot_table", "add_pivot_table"),
        **each("delete_slicer update_slicer", "add_pivot_table", "add_slicer"),
        "add_data_table": [op("set_formulas", range="Inputs!H1", formulas=[[None, "=Valuation!B1"], [0.02, None]])],
        "rename_sheet": [op("rename_sheet", sheet="Inputs", name="Assumptions")],
        "split_column": [op("set_values", range="People!A1", values=[["Name", "Age"], ["Lee, Ann", 40]])],
        "unlock_region": ["lock_region"],
    },
    "word": {
        **_BACKUP,
        **_COMMENT,
        **each(
            "accept_changes reject_changes", op("insert_paragraphs", text="Ours", track=True, author="Counterparty")
        ),
        "delete_bookmark": ["add_bookmark"],
        "delete_section_break": ["insert_break"],
        "set_content_control": ["insert_content_control"],
        "text_occurs": [op("replace_text", find="Supplier", replace="Provider", all=True)],
        "unlink": ["link_figure"],
    },
    "powerpoint": {
        **_BACKUP,
        **each("link_chart update_chart", "add_chart"),
        **each("link_table update_table format_cells merge_cells table", op("add_table", slide=3, values=TABLE)),
        "replace_font": [op("format_shape", slide=1, shape="title", font="Comic Sans MS")],
        "split_cell": [op("add_table", slide=3, values=TABLE), "merge_cells"],
        "compare": ["create_backup"],
        **each("delete_comment reply_to_comment resolve_comment", op("add_comment", slide=1, text="Source?")),
        **each("delete_section rename_section", "add_section"),
        "delete_animation": ["add_animation"],
        "delete_shape": ["change_layout"],
        "replace_image": ["add_image"],
        "fill_template": [op("set_text", slide=1, shape="title", text="For {{client.name}}")],
        "ungroup_shapes": ["group_shapes"],
        "unlink": ["link_figure"],
    },
    "project": {
        **_BACKUP,
        "compare": ["create_backup"],
        **each("earned_value variance", "save_baseline"),
        "add_resources": ["delete_resources"],
        "add_tasks": [op("delete_tasks", tasks=["Build"])],
        "delete_calendar": ["add_calendar"],
        "delete_calendar_exception": ["add_calendar_exception"],
        "indent_tasks": ["unlink_tasks", op("add_tasks", tasks=[{"name": "Test"}])],
    },
}
"""What an example needs that the sample lacks: operations, or other examples by name."""

ONLY_OPEN = {"selection", "open_plan", "close_plan", "save_plan_as", "refresh_connections"}
MADE_UP_IDS = {"backups": r"(backup|edit)-[0-9a-f]{12}", "comments": "1A2B3C4D", "changes": "5d41402a"}
"""By the view that lists the real one."""


def with_real_ids(agent, document, example):
    text = json.dumps(example)
    for view, made_up in MADE_UP_IDS.items():
        if re.search(made_up, text):
            text = re.sub(made_up, agent.read(document, view)[view][0]["id"], text)
    return json.loads(text)


def attempt(agent, document, kind, example):
    if kind == "view":
        return agent.call("office_read", document=document, **example)
    operations, expect = ([op("save")], [example]) if kind == "check" else ([example], [])
    return agent.call("office_edit", document=document, operations=operations, expect=expect)


@pytest.mark.parametrize("app", APP_NAMES)
def test_every_example_runs_on_a_file(agent, folder, app):
    examples, refused = examples_of(app), {}
    for (kind, name), example in examples.items():
        if name in ONLY_OPEN:
            continue
        document = shutil.copyfile(folder / FOR_APP[app], folder / f"{kind} {name} {FOR_APP[app]}")
        for step in FIRST[app].get(name, ()):
            operation = examples["operation", step] if isinstance(step, str) else step
            agent.edit(document, with_real_ids(agent, document, operation))
        if not (reply := attempt(agent, document, kind, with_real_ids(agent, document, example))).ok:
            refused[name] = reply.message
    assert not refused, f"Correct the example, or give it what it needs in samples.py or FIRST: {refused}"


@pytest.mark.parametrize("app", ["excel", "word", "powerpoint"])
def test_the_selection_is_read_from_an_open_document(agent, com, folder, app):
    com.open(document := folder / FOR_APP[app])
    attempt(agent, document, "view", examples_of(app)["view", "selection"]).succeeded()


def test_the_examples_that_need_project_itself(agent, com, folder):
    shared_path("schemas/com-object-model.json")
    examples = examples_of("project")
    com.start_project().new(folder / "first.mpp")
    for name in ("level_resources", "save_plan_as", "close_plan"):
        agent.edit("project", examples["operation", name])
    agent.edit(folder / "launch.mpp", examples["operation", "open_plan"])
