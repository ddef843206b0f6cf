/** At the most zoom, a pixel of the image is at least this wide. */
const LARGEST_PIXEL = 16;
const [BORDER_INK, SELECTED_INK, SELECTED_BORDER_INK] = [[255, 214, 0, 255], [255, 255, 255, 90], [230, 0, 30, 255]];

/** @param {string} id */
const control = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
/** @type {TreeData} */
const stored = JSON.parse(control("data").textContent ?? "");
const tree = new Tree(stored);
const storage = new MarkStorage(control("data").textContent ?? "", tree.parents.length + 1);
tree.marks = storage.load() ?? tree.marks;
const [scroller, picture] = [control("frame"), control("picture")];
let [holders, sizes] = [tree.holders(stored.shown), tree.sizes()];
/** The basin that was clicked. The selection is its region, in whichever layer is shown.
 * @type {number | undefined} */
let chosen;

/** @param {number} count @param {string} noun */
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
/** @param {number} place Among the marks. */
const markColour = (place) => stored.palette[place % stored.palette.length];
/** @param {number} layer */
const describeLayer = (layer) => `${layer}: ${counted(stored.counts[layer], "region")}`;
const fittingScale = () => Math.min(scroller.offsetWidth / stored.width, scroller.offsetHeight / stored.height);

/** The image's column at each of the frame's, and its rows likewise. Beside the image they are -1. */
function pixelsInView() {
  const [own, all] = [picture.getBoundingClientRect(), scroller.getBoundingClientRect()];
  /** @param {number} length @param {number} start @param {number} extent @param {number} count */
  const along = (length, start, extent, count) =>
    Array.from({ length }, (_, k) => Math.floor(((k + 0.5 - start) / extent) * count)).map((at) => (at >= 0 && at < count ? at : -1));
  return [along(scroller.clientWidth, own.x - all.x, own.width, stored.width), along(scroller.clientHeight, own.y - all.y, own.height, stored.height)];
}

/** Works at the screen's resolution, so borders stay thin and an image's size costs nothing. */
function drawOverlay() {
  const [columns, rows] = pixelsInView();
  const canvas = Object.assign(document.querySelectorAll("canvas")[0], { width: columns.length, height: rows.length });
  if (!canvas.width || !canvas.height) return;
  const image = new ImageData(canvas.width, canvas.height);
  const [selected, hasBorders] = [chosen === undefined ? NaN : holders[chosen], control("borders").checked];
  const inks = new Map([[selected, SELECTED_INK]]);
  [...tree.marks.keys()].forEach((node, place) => inks.set(node, [...markColour(place), 150]));
  let above = columns.map(() => -1);
  rows.forEach((row, y) => {
    const nodes = columns.map((column) => (row < 0 || column < 0 ? -1 : holders[tree.basins[row * stored.width + column]]));
    nodes.forEach((node, x) => {
      const other = x > 0 && nodes[x - 1] !== node ? nodes[x - 1] : above[x];
      const isBorder = other !== node && Math.min(node, other) >= 0;
      const ink = isBorder && (node === selected || other === selected) ? SELECTED_BORDER_INK : isBorder && hasBorders ? BORDER_INK : inks.get(node);
      if (ink) image.data.set(ink, 4 * (y * columns.length + x));
    });
    above = nodes;
  });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
}

/** Keeps the part of the image that is at `x` and `y`, from the frame's corner, there. */
function applyZoom(x = scroller.clientWidth / 2, y = scroller.clientHeight / 2) {
  control("zoom").max = `${Math.max(1, Math.ceil(Math.log2(LARGEST_PIXEL / fittingScale())))}`;
  const scale = fittingScale() * 2 ** control("zoom").valueAsNumber;
  const { scrollLeft, scrollTop, scrollWidth, scrollHeight } = scroller;
  picture.style.width = `${Math.max(1, Math.floor(scale * stored.width))}px`;
  picture.style.height = `${Math.max(1, Math.floor(scale * stored.height))}px`;
  picture.style.imageRendering = scale > 1 ? "pixelated" : "auto";
  scroller.scrollLeft = ((scrollLeft + x) * scroller.scrollWidth) / scrollWidth - x;
  scroller.scrollTop = ((scrollTop + y) * scroller.scrollHeight) / scrollHeight - y;
  drawOverlay();
}

