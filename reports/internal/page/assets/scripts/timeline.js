// What went over the wires, in order.
import { disclosure, el } from "./dom.js";
import { digits, factItems } from "./labels.js";
import { paged } from "./paged.js";

/** @import { Rows, Step } from "./data.js" */

const STEPS_PER_PAGE = 200;

/** @param {Step[]} steps */
export function timelineView(steps) {
  return el("div.timeline", {}, paged(steps, STEPS_PER_PAGE, 0, "events", stepView));
}

/**
 * @param {Step} step
 * @returns {HTMLElement}
 */
function stepView({ ms, wire, actor, summary, outcome, failed, detail, rows, caused, tally }) {
  const text = el("code", {}, summary);
  const folded = () => el("div", {}, detail && el("dl.facts", {}, factItems(detail)), rows && rowsView(rows));
  return el("div.step", { "data-wire": wire, "data-failed": failed },
    el("span.when", {}, `${digits(Math.round(ms))} ms`),
    el("span.wire", {}, actor && el("span.actor", {}, actor, " "), wire),
    detail || rows || summary.includes("\n") ? disclosure("details", text, folded) : text,
    el("span.outcome", {}, failed && el("span", { role: "img", "aria-label": "Failed" }, "✕ "), outcome),
    caused && causedView(caused, tally),
  );
}

/**
 * What the application did for one of the agent's steps.
 * @param {Step[]} steps
 * @param {string} [tally]
 */
function causedView(steps, tally) {
  const failed = steps.some((step) => step.failed);
  return disclosure("details.caused", el("span", { "data-failed": failed }, `↳ ${tally}`), () => timelineView(steps));
}

/** @param {Rows} rows */
export function rowsView({ columns, values, rest }) {
  const cell = (/** @type {string | null} */ value) => (value === null ? el("td.absent", {}, "null") : el("td", { dir: "auto" }, value));
  return el("div.read", { tabindex: 0, role: "group", "aria-label": "The rows that the agent read" },
    values.length > 0 && el("table", {},
      el("thead", {}, el("tr", {}, columns.map((name) => el("th", { scope: "col" }, name)))),
      el("tbody", {}, values.map((row) => el("tr", {}, row.map(cell)))),
    ),
    rest && el("p.aside", {}, rest),
  );
}
