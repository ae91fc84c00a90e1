// A help desk's conversation, both answers at its end, and the way to the ticket's other turns.
import { el } from "./dom.js";
import { badge, count } from "./labels.js";
import { messageView } from "./message.js";
import { linkTo } from "./route.js";

/** @import { Case, Post, Run, Thread, Verdict } from "./data.js" */

/** The findings come below the thread, so a long one shows only its end. */
const SHOWN_POSTS = 3;

/** @type {Record<string, string>} */
const ROLES = { customer: "Customer", staff: "Staff", note: "Internal note" };

/**
 * @param {Thread} thread
 * @param {Verdict} verdict
 */
export function threadView({ posts, human, agent }, verdict) {
  const cut = posts.length > SHOWN_POSTS + 1 ? posts.length - SHOWN_POSTS : 0;
  return el("div.thread", { role: "group", "aria-label": "The conversation" },
    cut > 0 && el("details", {}, el("summary.aside", {}, count(cut, "earlier message")), posts.slice(0, cut).map(postView)),
    posts.slice(cut).map(postView),
    el("div.replies", {},
      repliesView("The human's answer", human, "No reply"),
      repliesView("The agent's answer", agent, verdict === "invalid" ? "Not run" : "No reply"),
    ),
  );
}

/** @param {Post} post */
function postView({ role, at, body }) {
  const who = Object.hasOwn(ROLES, role) ? ROLES[role] : role;
  return el("div.post", { "data-role": role }, el("p.aside", {}, el("strong", {}, who), at && ` · ${at}`), messageView(body, who));
}

/**
 * @param {string} title
 * @param {string[] | undefined} bodies
 * @param {string} absence
 */
function repliesView(title, bodies, absence) {
  return el("div", {},
    el("p.aside", {}, el("strong", {}, title)),
    bodies?.map((body) => messageView(body, title)) ?? el("blockquote.absent", {}, absence),
  );
}

/**
 * Gives false unless the run has another turn of the case's ticket.
 * @param {Run} run
 * @param {Case} entry
 */
export function turnsView(run, entry) {
  const { ticket } = entry;
  if (!ticket) return false;
  const turns = [...run.cases.values()].filter((other) => other.ticket === ticket);
  return turns.length > 1 && el("nav.turns", { "aria-label": "The turns of this ticket" },
    el("span.aside", {}, `Ticket ${ticket}`),
    turns.map(({ id, draft }) => el("a.button", {
      href: linkTo({ case: id, group: "", trial: "", finding: "" }), "aria-current": id === entry.id && "true",
    }, `Turn ${id.slice(ticket.length + 1)}`, badge(/** @type {Verdict} */ (draft.verdict)))),
  );
}
