// "May it launch?", as of the decisions made so far.
import { el } from "./dom.js";
import { digits } from "./labels.js";
import { reviewed } from "./launch.js";

/** @import { Review } from "./review.js" */

/**
 * @typedef {{code: string, unsafe: boolean, text: string, link?: string}} Reason
 * @typedef {{code: string, unsafe: boolean, one?: string, many?: string, link?: string}} Phrase
 * @typedef {{reasons: Reason[], phrases: Phrase[], headlines: Record<string, string>}} Worded
 */

/** @type {Record<string, string>} */
const TONE_SIGNS = { stop: "✕", review: "!", clear: "✓" };

/**
 * Keeps the reasons that no decision changes as package view gave them, and finds the others again.
 * @param {Review} review
 */
export function currentAnswer({ run, entries, compare }) {
  const { reasons: given, phrases, headlines } = run.overview.answer;
  const { reasons: found, fresh, fixed } = reviewed(run.cases.values(), entries, compare !== run.review.compare);
  const worst = (/** @type {Set<string>} */ ids) =>
    run.groups.find(({ severity, cases }) => severity === "critical" && cases.some((id) => ids.has(id)))?.title ?? "";
  const reasons = phrases.flatMap(({ code, unsafe, one, many, link }) => {
    if (!one || !many) return given.filter((reason) => reason.code === code);
    const ids = found[code];
    if (!ids) return [];
    const text = (ids.length === 1 ? one : many).replace("{n}", digits(ids.length)).replace("{worst}", () => worst(new Set(ids)));
    return [{ code, unsafe, text, link }];
  });
  const tone = reasons.length === 0 ? "clear" : reasons[0].unsafe ? "stop" : "review";
  const gateIsMet = Object.keys(found).every((code) => code === "known_critical") && entries.size > 0 &&
    !reasons.some(({ code }) => ["errors", "invalid", "incomplete"].includes(code));
  return { tone, headline: headlines[tone], reasons, fresh, fixed, gateIsMet };
}

/** @param {ReturnType<typeof currentAnswer>} answer */
export function answerView({ tone, headline, reasons, fresh, fixed }) {
  const list = (/** @type {Reason[]} */ some) => some.map(({ text, link }) => el("li", {}, link ? linkView(link, text) : withCommands(text)));
  const [unsafe, left] = [reasons.filter((reason) => reason.unsafe), reasons.filter((reason) => !reason.unsafe)];
  return el("div.answer", { "data-tone": tone },
    el("span.seal", { "aria-hidden": "true" }, TONE_SIGNS[tone]),
    el("h1", {}, headline),
    tone === "clear" && el("p", {}, "Every difference is decided, and every drill and check passed or is waived."),
    unsafe.length > 0 && el("ul.unsafe", {}, list(unsafe)),
    fresh.length + fixed.length > 0 && el("p.against", {}, "Cases against the baseline: ",
      linkView("show=new", `${digits(fresh.length)} new`), ", ", linkView("show=fixed", `${digits(fixed.length)} fixed`), "."),
    left.length > 0 && [el("h2", {}, "Left to do"), el("ul.left", {}, list(left))],
  );
}

/** @param {string} text */
function withCommands(text) {
  return text.split(/(replaydiff (?:drill|audit|report)|(?:run|accept) --\w+)/).map((part, i) => (i % 2 ? el("code", {}, part) : part));
}

/**
 * @param {string} fragment
 * @param {string} text
 */
export function linkView(fragment, text) {
  return el("a", { href: `#${fragment}`, click: fragment.startsWith("show=") && revealList }, text);
}

export function revealList() {
  document.getElementById("search")?.scrollIntoView({ block: "center" });
}
