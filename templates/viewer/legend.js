/** @type {Pen} */
const REFLEX_PEN = { kind: "reflex edges", ink: [0, 0, 0], radius: 0.7, hiddenOpacity: 0 };

/** For each kind that `Mesh::inspect` finds: its name for one, and its colour.
 * @type {Record<string, [string, number[]]>} */
const DEFECT_KINDS = {
  "boundary edges": ["boundary edge", [230, 0, 30]],
  "non manifold edges": ["non-manifold edge", [0, 60, 255]],
  "miswound edges": ["miswound edge", [130, 70, 10]],
  "pinched vertices": ["pinched vertex", [235, 0, 220]],
  "duplicate faces": ["duplicate face", [0, 150, 40]],
  "double sided faces": ["double-sided face", [0, 200, 220]],
  "zero area triangles": ["zero-area triangle", [140, 200, 0]],
  "self intersecting faces": ["self-intersecting face", [245, 160, 0]],
  "flipped faces": ["flipped face", [110, 30, 170]],
};

/** Lists the kinds of defect that the bodies have, each with its colour, count and switch.
 * @param {HTMLElement} list @returns {() => Pen[]} The kinds that are on. The rarest is last, so that it is not buried. */
function buildLegend(list) {
  const rows = Object.entries(DEFECT_KINDS).flatMap(([kind, [singular, colour]]) => {
    const found = data.bodies.map((body) => body.defects.find((marks) => marks.kind === kind));
    const [counts, corners] = [found.map((marks) => marks?.count ?? 0), found.find(Boolean)?.corners];
    if (!corners) return [];
    const label = list.appendChild(document.createElement("label"));
    const toggle = Object.assign(document.createElement("input"), { type: "checkbox", checked: true });
    const swatch = document.createElement("i");
    swatch.style.background = `rgb(${colour})`;
    const noun = counts.join() === "1" ? singular : singular.replace(/ex$/, "ice") + "s";
    label.append(toggle, swatch, `${summed(counts)} ${noun}`);
    // A face with no area may be as small as a vertex.
    const radius = corners === 1 ? 3.5 : corners === 2 || kind === "zero area triangles" ? 1.8 : 0.9;
    const pen = { kind, ink: colour.map((x) => x / 255), radius, hiddenOpacity: corners === 3 ? 0.2 : 0.45 };
    return [{ toggle, pen, total: counts.reduce((sum, count) => sum + count) }];
  });
  list.appendChild(Object.assign(document.createElement("p"), { className: "faint", textContent: "Faint marks are behind the surface." }));
  rows.sort((a, b) => b.total - a.total);
  return () => rows.filter((row) => row.toggle.checked).map((row) => row.pen);
}

/** The scale of the colours that stand for error, and the key to the ring.
 * @param {Layer} layer */
function colourBar(layer) {
  const [key, bar] = [document.createElement("span"), document.createElement("i")];
  key.className = "scale";
  bar.style.background = `linear-gradient(to right, ${heatScale(layer).map((colour) => `rgb(${colour})`)})`;
  key.append(layer.deviation ? `−${layer.most} inside ` : "0 ", bar, ` ${layer.most}, ringed`);
  return key;
}
