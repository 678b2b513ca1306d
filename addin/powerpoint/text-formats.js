/** Formats words and text frames. The server sends only what Office.js has members for. */

import { shapeAt } from "./reading.js";

/** @typedef {PowerPointLive.Primitive["style_cells"]["cells"][number]["text"]} RunStyle */

/** @type {Record<string, "AutoSizeNone" | "AutoSizeTextToFitShape" | "AutoSizeShapeToFitText">} */
const FITS = { none: "AutoSizeNone", shrink: "AutoSizeTextToFitShape", resize: "AutoSizeShapeToFitText" };

/**
 * @param {PowerPoint.ShapeFont} font
 * @param {RunStyle} style
 */
export function styleFont(font, style) {
  if (style.font !== null) font.name = style.font;
  if (style.size !== null) font.size = style.size;
  if (style.colour !== null) font.color = String(style.colour[0]);
  if (style.bold !== null) font.bold = style.bold;
  if (style.italic !== null) font.italic = style.italic;
  if (style.underline !== null) font.underline = style.underline ? "Single" : "None";
  if (style.strike !== null) font.strikethrough = style.strike;
  if (style.baseline === null) return;
  if (style.baseline >= 0) font.subscript = false;
  if (style.baseline <= 0) font.superscript = false;
  if (style.baseline > 0) font.superscript = true;
  if (style.baseline < 0) font.subscript = true;
}

/** @type {PowerPointLive.Primitives} */
export const primitives = {
  style_text: {
    since: "1.4",
    async *run(context, { slide, path, runs, frame }) {
      yield;
      const { textFrame } = shapeAt(context, slide, path);
      for (const { start, end, style } of runs) {
        const words = textFrame.textRange.getSubstring(start, end - start);
        styleFont(words.font, style);
        if (style.link) words.setHyperlink({ address: style.link });
      }
      if (frame.margins) {
        [textFrame.leftMargin, textFrame.topMargin, textFrame.rightMargin, textFrame.bottomMargin] = frame.margins;
      }
      if (frame.wrap !== null) textFrame.wordWrap = frame.wrap;
      if (frame.fit) textFrame.autoSizeSetting = FITS[frame.fit];
    },
  },
};
