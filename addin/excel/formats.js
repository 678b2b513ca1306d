/** Cell formats. */

import { trueFormat } from "./number-formats.js";
import { findRange } from "./ranges.js";
import { addressOf, boxOf, survey } from "./survey.js";

/** @typedef {import("./survey.js").Box} Box */
/** @typedef {boolean | number | string} Setting */

/**
 * @typedef {object} Property
 * @property {(range: Excel.Range, box: Box) => () => Setting | null} read Queues the loads. Null means mixed.
 * @property {(range: Excel.Range, value: Setting, box: Box) => void} write
 */

// Beyond this many rows or columns, one past the used range stands for all the rest.
const LONG = 1000;
// The most cells that are asked one by one whether they are white or have no fill.
const MOST_PALE_CELLS = 2000;

/** @type {Record<string, string>} */
const OURS = { CenterAcrossSelection: "center_across", SingleAccountant: "single_accounting", DoubleAccountant: "double_accounting" };

/** @type {Record<string, [Excel.RangeBorder["style"], Excel.RangeBorder["weight"]]>} */
const LINES = {
  thin: ["Continuous", "Thin"],
  hair: ["Continuous", "Hairline"],
  medium: ["Continuous", "Medium"],
  thick: ["Continuous", "Thick"],
  dashed: ["Dash", "Thin"],
  medium_dashed: ["Dash", "Medium"],
  dotted: ["Dot", "Thin"],
  double: ["Double", "Thick"],
  dash_dot: ["DashDot", "Thin"],
  medium_dash_dot: ["DashDot", "Medium"],
  dash_dot_dot: ["DashDotDot", "Thin"],
  medium_dash_dot_dot: ["DashDotDot", "Medium"],
  slant_dash_dot: ["SlantDashDot", "Medium"],
};

/**
 * @template {{load(names: string): unknown}} Owner
 * @param {(range: Excel.Range) => Owner} owner
 * @param {keyof Owner & string} member
 * @param {(theirs: Setting) => Setting | null} ours
 * @param {(ours: Setting) => Setting} theirs
 * @returns {Property}
 */
function plain(owner, member, ours = (value) => value, theirs = (value) => value) {
  return {
    read(range) {
      const loaded = owner(range);
      loaded.load(member);
      return () => (loaded[member] === null || loaded[member] === "" ? null : ours(/** @type {Setting} */ (loaded[member])));
    },
    write: (range, value) => Object.assign(owner(range), { [member]: theirs(value) }),
  };
}

/** @param {Setting} word */
const ourWord = (word) => OURS[String(word)] ?? String(word).toLowerCase();

/** @param {Setting} word */
export const theirWord = (word) =>
  Object.keys(OURS).find((key) => OURS[key] === word) ?? String(word).replace(/^./, (letter) => letter.toUpperCase());

/** @param {Excel.Range} range */
const font = (range) => range.format.font;

/** @param {Excel.Range} range */
const format = (range) => range.format;

/** @param {Excel.Range} range */
const protection = (range) => range.format.protection;

/** @param {Excel.RangeBorder} border */
function lineOf({ style, weight, color }) {
  if (style === "None") return "none";
  if (!style || !weight || !color) return null;
  const alike = Object.keys(LINES).filter((name) => LINES[name][0] === style);
  return `${alike.find((name) => LINES[name][1] === weight) ?? alike[0]} ${color.toUpperCase()}`;
}

/**
 * A side of every cell is the range's own edge and the lines inside it.
 * @param {"EdgeTop" | "EdgeBottom" | "EdgeLeft" | "EdgeRight"} edge
 * @param {"InsideHorizontal" | "InsideVertical"} inside
 * @returns {Property}
 */
function side(edge, inside) {
  /** @param {Box} box */
  const indexes = (box) => ((inside === "InsideHorizontal" ? box.height : box.width) > 1 ? [edge, inside] : [edge]);
  return {
    read(range, box) {
      const borders = indexes(box).map((index) => range.format.borders.getItem(index).load("style,weight,color"));
      return () => (borders.every((border) => lineOf(border) === lineOf(borders[0])) ? lineOf(borders[0]) : null);
    },
    write(range, value, box) {
      const [name, color] = String(value).split(" ");
      for (const index of indexes(box)) {
        // Setting a weight or a colour would bring a line back.
        range.format.borders.getItem(index).set(color ? { style: LINES[name][0], weight: LINES[name][1], color } : { style: "None" });
      }
    },
  };
}

