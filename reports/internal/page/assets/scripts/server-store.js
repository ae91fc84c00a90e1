// Sends each edit, in order, to the review server, which saves it to the baseline file.
import { alarm, calm } from "./notices.js";

/** @import { Baseline } from "./baseline.js" */
/** @import { Edit, Review } from "./review.js" */

/** @typedef {{error?: string, baseline?: Baseline, file?: string, author?: string}} Reply */

const SERVER_PATIENCE_MILLIS = 30_000;

export class ServerStore {
  /** @param {Review} review */
  constructor(review) {
    this.review = review;
    this.file = "the baseline";
    /** @type {Edit[]} */
    this.unsaved = [];
    this.sending = false;
    this.failed = false;
  }

  async open() {
    addEventListener("beforeunload", (event) => this.unsaved.length > 0 && event.preventDefault());
    const { error, baseline, file = this.file, author = "" } = await askServer("GET");
    this.file = file;
    this.review.author = author;
    this.failed = !baseline;
    if (baseline) this.review.adopt(baseline);
    else alarm("The baseline could not be read.", error);
  }

  status() {
    if (this.failed) return "Not saved";
    return this.unsaved.length > 0 ? "Saving…" : "Saved";
  }

  /** @param {Edit} edit */
  save(edit) {
    this.unsaved.push(edit);
    this.send();
  }

  async send() {
    if (this.sending) return;
    this.sending = true;
    while (this.unsaved.length > 0) {
      const reply = await askServer("PATCH", this.unsaved[0]);
      if (reply.error) {
        this.fail(reply);
        break;
      }
      this.unsaved.shift();
      if (this.failed) calm();
      this.failed = false;
    }
    this.sending = false;
    this.review.dispatchEvent(new Event("keeping"));
  }

  /**
   * A refusal comes with the file as it is, and later edits may build on the refused one, so they go too.
   * After any other failure the edits wait for another try.
   * @param {Reply} reply
   */
  fail({ error, baseline }) {
    this.failed = !baseline;
    if (!baseline) return alarm("Your decisions are not saved.", error, () => this.send());
    const lost = this.unsaved.length;
    this.unsaved = [];
    this.review.adopt(baseline);
    alarm(lost === 1 ? "Your last decision was not saved." : `Your last ${lost} decisions were not saved.`, error);
  }
}

/**
 * @param {"GET" | "PATCH"} method
 * @param {Edit} [edit]
 * @returns {Promise<Reply>}
 */
async function askServer(method, edit) {
  const token = new URLSearchParams(location.search).get("token");
  try {
    const response = await fetch("/baseline", {
      method,
      headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
      body: edit && JSON.stringify(edit),
      signal: AbortSignal.timeout(SERVER_PATIENCE_MILLIS),
    });
    const reply = await response.json();
    return response.ok ? reply : { error: response.statusText || "The server refused.", ...reply };
  } catch {
    return { error: "The review server does not answer. If it has stopped, press e to export the baseline with your decisions." };
  }
}
