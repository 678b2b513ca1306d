/** The options of a chart's series and axes. */

/** @typedef {NonNullable<ExcelLive.Primitive["put_chart"]["options"]>} Options */
/** @typedef {Options["series"][number]} SeriesOptions */

const MARKERS = /** @type {const} */ ({
  circle: "Circle",
  square: "Square",
  diamond: "Diamond",
  triangle: "Triangle",
  x: "X",
  plus: "Plus",
  dash: "Dash",
  auto: "Automatic",
  none: "None",
});
const DASHES = /** @type {const} */ ({ solid: "Continuous", dash: "Dash", dot: "RoundDot", dash_dot: "DashDot", none: "None" });
const TRENDLINES = /** @type {const} */ ({
  linear: "Linear",
  exponential: "Exponential",
  logarithmic: "Logarithmic",
  polynomial: "Polynomial",
  power: "Power",
  moving_average: "MovingAverage",
});
const DIRECTIONS = /** @type {const} */ ({ both: "Both", plus: "PlusValues", minus: "MinusValues" });
const POSITIONS = /** @type {const} */ ({
  outside_end: "OutsideEnd",
  inside_end: "InsideEnd",
  inside_base: "InsideBase",
  center: "Center",
  above: "Top",
  below: "Bottom",
  left: "Left",
  right: "Right",
  best_fit: "BestFit",
});
const CONTENTS = /** @type {const} */ ({
  value: "showValue",
  category: "showCategoryName",
  series: "showSeriesName",
  percent: "showPercentage",
  size: "showBubbleSize",
});
const TIME_UNITS = /** @type {const} */ ({ days: "Days", months: "Months", years: "Years" });
const DISPLAY_UNITS = /** @type {const} */ ({ thousands: "Thousands", millions: "Millions", billions: "Billions", none: "None" });
const CATEGORY_TYPES = /** @type {const} */ ({ date: "DateAxis", text: "TextAxis", auto: "Automatic" });

/**
 * @param {Excel.ChartAxis | Excel.ChartDataLabels} owner
 * @param {string} code
 */
function setNumberFormat(owner, code) {
  if (code === "General") owner.linkNumberFormat = true;
  else owner.numberFormat = code;
}

/**
 * @param {Excel.ChartAxis} axis
 * @param {NonNullable<Options["value_axis"]>} wanted
 */
function setScale(axis, { scale, min, max, major_unit, minor_unit, time_unit }) {
  if (scale === "linear" || scale === "log") axis.scaleType = scale === "log" ? "Logarithmic" : "Linear";
  else if (scale) axis.categoryType = CATEGORY_TYPES[scale];
  // Empty text makes a bound or a step automatic.
  if (min !== null) axis.minimum = min === "auto" ? "" : min;
  if (max !== null) axis.maximum = max === "auto" ? "" : max;
  if (time_unit) axis.majorTimeUnitScale = TIME_UNITS[time_unit];
  if (major_unit !== null) axis.majorUnit = major_unit === "auto" ? "" : major_unit;
  if (minor_unit !== null) axis.minorUnit = minor_unit === "auto" ? "" : minor_unit;
}

/**
 * @param {Excel.ChartAxis} axis
 * @param {NonNullable<Options["value_axis"]>} wanted
 */
function setAxis(axis, wanted) {
  const { display_units, number_format, gridlines, reverse, visible, title } = wanted;
  if (visible) axis.visible = true;
  setScale(axis, wanted);
  if (display_units) axis.displayUnit = DISPLAY_UNITS[display_units];
  if (number_format) setNumberFormat(axis, number_format);
  if (gridlines) axis.majorGridlines.visible = gridlines === "major" || gridlines === "both";
  if (gridlines) axis.minorGridlines.visible = gridlines === "minor" || gridlines === "both";
  if (reverse !== null) axis.reversePlotOrder = reverse;
  if (title !== null) axis.title.visible = Boolean(title);
  if (title) axis.title.text = title;
  if (visible === false) axis.visible = false;
}

/**
 * @param {Excel.ChartBinOptions} bins
 * @param {NonNullable<Options["bins"]>} wanted
 */
function setBins(bins, { width, count, underflow, overflow }) {
  if (typeof width === "number") [bins.type, bins.width] = ["BinWidth", width];
  else if (typeof count === "number") [bins.type, bins.count] = ["BinCount", count];
  else if (width ?? count) bins.type = "Auto";
  if (underflow !== null) bins.allowUnderflow = underflow !== "auto";
  if (typeof underflow === "number") bins.underflowValue = underflow;
  if (overflow !== null) bins.allowOverflow = overflow !== "auto";
  if (typeof overflow === "number") bins.overflowValue = overflow;
}

/**
 * @param {Excel.ChartSeries | Excel.ChartPoint} owner
 * @param {Partial<NonNullable<SeriesOptions["marker"]>>} marker
 */
function setMarker(owner, { shape, size, color }) {
  if (shape) owner.markerStyle = MARKERS[shape];
  if (size) owner.markerSize = size;
  if (color) [owner.markerBackgroundColor, owner.markerForegroundColor] = [color, color];
}

