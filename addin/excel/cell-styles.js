/** Named cell styles. */

import { PROPERTIES } from "./formats.js";

const INCLUDES = /** @type {const} */ ({
  number_format: "includeNumber",
  font: "includeFont",
  fill: "includePatterns",
  border: "includeBorder",
  alignment: "includeAlignment",
  protection: "includeProtection",
});
const ONE_CELL = { top: 0, left: 0, height: 1, width: 1 };

/** @type {ExcelLive.Primitives} */
export const primitives = {
  put_cell_style: {
    since: "1.8",
    clearsUndo: true,
    async *run(context, { name, definition, is_new: isNew }) {
      const { styles } = context.workbook;
      const present = styles.getItem(isNew ? "Normal" : name).font.load("name");
      await context.sync();
      yield;
      if (isNew) styles.add(name);
      const style = styles.getItem(name);
      if (!definition) return style.delete();
      // A style has the members of a range's format, but for these two.
      const { number_format: numberFormat, locked, ...others } = definition.settings;
      if (typeof numberFormat === "string") style.numberFormat = numberFormat;
      if (typeof locked === "boolean") style.locked = locked;
      const asRange = /** @type {Excel.Range} */ (/** @type {unknown} */ ({ format: style }));
      for (const [property, value] of Object.entries(others)) {
        // Naming a font would untie it from the theme.
        if (property !== "font" || value !== present.name) PROPERTIES[property].write(asRange, value, ONE_CELL);
      }
      for (const [part, member] of Object.entries(INCLUDES)) style[member] = definition.parts.includes(part);
    },
  },
  apply_cell_styles: {
    since: "1.7",
    async *run(context, { sheet, areas }) {
      yield;
      for (const [area, name] of areas) context.workbook.worksheets.getItem(sheet).getRange(area).style = name;
    },
  },
};
