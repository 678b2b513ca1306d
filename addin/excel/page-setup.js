/** How a sheet prints. */

import { findSheet, splitAddress } from "./ranges.js";

/** @typedef {ExcelLive.Primitive["put_page"]["page"]} Page */

const PLAIN = /** @type {const} */ ({
  left_margin: "leftMargin",
  right_margin: "rightMargin",
  top_margin: "topMargin",
  bottom_margin: "bottomMargin",
  header_margin: "headerMargin",
  footer_margin: "footerMargin",
  center_horizontally: "centerHorizontally",
  center_vertically: "centerVertically",
  print_gridlines: "printGridlines",
  print_headings: "printHeadings",
  black_and_white: "blackAndWhite",
});
const PLAIN_NAMES = /** @type {(keyof typeof PLAIN)[]} */ (Object.keys(PLAIN));
const STATES = /** @type {const} */ (["Default", "FirstAndDefault", "OddAndEven", "FirstOddAndEven"]);
// Excel.PaperType in the order of XlPaperSize, which counts from 1.
const PAPERS = /** @type {Excel.PaperType[]} */ (
  `Letter LetterSmall Tabloid Ledger Legal Statement Executive A3 A4 A4Small A5 B4 B5 Folio Quatro Paper10x14 Paper11x17 Note
  Envelope9 Envelope10 Envelope11 Envelope12 Envelope14 Csheet Dsheet Esheet EnvelopeDL EnvelopeC5 EnvelopeC3 EnvelopeC4 EnvelopeC6
  EnvelopeC65 EnvelopeB4 EnvelopeB5 EnvelopeB6 EnvelopeItaly EnvelopeMonarch EnvelopePersonal FanfoldUS FanfoldStdGerman
  FanfoldLegalGerman`.split(/\s+/)
);

/**
 * The object and the property that hold a section such as `all.header.left`.
 * @param {Excel.HeaderFooterGroup} group
 * @param {string} key
 * @param {boolean} differentEven
 */
function sectionAt(group, key, differentEven) {
  const [pages, edge, side] = key.split(".");
  const usual = differentEven ? "oddPages" : "defaultForAllPages";
  const owner = group[{ first: /** @type {const} */ ("firstPage"), even: /** @type {const} */ ("evenPages") }[pages] ?? usual];
  return { owner, member: /** @type {"leftHeader"} */ (side + (edge === "header" ? "Header" : "Footer")) };
}

/** @param {Excel.Range} range */
const areaOf = (range) => (range.isNullObject ? "" : splitAddress(range.address).area);

/**
 * @param {Excel.PageLayout} layout
 * @param {Page} page
 */
function putPaper(layout, page) {
  for (const name of PLAIN_NAMES) if (page[name] !== null) Object.assign(layout, { [PLAIN[name]]: page[name] });
  if (page.orientation) layout.orientation = page.orientation === "landscape" ? "Landscape" : "Portrait";
  if (page.paper) layout.paperSize = PAPERS[page.paper - 1];
  if (page.across_first !== null) layout.printOrder = page.across_first ? "OverThenDown" : "DownThenOver";
  if (page.first_page_number !== null) layout.firstPageNumber = page.first_page_number || "";
  if (!page.scaling) return;
  const { percent, wide, tall } = page.scaling;
  layout.zoom = percent ? { scale: percent } : { horizontalFitToPages: wide, verticalFitToPages: tall };
}

/**
 * @param {Excel.HeaderFooterGroup} group With its state loaded.
 * @param {Page} page
 */
function putHeaders(group, page) {
  const first = page.different_first_page ?? group.state.startsWith("First");
  const even = page.different_even_pages ?? group.state.endsWith("Even");
  const state = STATES[Number(first) + 2 * Number(even)];
  if (state !== group.state) group.state = state;
  for (const [key, coded] of Object.entries(page.sections ?? {})) {
    const { owner, member } = sectionAt(group, key, even);
    owner[member] = coded;
  }
}

