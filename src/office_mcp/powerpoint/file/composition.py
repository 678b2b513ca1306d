"""Draws a composed slide."""

import copy
import itertools

from office_mcp.model.app import on_file
from office_mcp.powerpoint.arguments import ShapeStyle
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.drawing import line_element, table_element, tile_element
from office_mcp.powerpoint.package.formatting import apply_style, body_of, move_shape
from office_mcp.powerpoint.package.inheritance import TextFrame
from office_mcp.powerpoint.package.markup import P, detach, ensure_child
from office_mcp.powerpoint.package.placeholders import stack_on_top
from office_mcp.powerpoint.package.reference_updates import remove_shape_references
from office_mcp.powerpoint.package.rich_text import align_with_direction, link_ids_of, write_paragraphs
from office_mcp.powerpoint.package.text_formats import FrameStyle, style_frame
from office_mcp.powerpoint.primitives.composition import ComposeSlide


@on_file(ComposeSlide)
def _compose(deck: Deck, change: ComposeSlide) -> None:
    slide = deck.edit(change.slide)
    # The ids of deleted shapes are not used again, or an animation of one would pass to a new shape.
    shapes, tree, link_ids, ids = slide.shapes, slide.tree, link_ids_of(slide), itertools.count(slide.free_id())
    for filling in change.fillings:
        write_paragraphs(body_of(shapes[filling.at]), filling.paragraphs, link_ids)
        apply_style(shapes[filling.at], ShapeStyle.model_validate({"anchor": filling.anchor}))
        frame = TextFrame(shapes[filling.at])
        # The text was measured as one wrapped column, and some templates' placeholders have other settings.
        if frame.setting("wrap") == "none" or frame.setting("numCol", "1") != "1":
            style_frame(body_of(shapes[filling.at]), FrameStyle(wrap=True, columns=1))
        if filling.box:
            move_shape(shapes[filling.at], filling.box)
    tiles = {tile.name: (next(ids), tile) for tile in change.tiles}
    for id, tile in tiles.values():
        stack_on_top(tree, element := tile_element(tile, id, link_ids))
        if tile.is_backdrop and shapes:
            shapes[0].node.addprevious(element)
    for line in change.lines:
        stack_on_top(tree, line_element(line, next(ids), tiles))
    for table in change.tables:
        stack_on_top(tree, element := table_element(table, next(ids), link_ids))
        if (at := change.table_placeholders.get(table.name)) is not None:
            ensure_child(element, f"*/{P}nvPr").extend(map(copy.deepcopy, shapes[at].element.iter(f"{P}ph")))
            tree.replace(shapes[at].node, element)
    filled = {shapes[filling.at].id for filling in change.fillings} | {str(id) for id, _ in tiles.values()}
    for shape in deck.slide(change.slide).shapes:
        if shape.id in filled:
            align_with_direction(shape)
    for at in change.removed:
        detach(shapes[at].node)
    gone = {shape.id for at in change.removed for shape in shapes[at].walk()}
    remove_shape_references(slide, gone, change.slide, deck.pending_report)
