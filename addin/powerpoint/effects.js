/** Links a shape to an address. Office.js has no calls for gradients, shadows or crops. */

import { shapeAt } from "./reading.js";

/** @type {PowerPointLive.Primitives} */
export const primitives = {
  link_shape: {
    since: "1.10",
    async *run(context, { slide, path, link }) {
      yield;
      shapeAt(context, slide, path).setHyperlink({ address: String(link) });
    },
  },
};
