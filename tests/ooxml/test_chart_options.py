"""Chart options through a client, judged by the ISO schemas, python-pptx, openpyxl and the files' own markup."""

import io
import itertools
import zipfile
from typing import get_args

import openpyxl
import pptx
from lxml import etree
from openpyxl.worksheet.table import Table

from office_mcp.model.chart_options import Labels
from tests.support.packages import changed_parts, new_findings

QUARTERS = ["Q1", "Q2", "Q3"]
REVENUE = {"name": "Revenue", "values": [1200, 1350, 1280]}
MARGIN = {"name": "Margin", "values": [0.21, 0.24, 0.22]}
COMBINATION = {
    "series": [
        REVENUE | {"color": "#1F3864", "points": [{"point": 3, "color": "accent3"}]},
        MARGIN
        | {"kind": "line", "axis": "secondary", "marker": {"shape": "diamond", "size": 8}, "line": {"style": "dash"}}
        | {"error_bars": {"kind": "percent", "amount": 5, "direction": "plus"}}
        | {"trendline": {"kind": "polynomial", "order": 2, "color": "#777777"}},
    ],
    "value_axis": {"min": 1000, "max": 1500, "major_unit": 100, "gridlines": "both"},
    "secondary_axis": {"number_format": "0%", "title": "Margin", "scale": "log"},
    "gap_width": 40,
}
# From [MS-OI29500], on dLblPos.
ALLOWED_POSITIONS = {
    **dict.fromkeys(("column", "bar"), frozenset({"ctr", "inEnd", "inBase", "outEnd"})),
    **dict.fromkeys(("stacked_column", "percent_bar"), frozenset({"ctr", "inEnd", "inBase"})),
    **dict.fromkeys(("line", "scatter"), frozenset({"ctr", "l", "r", "t", "b"})),
    "pie": {"ctr", "inEnd", "outEnd", "bestFit"},
    **dict.fromkeys(("area", "doughnut", "radar"), frozenset()),
}


def charts_in(path):
    with zipfile.ZipFile(path) as package:
        names = sorted(
            (name for name in package.namelist() if "/charts/chart" in name and name.endswith(".xml")),
            key=lambda name: (len(name), name),
        )
        return [etree.fromstring(package.read(name)) for name in names]


def deck_with(agent, folder, *charts):
    path = agent.create(folder / "deck.pptx")
    for slide, chart in enumerate(charts, 1):
        added = {"op": "add_chart", "slide": slide, "alt_text": "x", "categories": QUARTERS, **chart}
        agent.edit(path, {"op": "add_slide", "layout": "Blank"}, added)
    return path


def update(slide=1, **arguments):
    return {"op": "update_chart", "slide": slide, **arguments}


def test_one_set_of_options_gives_the_same_chart_in_each_app_and_reads_back(agent, folder):
    book, report, deck = (agent.create(folder / name) for name in ("a.xlsx", "a.docx", "a.pptx"))
    starts = {path: path.read_bytes() for path in (book, report, deck)}
    rows = [["", "Revenue", "Margin"], *zip(QUARTERS, REVENUE["values"], MARGIN["values"], strict=True)]
    looks = [{name: value for name, value in each.items() if name != "values"} for each in COMBINATION["series"]]
    on_sheet = {"op": "add_chart", "kind": "column", "data": "A1:C4", **COMBINATION, "series": looks}
    agent.edit(book, {"op": "set_values", "range": "A1", "values": rows}, on_sheet)
    agent.edit(report, {"op": "insert_chart", "categories": QUARTERS, **COMBINATION})
    on_slide = {"op": "add_chart", "slide": 1, "categories": QUARTERS, **COMBINATION}
    receipt = agent.edit(deck, {"op": "add_slide", "layout": "Blank"}, on_slide)
    assert receipt.data["changes"][-1]["options"]["series"][1]["axis"] == "secondary"
    for path, start in starts.items():
        assert new_findings(start, path.read_bytes()) == []
        (chart,) = agent.read(path, "charts")["charts"]
        for name in ("value_axis", "secondary_axis", "gap_width"):
            assert chart[name] == COMBINATION[name]
        assert all(look.items() <= found.items() for look, found in zip(looks, chart["series"], strict=True))
    bars, line = openpyxl.load_workbook(book).active._charts[0]._charts
    assert (bars.y_axis.scaling.min, bars.gapWidth, bars.ser[0].spPr.solidFill.srgbClr) == (1000, 40, "1F3864")
    assert (line.y_axis.crosses, line.y_axis.scaling.logBase, line.x_axis.delete) == ("max", 10, True)
    assert (line.ser[0].trendline.trendlineType, line.ser[0].errBars.val) == ("poly", 5)
    assert [type(plot).__name__ for plot in pptx.Presentation(deck).slides[0].shapes[0].chart.plots] == [
        "BarPlot",
        "LinePlot",
    ]

    # What the view gives is what update_chart takes, and changes nothing.
    (shown,) = agent.read(deck, "charts")["charts"]
    agent.edit(deck, update(**{name: shown[name] for name in ("categories", *COMBINATION)}))
    assert agent.read(deck, "charts")["charts"] == [shown]


