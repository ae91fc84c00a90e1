// What the keys and buttons do to the open case.
import { announce, caseScope, decide, groupScope, readMatches, undo } from "./decide.js";
import { byId, el } from "./dom.js";
import { positionOf, routeOf } from "./filter.js";
import { isWaiting } from "./marks.js";
import { toast } from "./notices.js";
import { currentRoute, pushRoute, replaceRoute } from "./route.js";

/** @import { Decision } from "./baseline.js" */
/** @import { Listing, Stop } from "./filter.js" */
/** @import { Shortcut } from "./keys.js" */
/** @import { Review } from "./review.js" */

const NOTE_LENGTH = 1000;

export class Controller {
  /**
   * @param {Review} review
   * @param {() => Listing} listing
   */
  constructor(review, listing) {
    this.review = review;
    this.listing = listing;
    // One box for all renderings, so that a note being typed outlives them.
    this.noteBox = /** @type {HTMLInputElement} */ (el("input", {
      id: "note", placeholder: "Note", "aria-label": "Note for the decision", autocomplete: "off", maxlength: NOTE_LENGTH,
    }));
    this.noteBox.addEventListener("keydown", (event) => event.key === "Enter" && !event.isComposing && this.finishNote());
    this.notedCase = "";
  }

  /** @returns {Shortcut[]} */
  shortcuts() {
    return [
      { key: "f", does: "Next unread case", run: () => this.advance(this.listing().stops) },
      { key: "a", does: "Accept the case, or mark a match as read", once: true, run: () => this.decideCase("accepted") },
      { key: "b", does: "Mark the case as a known bug", once: true, run: () => this.decideCase("known_bug") },
      { key: "A", label: "⇧ a", does: "Accept the whole group", once: true, run: () => this.decideGroup("accepted") },
      { key: "B", label: "⇧ b", does: "Mark the whole group as a known bug", once: true, run: () => this.decideGroup("known_bug") },
      { key: "M", label: "⇧ m", does: "Mark all matches as read", run: () => readMatches(this.review) },
      { key: ".", does: "Pick the next finding, to decide it alone", run: () => this.pickFinding() },
      { key: "n", does: "Write a note, before the decision or after", run: () => this.noteBox.focus({ preventScroll: true }) },
      { key: "x", does: "Make the case unread again", run: () => this.forget() },
      { key: "u", does: "Undo", run: () => undo(this.review) },
    ];
  }

  openScope() {
    const route = currentRoute();
    const entry = this.review.run.cases.get(route.case);
    if (!entry) toast("Open a case first: press j.");
    return entry && caseScope(entry, Number(route.finding));
  }

  openSection() {
    const listing = this.listing();
    const open = listing.stops[positionOf(listing, currentRoute())];
    return listing.sections.find(({ group }) => group === open?.group);
  }

  /** @param {Decision} decision */
  decideCase(decision) {
    const scope = this.openScope();
    if (scope) this.decide(scope, decision);
  }

  /** @param {Decision} decision */
  decideGroup(decision) {
    const section = this.openSection();
    if (section) this.decide(groupScope(section), decision);
    else toast("Open a case of the group first: press j.");
  }

  /**
   * @param {import("./decide.js").Scope} scope
   * @param {Decision} decision
   */
  decide(scope, decision) {
    const { stops } = this.listing(); // the decision may take the open case out of the list
    const then = () => {
      this.noteBox.value = "";
      const entry = this.review.run.cases.get(currentRoute().case);
      const next = entry?.findings?.findIndex((finding) => !this.review.ruling(entry, finding)) ?? -1;
      if (next >= 0 && currentRoute().finding) replaceRoute({ finding: String(next + 1) });
      else if (next < 0 || scope.targets.length > 1) this.advance(stops);
    };
    decide(this.review, scope, decision, { note: this.noteBox.value.trim(), then });
  }

  /** @param {Stop[]} stops */
  advance(stops) {
    const route = currentRoute();
    const after = positionOf({ stops }, route) + 1;
    const next = [...stops.slice(after), ...stops.slice(0, after)].find(({ entry }) => isWaiting(this.review.standing(entry)));
    if (next) (route.case ? replaceRoute : pushRoute)(routeOf(next));
  }

  /** Steps through the findings, and then back to the whole case. */
  pickFinding() {
    const route = currentRoute();
    const next = (Number(route.finding) || 0) + 1;
    replaceRoute({ finding: this.review.run.cases.get(route.case)?.findings?.[next - 1] ? String(next) : "" });
  }

  /** A note on what is decided already is stored at once. Any other waits for its decision. */
  finishNote() {
    byId("case").focus({ preventScroll: true });
    const scope = this.openScope();
    const note = this.noteBox.value.trim();
    if (!scope || !note) return;
    const [target] = scope.targets;
    if (target.findings.length === 0 || !target.findings.every((finding) => this.review.ruling(target.entry, finding))) return;
    this.review.annotate(target, note);
    this.noteBox.value = "";
    announce(this.review, `${scope.name}: note changed`);
  }

  forget() {
    const entry = this.openScope()?.targets[0].entry;
    if (entry && this.review.forget(entry)) announce(this.review, `Case ${entry.id}: unread`);
  }

  /** @param {string} id of the case that is being opened; a note never follows to another */
  turnTo(id) {
    if (this.notedCase !== id) this.noteBox.value = "";
    this.notedCase = id;
    // The box is there even then, so that what is typed after "n" is never taken for decisions.
    const entry = this.review.run.cases.get(id);
    this.noteBox.readOnly = !entry?.findings || this.review.standing(entry) === "blocked";
    this.noteBox.placeholder = this.noteBox.readOnly ? "This case takes no note" : "Note";
  }
}
