"""What is particular to presentation in an open workbook."""

from office_mcp.selftest.cases.excel.builders import op
from office_mcp.selftest.projection import project
from tests.hosts.profiles import PERPETUAL


def test_a_click_does_not_stop_an_undo_and_an_old_excel_warns_of_lost_fonts(agent, office, folder):
    runs = [{"text": "Acme", "bold": True}, {"text": " Ltd"}]
    agent.edit(
        path := agent.create(folder / "book.xlsx"),
        op("add_sheet", name="Report"),
        op("set_rich_text", cell="A1", runs=runs),
    )
    pane = office.open(path, PERPETUAL)
    agent.edit(path, op("set_page", sheet="Report", orientation="landscape", footer="{page}"))
    assert pane.application.transfers == 0
    viewing = agent.edit(path, op("set_sheet_view", sheet="Report", gridlines=False, active_cell="C3"))
    assert pane.document.active.name == "Sheet1"
    pane.document.worksheets.get_item("Report").get_range("F9").select()
    agent.undo(edit=viewing.edit)
    assert project("excel", pane.export())["grid"]["Report"] == [True, True]
    assert agent.refused(path, op("set_rich_text", cell="B1", runs=runs)).code == "UNSUPPORTED_OPERATION"
    replacing = agent.edit(path, op("replace_text", range="Sheet1!A1", find="Acme", replace="Apex"))
    assert "text_formatting_lost" in replacing.kinds("warnings")