/**
 * A null pattern is documented as mixed, but is also reported for no fill and even for a solid one. Then no fill is
 * white with a null tint (office-js#4900), which is also how a mix of white and no fill looks.
 * @type {Property["read"]}
 */
function readFill(range, box) {
  const fill = range.format.fill.load("color,pattern,tintAndShade");
  const first = range.getCell(0, 0).format.fill.load("pattern");
  return () => {
    const color = fill.color ? fill.color.toUpperCase() : null;
    if (fill.pattern) return fill.pattern === "None" ? "none" : fill.pattern === "Solid" ? color : null;
    if (first.pattern || !color) return null;
    if (color !== "#FFFFFF" || typeof fill.tintAndShade === "number") return color;
    const cells = box.height * box.width;
    if (cells > MOST_PALE_CELLS) return "none_or_white";
    return cells === 1 ? "none" : null;
  };
}

/** @type {Record<string, Property>} */
export const PROPERTIES = {
  bold: plain(font, "bold"),
  italic: plain(font, "italic"),
  underline: plain(font, "underline", ourWord, theirWord),
  strikethrough: plain(font, "strikethrough"),
  font: plain(font, "name"),
  font_size: plain(font, "size"),
  font_color: plain(font, "color", (color) => String(color).toUpperCase()),
  horizontal_alignment: plain(format, "horizontalAlignment", ourWord, theirWord),
  vertical_alignment: plain(format, "verticalAlignment", ourWord, theirWord),
  wrap: plain(format, "wrapText"),
  indent: plain(format, "indentLevel"),
  rotation: plain(format, "textOrientation", (degrees) => (degrees === 180 ? null : degrees)),
  locked: plain(protection, "locked"),
  fill_color: {
    read: readFill,
    write: (range, color) => (color === "none" ? range.format.fill.clear() : range.format.fill.set({ pattern: "Solid", color: String(color) })),
  },
  number_format: {
    read(range) {
      range.load("numberFormat,numberFormatLocal");
      return () => {
        const local = range.numberFormatLocal?.flat();
        const codes = new Set(range.numberFormat?.flat().map((code, at) => trueFormat(code, local[at])));
        return codes.size === 1 ? [...codes][0] : null;
      };
    },
    write: (range, code) => Object.assign(range, { numberFormat: [[code]] }),
  },
  top: side("EdgeTop", "InsideHorizontal"),
  bottom: side("EdgeBottom", "InsideHorizontal"),
  left: side("EdgeLeft", "InsideVertical"),
  right: side("EdgeRight", "InsideVertical"),
};

/**
 * @param {number} start
 * @param {number} length
 * @param {number} usedEnd
 */
const telling = (start, length, usedEnd) => (length > LONG ? Math.min(length, Math.max(usedEnd + 2 - start, 2)) : length);

/** @type {ExcelLive.Probes} */
export const probes = {
  formats: {
    since: "1.9",
    async read(context, { range: address, properties }) {
      const range = (await findRange(context, address))?.load("rowIndex,columnIndex,rowCount,columnCount");
      if (!range) return { layers: {} };
      const used = range.worksheet.getUsedRangeOrNullObject().load("rowIndex,columnIndex,rowCount,columnCount");
      await context.sync();
      const { rowIndex: top, columnIndex: left, rowCount, columnCount } = range;
      const height = telling(top, rowCount, used.isNullObject ? 0 : used.rowIndex + used.rowCount);
      const width = telling(left, columnCount, used.isNullObject ? 0 : used.columnIndex + used.columnCount);
      const readers = Object.fromEntries(properties.map((name) => [name, PROPERTIES[name].read]));
      const found = await survey(context, range.worksheet, { top, left, height, width }, readers);
      /** @param {Box} box */
      const stretched = (box) => ({
        ...box,
        height: box.top + box.height === top + height ? top + rowCount - box.top : box.height,
        width: box.left + box.width === left + width ? left + columnCount - box.left : box.width,
      });
      const layers = properties.map((name) => [name, found[name].map(([box, value]) => [addressOf(stretched(box)), value])]);
      return { layers: Object.fromEntries(layers) };
    },
  },
};

/** @type {ExcelLive.Primitives} */
export const primitives = {
  set_formats: {
    since: "1.9",
    async *run(context, { sheet: name, paints }) {
      yield;
      const sheet = context.workbook.worksheets.getItem(name);
      for (const { area, settings } of paints) {
        const range = sheet.getRange(area);
        for (const [property, value] of Object.entries(settings)) PROPERTIES[property].write(range, value, boxOf(area));
      }
    },
  },
};
