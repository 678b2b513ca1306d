/** A master's theme colours. Office.js has no call for its fonts. */

/** @type {Record<string, `${PowerPoint.ThemeColor}`>} */
const SLOTS = {
  dk1: "Dark1", lt1: "Light1", dk2: "Dark2", lt2: "Light2", hlink: "Hyperlink", folHlink: "FollowedHyperlink",
  accent1: "Accent1", accent2: "Accent2", accent3: "Accent3", accent4: "Accent4", accent5: "Accent5", accent6: "Accent6",
};

/** @type {PowerPointLive.Primitives} */
export const primitives = {
  write_theme: {
    since: "1.10",
    async *run(context, { master, colors }) {
      yield;
      const scheme = context.presentation.slideMasters.getItemAt(master).themeColorScheme;
      for (const [element, value] of Object.entries(colors)) scheme.setThemeColor(SLOTS[element], value);
    },
  },
};
