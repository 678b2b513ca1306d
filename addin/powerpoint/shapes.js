/** Adds and removes shapes. */

import { applyStyle, sides } from "./formatting.js";
import { shapeAt, slideAt } from "./reading.js";

/**
 * @param {PowerPoint.ShapeCollection} shapes
 * @param {Pick<PowerPointLive.Primitive["insert_shape"], "box" | "style" | "office_preset" | "text" | "picture">} insertion
 */
export function addShape(shapes, { box, style, office_preset: preset, text, picture }) {
  const shape = preset
    ? shapes.addGeometricShape(/** @type {PowerPoint.GeometricShapeType} */ (preset), sides(box))
    : shapes.addTextBox(text, sides(box));
  const frame = shape.textFrame;
  frame.autoSizeSetting = "AutoSizeNone";
  frame.wordWrap = true;
  if (preset) {
    if (text) frame.textRange.text = text;
    frame.verticalAlignment = "Middle";
    frame.textRange.paragraphFormat.horizontalAlignment = "Center";
  }
  if (picture) shape.fill.setImage(picture);
  applyStyle(shape, style);
  // A new text box may have shrunk to its text.
  Object.assign(shape, sides(box));
}

/** @type {PowerPointLive.Primitives} */
export const primitives = {
  insert_shape: {
    since: "1.4",
    async *run(context, insertion) {
      yield;
      addShape(slideAt(context, insertion.slide).shapes, insertion);
    },
  },
  remove_shape: {
    since: "1.3",
    async *run(context, { slide, path }) {
      yield;
      shapeAt(context, slide, path).delete();
    },
  },
};
