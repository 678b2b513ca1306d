"""Markdown as people write it, in any script."""

import pptx
from pptx.util import Pt

from tests.jobs.board_deck import markdown
from tests.powerpoint.test_composition import SENTENCE, composed, texts
from tests.support.packages import new_findings


def runs(shape):
    return {run.text: run for paragraph in shape.text_frame.paragraphs for run in paragraph.runs}


def test_what_is_for_the_speaker_never_shows_and_the_rest_always_does(agent, folder):
    outline = """# One <!-- private 1 -->
- Churn <!-- private 2 -->
  <!-- private 3 -->
- Price
Source: survey
**Notes:** private 4
# Two
| Name | State |
|---|---|
| Hub | [Slow]{amber} |
**Speaker notes**: private 5
# Three
[Owner]: Finance

> Notes: private 6
# Four
Notes: private 7

| Kept | Table |
|---|---|
| 1 | 2 |

### Speaker notes
private 8
"""
    _, slides = composed(agent, folder / "deck.pptx", markdown(outline))
    notes = [slide.notes_slide.notes_text_frame.text for slide in slides]
    assert notes == ["private 1\nprivate 2\nprivate 3\nprivate 4", "private 5", "private 6", "private 7\nprivate 8"]
    shown = [[text.strip() for text in slide.element.xpath(".//a:t/text()")] for slide in slides]
    assert shown == [
        ["One", "Churn", "Price", "Source: survey"],
        ["Two", "Name", "State", "Hub", "Slow"],
        ["Three", "[Owner]: Finance"],
        ["Four", "Kept", "Table", "1", "2"],
    ]


def test_marks_are_read_in_every_script(agent, folder):
    outline = """# Marks
- 市場は**「高齢化」**により、**規制緩和：**外資も
- **Result:**12% of <b>all</b> m<sup>2</sup>, 2 * 3 * 4[^a] and [^none], [site][w]
- [x] Done
- [ ] Open

[w]: https://example.com
# ملخص
- EBITDA ارتفع إلى 14%.
- In Latin letters
# Options
### Buy
- Fast
### Build
- Cheap

[^a]: Gartner
"""
    _, (marks, arabic, options) = composed(agent, path := folder / "deck.pptx", markdown(outline))
    assert new_findings(None, path.read_bytes()) == []
    assert texts(marks)[1:] == [
        "市場は「高齢化」により、規制緩和：外資も\nResult:12% of all m2, 2 * 3 * 4a and [^none], site\n☑ Done\n☐ Open",
        "a Gartner",
    ]
    words = runs(marks.placeholders[1])
    assert [text for text, run in words.items() if run.font.bold] == ["「高齢化」", "規制緩和：", "Result:", "all"]
    assert [text for text, run in words.items() if run._r.xpath("a:rPr[@baseline > 0]")] == ["2", "a"]
    assert words["site"].hyperlink.address == "https://example.com"
    directions = [each.xpath("a:pPr/@rtl | a:pPr/@algn") for each in arabic.element.xpath(".//a:p")]
    assert directions == [["1", "r"], ["1", "r"], []]
    assert [each.text for each in options.placeholders] == ["Options", "Fast", "Cheap"]


def test_the_slides_of_a_continued_diagram_look_alike(agent, folder):
    titles = ["Kartellrechtsfreigabeverfahren", *"BCDEFG"]
    steps = [{"title": title, "text": "Agree the scope with both teams"} for title in titles]
    _, slides = composed(agent, folder / "deck.pptx", {"op": "add_process", "steps": steps}, template="4:3")
    first, *others = (set(slide.element.xpath(".//a:rPr/@sz | .//a:stCxn/@idx")) for slide in slides)
    assert others and all(each == first for each in others)


def test_a_layout_whose_title_lies_over_the_content_is_passed_over(agent, folder):
    design = pptx.Presentation()
    title = design.slide_layouts.get_by_name("Title Only").placeholders[0]
    title.left, title.top, title.width, title.height = title.left, design.slide_height // 2, title.width, title.height
    design.save(template := folder / "template.pptx")
    composed(agent, path := folder / "deck.pptx", {"op": "add_process", "title": "Steps", "steps": ["One", "Two"]})
    assert "overlap" not in agent.edit(path, {"op": "apply_template", "template": template}).kinds("warnings")
    assert pptx.Presentation(path).slides[0].shapes.title.top < design.slide_height // 4


def test_a_long_title_stays_above_the_rule_of_its_template(agent, folder):
    design = pptx.Presentation()
    rule = design.slides.add_slide(design.slide_layouts[6]).shapes.add_connector(1, Pt(36), Pt(88), Pt(684), Pt(88))
    design.slide_master.shapes._spTree.append(rule._element)
    design.save(template := folder / "template.pptx")
    outline = markdown(f"# {SENTENCE}\n- One\n# Short\n- Two")
    _, (long, short) = composed(agent, folder / "deck.pptx", outline, template=template, keep_slides=False)
    assert round((long.shapes.title.top + long.shapes.title.height) / Pt(1)) == 88
    assert short.shapes.title.element.xpath(".//a:xfrm") == []
