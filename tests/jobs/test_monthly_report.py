"""A month's actuals go through a workbook into a report and a deck, as one transaction."""

import csv
import io
from datetime import datetime

import docx
import openpyxl
import pptx
import pypdfium2
import pytest
from docx.oxml.ns import qn
from lxml import etree

from office_mcp.selftest.projection.word.links import chart_values
from tests.jobs import monthly_report as fixture
from tests.jobs.launch_plan import build_launch_plan
from tests.support.packages import changed_parts, new_findings, parts_of
from tests.support.shared import SHARED

REVENUES = [1_100_000, 1_150_000, 1_200_000, 1_260_000]
MARCH = ["Mar 2027", "1,260,000", "880,000", "380,000"]


class Month:
    def __init__(self, agent, folder):
        self.agent = agent
        self.book = fixture.workbook(folder / "Monthly.xlsx")
        self.report = fixture.report(agent, folder / "Report.docx")
        self.deck = fixture.deck(folder / "Board.pptx")
        self.paths = self.book, self.report, self.deck
        (folder / "actuals.csv").write_text(fixture.ACTUALS, encoding="utf-8")
        self.actuals = list(csv.DictReader((folder / "actuals.csv").read_text(encoding="utf-8").splitlines()))

    def contents(self):
        return [path.read_bytes() for path in self.paths]

    def appending(self):
        rows = [
            {"Month": {"date": row["Month"]}, "Revenue": int(row["Revenue"]), "Costs": int(row["Costs"])}
            for row in self.actuals
        ]
        return [{"document": self.book, "op": "append_table_rows", "table": "Actuals", "rows": rows, "key": ["Month"]}]

    def binding(self):
        chart = {"op": "link_chart", "range": "Actuals", "columns": ["Month", "Revenue"], "name": "Trend"}
        report = [
            {"op": "link_figure", "find": "1,200,000", "paragraph": 2, "range": "Revenue"},
            {"op": "link_figure", "find": "+4.3%", "range": "Growth"},
            {"op": "link_figure", "find": "1.20m", "paragraph": 3, "range": "Summary!B1", "name": "Millions"},
            {"op": "link_table", "range": "Actuals"},
            chart,
        ]
        deck = [
            {"op": "link_figure", "slide": 1, "shape": "title", "find": "1.20m", "range": "Revenue"},
            {"op": "link_figure", "slide": 1, "shape": "body", "find": "1.20m", "occurrence": 1, "range": "Revenue"},
            {"op": "link_figure", "slide": 1, "find": "1.15m", "range": "Summary!B2", "name": "Prior"},
            {"op": "link_figure", "slide": 1, "find": "+4.3%", "range": "Growth"},
            chart | {"slide": 2},
        ]
        return [
            {"document": document, "workbook": self.book, **link}
            for document, links in ((self.report, report), (self.deck, deck))
            for link in links
        ]

    def refreshing(self):
        return [
            {"document": self.report, "op": "refresh_links", "track": True},
            {"document": self.deck, "op": "refresh_links"},
        ]

    def wording(self):
        return [{"document": self.report, "op": "replace_text", "find": "slowed", "replace": "resumed", "track": True}]

    def milestones(self, plan):
        tasks = [task for task in self.agent.read(plan, "tasks")["tasks"] if task["critical"]][1:]
        values = [[task["name"], f"{datetime.fromisoformat(task['finish']):%d %B}"] for task in tasks]
        return [{"document": self.deck, "op": "update_table", "slide": 3, "row": 2, "values": values}]

    def links(self, document, **options):
        return self.agent.read(document, "links", **options)


@pytest.fixture
def month(agent, folder):
    return Month(agent, folder)


def shown(element, without="w:del"):
    """With every tracked change accepted, or with `w:ins` rejected."""
    runs = [run for run in element.iter(qn("w:r")) if next(run.iterancestors(qn(without)), None) is None]
    return "".join(text.text for run in runs for text in run.iter(qn("w:t"), qn("w:delText")))


def styling(chart):
    root = etree.fromstring(chart.blob)
    etree.strip_elements(root, "{*}cat", "{*}val", "{*}externalData")
    # A reference may have its sheet's name in quotes or not.
    return [(each.tag, dict(each.attrib), (each.text or "").strip().replace("'", "")) for each in root.iter()]


