// The open case.
import { el, fill } from "./dom.js";
import { routeOf } from "./filter.js";
import { doubtsView, findingsView, goneView } from "./findings.js";
import { badge, digits, factItems, groupBadge, titled } from "./labels.js";
import { markView } from "./marks.js";
import { messageView } from "./message.js";
import { pairsView } from "./pairs.js";
import { readsView } from "./reads.js";
import { linkTo } from "./route.js";
import { threadView, turnsView } from "./thread.js";
import { timelineView } from "./timeline.js";

/** @import { Case, Group, Trial } from "./data.js" */
/** @import { Controller } from "./controller.js" */
/** @import { Route } from "./route.js" */
/** @import { Stop } from "./filter.js" */

/**
 * @param {Controller} controller
 * @param {Case} entry
 * @param {Group} group
 * @param {Trial[]} trials
 * @param {Route} route may name a trial; by default it is the first that put the case in its group
 */
export function caseView(controller, entry, group, trials, route) {
  const typical = Math.max(0, entry.trials.findIndex((trial) => trial.group === group.key));
  const trial = trials.find(({ number }) => String(number) === route.trial) ?? trials[typical];
  const gone = controller.review.gone(entry);
  const reads = readsView(trial.events ?? []);
  // What the agent read follows what differs, as it often holds the cause.
  const { pairs = [] } = trial;
  const differing = pairs.filter(({ findings }) => findings);
  const rest = differing.length > 0 ? pairs.filter(({ findings }) => !findings) : [];
  const matched = trial.verdict === "match";
  const unjudged = trial.unjudged &&
    titled(matched ? "What this match did not judge" : "Not judged", el("ul.unjudged", {}, trial.unjudged.map((line) => el("li", {}, line))));
  return el("div.sheet", {},
    el("header", {},
      el("p.eyebrow", {}, groupBadge(group), el("span", {}, group.title)),
      el("div.heading", {}, el("h1", {}, `Case ${entry.id}`), markView(controller.review.standing(entry))),
    ),
    turnsView(controller.review.run, entry),
    !trial.thread && trial.message && messageView(trial.message),
    trial.facts && el("dl.facts", {}, factItems(trial.facts)),
    trial.thread && threadView(trial.thread, trial.verdict),
    trials.length > 1 && titled(entry.unstable ? "Trials, which disagree" : "Trials",
      el("div.trials", {}, trials.map((each) => trialCard(each, each === trial)))),
    entry.findings && titled("Findings", findingsView(controller, entry, trials, Number(route.finding))),
    gone.length > 0 && titled("In the baseline, and no longer found", goneView(gone)),
    trial.doubts && !trial.findings && titled("Doubts", doubtsView(trial.doubts)),
    matched && unjudged,
    titled(trials.length > 1 ? `Human and agent, in trial ${trial.number}` : "Human and agent",
      pairsView(trial, differing.length > 0 ? differing : pairs)),
    reads && titled("What the agent read", reads),
    rest.length > 0 && titled("Their other actions", pairsView(trial, rest)),
    !matched && unjudged,
    trial.events && titled("Timeline", timelineView(trial.events)),
    trial.log && titled("The agent's log", el("pre.log", { tabindex: 0 }, trial.log)),
    trial.command && titled("Replay this case", commandView(trial.command)),
  );
}

/**
 * The bar above the case: the way back, and the way on.
 * @param {Stop[]} stops
 * @param {number} position is -1 when the filters hide the open case
 */
export function caseBar(stops, position) {
  /** @type {(label: string, key: string, stop?: Stop) => HTMLElement} */
  const step = (label, key, stop) => el("a.button", { href: stop && linkTo(routeOf(stop)) }, label, el("kbd", {}, key));
  return el("div.casebar", {},
    el("a.button", { href: linkTo({ case: "", trial: "", finding: "" }) }, "← Overview"),
    el("span.position", {}, position < 0 ? "Outside the filter" : `${digits(position + 1)} of ${digits(stops.length)}`),
    step("Previous", "k", stops[position - 1]),
    step("Next", "j", stops[position + 1]),
  );
}

/**
 * @param {Trial} trial
 * @param {boolean} current
 */
function trialCard({ number, verdict, pairs = [], findings = [] }, current) {
  // One order for all cards, so that they can be read across.
  const done = pairs.filter((pair) => pair.agent && !pair.unjudged).sort((a, b) => a.kind.localeCompare(b.kind));
  const lines = done.map((pair) => {
    const amount = pair.fields?.find(({ name }) => name === "amount")?.agent;
    return el("li", {}, el("code", {}, pair.kind), amount && ` ${amount}`);
  });
  return el("a.trial", { href: linkTo({ trial: String(number) }), "data-number": number, "aria-current": current && "true" },
    el("div", {}, el("strong", {}, `Trial ${number}`), badge(verdict)),
    el("ul", {}, lines.length > 0 ? lines : el("li", {}, "No action")),
    findings.length > 0 && el("p.aside", {}, [...new Set(findings.map(({ code }) => code))].join(", ")),
  );
}

/** @param {string} command */
function commandView(command) {
  const text = el("code", {}, command);
  const button = el("button", { type: "button", "aria-live": "polite" }, "Copy");
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(command);
      fill(button, "Copied");
    } catch {
      getSelection()?.selectAllChildren(text);
      fill(button, "Selected");
    }
  });
  return el("div.command", {}, text, button);
}
