/** A sheet's gridlines, headings and active cell. */

import { findSheet } from "./ranges.js";

/** @type {ExcelLive.Probes} */
export const probes = {
  grid: {
    since: "1.8",
    async read(context, probe) {
      const sheet = (await findSheet(context, probe.sheet))?.load("showGridlines,showHeadings");
      await context.sync();
      return { gridlines: sheet?.showGridlines ?? true, headings: sheet?.showHeadings ?? true };
    },
  },
};

/** @type {ExcelLive.Primitives} */
export const primitives = {
  show_grid: {
    since: "1.8",
    async *run(context, { sheet: name, grid }) {
      yield;
      const sheet = context.workbook.worksheets.getItem(name);
      sheet.showGridlines = grid.gridlines;
      sheet.showHeadings = grid.headings;
    },
  },
  select_cell: {
    since: "1.1",
    async *run(context, { sheet: name, cell, activate }) {
      const { worksheets } = context.workbook;
      const front = worksheets.getActiveWorksheet().load("name");
      await context.sync();
      yield;
      const sheet = worksheets.getItem(name);
      sheet.activate();
      if (cell) sheet.getRange(cell).select();
      if (!activate) worksheets.getItem(front.name).activate();
    },
  },
};