/** @type {ExcelLive.Probes} */
export const probes = {
  page: {
    since: "1.9",
    async read(context, probe) {
      const layout = (await findSheet(context, probe.sheet))?.pageLayout;
      if (!layout) return {};
      layout.load([...Object.values(PLAIN), "orientation", "paperSize", "printOrder", "firstPageNumber", "zoom"]);
      const group = layout.headersFooters.load("state");
      const area = layout.getPrintAreaOrNullObject().load("areaCount");
      const [rows, columns] = [layout.getPrintTitleRowsOrNullObject().load("address"), layout.getPrintTitleColumnsOrNullObject().load("address")];
      await context.sync();
      const areas = area.isNullObject ? null : area.areas.load("items/address");
      const sections = probe.sections.map((key) => ({ key, ...sectionAt(group, key, group.state.endsWith("Even")) }));
      for (const { owner, member } of sections) owner.load(member);
      await context.sync();
      const { scale, horizontalFitToPages: wide, verticalFitToPages: tall } = layout.zoom;
      /** @type {Record<string, unknown>} */
      const all = {
        ...Object.fromEntries(PLAIN_NAMES.map((name) => [name, layout[PLAIN[name]]])),
        orientation: layout.orientation.toLowerCase(),
        paper: PAPERS.findIndex((paper) => paper === layout.paperSize) + 1,
        scaling: scale ? { percent: scale } : { wide: wide ?? 0, tall: tall ?? 0 },
        across_first: layout.printOrder === "OverThenDown",
        first_page_number: layout.firstPageNumber || 0,
        print_area: areas?.items.map((range) => splitAddress(range.address).area).join(",") ?? "",
        title_rows: areaOf(rows),
        title_columns: areaOf(columns),
        different_first_page: group.state.startsWith("First"),
        different_even_pages: group.state.endsWith("Even"),
      };
      return {
        ...Object.fromEntries(probe.settings.map((name) => [name, all[name]])),
        sections: sections.length ? Object.fromEntries(sections.map(({ key, owner, member }) => [key, owner[member] ?? ""])) : null,
      };
    },
  },
  page_breaks: {
    since: "1.9",
    async read(context, { sheet: name, axis }) {
      const sheet = await findSheet(context, name);
      const index = axis === "rows" ? "rowIndex" : "columnIndex";
      const breaks = sheet?.[axis === "rows" ? "horizontalPageBreaks" : "verticalPageBreaks"].load(`items/${index}`);
      await context.sync();
      const cells = breaks?.items.map((each) => each.getCellAfterBreak().load(index)) ?? [];
      await context.sync();
      return { before: cells.map((cell) => cell[index] + 1).sort((a, b) => a - b) };
    },
  },
};

/** @type {ExcelLive.Primitives} */
export const primitives = {
  put_page: {
    since: "1.9",
    async *run(context, { sheet: name, page }) {
      const sheet = context.workbook.worksheets.getItem(name);
      const layout = sheet.pageLayout;
      const group = layout.headersFooters.load("state");
      // Office.js has no call that clears these. They are names of the sheet, and rows and columns share theirs.
      const [areaName, titlesName] = ["Print_Area", "Print_Titles"].map((own) => sheet.names.getItemOrNullObject(own).load("name"));
      const [rows, columns] = [layout.getPrintTitleRowsOrNullObject().load("address"), layout.getPrintTitleColumnsOrNullObject().load("address")];
      await context.sync();
      yield;
      putPaper(layout, page);
      putHeaders(group, page);
      if (page.print_area) layout.setPrintArea(page.print_area);
      else if (page.print_area === "" && !areaName.isNullObject) areaName.delete();
      if (page.title_rows === null && page.title_columns === null) return;
      const [titleRows, titleColumns] = [page.title_rows ?? areaOf(rows), page.title_columns ?? areaOf(columns)];
      if ((page.title_rows === "" || page.title_columns === "") && !titlesName.isNullObject) titlesName.delete();
      if (titleRows) layout.setPrintTitleRows(titleRows);
      if (titleColumns) layout.setPrintTitleColumns(titleColumns);
    },
  },
  put_page_breaks: {
    since: "1.9",
    async *run(context, { sheet: name, axis, before }) {
      yield;
      const sheet = context.workbook.worksheets.getItem(name);
      const breaks = axis === "rows" ? sheet.horizontalPageBreaks : sheet.verticalPageBreaks;
      breaks.removePageBreaks();
      for (const line of before) breaks.add(axis === "rows" ? sheet.getRangeByIndexes(line - 1, 0, 1, 1) : sheet.getRangeByIndexes(0, line - 1, 1, 1));
    },
  },
};
