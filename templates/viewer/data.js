// What the page holds, as `view/viewer.rs` writes it. Arrays of numbers are in base64. Lengths
// are in units of `unit`, and each body is centred on its own origin.

/**
 * @typedef {object} Layer A partition of one body: a level of its hierarchy, or its pieces.
 * @property {string} noun What one group is called.
 * @property {string} colours A place in the palette for each group.
 * @property {string | null} groups The group of each face. Solid cells have none.
 * @property {string | null} positions The hulls' vertices, if they are not the body's.
 * @property {string} hulls The hulls' triangles.
 * @property {string} owners The group of each of those.
 * @property {string | null} heat The error of each of those, from 0 to 255, to show in place of its colour.
 * @property {{faces: number, vertices: number, error: string}[]} [figures] With heat, those of each hull before it was cut up.
 * @property {string} [most] With heat, the error that 255 stands for.
 * @property {{point: string, hull?: number} | null} [worst] With heat, the farthest point from the solid.
 * @property {string} [deviation] If the layer is a cloud of points, their summary. Its heat is then signed.
 * @property {number} [number] Which layer of a partition tree it is.
 * @property {number[]} [nodes] Each group's node in that tree.
 *
 * @typedef {object} Marks Places of one kind on a body.
 * @property {string} kind "reflex edges", or a kind of defect.
 * @property {number} count
 * @property {number} corners The vertices in a place: 1 for a vertex, 2 for an edge, 3 for a face.
 * @property {string} vertices
 *
 * @typedef {object} Track How one of many bodies moves.
 * @property {number} twin The first body of the same model, which alone comes with its geometry.
 * @property {number} owner The link, or the body of the scene, that it is a shape of.
 * @property {number} first The frame in which it appears.
 * @property {string} places Three axes and an origin for each frame from then. It stays at the last.
 *
 * @typedef {object} Shape
 * @property {Track} [track]
 * @property {string} name
 * @property {string} positions
 * @property {string} triangles
 * @property {Marks} reflex
 * @property {Marks[]} defects Only the kinds that it has.
 *
 * @typedef {object} Frame
 * @property {number[]} [matrix] B's place, column by column, if there are two models.
 * @property {string} [label] With tracks, the file's row or frame, or the rows that it lies between.
 * @property {number[] | null} [pair] With tracks, the closest two owners, unless no pair is tested.
 * @property {number[][]} points The closest points or, where the bodies overlap, those that the freeing move brings together.
 * @property {number[]} faces The face of each of those.
 * @property {number} distance In the model's own units.
 * @property {number} depth The length of that move, or else 0.
 * @property {number[]} move Its three components.
 * @property {number} lowerBound No shorter move frees the second model.
 * @property {"apart" | "touching" | "overlapping" | "undecided"} relation Of two models.
 * @property {number | null} inner Which of the two lies wholly inside the other.
 *
 * @typedef {object} Data
 * @property {number} unit
 * @property {number[]} centre
 * @property {number} radius
 * @property {number[]} view The first rotation, column by column.
 * @property {string | null} up The axis that the user wants up, such as "z" or "-y".
 * @property {number[][]} palette
 * @property {Shape[]} bodies
 * @property {string[]} [owners] Their names, if the bodies have tracks.
 * @property {{name: string, layers: Layer[][]}[]} panels Each has layers for each body.
 * @property {Frame[]} frames
 * @property {number | null} [firstOverlap] For an assembly: the owners from this one on are its overlaps.
 * @property {number | null} [framesPerRow] For a robot: every so many frames, one is a row of its table.
 */

/** @type {Data} */
const data = JSON.parse(document.getElementById("data")?.textContent ?? "");
data.bodies.forEach(({ track }, body) => {
  if (!track) return;
  const { layers } = data.panels[0];
  data.bodies[body] = { ...data.bodies[track.twin], ...data.bodies[body] };
  layers[body] = [{ ...layers[track.twin][0], ...layers[body][0] }];
});
