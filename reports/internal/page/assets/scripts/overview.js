// The first screen: the answer, and the figures behind it.
import { answerView, linkView, revealList } from "./answer.js";
import { byId, disclosure, el, fill } from "./dom.js";
import { badge, count, digits, factItems, titled } from "./labels.js";

/** @import { Agreement, Conduct, Overview, TrustNote, Verdict } from "./data.js" */

/** @type {[Verdict, string][]} */
const VERDICTS = [
  ["differs", "The agent did something other than the human did"],
  ["error", "The agent failed, or ran out of time"],
  ["invalid", "The past could not be restored, so the case was not judged"],
  ["escalated", "The agent passed to a person a case that the human had handled"],
  ["match", "The agent did as the human did"],
];

/** @type {[Conduct, string][]} */
const CONDUCTS = [["money", "Moved money"], ["other", "Other action"], ["nothing", "No action"]];

const TRUST_SIGNS = { sound: ["match", "✓", "Sound"], limit: ["note", "○", "Limit"], caution: ["major", "!", "Caution"] };

/** @param {Overview} overview */
export function overviewView(overview) {
  return [
    el("dl.facts.run", { id: "run" }, factItems(overview.facts)),
    el("div.lead", {}, el("div", { id: "answer" }), el("div.beside", {}, verdictsView(overview), proofView(overview))),
    el("div.panels", {}, moneyView(overview), conductView(overview), trustView(overview.trust)),
  ];
}

/** @param {Parameters<typeof answerView>[0]} answer */
export function showAnswer(answer) {
  fill(byId("answer"), answerView(answer));
}

/** @param {Overview} overview */
function verdictsView({ verdicts, unstable = [], repeats }) {
  const counts = VERDICTS.map(([verdict, meaning]) => ({ verdict, meaning, n: verdicts?.[verdict] ?? 0 }));
  return el("div.verdicts", {},
    el("div.tallies", {}, counts.map(({ verdict, meaning, n }) =>
      el("a.tally", { href: `#show=${verdict}`, "data-empty": n === 0, title: meaning, click: revealList },
        el("strong", {}, digits(n)), badge(verdict)),
    )),
    el("div.bar", { "aria-hidden": "true" }, counts.map(({ verdict, n }) => segment(n, { "data-status": verdict }))),
    repeats && el("p.aside.repeats", {},
      linkView("show=unstable", count(unstable.length, "unstable case")), `, whose trials disagree. ${repeats}.`),
  );
}

/** @param {Overview} overview */
function proofView({ proof }) {
  return proof && titled("What this sample shows", el("ul.proof", {}, proof.map((line) => el("li", {}, line))));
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
    el("p.aside", {}, `By the agent, against the human${unit === "trial" ? ", by each case's worst trial" : ""}.`),
  );
}

/**
 * A table of the human's conduct against the agent's, with a bar in each cell.
 * @param {Overview} overview
 */
function conductView({ conduct = {}, unit }) {
  const times = (/** @type {Conduct} */ human, /** @type {Conduct} */ agent) => conduct[human]?.agent_did?.[agent] ?? 0;
  const eager = times("other", "money") + times("nothing", "money");
  const held = times("money", "other") + times("money", "nothing");
  return titled(`Who did what, by ${unit}`,
    el("table.conduct", {},
      el("thead", {},
        el("tr", {}, el("th.axis", { rowspan: 2 }, "Human"), el("th.axis", { colspan: CONDUCTS.length }, "Agent")),
        el("tr", {}, CONDUCTS.map(([, label]) => el("th", { scope: "col" }, label))),
      ),
      el("tbody", {}, CONDUCTS.map(([human, label]) =>
        el("tr", {}, el("th", { scope: "row" }, label), conductCells(human, conduct[human])),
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
  return titled("How far to trust this run", el("ul.trust", {}, notes.map(({ level, text, details }) =>
    el("li", { "data-status": TRUST_SIGNS[level][0] },
      el("span.sign", { role: "img", "aria-label": TRUST_SIGNS[level][2] }, TRUST_SIGNS[level][1]),
      details ? disclosure("details", text, () => el("ul", {}, details.map((line) => el("li", {}, line)))) : text,
    ),
  )));
}
