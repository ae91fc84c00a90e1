// How far each case, each group and the whole run have been read.
import { el } from "./dom.js";
import { digits } from "./labels.js";

/** @import { Case } from "./data.js" */
/** @import { Review, Standing } from "./review.js" */

/** @type {Record<Standing, string>} */
const MARKS = {
  unread: "Unread",
  fixed: "Fixed, unread",
  partly: "Partly decided",
  blocked: "Needs a fix",
  read: "✓ Read",
  accepted: "✓ Accepted",
  known_bug: "⚑ Known bug",
};

/** @param {Standing} standing */
export function markView(standing) {
  return el("span.mark", { "data-mark": standing }, MARKS[standing]);
}

/** @param {Standing} standing */
export function isSettled(standing) {
  return standing === "read" || standing === "accepted" || standing === "known_bug";
}

/** @param {Standing} standing */
export function isWaiting(standing) {
  return standing === "unread" || standing === "fixed" || standing === "partly";
}

/**
 * @param {Review} review
 * @param {Case[]} cases
 */
export function groupMark(review, cases) {
  const standings = cases.map((entry) => review.standing(entry));
  if (standings.every((standing) => standing === standings[0])) return markView(standings[0]);
  const settled = standings.filter(isSettled).length;
  if (settled === cases.length) return markView("read");
  return el("span.mark", { "data-mark": "partly" }, `${digits(settled)} read`);
}

/** @param {Review} review */
export function progressView(review) {
  const total = review.run.cases.size;
  const settled = [...review.run.cases.values()].filter((entry) => isSettled(review.standing(entry))).length;
  const done = el("span");
  done.style.width = `${(100 * settled) / Math.max(1, total)}%`;
  return [el("span", {}, el("strong", {}, digits(settled)), ` of ${digits(total)} read`), el("div.bar", { "aria-hidden": "true" }, done)];
}
