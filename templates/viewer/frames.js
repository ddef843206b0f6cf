// The frames of a motion: where each body is, and what the foot of the page says.

const TRACKS = data.bodies.map(({ track }) => track && floats(track.places));

/** Whether a body is the overlap of two parts of an assembly.
 * @param {number} body */
const isOverlap = (body) => (data.bodies[body].track?.owner ?? -1) >= (data.firstOverlap ?? Infinity);

/** A body's place in a frame, or null before it appears. After an assembly's first frame, each has one overlap and its two parts.
 * @param {number} body @param {number} frame */
function placeIn(body, frame) {
  const [{ track }, numbers] = [data.bodies[body], TRACKS[body]];
  if (!track || !numbers) return new DOMMatrix(body ? data.frames[frame].matrix : undefined);
  const shown = data.firstOverlap && frame ? [data.firstOverlap + frame - 1, ...(data.frames[frame].pair ?? [])] : [track.owner];
  if (frame < track.first || !shown.includes(track.owner)) return null;
  const start = Math.min(12 * (frame - track.first), numbers.length - 12);
  return new DOMMatrix([0, 3, 6, 9].flatMap((k) => [...numbers.subarray(start + k, start + k + 3), k === 9 ? 1 : 0]));
}

/** How much a body's colour is washed out, so that the closest pair stands out, or the first of two models.
 * @param {number} body @param {number} frame */
function palenessIn(body, frame) {
  const [{ track }, pair] = [data.bodies[body], data.frames[frame]?.pair];
  if (!track) return 0.4 * body;
  if (data.firstOverlap) return isOverlap(body) ? 0 : 0.45;
  return !pair || pair.includes(track.owner) ? 0 : 0.72;
}

/** As `rounded`, but never past the value, so that a bound stays true.
 * @param {number} value From 0 up. @param {1 | -1} way Up or down. */
function roundedBound(value, way) {
  const nearest = Number(rounded(value));
  return way * nearest >= way * value ? rounded(value) : rounded(nearest + way * lastDigit(value));
}

/** What 1 in the last digit of `rounded(value)` is worth.
 * @param {number} value */
const lastDigit = (value) => 10 ** (Math.floor(Math.log10(value)) - 3);

/** How two models lie, in the words of `query depth`.
 * @param {Frame} frame */
function describeFit({ relation, inner, distance, depth, lowerBound, move }) {
  if (relation === "apart") return `distance ${rounded(distance)}`;
  const verdict = relation === "undecided" ? "undecided whether touching or overlapping" : relation;
  const inside = inner === null ? "" : inner ? ", with the second inside the first" : ", with the first inside the second";
  if (!depth) return verdict + inside;
  const isSettled = depth - lowerBound < lastDigit(depth) / 2;
  const length = isSettled ? rounded(depth) : `between ${roundedBound(lowerBound, -1)} and ${roundedBound(depth, 1)}`;
  const steps = move.map((x) => rounded(Math.round(x / lastDigit(depth)) * lastDigit(depth)));
  return `${verdict}${inside}. The depth is ${length}, and a move of (${steps.join(", ")}) frees the second.`;
}

/** @param {number} frame */
function describeFrame(frame) {
  const { label, pair, distance } = data.frames[frame];
  if (!label) return `Pose ${frame}: ${describeFit(data.frames[frame])}`;
  if (data.firstOverlap) return label;
  const names = pair?.map((owner) => data.owners?.[owner]).join(" and ");
  return `${label}: ${!names ? "no pair is tested" : distance ? `clearance ${rounded(distance)}, between ${names}` : `${names} collide`}`;
}
