// What is shown lives in the URL's fragment, so that it can be shared, reloaded and gone back to.

/**
 * @typedef {object} Route
 * @property {string} page the key of a page other than the cases
 * @property {string} q the search
 * @property {string} show a verdict, "critical", a filter of filter.js, or nothing for all cases
 * @property {string} group the key of the unfolded group
 * @property {string} case the id of the open case
 * @property {string} trial the number of the open trial
 * @property {string} finding the number of the finding that the next decision is about
 */

/** @returns {Route} */
export function currentRoute() {
  const params = new URLSearchParams(location.hash.slice(1));
  const read = (/** @type {string} */ name) => params.get(name) ?? "";
  return {
    page: read("page"),
    q: read("q"),
    show: read("show"),
    group: read("group"),
    case: read("case"),
    trial: read("trial"),
    finding: read("finding"),
  };
}

/** @param {Partial<Route>} changes */
export function linkTo(changes) {
  return `#${new URLSearchParams(Object.entries({ ...currentRoute(), ...changes }).filter(([, value]) => value))}`;
}

/**
 * Changes the route without adding to the history, as each keystroke should not.
 * @param {Partial<Route>} changes
 * @param {{quietly?: boolean}} [options] quietly, when the page shows the change already
 */
export function replaceRoute(changes, { quietly = false } = {}) {
  history.replaceState(null, "", linkTo(changes));
  if (!quietly) dispatchEvent(new Event("hashchange"));
}

/** @param {Partial<Route>} changes */
export function pushRoute(changes) {
  history.pushState(null, "", linkTo(changes));
  dispatchEvent(new Event("hashchange"));
}
