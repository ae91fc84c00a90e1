// The launch checklist: each check's result, its evidence, and what to do next.
import { el } from "./dom.js";
import { digits } from "./labels.js";

/**
 * @typedef {object} Observation
 * @property {"passed" | "failed" | "unknown"} [result]
 * @property {string} text
 * @property {string} [place]
 * @property {string} [drill]
 * @property {string[]} [cases]
 * @property {number} [seen]
 * @property {string} [quote]
 */

/**
 * @typedef {object} Check
 * @property {string} name
 * @property {"passed" | "failed" | "unknown" | "waived"} result
 * @property {string} asks
 * @property {string} reason
 * @property {string[]} [next]
 * @property {Observation[]} evidence
 * @property {number} [omitted]
 */

/** @typedef {{tone: string, headline: string, checks: Check[], titles: Record<string, string>}} Checklist */

const CHECK_SIGNS = { passed: "✓", failed: "▲", unknown: "?", waived: "○", remark: "·" };

/** @type {import("./pages.js").Page} */
export const checklistPage = {
  key: "checklist",
  title: "Checklist",
  offered: (run) => run.checklist !== undefined,
  view: ({ checklist = { tone: "", headline: "", checks: [], titles: {} } }) => {
    const first = checklist.checks.find(({ result }) => result === "failed") ?? checklist.checks.find(({ result }) => result === "unknown");
    return checklistView(checklist, (check) => check === first);
  },
};

/**
 * @param {Checklist} checklist
 * @param {(check: Check) => boolean} isOpen
 */
export function checklistView({ headline, checks, titles }, isOpen) {
  return el("div", {},
    el("h1", {}, headline),
    el("p.absent", {}, "As of the last replaydiff audit. What was not observed is unknown, and never passed."),
    checks.length > 0 && el("div.drills.checks", {}, checks.map((check) => checkView(check, titles[check.name], isOpen(check)))),
  );
}

/**
 * @param {Check} check
 * @param {string | undefined} title
 * @param {boolean} open
 */
function checkView({ name, result, asks, reason, next, evidence, omitted }, title, open) {
  return el("details.drill.check", { open, "data-result": result },
    el("summary", {},
      el("span.badge", {}, el("span.sign", { "aria-hidden": "true" }, CHECK_SIGNS[result]), result[0].toUpperCase() + result.slice(1)),
      el("span.name", {}, el("strong", {}, title), el("code.absent", {}, name)),
      el("span", {}, reason),
      el("span"),
    ),
    el("div.story", {},
      el("div", {}, el("h2", {}, "Passes when"), el("p", {}, asks)),
      next && el("div", {}, el("h2", {}, "The cure"), next.map((line) => el("p", {}, line))),
      el("div", {},
        el("h2", {}, "Evidence"),
        el("ul.observations", {}, evidence.map(observationView)),
        omitted ? el("p.aside", {}, `And ${digits(omitted)} more.`) : null,
      ),
    ),
  );
}

/** @param {Observation} observation */
function observationView({ result, text, place, drill, cases = [], seen = 0, quote }) {
  return el("li", { "data-result": result ?? "remark" },
    el("span.sign", { role: "img", "aria-label": result ?? "remark" }, CHECK_SIGNS[result ?? "remark"]),
    el("div", {}, place && el("code.place", {}, place), text, quote && el("pre", {}, quote)),
    drill ? el("p.aside", {}, el("a", { href: `#${new URLSearchParams({ page: "drills", group: drill })}` }, "See the drill")) : el("p.aside", {},
      cases.length > 0 && (seen === 1 ? "Case " : "Cases "),
      cases.flatMap((id, i) => [i > 0 && ", ", el("a", { href: `#${new URLSearchParams({ case: id })}` }, id)]),
      seen > cases.length && ` and ${digits(seen - cases.length)} more`,
    ),
  );
}
