"""A consultant turns one Markdown draft into a report that can be sent as it is."""

import re

import docx
import pytest
from docx.enum.section import WD_ORIENTATION

from tests.jobs.fleet_report import DRAFT, draw_charts
from tests.support.packages import new_findings, parts_of
from tests.support.pictures import pdf_texts
from tests.support.quick import skip_in_quick_tier
from tests.support.shared import SHARED


def words(text):
    return "".join(text.split())


def test_a_ten_page_report_takes_three_calls(agent, folder):
    skip_in_quick_tier("LibreOffice")
    draw_charts(folder)

    path = agent.create(folder / "report.docx")
    blank = path.read_bytes()
    receipt = agent.edit(path, {"op": "insert_markdown", "markdown": DRAFT})
    exported = agent.call("office_export", document=path, target=folder / "report.pdf").succeeded()

    assert receipt.data["warnings"] == exported.data["warnings"] == []
    assert "changes" not in exported.data, "the export found a field out of date"
    pages, report = pdf_texts(folder / "report.pdf"), docx.Document(path)
    assert len(pages) >= 10
    assert words(pages[0]) == words(
        "Electrifying the delivery fleet Business case for the board Operations Strategy March 2027"
    )
    for number, page in enumerate(pages[1:], 2):
        assert "Confidential" in page and f"Page {number} of {len(pages)}" in page

    # Every line of the contents, figures and tables names the page on which the PDF has that heading or caption.
    lines = [each.text.rpartition("\t") for each in report.paragraphs if re.match("toc|table of fig", each.style.name)]
    assert len(lines) == 21
    for text, _, page in lines:
        assert [n for n, shown in enumerate(pages[2:], 3) if words(text) in words(shown)] == [int(page)], text
    assert [text for text, _, _ in lines[:3]] == ["1\tSummary", "2\tBackground", "2.1\tOptions"]

    text = "\n".join(each.text for each in report.paragraphs)
    assert "Figure 1 shows the cost of a van under each option, and Table 1 sets" in text
    assert "in section 5;" in text and "cash flows are in Appendix A." in text and "in equation (1) is" in text
    assert "quoted at $52,000 and the chargers at $4,100" in text
    assert not re.search(r"[{}@?^]|\[\^", text)
    markup = parts_of(path.read_bytes())["word/document.xml"].decode()
    assert markup.count("<m:oMath>") + markup.count("<m:oMath ") == 5 and "dirty" not in markup
    assert report.core_properties.title == "Electrifying the delivery fleet"

    turned = [each.orientation == WD_ORIENTATION.LANDSCAPE for each in report.sections]
    assert turned == [False, False, True, False]
    for section in report.sections:
        right = section.header.paragraphs[0].paragraph_format.tab_stops[-1].position
        assert right.pt == pytest.approx(
            (section.page_width - section.left_margin - section.right_margin) / 12700, abs=0.1
        )
    if (SHARED / "schemas").exists():
        assert new_findings(blank, path.read_bytes()) == []

    agent.undo(path)
    assert path.read_bytes() == blank
