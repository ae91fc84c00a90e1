// Wires the page together: every change goes through the route, and ends in render.
import { caseBar, caseView } from "./case.js";
import { loadRun, loadTrials } from "./data.js";
import { byId, el, fill } from "./dom.js";
import { makeFilter, positionOf, routeOf } from "./filter.js";
import { bindKeys } from "./keys.js";
import { factItems } from "./labels.js";
import { showList } from "./list.js";
import { overviewView } from "./overview.js";
import { currentRoute, pushRoute, replaceRoute } from "./route.js";

/** @import { Run } from "./data.js" */
/** @import { Listing } from "./filter.js" */
/** @import { Route } from "./route.js" */

const searchBox = /** @type {HTMLInputElement} */ (byId("search"));
const showBox = /** @type {HTMLSelectElement} */ (byId("show"));

export async function start() {
  const run = await loadRun().catch(reportDamage);
  if (!run) return;
  const filter = makeFilter(run);
  const listing = () => filter(currentRoute());

  fill(byId("run"), factItems(run.overview.facts));
  fill(byId("overview"), overviewView(run.overview));
  bindFilters(listing);
  bindKeys([
    { key: "j", does: "Next case", run: () => move(listing(), 1) },
    { key: "k", does: "Previous case", run: () => move(listing(), -1) },
    { key: "J", label: "⇧ j", does: "Next group", run: () => moveByGroup(listing(), 1) },
    { key: "K", label: "⇧ k", does: "Previous group", run: () => moveByGroup(listing(), -1) },
    { key: "/", does: "Search; Enter opens the first case found", run: focusSearch },
    { key: "Escape", label: "Esc", does: "Leave the search, or the case", run: closeCase },
  ]);

  const refresh = () => render(run, listing(), currentRoute()).catch(reportDamage);
  addEventListener("hashchange", refresh);
  await refresh();
  document.body.dataset.ready = "true";
}

/**
 * @param {Run} run
 * @param {Listing} listing
 * @param {Route} route
 */
async function render(run, listing, route) {
  searchBox.value = route.q;
  showBox.value = route.show;
  const closed = !route.case && document.body.classList.contains("reading");
  document.body.classList.toggle("reading", route.case !== "");
  document.title = `${route.case ? `Case ${route.case}` : run.overview.answer.headline} · replaydiff`;
  showList(listing, route);
  if (closed) /** @type {HTMLElement | null} */ (document.querySelector(".group[open] > summary"))?.focus({ preventScroll: true });
  if (route.case) await showCase(run, listing, route);
  else fill(byId("case"));
}

/**
 * @param {Run} run
 * @param {Listing} listing
 * @param {Route} route
 */
async function showCase(run, listing, route) {
  const position = positionOf(listing, route);
  const entry = run.cases.get(route.case);
  const group = listing.stops[position]?.group ?? run.groups.find(({ cases }) => cases.includes(route.case));
  const view = entry && group
    ? caseView(entry, group, await loadTrials(entry), route.trial)
    : el("p.empty", {}, `This run has no case ${route.case}.`);
  // Another case may have been opened while this one was unpacked.
  if (JSON.stringify(route) !== JSON.stringify(currentRoute())) return;

  const pane = byId("case");
  fill(pane, caseBar(listing.stops, position), view);
  if (pane.dataset.case !== route.case) pane.scrollTo(0, 0);
  pane.dataset.case = route.case;
  if (!document.activeElement?.closest(".filters")) pane.focus({ preventScroll: true });
}

/** @param {() => Listing} listing */
function bindFilters(listing) {
  searchBox.addEventListener("input", () => replaceRoute({ q: searchBox.value }));
  showBox.addEventListener("change", () => pushRoute({ show: showBox.value }));
  searchBox.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    const { stops } = listing();
    const stop = stops.find(({ entry }) => entry.id === searchBox.value.trim()) ?? stops[0];
    if (!stop) return;
    searchBox.blur();
    pushRoute(routeOf(stop));
  });
}

/**
 * With no case open, the first step opens the unfolded group, or else the worst case.
 * @param {Listing} listing
 * @param {number} by
 */
function move(listing, by) {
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
function moveByGroup(listing, by) {
  const open = listing.stops[positionOf(listing, currentRoute())];
  if (!open) return move(listing, by);
  const next = listing.sections[listing.sections.findIndex(({ group }) => group === open.group) + by];
  if (next) replaceRoute(routeOf({ group: next.group, entry: next.cases[0] }));
}

function focusSearch() {
  // On a narrow screen the open case covers the list.
  if (searchBox.offsetParent === null) closeCase();
  searchBox.focus();
  searchBox.select();
}

function closeCase() {
  if (currentRoute().case) pushRoute({ case: "", trial: "" });
}

/** @param {unknown} error */
function reportDamage(error) {
  const remedy = "Open it in a current browser, or write it again with: replaydiff report RUN";
  fill(byId("notice"), `This report could not be read (${error}). ${remedy}`).hidden = false;
}
