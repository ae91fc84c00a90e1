// The buttons that start a review and make its decisions.
import { readMatches, unreadMatches } from "./decide.js";
import { el } from "./dom.js";
import { count, digits } from "./labels.js";
import { isWaiting } from "./marks.js";

/** @import { Case } from "./data.js" */
/** @import { Desk } from "./desk.js" */
/** @import { Listing } from "./filter.js" */

/**
 * @param {Desk} desk
 * @param {Listing} listing
 */
export function openersView(desk, { stops }) {
  const { review } = desk;
  const matches = unreadMatches(review).length;
  return [
    matches > 0 && keyButton(`Mark ${digits(matches)} ${matches === 1 ? "match" : "matches"} as read`, "⇧m", () => readMatches(review)),
    stops.some(({ entry }) => isWaiting(review.standing(entry))) && keyButton("Review", "f", () => desk.advance(stops), "button.primary"),
  ];
}

/**
 * The bar below the open case.
 * @param {Desk} desk
 * @param {Case} entry
 * @param {number} picked the number of the finding that is decided alone
 */
export function decisionBar(desk, entry, picked) {
  const note = el("label.search", {}, desk.noteBox, el("kbd", { "aria-hidden": "true" }, "n"));
  if (desk.review.standing(entry) === "blocked") {
    return el("div.decide", {}, el("p.aside", {}, "Errors and invalid cases cannot be accepted. Fix the cause, and replay."), note);
  }
  const accept = entry.draft.verdict === "match" ? "Mark as read" : "Accept";
  const size = desk.openSection()?.cases.length ?? 0;
  return el("div.decide", {},
    el("div.scope", { role: "group", "aria-label": "Decide this case" },
      el("span.aside", {}, entry.findings?.[picked - 1] ? `Finding ${picked}` : "This case"),
      keyButton(accept, "a", () => desk.decideCase("accepted")),
      entry.findings && keyButton("Known bug", "b", () => desk.decideCase("known_bug")),
    ),
    note,
    size > 1 && el("div.scope", { role: "group", "aria-label": "Decide the group" },
      el("span.aside", {}, `All ${count(size, "case")}`),
      keyButton(accept, "⇧a", () => desk.decideGroup("accepted")),
      entry.findings && keyButton("Known bug", "⇧b", () => desk.decideGroup("known_bug")),
    ),
  );
}

/**
 * @param {string} label
 * @param {string} key
 * @param {() => void} click
 */
function keyButton(label, key, click, selector = "button") {
  return el(selector, { type: "button", click }, label, el("kbd", {}, key));
}
