// Sends each edit, in order, to the review server, which saves it to the baseline file; and follows what others save there.
import { sameEntry } from "./baseline.js";
import { alarm, alarmAbout, calm } from "./notices.js";
import { Stash } from "./stash.js";

/** @import { Baseline } from "./baseline.js" */
/** @import { Edit, Review } from "./review.js" */

/**
 * @typedef {object} Reply
 * @property {string} [error]
 * @property {Baseline} [baseline]
 * @property {string} [file]
 * @property {string} [author]
 * @property {string} [case]
 * @property {string[]} [already]
 * @property {string} [version]
 */

const SERVER_PATIENCE_MILLIS = 30_000;
const FOLLOW_MILLIS = 2000;
const TOKEN_KEY = "replaydiff:token";

export class ServerStore {
  /** @param {Review} review */
  constructor(review) {
    this.review = review;
    this.file = "the baseline";
    this.version = "";
    this.tab = crypto.randomUUID();
    // Any tab that opens the address of a restarted server gives the others its token.
    this.tokens = new Stash("localStorage");
    this.backup = new Stash("sessionStorage");
    this.key = `replaydiff:unsaved:${review.run.review.key}`;
    /** @type {Edit[]} */
    this.unsaved = JSON.parse(this.backup.get(this.key) ?? "[]");
    this.busy = false;
    this.failed = false;
  }

  async open() {
    this.tokens.set(TOKEN_KEY, new URLSearchParams(location.search).get("token") ?? "");
    addEventListener("beforeunload", (event) => this.unsaved.length > 0 && event.preventDefault());
    const error = await this.follow();
    this.failed = error !== undefined;
    if (error) alarm("The baseline could not be read.", error);
    if (this.unsaved.length > 0) this.sync();
    document.addEventListener("visibilitychange", () => this.sync());
    setInterval(() => (this.unsaved.length > 0 || !document.hidden) && this.sync(), FOLLOW_MILLIS);
  }

  status() {
    if (this.unsaved.length > 0) return this.failed ? "Not saved" : "Saving…";
    return this.failed ? "Cannot save now" : "Saved";
  }

  /** @param {Edit} edit */
  save(edit) {
    this.queue([...this.unsaved, edit]);
    this.sync();
  }

  /** @param {Edit[]} edits */
  queue(edits) {
    this.unsaved = edits;
    this.backup.set(this.key, edits.length > 0 ? JSON.stringify(edits) : undefined);
  }

  /** Makes one request at a time, so that what is read is never older than what was saved. */
  async sync() {
    if (this.busy) return;
    this.busy = true;
    const before = this.status();
    if (this.unsaved.length === 0) this.failed = (await this.follow()) !== undefined;
    while (this.unsaved.length > 0 && (await this.sendFirst()));
    this.busy = false;
    if (before !== this.status()) this.review.dispatchEvent(new Event("keeping"));
  }

  /** Takes in the file if it has changed, and gives the error if there is one. */
  async follow() {
    const { error, baseline, file = this.file, author = this.review.author, version = "" } = await this.ask("GET");
    this.file = file;
    this.review.author = author;
    if (baseline) {
      this.version = version;
      this.review.adopt(baseline, this.unsaved);
    }
    return error;
  }

  /** Gives false if the edit has to wait for another try. */
  async sendFirst() {
    const [edit] = this.unsaved;
    const reply = await this.ask("PATCH", edit);
    if (reply.error && !reply.baseline) {
      if (edit.waiting !== reply.error) alarm("Your decisions are not saved.", reply.error, () => this.sync());
      edit.waiting = reply.error;
      this.failed = true;
      return false;
    }
    if (edit.waiting) calm();
    this.failed = false;
    this.version = "";
    this.queue(this.unsaved.slice(1));
    if (reply.baseline) this.giveWay(edit, reply.baseline, reply);
    else if (reply.already && !edit.undo) this.review.disown(reply.already, edit);
    return true;
  }

  /**
   * The file wins in the cases that were refused. The rest of the edit is sent again.
   * @param {Edit} edit
   * @param {Baseline} baseline
   * @param {Reply} refusal
   */
  giveWay(edit, baseline, refusal) {
    const filed = new Map(baseline.cases.map((entry) => [entry.case, entry]));
    const rest = edit.changes.filter((change) => refusal.case && change.case !== refusal.case && sameEntry(filed.get(change.case), change.was));
    if (rest.length > 0) this.queue([{ ...edit, changes: rest, waiting: undefined }, ...this.unsaved]);
    this.review.adopt(baseline, this.unsaved);
    const kept = new Set(rest);
    const refused = edit.changes.filter((change) => !kept.has(change));
    const notes = new Set(refused.flatMap(({ now }) => now?.findings?.flatMap(({ note }) => note ?? []) ?? []));
    const cause = [refusal.error, ...[...notes].slice(0, 1).map((note) => `Your note was: ${note}`)].join("\n");
    alarmAbout(refused.map((change) => change.case), edit.undo ? "Not undone." : "Your decision was not saved.", cause);
  }

  /**
   * @param {"GET" | "PATCH"} method
   * @param {Edit} [edit]
   * @returns {Promise<Reply>}
   */
  async ask(method, edit) {
    const kept = "This tab keeps your decisions, and saves them then. Or press e to export the baseline with them.";
    try {
      const response = await fetch("/baseline", {
        method,
        headers: { Authorization: `Bearer ${this.tokens.get(TOKEN_KEY)}`, "Content-Type": "application/json", "If-None-Match": this.version },
        body: edit && JSON.stringify({ ...edit, waiting: undefined, tab: this.tab }),
        signal: AbortSignal.timeout(SERVER_PATIENCE_MILLIS),
      });
      if (response.status === 304) return {};
      if (response.status === 403) return { error: `The review server was restarted. Open the address that it printed, in this browser. ${kept}` };
      const reply = { ...await response.json(), version: response.headers.get("ETag") ?? "" };
      return response.ok ? reply : { error: response.statusText || "The server refused.", ...reply };
    } catch {
      return { error: `The review server does not answer. Start it again with --port ${location.port}, and open the address it prints. ${kept}` };
    }
  }
}
