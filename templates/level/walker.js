// Pictures are drawn in the level's own frame: east, north and up from the centre of its box, in
// units of its diagonal.

const DIAGONAL = Math.hypot(...moved(level.high, level.low, -1));
const CENTRE = level.low.map((x, k) => (x + level.high[k]) / 2);
const [EAST, UP] = [1, 0].map((step) => {
  const axis = ("xyz".indexOf(level.up.slice(-1)) + step) % 3;
  return [0, 1, 2].map((k) => (k !== axis ? 0 : level.up.startsWith("-") ? -1 : 1));
});
const FRAME = [EAST, outer(UP, EAST), UP];

/** @param {number[]} point */
const framed = (point) => FRAME.map((axis) => inner(axis, moved(point, CENTRE, -1)) / DIAGONAL);
/** @param {number[]} place */
const unframed = (place) => FRAME.reduce((point, axis, k) => moved(point, axis, place[k] * DIAGONAL), CENTRE);

const HALF_SIZE = framed(level.high).map(Math.abs);
/** In degrees. The plan leans, so that walls and portals have an area. */
const PLAN_TILT = 25;
const NEAREST = 1e-4;

/** The eye, and the two cameras. */
class Walker {
  eye = level.eye;
  /** In degrees: from north toward east, and above the horizon. */
  heading = 0;
  pitch = 0;
  zoom = 1;
  /** Of the plan, in pixels. */
  shift = [0, 0];
  /** The zoom of the eye's own view. */
  focalLength = 1;

  constructor() {
    const [east, north, up] = FRAME.map((axis) => inner(axis, level.gaze));
    this.heading = (Math.atan2(east, north) * 180) / Math.PI;
    this.pitch = (Math.atan2(up, Math.hypot(east, north)) * 180) / Math.PI;
  }

  /** To pixels from the middle of the plan, right and down, and to a depth within 1.
   * @param {DOMRect} box */
  toPlan(box) {
    const lean = (PLAN_TILT * Math.PI) / 180;
    const tall = HALF_SIZE[1] * Math.cos(lean) + HALF_SIZE[2] * Math.sin(lean);
    const size = 0.45 * this.zoom * Math.min(box.width / HALF_SIZE[0], box.height / tall);
    return new DOMMatrix().translate(this.shift[0], this.shift[1]).scale(size, -size, -1).rotateAxisAngle(1, 0, 0, -PLAN_TILT);
  }

  /** To the clip space of the eye's own view, whose longer side spans a right angle before any zoom.
   * @param {DOMRect} box */
  toSight(box) {
    const [[x, y, z], longer] = [framed(this.eye), this.focalLength * Math.max(box.width, box.height)];
    const lens = new DOMMatrix([longer / box.width, 0, 0, 0, 0, longer / box.height, 0, 0, 0, 0, -1, -1, 0, 0, -2 * NEAREST, 0]);
    return lens.rotateAxisAngle(1, 0, 0, -90 - this.pitch).rotateAxisAngle(0, 0, 1, this.heading).translate(-x, -y, -z);
  }

  /** Puts the eye at a pixel of the plan, and keeps its height.
   * @param {DOMRect} box @param {{x: number, y: number}} pointer */
  place(box, { x, y }) {
    const [toPlan, height] = [this.toPlan(box), framed(this.eye)[2]];
    const origin = toPlan.transformPoint({ x: 0, y: 0, z: height });
    this.goTo([(x - box.x - box.width / 2 - origin.x) / toPlan.m11, (y - box.y - box.height / 2 - origin.y) / toPlan.m22, height]);
  }

  /** A step is a quarter of the level's height, or less in a tall one.
   * @param {number} ahead @param {number} right */
  walk(ahead, right) {
    const [angle, step] = [(this.heading * Math.PI) / 180, Math.min(HALF_SIZE[2] / 2, 0.01)];
    const [sin, cos] = [Math.sin(angle), Math.cos(angle)];
    this.goTo(moved(framed(this.eye), [ahead * sin + right * cos, ahead * cos - right * sin, 0], step));
  }

  /** Rounded, so that the coordinates that the page shows are short and are the eye's own.
   * @param {number[]} place */
  goTo(place) {
    const digits = Math.min(Math.max(Math.ceil(4 - Math.log10(DIAGONAL / this.zoom)), 0), 100);
    this.eye = unframed(place).map((x) => Number(x.toFixed(digits)));
  }

  /** @param {number} right @param {number} up In degrees. */
  turn(right, up) {
    this.heading += right;
    this.pitch = Math.min(Math.max(this.pitch + up, -90), 90);
  }

  /** @param {number} factor */
  magnifySight(factor) {
    this.focalLength = Math.min(Math.max(this.focalLength * factor, 0.5), 20);
  }

  /** What is at `pixel`, from the middle of the plan, stays there.
   * @param {number} factor @param {number[]} pixel */
  magnify(factor, pixel) {
    const zoom = Math.min(Math.max(this.zoom * factor, 0.25), 1000);
    this.shift = moved(pixel, moved(this.shift, pixel, -1), zoom / this.zoom);
    this.zoom = zoom;
  }
}
