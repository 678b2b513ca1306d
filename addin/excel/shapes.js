/** Text boxes and shapes. */

import { cornerOf, place } from "./drawings.js";

/** @typedef {ExcelLive.Primitive["put_shape"]["look"]} Look */

const ALIGNMENTS = /** @type {const} */ ({ left: "Left", center: "Center", right: "Right", justify: "Justify" });
const ANCHORS = /** @type {const} */ ({ top: "Top", middle: "Middle", bottom: "Bottom" });

/**
 * @param {Excel.TextFrame} frame
 * @param {Look} look
 */
function formatText(frame, look) {
  if (look.text !== null) frame.textRange.text = look.text;
  if (look.align) frame.horizontalAlignment = ALIGNMENTS[look.align];
  if (look.anchor) frame.verticalAlignment = ANCHORS[look.anchor];
  const font = { name: look.font, size: look.font_size, color: look.font_color, bold: look.bold, italic: look.italic };
  for (const [member, value] of Object.entries(font)) if (value !== null) Object.assign(frame.textRange.font, { [member]: value });
}

/**
 * @param {Excel.Shape} shape
 * @param {Look} look
 */
function format(shape, look) {
  if (look.fill_color === "none") shape.fill.clear();
  else if (look.fill_color) shape.fill.setSolidColor(look.fill_color);
  // A width would bring back a line that was taken away, so it comes first.
  if (look.line_width) shape.lineFormat.weight = look.line_width;
  if (look.line_color) shape.lineFormat.visible = look.line_color !== "none";
  if (look.line_color && look.line_color !== "none") shape.lineFormat.color = look.line_color;
  if (look.alt_text !== null) shape.altTextDescription = look.alt_text;
  formatText(shape.textFrame, look);
}

/** @type {ExcelLive.Primitives} */
export const primitives = {
  put_shape: {
    since: "1.10",
    async *run(context, put) {
      const sheet = context.workbook.worksheets.getItem(put.sheet);
      const corner = cornerOf(sheet, put.box);
      await context.sync();
      yield;
      const { shapes } = sheet;
      if (put.delete) return shapes.getItem(put.name).delete();
      let shape;
      if (!put.type) shape = shapes.getItem(put.name);
      else if (put.type === "text_box") shape = shapes.addTextBox("");
      else shape = shapes.addGeometricShape(/** @type {Excel.GeometricShapeType} */ (put.type));
      if (put.type) shape.name = put.name;
      format(shape, put.look);
      place(shape, put.box, corner);
    },
  },
};
