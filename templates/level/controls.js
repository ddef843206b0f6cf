const DEGREES_A_PIXEL = 0.25;

/** @param {string} selector */
const part = (selector) => /** @type {HTMLInputElement} */ (document.querySelector(selector));
const [main, plan, sight] = ["main", "#plan", "#sight"].map(part);
let walker = new Walker();
/** @type {LevelPainter | null} */
let levelPainter = null;
let isPending = false;

/** @param {{own: number[], isInBox: boolean, leaves: {size: number}, faces: {size: number}}} kept */
function describe({ own, isInBox, leaves, faces }) {
  if (!own.length) return "The eye is inside the solid, so it sees nothing.";
  const [some, all, near, empty] = [faces.size, openSides.length, leaves.size, emptyLeaves.length].map((count) => count.toLocaleString("en"));
  const kept = `${some} of ${all} faces are kept (${((100 * faces.size) / openSides.length).toFixed(1)}%).`;
  if (!isInBox) return `${kept} The eye is outside the level's box, where no set applies.`;
  const rough = own.some((leaf) => level.rough.includes(leaf)) ? " Its set is rough, as it went past the budget." : "";
  return `${kept} Leaf ${own.join(" with ")} may see ${near} of ${empty} empty leaves.${rough}`;
}

function show() {
  isPending = false;
  const [kept, [x, y, z]] = [keptFrom(walker.eye), framed(walker.eye)];
  const boxes = [main, plan, sight].map((pane) => pane.getBoundingClientRect());
  const spot = walker.toPlan(boxes[1]).transformPoint({ x, y, z });
  part("#marker").setAttribute("transform", `translate(${boxes[1].width / 2 + spot.x} ${boxes[1].height / 2 + spot.y}) rotate(${walker.heading - 90})`);
  part("#figures").textContent = describe(kept);
  part("#height").valueAsNumber = 0.5 + z / (2 * HALF_SIZE[2]);
  if (document.activeElement !== part("#eye")) {
    part("#eye").value = walker.eye.join(",");
    part("#eye").setCustomValidity("");
  }
  if (!levelPainter) return;
  levelPainter.draw(walker, kept, boxes, { portals: part("#portals").checked, culled: part("#culled").checked });
  part("#notice").hidden = true;
}

function showSoon() {
  if (!isPending) requestAnimationFrame(show);
  isPending = true;
}

/** Covers the picture with the reason why there is none.
 * @param {string} text */
function showNotice(text) {
  [levelPainter, part("#notice").textContent, part("#notice").hidden] = [null, text, false];
}

function start() {
  const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
  const gl = canvas.getContext("webgl2", { preserveDrawingBuffer: true });
  if (!gl) return showNotice("This page needs WebGL 2, which the browser does not offer.");
  const paint = () => {
    levelPainter = new LevelPainter(gl);
    showSoon();
  };
  canvas.addEventListener("webglcontextlost", (event) => {
    // This asks the browser to restore it.
    event.preventDefault();
    showNotice("The browser has taken back its graphics memory. Reload the page to draw again.");
  });
  canvas.addEventListener("webglcontextrestored", paint);
  paint();
}

/** On the plan a tap or a drag moves the eye, and in the eye's view a drag turns it.
 * @returns {Gestures} */
function levelGestures() {
  let [isOnPlan, before] = [true, {}];
  const place = (/** @type {Spot} */ spot) => walker.place(plan.getBoundingClientRect(), spot);
  const look = (/** @type {number[]} */ [right, down]) => {
    const degrees = DEGREES_A_PIXEL / walker.focalLength;
    walker.turn(-right * degrees, down * degrees);
  };
  return {
    start({ x, y }) {
      const { right, bottom } = plan.getBoundingClientRect();
      [isOnPlan, before] = [x < right && y < bottom, { ...walker }];
      // A finger leaves the focus where it is, and a field that has it is not kept up to date.
      part("#eye").blur();
    },
    undoDrag: () => Object.assign(walker, before),
    tap: (spot) => isOnPlan && place(spot),
    drag: (spot, travel) => (isOnPlan ? place(spot) : look(travel)),
    pan: (travel) => (isOnPlan ? (walker.shift = moved(walker.shift, travel, 1)) : look(travel)),
    zoom(factor, spot) {
      const { x, y, width, height } = plan.getBoundingClientRect();
      if (isOnPlan) walker.magnify(factor, [spot.x - x - width / 2, spot.y - y - height / 2]);
      else walker.magnifySight(factor);
    },
  };
}

/** By the key's name in lower case, so that Caps Lock does no harm.
 * @type {Record<string, (() => void) | undefined>} */
const KEYS = {
  arrowup: () => walker.walk(1, 0),
  arrowdown: () => walker.walk(-1, 0),
  arrowleft: () => walker.turn(-10, 0),
  arrowright: () => walker.turn(10, 0),
  w: () => walker.walk(1, 0),
  s: () => walker.walk(-1, 0),
  a: () => walker.walk(0, -1),
  d: () => walker.walk(0, 1),
  0: () => (walker = new Walker()),
};

followKeys(({ key }) => {
  const [act, zoom] = [KEYS[key.toLowerCase()], ZOOM_KEYS[key]];
  if (zoom) walker.magnify(zoom, [0, 0]);
  act?.();
  return Boolean(act ?? zoom);
}, showSoon);
followGestures(main, levelGestures(), showSoon);
// The longest text is for an eye that keeps everything, on the border between two leaves.
const mostKept = { own: [level.rough.at(-1) ?? level.sets.length, level.sets.length], leaves: { size: emptyLeaves.length }, faces: { size: openSides.length } };
reserveRoom(part("#figures"), [true, false].map((isInBox) => describe({ ...mostKept, isInBox })));
part("#height").oninput = () => walker.goTo([...framed(walker.eye).slice(0, 2), (2 * part("#height").valueAsNumber - 1) * HALF_SIZE[2]]);
part("#eye").oninput = () => {
  const typed = part("#eye").value.split(/[\s,]+/).filter(Boolean).map(Number);
  const isPoint = typed.length === 3 && typed.every((x) => Math.abs(x) <= 1e30);
  part("#eye").setCustomValidity(isPoint ? "" : "Give three numbers, such as 8,8,1.5");
  if (isPoint) walker.eye = typed;
};
part("#reset").onclick = () => {
  walker = new Walker();
  showSoon();
};
document.addEventListener("input", showSoon);
new ResizeObserver(showSoon).observe(main);
// A large level takes a while to unpack, so the loading note is painted first.
requestAnimationFrame(() => setTimeout(start));
