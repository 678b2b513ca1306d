/** Backgrounds, and the shapes of masters and layouts. The server sends only what Office.js can set. */

import { applyStyle, sides } from "./formatting.js";
import { slideAt } from "./reading.js";
import { addShape } from "./shapes.js";

/** @typedef {PowerPointLive.Primitive["paint_template"]} Painting */

/**
 * @param {PowerPoint.RequestContext} context
 * @param {Painting["place"]} place
 */
function templateAt(context, { master, layout }) {
  const design = context.presentation.slideMasters.getItemAt(master);
  return layout === null ? design : design.layouts.getItemAt(layout);
}

/**
 * @param {PowerPoint.SlideBackground | PowerPoint.SlideLayoutBackground | PowerPoint.SlideMasterBackground} background
 * @param {Painting["backdrop"]} backdrop
 */
function paint(background, { color, picture }) {
  if ("reset" in background) background.isMasterBackgroundFollowed = !color && !picture;
  if (color) background.fill.setSolidFill({ color });
  if (picture) background.fill.setPictureOrTextureFill({ imageBase64: picture, transparency: 0 });
}

/** @type {PowerPointLive.Primitives} */
export const primitives = {
  paint_slide: {
    since: "1.10",
    async *run(context, { slide, backdrop }) {
      yield;
      paint(slideAt(context, slide).background, backdrop);
    },
  },
  paint_template: {
    since: "1.10",
    async *run(context, { place, backdrop }) {
      yield;
      paint(templateAt(context, place).background, backdrop);
    },
  },
  insert_template_shape: {
    since: "1.8",
    async *run(context, { place, box, style, office_preset, text, picture }) {
      yield;
      const preset = picture ? "Rectangle" : office_preset;
      const look = picture ? { ...style, line_color: "none" } : style;
      addShape(templateAt(context, place).shapes, { box, style: look, office_preset: preset, text: text ?? "", picture });
    },
  },
  style_template_shape: {
    since: "1.4",
    async *run(context, { place, at, box, style, text }) {
      yield;
      const shape = templateAt(context, place).shapes.getItemAt(at);
      if (text !== null) shape.textFrame.textRange.text = text;
      applyStyle(shape, style);
      if (box) Object.assign(shape, sides(box));
    },
  },
  remove_template_shape: {
    since: "1.3",
    async *run(context, { place, at }) {
      yield;
      templateAt(context, place).shapes.getItemAt(at).delete();
    },
  },
};
