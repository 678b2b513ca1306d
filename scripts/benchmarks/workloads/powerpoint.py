"""An item is a slide with a title, a body and three shapes. Shapes are added to the first slide, all of them."""

import shutil
from pathlib import Path

import pptx
from pptx.enum.shapes import MSO_SHAPE
from pptx.util import Pt

from workloads import CHART, GRID, PICTURE, PLAN, WORKBOOK, Each, Json, Once, Workloads

_SOURCE = "source.pptx"
_BOXES = ["Box 0", "Box 1", "Box 2"]


def build(path: Path, items: int) -> list[Json]:
    deck = pptx.Presentation()
    for item in range(items):
        shapes = deck.slides.add_slide(deck.slide_layouts[1]).shapes
        title, body = shapes.placeholders
        title.text, body.text = f"Title {item}t", "Revenue was 1.20m in {{year}}"
        for number, name in enumerate(_BOXES):
            shapes.add_shape(MSO_SHAPE.RECTANGLE, Pt(40 + 90 * number**2), Pt(490 + number), Pt(50), Pt(30)).name = name
    deck.save(str(path))
    shutil.copy(path, path.with_name(_SOURCE))
    return []


def _on(item: int, **arguments: object) -> Json:
    return {"slide": item + 1, **arguments}


def _in_grid(item: int, **arguments: object) -> Json:
    return {"slide": 1, "left": 35 * (item % 20), "top": 35 * (item // 20), "width": 30, "height": 30, **arguments}


def _placed(item: int, **arguments: object) -> Json:
    return _on(item, left=50, top=200, width=300, height=200, alt_text="An example", **arguments)


def _linked(item: int, cells: str, **arguments: object) -> Json:
    return _on(item, workbook=WORKBOOK, range=f"S!{cells}", name=f"Link{item}", **arguments)


WORKLOADS = Workloads(
    "pptx",
    build,
    {
        "add_slide": Each(lambda i: {"layout": "Title and Content", "title": f"Step {i}", "body": "Agree the scope"}),
        "duplicate_slide": Each(lambda i: _on(2 * i)),
        "copy_slide": Each(lambda i: _on(i, source=_SOURCE)),
        "delete_slide": Each(_on, "duplicate_slide"),
        "move_slide": Each(lambda i: _on(i, to=1)),
        "hide_slide": Each(_on),
        "change_layout": Each(lambda i: _on(i, layout="Two Content")),
        "set_notes": Each(lambda i: _on(i, text="Pause here.")),
        "set_footer": Each(lambda i: _on(i, text="Confidential")),
        "set_text": Each(lambda i: _on(i, shape="title", text="Results")),
        "replace_text": Each(lambda i: {"find": f"Title {i}t", "replace": "Results"}),
        "fill_template": Once(lambda n: {"values": {"year": "2026"}}),
        "add_shape": Each(lambda i: _in_grid(i, type="rectangle")),
        "add_text_box": Each(lambda i: _in_grid(i, text="a")),
        "add_image": Each(lambda i: _placed(i, path=PICTURE)),
        "add_connector": Each(lambda i: _on(i, start=_BOXES[0], end=_BOXES[1])),
        "format_shape": Each(lambda i: _on(i, shape=_BOXES[0], fill_color="#112233", font="Arial")),
        "order_shape": Each(lambda i: _on(i, shape=_BOXES[0], to="back")),
        "align_shapes": Each(lambda i: _on(i, shapes=_BOXES, edge="top")),
        "distribute_shapes": Each(lambda i: _on(i, shapes=_BOXES, direction="horizontal")),
        "group_shapes": Each(lambda i: _on(i, shapes=_BOXES, name="Boxes")),
        "ungroup_shapes": Each(lambda i: _on(i, shape="Boxes"), "group_shapes"),
        "delete_shape": Each(lambda i: _on(i, shape=_BOXES[0])),
        "add_table": Each(lambda i: _placed(i, values=GRID)),
        "update_table": Each(lambda i: _on(i, values=[["7"]], row=2, column=2), "add_table"),
        "format_cells": Each(lambda i: _on(i, row=2, status="good", borders=["all"]), "add_table"),
        "merge_cells": Each(lambda i: _on(i, row=1, column=1, columns=2), "add_table"),
        "split_cell": Each(lambda i: _on(i, row=1, column=1), "merge_cells"),
        "replace_font": Each(lambda i: _on(i, font="Arial"), "format_shape"),
        "format_text": Each(lambda i: _on(i, shape="body", words="Revenue", bold=True, line_spacing=1.2)),
        "add_slides_from_markdown": Each(lambda i: {"markdown": f"# Step {i}\n\n- Agree the **scope**"}),
        "add_key_figures": Each(lambda i: {"title": "Results", "figures": [{"value": i, "label": "Clients"}]}),
        "add_comparison": Each(lambda i: {"title": "Options", "options": _BOXES}),
        "add_process": Each(lambda i: {"title": "Steps", "steps": _BOXES}),
        "add_timeline": Each(lambda i: {"events": [{"date": "May", "title": name} for name in _BOXES]}),
        "add_gantt": Each(lambda i: {"title": "Plan", "plan": PLAN}),
        "add_two_by_two": Each(lambda i: {"title": "Matrix", "quadrants": [*_BOXES, "Other"]}),
        "add_org_chart": Each(lambda i: {"people": ["Chair", {"name": "Chief", "reports_to": "Chair"}]}),
        "add_agenda": Each(lambda i: {"title": "Agenda", "items": _BOXES}),
        "add_chart": Each(lambda i: _placed(i, **CHART)),
        "update_chart": Each(lambda i: _on(i, title="Sales", categories=["c", "d"]), "add_chart"),
        "link_figure": Each(lambda i: _linked(i, "B2", find="1.20m")),
        "link_table": Each(lambda i: _linked(i, "A1:B3"), "add_table"),
        "link_chart": Each(lambda i: _linked(i, "A1:B3"), "add_chart"),
        "link_figures": Once(lambda n: {"workbook": WORKBOOK}),
        "refresh_links": Once(lambda n: {}, "link_figure"),
        "unlink": Each(lambda i: {"links": [f"Link{i}"]}, "link_figure"),
        "set_theme": Each(lambda i: {"colors": {"accent1": f"#{i:06}"}}),
        "set_background": Each(lambda i: _on(i, color="#F4F1EA")),
        "add_logo": Once(lambda n: {"path": PICTURE}),
        "add_to_master": Once(
            lambda n: {"text": "Draft", "left": 9, "top": 9, "width": 90, "height": 30, "name": "Note"}
        ),
        "format_master": Each(lambda i: {"shape": "title", "font_color": f"#{i:06}"}),
        "delete_from_master": Once(lambda n: {"shape": "Note"}, "add_to_master"),
        "set_slide_size": Once(lambda n: {"size": "16:9"}),
        "reset_slide": Each(_on, "change_layout"),
        "replace_image": Each(lambda i: _on(i, path=PICTURE), "add_image"),
        "set_transition": Each(lambda i: _on(i, effect="fade")),
        "add_animation": Each(lambda i: _on(i, shape="body", by_paragraph=True)),
        "delete_animation": Each(_on, "add_animation"),
        "add_comment": Each(lambda i: _on(i, text="Source?")),
        "reply_to_comment": Each(lambda i: _on(i, comment=1, text="Annual report"), "add_comment"),
        "resolve_comment": Each(lambda i: _on(i, comment=1), "add_comment"),
        "delete_comment": Each(lambda i: _on(i, comment=1), "add_comment"),
        "add_section": Each(lambda i: _on(i, name=f"Part {i}")),
        "rename_section": Each(lambda i: {"section": i + 1, "name": "Results"}, "add_section"),
        "delete_section": Once(lambda n: {"section": 2}, "add_section"),
        "set_properties": Each(lambda i: {"custom": {f"Matter{i}": "2026"}}),
        "apply_template": Once(lambda n: {"template": _SOURCE}),
        "clean_document": Once(lambda n: {}, "set_notes"),
        "save": Once(lambda n: {}),
    },
)
