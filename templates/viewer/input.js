// The gestures and keys of the 3D pages.

/** A pointer that stays within this many pixels has tapped. */
const TAP_TRAVEL = 5;

/**
 * @typedef {{x: number, y: number}} Spot In the window.
 *
 * @typedef {object} Gestures A travel is in pixels, right and down, since the last call.
 * @property {(spot: Spot) => void} start The first pointer is down, or the wheel is about to zoom.
 * @property {(spot: Spot) => void} tap
 * @property {(spot: Spot, travel: number[]) => void} drag
 * @property {(travel: number[]) => void} pan By two fingers, or a drag with Shift or the right button.
 * @property {(factor: number, spot: Spot) => void} zoom
 * @property {() => void} [undoDrag] A second finger is down, so the first was starting a pinch.
 */

/** @param {HTMLElement} picture @param {Gestures} gestures @param {() => void} redraw */
function followGestures(picture, gestures, redraw) {
  /** Where each pointer was when it last had an effect.
   * @type {Map<number, Spot>} */
  const pointers = new Map();
  /** A pinch lasts until both fingers are up, since they never lift together.
   * @type {"tap" | "drag" | "pinch"} */
  let kind = "tap";

  picture.onpointerdown = (event) => {
    if (pointers.size === 2) return;
    if (pointers.size) gestures.undoDrag?.();
    else gestures.start(event);
    kind = pointers.size ? "pinch" : "tap";
    pointers.set(event.pointerId, event);
    picture.setPointerCapture(event.pointerId);
    redraw();
  };
  picture.onpointermove = (event) => {
    const last = pointers.get(event.pointerId);
    if (!last) return;
    const [travel, other] = [[event.x - last.x, event.y - last.y], [...pointers.values()].find((spot) => spot !== last)];
    if (kind === "tap" && Math.hypot(...travel) < TAP_TRAVEL) return;
    if (other) {
      const spread = (/** @type {Spot} */ { x, y }) => 1 + Math.hypot(x - other.x, y - other.y);
      gestures.pan(travel.map((pixels) => pixels / 2));
      gestures.zoom(spread(event) / spread(last), { x: (event.x + other.x) / 2, y: (event.y + other.y) / 2 });
    } else if (kind !== "pinch") {
      kind = "drag";
      if (event.shiftKey || event.buttons > 1) gestures.pan(travel);
      else gestures.drag(event, travel);
    }
    pointers.set(event.pointerId, event);
    redraw();
  };
  picture.onpointerup = (event) => {
    if (!pointers.delete(event.pointerId) || kind !== "tap") return;
    gestures.tap(event);
    redraw();
  };
  picture.onpointercancel = (event) => pointers.delete(event.pointerId);
  picture.oncontextmenu = (event) => event.preventDefault();
  picture.onwheel = (event) => {
    event.preventDefault();
    if (!pointers.size) gestures.start(event);
    gestures.zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.0015)), event);
    redraw();
  };
}

/** @type {Record<string, number | undefined>} */
const ZOOM_KEYS = { "+": 1.25, "=": 1.25, "-": 0.8 };

/** @param {Element} control @param {string} key */
function isWorkedBy(control, key) {
  if (key === " " || key === "Enter") return control.matches("button, summary, select, [type=checkbox]");
  return key.startsWith("Arrow") && control.matches("select, [type=range]");
}

/** The page gets every key, except in a text field and those that work a control which was reached with Tab.
 * @param {(event: KeyboardEvent) => boolean} act Returns whether it had a use for the key. @param {() => void} redraw */
function followKeys(act, redraw) {
  let wasPointedAt = false;
  document.addEventListener("pointerdown", () => (wasPointedAt = true), { capture: true });
  document.onkeydown = (event) => {
    const { key, target } = event;
    wasPointedAt &&= key !== "Tab";
    // AltGr, which many layouts need for brackets, can look like Ctrl and Alt.
    const isShortcut = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
    if (isShortcut || !(target instanceof HTMLElement)) return;
    if (target.matches("[type=text]")) {
      if (key !== "Enter" && key !== "Escape") return;
      target.blur();
    } else if (isWorkedBy(target, key)) {
      if (!wasPointedAt) return;
      target.blur();
    }
    if (act(event)) event.preventDefault();
    redraw();
  };
}
