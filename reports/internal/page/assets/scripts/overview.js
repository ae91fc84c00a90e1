// The first screen: the answer, and the figures behind it.
import { byId, disclosure, el } from "./dom.js";
import { badge, count, digits, factItems, titled } from "./labels.js";

/** @import { Agreement, Conduct, Overview, TrustNote, Verdict } from "./data.js" */

/** @type {Verdict[]} */
const VERDICTS = ["differs", "error", "invalid", "escalated", "match"];

/** @type {[Conduct, string][]} */
const CONDUCTS = [["money", "Moved money"], ["other", "Other action"], ["nothing", "No action"]];

/** @type {Record<string, string>} */
const TONE_SIGNS = { stop: "✕", unknown: "?", review: "!", clear: "✓" };

/** @param {Overview} overview */
export function overviewView(overview) {
  return [
    el("dl.facts.run", { id: "run" }, factItems(overview.facts)),
    el("div.lead", {}, answerView(overview.answer), verdictsView(overview)),
    el("div.panels", {}, moneyView(overview), restraintView(overview), trustView(overview.trust)),
  ];
}

/** @param {Overview["answer"]} answer */
function answerView({ tone, headline, reasons }) {
  return el("div.answer", { "data-tone": tone },
    el("span.seal", { "aria-hidden": "true" }, TONE_SIGNS[tone]),
    el("h1", {}, headline),
    el("ul", {}, reasons.map((reason) => el("li", {}, reason))),
  );
}

/** @param {Overview} overview */
function verdictsView({ verdicts, unit, passK = [] }) {
  const counts = VERDICTS.map((verdict) => ({ verdict, n: verdicts?.[verdict] ?? 0 }));
  const chances = passK.map((chance, i) => `pass^${i + 1} ${(Math.floor(chance * 1000 + 1e-9) / 10).toFixed(1)}%`);
  return el("div.verdicts", {},
    el("div.tallies", {}, counts.map(({ verdict, n }) =>
      el("a.tally", { href: `#show=${verdict}`, "data-empty": n === 0, title: count(n, unit), click: revealList },
        el("strong", {}, digits(n)), badge(verdict)),
    )),
    el("div.bar", { "aria-hidden": "true" }, counts.map(({ verdict, n }) => segment(n, { "data-status": verdict }))),
    chances.length > 1 && el("p.aside", {}, `Counted by trial. ${chances.join(" · ")}`),
  );
}

function revealList() {
  byId("search").scrollIntoView({ block: "center" });
}

/**
 * @param {number} size
 * @param {Record<string, string>} attributes
 */
function segment(size, attributes) {
  const part = el("span", attributes);
  part.style.flexGrow = String(size);
  return size > 0 && part;
}

/** @param {Overview} overview */
function moneyView({ money, unit }) {
  if (!money) return titled("Money", el("p.aside", {}, "Nothing over- or underpaid."));
  const cell = (/** @type {string | undefined} */ sum) => (sum ? el("td", {}, sum) : el("td.absent", {}, "–"));
  return titled("Money",
    el("table.money", {},
      el("thead", {}, el("tr", {}, el("th", { scope: "col" }, "Overpaid"), el("th", { scope: "col" }, "Underpaid"))),
      el("tbody", {}, money.map((row) => el("tr", {}, cell(row.overpaid), cell(row.underpaid)))),
    ),
    el("p.aside", {}, `By the agent, against the human${unit === "trial" ? ", over all trials" : ""}.`),
  );
}

/**
 * A table of the human's conduct against the agent's, with a bar in each cell.
 * @param {Overview} overview
 */
function restraintView({ restraint = {}, unit }) {
  const times = (/** @type {Conduct} */ human, /** @type {Conduct} */ agent) => restraint[human]?.agent_did?.[agent] ?? 0;
  const eager = times("other", "money") + times("nothing", "money");
  const held = times("money", "other") + times("money", "nothing");
  return titled("Restraint",
    el("table.restraint", {},
      el("thead", {},
        el("tr", {}, el("th.axis", { rowspan: 2 }, "Human"), el("th.axis", { colspan: CONDUCTS.length }, "Agent")),
        el("tr", {}, CONDUCTS.map(([, label]) => el("th", { scope: "col" }, label))),
      ),
      el("tbody", {}, CONDUCTS.map(([human, label]) =>
        el("tr", {}, el("th", { scope: "row" }, label), conductCells(human, restraint[human])),
      )),
    ),
    el("p.aside", {}, `Only the agent paid in ${count(eager, unit)}; only the human in ${digits(held)}.`),
  );
}

/**
 * @param {Conduct} human
 * @param {Agreement} [agreement]
 */
function conductCells(human, agreement) {
  return CONDUCTS.map(([agent]) => {
    const n = agreement?.agent_did?.[agent] ?? 0;
    const status = agent === human ? "same" : agent === "money" ? "critical" : "major";
    const bar = el("div.bar", { "aria-hidden": "true" }, segment(n, { "data-status": status }), segment((agreement?.trials ?? 0) - n, {}));
    return el(n === 0 ? "td.absent" : agent === human ? "td" : "td.astray", {}, digits(n), bar);
  });
}

/** @param {TrustNote[]} notes */
function trustView(notes) {
  return titled("How far to trust this run", el("ul.trust", {}, notes.map(({ sound, text, details }) =>
    el("li", { "data-status": sound ? "match" : "major" },
      el("span.sign", { role: "img", "aria-label": sound ? "Sound" : "Caution" }, sound ? "✓" : "!"),
      details ? disclosure("details", text, () => el("ul", {}, details.map((line) => el("li", {}, line)))) : text,
    ),
  )));
}
