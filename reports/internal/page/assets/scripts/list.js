// The groups and their cases. Both are paged, so the list costs the same for any size of run.
import { decide, groupScope, takeBack } from "./decide.js";
import { byId, el, fill } from "./dom.js";
import { positionOf, routeOf } from "./filter.js";
import { count, digits, groupBadge } from "./labels.js";
import { groupMark, isSettled, markView } from "./marks.js";
import { directionOf } from "./message.js";
import { paged } from "./paged.js";
import { currentRoute, linkTo, replaceRoute } from "./route.js";

/** @import { Listing, Section, Stop } from "./filter.js" */
/** @import { Review } from "./review.js" */
/** @import { Route } from "./route.js" */

const GROUPS_PER_PAGE = 50;
const CASES_PER_PAGE = 25;

/** A search that leaves at most this many groups unfolds them all. */
const UNFOLDED_BY_SEARCH = 8;

/**
 * @param {Review} review
 * @param {Listing} listing
 * @param {Route} route
 */
export function showList(review, listing, route) {
  const { sections, stops } = listing;
  /** @type {Stop | undefined} */
  const open = stops[positionOf(listing, route)];
  const key = open?.group.key ?? route.group;
  const unfoldAll = sections.length === 1 || (route.q !== "" && sections.length <= UNFOLDED_BY_SEARCH);

  const hadFocus = byId("list").contains(document.activeElement);
  fill(byId("found"), count(new Set(stops.map(({ entry }) => entry)).size, "case"));
  fill(byId("list"), sections.length === 0
    ? el("p.empty", {}, "No case fits. ", el("a", { href: linkTo({ q: "", show: "" }) }, "Show all cases"))
    : paged(sections, GROUPS_PER_PAGE, sections.findIndex(({ group }) => group.key === key), "groups",
      (section) => groupView(review, section, unfoldAll || section.group.key === key, open), listName("")));

  const current = byId("list").querySelector("[aria-current]");
  current?.scrollIntoView({ block: "nearest" });
  if (hadFocus && current instanceof HTMLElement) current.focus();
}

/** @param {string} group */
function listName(group) {
  const { q, show } = currentRoute();
  return JSON.stringify([q, show, group]);
}

/**
 * @param {Review} review
 * @param {Section} section
 * @param {boolean} unfolded
 * @param {Stop} [open]
 */
function groupView(review, { group, cases }, unfolded, open) {
  const at = open?.group === group ? cases.indexOf(open.entry) : -1;
  const rows = () => [
    paged(cases, CASES_PER_PAGE, at, "cases", (entry) => caseRow(review, { group, entry }, entry === cases[at]), listName(group.key)),
    bulkView(review, { group, cases }),
  ];
  const whole = cases.length === group.cases.length;
  const also = group.also?.join(" · ");
  const summary = el("summary", {},
    groupBadge(group),
    el("span.title", {}, el("strong", {}, group.title), also && el("span.also", { title: also }, also)),
    el("span.stake", {}, whole && group.money),
    el("span.size", {}, whole ? count(cases.length, "case") : `${digits(cases.length)} of ${digits(group.cases.length)}`),
    groupMark(review, cases),
  );
  const details = el("details.group", { open: unfolded, "data-key": group.key }, summary, unfolded && rows());
  summary.addEventListener("click", () => {
    if (details.childElementCount === 1) details.append(...rows());
    if (!open) replaceRoute({ group: details.hasAttribute("open") ? "" : group.key }, { quietly: true });
  });
  return details;
}

/**
 * @param {Review} review
 * @param {Section} section
 */
function bulkView(review, section) {
  /** @type {(label: string, decision: import("./baseline.js").Decision) => HTMLElement} */
  const button = (label, decision) => el("button", { type: "button", click: () => decide(review, groupScope(section), decision) }, label);
  if (section.cases.every((entry) => review.standing(entry) === "blocked")) return el("div");
  const settled = section.cases.filter((entry) => isSettled(review.standing(entry)));
  return el("div.bulk", {},
    section.cases.some(({ findings }) => findings)
      ? [button("Accept all", "accepted"), button("All are known bugs", "known_bug")]
      : button("Mark all as read", "accepted"),
    settled.length > 0 && el("button", { type: "button", click: () => takeBack(review, settled) }, `Take back ${count(settled.length, "case")}`),
  );
}

/**
 * @param {Review} review
 * @param {Stop} stop
 * @param {boolean} current
 */
function caseRow(review, stop, current) {
  const { id, gist, terms, money, trials } = stop.entry;
  const alike = trials.filter(({ group }) => group === stop.group.key).length;
  return el("a.row", { href: linkTo(routeOf(stop)), "aria-current": current && "true" },
    el("span.id", {}, id),
    el("span.gist", { dir: directionOf(gist || terms) }, gist || terms),
    el("span.stake", {}, money),
    el("span.size", {}, alike > 0 && trials.length > 1 && `${alike} of ${trials.length} trials`),
    markView(review.standing(stop.entry)),
  );
}
