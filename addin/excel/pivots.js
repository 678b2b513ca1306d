import { supports } from "../runtime/host.js";
import { applySettings, FUNCTIONS, presentFields } from "./pivot-settings.js";
import { ourWord } from "./words.js";
import { rangeAt } from "./ranges.js";

/** @param {{items: {name: string}[]}} hierarchies */
const namesOf = (hierarchies) => hierarchies.items.map(({ name }) => name);

/**
 * Office.js does not support pivot tables of a cube or the data model, and loading their fields has crashed Excel
 * (office-js#248). They are known by having no source in the workbook, and are given without fields.
 * @param {Excel.RequestContext} context
 * @param {Excel.PivotTable} pivot
 */
async function described(context, pivot) {
  const source = supports("ExcelApi", "1.15") ? pivot.getDataSourceString() : null;
  if (source) await context.sync();
  if (source?.value === "") {
    return { name: pivot.name, sheet: pivot.worksheet.name, source: null, fields: { rows: [], columns: [], filters: [], values: [] } };
  }
  const [rows, columns, filters] = [pivot.rowHierarchies, pivot.columnHierarchies, pivot.filterHierarchies].map((axis) => axis.load("items/name"));
  const values = pivot.dataHierarchies.load("items/name,items/summarizeBy,items/field/name");
  await context.sync();
  return {
    name: pivot.name,
    sheet: pivot.worksheet.name,
    source: source?.value || null,
    fields: {
      rows: namesOf(rows),
      columns: namesOf(columns),
      filters: namesOf(filters),
      values: values.items.map(({ name, field, summarizeBy }) => ({ field: field.name, function: ourWord(FUNCTIONS, summarizeBy) ?? "other", name })),
    },
  };
}

/** @type {ExcelLive.Probes} */
export const probes = {
  pivots: {
    since: "1.8",
    async read(context, { sheet, name }) {
      const all = context.workbook.pivotTables.load("items/name,items/worksheet/name");
      await context.sync();
      const wanted = all.items.filter((pivot) => pivot.name === (name ?? pivot.name) && pivot.worksheet.name === (sheet ?? pivot.worksheet.name));
      return { pivots: await Promise.all(wanted.map((pivot) => described(context, pivot))) };
    },
  },
};

/** @type {ExcelLive.Primitives} */
export const primitives = {
  put_pivot_table: {
    since: "1.8",
    async *run(context, { sheet, name, plan }) {
      yield;
      const home = context.workbook.worksheets.getItem(sheet);
      if (!plan) return home.pivotTables.getItem(name).delete();
      const source = plan.source.includes("!") ? rangeAt(context, plan.source) : context.workbook.tables.getItem(plan.source);
      const pivot = home.pivotTables.add(name, source, home.getRange(plan.at));
      // It would change the widths of the user's columns.
      if (supports("ExcelApi", "1.9")) pivot.layout.autoFormat = false;
      if (plan.settings) applySettings(pivot, { ...plan.settings, layout: plan.settings.layout ?? "tabular" }, null);
    },
  },
  change_pivot: {
    since: "1.8",
    async *run(context, { sheet, name, settings }) {
      const pivot = context.workbook.worksheets.getItem(sheet).pivotTables.getItem(name);
      const present = await presentFields(context, pivot);
      yield;
      pivot.refresh();
      applySettings(pivot, settings, present);
    },
  },
  refresh_pivot: {
    since: "1.8",
    async *run(context, { sheet, name }) {
      yield;
      context.workbook.worksheets.getItem(sheet).pivotTables.getItem(name).refresh();
    },
  },
};
