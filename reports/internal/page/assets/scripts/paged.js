import { el, fill } from "./dom.js";
import { digits } from "./labels.js";

/**
 * Shows one page of items at a time, at first the page that holds the item at `index`.
 * @template T
 * @param {T[]} items
 * @param {number} size
 * @param {number} index
 * @param {string} noun
 * @param {(item: T) => HTMLElement} view
 */
export function paged(items, size, index, noun, view) {
  const box = el("div.paged");
  /** @type {(label: string, first: number) => HTMLElement} */
  const turner = (label, first) => el("button", {
    type: "button",
    "aria-label": `${label} ${noun}`,
    disabled: first < 0 || first >= items.length,
    click: () => {
      turnTo(first);
      const buttons = [...box.querySelectorAll(":scope > .pager button:enabled")];
      /** @type {HTMLElement} */ (buttons.find((button) => button.textContent === label) ?? buttons[0]).focus();
    },
  }, label);
  /** @type {(first: number) => HTMLElement} */
  const turnTo = (first) => fill(box,
    items.slice(first, first + size).map(view),
    items.length > size && el("div.pager", {},
      el("span", {}, `${digits(first + 1)}–${digits(Math.min(first + size, items.length))} of ${digits(items.length)} ${noun}`),
      turner("Previous", first - size),
      turner("Next", first + size),
    ),
  );
  return turnTo(Math.floor(Math.max(0, index) / size) * size);
}
