// Which cases the list shows, in reading order.

/** @import { Case, Group, Run } from "./data.js" */
/** @import { Route } from "./route.js" */

/**
 * @typedef {{group: Group, cases: Case[]}} Section
 * @typedef {{group: Group, entry: Case}} Stop a case as it stands in one group
 * @typedef {{sections: Section[], stops: Stop[]}} Listing
 */

/**
 * @param {Run} run
 * @param {(entry: Case) => boolean} unread
 * @returns {(route: Route) => Listing}
 */
export function makeFilter(run, unread) {
  const all = run.groups.map((group) => ({
    group,
    title: fold([group.title, ...(group.also ?? [])].join(" ")),
    members: group.cases.flatMap((id) => run.cases.get(id) ?? []).map((entry) => ({
      entry,
      text: fold(`${entry.id} ${entry.gist} ${entry.terms} ${entry.money ?? ""}`),
    })),
  }));

  return ({ q, show }) => {
    const words = fold(q).split(/\s+/).filter(Boolean);
    /** @type {Section[]} */
    const sections = [];
    for (const { group, title, members } of all) {
      if (show && show !== "unread" && show !== group.verdict && show !== group.severity) continue;
      const wanted = words.filter((word) => !title.includes(word));
      const cases = members
        .filter(({ entry, text }) => wanted.every((word) => text.includes(word)) && (show !== "unread" || unread(entry)))
        .map(({ entry }) => entry);
      if (cases.length > 0) sections.push({ group, cases });
    }
    return { sections, stops: sections.flatMap(({ group, cases }) => cases.map((entry) => ({ group, entry }))) };
  };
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
