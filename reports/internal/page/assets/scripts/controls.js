// The buttons that start a review and make its decisions.
import { readMatches, unreadMatches } from "./decide.js";
import { el } from "./dom.js";
import { count, digits } from "./labels.js";
import { isWaiting } from "./marks.js";

/** @import { Case } from "./data.js" */
/** @import { Controller } from "./controller.js" */
/** @import { Listing } from "./filter.js" */

/**
 * @param {Controller} controller
 * @param {Listing} listing
 */
export function openersView(controller, { stops }) {
  const { review } = controller;
  const matches = unreadMatches(review).length;
  return [
    matches > 0 && keyButton(`Mark ${digits(matches)} ${matches === 1 ? "match" : "matches"} as read`, "⇧m", () => readMatches(review)),
    stops.some(({ entry }) => isWaiting(review.standing(entry))) && keyButton("Review", "f", () => controller.advance(stops), "button.primary"),
  ];
}

/**
 * The bar below the open case.
 * @param {Controller} controller
 * @param {Case} entry
 * @param {number} picked the number of the finding that is decided alone
 */
export function decisionBar(controller, entry, picked) {
  const { review, latest, notes } = controller;
  const note = el("label.search", {}, notes.box, !latest && el("kbd", { "aria-hidden": "true" }, "n"));
  if (review.standing(entry) === "blocked") {
    return el("div.decide", {}, el("p.aside", {}, "Errors and invalid cases cannot be accepted. Fix the cause, and replay."), note);
  }
  const accept = entry.draft.verdict === "match" ? "Mark as read" : "Accept";
  const size = controller.openSection()?.cases.length ?? 0;
  return el("div.decide", {},
    latest && latestView(controller, latest.scope),
    el("div.scope", { role: "group", "aria-label": "Decide this case" },
      el("span.aside", {}, entry.findings?.[picked - 1] ? `Finding ${picked}` : "This case"),
      keyButton(accept, "a", () => controller.decideCase("accepted")),
      entry.findings && keyButton("Known bug", "b", () => controller.decideCase("known_bug")),
      !isWaiting(review.standing(entry)) && keyButton("Take back", "x", () => controller.forget()),
    ),
    note,
    size > 1 && el("div.scope", { role: "group", "aria-label": "Decide the group" },
      el("span.aside", {}, `All ${count(size, "case")}`),
      keyButton(accept, "⇧a", () => controller.decideGroup("accepted")),
      entry.findings && keyButton("Known bug", "⇧b", () => controller.decideGroup("known_bug")),
    ),
  );
}

/**
 * Says which case "n" is about, after a decision has moved on.
 * @param {Controller} controller
 * @param {import("./decide.js").Scope} scope
 */
function latestView(controller, { name, targets }) {
  return targets.some(({ findings }) => findings.length > 0) &&
    el("div.latest", {}, el("span.aside", {}, `Just decided: ${name}`), keyButton("Add a note", "n", () => controller.startNote()));
}

/**
 * @param {string} label
 * @param {string} key
 * @param {() => void} click
 */
function keyButton(label, key, click, selector = "button") {
  return el(selector, { type: "button", click }, label, el("kbd", {}, key));
}
