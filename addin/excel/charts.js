/** Charts. */

import { countTrendlines, setOptions } from "./chart-options.js";
import { cornerOf, place } from "./drawings.js";
import { findSheet, rangeAt } from "./ranges.js";
import { ourWord } from "./words.js";

/** @typedef {ExcelLive.Primitive["put_chart"]} PutChart */

const CHART_TYPES = /** @type {const} */ ({
  column: "ColumnClustered",
  stacked_column: "ColumnStacked",
  percent_column: "ColumnStacked100",
  bar: "BarClustered",
  stacked_bar: "BarStacked",
  percent_bar: "BarStacked100",
  line: "Line",
  stacked_line: "LineStacked",
  area: "Area",
  stacked_area: "AreaStacked",
  percent_area: "AreaStacked100",
  pie: "Pie",
  doughnut: "Doughnut",
  scatter: "XYScatter",
  radar: "Radar",
  waterfall: "Waterfall",
  bubble: "Bubble",
  histogram: "Histogram",
  pareto: "Pareto",
  box: "Boxwhisker",
  treemap: "Treemap",
  funnel: "Funnel",
});
const LEGENDS = /** @type {const} */ ({ bottom: "Bottom", right: "Right", top: "Top", left: "Left" });

/** @param {string} type */
function kindOf(type) {
  const plain = type.replace("Markers", "").replace("Exploded", "").replace(/^XYScatter.*/, "XYScatter");
  return ourWord(CHART_TYPES, plain) ?? type.toLowerCase();
}

/**
 * Setting a name cuts its link to a cell, so one that is already right is left alone.
 * @param {Excel.RequestContext} context
 * @param {Excel.Chart} chart
 * @param {NonNullable<PutChart["source"]>} source
 * @param {(string | null)[]} names Those of the series that the chart has.
 */
function plot(context, chart, { series, categories }, names) {
  for (const [at, { name, values, sizes }] of series.entries()) {
    const line = at < names.length ? chart.series.getItemAt(at) : chart.series.add(name);
    if (at < names.length && names[at] !== name) line.name = name;
    line.setValues(rangeAt(context, values));
    if (categories) line.setXAxisValues(rangeAt(context, categories));
    if (sizes) line.setBubbleSizes(rangeAt(context, sizes));
  }
  for (let at = names.length - 1; at >= series.length; at--) chart.series.getItemAt(at).delete();
}

/**
 * @param {Excel.Chart} chart
 * @param {string} kind
 * @param {PutChart["look"]} look
 */
function style(chart, kind, { title, category_title, value_title, legend, data_labels, number_format }) {
  const sliced = kind === "pie" || kind === "doughnut";
  const hasCategoryAxis = !sliced && kind !== "treemap";
  const hasValueAxis = hasCategoryAxis && kind !== "funnel";
  /** @type {[string | null, () => Excel.ChartTitle | Excel.ChartAxisTitle][]} */
  const titles = [
    [title, () => chart.title],
    [hasCategoryAxis ? category_title : null, () => chart.axes.categoryAxis.title],
    [hasValueAxis ? value_title : null, () => chart.axes.valueAxis.title],
  ];
  for (const [text, owner] of titles) {
    if (text !== null) owner().visible = Boolean(text);
    if (text) owner().text = text;
  }
  if (legend !== null) chart.legend.visible = legend !== "none";
  if (legend !== null && legend !== "none") chart.legend.position = LEGENDS[legend];
  const shares = sliced && number_format === null;
  if (data_labels !== null) chart.dataLabels.showValue = data_labels && !shares;
  if (data_labels !== null && sliced) chart.dataLabels.showPercentage = data_labels && shares;
  if (number_format !== null && data_labels) chart.dataLabels.numberFormat = number_format;
  if (number_format !== null && hasValueAxis && !kind.startsWith("percent")) chart.axes.valueAxis.numberFormat = number_format;
}

/**
 * Set the kind of the chart, then the kind and axis of each series.
 * @param {Excel.Chart} chart
 * @param {NonNullable<PutChart["options"]>} options
 */
function placeSeries(chart, { kind, series }) {
  if (kind) chart.chartType = CHART_TYPES[kind];
  for (const { number, kind: own, axis } of series) {
    if (axis) chart.series.getItemAt(number - 1).axisGroup = axis === "secondary" ? "Secondary" : "Primary";
    if (own) chart.series.getItemAt(number - 1).chartType = CHART_TYPES[own];
  }
}

/**
 * @param {Excel.RequestContext} context
 * @param {Excel.Worksheet} home
 * @param {string} name
 * @param {NonNullable<PutChart["kind"]>} kind
 * @param {NonNullable<PutChart["source"]>} source
 */
function addChart(context, home, name, kind, source) {
  const seed = rangeAt(context, source.block ?? source.series[0].values);
  const chart = home.charts.add(CHART_TYPES[kind], seed, source.by_rows ? "Rows" : "Columns");
  chart.name = name;
  plot(context, chart, source, source.block ? source.series.map((line) => line.name) : [null]);
  if (kind.endsWith("bar")) chart.axes.categoryAxis.reversePlotOrder = true;
  if (source.categories && (kind === "histogram" || kind === "pareto")) chart.series.getItemAt(0).binOptions.type = "Category";
  return chart;
}

/** @type {ExcelLive.Probes} */
export const probes = {
  chart_outline: {
    since: "1.7",
    async read(context, { sheet, name }) {
      const chart = (await findSheet(context, sheet))?.charts.getItemOrNullObject(name).load("chartType");
      await context.sync();
      if (!chart || chart.isNullObject) return { kind: null, title: "", series: 0 };
      const [title, series] = [chart.title.load("text,visible"), chart.series.load("items/name")];
      await context.sync();
      return { kind: kindOf(chart.chartType), title: title.visible ? (title.text ?? "") : "", series: series.items.length };
    },
  },
};

/** @type {ExcelLive.Primitives} */
export const primitives = {
  put_chart: {
    since: "1.10",
    async *run(context, { sheet, name, kind, source, look, options, box, delete: doomed }) {
      const home = context.workbook.worksheets.getItem(sheet);
      const corner = cornerOf(home, box);
      let chart = kind ? null : home.charts.getItem(name).load("chartType");
      const lines = chart?.series.load("items/name");
      await context.sync();
      const trendlines = countTrendlines(lines?.items ?? [], options);
      if (trendlines.size) await context.sync();
      yield;
      if (doomed) return chart?.delete();
      if (chart && source) plot(context, chart, source, lines?.items.map((line) => line.name) ?? []);
      if (kind && source) chart = addChart(context, home, name, kind, source);
      if (!chart) return;
      const drawnAs = kind ?? options?.kind ?? kindOf(chart.chartType);
      if (options) placeSeries(chart, options);
      style(chart, drawnAs, look);
      if (options) setOptions(chart, options, trendlines);
      if (box) place(chart, box, corner);
    },
  },
};
