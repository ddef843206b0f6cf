/** @type {Record<string, number[] | undefined>} */
const ARROWS = { ArrowLeft: [-0.1, 0], ArrowRight: [0.1, 0], ArrowUp: [0, -0.1], ArrowDown: [0, 0.1] };
/** The control that each key clicks.
 * @type {Record<string, string | undefined>} */
const CLICK_KEYS = {
  h: "hulls", r: "reflex", d: "defects", 0: "reset", "?": "help", Escape: "deselect",
  " ": "play", ",": "previous", ".": "next", l: "jump",
};
/** The slider that each key moves, and by how many steps.
 * @type {Record<string, [string, number] | undefined>} */
const SLIDER_KEYS = { e: ["explode", 10], E: ["explode", -10], "[": ["level", -1], "]": ["level", 1] };

/** @param {Stage} stage @returns {(event: KeyboardEvent) => boolean} As `followKeys` takes it. */
function keysOn(stage) {
  let pivot = [0, 0, 0];
  return ({ key, shiftKey, repeat }) => {
    const [arrow, zoom, click, slide] = [ARROWS[key], ZOOM_KEYS[key], CLICK_KEYS[key], SLIDER_KEYS[key]];
    if (arrow && shiftKey) stage.camera.pan(arrow[0], arrow[1]);
    else if (arrow) {
      if (!repeat) pivot = stage.pivot(0);
      stage.camera.orbit(arrow[0], arrow[1], pivot);
    } else if (zoom) stage.camera.magnify(zoom);
    else if (key === "Enter") stage.select(0, stage.box(0));
    else if (click) element(click).click();
    else if (slide && !element(slide[0]).disabled) {
      element(slide[0]).stepUp(slide[1]);
      element(slide[0]).dispatchEvent(new Event("input"));
    } else return false;
    return true;
  };
}