def test_an_option_changes_nothing_else_and_can_be_undone_after_later_work(agent, folder):
    book = agent.create(folder / "book.xlsx")
    rows = [["", "Revenue", "Margin"], *zip(QUARTERS, REVENUE["values"], MARGIN["values"], strict=True)]
    agent.edit(
        book,
        {"op": "set_values", "range": "A1", "values": rows},
        {"op": "add_chart", "kind": "column", "data": "A1:C4"},
    )
    before, plain = book.read_bytes(), agent.read(book, "charts")["charts"]
    line = {"name": "margin", "kind": "line", "axis": "secondary", "color": "red", "labels": {"position": "below"}}
    edit = agent.edit(
        book, {"op": "update_chart", "chart": "Chart 1", "series": [line], "value_axis": {"max": 2000}}
    ).edit
    assert changed_parts(before, book.read_bytes()) == {"xl/charts/chart1.xml"}
    agent.edit(book, {"op": "set_values", "range": "H20", "values": [["later"]]})
    agent.edit(book, {"op": "update_chart", "chart": "Chart 1", "value_axis": {"max": 3000}})
    assert agent.call("office_undo", edit=edit).code == "CONFLICT"
    agent.undo(book)
    agent.undo(edit=edit)
    assert agent.read(book, "charts")["charts"] == plain
    assert len(list(charts_in(book)[0].iter("{*}valAx", "{*}catAx"))) == 2


def test_labels_stand_only_where_their_kind_allows_whatever_the_chart_was_before(agent, folder):
    styled = REVENUE | {
        "labels": {"position": "outside_end"},
        "trendline": {},
        "error_bars": {"kind": "standard_error"},
    }
    path = deck_with(agent, folder, {"categories": [1, 2, 3], "series": [styled], "value_title": "EUR"})
    start, names = path.read_bytes(), get_args(get_args(Labels.model_fields["position"].annotation)[0])
    for kind, allowed in ALLOWED_POSITIONS.items():
        agent.edit(path, update(type=kind))
        (chart,) = charts_in(path)
        assert {each.get("val") for each in chart.iter("{*}dLblPos")} <= allowed
        assert (chart.find(".//{*}trendline") is not None) == (kind in ("column", "bar"))
        previews = [
            agent.call("office_preview", document=str(path), operations=[update(labels={"position": name})])
            for name in names
        ]
        assert sum(reply.code is None for reply in previews) == len(allowed)
        assert new_findings(start, path.read_bytes()) == []
        assert list(pptx.Presentation(path).slides[0].shapes[0].chart.series[0].values) == REVENUE["values"]


def inks(series):
    """The colour of the series' labels, and of those of single points."""
    labels = series.find("{*}dLbls")
    own = {
        each.find("{*}idx").get("val"): each.find(".//{*}defRPr/*/*").get("val") for each in labels.iterfind("{*}dLbl")
    }
    return next((each.get("val") for each in labels.iterfind("{*}txPr//{*}defRPr/*/*")), None), own


