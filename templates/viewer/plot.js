// The plot of a motion's clearance, and the jump to its least.

/** Each frame's: minus the depth where two models overlap, and infinite where no pair is tested. */
const CLEARANCES = data.frames.map(({ pair, relation, distance, depth }) => {
  if (data.owners) return pair ? distance : Infinity;
  return relation === "apart" ? distance : -depth;
});
const TESTED = [...CLEARANCES.keys()].filter((frame) => CLEARANCES[frame] < Infinity);
const LEAST = TESTED.reduce((least, frame) => Math.min(least, CLEARANCES[frame]), Infinity);
/** The first frame of each stretch that has the least clearance. */
const WORST_FRAMES = TESTED.filter((frame) => CLEARANCES[frame] === LEAST && CLEARANCES[frame - 1] !== LEAST);

/** The next of those, or after the last the first.
 * @param {number} frame */
const worstAfter = (frame) => WORST_FRAMES.find((worst) => worst > frame) ?? WORST_FRAMES[0] ?? frame;

/** @param {number} low @param {number} high */
function describePlot(low, high) {
  const { framesPerRow, owners } = data;
  const count = ((CLEARANCES.length - 1) / (framesPerRow ?? 1) + 1).toLocaleString("en");
  const rows = framesPerRow === 1 ? "rows" : "rows (ticks) and samples between them";
  const subject = owners ? `Clearance in ${count} ${framesPerRow ? rows : "frames"}` : `Signed distance in ${count} poses`;
  const remark = LEAST > 0 ? `The least is ${rounded(LEAST)}.` : `${owners ? "Collisions are" : "Contact is"} shaded.`;
  return `${subject}, from ${rounded(low)} to ${rounded(high)}. ${remark}`;
}

/** Where frames are finer than pixels, a pointer picks the worst of those under it.
 * @param {DOMRect} box The plot's. @param {number} x */
function frameUnder(box, x) {
  const count = CLEARANCES.length;
  const [first, last] = [x - 1, x + 1].map((edge) => Math.min(Math.max(Math.floor((count * (edge - box.x)) / box.width), 0), count - 1));
  const under = CLEARANCES.slice(first, last + 1);
  return first + under.indexOf(Math.min(...under));
}

/** Draws the clearance of every frame, with the collisions shaded.
 * @param {HTMLElement} figure @param {(frame: number) => void} seek Called for a click or a drag.
 * @returns {(frame: number) => void} Moves the cursor. */
function buildPlot(figure, seek) {
  const [caption, jump, svg, hits, rows, curve, worst, cursor] = figure.querySelectorAll("span, button, svg, path");
  figure.hidden = CLEARANCES.length < 2 || !TESTED.length || !!data.firstOverlap;
  if (figure.hidden) return () => {};
  const [low, high] = [Math.min(LEAST, 0), TESTED.reduce((most, frame) => Math.max(most, CLEARANCES[frame]), 0)];
  const point = (/** @type {number} */ frame) => `${frame} ${(99 - (95 * (CLEARANCES[frame] - low)) / (high - low || 1)).toFixed(2)}`;
  const spacing = data.framesPerRow ?? 1;
  caption.textContent = describePlot(low, high);
  jump.textContent = LEAST < 0 ? "Go to deepest" : LEAST > 0 ? "Go to least" : data.owners ? "Next collision" : "Next contact";
  svg.setAttribute("viewBox", `-0.5 0 ${CLEARANCES.length} 100`);
  hits.setAttribute("d", TESTED.filter((frame) => CLEARANCES[frame] <= 0).map((frame) => `M${frame - 0.5} 0h1v100h-1z`).join(""));
  if (spacing > 1) rows.setAttribute("d", TESTED.filter((frame) => frame % spacing === 0).map((frame) => `M${frame} 88v24`).join(""));
  curve.setAttribute("d", `M${TESTED.map(point).join("L")}`);
  if (LEAST) worst.setAttribute("d", WORST_FRAMES.map((frame) => `M${point(frame)}v0.01`).join(""));
  const follow = (/** @type {Event} */ event) => {
    if (!(event instanceof PointerEvent && event.isPrimary)) return;
    if (event.type === "pointerdown") svg.setPointerCapture(event.pointerId);
    if (svg.hasPointerCapture(event.pointerId)) seek(frameUnder(svg.getBoundingClientRect(), event.x));
  };
  svg.addEventListener("pointerdown", follow);
  svg.addEventListener("pointermove", follow);
  return (frame) => cursor.setAttribute("d", `M${frame} 0v100`);
}
