/** Giving a pivot table its settings. */

/** @typedef {ExcelLive.Primitive["change_pivot"]["settings"]} Settings */
/** @typedef {Awaited<ReturnType<typeof presentFields>>} Present */

export const FUNCTIONS = /** @type {const} */ ({
  sum: "Sum",
  count: "Count",
  average: "Average",
  min: "Min",
  max: "Max",
  product: "Product",
  count_numbers: "CountNumbers",
  stdev: "StandardDeviation",
  var: "Variance",
});

const CALCULATIONS = /** @type {const} */ ({
  value: "None",
  percent_of_total: "PercentOfGrandTotal",
  percent_of_row: "PercentOfRowTotal",
  percent_of_column: "PercentOfColumnTotal",
});
const LAYOUTS = /** @type {const} */ ({ tabular: "Tabular", outline: "Outline", compact: "Compact" });
const AXES = /** @type {const} */ ({ rows: "rowHierarchies", columns: "columnHierarchies", filters: "filterHierarchies" });
const AXIS_NAMES = /** @type {const} */ (["rows", "columns", "filters"]);

/**
 * @param {Excel.RequestContext} context
 * @param {Excel.PivotTable} pivot
 */
export async function presentFields(context, pivot) {
  const axes = AXIS_NAMES.map((axis) => pivot[AXES[axis]].load("items/name"));
  const values = pivot.dataHierarchies.load("items/name,items/summarizeBy,items/field/name");
  await context.sync();
  const [rows, columns, filters] = axes.map((axis) => axis.items.map(({ name }) => name));
  return { rows, columns, filters, values: values.items.map(({ name, summarizeBy, field }) => ({ name, summarizeBy, field: field.name })) };
}

/**
 * Adding a field to an axis takes it from any other.
 * @param {Excel.PivotTable} pivot
 * @param {Settings} settings
 * @param {Present | null} present
 */
function setAxes(pivot, settings, present) {
  const staying = AXIS_NAMES.flatMap((axis) => settings[axis] ?? []);
  for (const axis of AXIS_NAMES) {
    const hierarchies = /** @type {Excel.RowColumnPivotHierarchyCollection} */ (pivot[AXES[axis]]);
    const [before, wanted] = [present?.[axis] ?? [], settings[axis] ?? []];
    for (const name of before) if (!staying.includes(name)) hierarchies.remove(hierarchies.getItem(name));
    for (const name of wanted) if (!before.includes(name)) hierarchies.add(pivot.hierarchies.getItem(name));
    if (before.length && before.join("\n") !== wanted.join("\n")) {
      wanted.forEach((name, position) => (hierarchies.getItem(name).position = position));
    }
  }
}

/**
 * A value of the same name and field stays, with what only Excel can set on it.
 * @param {Excel.PivotTable} pivot
 * @param {NonNullable<Settings["values"]>} values
 * @param {Present["values"]} present
 */
function setValues(pivot, values, present) {
  const all = pivot.dataHierarchies;
  const kept = present.filter(({ name, field }) => values.some((value) => value.name === name && value.field === field));
  for (const each of present) if (!kept.includes(each)) all.remove(all.getItem(each.name));
  values.forEach((value, position) => {
    const earlier = kept.find(({ name }) => name === value.name);
    const data = earlier ? all.getItem(earlier.name) : all.add(pivot.hierarchies.getItem(value.field));
    if (value.show_as && (earlier || value.show_as !== "value")) data.showAs = { calculation: CALCULATIONS[value.show_as] };
    if (value.function && FUNCTIONS[value.function] !== earlier?.summarizeBy) data.summarizeBy = FUNCTIONS[value.function];
    if (value.number_format) data.numberFormat = value.number_format;
    // Excel names a value anew after its function.
    if (value.name) data.name = value.name;
    if (kept.length && values.length > 1) data.position = position;
  });
}

/**
 * @param {Excel.PivotField} field
 * @param {Settings["items"][number]} wanted
 */
function filter(field, { show, hide, top, bottom, by }) {
  field.clearAllFilters();
  if (show) field.applyFilter({ manualFilter: { selectedItems: show.map(String) } });
  for (const item of hide ?? []) field.items.getItem(String(item)).visible = false;
  const threshold = top ?? bottom;
  if (threshold && by) field.applyFilter({ valueFilter: { condition: top ? "TopN" : "BottomN", selectionType: "Items", threshold, value: by } });
}

/**
 * @param {Excel.PivotTable} pivot
 * @param {Settings} settings
 * @param {Present | null} present Null for a new pivot table.
 */
export function applySettings(pivot, settings, present) {
  const { layout, subtotals, total_row: totalRow, total_column: totalColumn } = settings;
  const fieldNamed = (/** @type {string} */ name) => pivot.hierarchies.getItem(name).fields.getItem(name);
  if (layout) pivot.layout.layoutType = LAYOUTS[layout];
  if (settings.rows) setAxes(pivot, settings, present);
  if (settings.values) setValues(pivot, settings.values, present?.values ?? []);
  if (typeof subtotals === "boolean") pivot.layout.subtotalLocation = subtotals ? "AtTop" : "Off";
  // Excel calls the totals at the bottom those of the columns.
  if (typeof totalRow === "boolean") pivot.layout.showColumnGrandTotals = totalRow;
  if (typeof totalColumn === "boolean") pivot.layout.showRowGrandTotals = totalColumn;
  for (const { field, by, descending } of settings.sort) {
    const order = /** @type {Excel.SortBy} */ (descending ? "Descending" : "Ascending");
    if (by) fieldNamed(field).sortByValues(order, pivot.dataHierarchies.getItem(by));
    else fieldNamed(field).sortByLabels(order);
  }
  for (const wanted of settings.items) {
    if (settings.filters?.includes(wanted.field) ?? present?.filters.includes(wanted.field)) {
      pivot.filterHierarchies.getItem(wanted.field).enableMultipleFilterItems = true;
    }
    filter(fieldNamed(wanted.field), wanted);
  }
}