def charts_of(report, deck):
    document = docx.Document(io.BytesIO(report))
    (id,) = document.element.xpath("//c:chart/@r:id")
    return document.part.rels[id].target_part, pptx.Presentation(io.BytesIO(deck)).slides[1].shapes[1].chart.part


def require_this_month(before, after):
    """The report and the deck, as other libraries read them."""
    document = docx.Document(io.BytesIO(after[0]))
    paragraphs = [paragraph._p for paragraph in document.paragraphs]
    assert list(map(shown, paragraphs[1:3])) == [
        "Revenue was 1,260,000 this month, a change of +5.0% on the month before.",
        "At 1.26m, it is the best month of the year. Growth resumed in the North.",
    ]
    received = [paragraph.text for paragraph in docx.Document(io.BytesIO(before[0])).paragraphs]
    assert [shown(each, without="w:ins") for each in paragraphs] == received
    assert [shown(run) for run in paragraphs[1].xpath(".//w:ins/w:r[w:rPr/w:b or w:rPr/w:rStyle]")] == ["1,260,000"]
    rows = document.tables[0]._tbl.tr_lst
    assert [list(map(shown, row.tc_lst)) for row in rows] == [*fixture.TABLE, MARCH]
    assert [bool(row.xpath("w:trPr/w:ins")) for row in rows] == [False] * 4 + [True]
    slide = pptx.Presentation(io.BytesIO(after[1])).slides[0]
    texts = ["Revenue reached 1.26m", "Revenue of 1.26m, up from 1.20m\nGrowth of +5.0%\nWe expect to hold 1.20m"]
    assert [shape.text for shape in slide.shapes] == texts
    for old, new in zip(charts_of(*before), charts_of(*after), strict=True):
        assert chart_values(new) == REVENUES * 2
        assert etree.fromstring(new.blob).findall(".//{*}cat//{*}v")[-1].text == "Mar 2027"
        assert styling(new) == styling(old)


def pdf_text(agent, path):
    agent.call("office_export", document=path, target=path.with_suffix(".pdf")).succeeded()
    return " ".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path.with_suffix(".pdf")))


def test_the_monthly_report(agent, month, folder):
    original, (book, report, deck) = month.contents(), month.paths
    milestones = month.milestones(build_launch_plan(agent, folder / "launch.xml"))
    operations = [*month.appending(), *month.binding(), *month.refreshing(), *month.wording(), *milestones]
    expect = [{"check": "links_current"}, {"check": "no_formula_errors"}]

    preview = agent.preview(None, *operations, expect=expect)
    assert month.contents() == original
    refreshed = [item for item in preview.data["changes"] if item["kind"] == "link_refreshed"]
    assert [(item["was"], item["now"]) for item in refreshed if item["type"] == "figure"][:3] == [
        ("1,200,000", "1,260,000"),
        ("+4.3%", "+5.0%"),
        ("1.20m", "1.26m"),
    ]

    (owner := folder / f"~${deck.name}").touch()
    assert agent.call("office_edit", plan=preview.plan).code == "DOCUMENT_LOCKED"
    assert month.contents() == original
    owner.unlink()

    receipt = agent.call("office_edit", plan=preview.plan).succeeded()
    assert receipt.head["app"] == "all" and receipt.data["changes"] == preview.data["changes"]
    applied = month.contents()
    assert agent.call("office_edit", plan=preview.plan).data["repeated"] and month.contents() == applied
    sheets = openpyxl.load_workbook(book, data_only=True)
    assert [cell.value for cell in sheets["Actuals"][5]] == [datetime(2027, 3, 1), 1_260_000, 880_000, 380_000]
    assert [cell.value for cell in sheets["Summary"]["B"]] == [1_260_000, 1_200_000, pytest.approx(0.05)]
    require_this_month(original[1:], applied[1:])
    assert [[cell.text for cell in row.cells] for row in pptx.Presentation(deck).slides[2].shapes[1].table.rows] == [
        ["Milestone", "Finish"],
        ["Design", "17 March"],
        ["Build", "07 April"],
        ["Launch", "13 April"],
    ]
    assert not [name for name in changed_parts(original[2], applied[2]) if "Master" in name or "theme" in name]
    if (SHARED / "schemas").exists():
        assert new_findings(None, applied[1]) == []
        assert [new_findings(*pair) for pair in zip(original, applied, strict=True)] == [[], [], []]

    tied = month.links(report)
    assert {link["state"] for link in tied["links"] + month.links(deck)["links"]} == {"current"}
    assert [(link["shows"], link["workbook"], link["cells"]) for link in tied["links"][:3]] == [
        ("1,260,000", str(book), "Summary!B1"),
        ("+5.0%", str(book), "Summary!B3"),
        ("1.26m", str(book), "Summary!B1"),
    ]
    assert [(each["context"], each["now"]) for each in tied["leftovers"]] == [
        ("The board should plan on the 1.20m that we have reached.", "1.26m")
    ]
    assert [each["context"] for each in month.links(report, show="labelled")["labelled"]] == [
        "For comparison, prior month: 1.20m."
    ]
    assert [each["context"][-23:] for each in month.links(deck)["leftovers"]] == ["We expect to hold 1.20m"]

    for path in (report, deck):
        text = pdf_text(agent, path)
        assert all(figure in text for figure in ("1,260,000", "1.26m", "+5.0%", "Mar 2027")), text

    again = agent.edit(None, *month.appending(), *month.refreshing(), *milestones)
    assert "link_refreshed" not in again.kinds("changes")
    assert list(map(parts_of, month.contents())) == list(map(parts_of, applied))

    agent.edit(book, {"op": "set_values", "range": "Actuals!B5", "values": [[1_261_000]]})
    stale = [[link["link"] for link in month.links(path, show="problems")["links"]] for path in (report, deck)]
    # 1.26m still holds, allowing for rounding.
    assert stale == [["Revenue", "Growth", "Actuals", "Trend"], ["Growth", "Trend"]]
    agent.undo(book)

    agent.undo(edit=receipt.edit)
    assert month.contents() == original


