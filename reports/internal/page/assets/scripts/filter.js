// Which cases the list shows, in reading order.
import { against } from "./launch.js";
import { isWaiting } from "./marks.js";

/** @import { Case, Group } from "./data.js" */
/** @import { Review } from "./review.js" */
/** @import { Route } from "./route.js" */

/**
 * @typedef {{group: Group, cases: Case[]}} Section
 * @typedef {{group: Group, entry: Case}} Stop a case as it stands in one group
 * @typedef {{sections: Section[], stops: Stop[]}} Listing
 */

/** @type {Record<string, (review: Review, entry: Case) => boolean>} the filters that go by the case, and not by its group */
const BY_CASE = {
  new: ({ entries }, entry) => entries.size > 0 && against(entry, entries.get(entry.id)).isNew,
  fixed: ({ entries }, entry) => against(entry, entries.get(entry.id)).fixed,
  doubtful: (_, entry) => entry.doubtful === true,
  unstable: (_, entry) => entry.unstable === true,
  unread: (review, entry) => isWaiting(review.standing(entry)),
  accepted: (review, entry) => review.standing(entry) === "accepted" || hasRuling(review, entry, "accepted"),
  known_bug: (review, entry) => hasRuling(review, entry, "known_bug"),
};

/**
 * @param {Review} review
 * @returns {(route: Route) => Listing}
 */
export function makeFilter(review) {
  const { run } = review;
  const all = run.groups.map((group) => ({
    group,
    title: fold([group.title, ...(group.also ?? [])].join(" ")),
    members: group.cases.flatMap((id) => run.cases.get(id) ?? []),
  }));

  return ({ q, show }) => {
    const words = fold(q).split(/\s+/).filter(Boolean);
    const fits = Object.hasOwn(BY_CASE, show) ? BY_CASE[show] : undefined;
    /** @type {Section[]} */
    const sections = [];
    for (const { group, title, members } of all) {
      if (show && !fits && show !== group.verdict && show !== group.severity) continue;
      const wanted = words.filter((word) => !title.includes(word));
      const cases = members.filter((entry) => wanted.every((word) => holds(review, entry, word)) && (fits?.(review, entry) ?? true));
      if (cases.length > 0) sections.push({ group, cases });
    }
    return { sections, stops: sections.flatMap(({ group, cases }) => cases.map((entry) => ({ group, entry }))) };
  };
}

/**
 * @param {Review} review
 * @param {Case} entry
 * @param {string} decision
 */
function hasRuling(review, entry, decision) {
  return (entry.findings ?? []).some((finding) => review.ruling(entry, finding)?.decision === decision);
}

/** @type {WeakMap<Case, string>} filled at the first search */
const searchable = new WeakMap();

/**
 * @param {Review} review
 * @param {Case} entry
 * @param {string} word is folded
 */
function holds(review, entry, word) {
  if (!searchable.has(entry)) searchable.set(entry, fold([entry.id, entry.gist, entry.terms, entry.words, entry.money].join(" ")));
  return searchable.get(entry)?.includes(word) ||
    review.entries.get(entry.id)?.findings?.some(({ note, author }) => (note || author) && fold([note, author].join(" ")).includes(word));
}

/**
 * Finds the open case among the stops, or gives -1.
 * @param {{stops: Stop[]}} listing
 * @param {Route} route
 */
export function positionOf({ stops }, route) {
  const exact = stops.findIndex(({ group, entry }) => entry.id === route.case && group.key === route.group);
  return exact >= 0 ? exact : stops.findIndex(({ entry }) => entry.id === route.case);
}

/** @param {Stop} stop */
export function routeOf({ group, entry }) {
  return { page: "", group: group.key, case: entry.id, trial: "", finding: "" };
}

/**
 * Drops case and accents, so that "hoan tien" finds "hoàn tiền".
 * @param {string} text
 */
function fold(text) {
  return text.toLowerCase().normalize("NFD").replace(/[\u0300-\u036f]/g, "").replaceAll("đ", "d");
}
