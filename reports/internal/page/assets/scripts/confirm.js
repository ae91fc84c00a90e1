// The second step before a critical finding is let through the gate.
import { byId, el, fill } from "./dom.js";
import { badge, count, digits } from "./labels.js";

const CRITICAL_LINES = 6;

/**
 * Only "y" or a click agrees. Enter cancels, so that no run of the usual keys gets through.
 * @param {import("./baseline.js").Decision} decision
 * @param {{id: string, message: string}[]} criticals
 * @param {() => void} proceed
 */
export function confirmCritical(decision, criticals, proceed) {
  const findings = count(criticals.length, "critical finding");
  const [question, advice, answer] = decision === "accepted"
    ? [`Accept ${findings}?`, "Accept only what is harmless, or where the human was wrong. The gate will pass it from now on.", "Accept"]
    : [`Mark ${findings} as a known bug?`, "The gate will list it and pass. The agent is still not safe to launch.", "Known bug"];
  const dialog = /** @type {HTMLDialogElement} */ (byId("confirm"));
  const agree = () => {
    dialog.close();
    proceed();
  };
  const rest = criticals.length - CRITICAL_LINES;
  fill(dialog,
    el("h2", { id: "confirm-title" }, question),
    el("p.aside", {}, advice),
    el("ul", {}, criticals.slice(0, CRITICAL_LINES).map(({ id, message }) =>
      el("li", {}, badge("critical"), el("span", {}, el("strong", {}, `Case ${id} `), message)),
    )),
    rest > 0 && el("p.aside", {}, `And ${digits(rest)} more.`),
    el("div.choices", {},
      el("button", { type: "button", autofocus: true, click: () => dialog.close() }, "Cancel", el("kbd", {}, "Esc")),
      el("button.grave", { type: "button", click: agree }, answer, el("kbd", {}, "y")),
    ),
  );
  dialog.onkeydown = (event) => {
    if (event.key !== "y" || event.ctrlKey || event.metaKey || event.altKey) return;
    event.stopPropagation();
    agree();
  };
  dialog.showModal();
}
