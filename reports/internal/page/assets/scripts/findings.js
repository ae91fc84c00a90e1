// The findings of the open case, over all its trials, each with its decision.
import { caseScope } from "./decide.js";
import { el } from "./dom.js";
import { badge } from "./labels.js";
import { paged } from "./paged.js";

/** @import { Decision, Filed, Ruling } from "./baseline.js" */
/** @import { Case, Doubt, Trial } from "./data.js" */
/** @import { Controller } from "./controller.js" */

const FINDINGS_PER_PAGE = 50;

/**
 * @param {Controller} controller
 * @param {Case} entry
 * @param {Trial[]} trials
 * @param {number} picked counts from 1
 */
export function findingsView(controller, entry, trials, picked) {
  const whole = new Map(trials.flatMap(({ findings = [] }) => findings.map(({ fingerprint, message }) => [fingerprint, message])));
  const doubts = trials.flatMap((trial) => trial.doubts ?? []);
  const blocked = controller.review.standing(entry) === "blocked";
  const numbered = (entry.findings ?? []).map((finding, i) => ({ finding, number: i + 1 }));
  return el("div.findings", {}, paged(numbered, FINDINGS_PER_PAGE, picked - 1 || 0, "findings", ({ finding, number }) => {
    const ruling = controller.review.ruling(entry, finding);
    const where = trials.length > 1 && ` · trial ${finding.trials.join(", ")}`;
    /** @type {(label: string, decision: Decision) => HTMLElement} */
    const choice = (label, decision) => el("button", {
      type: "button",
      "data-mark": decision,
      "aria-pressed": String(ruling?.decision === decision),
      click: () => controller.decide(caseScope(entry, number), decision),
    }, ruling?.decision === decision && "✓ ", label);
    return el("div.finding", { "aria-current": number === picked && "true" },
      badge(finding.severity),
      el("p", {}, whole.get(finding.fingerprint) ?? finding.message, " ", el("code", {}, finding.code, where), ruling && rulingView(ruling)),
      !blocked && el("div.choices", {},
        ruling?.note && el("button.edit", { type: "button", click: () => controller.editNote(number) }, "Edit note"),
        choice("Accept", "accepted"),
        choice("Known bug", "known_bug"),
      ),
      hintsView(trials, finding.fingerprint),
      doubtsView(doubts.filter((doubt) => doubt.finding === finding.fingerprint)),
    );
  }));
}

/**
 * @param {Trial[]} trials
 * @param {string} fingerprint
 */
function hintsView(trials, fingerprint) {
  const same = trials.flatMap(({ findings = [] }) => findings.filter((finding) => finding.fingerprint === fingerprint));
  const distinct = [...new Set(same.flatMap(({ hints = [] }) => hints))];
  return distinct.length > 0 && el("ul.doubts", {}, distinct.map((hint) => el("li", {}, hint)));
}

/** @param {Doubt[]} doubts may repeat, from trial to trial */
export function doubtsView(doubts) {
  const distinct = [...new Map(doubts.map((doubt) => [doubt.row + doubt.why, doubt])).values()];
  return distinct.length > 0 && el("ul.doubts", {},
    distinct.map(({ row, why }) => el("li", {}, el("strong", {}, "Doubt: "), why, " ", el("code", {}, row))),
  );
}

/** @param {Ruling} ruling */
export function rulingView({ decision, note, author, date }) {
  const by = [decision === "accepted" ? "Accepted" : "Known bug", author, date].filter(Boolean).join(" · ");
  return el("span.ruling", {}, note && el("q", { dir: "auto" }, note), el("span", {}, by));
}

/** @param {Filed[]} gone the baseline's findings that this run no longer has */
export function goneView(gone) {
  return el("div.gone", {},
    el("ul", {}, gone.map((filed) => el("li", {}, el("code", {}, [filed.code, filed.kind].filter(Boolean).join(" · ")), rulingView(filed)))),
    el("p.aside", {}, "A decision on this case takes these out of the baseline, with their notes."),
  );
}
