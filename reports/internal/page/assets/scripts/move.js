// Steps from case to case, group to group and trial to trial.
import { positionOf, routeOf } from "./filter.js";
import { currentRoute, pushRoute, replaceRoute } from "./route.js";

/** @import { Listing } from "./filter.js" */

/**
 * With no case open, the first step opens the unfolded group, or else the worst case.
 * @param {Listing} listing
 * @param {number} by
 */
export function move(listing, by) {
  const route = currentRoute();
  const position = positionOf(listing, route);
  const first = Math.max(0, listing.stops.findIndex(({ group }) => group.key === route.group));
  const stop = listing.stops[position < 0 ? first : position + by];
  if (stop) (route.case ? replaceRoute : pushRoute)(routeOf(stop));
}

/**
 * @param {Listing} listing
 * @param {number} by
 */
export function moveByGroup(listing, by) {
  const open = listing.stops[positionOf(listing, currentRoute())];
  if (!open) return move(listing, by);
  const next = listing.sections[listing.sections.findIndex(({ group }) => group === open.group) + by];
  if (next) replaceRoute(routeOf({ group: next.group, entry: next.cases[0] }));
}

export function nextTrial() {
  const next = document.querySelector(".trial[aria-current] + .trial") ?? document.querySelector(".trial");
  if (next instanceof HTMLElement) replaceRoute({ trial: next.dataset.number });
}
