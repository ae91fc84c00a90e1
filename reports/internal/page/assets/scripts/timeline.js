// What went over the wires, in order.
import { disclosure, el } from "./dom.js";
import { digits, factItems } from "./labels.js";
import { paged } from "./paged.js";

/** @import { Step } from "./data.js" */

const STEPS_PER_PAGE = 200;

/** @param {Step[]} steps */
export function timelineView(steps) {
  return el("div.timeline", {}, paged(steps, STEPS_PER_PAGE, 0, "events", stepView));
}

/** @param {Step} step */
function stepView({ ms, wire, summary, outcome, failed, detail }) {
  const text = el("code", {}, summary);
  return el("div.step", { "data-wire": wire, "data-failed": failed },
    el("span.when", {}, `${digits(Math.round(ms))} ms`),
    el("span.wire", {}, wire),
    detail || summary.includes("\n") ? disclosure("details", text, () => detail && el("dl.facts", {}, factItems(detail))) : text,
    el("span.outcome", {}, failed && el("span", { role: "img", "aria-label": "Failed" }, "✕ "), outcome),
  );
}
