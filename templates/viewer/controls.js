const POSES_A_SECOND = 30;

/** @param {string} id */
const element = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
const defectPens = buildLegend(element("kinds"));
const stage = new Stage(element("panels"), new Camera(data.up ?? FIRST_UP), readSettings);
const moveCursor = buildPlot(element("plot"), stopAt);
let isDrawPending = false;
/** @type {number | undefined} */
let playback;

/** @returns {Settings} */
function readSettings() {
  const [hulls, reflex, defects] = ["hulls", "reflex", "defects"].map((id) => element(id).checked);
  const [explode, level, pose] = ["explode", "level", "frame"].map((id) => element(id).valueAsNumber);
  const pens = [...(reflex ? [REFLEX_PEN] : []), ...(defects ? defectPens() : [])];
  // The pieces' colours would be mistaken for the defects'.
  return { hulls, explode, level, pose, pens, paleness: defects ? 0.92 : reflex ? 0.6 : 0 };
}

function draw() {
  isDrawPending = false;
  const { level, pose } = readSettings();
  const frame = data.frames[pose];
  element("level-name").textContent = DEEPEST === 0 ? "" : level === DEEPEST ? "pieces" : `${level}`;
  element("legend").hidden = !element("defects").checked;
  if (frame) element("gap").textContent = describeFrame(pose);
  moveCursor(pose);
  const height = stage.grid.clientHeight;
  element("selection").hidden = !stage.selection;
  element("figures").textContent = stage.selection?.figures ?? "";
  if (stage.grid.clientHeight < height) stage.revealSelection();
  stage.draw();
  if (stage.painter) element("notice").hidden = true;
}

function redraw() {
  if (!isDrawPending) requestAnimationFrame(draw);
  isDrawPending = true;
}

/** Covers the picture with the reason why there is none.
 * @param {string} text */
function stopPainting(text) {
  stage.painter = null;
  element("notice-text").textContent = text;
  [element("notice").hidden, element("restore").hidden, element("controls").disabled] = [false, false, true];
}

/** Takes a new canvas each time, since a browser need not give an old one its context back. */
function startPainting() {
  const canvas = document.createElement("canvas");
  document.querySelector("canvas")?.replaceWith(canvas);
  const gl = canvas.getContext("webgl2", { preserveDrawingBuffer: true });
  if (!gl) return stopPainting("This page needs WebGL 2, which the browser does not offer.");
  canvas.addEventListener("webglcontextlost", (event) => {
    if (!canvas.isConnected) return;
    // This asks the browser to restore it.
    event.preventDefault();
    stopPainting("The browser has taken back its graphics memory (the WebGL context was lost).");
  });
  const paint = () => {
    if (!canvas.isConnected) return;
    [stage.painter, element("controls").disabled] = [new Painter(gl), false];
    redraw();
  };
  canvas.addEventListener("webglcontextrestored", paint);
  paint();
}

function togglePlayback() {
  clearInterval(playback);
  const step = () => {
    element("frame").valueAsNumber = (element("frame").valueAsNumber + 1) % data.frames.length;
    redraw();
  };
  playback = playback ? undefined : window.setInterval(step, 1000 / POSES_A_SECOND);
  element("play").textContent = playback ? "Pause" : "Play";
}

/** @param {number} frame */
function stopAt(frame) {
  if (playback) togglePlayback();
  element("frame").valueAsNumber = frame;
  redraw();
}

/** A selection's figures stand in the hint's place, so they give way to it. */
function toggleHint() {
  element("hint").hidden = !element("hint").hidden && !stage.selection;
  element("help").ariaExpanded = `${!element("hint").hidden}`;
  deselect();
}

function deselect() {
  stage.selection = null;
  redraw();
}

function resetView() {
  stage.camera = new Camera(element("up").value);
  deselect();
}

/** Turns off the controls that would do nothing on this page, and says why. */
function disableIdleControls() {
  const layers = data.panels.flatMap((panel) => panel.layers.flat());
  /** @type {[string, boolean, string][]} */
  const idle = [
    ["hulls", layers.every((layer) => layer.groups === null), "Solid cells are their own hulls"],
    ["level", DEEPEST === 0, "There is no hierarchy"],
    ["explode", layers.every((layer) => atob(layer.colours).length < 2), data.owners ? "Bodies are shown whole" : "There is only one piece"],
    ["reflex", data.bodies.every((body) => !body.reflex.count), "There are no reflex edges"],
    ["defects", data.bodies.every((body) => !body.defects.length), "No defects were found"],
  ];
  for (const [id, isIdle, reason] of idle) {
    element(id).disabled = isIdle;
    if (isIdle) (element(id).closest("label") ?? element(id)).title = reason;
  }
  if (element("defects").disabled) element("defects-name").textContent = "No defects";
}

element("level").max = `${DEEPEST}`;
element("level").value = `${DEEPEST}`;
element("up").value = data.up ?? FIRST_UP;
element("frame").max = `${Math.max(0, data.frames.length - 1)}`;
element("motion").hidden = !data.frames.length;
element("transport").hidden = element("play").disabled = data.frames.length < 2;
reserveRoom(element("gap"), data.frames.map((_, frame) => describeFrame(frame)));
disableIdleControls();
element("level").oninput = element("deselect").onclick = deselect;
element("up").oninput = element("reset").onclick = resetView;
element("help").onclick = element("dismiss").onclick = toggleHint;
element("play").onclick = togglePlayback;
element("previous").onclick = () => stopAt(element("frame").valueAsNumber - 1);
element("next").onclick = () => stopAt(element("frame").valueAsNumber + 1);
element("jump").onclick = () => stopAt(worstAfter(element("frame").valueAsNumber));
element("restore").onclick = startPainting;
document.addEventListener("input", redraw);
new ResizeObserver(redraw).observe(stage.grid);
followGestures(stage.grid, gesturesOn(stage), redraw);
followKeys(keysOn(stage), redraw);
ignoreSecondClicks(element("notes"));
// A large model takes seconds to unpack, so the loading note is painted first.
requestAnimationFrame(() => setTimeout(startPainting));
