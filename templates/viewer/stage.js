/**
 * @typedef {object} Pen How one kind of mark is drawn.
 * @property {string} kind
 * @property {number[]} ink Red, green and blue, up to 1.
 * @property {number} radius In pixels.
 * @property {number} hiddenOpacity
 *
 * @typedef {object} Settings
 * @property {boolean} hulls
 * @property {number} explode
 * @property {number} level
 * @property {number} pose
 * @property {number} paleness
 * @property {Pen[]} pens The last is on top.
 */

/** The last stop of the Level slider, which is the pieces. */
const DEEPEST = Math.max(...data.panels.flatMap((panel) => panel.layers.map((layers) => layers.length - 1)));
/** How many pixels inside its panel a selected point is brought back. */
const SELECTION_MARGIN = 24;

/** @param {number} value */
const rounded = (value) => Number(value.toPrecision(4)).toString();
/** @param {number[]} counts One for each body. */
const summed = (counts) => (data.owners ? [counts.reduce((sum, count) => sum + count)] : counts).map((count) => count.toLocaleString("en")).join(" + ");

/** The panels, and what is shown and selected in them. */
class Stage {
  /** @type {Painter | null} */
  painter = null;
  /** @type {{panel: number, body: number, group: number, point: number[], figures: string} | null} */
  selection = null;
  /** @type {Store<Anchors>} */
  anchors = new Store();

  /** @param {HTMLElement} grid @param {Camera} camera @param {() => Settings} settings */
  constructor(grid, camera, settings) {
    this.grid = grid;
    this.camera = camera;
    this.settings = settings;
    this.panes = data.panels.map(({ layers }) => {
      const pane = grid.appendChild(document.createElement("div"));
      pane.className = "panel";
      pane.innerHTML = "<p><strong></strong> <span class='faint'></span></p><svg></svg>";
      const [name, count, overlay] = pane.querySelectorAll("strong, span, svg");
      if (layers[0][0].most) count.after(colourBar(layers[0][0]));
      return { name, count, overlay };
    });
  }

  /** A panel's picture, which leaves out its caption.
   * @param {number} panel @returns {Box} */
  box(panel) {
    const [own, all] = [this.panes[panel].overlay.getBoundingClientRect(), this.grid.getBoundingClientRect()];
    const [x, y, width, height] = [own.x - all.x, own.y - all.y, own.width, own.height].map(Math.floor);
    return { x, y, width: Math.max(width, 1), height: Math.max(height, 1) };
  }

  /** The panel at a point of the window, and the point on the canvas.
   * @param {{x: number, y: number}} point */
  locate(point) {
    const all = this.grid.getBoundingClientRect();
    const [x, y] = [point.x - all.x, point.y - all.y];
    const panel = this.panes.map((_, k) => this.box(k)).findIndex((box) => x <= box.x + box.width + 1 && y <= box.y + box.height + 1);
    return { panel: Math.max(panel, 0), x, y };
  }

  /** One body as a panel shows it. A shallow hierarchy waits at its lowest level.
   * @param {number} panel @param {number} body */
  shown(panel, body) {
    const [{ level, hulls, explode, pose }, shape, layers] = [this.settings(), data.bodies[body], data.panels[panel].layers[body]];
    const depth = level === DEEPEST ? layers.length - 1 : Math.max(0, Math.min(level, layers.length - 2));
    const [layer, key] = [layers[depth], `${panel} ${body} ${depth} ${hulls}`];
    const rest = placeIn(body, pose) ?? new DOMMatrix();
    // The bodies move apart too, or their pieces would fly into each other.
    const place = new DOMMatrix().translate(explode * rest.m41, explode * rest.m42, explode * rest.m43).multiply(rest);
    const geometry = () => new Geometry(shape, layer, hulls);
    const anchors = explode ? this.anchors.get(key, () => new Anchors(shape, layer, geometry())) : null;
    return { shape, layer, key, rest, place, geometry, anchors };
  }

