/** Groups of rows and columns. */

/** @type {ExcelLive.Primitives} */
export const primitives = {
  set_outline_levels: {
    since: "1.10",
    async *run(context, { sheet: name, axis, spans }) {
      yield;
      const sheet = context.workbook.worksheets.getItem(name);
      const option = axis === "rows" ? "ByRows" : "ByColumns";
      for (const { first, last, level, was } of spans) {
        const [start, length] = [first - 1, last - first + 1];
        const lines = axis === "rows" ? sheet.getRangeByIndexes(start, 0, length, 1).getEntireRow() : sheet.getRangeByIndexes(0, start, 1, length).getEntireColumn();
        for (let now = was; now < level; now++) lines.group(option);
        for (let now = was; now > level; now--) lines.ungroup(option);
      }
    },
  },
};
