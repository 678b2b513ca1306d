/** Formats and merges a table's cells. */

import { shapeAt } from "./reading.js";
import { styleFont } from "./text-formats.js";

/** @type {Record<string, "Left" | "Center" | "Right">} */
const ALIGNMENTS = { left: "Left", center: "Center", right: "Right" };
/** @type {Record<string, "Top" | "Middle" | "Bottom">} */
const ANCHORS = { top: "Top", middle: "Middle", bottom: "Bottom" };

/**
 * @param {PowerPoint.TableCell} target
 * @param {PowerPointLive.Primitive["style_cells"]["cells"][number]} change
 */
function styleCell(target, { cell, text, align }) {
  if (cell.fill?.[0] === "none") target.fill.clear();
  else if (cell.fill) target.fill.setSolidColor(String(cell.fill[0]));
  for (const { edge, colour, width } of cell.borders) {
    const border = target.borders[/** @type {"top" | "bottom" | "left" | "right"} */ (edge)];
    border.color = String(colour[0]);
    border.weight = width;
  }
  if (cell.right_margin !== null) target.margins.right = cell.right_margin;
  if (cell.anchor) target.verticalAlignment = ANCHORS[cell.anchor];
  if (align) target.horizontalAlignment = ALIGNMENTS[align];
  styleFont(target.font, text);
}

/** @type {PowerPointLive.Primitives} */
export const primitives = {
  style_cells: {
    since: "1.9",
    async *run(context, { slide, path, cells, widths, heights }) {
      yield;
      const table = shapeAt(context, slide, path).getTable();
      for (const change of cells) styleCell(table.getCellOrNullObject(change.row, change.column), change);
      for (const [at, width] of widths) table.columns.getItemAt(at).width = width;
      for (const [at, height] of heights) table.rows.getItemAt(at).height = height;
    },
  },
  join_cells: {
    since: "1.9",
    async *run(context, { slide, path, block: [row, column, rows, columns] }) {
      yield;
      shapeAt(context, slide, path).getTable().mergeCells(row, column, rows, columns);
    },
  },
};
