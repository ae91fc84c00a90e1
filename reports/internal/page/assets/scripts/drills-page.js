// What came of each drill, and the story of those that failed.
import { el } from "./dom.js";
import { digits } from "./labels.js";

/**
 * @typedef {object} DrillStep
 * @property {number} ms
 * @property {string} wire
 * @property {string} summary
 * @property {string} [key]
 * @property {string} [outcome]
 * @property {boolean} [faulted]
 */

/**
 * @typedef {object} Drill
 * @property {string} name
 * @property {"held" | "failed" | "skipped" | "waived"} result
 * @property {string} reason
 * @property {string} fault
 * @property {string} [tally]
 * @property {{title: string, steps: DrillStep[], others?: string[], cure: string, command: string}} [story]
 */

/** @typedef {{tone: string, headline: string, list: Drill[]}} Drills */

const DRILL_SIGNS = { held: "✓", failed: "▲", skipped: "?", waived: "○" };

/** @type {import("./pages.js").Page} */
export const drillsPage = {
  key: "drills",
  title: "Drills",
  offered: (run) => run.drills !== undefined,
  view: ({ drills }) => el("div", {},
    el("h1", {}, drills?.headline),
    el("p.absent", {}, "Each drill replays cases under one fault, and compares with the same cases without it."),
    el("div.drills", {}, (drills?.list ?? []).map((drill, _, all) => drillView(drill, drill === firstFailed(all)))),
  ),
};

/** @param {Drill[]} drills */
function firstFailed(drills) {
  return drills.find((drill) => drill.story);
}

/**
 * @param {Drill} drill
 * @param {boolean} open
 */
function drillView({ name, result, reason, fault, tally, story }, open) {
  return el("details.drill", { open, "data-result": result },
    el("summary", {},
      el("span.badge", {}, el("span.sign", { "aria-hidden": "true" }, DRILL_SIGNS[result]), result[0].toUpperCase() + result.slice(1)),
      el("strong", {}, name),
      el("span", {}, reason),
      el("span.aside", {}, tally),
    ),
    el("div.story", {},
      drillPart("The fault", el("p", {}, fault)),
      story && [
        drillPart(story.title, el("div.timeline", {}, story.steps.map(drillStepView))),
        story.others && drillPart("Also failed", el("ul", {}, story.others.map((line) => el("li", {}, line)))),
        drillPart("The cure", el("p", {}, story.cure)),
        drillPart("To repeat it", el("pre.command", {}, story.command)),
      ],
    ),
  );
}

/**
 * @param {string} title
 * @param {HTMLElement} body
 */
function drillPart(title, body) {
  return el("div", {}, el("h2", {}, title), body);
}

/** @param {DrillStep} step */
function drillStepView({ ms, wire, summary, key, outcome, faulted }) {
  return el("div.step", { "data-wire": wire, "data-failed": faulted },
    el("span.when", {}, `${digits(Math.round(ms))} ms`),
    el("span.wire", {}, wire),
    el("code", {}, summary, key && el("span.absent", {}, `  ${key}`)),
    el("span.outcome", {}, outcome),
  );
}
