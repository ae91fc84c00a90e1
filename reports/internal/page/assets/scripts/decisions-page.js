// All that was decided about this run's findings, and where it is kept.
import { BrowserStore } from "./browser-store.js";
import { el } from "./dom.js";
import { rulingView } from "./findings.js";
import { exportButton, loadBaseline } from "./keeping.js";
import { badge, count, digits, titled } from "./labels.js";
import { paged } from "./paged.js";

/** @import { Decision } from "./baseline.js" */
/** @import { Run } from "./data.js" */
/** @import { Review } from "./review.js" */

const DECISIONS_PER_PAGE = 100;

/** @type {import("./pages.js").Page} */
export const decisionsPage = { key: "decisions", title: "Decisions", view: decisionsView };

/**
 * @param {Run} run
 * @param {Review} review
 */
function decisionsView(run, review) {
  const { store, entries } = review;
  const others = [...entries.keys()].filter((id) => !run.cases.has(id)).length;
  const place = store instanceof BrowserStore
    ? "It is kept in this browser until you export it. If you have a baseline already, load it first, and the export will hold both."
    : `Each decision is saved to ${store.file}.`;
  return el("div", {},
    el("h1", {}, "Decisions"),
    el("p.absent", {}, `The baseline holds ${count(entries.size, "case")}${others > 0 ? `, ${digits(others)} from other runs` : ""}. ${place}`),
    store instanceof BrowserStore && el("div.choices", {},
      el("button", { type: "button", click: () => loadBaseline(store) }, "Load baseline", el("kbd", {}, "o")),
      exportButton(review),
      el("label.aside", {}, "Sign new decisions as ", el("input", {
        id: "author",
        value: review.author,
        placeholder: "Your name",
        input: ({ target }) => store.sign(/** @type {HTMLInputElement} */ (target).value.trim()),
      })),
    ),
    decidedView("Known bugs", "known_bug", review),
    decidedView("Accepted", "accepted", review),
  );
}

/**
 * @param {string} title
 * @param {Decision} decision
 * @param {Review} review
 */
function decidedView(title, decision, review) {
  const rows = [...review.run.cases.values()].flatMap((entry) => (entry.findings ?? [])
    .map((finding) => ({ entry, finding, ruling: review.ruling(entry, finding) ?? {} }))
    .filter(({ ruling }) => ruling.decision === decision));
  if (rows.length === 0) return titled(title, el("p.aside", {}, "None."));
  return titled(`${title}: ${count(rows.length, "finding")}`,
    el("div.list", {}, paged(rows, DECISIONS_PER_PAGE, -1, "findings", ({ entry, finding, ruling }) =>
      el("a.decision", { href: `#${new URLSearchParams({ case: entry.id })}` },
        el("span", {}, entry.id), badge(finding.severity), el("span", {}, finding.message), rulingView(ruling)),
    decision)),
  );
}
