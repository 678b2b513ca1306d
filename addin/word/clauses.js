/** Reading the automatic numbers from which clauses' full numbers are worked out. */

import { paragraphsOf } from "./anchors.js";

/** A bullet is one sign, often from a symbol font. */
const BULLET = /^([^\p{L}\p{N}]|o)?$/u;

/** @type {WordLive.Probes} */
export const probes = {
  list_labels: {
    since: "1.3",
    async read(context, { through }) {
      const paragraphs = (await paragraphsOf(context, "body")).slice(0, through);
      const items = paragraphs.map((paragraph) => paragraph.listItemOrNullObject.load("listString,level"));
      await context.sync();
      /** @type {[number, string, number][]} */
      const labels = [];
      for (const [at, item] of items.entries()) {
        if (!item.isNullObject && !BULLET.test(item.listString)) labels.push([at + 1, item.listString, item.level]);
      }
      return { labels };
    },
  },
};