/**
 * @param {Excel.ChartSeries} series
 * @param {SeriesOptions} wanted
 */
function paint(series, { color, points, marker, line, live }) {
  if (color && live?.lined) series.format.line.color = color;
  else if (color === "none") series.format.fill.clear();
  else if (color) series.format.fill.setSolidColor(color);
  if (marker) setMarker(series, marker);
  if (line?.width) series.format.line.weight = line.width;
  if (line?.style) series.format.line.lineStyle = DASHES[line.style];
  if (line && line.smooth !== null) series.smooth = line.smooth;
  for (const each of points ?? []) {
    const point = series.points.getItemAt(each.point - 1);
    if (live?.lined) setMarker(point, { ...live.point_marker, color: each.color });
    else point.format.fill.setSolidColor(each.color);
  }
}

/**
 * @param {Excel.ChartSeries} series
 * @param {NonNullable<SeriesOptions["trendline"]>} wanted
 * @param {number} present How many trendlines the series has.
 */
function setTrendline(series, { kind, order, period, forward, backward, equation, r_squared, color }, present) {
  if (kind === "none") {
    for (let at = present - 1; at >= 0; at--) series.trendlines.getItem(at).delete();
    return;
  }
  const trendline = present ? series.trendlines.getItem(0) : series.trendlines.add(TRENDLINES[kind]);
  if (present) trendline.type = TRENDLINES[kind];
  if (order) trendline.polynomialOrder = order;
  if (period) trendline.movingAveragePeriod = period;
  if (color) trendline.format.line.color = color;
  if (kind === "moving_average") return;
  if (forward !== null) trendline.forwardPeriod = forward;
  if (backward !== null) trendline.backwardPeriod = backward;
  if (equation !== null) trendline.showEquation = equation;
  if (r_squared !== null) trendline.showRSquared = r_squared;
}

/**
 * Office.js has no member for the size of error bars, so only the standard error comes here.
 * @param {Excel.ChartErrorBars} bars
 * @param {NonNullable<SeriesOptions["error_bars"]>} wanted
 */
function setErrorBars(bars, { kind, direction }) {
  bars.visible = kind !== "none";
  if (kind !== "none") bars.type = "StError";
  if (kind !== "none" && direction) bars.include = DIRECTIONS[direction];
}

/**
 * @param {Excel.ChartSeries} series
 * @param {NonNullable<SeriesOptions["labels"]>} wanted
 * @param {SeriesOptions["live"]} live
 */
function setLabels(series, { content, position, color, number_format }, live) {
  series.hasDataLabels = content?.length !== 0;
  if (content?.length === 0) return;
  const labels = series.dataLabels;
  // Labels that show nothing are removed, so parts are switched on before others are switched off.
  for (const part of content ?? []) labels[CONTENTS[part]] = true;
  for (const part of live?.hidden_content ?? []) labels[CONTENTS[/** @type {keyof CONTENTS} */ (part)]] = false;
  if (position) labels.position = POSITIONS[position];
  if (number_format) setNumberFormat(labels, number_format);
  if (color) labels.format.font.color = color;
  if (live?.label_ground) labels.format.fill.setSolidColor(live.label_ground);
  for (const each of live?.label_colors ?? []) series.points.getItemAt(each.point - 1).dataLabel.format.font.color = each.color;
}

/**
 * Queue the reads that `setOptions` needs of a chart that exists.
 * @param {Excel.ChartSeries[]} present
 * @param {Options | null | undefined} options
 */
export function countTrendlines(present, options) {
  const asked = (options?.series ?? []).filter(({ number, trendline }) => trendline && number <= present.length);
  return new Map(asked.map(({ number }) => [number, present[number - 1].trendlines.getCount()]));
}

/**
 * Apply all but the kinds and axes of series, which come before the chart's titles and labels.
 * @param {Excel.Chart} chart
 * @param {Options} options
 * @param {ReturnType<countTrendlines>} trendlines
 */
export function setOptions(chart, { category_axis, value_axis, secondary_axis, bins, gap_width, series: all }, trendlines) {
  if (category_axis) setAxis(chart.axes.categoryAxis, category_axis);
  if (value_axis) setAxis(chart.axes.valueAxis, value_axis);
  if (secondary_axis) setAxis(chart.axes.getItem("Value", "Secondary"), secondary_axis);
  if (bins) setBins(chart.series.getItemAt(0).binOptions, bins);
  for (const wanted of all) {
    const series = chart.series.getItemAt(wanted.number - 1);
    if (gap_width !== null && wanted.live?.has_bars) series.gapWidth = gap_width;
    paint(series, wanted);
    if (wanted.trendline) setTrendline(series, wanted.trendline, trendlines.get(wanted.number)?.value ?? 0);
    if (wanted.error_bars) setErrorBars(series.yErrorBars, wanted.error_bars);
    if (wanted.labels) setLabels(series, wanted.labels, wanted.live);
  }
}