  draw() {
    const { painter, grid, panes } = this;
    const { clientWidth: width, clientHeight: height } = grid;
    const side = (/** @type {number} */ columns) => Math.min(width / columns, height / Math.ceil(panes.length / columns));
    const columns = panes.map((_, k) => k + 1).reduce((best, next) => (side(next) > side(best) ? next : best));
    grid.style.gridTemplateColumns = `repeat(${columns}, minmax(0, 1fr))`;
    panes.forEach((_, panel) => this.caption(panel));
    panes.forEach((_, panel) => this.drawClosestPoints(panel));
    panes.forEach((_, panel) => this.drawWorstPlaces(panel));
    if (painter && width && height) {
      const hasMarks = this.settings().pens.length > 0;
      painter.resize(width, height);
      if (hasMarks) painter.startSurvey();
      if (hasMarks) panes.forEach((_, panel) => this.drawFaces(painter, panel));
      painter.startFaces();
      panes.forEach((_, panel) => this.drawFaces(painter, panel));
      if (hasMarks) painter.startMarks();
      if (hasMarks) panes.forEach((_, panel) => this.drawMarks(painter, panel));
      painter.finish();
    }
    this.anchors.sweep();
  }

  /** @param {number} panel */
  caption(panel) {
    const layers = data.bodies.map((_, body) => this.shown(panel, body).layer);
    const sizes = layers.map((layer) => atob(layer.colours).length);
    this.panes[panel].name.textContent = data.panels[panel].name;
    this.panes[panel].count.textContent = `${summed(sizes)} ${layers[0].noun}${sizes.join() === "1" ? "" : "s"}`;
    if (data.firstOverlap) this.panes[panel].count.textContent = `${data.firstOverlap.toLocaleString("en")} parts`;
    if (layers[0].nodes) this.panes[panel].count.textContent += ` in layer ${layers.map((layer) => layer.number).join(" + ")}`;
  }

  /** @param {number} panel */
  drawClosestPoints(panel) {
    const { explode, pose } = this.settings();
    const frame = data.frames[pose];
    if (!frame?.points.length) return this.panes[panel].overlay.replaceChildren();
    const toScreen = this.camera.toScreen({ ...this.box(panel), x: 0, y: 0 }, explode);
    const [a, b] = frame.points.map((point, body) => {
      const { rest, place, anchors } = this.shown(panel, body);
      const own = transformed(rest.inverse(), point);
      return transformed(toScreen.multiply(place), anchors?.exploded(own, frame.faces[body], explode) ?? own).slice(0, 2);
    });
    // A dot would hide a small overlap.
    if (data.firstOverlap) return void (this.panes[panel].overlay.innerHTML = `<circle class="worst" cx="${a[0]}" cy="${a[1]}" r="14"/>`);
    const [dotA, dotB] = [a, b].map(([x, y]) => `<circle cx="${x}" cy="${y}" r="4"/>`);
    const turn = (Math.atan2(a[1] - b[1], a[0] - b[0]) * 180) / Math.PI;
    const arrowhead = `<path class="arrowhead" d="M0 0L-11 -5V5Z" transform="translate(${a}) rotate(${turn})"/>`;
    this.panes[panel].overlay.innerHTML = `<path d="M${a}L${b}"/>` + (frame.depth ? arrowhead : dotA) + dotB;
  }

  /** Rings each body's point of greatest error, unless the hulls have been pulled away from it.
   * @param {number} panel */
  drawWorstPlaces(panel) {
    if (this.settings().explode) return;
    const toScreen = this.camera.toScreen({ ...this.box(panel), x: 0, y: 0 }, 0);
    for (const body of data.bodies.keys()) {
      const { layer, place } = this.shown(panel, body);
      if (!layer.worst) continue;
      const [x, y] = transformed(toScreen.multiply(place), [...floats(layer.worst.point)]);
      const title = `<title>${layer.deviation ? "The farthest point" : `The greatest error, on hull ${layer.worst.hull}`}</title>`;
      this.panes[panel].overlay.insertAdjacentHTML("beforeend", `<circle class="worst" cx="${x}" cy="${y}" r="9">${title}</circle>`);
    }
  }

