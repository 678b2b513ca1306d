/** The runs of a cell's text. */

import { theirWord } from "./formats.js";
import { findSheet } from "./ranges.js";

const FONT = /** @type {const} */ (["bold", "italic", "color", "underline", "strikethrough", "name", "size", "superscript", "subscript"]);

/** @type {ExcelLive.Probes} */
export const probes = {
  mixed_fonts: {
    since: "1.9",
    async read(context, { sheet: name, cells }) {
      const sheet = await findSheet(context, name);
      const fonts = sheet ? cells.map((cell) => ({ cell, font: sheet.getRange(cell).format.font.load([...FONT]) })) : [];
      await context.sync();
      // A property that differs within the text is null.
      return { cells: fonts.filter(({ font }) => FONT.some((member) => font[member] === null)).map(({ cell }) => cell) };
    },
  },
};

/** @type {ExcelLive.Primitives} */
export const primitives = {
  set_text_runs: {
    since: "1.18",
    async *run(context, { sheet: name, cells }) {
      yield;
      const sheet = context.workbook.worksheets.getItem(name);
      for (const [cell, runs] of Object.entries(cells)) {
        const textRuns = runs.map(({ text, font }) => ({
          text,
          font: {
            bold: font.bold,
            italic: font.italic,
            underline: /** @type {Excel.RangeUnderlineStyle} */ (theirWord(font.underline)),
            strikethrough: font.strikethrough,
            superscript: font.script === "superscript",
            subscript: font.script === "subscript",
            name: font.font,
            size: font.font_size,
            color: font.font_color,
          },
        }));
        sheet.getRange(cell).setCellProperties([[{ textRuns }]]);
      }
    },
  },
};
