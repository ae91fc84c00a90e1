// Where the decisions are kept, and the baseline's way into and out of the page.
import { parseBaseline } from "./baseline.js";
import { BrowserStore } from "./browser-store.js";
import { announce, undo } from "./decide.js";
import { el } from "./dom.js";
import { count } from "./labels.js";
import { alarm, calm, toast } from "./notices.js";

/** @import { Shortcut } from "./keys.js" */
/** @import { Review } from "./review.js" */

/**
 * @param {Review} review
 * @returns {Shortcut[]}
 */
export function keepingShortcuts(review) {
  const { store } = review;
  return [
    { key: "e", does: "Export the baseline", once: true, run: () => exportBaseline(review) },
    ...store instanceof BrowserStore ? [{ key: "o", does: "Load a baseline, to add to it", run: () => loadBaseline(store) }] : [],
  ];
}

/** @param {Review} review */
export function keepingView(review) {
  const { store } = review;
  return [
    review.undoing.length > 0 && el("button", { type: "button", id: "undo", click: () => undo(review) }, "Undo", el("kbd", {}, "u")),
    el("span.aside", { id: "saved", "data-failed": store.failed }, store.failed && "✕ ", store.status()),
    (store instanceof BrowserStore || store.failed) && exportButton(review),
  ];
}

/** @param {Review} review */
export function exportButton(review) {
  return el("button", { type: "button", click: () => exportBaseline(review) }, "Export baseline", el("kbd", {}, "e"));
}

/**
 * The gate refuses a baseline made under other rules. No decision on a case takes them in unseen.
 * @param {Review} review
 */
export function rulesNotice(review) {
  const takeRules = () => {
    review.takeRules();
    announce(review, "Rules taken in");
  };
  return review.compare !== review.run.review.compare && el("p", {},
    "! The compare rules changed since the baseline was made. The gate cannot judge until you take them in. ",
    el("button", { type: "button", click: takeRules }, "Take the rules in"),
  );
}

/** @param {Review} review */
function exportBaseline(review) {
  const baseline = review.baseline();
  if (baseline.cases.length === 0) return toast("Nothing to export: no case has been read.");
  const href = URL.createObjectURL(new Blob([`${JSON.stringify(baseline, null, 2)}\n`], { type: "application/json" }));
  el("a", { href, download: "baseline.json" }).click();
  if (review.store instanceof BrowserStore) review.store.exported();
  toast(`Exported baseline.json, with ${count(baseline.cases.length, "case")}`);
}

/** @param {BrowserStore} store */
export function loadBaseline(store) {
  const picker = /** @type {HTMLInputElement} */ (document.getElementById("picker"));
  picker.onchange = async () => {
    const [file] = picker.files ?? [];
    if (!file) return;
    try {
      const baseline = parseBaseline(await file.text());
      calm();
      store.load(baseline);
      toast(`Loaded ${count(baseline.cases.length, "case")} from ${file.name}`);
    } catch (error) {
      alarm(`${file.name} was not loaded.`, error);
    }
    picker.value = "";
  };
  picker.click();
}