  /** Readies the painter for each body of a panel in turn.
   * @param {Painter} painter @param {number} panel */
  *bodies(painter, panel) {
    const [box, { explode, pose }] = [this.box(panel), this.settings()];
    painter.enter(box, this.camera.size(box));
    for (const body of data.bodies.keys()) {
      if (!placeIn(body, pose)) continue;
      const shown = this.shown(panel, body);
      painter.set({ toScreen: this.camera.toScreen(box, explode).multiply(shown.place), explode, body });
      yield { body, ...shown };
    }
  }

  /** @param {Painter} painter @param {number} panel */
  drawFaces(painter, panel) {
    const selection = this.selection?.panel === panel ? this.selection : null;
    let isOverParts = false;
    for (const { body, key, geometry } of this.bodies(painter, panel)) {
      // Overlaps lie inside the parts, so they are drawn through them.
      if (!isOverParts && (isOverParts = isOverlap(body))) painter.forgetDepths();
      painter.set({
        selected: selection?.body === body ? selection.group : -1,
        paleness: Math.max(this.settings().paleness, selection ? 0.8 : palenessIn(body, this.settings().pose)),
      });
      painter.drawFaces(key, () => geometry().vertices());
    }
  }

  /** @param {Painter} painter @param {number} panel */
  drawMarks(painter, panel) {
    this.settings().pens.forEach(({ kind, ...pen }, rank) => {
      for (const { body, shape, key, anchors } of this.bodies(painter, panel)) {
        const marks = [shape.reflex, ...shape.defects].find((marks) => marks.kind === kind);
        if (!marks?.count) continue;
        painter.set({ ...pen, rank });
        painter.drawSegments(`${anchors ? key : body} ${kind}`, () => anchors?.segments(marks) ?? restingSegments(shape, marks));
      }
    });
  }

  /** What a panel shows nearest to the middle of a box.
   * @param {number} panel @param {Box} box */
  hit(panel, box) {
    if (!this.painter) return null;
    this.painter.startSurvey();
    this.drawFaces(this.painter, panel);
    return this.painter.nearestHit(box);
  }

  /** What to turn about, as `Camera.orbit` takes it: in a close view, the surface in the middle.
   * @param {number} panel */
  pivot(panel) {
    const box = this.box(panel);
    const hit = this.camera.seesMost() ? null : this.hit(panel, box);
    if (!hit) return [0, 0, 0];
    const point = transformed(this.camera.toScreen(box, 0).inverse(), hit.seen);
    return minus(point, data.centre).map((x) => x / data.radius);
  }

  /** Selects the group nearest to the middle of a box, or nothing if the box is empty.
   * @param {number} panel @param {Box} box */
  select(panel, box) {
    const hit = this.hit(panel, box);
    this.selection = null;
    if (!hit) return;
    const { body, group } = hit;
    const { shape, layer } = this.shown(panel, body);
    const [patch, hull] = [false, true].map((wantsHulls) => new Geometry(shape, layer, wantsHulls).measure(group));
    const own = layer.figures?.[group];
    const [faces, vertices] = [own?.faces ?? patch.faces, own?.vertices ?? hull.vertices];
    const figures = [
      shape.track ? shape.name : `${shape.name}, ${layer.noun} ${layer.nodes?.[group] ?? group}`,
      `${faces} ${faces === 1 ? "face" : "faces"}, area ${rounded(patch.area)}`,
      `Hull: ${vertices} vertices, volume ${rounded(hull.volume)}${own ? `, error at most ${own.error}` : ""}`,
    ];
    const point = transformed(this.camera.toScreen(this.box(panel), 0).inverse(), hit.seen);
    this.selection = { panel, body, group, point, figures: `${layer.deviation ?? figures.join(".\n")}.` };
  }

  /** Pans, if the figures have taken so much of the picture that the selected point is out of it. */
  revealSelection() {
    if (!this.selection) return;
    const box = this.box(this.selection.panel);
    const y = transformed(this.camera.toScreen(box, 0), this.selection.point)[1] - box.y;
    const margin = Math.min(SELECTION_MARGIN, box.height / 2);
    if (y < 0 || y > box.height) this.camera.pan(0, ((y < 0 ? margin : box.height - margin) - y) / reach(box));
  }
}
