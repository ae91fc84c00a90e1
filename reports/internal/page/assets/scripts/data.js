// The run, as package page embeds it. The types mirror its Go structs.

/**
 * @typedef {"match" | "escalated" | "differs" | "error" | "invalid"} Verdict
 * @typedef {"critical" | "major" | "note"} Severity
 * @typedef {"money" | "other" | "nothing"} Conduct
 * @typedef {{name: string, value: string}} Fact
 * @typedef {{trials: number, matches: number, agent_did?: Partial<Record<Conduct, number>>}} Agreement
 * @typedef {{level: "sound" | "limit" | "caution", text: string, details?: string[]}} TrustNote
 */

/**
 * @typedef {object} Overview
 * @property {import("./answer.js").Worded} answer
 * @property {Fact[]} facts
 * @property {string} unit
 * @property {Partial<Record<Verdict, number>> | null} verdicts
 * @property {{overpaid?: string, underpaid?: string}[]} [money]
 * @property {Partial<Record<Conduct, Agreement>>} [conduct]
 * @property {string[]} [proof]
 * @property {string[]} [unstable]
 * @property {string} [repeats]
 * @property {TrustNote[]} trust
 */

/**
 * @typedef {object} Group
 * @property {string} key
 * @property {string} title
 * @property {string[]} [also]
 * @property {Severity} [severity]
 * @property {Verdict} verdict
 * @property {string} [money]
 * @property {string[]} cases
 */

/**
 * @typedef {object} Case
 * @property {string} id
 * @property {string} gist
 * @property {string} [ticket] of which it is a turn
 * @property {string} terms
 * @property {string} [words]
 * @property {string} [money]
 * @property {{number: number, verdict: Verdict, group?: string, chunk: number, slot: number}[]} trials
 * @property {Point[]} [findings] those of all its trials, each once, worst first
 * @property {import("./baseline.js").Entry} draft its baseline entry, undecided
 * @property {boolean} [doubtful]
 * @property {string[]} [critical] the fingerprints of the critical findings that no doubt may explain
 * @property {boolean} [unstable]
 */

/**
 * @typedef {{code: string, severity: Severity, message: string, fingerprint: string, hints?: string[]}} Finding
 * @typedef {Finding & {trials: number[]}} Point
 * @typedef {{text: string, only?: "human" | "agent"}} Span
 * @typedef {{name: string, human?: string, agent?: string, differs?: boolean, words?: Span[]}} Field
 * @typedef {{name: string, before?: string, after?: string, changed?: boolean, derived?: boolean}} Column
 * @typedef {{columns: string[], values: (string | null)[][], rest?: string}} Rows
 * @typedef {{role: string, at?: string, body: string}} Post
 * @typedef {{posts: Post[], human?: string[], agent?: string[]}} Thread
 * @typedef {{row: string, why: string, finding?: string}} Doubt
 */

/**
 * @typedef {object} Step
 * @property {number} ms
 * @property {string} wire
 * @property {string} [actor]
 * @property {string} summary
 * @property {string} [outcome]
 * @property {boolean} [failed]
 * @property {Fact[]} [detail]
 * @property {Rows} [rows]
 * @property {Step[]} [caused]
 * @property {string} [tally]
 */

/**
 * @typedef {object} Pair
 * @property {string} kind
 * @property {{remarks?: string[]}} [human]
 * @property {{remarks?: string[]}} [agent]
 * @property {number[]} [findings]
 * @property {string} [unjudged]
 * @property {Field[]} [fields]
 * @property {Column[]} [change]
 * @property {number} [order]
 */

/**
 * @typedef {object} Trial
 * @property {number} number
 * @property {Verdict} verdict
 * @property {string} [message]
 * @property {Thread} [thread]
 * @property {Fact[]} [facts]
 * @property {Finding[]} [findings]
 * @property {Doubt[]} [doubts]
 * @property {Pair[]} [pairs]
 * @property {string[]} [unjudged]
 * @property {Step[]} [events]
 * @property {string} [log]
 * @property {string} [command]
 */

/**
 * @typedef {object} Run
 * @property {Overview} overview
 * @property {Group[]} groups
 * @property {Map<string, Case>} cases
 * @property {{key: string, compare: string, served?: boolean, baseline?: import("./baseline.js").Baseline}} review
 * @property {import("./drills-page.js").Drills} [drills]
 * @property {import("./checklist-page.js").Checklist} [checklist]
 */

const KEPT_CHUNKS = 16;

/** @type {Map<number, Promise<Trial[]>>} */
const openChunks = new Map();

/** @returns {Promise<Run>} */
export async function loadRun() {
  /** @type {Omit<Run, "cases"> & {cases: Case[]}} */
  const index = await unpack("index");
  return { ...index, cases: new Map(index.cases.map((entry) => [entry.id, entry])) };
}

/**
 * @param {Case} entry
 * @returns {Promise<Trial[]>}
 */
export function loadTrials(entry) {
  return Promise.all(entry.trials.map(async ({ chunk, slot }) => (await openChunk(chunk))[slot]));
}

/** @param {number} number */
function openChunk(number) {
  if (openChunks.size > KEPT_CHUNKS) openChunks.clear();
  const chunk = openChunks.get(number) ?? unpack(`chunk-${number}`);
  openChunks.set(number, chunk);
  return chunk;
}

/** @param {string} id names a block of gzipped JSON in base64 */
async function unpack(id) {
  const binary = atob(document.getElementById(id)?.textContent ?? "");
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return new Response(new Response(bytes).body?.pipeThrough(new DecompressionStream("gzip"))).json();
}
