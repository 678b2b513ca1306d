"""Chart options in open documents: what the conformance cases' projection does not show."""

import io
import zipfile

from lxml import etree

ROWS = [["", "Revenue", "Margin"], ["Q1", 1200, 0.21], ["Q2", 1350, 0.24], ["Q3", 1280, 0.22], ["Q4", 1400, 0.2]]
LINE = {"name": "Margin", "kind": "line", "axis": "secondary"}


def test_an_open_workbook_gets_readable_labels_and_a_deleted_combination_comes_back(agent, office, folder):
    path = agent.create(folder / "book.xlsx")
    both = {"op": "add_chart", "name": "Both", "kind": "column", "data": "A1:C5", "series": [LINE]}
    agent.edit(path, {"op": "set_values", "range": "A1", "values": ROWS}, both | {"secondary_axis": {"max": 1}})
    pane = office.open(path)
    slices = [{"point": point, "color": "#101040"} for point in (1, 2, 3)] + [{"point": 4, "color": "accent4"}]
    ring = {"op": "add_chart", "name": "Ring", "kind": "doughnut", "data": "A1:B5", "series": [{"points": slices}]}
    assert "theme_color_fixed" in agent.edit(path, ring).kinds("warnings")
    with zipfile.ZipFile(io.BytesIO(pane.export())) as package:
        labels = etree.fromstring(package.read("xl/charts/chart2.xml")).find(".//{*}ser/{*}dLbls")
    assert labels.find("{*}txPr//{*}srgbClr").get("val") == "FFFFFF"
    assert [(each[0].get("val"), each.find(".//{*}srgbClr").get("val")) for each in labels.iterfind("{*}dLbl")] == [
        ("3", "000000")
    ]

    agent.edit(path, {"op": "delete_chart", "chart": "Both"})
    agent.undo(path)
    (back,) = [each for each in agent.read(path, "charts")["charts"] if each["name"] == "Both"]
    assert LINE.items() <= back["series"][1].items() and back["secondary_axis"]["max"] == 1


def test_options_reach_an_open_deck_and_an_open_document(agent, office, com, folder):
    series = [{"name": name, "values": [row[at] for row in ROWS[1:]]} for at, name in enumerate(ROWS[0]) if name]
    chart = {"categories": [row[0] for row in ROWS[1:]], "series": series, "alt_text": "x"}
    deck, report = agent.create(folder / "deck.pptx"), agent.create(folder / "report.docx")
    agent.edit(deck, {"op": "add_slide", "layout": "Blank"}, {"op": "add_chart", "slide": 1, **chart})
    agent.edit(report, {"op": "insert_chart", **chart})
    com.open(deck)
    office.open(report)
    for path, backend, where in ((deck, "com", {"slide": 1}), (report, "addin", {})):
        assert agent.edit(path, {"op": "update_chart", **where, "series": [LINE]}).head["backend"] == backend
        assert LINE.items() <= agent.read(path, "charts")["charts"][0]["series"][1].items()
        agent.undo(path)
        assert agent.read(path, "charts")["charts"][0]["series"] == series
