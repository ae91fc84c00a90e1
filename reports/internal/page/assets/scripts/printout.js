// What is printed below the first screen, whichever page is open: all that someone needs to sign for a launch.
import { checklistView } from "./checklist-page.js";
import { byId, el, fill } from "./dom.js";
import { drillsView } from "./drills-page.js";
import { count } from "./labels.js";

/** @import { Review } from "./review.js" */

/** @type {Record<string, string>} */
const DECISIONS = { accepted: "Accepted", known_bug: "Known bug" };

/**
 * Builds it only for the printer, as it holds every decision of a run of any size.
 * @param {Review} review
 */
export function bindPrintout(review) {
  const { drills, checklist } = review.run;
  addEventListener("beforeprint", () => fill(byId("printout"),
    drills ? drillsView(drills, () => true) : el("h1", {}, "Drills: not run"),
    checklist ? checklistView(checklist, ({ result }) => result === "failed" || result === "unknown") : el("h1", {}, "Launch checklist: not run"),
    decisionsView(review),
  ));
  addEventListener("afterprint", () => fill(byId("printout")));
}

/** @param {Review} review */
function decisionsView(review) {
  const rows = [...review.run.cases.values()].flatMap((entry) => (entry.findings ?? []).flatMap((finding) => {
    const { decision, note, author, date } = review.ruling(entry, finding) ?? {};
    if (!decision) return [];
    const cells = [entry.id, `${finding.severity}: ${finding.message}`, DECISIONS[decision], note, author || "Not signed", date];
    return el("tr", {}, cells.map((text) => el("td", { dir: "auto" }, text)));
  }));
  const heads = ["Case", "Difference", "Decision", "Note", "By", "On"];
  return el("div", {},
    el("h1", {}, `Decisions: ${count(rows.length, "difference")} decided`),
    rows.length > 0 && el("table.signed", {},
      el("thead", {}, el("tr", {}, heads.map((name) => el("th", { scope: "col" }, name)))),
      el("tbody", {}, rows),
    ),
  );
}
