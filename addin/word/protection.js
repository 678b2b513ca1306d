/** Lifting a restriction on editing. Office.js has no call that starts one. */

/** @type {WordLive.Primitives} */
export const primitives = {
  lift_restriction: {
    since: "1.4",
    set: "WordApiDesktop",
    async *run(context, { password }) {
      yield;
      context.document.unprotect(password ?? undefined);
    },
  },
};
