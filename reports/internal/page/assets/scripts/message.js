// The customer's message: each line in its own direction, with quoted threads and a long tail folded.
import { el } from "./dom.js";
import { count } from "./labels.js";

const SHOWN_LINES = 16;
const SHOWN_CHARACTERS = 2000;
/** Fewer lines than this are not worth a fold. */
const FOLDED_LINES = 4;

const QUOTED = /^\s*>/;
const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/u;

/** @param {string} message */
export function messageView(message, label = "The customer's message") {
  const lines = message.split(/(?<=\n)/);
  let size = 0;
  const over = lines.findIndex((line, i) => (size += QUOTED.test(line) ? 0 : line.length) > SHOWN_CHARACTERS && i > 0);
  const own = lines.flatMap((line, i) => (line.trim() && !QUOTED.test(line) ? [i] : []));
  const cut = Math.min(over < 0 ? lines.length : over, own.length >= SHOWN_LINES + FOLDED_LINES ? own[SHOWN_LINES] : lines.length);
  return el("blockquote", { "aria-label": label },
    runsOf(lines.slice(0, cut)).flatMap((run) =>
      (QUOTED.test(run[0]) && run.length >= FOLDED_LINES ? foldView(run, "quoted line") : run.map(lineView))),
    cut < lines.length && foldView(lines.slice(cut), "more line"),
  );
}

/**
 * Goes by most words, as a sentence in Arabic may well begin with a brand's name. A tie goes by the first letter.
 * @param {string} text
 */
export function directionOf(text) {
  const words = text.split(/\s+/).filter((word) => /\p{L}/u.test(word));
  const lead = 2 * words.filter((word) => RIGHT_TO_LEFT.test(word)).length - words.length;
  return lead === 0 ? "auto" : lead > 0 ? "rtl" : "ltr";
}

/**
 * Splits lines where quoting starts or ends.
 * @param {string[]} lines
 */
function runsOf(lines) {
  /** @type {string[][]} */
  const runs = [];
  lines.forEach((line, i) => {
    if (i === 0 || QUOTED.test(line) !== QUOTED.test(lines[i - 1])) runs.push([]);
    runs[runs.length - 1].push(line);
  });
  return runs;
}

/**
 * Empty lines are drawn low, to leave room for the findings.
 * @param {string} line
 */
function lineView(line) {
  return line.trim() ? el("p", { dir: directionOf(line) }, line) : el("span.break", {}, line);
}

/**
 * @param {string[]} lines
 * @param {string} noun
 */
function foldView(lines, noun) {
  return el("details", {}, el("summary.aside", {}, count(lines.length, noun)), lines.map(lineView));
}
