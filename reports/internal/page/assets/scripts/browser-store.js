// Keeps the decisions of a report that was opened as a file, until they are exported.
import { baselineOf, rulingIn, withRulings } from "./baseline.js";
import { alarm } from "./notices.js";

/** @import { Baseline, Entry } from "./baseline.js" */
/** @import { Edit, Review } from "./review.js" */

/**
 * What is decided here is kept apart from the loaded baseline, so that a newer one can be loaded under it.
 * @typedef {object} Kept
 * @property {number} format
 * @property {Baseline} [loaded]
 * @property {[string, Entry | null][]} own null takes a case out
 * @property {string} [compare]
 * @property {boolean} [unexported]
 */

const AUTHOR_KEY = "replaydiff:author";

export class BrowserStore {
  /** @param {Review} review */
  constructor(review) {
    this.review = review;
    this.key = `replaydiff:review:${review.run.review.key}`;
    /** @type {Kept} */
    this.kept = { format: 1, own: [] };
    this.failed = false;
  }

  async open() {
    this.read();
    addEventListener("storage", ({ key }) => key === this.key && this.read()); // another tab
    addEventListener("beforeunload", (event) => this.failed && this.kept.unexported && event.preventDefault());
  }

  status() {
    if (this.failed) return "Not kept";
    return this.kept.unexported ? "Not exported yet" : "";
  }

  /** @param {Edit} edit */
  save({ changes, compare }) {
    const own = new Map(this.kept.own);
    const loaded = new Map(this.loaded()?.cases.map((entry) => [entry.case, entry]));
    for (const { case: id, now } of changes) {
      if (JSON.stringify(now) === JSON.stringify(loaded.get(id))) own.delete(id);
      else own.set(id, now ?? null);
    }
    this.write({ own: [...own], compare: compare ?? this.kept.compare, unexported: true });
  }

  /** @param {Baseline} loaded */
  load(loaded) {
    this.write({ loaded, compare: undefined });
    this.review.undoing = [];
    this.review.own.clear();
    this.show();
  }

  /** Until one is loaded, it is the baseline that the report was written with. */
  loaded() {
    return this.kept.loaded ?? this.review.run.review.baseline;
  }

  exported() {
    this.write({ unexported: false });
  }

  /** @param {string} author */
  sign(author) {
    this.review.author = author;
    this.attempt(() => localStorage.setItem(AUTHOR_KEY, author));
  }

  read() {
    this.attempt(() => {
      this.review.author = localStorage.getItem(AUTHOR_KEY) ?? "";
      this.kept = JSON.parse(localStorage.getItem(this.key) ?? "null") ?? this.kept;
      this.show();
    });
  }

  /** Lays the decisions made here over the loaded ones, finding by finding. */
  show() {
    const { own, compare } = this.kept;
    const loaded = this.loaded();
    const entries = new Map(loaded?.cases.map((entry) => [entry.case, entry]));
    for (const [id, entry] of own) {
      const under = entries.get(id);
      if (entry) entries.set(id, withRulings(entry, (print) => rulingIn(entry, print) ?? rulingIn(under, print)));
      else entries.delete(id);
    }
    this.review.adopt(baselineOf(compare ?? loaded?.compare ?? this.review.run.review.compare, entries.values()));
  }

  /** @param {Partial<Kept>} changes */
  write(changes) {
    this.kept = { ...this.kept, ...changes };
    this.attempt(() => localStorage.setItem(this.key, JSON.stringify(this.kept)));
  }

  /** @param {() => void} step */
  attempt(step) {
    try {
      step();
      this.failed = false;
    } catch (error) {
      if (!this.failed) alarm("This browser cannot keep your decisions. Export them before you close the page.", error);
      this.failed = true;
    }
    this.review.dispatchEvent(new Event("keeping"));
  }
}