def test_the_same_with_all_three_open(agent, office, month):
    refresh_while_open(agent, month, [office.open(path) for path in month.paths], "addin")


def test_the_same_through_com(agent, com, month):
    refresh_while_open(agent, month, [com.open(path) for path in month.paths], "com")


def refresh_while_open(agent, month, panes, backend):
    original = [pane.export() for pane in panes]
    agent.edit(None, *month.binding())
    linked = [month.links(path)["links"] for path in month.paths[1:]]
    assert {link["state"] for links in linked for link in links} == {"current"}

    plan = agent.preview(None, *month.appending(), *month.refreshing(), *month.wording()).plan
    receipt = agent.call("office_edit", plan=plan).succeeded()
    assert receipt.head["backend"] == backend
    require_this_month(original[1:], [pane.export() for pane in panes[1:]])
    assert [month.links(path)["counts"]["current"] for path in month.paths[1:]] == [5, 5]

    agent.undo(month.deck)
    assert [month.links(path)["links"] for path in month.paths[1:]] == linked
    assert openpyxl.load_workbook(io.BytesIO(panes[0].export()))["Actuals"].max_row == 4
    assert agent.read(month.report, "changes")["changes"] == []


def test_the_month_starts_from_unlinked_documents_and_names_no_figure(agent, month):
    def unsettled(path):
        found = agent.read(path, "tie_out", workbook=str(month.book), states=["differs", "ambiguous", "unmatched"])
        return [(each["text"], each["context"][:9]) for each in found["figures"]]

    blocks = [each for each in month.binding() if each["op"] != "link_figure"]
    figures = [{"document": path, "op": "link_figures", "workbook": month.book} for path in (month.report, month.deck)]
    agent.edit(None, *blocks, *figures, *month.appending(), *month.refreshing(), expect=[{"check": "links_current"}])
    paragraphs = [shown(each._p) for each in docx.Document(month.report).paragraphs]
    assert paragraphs[1] == "Revenue was 1,260,000 this month, a change of +5.0% on the month before."
    assert paragraphs[-1] == "For comparison, prior month: 1.20m."
    body = pptx.Presentation(month.deck).slides[0].placeholders[1].text
    assert body == "Revenue of 1.26m, up from 1.20m\nGrowth of +5.0%\nWe expect to hold 1.20m"
    # The sentences that do not say what their figure is are left, and listed.
    assert unsettled(month.report) == [("1.20m", "At 1.20m,"), ("1.20m", "The board")]
    assert [text for text, _ in unsettled(month.deck)] == ["1.20m"]
