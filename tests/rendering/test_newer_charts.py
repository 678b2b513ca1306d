"""Charts that LibreOffice lacks."""

import itertools
import re
import shutil
import zipfile

import pypdfium2
import pytest
from PIL import ImageFilter

from office_mcp.rendering.chart_statistics import histogram, spread
from tests.support.pictures import export, pictures, render, share_of
from tests.support.shared import shared_path

STEPS = {"Start": 100, "Sales": 40, "Costs": -190, "Refund": 20, "End": -30}
SPANS = [(100, 0), (140, 100), (140, -50), (-30, -50), (0, -30)]


def column_spans(picture):
    """The top and bottom of each coloured column, in the units of the first, which runs from 100 to 0."""
    # A slide has a band of colour along its top.
    coloured = picture.convert("L").crop((0, 30, *picture.size)).point(lambda level: 255 * (level < 215))
    # Shrinking and growing again removes text and lines.
    coloured = coloured.filter(ImageFilter.MinFilter(7)).filter(ImageFilter.MaxFilter(7))
    boxes = [coloured.crop((x, 0, x + 1, coloured.height)).getbbox() for x in range(coloured.width)]
    runs = [list(run) for filled, run in itertools.groupby(boxes, bool) if filled]
    spans = [run[len(run) // 2][1::2] for run in runs if len(run) > 20]
    top, zero = spans[0]
    return [tuple(round(100 * (zero - edge) / (zero - top), -1) for edge in span) for span in spans]


def test_a_waterfall_on_a_slide(agent, folder):
    deck = agent.create(folder / "deck.pptx")
    chart = {"type": "waterfall", "categories": list(STEPS), "series": [{"name": "Cash", "values": [*STEPS.values()]}]}
    agent.edit(deck, {"op": "add_slide", "layout": "Blank"}, {"op": "add_chart", "slide": 1, "totals": [1, 5], **chart})
    reply = render(agent, deck, slide=1)
    assert reply.kinds("warnings") == ["chart_approximated"]
    assert column_spans(pictures(reply)[0]) == SPANS


def test_a_chart_that_cannot_be_drawn_is_named(agent, folder):
    book = shutil.copy(shared_path("corpus/xlsx/openxlsx2_charts.xlsx"), folder)
    warnings = render(agent, book).data["warnings"]
    drawn = {warning["type"]: warning["kind"] for warning in warnings if "type" in warning}
    assert drawn["box"] == "chart_not_drawn"


def test_a_waterfall_on_a_sheet_shows_what_its_cells_hold_now(agent, folder):
    book = agent.create(folder / "book.xlsx")
    names = {"op": "set_values", "range": "A1", "values": [["Step", "Cash"], *([name, 1] for name in STEPS)]}
    agent.edit(book, names, {"op": "add_chart", "kind": "waterfall", "data": "A1:B6", "totals": [1, 5]})
    agent.edit(book, {"op": "set_values", "range": "B2", "values": [[value] for value in STEPS.values()]})
    reply = render(agent, book)
    assert reply.kinds("warnings") == ["chart_approximated"]
    assert column_spans(pictures(reply)[0]) == SPANS


def test_each_newer_kind_is_drawn_in_its_proportions(agent, folder):
    deck, red, blue = agent.create(folder / "deck.pptx"), (255, 0, 0), (0, 0, 255)
    points = [{"point": 1, "color": "#FF0000"}, {"point": 2, "color": "#0000FF"}]
    named = {"categories": ["a", "b"], "series": [{"name": "n", "values": [3, 1], "points": points}]}
    boxes = [
        {"name": name, "values": [k * n for n in range(1, 8)], "color": name} for name, k in (("red", 3), ("blue", 1))
    ]
    charts = [
        *({"type": kind, **named} for kind in ("treemap", "funnel", "pareto")),
        {
            "type": "histogram",
            "series": [{"name": "n", "values": [0, 1, 5, 9], "points": points}],
            "bins": {"width": 5},
        },
        {"type": "box", "series": boxes},
    ]
    for slide, chart in enumerate(charts, 1):
        agent.edit(deck, {"op": "add_slide", "layout": "Blank"}, {"op": "add_chart", "slide": slide, **chart})
    assert export(agent, deck, str(folder / "deck.pdf")).kinds("warnings") == ["chart_approximated"] * len(charts)
    with pypdfium2.PdfDocument(folder / "deck.pdf") as pdf:
        pages = [page.render().to_pil().convert("RGB") for page in pdf]
    assert [share_of(page, red) / share_of(page, blue) for page in pages] == pytest.approx([3] * len(charts), rel=0.1)


def test_bins_and_quartiles_are_those_of_excel():
    values = [1, 2, 3, 4, 5, 6, 7, 8, 9, 40]
    assert histogram(values, {"width": 3, "underflow": 2, "overflow": 8}) == [
        ("≤ 2", 2),
        ("(2, 5]", 3),
        ("(5, 8]", 3),
        ("> 8", 2),
    ]
    assert histogram([7, 7], {}) == [("[7, 8]", 2)]
    # QUARTILE.EXC gives 2.75, 5.5 and 8.25.
    assert spread(values) == (1, 2.75, 5.5, 8.25, 9, 8.5, [40])


def test_dates_as_categories_are_printed_as_their_cells_show_them(agent, folder):
    book = agent.create(folder / "book.xlsx")
    rows = [["Month", "Sales"], [{"date": "2026-01-01"}, 5], [{"date": "2026-02-01"}, 3]]
    agent.edit(
        book,
        {"op": "set_values", "range": "A1", "values": rows},
        {"op": "add_chart", "kind": "line", "data": "A1:B3", "at": "A5"},
        {"op": "add_chart", "kind": "funnel", "data": "A1:B3", "at": "A25"},
        {"op": "format_range", "range": "A2:A3", "number_format": "mmm yy"},
    )
    agent.call("office_export", document=book, target=(pdf := folder / "book.pdf")).succeeded()
    with pypdfium2.PdfDocument(pdf) as printed:
        assert printed[0].get_textpage().get_text_range().count("Feb 26") == 3


def test_a_waterfalls_falls_are_never_green(agent, folder):
    deck = agent.create(folder / "deck.pptx")
    chart = {"type": "waterfall", "categories": list(STEPS), "series": [{"name": "Cash", "values": [*STEPS.values()]}]}
    agent.edit(deck, {"op": "add_slide", "layout": "Blank"}, {"op": "add_chart", "slide": 1, **chart})
    with zipfile.ZipFile(deck) as package:
        # The blank deck's green for rises, its red for falls and its blue for totals.
        assert re.findall(rb"accent(\d)", package.read("ppt/charts/colors1.xml"))[:3] == [b"2", b"4", b"1"]
