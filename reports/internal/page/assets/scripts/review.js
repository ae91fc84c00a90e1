// What has been decided. Each change can be undone, and goes to the store at once.
import { baselineOf, filedAs, rulingIn, sameOutcome, withRulings } from "./baseline.js";
import { BrowserStore } from "./browser-store.js";
import { ServerStore } from "./server-store.js";

/** @import { Baseline, Decision, Entry, Ruling } from "./baseline.js" */
/** @import { Case, Point, Run } from "./data.js" */
/** @import { Target } from "./decide.js" */

/**
 * @typedef {"unread" | "partly" | "blocked" | "read" | Decision} Standing
 * @typedef {{case: string, was?: Entry, now?: Entry}} Change
 * @typedef {{changes: Change[], compare?: string, confirmed?: boolean}} Edit
 */

/** @param {Run} run */
export async function openReview(run) {
  const review = new Review(run);
  await review.store.open();
  return review;
}

/** Sends "change" when decisions change, and "keeping" when the store's state does. */
export class Review extends EventTarget {
  /** @param {Run} run */
  constructor(run) {
    super();
    this.run = run;
    this.author = "";
    this.compare = run.review.compare;
    /** @type {Map<string, Entry>} the baseline, cases of other runs included */
    this.entries = new Map();
    /** @type {Edit[]} the edits that take back those made */
    this.undoing = [];
    this.store = run.review.served ? new ServerStore(this) : new BrowserStore(this);
  }

  /** @param {Baseline} baseline replaces all that is known */
  adopt({ compare, cases }) {
    this.compare = compare;
    this.entries = new Map(cases.map((entry) => [entry.case, entry]));
    this.undoing = [];
    this.dispatchEvent(new Event("change"));
  }

  baseline() {
    return baselineOf(this.compare, this.entries.values());
  }

  /**
   * A case whose outcome is not the one in the baseline must be read again, even if it got better.
   * @param {Case} entry
   * @returns {Standing}
   */
  standing({ id, draft, findings = [] }) {
    if (draft.verdict === "error" || draft.verdict === "invalid") return "blocked";
    const stored = this.entries.get(id);
    if (!stored) return "unread";
    const decisions = findings.map(({ fingerprint }) => rulingIn(stored, filedAs(stored, draft, fingerprint))?.decision);
    if (decisions.includes(undefined) || !sameOutcome(stored, draft)) return decisions.some(Boolean) ? "partly" : "unread";
    if (decisions.includes("known_bug")) return "known_bug";
    return draft.verdict === "match" ? "read" : "accepted";
  }

  /**
   * @param {Case} entry
   * @param {Point} finding
   */
  ruling(entry, finding) {
    const stored = this.entries.get(entry.id);
    return rulingIn(stored, filedAs(stored, entry.draft, finding.fingerprint));
  }

  /**
   * @param {Target[]} targets
   * @param {{decision: Decision, note: string, confirmed: boolean}} choice
   */
  rule(targets, { decision, note, confirmed }) {
    const stamp = { decision, author: this.author, date: today() };
    this.commit({ confirmed, changes: targets.map((target) => this.changeOf(target, (old) => ({ ...stamp, note: note || old?.note }))) });
  }

  /**
   * @param {Target} target
   * @param {string} note
   */
  annotate(target, note) {
    this.commit({ changes: [this.changeOf(target, (old) => ({ ...old, note }))] });
  }

  /** @param {Case} entry */
  forget({ id }) {
    const was = this.entries.get(id);
    if (was) this.commit({ changes: [{ case: id, was }] });
    return was !== undefined;
  }

  takeRules() {
    this.commit({ changes: [], compare: this.run.review.compare });
  }

  /** Gives the edit that it made, if there was one to take back. */
  undo() {
    const edit = this.undoing.pop();
    if (edit) this.apply(edit);
    return edit;
  }

  /**
   * @param {Target} target
   * @param {(old?: Ruling) => Ruling} rule
   * @returns {Change}
   */
  changeOf({ entry, findings, leavesHandOff }, rule) {
    const was = this.entries.get(entry.id);
    const chosen = new Set(findings.map(({ fingerprint }) => fingerprint));
    const old = (/** @type {string} */ print) => rulingIn(was, filedAs(was, entry.draft, print));
    const now = withRulings(entry.draft, (print) => (chosen.has(print) ? rule(old(print)) : old(print)));
    if (leavesHandOff) Object.assign(now, { escalated: was?.escalated, hand_off: was?.hand_off });
    return { case: entry.id, was, now };
  }

  /** @param {Edit} edit */
  commit(edit) {
    const changes = edit.changes.map((change) => ({ case: change.case, was: change.now, now: change.was }));
    this.undoing.push({ changes, compare: edit.compare && this.compare });
    this.apply(edit);
  }

  /** @param {Edit} edit */
  apply(edit) {
    this.compare = edit.compare ?? this.compare;
    for (const change of edit.changes) {
      if (change.now) this.entries.set(change.case, change.now);
      else this.entries.delete(change.case);
    }
    this.store.save(edit);
    this.dispatchEvent(new Event("change"));
  }
}

function today() {
  const now = new Date();
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}
