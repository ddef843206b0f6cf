/** Keeps a page's marks in the browser. */
class MarkStorage {
  /** Node numbers mean nothing in another tree, so the key is a hash (FNV-1a) of all the page's data.
   * @param {string} data @param {number} nodeCount */
  constructor(data, nodeCount) {
    let hash = 0x811c9dc5;
    for (let k = 0; k < data.length; k++) hash = Math.imul(hash ^ data.charCodeAt(k), 0x01000193);
    this.key = `hullwright marks ${data.length} ${hash >>> 0}`;
    this.nodeCount = nodeCount;
  }

  /** @returns {Map<number, string> | null} Null if none were saved, or they cannot be read. */
  load() {
    try {
      const marks = new Map(JSON.parse(localStorage.getItem(this.key) ?? ""));
      const isMark = (/** @type {any[]} */ [node, name]) => Number.isInteger(node) && node >= 0 && node < this.nodeCount && typeof name === "string";
      return [...marks].every(isMark) ? marks : null;
    } catch {
      return null;
    }
  }

  /** @param {Map<number, string>} marks @returns {boolean} Whether the browser allowed it. */
  save(marks) {
    try {
      localStorage.setItem(this.key, JSON.stringify([...marks]));
      return true;
    } catch {
      return false;
    }
  }
}
