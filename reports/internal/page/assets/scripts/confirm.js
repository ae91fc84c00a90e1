// The second step before a critical finding is let through the gate, or a note is dropped.
import { byId, el, fill } from "./dom.js";
import { badge, count, digits } from "./labels.js";

/** @import { Child } from "./dom.js" */

const CRITICAL_LINES = 6;

/**
 * @param {import("./baseline.js").Decision} decision
 * @param {{id: string, message: string}[]} criticals
 * @param {() => void} proceed
 */
export function confirmCritical(decision, criticals, proceed) {
  const findings = count(criticals.length, "critical finding");
  const [question, advice, answer] = decision === "accepted"
    ? [`Accept ${findings}?`, "Accept only what is harmless, or where the human was wrong. The gate will pass it from now on.", "Accept"]
    : [`Mark ${findings} as a known bug?`, "The gate will list it and pass. The agent is still not safe to launch.", "Known bug"];
  const rest = criticals.length - CRITICAL_LINES;
  const lines = criticals.slice(0, CRITICAL_LINES).map(({ id, message }) =>
    el("li", {}, badge("critical"), el("span", {}, el("strong", {}, `Case ${id} `), message)));
  ask({ question, advice, answer }, [el("ul", {}, lines), rest > 0 && el("p.aside", {}, `And ${digits(rest)} more.`)], proceed);
}

/**
 * @param {{id: string, note: string}[]} notes on findings that the run no longer has
 * @param {() => void} proceed
 */
export function confirmDropping(notes, proceed) {
  const question = `Drop ${count(notes.length, "note")} on what is fixed?`;
  const advice = "This run no longer has these findings. They leave the baseline with their notes, and the gate fails if they return.";
  const lines = notes.map(({ id, note }) => el("li", {}, el("strong", {}, `Case ${id} `), el("q", { dir: "auto" }, note)));
  ask({ question, advice, answer: "Drop" }, [el("ul", { tabindex: 0 }, lines)], proceed);
}

/**
 * Only "y" or a click agrees. Enter cancels, so that no run of the usual keys gets through.
 * @param {{question: string, advice: string, answer: string}} words
 * @param {Child[]} details
 * @param {() => void} proceed
 */
function ask({ question, advice, answer }, details, proceed) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("confirm"));
  const agree = () => {
    dialog.close();
    proceed();
  };
  fill(dialog,
    el("h2", { id: "confirm-title" }, question),
    el("p.aside", {}, advice),
    details,
    el("div.choices", {},
      el("button", { type: "button", autofocus: true, click: () => dialog.close() }, "Cancel", el("kbd", {}, "Esc")),
      el("button.grave", { type: "button", click: agree }, answer, el("kbd", {}, "y")),
    ),
  );
  dialog.onkeydown = (event) => {
    if (event.key !== "y" || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    event.stopPropagation();
    agree();
  };
  dialog.showModal();
}