/** One finger scrolls as the browser has it do, which would cancel pointer events, so these are touch events. */
function followPinches() {
  let lastSpread = 0;
  const follow = (/** @type {TouchEvent} */ event) => {
    if (event.touches.length !== 2) return;
    if (event.cancelable) event.preventDefault();
    const [[a, b], corner] = [event.touches, scroller.getBoundingClientRect()];
    const spread = 1 + Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    if (event.type === "touchmove") {
      control("zoom").valueAsNumber += Math.log2(spread / (lastSpread || spread));
      applyZoom((a.clientX + b.clientX) / 2 - corner.x, (a.clientY + b.clientY) / 2 - corner.y);
    }
    lastSpread = spread;
  };
  scroller.addEventListener("touchstart", follow, { passive: false });
  scroller.addEventListener("touchmove", follow, { passive: false });
}

/** @param {number} node */
function describeRegion(node) {
  const parent = node < tree.parents.length ? `Its parent is ${tree.parents[node]}.` : "It is the root.";
  return `Region ${node} of layer ${tree.layerOf(node)}: ${counted(sizes[node], "pixel")}\n${parent}`;
}

/** @param {[number, string]} mark @param {number} place */
function markItem([node, name], place) {
  const [item, swatch, text, button] = ["li", "i", "span", "button"].map((tag) => document.createElement(tag));
  swatch.style.background = `rgb(${markColour(place)})`;
  text.textContent = `${name ? `${name} (${node})` : node}: ${counted(sizes[node], "pixel")}`;
  button.textContent = "Unmark";
  button.onclick = () => {
    tree.marks.delete(node);
    keepMarks();
  };
  item.append(swatch, text, button);
  return item;
}

function refresh() {
  const layer = control("layer").valueAsNumber;
  [holders, sizes] = [tree.holders(layer), tree.sizes()];
  control("layer-name").textContent = describeLayer(layer);
  control("figures").textContent = chosen === undefined ? "Click a region, then step through the layers to see what it merges into." : describeRegion(holders[chosen]);
  control("marking").hidden = chosen === undefined || tree.marks.has(holders[chosen]);
  control("marks").replaceChildren(...[...tree.marks].map(markItem));
  control("keeping").hidden = !tree.marks.size;
  control("flag").textContent = `--mark ${[...tree.marks.keys()]}`;
  drawOverlay();
}

function keepMarks() {
  const isKept = storage.save(tree.marks);
  control("kept").className = isKept ? "faint" : "";
  control("kept").textContent = isKept ? "This browser keeps the marks when the page is closed." : "This browser won't keep the marks, so save them before you leave.";
  refresh();
}

/** @param {number} x @param {number} y From the frame's corner. */
function choose(x, y) {
  const [columns, rows] = pixelsInView();
  const [column, row] = [columns[Math.floor(x)], rows[Math.floor(y)]];
  chosen = column >= 0 && row >= 0 ? tree.basins[row * stored.width + column] : undefined;
  refresh();
}

function saveMarks() {
  // A spreadsheet would run a name that starts like a formula.
  const quoted = (/** @type {string} */ name) => `"${name.replace(/^[=+\-@]/, "'$&").replaceAll('"', '""')}"`;
  const lines = [...tree.marks].map(([node, name]) => `${node},${quoted(name)},${tree.layerOf(node)},${sizes[node]}\n`);
  const href = URL.createObjectURL(new Blob(["node,name,layer,size\n", ...lines]));
  Object.assign(document.createElement("a"), { href, download: "marks.csv" }).click();
}

control("layer").max = `${stored.counts.length - 1}`;
// A mark shows only from its own layer up.
control("layer").value = `${[...tree.marks.keys()].reduce((layer, node) => Math.max(layer, tree.layerOf(node)), stored.shown)}`;
reserveRoom(control("layer-name"), [...stored.counts.keys()].map(describeLayer));
control("layer").oninput = refresh;
control("zoom").oninput = () => applyZoom();
control("borders").oninput = scroller.onscroll = drawOverlay;
control("save").onclick = saveMarks;
control("marking").onsubmit = (event) => {
  event.preventDefault();
  if (chosen !== undefined) tree.marks.set(holders[chosen], control("name").value.trim());
  control("name").value = "";
  keepMarks();
};
scroller.addEventListener("click", ({ clientX, clientY }) => {
  const corner = scroller.getBoundingClientRect();
  choose(clientX - corner.x, clientY - corner.y);
});
scroller.addEventListener("keydown", ({ key }) => key === "Enter" && choose(scroller.clientWidth / 2, scroller.clientHeight / 2));
// Another tab may have the same page open, and neither should write over the other's marks.
window.addEventListener("storage", () => {
  tree.marks = storage.load() ?? tree.marks;
  refresh();
});
followPinches();
ignoreSecondClicks(document.querySelectorAll("aside")[0]);
new ResizeObserver(() => applyZoom()).observe(scroller, { box: "border-box" });
refresh();
