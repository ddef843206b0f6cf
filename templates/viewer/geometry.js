/** From no error to the most: grey, yellow and red, which also grow darker. */
const HEAT = [
  [214, 214, 214],
  [250, 200, 60],
  [190, 20, 30],
];

/** From the deepest inside to the farthest outside: blue, grey and red. */
const SIGNED_HEAT = [[20, 70, 190], HEAT[0], HEAT[2]];

/** @param {Layer} layer */
function heatScale(layer) {
  return layer.deviation ? SIGNED_HEAT : HEAT;
}

/** @param {number[][]} scale @param {number} heat From 0 to 255. */
function heatColour(scale, heat) {
  const [low, share] = [Math.floor(heat / 128), (heat % 128) / 127];
  return scale[low].map((level, k) => level + share * (scale[low + 1][k] - level));
}

/** A layer's triangles, either the body's own or its hulls', each with its group. */
class Geometry {
  /** @param {Shape} body @param {Layer} layer @param {boolean} wantsHulls */
  constructor(body, layer, wantsHulls) {
    const groups = wantsHulls ? null : layer.groups;
    this.positions = floats(layer.positions ?? body.positions);
    this.corners = indices(groups ? body.triangles : layer.hulls);
    this.groups = indices(groups ?? layer.owners);
    this.colours = bytes(layer.colours);
    this.heat = layer.heat === null ? null : bytes(layer.heat);
    this.scale = heatScale(layer);
    this.sums = new Float64Array(4 * this.colours.length);
    this.corners.forEach((vertex, corner) => {
      const group = this.groups[Math.floor(corner / 3)];
      for (let k = 0; k < 4; k++) this.sums[4 * group + k] += k < 3 ? this.positions[3 * vertex + k] : 1;
    });
  }

  /** @param {number} corner */
  point(corner) {
    return [...this.positions.subarray(3 * this.corners[corner], 3 * this.corners[corner] + 3)];
  }

  /** The mean of a group's corners. Exploding moves the group by a share of this.
   * @param {number} group */
  centre(group) {
    return [0, 1, 2].map((k) => this.sums[4 * group + k] / this.sums[4 * group + 3]);
  }

  /** For each corner: its position, its group's centre, colour and number. */
  vertices() {
    const { sums } = this;
    const vertices = new Float32Array(10 * this.corners.length);
    this.corners.forEach((vertex, corner) => {
      const group = this.groups[Math.floor(corner / 3)];
      const colour = this.heat ? heatColour(this.scale, this.heat[Math.floor(corner / 3)]) : data.palette[this.colours[group]];
      for (let k = 0; k < 3; k++) {
        vertices[10 * corner + k] = this.positions[3 * vertex + k];
        vertices[10 * corner + 3 + k] = sums[4 * group + k] / sums[4 * group + 3];
        vertices[10 * corner + 6 + k] = colour[k] / 255;
      }
      vertices[10 * corner + 9] = group;
    });
    return vertices;
  }

  /** One group's figures, in the model's units. The volume is of use only for a hull.
   * @param {number} group */
  measure(group) {
    const faces = [...this.groups.keys()].filter((face) => this.groups[face] === group);
    const origin = this.point(3 * faces[0]);
    let [area, volume] = [0, 0];
    for (const face of faces) {
      const [a, b, c] = [0, 1, 2].map((k) => minus(this.point(3 * face + k), origin));
      const normal = cross(minus(b, a), minus(c, a));
      area += Math.hypot(...normal) / 2;
      volume += dot(normal, a) / 6;
    }
    const vertices = new Set(faces.flatMap((face) => [...this.corners.subarray(3 * face, 3 * face + 3)]));
    // Less than this is the rounding of the positions.
    if (volume < 1e-7 * area) volume = 0;
    return { faces: faces.length, vertices: vertices.size, area: area * data.unit ** 2, volume: volume * data.unit ** 3 };
  }
}

/** @param {number[]} a @param {number[]} b */
function minus(a, b) {
  return a.map((x, k) => x - b[k]);
}

/** @param {number[]} a @param {number[]} b */
function dot(a, b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/** @param {DOMMatrix} matrix @param {number[]} point */
function transformed(matrix, [x, y, z]) {
  const moved = matrix.transformPoint({ x, y, z });
  return [moved.x, moved.y, moved.z];
}

/** @param {number[]} a @param {number[]} b */
function cross(a, b) {
  return [1, 2, 3].map((k) => a[k % 3] * b[(k + 1) % 3] - a[(k + 1) % 3] * b[k % 3]);
}
