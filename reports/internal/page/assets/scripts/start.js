// Wires the page together: every change goes through the route, and ends in render.
import { currentAnswer } from "./answer.js";
import { caseBar, caseView } from "./case.js";
import { decisionBar, openersView } from "./controls.js";
import { loadRun, loadTrials } from "./data.js";
import { Controller } from "./controller.js";
import { ignoreDoubleClicks } from "./decide.js";
import { byId, el, fill } from "./dom.js";
import { makeFilter, positionOf, routeOf } from "./filter.js";
import { keepingShortcuts, keepingView, rulesNotice } from "./keeping.js";
import { bindKeys } from "./keys.js";
import { showList } from "./list.js";
import { progressView } from "./marks.js";
import { move, moveByGroup, nextTrial } from "./move.js";
import { overviewView, showAnswer } from "./overview.js";
import { showPage } from "./pages.js";
import { bindPrintout } from "./printout.js";
import { openReview } from "./review.js";
import { currentRoute, pushRoute, replaceRoute } from "./route.js";

/** @import { Listing } from "./filter.js" */
/** @import { Route } from "./route.js" */

const searchBox = /** @type {HTMLInputElement} */ (byId("search"));
const showBox = /** @type {HTMLSelectElement} */ (byId("show"));

export async function start() {
  const run = await loadRun().catch(reportDamage);
  if (!run) return;
  const review = await openReview(run);
  const filter = makeFilter(review);
  const listing = () => filter(currentRoute());
  const controller = new Controller(review, listing);

  fill(byId("overview"), overviewView(run.overview));
  showAnswer(currentAnswer(review));
  review.addEventListener("change", () => showAnswer(currentAnswer(review)));
  bindPrintout(review);
  bindFilters(listing);
  ignoreDoubleClicks();
  bindKeys([
    { key: "j", does: "Next case", run: () => move(listing(), 1) },
    { key: "k", does: "Previous case", run: () => move(listing(), -1) },
    { key: "J", label: "⇧ j", does: "Next group", run: () => moveByGroup(listing(), 1) },
    { key: "K", label: "⇧ k", does: "Previous group", run: () => moveByGroup(listing(), -1) },
    ...controller.shortcuts(),
    ...keepingShortcuts(review),
    { key: "t", does: "Next trial", run: nextTrial },
    { key: "/", does: "Search; Enter opens the first case found", run: focusSearch },
    { key: "Escape", label: "Esc", does: "Leave the search, or the case", run: closeCase },
  ]);

  /** @type {(event?: Event) => Promise<void>} */
  const refresh = (event) => render(controller, listing(), currentRoute(), event).catch(reportDamage);
  addEventListener("hashchange", refresh);
  review.addEventListener("change", refresh);
  review.addEventListener("keeping", () => fill(byId("keeping"), keepingView(review)));
  await refresh();
  document.body.dataset.ready = "true";
}

/**
 * @param {Controller} controller
 * @param {Listing} listing
 * @param {Route} route
 * @param {Event} [cause]
 */
async function render(controller, listing, route, cause) {
  const { review } = controller;
  controller.turnTo(route);
  searchBox.value = route.q;
  showBox.value = route.show;
  fill(byId("progress"), progressView(review));
  fill(byId("keeping"), keepingView(review));
  fill(byId("openers"), openersView(controller, listing));
  fill(byId("rules"), rulesNotice(review));
  const page = showPage(review.run, review, route.case ? "" : route.page);
  const closed = !route.case && document.body.classList.contains("reading");
  document.body.classList.toggle("reading", route.case !== "");
  document.title = `${route.case ? `Case ${route.case}` : (page?.title ?? byId("answer").querySelector("h1")?.textContent)} · replaydiff`;
  showList(review, listing, route);
  if (closed) /** @type {HTMLElement | null} */ (document.querySelector(".group[open] > summary"))?.focus({ preventScroll: true });
  // Someone else's work on other cases must not fold what is being read.
  const untouched = cause instanceof CustomEvent && !cause.detail.has(route.case);
  if (!route.case) fill(byId("case"));
  else if (!untouched) await showCase(controller, listing, route);
}

/**
 * @param {Controller} controller
 * @param {Listing} listing
 * @param {Route} route
 */
async function showCase(controller, listing, route) {
  const { run } = controller.review;
  const position = positionOf(listing, route);
  const entry = run.cases.get(route.case);
  const group = listing.stops[position]?.group ?? run.groups.find(({ cases }) => cases.includes(route.case));
  const trials = entry ? await loadTrials(entry) : [];
  // Another case may have been opened while this one was unpacked.
  if (JSON.stringify(route) !== JSON.stringify(currentRoute())) return;

  const pane = byId("case");
  const noting = document.activeElement === controller.notes.box;
  const scrolled = pane.dataset.case === route.case ? pane.scrollTop : 0;
  fill(pane, caseBar(listing.stops, position), entry && group
    ? [caseView(controller, entry, group, trials, route), decisionBar(controller, entry, Number(route.finding))]
    : el("p.empty", {}, `This run has no case ${route.case}.`));
  pane.scrollTo(0, scrolled);
  pane.dataset.case = route.case;
  pane.querySelector(".finding[aria-current]")?.scrollIntoView({ block: "nearest" });
  if (!document.activeElement?.closest(".filters")) (noting ? controller.notes.box : pane).focus({ preventScroll: true });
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

function focusSearch() {
  if (currentRoute().page) pushRoute({ page: "" });
  // On a narrow screen the open case covers the list.
  if (searchBox.offsetParent === null) closeCase();
  searchBox.focus();
  searchBox.select();
}

function closeCase() {
  if (currentRoute().case) pushRoute({ case: "", trial: "", finding: "" });
}

/** @param {unknown} error */
function reportDamage(error) {
  const remedy = "Open it in a current browser, or write it again with: replaydiff report RUN";
  fill(byId("notice"), `This report could not be read (${error}). ${remedy}`).hidden = false;
}
