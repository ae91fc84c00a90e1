// What the page tells the reviewer: in passing, or until it is dismissed.
import { byId, el, fill } from "./dom.js";
import { digits } from "./labels.js";
import { linkTo } from "./route.js";

/** @import { Child } from "./dom.js" */

const TOAST_MILLIS = 5000;
const LINKED_CASES = 5;

let toastTimer = 0;

/** @param {...Child} message */
export function toast(...message) {
  fill(byId("toast"), ...message);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(byId("toast")), TOAST_MILLIS);
}

/**
 * @param {string} headline
 * @param {unknown} cause
 * @param {() => void} [retry]
 */
export function alarm(headline, cause, retry) {
  const box = byId("alarm");
  fill(byId("toast"));
  fill(box,
    el("p", {}, el("strong", {}, `✕ ${headline} `), cause instanceof Error ? cause.message : String(cause)),
    retry && el("button", { type: "button", click: retry }, "Try again"),
    el("button", { type: "button", click: calm }, "Dismiss"),
  ).hidden = false;
}

/**
 * An alarm with links to the cases that it is about.
 * @param {string[]} ids
 * @param {string} headline
 * @param {string} cause
 */
export function alarmAbout(ids, headline, cause) {
  alarm(headline, cause);
  const link = (/** @type {string} */ id) => el("a", { href: linkTo({ page: "", case: id, trial: "", finding: "" }) }, `Open case ${id}`);
  const rest = ids.length - LINKED_CASES;
  byId("alarm").querySelector("p")?.append(el("span.cases", {}, ids.slice(0, LINKED_CASES).map(link), rest > 0 && `and ${digits(rest)} more`));
}

export function calm() {
  byId("alarm").hidden = true;
}
