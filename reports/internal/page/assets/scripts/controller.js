// What the keys and buttons do to the open case.
import { caseScope, decide, groupScope, readMatches, takeBack, undo } from "./decide.js";
import { positionOf, routeOf } from "./filter.js";
import { isWaiting } from "./marks.js";
import { Notes } from "./notes.js";
import { toast } from "./notices.js";
import { currentRoute, pushRoute, replaceRoute } from "./route.js";

/** @import { Decision } from "./baseline.js" */
/** @import { Scope } from "./decide.js" */
/** @import { Listing, Stop } from "./filter.js" */
/** @import { Shortcut } from "./keys.js" */
/** @import { Review } from "./review.js" */
/** @import { Route } from "./route.js" */

/** @typedef {{scope: Scope, from: Route, to: Route, step: unknown}} Decided a decision, where it was made, and where it led */

export class Controller {
  /**
   * @param {Review} review
   * @param {() => Listing} listing
   */
  constructor(review, listing) {
    this.review = review;
    this.listing = listing;
    this.notes = new Notes(review);
    this.notes.box.addEventListener("keydown", (event) => event.key === "Enter" && !event.isComposing && this.finishNote());
    this.notes.box.addEventListener("input", () => (this.latest = undefined));
    /** @type {Decided | undefined} the last decision, until the reviewer does anything else */
    this.latest = undefined;
    /** @type {Decided | undefined} the decision to which "n" has gone back */
    this.noting = undefined;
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
      { key: "n", does: "Write a note on what you just decided, or else on the open case", run: () => this.startNote() },
      { key: "x", does: "Take the decision back: the case is unread again", run: () => this.forget() },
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
   * @param {Scope} scope
   * @param {Decision} decision
   */
  decide(scope, decision) {
    const { stops } = this.listing(); // the decision may take the open case out of the list
    const from = currentRoute();
    const then = (/** @type {Scope} */ decided) => {
      const entry = this.review.run.cases.get(currentRoute().case);
      const next = entry?.findings?.findIndex((finding) => !this.review.ruling(entry, finding)) ?? -1;
      if (next >= 0 && currentRoute().finding) replaceRoute({ finding: String(next + 1) });
      else if (next < 0 || scope.targets.length > 1) this.advance(stops);
      this.latest = { scope: decided, from, to: currentRoute(), step: this.review.undoing.at(-1) };
      replaceRoute({});
    };
    decide(this.review, scope, decision, { open: this.review.run.cases.get(from.case), then });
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

  /** A decision opens the next case, so a note that follows it goes back. */
  startNote() {
    const { latest } = this;
    if (latest) {
      this.noting = latest;
      this.latest = undefined;
      replaceRoute(latest.from);
    }
    this.notes.box.focus({ preventScroll: true });
  }

  finishNote() {
    this.notes.finish();
    if (this.noting) replaceRoute({ ...this.noting.to });
    this.noting = undefined;
  }

  /** @param {number} finding counts from 1 */
  editNote(finding) {
    this.latest = this.noting = undefined;
    replaceRoute({ finding: String(finding) });
    this.notes.box.focus({ preventScroll: true });
  }

  forget() {
    const scope = this.openScope();
    if (scope) takeBack(this.review, [scope.targets[0].entry]);
  }

  /** @param {Route} route that is being drawn */
  turnTo(route) {
    const isAt = (/** @type {Route} */ place) => place.case === route.case && place.finding === route.finding;
    if (this.latest && !(isAt(this.latest.to) && this.latest.step === this.review.undoing.at(-1))) this.latest = undefined;
    if (this.noting && !isAt(this.noting.from)) this.noting = undefined;
    const entry = this.review.run.cases.get(route.case);
    this.notes.turnTo(entry && { entry, scope: this.noting?.scope ?? caseScope(entry, Number(route.finding)) });
  }
}
