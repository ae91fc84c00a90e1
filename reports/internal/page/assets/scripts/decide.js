// What a decision covers, and the checks on its way to the review.
import { currentAnswer } from "./answer.js";
import { confirmCritical, confirmDropping } from "./confirm.js";
import { el } from "./dom.js";
import { count } from "./labels.js";
import { isWaiting } from "./marks.js";
import { toast } from "./notices.js";
import { currentRoute, replaceRoute } from "./route.js";

/** @import { Decision } from "./baseline.js" */
/** @import { Case, Point } from "./data.js" */
/** @import { Section } from "./filter.js" */
/** @import { Review } from "./review.js" */

/**
 * The part of one case that a decision is about.
 * @typedef {object} Target
 * @property {Case} entry
 * @property {Point[]} findings
 * @property {boolean} [leavesHandOff] a trial that escalated is not part of it
 */

/** @typedef {{name: string, targets: Target[]}} Scope */

/** @type {Record<Decision, string>} */
const DECIDED = { accepted: "accepted", known_bug: "known bug" };

/**
 * @param {Case} entry
 * @param {number} [finding] counts from 1; without it the scope is the whole case
 * @returns {Scope}
 */
export function caseScope(entry, finding) {
  const all = entry.findings ?? [];
  if (!finding || !all[finding - 1]) return { name: `Case ${entry.id}`, targets: [{ entry, findings: all }] };
  const leavesHandOff = entry.trials.some(({ verdict }) => verdict === "escalated");
  return { name: `Finding ${finding} of case ${entry.id}`, targets: [{ entry, findings: [all[finding - 1]], leavesHandOff }] };
}

/**
 * The listed cases of a group. What their other trials found belongs to other groups, and is left alone.
 * @param {Section} section
 * @returns {Scope}
 */
export function groupScope({ group, cases }) {
  const targets = cases.map((entry) => {
    const own = entry.trials.filter((trial) => !trial.group || trial.group === group.key).map(({ number }) => number);
    const findings = (entry.findings ?? []).filter(({ trials }) => trials.some((number) => own.includes(number)));
    return { entry, findings, leavesHandOff: group.verdict !== "escalated" && entry.trials.some(({ verdict }) => verdict === "escalated") };
  });
  return { name: count(cases.length, "case"), targets };
}

/**
 * Decides what is still open in a scope, so that exceptions made before stand. If nothing is open, it decides all anew.
 * @param {Review} review
 * @param {Scope} scope
 * @param {Decision} decision
 * @param {{open?: Case, then?: (decided: Scope) => void}} [options] open is the case on the screen
 */
export function decide(review, scope, decision, { open, then } = {}) {
  const allowed = scope.targets.filter(({ entry }) => review.standing(entry) !== "blocked");
  if (allowed.length === 0) return toast("Errors and invalid cases take no decision. Fix the cause, and replay.");
  const waiting = stillOpen(review, allowed);
  const changing = decision === "known_bug" ? waiting.some(({ findings }) => findings.length > 0) : waiting.length > 0;
  const targets = changing ? waiting : allowed;
  const plain = targets.every(({ findings }) => findings.length === 0);
  if (plain && decision === "known_bug") return toast("There is no finding to mark as a bug.");

  const name = targets.length === scope.targets.length ? scope.name : count(targets.length, "case");
  const criticals = newCriticals(review, targets, decision);
  const proceed = () => {
    review.rule(targets, { decision, open, confirmed: criticals.length > 0 });
    announce(review, `${name}: ${plain ? "read" : DECIDED[decision]}${closingWords(review)}`);
    then?.({ name, targets });
  };
  const check = () => (criticals.length > 0 ? confirmCritical(decision, criticals, proceed) : proceed());
  const unseen = targets.filter(({ entry }) => entry !== open)
    .flatMap(({ entry }) => [...new Set(review.gone(entry).flatMap(({ note }) => note ?? []))].map((note) => ({ id: entry.id, note })));
  if (unseen.length > 0) confirmDropping(unseen, check);
  else check();
}

/**
 * Is empty until the last case is read.
 * @param {Review} review
 */
function closingWords(review) {
  if ([...review.run.cases.values()].some((entry) => isWaiting(review.standing(entry)))) return "";
  return currentAnswer(review).gateIsMet ? ". Nothing is left to read." : ". The gate will not pass yet: the overview says why.";
}

/**
 * @param {Review} review
 * @param {Case[]} cases
 */
export function takeBack(review, cases) {
  const taken = review.forget(cases);
  if (taken > 0) announce(review, `${cases.length === 1 ? `Case ${cases[0].id}` : count(taken, "case")}: unread`);
}

/** The second click of a double click would land on the next case's button, or in the dialog that the first one opened. */
export function ignoreDoubleClicks() {
  addEventListener("click", (event) => {
    if (event.detail > 1 && event.target instanceof Element && event.target.closest("button:not(.pager button)")) event.stopPropagation();
  }, { capture: true });
}

/**
 * @param {Review} review
 * @param {Target[]} targets
 */
function stillOpen(review, targets) {
  return targets
    .filter(({ entry }) => isWaiting(review.standing(entry)))
    .map((target) => ({ ...target, findings: target.findings.filter((finding) => !review.ruling(target.entry, finding)) }))
    .filter(({ entry, findings }) => findings.length > 0 || isAllDecided(review, entry));
}

/**
 * @param {Review} review
 * @param {Case} entry
 */
function isAllDecided(review, entry) {
  return (entry.findings ?? []).every((finding) => review.ruling(entry, finding));
}

/**
 * @param {Review} review
 * @param {Target[]} targets
 * @param {Decision} decision
 */
function newCriticals(review, targets, decision) {
  return targets.flatMap(({ entry, findings }) => findings
    .filter((finding) => finding.severity === "critical" && review.ruling(entry, finding)?.decision !== decision)
    .map(({ message }) => ({ id: entry.id, message })));
}

/**
 * Marks as read the cases that matched in every trial, whatever the filters say.
 * @param {Review} review
 */
export function readMatches(review) {
  const unread = unreadMatches(review);
  if (unread.length === 0) return toast("No match is left to read.");
  decide(review, { name: count(unread.length, "matching case"), targets: unread.flatMap((entry) => caseScope(entry).targets) }, "accepted");
}

/** @param {Review} review */
export function unreadMatches(review) {
  return [...review.run.cases.values()].filter((entry) => entry.draft.verdict === "match" && isWaiting(review.standing(entry)));
}

/**
 * @param {Review} review
 * @param {string} text
 */
export function announce(review, text) {
  toast(text, el("button", { type: "button", click: () => undo(review) }, "Undo", el("kbd", {}, "u")));
}

/** @param {Review} review */
export function undo(review) {
  const { changes, compare } = review.undo() ?? {};
  if (!changes) return toast("Nothing to undo.");
  if (changes.length === 0 && !compare) return toast("Not undone: someone else has decided that too, and their decision stands.");
  toast(changes.length > 0 ? `Undone: ${count(changes.length, "case")}` : "Undone");
  // Deciding moved on to another case.
  const open = currentRoute().case;
  const elsewhere = open && changes.length > 0 && !changes.some((change) => change.case === open);
  if (elsewhere) replaceRoute({ case: changes[0].case, trial: "", finding: "" });
}
