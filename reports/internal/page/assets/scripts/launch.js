// How the cases stand against the baseline. It mirrors package launch, whose testdata/reviews.json binds both.
import { filedAs, rulingIn } from "./baseline.js";

/** @import { Entry, Filed } from "./baseline.js" */
/** @import { Case } from "./data.js" */

/** @typedef {Pick<Case, "draft" | "doubtful" | "critical">} Judged */

/**
 * @param {Judged} judged
 * @param {Entry} [stored] its entry in the baseline
 * @returns {{code: string, isNew: boolean, fixed: boolean}} the code is the gravest reason that applies, or empty
 */
export function against({ draft, doubtful, critical = [] }, stored) {
  const findings = draft.findings ?? [];
  const decision = (/** @type {Filed} */ { fingerprint }) => rulingIn(stored, filedAs(stored, draft, fingerprint))?.decision;
  const undecided = findings.filter((finding) => finding.severity !== "note" && !decision(finding));
  const open = undecided.length > 0 || !coversHandOff(stored, draft) || draft.verdict === "error";
  const changed = stored !== undefined && stored.human !== draft.human;
  const judged = draft.verdict !== "invalid" && !changed;
  /** @type {[unknown, string][]} */
  const codes = [
    [undecided.some(({ fingerprint }) => critical.includes(fingerprint)), "critical"],
    [findings.some((finding) => finding.severity === "critical" && decision(finding) === "known_bug"), "known_critical"],
    [draft.verdict === "error" || draft.verdict === "invalid", ""],
    [changed, "human_changed"],
    [doubtful && (open || !stored), "doubtful"],
    [open, "undecided"],
    [!stored, "unread"],
  ];
  const lost = Boolean(stored?.escalated && !draft.escalated) || lostAny(stored, draft);
  return { code: codes.find(([holds]) => holds)?.[1] ?? "", isNew: judged && open, fixed: judged && !open && lost };
}

/**
 * Whether the baseline has a critical or major finding that the case no longer has.
 * @param {Entry | undefined} stored
 * @param {Entry} draft
 */
function lostAny(stored, draft) {
  const prints = new Set(draft.findings?.flatMap(({ fingerprint, former }) => [fingerprint, former]));
  return (stored?.findings ?? []).some(({ fingerprint, severity }) => severity !== "note" && !prints.has(fingerprint));
}

/**
 * @param {Entry | undefined} stored
 * @param {Entry} draft
 */
function coversHandOff(stored, draft) {
  if (!draft.escalated || !stored?.escalated) return !draft.escalated;
  return !stored.hand_off?.length || (draft.hand_off ?? []).every((part) => stored.hand_off?.includes(part));
}

/**
 * Finds the reasons that a decision can change, each with its cases.
 * @param {Iterable<Judged>} cases
 * @param {Map<string, Entry>} entries the baseline's
 * @param {boolean} rulesChanged
 */
export function reviewed(cases, entries, rulesChanged) {
  /** @type {Record<string, string[]>} */
  const reasons = rulesChanged ? { rules_changed: [] } : {};
  const absent = new Set(entries.keys());
  const [fresh, fixed] = /** @type {string[][]} */ ([[], []]);
  for (const judged of cases) {
    const id = judged.draft.case;
    const standing = against(judged, entries.get(id));
    absent.delete(id);
    if (standing.code) (reasons[standing.code] ??= []).push(id);
    if (standing.isNew && entries.size > 0) fresh.push(id);
    if (standing.fixed) fixed.push(id);
  }
  if (absent.size > 0) reasons.not_replayed = [...absent];
  return { reasons, fresh, fixed };
}
