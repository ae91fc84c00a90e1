import { el, fill } from "./dom.js";
import { digits } from "./labels.js";

/** @type {Map<string, number>} the first item of the page at which each named list was left */
const leftAt = new Map();

/**
 * Shows one page of items at a time, at first the page that holds the item at `index`.
 * @template T
 * @param {T[]} items
 * @param {number} size
 * @param {number} index
 * @param {string} noun
 * @param {(item: T) => HTMLElement} view
 * @param {string} [name] makes the list open where it was left, if the index is -1
 */
export function paged(items, size, index, noun, view, name) {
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
  const turnTo = (first) => {
    if (name) leftAt.set(name, first);
    return fill(box,
      items.slice(first, first + size).map(view),
      items.length > size && el("div.pager", {},
        el("span", {}, `${digits(first + 1)}–${digits(Math.min(first + size, items.length))} of ${digits(items.length)} ${noun}`),
        turner("Previous", first - size),
        turner("Next", first + size),
      ),
    );
  };
  const start = index < 0 ? Math.min(leftAt.get(name ?? "") ?? 0, items.length - 1) : index;
  return turnTo(Math.floor(Math.max(0, start) / size) * size);
}
