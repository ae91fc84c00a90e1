// Text in the browser's storage, or in memory where the browser refuses it.

export class Stash {
  /** @param {"localStorage" | "sessionStorage"} area is looked up at each use, as even that may throw */
  constructor(area) {
    this.area = area;
    /** @type {Map<string, string | undefined>} */
    this.refused = new Map();
  }

  /** @param {string} key */
  get(key) {
    try {
      return this.refused.has(key) ? this.refused.get(key) : (window[this.area].getItem(key) ?? undefined);
    } catch {
      return undefined;
    }
  }

  /**
   * @param {string} key
   * @param {string} [text] without it, the key is removed
   */
  set(key, text) {
    try {
      if (text === undefined) window[this.area].removeItem(key);
      else window[this.area].setItem(key, text);
      this.refused.delete(key);
    } catch {
      this.refused.set(key, text);
    }
  }
}
