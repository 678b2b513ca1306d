"""Primavera's files are read, and never written."""

import pytest

from tests.project.plans import dates, update
from tests.support.pictures import export

TABLES = {
    "PROJECT": ["proj_id|export_flag|proj_short_name|plan_start_date", "1|Y|Depot|2027-03-01 08:00"],
    "PROJWBS": ["wbs_id|proj_id|seq_num|proj_node_flag|wbs_short_name|wbs_name", "10|1|1|Y|Depot|Depot"],
    "TASK": [
        "task_id|proj_id|wbs_id|task_code|task_name|task_type|status_code|target_drtn_hr_cnt|remain_drtn_hr_cnt"
        "|target_start_date|target_end_date",
        "21|1|10|A100|Démolition|TT_Task|TK_NotStart|40|40|2027-03-01 08:00|2027-03-05 17:00",
        "22|1|10|A110|Build|TT_Task|TK_NotStart|16|16|2027-03-08 08:00|2027-03-09 17:00",
    ],
    "TASKPRED": ["task_pred_id|task_id|pred_task_id|proj_id|pred_proj_id|pred_type|lag_hr_cnt", "1|22|21|1|1|PR_FS|0"],
}
P6_XML = """<?xml version="1.0" encoding="UTF-8"?>
<APIBusinessObjects xmlns="http://xmlns.oracle.com/Primavera/P6/V8.3/API/BusinessObjects"><Project>
<Id>Depot</Id><Name>Depot</Name><ObjectId>1</ObjectId><PlannedStartDate>2027-03-01T08:00:00</PlannedStartDate>
<Activity><Id>A100</Id><Name>Démolition</Name><ObjectId>21</ObjectId><PlannedDuration>40</PlannedDuration>
<StartDate>2027-03-01T08:00:00</StartDate><FinishDate>2027-03-05T17:00:00</FinishDate><Status>Not Started</Status>
<AtCompletionDuration>40</AtCompletionDuration><RemainingDuration>40</RemainingDuration>
<Type>Task Dependent</Type></Activity></Project></APIBusinessObjects>"""


def xer(tables):
    lines = ["ERMHDR|8.4|2027-02-01|Project|admin|admin|db|Project Management|USD"]
    for name, (fields, *rows) in tables.items():
        lines += [f"%T|{name}", f"%F|{fields}", *(f"%R|{row}" for row in rows)]
    return "\r\n".join([*lines, "%E", ""]).replace("|", "\t")


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.xer", xer(TABLES).encode("cp1252")), ("b.XER", xer(TABLES).encode("utf-8-sig")), ("c.xml", P6_XML.encode())],
    ids=["windows-1252", "utf-8", "xml"],
)
def test_a_primavera_file_is_read_and_only_a_copy_is_edited(agent, folder, name, content):
    (path := folder / name).write_bytes(content)
    [task] = agent.read(path, "tasks", tasks=["Démolition"], fields=["text1", "duration", "finish"])["tasks"]
    assert (task["text1"], task["duration"], task["finish"]) == ("A100", "5d", "2027-03-05T17:00:00")
    longer = update("Démolition", duration="6d")
    refusal = agent.call("office_edit", document=path, operations=[longer])
    assert refusal.code == "UNSUPPORTED_OPERATION" and path.read_bytes() == content
    copy = folder / "copy.xml"
    assert export(agent, path, copy).kinds("warnings") == ["not_exported"]
    agent.edit(copy, longer)
    assert dates(copy)["Démolition"] == "03-01 08 / 03-08 17"


def test_part_of_a_file_is_not_passed_off_as_the_whole(agent, folder):
    several = xer(TABLES | {"PROJECT": [*TABLES["PROJECT"], "2|Y|Yard|2027-03-01 08:00"]})
    for text, code in ((several, "UNSUPPORTED_OPERATION"), (xer(TABLES)[:-150], "DOCUMENT_UNREADABLE")):
        (folder / "plan.xer").write_bytes(text.encode())
        assert agent.call("office_read", document=folder / "plan.xer", view="overview").code == code
