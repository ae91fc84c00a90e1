// The only way in which text reaches the page. Nothing is ever parsed as HTML.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * Makes an element. An attribute that is false or undefined is left out, and a function listens.
 * @param {string} selector a tag and its classes, such as "td.amount"
 * @param {Record<string, string | number | boolean | undefined | EventListener>} [attributes]
 * @param {...(Child | Child[])} children
 * @returns {HTMLElement}
 */
export function el(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false && value !== undefined) element.setAttribute(name, String(value));
  }
  return fill(element, ...children);
}

/**
 * Replaces an element's children.
 * @param {HTMLElement} element
 * @param {...(Child | Child[])} children
 */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat()) {
    if (child) element.append(typeof child === "string" ? visible(child) : child);
  }
  return element;
}

/**
 * Shows control characters as symbols, and the overrides too, which turn letters round. Other direction marks do their work unseen.
 * @param {string} text
 */
function visible(text) {
  return text.replace(/(?![\t\n\r])[\p{Cc}\u202d\u202e]/gu, (character) => {
    const code = character.charCodeAt(0);
    return code < 0x20 ? String.fromCharCode(0x2400 + code) : `‹U+${code.toString(16).toUpperCase().padStart(4, "0")}›`;
  });
}

/** @param {string} id of an element of page.html */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Builds the body of a details element when it is first opened.
 * @param {string} selector
 * @param {Child | Child[]} summary
 * @param {() => Child} body
 */
export function disclosure(selector, summary, body) {
  const details = el(selector, {}, el("summary", {}, summary));
  details.addEventListener("toggle", () => details.append(body() || ""), { once: true });
  return details;
}
