// What came of each drill, and the story of those that failed.
import { el } from "./dom.js";
import { digits } from "./labels.js";
import { currentRoute } from "./route.js";

/**
 * @typedef {object} DrillStep
 * @property {number} ms
 * @property {string} wire
 * @property {string} summary
 * @property {string} [key]
 * @property {string} [outcome]
 * @property {boolean} [faulted]
 * @property {string} [sql]
 * @property {string} [mark]
 */

/**
 * @typedef {object} Drill
 * @property {string} name
 * @property {string} title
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
  view: ({ drills = { tone: "", headline: "", list: [] } }) => {
    const linked = drills.list.find(({ name }) => name === currentRoute().group);
    const open = linked ?? drills.list.find(({ story }) => story);
    if (linked) requestAnimationFrame(() => document.querySelector("#page .drill[open]")?.scrollIntoView({ block: "nearest" }));
    return drillsView(drills, (drill) => drill === open);
  },
};

/**
 * @param {Drills} drills
 * @param {(drill: Drill) => boolean} isOpen
 */
export function drillsView({ headline, list }, isOpen) {
  return el("div", {},
    el("h1", {}, headline),
    el("p.absent", {}, "Each drill makes one thing go wrong, and compares what the agent does with the same cases when nothing does."),
    el("div.drills", {}, list.map((drill) => drillView(drill, isOpen(drill)))),
  );
}

/**
 * @param {Drill} drill
 * @param {boolean} open
 */
function drillView({ name, title, result, reason, fault, tally, story }, open) {
  return el("details.drill", { open, "data-result": result },
    el("summary", {},
      el("span.badge", {}, el("span.sign", { "aria-hidden": "true" }, DRILL_SIGNS[result]), result[0].toUpperCase() + result.slice(1)),
      el("span.name", {}, el("strong", {}, title), el("code.absent", {}, name)),
      el("span", {}, reason),
      el("span.aside", {}, tally),
    ),
    el("div.story", {},
      drillPart("What was made to go wrong", el("p", {}, fault)),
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
function drillStepView({ ms, wire, summary, key, outcome, faulted, sql, mark }) {
  return el("div.step", { "data-wire": wire, "data-failed": faulted, "data-blamed": mark },
    el("span.when", {}, `${digits(Math.round(ms))} ms`),
    el("span.wire", {}, wire),
    el("code", {}, mark && el("strong.blame", {}, mark), sql ?? summary, key && el("span.absent", {}, `  ${key}`)),
    el("span.outcome", {}, outcome),
  );
}
