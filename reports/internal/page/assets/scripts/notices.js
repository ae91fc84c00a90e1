// What the page tells the reviewer: in passing, or until it is dismissed.
import { byId, el, fill } from "./dom.js";

/** @import { Child } from "./dom.js" */

const TOAST_MILLIS = 5000;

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

export function calm() {
  byId("alarm").hidden = true;
}
