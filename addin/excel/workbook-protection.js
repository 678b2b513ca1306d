/** The protection of a workbook's structure. */

/** @type {ExcelLive.Probes} */
export const probes = {
  workbook_protection: {
    since: "1.7",
    async read(context) {
      const protection = context.workbook.protection.load("protected");
      await context.sync();
      return { protected: protection.protected };
    },
  },
};

/** @type {ExcelLive.Primitives} */
export const primitives = {
  set_workbook_protection: {
    since: "1.7",
    clearsUndo: true,
    async *run(context, setting) {
      yield;
      context.workbook.protection[setting.protected ? "protect" : "unprotect"](setting.password ?? undefined);
    },
  },
};
