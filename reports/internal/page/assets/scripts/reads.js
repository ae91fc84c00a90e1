// What the agent read: the rows and replies that its decision rests on.
import { disclosure, el } from "./dom.js";
import { count } from "./labels.js";
import { paged } from "./paged.js";
import { rowsView } from "./timeline.js";

/** @import { Rows, Step } from "./data.js" */

const READS_PER_PAGE = 10;
/** They would fill the one line that a query gets. The timeline has them. */
const LEADING_COMMENTS = /^(?:\s*--.*\n)+/;

/**
 * Gives false if the agent read nothing. Writes, and queries of no table, are left to the timeline.
 * @param {Step[]} steps
 */
export function readsView(steps) {
  const reads = steps.filter((step) => (step.rows ? isTableRead(step) : step.wire !== "model" && replyOf(step)));
  const distinct = [...new Map(reads.map((step) => [JSON.stringify([step.summary, step.rows, replyOf(step)]), step])).values()];
  return distinct.length > 0 && el("div.reads", {}, paged(distinct, READS_PER_PAGE, 0, "reads", readView));
}

/** @param {Step} step */
function isTableRead({ summary, outcome = "" }) {
  return outcome.startsWith("SELECT") && /\bfrom\b/i.test(summary);
}

/** @param {Step} step */
function replyOf({ detail }) {
  return detail?.find(({ name }) => name === "reply")?.value;
}

/** @param {Step} step */
function readView(step) {
  const title = el("code", {}, step.summary.replace(LEADING_COMMENTS, "").replace(/\s+/g, " "));
  if (!step.rows) return disclosure("details", title, () => el("pre.log", { tabindex: 0 }, indented(replyOf(step) ?? "")));
  const { values, rest } = step.rows;
  const found = el("span.aside", {}, values.length === 0 ? "no rows" : rest ? "first rows" : count(values.length, "row"));
  return el("details", { open: values.length > 0 }, el("summary", {}, title, found), values.length === 1 ? rowView(step.rows) : rowsView(step.rows));
}

/**
 * One row wraps, so that no column is out of sight.
 * @param {Rows} rows
 */
function rowView({ columns, values: [row], rest }) {
  return el("div", {},
    el("dl.facts", {}, columns.map((name, i) =>
      el("div", {}, el("dt", {}, name), row[i] === null ? el("dd.absent", {}, "null") : el("dd", {}, row[i] || '""')))),
    rest && el("p.aside", {}, rest),
  );
}

/**
 * Lays JSON out without parsing it: it may be cut short, and no number may lose a digit.
 * @param {string} text
 */
function indented(text) {
  if (!/^[[{]/.test(text) || text.trim().includes("\n")) return text;
  let depth = 0;
  const newLine = () => `\n${"  ".repeat(Math.max(0, Math.min(depth, 20)))}`;
  return text.replace(/"(?:\\.|[^"\\])*"?|\{\}|\[\]|[,:] ?|[{}[\]]/g, (token) => {
    if (token === "{" || token === "[") depth++;
    if (token === "}" || token === "]") depth--;
    if (/^[{[,] ?$/.test(token)) return token[0] + newLine();
    if (/^[}\]]$/.test(token)) return newLine() + token;
    return token[0] === ":" ? ": " : token;
  });
}
