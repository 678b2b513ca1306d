/** Pictures, and the places of charts and pictures. */

import { findSheet } from "./ranges.js";

const PLACE = "items/name,items/left,items/top,items/width,items/height";

/** @typedef {ExcelLive.Primitive["put_chart"]} PutChart */
/** @typedef {NonNullable<PutChart["box"]>} Box */

/**
 * @param {Excel.RequestContext} context
 * @param {string} sheet
 * @param {string | null} wanted
 */
async function drawingsOn(context, sheet, wanted) {
  const home = await findSheet(context, sheet);
  if (!home) return [];
  const [charts, shapes] = [home.charts.load(PLACE), home.shapes.load(`${PLACE},items/type`)];
  await context.sync();
  const pictures = shapes.items.filter((shape) => shape.type === "Image");
  return [...charts.items, ...pictures]
    .map(({ name, left, top, width, height }, at) => {
      const kind = /** @type {"chart" | "image"} */ (at < charts.items.length ? "chart" : "image");
      return { name, kind, left, top, width, height };
    })
    .filter(({ name }) => wanted === null || name === wanted);
}

/**
 * Queue the load of the cell that a box starts at.
 * @param {Excel.Worksheet} sheet
 * @param {Box | null | undefined} box
 */
export function cornerOf(sheet, box) {
  return box?.at ? sheet.getRange(box.at).load("left,top") : null;
}

/**
 * @param {Excel.Chart | Excel.Shape | Excel.Slicer} drawing
 * @param {Box} box
 * @param {Excel.Range | null} corner
 */
export function place(drawing, box, corner) {
  const sides = { left: box.left ?? corner?.left, top: box.top ?? corner?.top, width: box.width, height: box.height };
  for (const side of /** @type {const} */ (["left", "top", "width", "height"])) {
    const length = sides[side];
    if (typeof length === "number") drawing[side] = length;
  }
}

/** @type {ExcelLive.Probes} */
export const probes = {
  drawings: {
    since: "1.9",
    read: async (context, { sheet, name }) => ({ drawings: await drawingsOn(context, sheet, name) }),
  },
  drawing_present: {
    since: "1.9",
    read: async (context, { sheet, name }) => ({ count: (await drawingsOn(context, sheet, name)).length }),
  },
};

/** @type {ExcelLive.Primitives} */
export const primitives = {
  put_image: {
    since: "1.10",
    async *run(context, { sheet, name, image }) {
      const home = context.workbook.worksheets.getItem(sheet);
      const corner = cornerOf(home, image?.box);
      await context.sync();
      yield;
      if (!image) return home.shapes.getItem(name).delete();
      const shape = home.shapes.addImage(image.base64);
      shape.name = name;
      shape.altTextDescription = image.alt_text;
      shape.lockAspectRatio = false;
      place(shape, image.box, corner);
      shape.lockAspectRatio = true;
    },
  },
};
