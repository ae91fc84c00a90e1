// The keyboard. One table drives both the keys and their help.
import { byId, el, fill } from "./dom.js";

/**
 * @typedef {object} Shortcut
 * @property {string} key
 * @property {string} [label]
 * @property {string} does
 * @property {boolean} [once] a key held down must not repeat it
 * @property {() => void} run
 */

/** @param {Shortcut[]} own the shortcuts, but for help itself */
export function bindKeys(own) {
  const help = /** @type {HTMLDialogElement} */ (byId("help"));
  /** @type {Shortcut[]} */
  const shortcuts = [...own, { key: "?", does: "Show this help", run: () => help.showModal() }];
  byId("show-help").addEventListener("click", () => help.showModal());
  fill(byId("shortcuts"), shortcuts.flatMap(({ key, label, does }) => [
    el("dt", {}, el("kbd", {}, label ?? key)),
    el("dd", {}, does),
  ]));

  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || document.querySelector("dialog[open]")) return;
    const typing = event.target instanceof HTMLElement && event.target.matches("input, textarea") && event.target;
    const shortcut = shortcuts.find(({ key }) => key === event.key);
    if (typing && event.key === "Escape") {
      event.preventDefault();
      typing.blur();
    } else if (!typing && shortcut) {
      event.preventDefault();
      if (!(shortcut.once && event.repeat)) shortcut.run();
    }
  });
}
