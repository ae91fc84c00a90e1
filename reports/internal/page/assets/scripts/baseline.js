// The baseline file, as package gate reads it.

/** @import { Severity, Verdict } from "./data.js" */

/**
 * @typedef {"accepted" | "known_bug"} Decision
 * @typedef {{decision?: Decision, note?: string, author?: string, date?: string}} Ruling
 * @typedef {{fingerprint: string, code: string, severity: Severity, kind?: string, former?: string} & Ruling} Filed
 * @typedef {{case: string, verdict: Verdict, escalated?: boolean, hand_off?: string[], human: string, findings?: Filed[]}} Entry
 * @typedef {{format: number, compare: string, cases: Entry[]}} Baseline
 */

const BASELINE_FORMAT = 1;

/**
 * @param {string} compare the hash of the compare rules
 * @param {Iterable<Entry>} entries
 * @returns {Baseline}
 */
export function baselineOf(compare, entries) {
  return { format: BASELINE_FORMAT, compare, cases: [...entries].sort((a, b) => (a.case < b.case ? -1 : 1)) };
}

/**
 * @param {string} text
 * @returns {Baseline}
 */
export function parseBaseline(text) {
  const file = JSON.parse(text);
  if (file?.format > BASELINE_FORMAT) throw new Error(`It has format ${file.format}. Write the report again with a newer replaydiff.`);
  const cases = file?.cases ?? [];
  const sound = file?.format === BASELINE_FORMAT && isText(file.compare) && Array.isArray(cases) &&
    cases.every(isEntry) && new Set(cases.map((entry) => entry.case)).size === cases.length;
  if (!sound) throw new Error("It is not a sound baseline. Choose the file that the gate reads.");
  return baselineOf(file.compare, cases);
}

const isText = (/** @type {unknown} */ value) => typeof value === "string" && value !== "";

/** @param {any} entry */
function isEntry(entry) {
  const findings = entry?.findings ?? [];
  return isText(entry?.case) && isText(entry.human) &&
    ["match", "escalated", "differs"].includes(entry.verdict) && Array.isArray(findings) &&
    Array.isArray(entry.hand_off ?? []) &&
    findings.every((finding) => isText(finding?.fingerprint) && [undefined, "accepted", "known_bug"].includes(finding.decision)) &&
    new Set(findings.map((finding) => finding.fingerprint)).size === findings.length;
}

/** @type {WeakMap<Entry, Map<string, Filed>>} entries are replaced, never changed */
const decidedFindings = new WeakMap();

/**
 * @param {Entry | undefined} entry
 * @param {string} fingerprint
 * @returns {Ruling | undefined}
 */
export function rulingIn(entry, fingerprint) {
  if (!entry?.findings) return undefined;
  if (!decidedFindings.has(entry)) {
    decidedFindings.set(entry, new Map(entry.findings.filter(({ decision }) => decision).map((filed) => [filed.fingerprint, filed])));
  }
  return decidedFindings.get(entry)?.get(fingerprint);
}

/**
 * A finding's fingerprint in a stored entry: its own, or else the broader one that the first release gave it.
 * @param {Entry | undefined} stored
 * @param {Entry} draft
 * @param {string} fingerprint
 */
export function filedAs(stored, draft, fingerprint) {
  if (!formerPrints.has(draft)) formerPrints.set(draft, new Map(draft.findings?.map((filed) => [filed.fingerprint, filed.former])));
  const former = formerPrints.get(draft)?.get(fingerprint);
  return former && !stored?.findings?.some((filed) => filed.fingerprint === fingerprint) ? former : fingerprint;
}

/** @type {WeakMap<Entry, Map<string, string | undefined>>} */
const formerPrints = new WeakMap();

/**
 * Copies an entry with other rulings. What is empty is left out, as package gate leaves it out.
 * @param {Entry} entry
 * @param {(fingerprint: string) => Ruling | undefined} rulingOf
 * @returns {Entry}
 */
export function withRulings(entry, rulingOf) {
  const findings = entry.findings?.map((finding) => {
    const { decision, note, author, date } = rulingOf(finding.fingerprint) ?? {};
    return { ...finding, former: undefined, decision, note: note || undefined, author: author || undefined, date };
  });
  return { ...entry, findings };
}

/**
 * Whether a stored entry is about the same outcome of a case as a run's draft, whatever was decided.
 * @param {Entry} stored
 * @param {Entry} draft
 */
export function sameOutcome(stored, draft) {
  const prints = (/** @type {Entry} */ { findings = [] }) =>
    [...new Set(findings.map(({ fingerprint }) => filedAs(stored, draft, fingerprint)))].sort().join();
  const sameHandOff = !stored.escalated === !draft.escalated && (!stored.hand_off || stored.hand_off.join() === draft.hand_off?.join());
  return stored.verdict === draft.verdict && stored.human === draft.human && sameHandOff && prints(stored) === prints(draft);
}

const ENTRY_KEYS = ["verdict", "escalated", "hand_off", "human", "findings", "fingerprint", "decision", "note", "author", "date"];

/**
 * @param {Entry} [a]
 * @param {Entry} [b]
 */
export function sameEntry(a, b) {
  return a === b || JSON.stringify(a, ENTRY_KEYS) === JSON.stringify(b, ENTRY_KEYS);
}

/**
 * The decided findings of a stored entry that the run no longer has. A new decision on the case drops them.
 * @param {Entry | undefined} stored
 * @param {Entry} draft
 */
export function goneFrom(stored, draft) {
  const present = new Set(draft.findings?.map(({ fingerprint }) => filedAs(stored, draft, fingerprint)));
  return (stored?.findings ?? []).filter(({ fingerprint, decision }) => decision && !present.has(fingerprint));
}