def test_labels_can_be_read_on_their_fill_also_after_it_changes(agent, folder):
    slices = [{"point": point, "color": colour} for point, colour in enumerate(("#101040", "#FFF2CC", "#202020"), 1)]
    stacked = [REVENUE | {"color": "#101040"}, MARGIN | {"color": "#FFF2CC"}]
    path = deck_with(
        agent,
        folder,
        {"type": "doughnut", "series": [REVENUE | {"points": slices}]},
        {"type": "stacked_column", "series": stacked, "data_labels": True},
        {"type": "funnel", "series": [REVENUE | {"color": "#101040", "points": slices[1:2]}]},
    )
    doughnut, columns, funnel = charts_in(path)
    assert [inks(each) for each in doughnut.iter("{*}ser")] == [("bg1", {"1": "tx1"})]
    assert [inks(each) for each in columns.iter("{*}ser")] == [("bg1", {}), ("tx1", {})]
    assert [each.get("val") for each in funnel.iterfind(".//{*}dataLabels//{*}defRPr/*/*")] == ["bg1", "tx1"]
    chosen = {"name": "Margin", "labels": {"color": "#C00000"}}
    agent.edit(path, update(2, series=[{"name": "Revenue", "color": "white"}, chosen]))
    agent.edit(path, update(2, series=[{"name": "Margin", "color": "black"}]))
    assert [inks(each) for each in charts_in(path)[1].iter("{*}ser")] == [("tx1", {}), ("C00000", {})]
    agent.edit(path, update(1, type="column", labels={"position": "outside_end"}))
    assert not list(charts_in(path)[0].iterfind(".//{*}dLbls//{*}defRPr/*"))


def test_an_option_that_the_chart_lacks_is_refused_with_its_name(agent, folder):
    path = deck_with(
        agent, folder, {"series": [REVENUE, MARGIN]}, {"type": "histogram", "series": [REVENUE], "categories": None}
    )

    def series(name="Margin", **look):
        return update(series=[{"name": name, **look}])

    before, refusals = (
        path.read_bytes(),
        {
            "no such series": series("Margn", color="red"),
            "no `marker`": series(marker={}),
            "has 3": series(points=[{"point": 4, "color": "red"}]),
            "stacked and unstacked": series(kind="stacked_column"),
            "below the series' 3 points": series(trendline={"kind": "moving_average", "period": 3}),
            "can show only": series(labels={"content": ["percent"]}),
            "must stay on the primary": update(series=[{"axis": "secondary"}, {"axis": "secondary"}]),
            "no name or no values": update(series=[REVENUE, {"name": "Margin", "color": "red"}]),
            "no `secondary_axis`": update(secondary_axis={"max": 1}),
            "below its `max`": update(value_axis={"min": 5, "max": 5}),
            "above zero": update(value_axis={"scale": "log", "min": 0}),
            "over 500 steps": update(value_axis={"major_unit": 0.5}),
            "no `min`": update(category_axis={"min": 1}),
            "needs categories that are dates": update(category_axis={"scale": "date"}),
            "has `bins`": update(bins={"count": 3}),
            "one series": update(type="pie"),
            "cannot become": update(type="funnel"),
            "no `scale`": update(2, value_axis={"scale": "log"}),
            "over 1000 bins": update(2, bins={"width": 0.01}),
        },
    )
    for words, operation in refusals.items():
        assert words in agent.refused(path, operation).head["error"]["message"]
    assert agent.preview(path, update(value_axis={"max": 1300})).kinds("warnings") == ["values_off_axis"]
    assert path.read_bytes() == before


def embedded(path):
    part = pptx.Presentation(path).slides[0].shapes[0].chart.part.chart_workbook.xlsx_part
    return part.blob


def edit_embedded(path, change):
    deck = pptx.Presentation(path)
    part = deck.slides[0].shapes[0].chart.part.chart_workbook.xlsx_part
    change(book := openpyxl.load_workbook(io.BytesIO(part.blob)))
    book.save(saved := io.BytesIO())
    part.blob = saved.getvalue()
    deck.save(path)


