"""Many `link_chart` in one edit are stored at once, with the outcome that they have one by one."""

import shutil

import pytest

CHART = {"categories": ["a"], "series": [{"name": "n", "values": [1]}], "alt_text": "x"}
CHARTS = 3


@pytest.mark.parametrize("name", ["deck.pptx", "report.docx"])
def test_links_made_together_are_those_made_one_by_one(agent, folder, name):
    book, together = agent.create(folder / "book.xlsx"), agent.create(folder / name)
    agent.edit(book, {"op": "set_values", "range": "A1", "values": [["k", "n"], ["a", 5], ["b", 6]]})
    key = "slide" if name.endswith("pptx") else "chart"
    for number in range(1, CHARTS + 1):
        on_slide = [{"op": "add_slide", "layout": "Blank"}, {"op": "add_chart", "slide": number, **CHART}]
        agent.edit(together, *(on_slide if key == "slide" else [{"op": "insert_chart", **CHART}]))
    # Each chart is linked several times, and its last range stands.
    links = [
        {"op": "link_chart", key: at % CHARTS + 1, "workbook": str(book), "range": f"Sheet1!A1:B{2 + at % 2}"}
        for at in range(10)
    ]
    agent.edit(together, links[1] | {"name": "Earlier"})
    apart = shutil.copy(together, folder / f"apart-{name}")
    clash = agent.refused(together, *links[:9], links[9] | {"name": "Earlier"})
    assert clash.code == "CONFLICT" and "10" in clash.head["error"]["message"]
    agent.edit(together, *links)
    agent.edit(apart, *links[:5])
    agent.edit(apart, *links[5:])
    for path in (together, apart):
        agent.edit(path, {"op": "refresh_links"})
    assert agent.read(together, "links")["links"] == agent.read(apart, "links")["links"]
    assert [chart["series"][0]["values"] for chart in agent.read(together, "charts")["charts"]] == [[5, 6], [5, 6], [5]]
