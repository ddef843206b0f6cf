/** A drag turns the model, and a tap selects a piece.
 * @param {Stage} stage @returns {Gestures} */
function gesturesOn(stage) {
  let panel = 0;
  /** Chosen as a turn begins, and kept until it ends.
   * @type {number[] | null} */
  let pivot = null;
  const inRadii = (/** @type {number[]} */ pixels) => pixels.map((length) => length / reach(stage.box(panel)));

  return {
    start(spot) {
      [panel, pivot] = [stage.locate(spot).panel, null];
    },
    tap(spot) {
      const { x, y } = stage.locate(spot);
      stage.select(panel, { x: Math.floor(x), y: Math.floor(y), width: 1, height: 1 });
    },
    drag(_, travel) {
      const [right, down] = inRadii(travel);
      stage.camera.orbit(right, down, (pivot ??= stage.pivot(panel)));
    },
    pan(travel) {
      const [right, down] = inRadii(travel);
      stage.camera.pan(right, down);
    },
    zoom(factor, spot) {
      const [{ x, y }, box] = [stage.locate(spot), stage.box(panel)];
      stage.camera.magnify(factor, ...inRadii([x - box.x - box.width / 2, y - box.y - box.height / 2]));
    },
  };
}