def test_new_data_keeps_the_rest_of_the_embedded_workbook(agent, folder):
    def add_workings(book):
        book.active["A1"], book.active["H9"] = " ", "Source: ledger"
        book.active.add_table(Table(displayName="Table1", ref="A1:B4"))
        book.create_sheet("Workings")["A1"] = "=Sheet1!B2*2"

    path = deck_with(agent, folder, {"categories": ["Old client", "Q2", "Q3"], "series": [REVENUE]})
    edit_embedded(path, add_workings)
    before = embedded(path)
    agent.edit(path, update(series=[{"name": "Revenue", "color": "red"}]))
    assert embedded(path) == before

    longer = [{"name": "Sales", "values": [1, 2, 3, 4]}, {"name": "Cost", "values": [5, None, 7, 8]}]
    assert agent.edit(path, update(categories=[*QUARTERS, "Q4"], series=longer)).kinds("warnings") == []
    book = openpyxl.load_workbook(io.BytesIO(embedded(path)))
    expected = [(" ", "Sales", "Cost"), ("Q1", 1, 5), ("Q2", 2, None), ("Q3", 3, 7), ("Q4", 4, 8)]
    assert list(book["Sheet1"].iter_rows(max_row=5, max_col=3, values_only=True)) == expected
    assert (book["Sheet1"]["H9"].value, book["Workings"]["A1"].value) == ("Source: ledger", "=Sheet1!B2*2")
    table = book["Sheet1"].tables["Table1"]
    assert (table.ref, table.column_names) == ("A1:C5", [" ", "Sales", "Cost"])
    assert new_findings(before, embedded(path)) == []
    with zipfile.ZipFile(io.BytesIO(embedded(path))) as parts:
        assert not any(b"Old client" in parts.read(name) for name in parts.namelist())

    # A formula among the chart's own cells is not overwritten.
    edit_embedded(path, lambda book: book["Sheet1"].cell(2, 3, "=B2*5"))
    assert agent.edit(path, update(series=longer[:1])).kinds("warnings") == ["chart_data_moved"]
    assert agent.edit(path, update(series=[longer[0] | {"values": [9, 9, 9, 9]}])).kinds("warnings") == []
    book = openpyxl.load_workbook(io.BytesIO(embedded(path)))
    assert book.sheetnames == ["Sheet1", "Workings", "ChartData1"] and book["Sheet1"]["C2"].value == "=B2*5"
    assert [cell.value for cell in book["ChartData1"]["B"]] == ["Sales", *itertools.repeat(9, 4)]
    assert charts_in(path)[0].findtext(".//{*}val//{*}f") == "ChartData1!$B$2:$B$5"


def test_the_newer_kinds_follow_their_cells_and_take_new_data(agent, folder):
    book = agent.create(folder / "book.xlsx")
    rows = [["Group", "Item", "Cost", "Staff"], ["Fixed", "Rent", 5, 1], [None, "IT", 3, 2], ["Other", "Travel", 1, 3]]
    kinds = {"treemap": "A1:C4", "funnel": "B1:C4", "pareto": "B1:C4", "box": "C1:D4", "histogram": "B1:C4"}
    charts = [{"op": "add_chart", "kind": kind, "name": kind, "data": data} for kind, data in kinds.items()]
    start = book.read_bytes()
    agent.edit(book, {"op": "set_values", "range": "A1", "values": rows}, *charts)
    agent.edit(
        book,
        {"op": "insert_rows", "sheet": "Sheet1", "at": 1},
        {"op": "set_values", "range": "C3", "values": [[50]]},
        {"op": "update_chart", "chart": "box", "data": "C2:C5", "labels": {"position": "left"}},
        {"op": "update_chart", "chart": "histogram", "bins": {"width": 10}, "series": [{"color": "accent2"}]},
    )
    assert new_findings(start, book.read_bytes()) == []
    treemap, _, pareto, box, histogram = stored = charts_in(book)
    assert [each.findtext(".//{*}numDim//{*}pt") for each in stored] == ["50"] * len(kinds)
    assert [[point.text for point in level] for level in treemap.iterfind(".//{*}strDim/{*}lvl")] == [
        ["Rent", "IT", "Travel"],
        ["Fixed", "Fixed", "Other"],
    ]
    assert pareto.find(".//{*}aggregation") is not None and len(box.findall(".//{*}series")) == 1
    assert histogram.find(".//{*}binSize").get("val") == "10" and histogram.find(".//{*}strDim") is None
    used = {each.text for chart in stored for each in chart.iter("{*}f")}
    assert set(openpyxl.load_workbook(book).defined_names) == used
    with zipfile.ZipFile(book) as package:
        assert package.read("xl/drawings/drawing1.xml").count(b'Requires="cx2"') == 1
    assert [each["kind"] for each in agent.read(book, "charts")["charts"]] == list(kinds)


def test_a_series_without_line_or_markers_keeps_its_colour_until_it_is_shown(agent, folder):
    path, hidden = agent.create(folder / "book.xlsx"), {"line": {"style": "none"}, "marker": {"shape": "none"}}
    data = {"op": "set_values", "range": "A1", "values": [["Quarter", "Sales"], ["Q1", 1], ["Q2", 2]]}
    agent.edit(path, data, {"op": "add_chart", "kind": "line", "data": "A1:B3", "name": "Trend"})
    for look in (hidden | {"color": "#112233"}, {"color": "#AA0000"}, {"line": {"style": "solid"}}):
        agent.edit(path, {"op": "update_chart", "chart": "Trend", "series": [{"name": "Sales"} | look]})
    assert charts_in(path)[0].find(".//{*}ser/{*}spPr/{*}ln/{*}solidFill/*").get("val") == "AA0000"
