// The note box. What is typed is never dropped: it joins its decision, or waits with its case for one.
import { announce } from "./decide.js";
import { byId, el } from "./dom.js";
import { isWaiting } from "./marks.js";
import { toast } from "./notices.js";

/** @import { Case } from "./data.js" */
/** @import { Scope } from "./decide.js" */
/** @import { Review } from "./review.js" */

const NOTE_LENGTH = 1000;

export class Notes {
  /** @param {Review} review */
  constructor(review) {
    this.review = review;
    /** @type {{entry: Case, scope: Scope} | undefined} the open case, and what the box is about */
    this.open = undefined;
    this.edited = false;
    // One box for all renderings, so that a note being typed outlives them.
    this.box = /** @type {HTMLInputElement} */ (el("input", {
      id: "note", dir: "auto", "aria-label": "Note for the decision", autocomplete: "off", maxlength: NOTE_LENGTH,
    }));
    this.box.addEventListener("input", () => this.keep());
    // Not on blur: drawing the page anew then would swallow the click that caused it.
    for (const type of ["click", "keyup"]) addEventListener(type, () => document.activeElement !== this.box && this.settle());
    addEventListener("beforeunload", () => this.settle());
  }

  keep() {
    this.edited = true;
    if (this.open) this.review.keepDraft(this.open.entry, this.box.value);
  }

  /**
   * The note that the box shows for a scope, or undefined if the scope still needs a decision.
   * @param {Scope} scope
   */
  stored({ targets }) {
    const rulings = targets.flatMap(({ entry, findings }) => findings.map((finding) => this.review.ruling(entry, finding)));
    // Saving a note would also mark a case as read again, whose outcome has changed.
    const stale = targets.some(({ entry, findings }) => findings.length === entry.findings?.length && isWaiting(this.review.standing(entry)));
    return stale || rulings.length === 0 || rulings.includes(undefined) ? undefined : (rulings[0]?.note ?? "");
  }

  /** Stores what was typed about something decided. Findings that have another note than the one shown keep theirs. */
  settle() {
    if (!this.open || !this.edited) return;
    const { entry, scope } = this.open;
    const [note, old] = [this.box.value.trim(), this.stored(scope)];
    this.edited = false;
    if (old === undefined && note) return toast(`The note waits for your decision on case ${entry.id}.`);
    this.review.keepDraft(entry);
    if (old === undefined || note === old) return;
    const targets = scope.targets.map((target) => ({
      ...target, findings: target.findings.filter((finding) => [old, ""].includes(this.review.ruling(target.entry, finding)?.note ?? "")),
    }));
    this.review.annotate(targets, note);
    announce(this.review, `${scope.name}: note ${note ? "saved" : "removed"}`);
  }

  finish() {
    byId("case").focus({ preventScroll: true });
    this.edited ||= this.review.draft(this.open?.entry) !== undefined;
    this.settle();
  }

  /** @param {{entry: Case, scope: Scope}} [next] */
  turnTo(next) {
    if (next?.entry !== this.open?.entry || next?.scope.name !== this.open?.scope.name) this.settle();
    this.open = next;
    this.edited &&= this.review.draft(next?.entry) !== undefined; // a decision may have taken it
    if (!next) return;
    if (!this.edited) this.box.value = this.review.draft(next.entry) ?? this.stored(next.scope) ?? "";
    // The box is there even then, so that what is typed after "n" is never taken for decisions.
    this.box.readOnly = !next.entry.findings || this.review.standing(next.entry) === "blocked";
    this.box.placeholder = this.box.readOnly ? "This case takes no note" : next.scope.targets.length > 1 ? `Note on ${next.scope.name}` : "Note";
  }
}
