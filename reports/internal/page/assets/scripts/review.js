// What has been decided. Each change can be undone, and goes to the store at once.
import { baselineOf, filedAs, goneFrom, rulingIn, sameEntry, sameOutcome, withRulings } from "./baseline.js";
import { BrowserStore } from "./browser-store.js";
import { against } from "./launch.js";
import { alarmAbout } from "./notices.js";
import { ServerStore } from "./server-store.js";
import { Stash } from "./stash.js";

/** @import { Baseline, Decision, Entry, Ruling } from "./baseline.js" */
/** @import { Case, Point, Run } from "./data.js" */
/** @import { Target } from "./decide.js" */

/**
 * @typedef {"unread" | "fixed" | "partly" | "blocked" | "read" | Decision} Standing
 * @typedef {{case: string, was?: Entry, now?: Entry}} Change
 */

/**
 * @typedef {object} Edit
 * @property {Change[]} changes
 * @property {string} [compare]
 * @property {boolean} [confirmed]
 * @property {boolean} [undo]
 * @property {string} [waiting] why it could not be saved yet
 */

/** @param {Run} run */
export async function openReview(run) {
  const review = new Review(run);
  await review.store.open();
  return review;
}

/** Sends "change" when decisions change, with the cases as its detail if they changed elsewhere, and "keeping" when the store's state does. */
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
    /** @type {Set<string>} the cases whose decision was made in this tab */
    this.own = new Set();
    this.drafts = new Stash("localStorage");
    this.store = run.review.served ? new ServerStore(this) : new BrowserStore(this);
  }

  /**
   * Replaces all that is known. What someone else changed can no longer be undone here, and if it was decided here the page says so.
   * @param {Baseline} baseline
   * @param {Edit[]} [unsaved] are laid over it
   */
  adopt({ compare, cases }, unsaved = []) {
    const before = { compare: this.compare, entries: this.entries };
    this.compare = compare;
    this.entries = new Map((cases ?? []).map((entry) => [entry.case, entry]));
    for (const edit of unsaved) this.enter(edit);
    const changed = new Set([...this.entries.keys(), ...before.entries.keys()]
      .filter((id) => !sameEntry(before.entries.get(id), this.entries.get(id))));
    if (changed.size === 0 && before.compare === this.compare) return;
    const overruled = [...changed].filter((id) => this.own.delete(id));
    if (overruled.length > 0) alarmAbout(overruled, "What you decided was changed elsewhere.", "Decide again if you disagree.");
    this.dropUndoing((change) => changed.has(change.case));
    this.dispatchEvent(new CustomEvent("change", { detail: changed }));
  }

  /**
   * Someone else made the same decision on these cases first, so it is not this tab's to undo.
   * @param {string[]} ids
   * @param {Edit} edit
   */
  disown(ids, { changes }) {
    const theirs = new Set(ids);
    const made = new Set(changes.filter((change) => theirs.has(change.case)).map(({ now }) => now));
    this.dropUndoing((change) => theirs.has(change.case) && made.has(change.was));
  }

  /**
   * An emptied step stays, so that undo does not take back the one before it instead.
   * @param {(change: Change) => boolean} unwanted
   */
  dropUndoing(unwanted) {
    for (const step of this.undoing) step.changes = step.changes.filter((change) => !unwanted(change));
  }

  baseline() {
    return baselineOf(this.compare, this.entries.values());
  }

  /**
   * A case whose outcome is not the one in the baseline must be read again, even if it got better.
   * @param {Case} entry
   * @returns {Standing}
   */
  standing(entry) {
    const { id, draft, findings = [] } = entry;
    if (draft.verdict === "error" || draft.verdict === "invalid") return "blocked";
    const stored = this.entries.get(id);
    if (!stored) return "unread";
    const decisions = findings.map(({ fingerprint }) => rulingIn(stored, filedAs(stored, draft, fingerprint))?.decision);
    if (decisions.includes(undefined) || !sameOutcome(stored, draft)) {
      if (against(entry, stored).fixed) return "fixed";
      return decisions.some(Boolean) ? "partly" : "unread";
    }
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

  /** @param {Case} [entry] may have a note that waits for its decision */
  draft(entry) {
    return entry && this.drafts.get(`replaydiff:note:${this.run.review.key}:${entry.id}`)?.trim();
  }

  /**
   * @param {Case} entry
   * @param {string} [note]
   */
  keepDraft(entry, note) {
    this.drafts.set(`replaydiff:note:${this.run.review.key}:${entry.id}`, note);
  }

  /** @param {Case} entry */
  gone({ id, draft }) {
    return goneFrom(this.entries.get(id), draft);
  }

  /**
   * @param {Target[]} targets
   * @param {{decision: Decision, confirmed: boolean, open?: Case}} choice the open case's note goes to those that have none waiting
   */
  rule(targets, { decision, confirmed, open }) {
    const stamp = { decision, author: this.author, date: today() };
    const shared = this.draft(open);
    const changes = targets.map((target) => {
      const note = this.draft(target.entry) || shared;
      if (note !== undefined) this.keepDraft(target.entry);
      return this.changeOf(target, (old) => ({ ...stamp, note: note || old?.note }));
    });
    this.commit({ confirmed, changes });
  }

  /**
   * @param {Target[]} targets
   * @param {string} note
   */
  annotate(targets, note) {
    this.commit({ changes: targets.map((target) => this.changeOf(target, (old) => ({ ...old, note }))) });
  }

  /**
   * @param {Case[]} cases
   * @returns {number} how many were in the baseline
   */
  forget(cases) {
    const changes = cases.map(({ id }) => ({ case: id, was: this.entries.get(id) })).filter(({ was }) => was);
    if (changes.length > 0) this.commit({ changes });
    return changes.length;
  }

  takeRules() {
    this.commit({ changes: [], compare: this.run.review.compare });
  }

  /** Gives the edit that it made, if there was one to take back. */
  undo() {
    const edit = this.undoing.pop();
    if (edit?.compare || edit?.changes.length) this.apply(edit);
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
    this.undoing.push({ changes, compare: edit.compare && this.compare, undo: true, confirmed: true });
    this.apply(edit);
  }

  /** @param {Edit} edit */
  apply(edit) {
    this.enter(edit);
    for (const change of edit.changes) {
      if (change.now && !edit.undo) this.own.add(change.case);
      else this.own.delete(change.case);
    }
    this.store.save(edit);
    this.dispatchEvent(new Event("change"));
  }

  /** @param {Edit} edit */
  enter({ compare, changes }) {
    this.compare = compare ?? this.compare;
    for (const change of changes) {
      if (change.now) this.entries.set(change.case, change.now);
      else this.entries.delete(change.case);
    }
  }
}

function today() {
  const now = new Date();
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}
