// The pages beside the cases. A page is one script, and one line in allPages.
import { checklistPage } from "./checklist-page.js";
import { decisionsPage } from "./decisions-page.js";
import { byId, el, fill } from "./dom.js";
import { drillsPage } from "./drills-page.js";
import { linkTo } from "./route.js";

/** @import { Run } from "./data.js" */
/** @import { Review } from "./review.js" */

/**
 * @typedef {object} Page
 * @property {string} key names it in the URL
 * @property {string} title
 * @property {(run: Run) => boolean} [offered] says whether the run has anything for it; by default it has
 * @property {(run: Run, review: Review) => HTMLElement} view
 */

/** @returns {Page[]} in the order of their tabs */
function allPages() {
  return [
    decisionsPage,
    drillsPage,
    checklistPage,
  ];
}

/**
 * Draws the tabs and the page with that key. Any other key shows the cases, and gives undefined.
 * @param {Run} run
 * @param {Review} review
 * @param {string} key
 */
export function showPage(run, review, key) {
  const pages = allPages().filter((page) => page.offered?.(run) ?? true);
  const open = pages.find((page) => page.key === key);
  fill(byId("tabs"), [{ key: "", title: "Cases" }, ...pages].map((page) =>
    el("a", { href: linkTo({ page: page.key, case: "", trial: "" }), "aria-current": page.key === (open?.key ?? "") && "page" }, page.title),
  ));
  fill(byId("page"), open?.view(run, review));
  document.body.classList.toggle("elsewhere", open !== undefined);
  return open;
}
