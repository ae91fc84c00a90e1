// Human and agent, side by side.
import { disclosure, el } from "./dom.js";
import { badge } from "./labels.js";
import { paged } from "./paged.js";

/** @import { Column, Field, Pair, Trial } from "./data.js" */
/** @typedef {"human" | "agent"} Party */

const PAIRS_PER_PAGE = 50;
const DATABASE_ORDER = 2; // see kinds.ReadingOrder
const BRIEF_LENGTH = 160;

/** @type {Party[]} */
const PARTIES = ["human", "agent"];

/**
 * @param {Trial} trial
 * @param {Pair[]} pairs some of the trial's
 */
export function pairsView(trial, pairs) {
  if (pairs.length > 0) return paged(inReadingOrder(pairs), PAIRS_PER_PAGE, 0, "actions", (pair) => pairView(pair, trial));
  return el("p.aside", {}, trial.verdict === "invalid" ? "The agent was not run." : "Neither took any action.");
}

/**
 * Puts what differs before what agrees, and in each the rows last: they follow from what the customer sees.
 * @param {Pair[]} pairs
 */
function inReadingOrder(pairs) {
  const weight = (/** @type {Pair} */ { findings, unjudged }) => (findings ? 0 : unjudged ? 2 : 1);
  return [...pairs].sort((a, b) => weight(a) - weight(b) || (a.order ?? 0) - (b.order ?? 0));
}

/**
 * @param {Pair} pair
 * @param {Trial} trial
 */
function pairView(pair, trial) {
  const { fields = [], change } = pair;
  const worst = pair.findings && trial.findings?.[Math.min(...pair.findings)];
  const agreed = pair.human && pair.agent && !pair.unjudged;
  const status = worst ? badge(worst.severity) : agreed ? badge("match") : el("span.aside", {}, unjudgedLabel(pair));
  const absence = trial.verdict === "invalid" ? "Not run" : "No such action";
  const heading = el("h3", {}, el("code", {}, pair.kind), status);
  // Audit and ledger rows are long, and would bury what is judged.
  const folded = pair.unjudged && !worst && pair.order === DATABASE_ORDER;
  return el(folded ? "details.pair" : "div.pair", { "data-status": worst?.severity },
    folded ? el("summary", {}, heading) : heading,
    el("table.sides", {},
      el("thead", {}, el("tr", {}, el("td"), partyHeading("Human", pair.human), partyHeading("Agent", pair.agent))),
      el("tbody", {}, fields.map((field, i) => el("tr", { "data-differs": field.differs },
        fieldHeading(field.name, field.differs && "differs"),
        PARTIES.map((party) => pair[party]
          ? valueCell(field, party)
          : i === 0 && el("td.nothing", { rowspan: fields.length }, absence)),
      ))),
    ),
    change && disclosure("details.change", changeSummary(change), () => changeView(change)),
  );
}

/** @param {Pair} pair */
function unjudgedLabel({ unjudged }) {
  return unjudged ? `Not judged: ${unjudged}` : "Not judged";
}

/**
 * @param {string} label
 * @param {Pair["agent"]} side
 */
function partyHeading(label, side) {
  return el("th", { scope: "col" }, label, side?.remarks?.map((remark) => el("span.remark", {}, remark)));
}

/**
 * @param {string} name
 * @param {string | false} [flag] says what the sign before the name means
 */
function fieldHeading(name, flag) {
  return el("th", { scope: "row" }, flag && el("span.unequal", { role: "img", "aria-label": flag }, "≠"), name);
}

/**
 * @param {Field} field
 * @param {Party} party
 */
function valueCell(field, party) {
  if (!field.words) return textCell(field[party]);
  const own = field.words.filter(({ only }) => !only || only === party);
  const tag = party === "human" ? "del" : "ins";
  return el("td", { dir: "auto" }, own.map(({ text, only }) => (only ? el(tag, {}, text) : text)));
}

/** @param {string} [text] */
function textCell(text) {
  return text ? el("td", {}, el("bdi", {}, text)) : el("td.absent", {}, "–");
}

/** @param {Column[]} columns */
function changeSummary(columns) {
  const updates = columns.filter(({ changed, before, after }) => changed && before && after);
  const brief = updates.map(({ name, before, after }) => `${name} ${before} → ${after}`).join(" · ");
  return brief && brief.length <= BRIEF_LENGTH ? `Row: ${brief}` : "The row, before and after";
}

/** @param {Column[]} columns */
function changeView(columns) {
  return el("table.sides", { "data-status": "note" },
    el("thead", {}, el("tr", {}, el("td"), el("th", { scope: "col" }, "Before"), el("th", { scope: "col" }, "After"))),
    el("tbody", {}, columns.map(({ name, before, after, changed, derived }) => el("tr", { "data-differs": changed },
      fieldHeading(derived ? `${name} (set by the database)` : name, changed && "changed"),
      textCell(before),
      textCell(after),
    ))),
  );
}
