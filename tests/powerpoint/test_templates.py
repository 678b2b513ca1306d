import io
import zipfile

import openpyxl
import pptx
import pytest
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Pt

from tests.powerpoint.decks import add_sections, comment_on, on, seen, titled

BOX = Pt(50), Pt(300), Pt(400), Pt(100)
ITEMS = [{"service": "Support", "price": 1200}, {"service": "{{year}}", "price": None}]
VALUES = {"client": {"name": "Harbour & Co"}, "year": 2026, "hint": "Type {{year}}\nhere", "items": ITEMS, "spare": 1}


def fill(**arguments):
    return {"op": "fill_template", "values": VALUES, **arguments}


def proposal(deck):
    first, second = deck.slides
    paragraph = first.placeholders[1].text_frame.paragraphs[0]
    paragraph.text = "For "
    for text in ("{{ Client.", "name }}"):
        (run := paragraph.add_run()).text, run.font.bold = text, True
    paragraph.add_run().text = " by {{author}}"
    first.notes_slide.notes_text_frame.text = "{{hint}} in {{year}}"
    table = second.shapes.add_table(3, 2, *BOX).table
    texts = "Service", "Price {{year}}", "{{items.service}}", "{{items.price}}", "Total", "1,200"
    for cell, text in zip(table.iter_cells(), texts, strict=True):
        cell.text = text
    data = CategoryChartData()
    data.categories = ["Last year", "FY {{year}}"]
    data.add_series("{{client.name}}", (1, 2))
    first.shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, *BOX, data)
    footer = next(each for each in deck.slide_master.placeholders if each.name.startswith("Footer"))
    footer.text = "© {{year}}"


@pytest.mark.parametrize("backend", ["file", "com", "office"])
def test_every_place_is_filled_once_and_undone(request, folder, backend):
    source = path = titled(folder / "offer.pptx", "Offer {{year}}", "Prices", change=proposal)
    if backend != "file":
        source = request.getfixturevalue(backend).open(path)
    agent, before = request.getfixturevalue("agent"), seen(source)
    assert agent.preview(path, fill()).data["changes"][0]["rows"] == 2 and seen(source) == before
    warnings = {each["kind"]: each for each in agent.edit(path, fill()).data["warnings"]}
    left = [(each["name"], each["place"]) for each in warnings["left_unfilled"]["places"]]
    # A pane cannot change masters.
    assert left == [("author", "shapes"), *([("year", "masters")] if backend == "office" else [])]
    assert warnings["values_not_used"]["names"] == ["spare"]

    deck = pptx.Presentation(path if backend == "file" else io.BytesIO(source.export()))
    first, second = deck.slides
    runs = first.placeholders[1].text_frame.paragraphs[0].runs
    assert first.shapes.title.text == "Offer 2026"
    assert [(run.text, bool(run.font.bold)) for run in runs] == [
        ("For ", False),
        ("Harbour & Co", True),
        (" by {{author}}", False),
    ]
    assert first.notes_slide.notes_text_frame.text == "Type {{year}}\vhere in 2026"
    assert [[cell.text for cell in row.cells] for row in second.shapes[2].table.rows] == [
        ["Service", "Price 2026"],
        ["Support", "1200"],
        ["{{year}}", ""],
        ["Total", "1,200"],
    ]
    chart = first.shapes[2].chart
    cells = openpyxl.load_workbook(io.BytesIO(chart.part.chart_workbook.xlsx_part.blob)).active
    assert (chart.series[0].name, chart.plots[0].categories[1]) == ("Harbour & Co", "FY 2026")
    assert (cells["B1"].value, cells["A3"].value) == ("Harbour & Co", "FY 2026")
    assert ("© {{year}}" if backend == "office" else "© 2026") in [each.text for each in deck.slide_master.placeholders]
    agent.undo(path)
    assert seen(source) == before


def test_refusals_change_nothing_and_one_slide_can_be_filled(agent, folder):
    path = titled(folder / "offer.pptx", "Offer {{year}}", "Prices", change=proposal)
    before = path.read_bytes()
    assert agent.refused(path, fill(require_all=True)).code == "CHECK_FAILED"
    assert agent.refused(path, fill(open="<<", close=">>")).code == "ITEM_NOT_FOUND"
    assert "82 rows" in agent.refused(path, fill(values={"items": ITEMS * 40})).message
    assert path.read_bytes() == before
    agent.edit(path, on(2, "duplicate_slide"), fill(slide=3, values={"items": []}))
    tables = [slide.shapes[2].table for slide in list(pptx.Presentation(path).slides)[1:]]
    assert [[row.cells[0].text for row in table.rows] for table in tables] == [
        ["Service", "{{items.service}}", "Total"],
        ["Service", "Total"],
    ]

    deck = pptx.Presentation(path)
    table = deck.slides[1].shapes[2].table
    table.cell(1, 0).merge(table.cell(1, 1))
    deck.save(path)
    assert agent.refused(path, fill()).code == "UNSUPPORTED_OPERATION"


def test_a_deck_starts_from_a_template_without_its_slides(agent, folder):
    def samples(deck):
        proposal(deck)
        comment_on(deck.slides[0])
        add_sections(deck, Samples=[1, 2])

    template = titled(folder / "brand.pptx", "Confidential", "Prices", change=samples)
    assert len(pptx.Presentation(agent.create(folder / "kept.pptx", template=template)).slides) == 2
    path = agent.create(folder / "new.pptx", template=template, keep_slides=False)
    with zipfile.ZipFile(path) as archive:
        content = b"".join(name.encode() + archive.read(name) for name in archive.namelist())
    traces = b"Confidential", b"Samples", b"ppt/slides/", b"notesSlide", b"chart1", b"embeddings", b"comment256"
    assert [trace for trace in traces if trace in content] == []
    agent.edit(path, {"op": "add_slide", "title": "First"})
    deck = pptx.Presentation(path)
    assert [slide.shapes.title.text for slide in deck.slides] == ["First"] and len(deck.slide_layouts) == 11
    assert "© {{year}}" in [each.text for each in deck.slide_master.placeholders]
    assert agent.call("office_create", document=folder / "a.docx", keep_slides=False).code == "INVALID_ARGUMENT"
    assert not (folder / "a.docx").exists()
