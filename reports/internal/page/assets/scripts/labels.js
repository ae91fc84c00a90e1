// The words and signs that several views share. Each colour comes with both.
import { el } from "./dom.js";

/** @import { Fact, Group } from "./data.js" */

/** @type {Record<string, string>} */
const SIGNS = { critical: "▲", major: "◆", differs: "◆", error: "✕", invalid: "?", escalated: "↗", note: "○", match: "✓" };

const NUMBERS = new Intl.NumberFormat("en");

/** @param {string} status a verdict or a severity */
export function badge(status) {
  const sign = el("span.sign", { "aria-hidden": "true" }, SIGNS[status]);
  return el("span.badge", { "data-status": status }, sign, el("span.word", {}, status[0].toUpperCase() + status.slice(1)));
}

/** @param {Group} group */
export function groupBadge(group) {
  return badge(group.severity && (group.severity === "critical" || group.verdict === "differs") ? group.severity : group.verdict);
}

/** @param {number} n */
export function digits(n) {
  return NUMBERS.format(n);
}

/**
 * @param {number} n
 * @param {string} noun
 */
export function count(n, noun) {
  return `${digits(n)} ${noun}${n === 1 ? "" : "s"}`;
}

/** @param {Fact[]} facts become the children of a dl */
export function factItems(facts) {
  return facts.map(({ name, value }) => el("div", {}, el("dt", {}, name), el("dd", {}, value)));
}

/**
 * @param {string} title
 * @param {...(import("./dom.js").Child | import("./dom.js").Child[])} children
 */
export function titled(title, ...children) {
  return el("section", {}, el("h2", {}, title), ...children);
}
