/** Document properties. They are read from the deck's file. */

const BUILTIN = /** @type {const} */ (["title", "subject", "author", "keywords", "category", "comments", "company", "manager"]);

/** @type {PowerPointLive.Primitives} */
export const primitives = {
  write_properties: {
    since: "1.7",
    async *run(context, { builtin, custom }) {
      const { properties } = context.presentation;
      const known = properties.customProperties.load("items/key");
      await context.sync();
      yield;
      for (const name of BUILTIN) {
        const text = builtin[name];
        if (text !== null) properties[name] = text;
      }
      for (const [name, value] of Object.entries(custom)) {
        if (value === null) known.items.find((each) => each.key === name)?.delete();
        else known.add(name, value);
      }
    },
  },
};
