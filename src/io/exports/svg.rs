//! Pictures of parts, of terrain and of region quadtrees, as SVG.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;
use std::iter::repeat;

use super::{PALETTE, hex};
use crate::geom::polygon::{area_vector, sides};
use crate::geom::{Bounds, Point, Triangle, Vector};
use crate::io::xml::writer::{Xml, xml};
use crate::maps::{Class, Rectangle, RegionQuadtree, Terrain};
use crate::patches::Parts;
use crate::solid::painting_order;

/// The longer side of a picture, in its own units, to which corners are rounded.
const SIZE: f64 = 4000.0;
const BORDER: f64 = 50.0;
const LINE_WIDTH: f64 = 4.0;
const MAP_LINES: &str = "#404040";
/// The colours of a terrain, from the lowest ground to the highest.
const HEIGHT_TINTS: [&str; 8] =
    ["#4f9470", "#74a877", "#9cba80", "#c3ca8c", "#ddcf98", "#d9b98c", "#dcc3ae", "#f1e9e2"];

fn root([width, height]: [f64; 2]) -> Xml {
    let view = format!("0 0 {width} {height}");
    xml! { svg, xmlns: "http://www.w3.org/2000/svg", viewBox: view, role: "img" }
}

fn document(root: Xml, line_width: f64, title: &str, paths: Vec<Xml>) -> String {
    let root = root.with("stroke-width", &line_width).with("stroke-linejoin", &"round");
    format!("{}\n", root.holding([titled(title)].into_iter().chain(paths)))
}

fn titled(title: &str) -> Xml {
    Xml::element("title").holding([Xml::text(title)])
}

impl Parts<'_> {
    /// Draws a shaded picture of the parts.
    pub fn to_svg(&self, title: &str) -> String {
        let view = self.bounds().viewpoint();
        let centre = self.bounds().centre();
        let seen: Vec<Point> =
            self.positions.iter().map(|p| Point::from(view * (p - centre))).collect();
        let frame = Bounds::around(seen.iter().copied());
        let scale = (SIZE - 2.0 * BORDER) / frame.size().xy().max().max(f64::MIN_POSITIVE);
        let [width, height] = [0, 1].map(|k| (frame.size()[k] * scale + 2.0 * BORDER).ceil());

        let (triangles, colours) = visible(self, &seen);
        let shade = |source: usize| {
            let normal = area_vector(&triangles[source]).try_normalize(0.0).unwrap_or_default();
            let light = 0.5
                + 0.5 * (normal * normal.z.signum()).dot(&Vector::new(-0.36, 0.48, 0.8)).max(0.0);
            hex(PALETTE[colours[source]].map(|level| (f64::from(level) * light) as u8))
        };
        let place = |p: &Point| {
            [p.x - frame.min.x, frame.max.y - p.y]
                .map(|length| (length * scale + BORDER).round() as i64)
        };
        let order = painting_order(&triangles);
        let paths =
            order.chunk_by(|a, b| shade(a.0.index()) == shade(b.0.index())).filter_map(|run| {
                let outlines =
                    run.iter().map(|(_, ring)| outline(ring.iter().map(place).collect()));
                let (outlines, colour) = (String::from_iter(outlines), shade(run[0].0.index()));
                // The stroke hides the hairline that smoothing leaves between neighbours.
                (!outlines.is_empty())
                    .then(|| xml! { path, d: outlines, fill: colour, stroke: colour })
            });
        document(root([width, height]), LINE_WIDTH, title, paths.collect())
    }
}

/// Lists the triangles as they are `seen`, and their colours. A closed surface omits its back.
fn visible(all: &Parts, seen: &[Point]) -> (Vec<Triangle>, Vec<usize>) {
    let coloured = all.parts.iter().flat_map(|part| part.triangles.iter().zip(repeat(part.colour)));
    let edges: HashSet<(u32, u32)> =
        coloured.clone().flat_map(|(corners, _)| sides(corners)).collect();
    let is_closed = edges.iter().all(|&(from, to)| edges.contains(&(to, from)));
    let placed =
        coloured.map(|(corners, colour)| (corners.map(|vertex| seen[vertex as usize]), colour));
    placed.filter(|(triangle, _)| !is_closed || area_vector(triangle).z > 0.0).unzip()
}

/// Writes a polygon as path data. The text is empty if the polygon is too small to see.
fn outline(mut corners: Vec<[i64; 2]>) -> String {
    corners.dedup();
    let [[x, y], _, _, ..] = corners[..] else { return String::new() };
    let steps: Vec<String> = corners
        .windows(2)
        .map(|ends| format!("{} {}", ends[1][0] - ends[0][0], ends[1][1] - ends[0][1]))
        .collect();
    format!("M{x} {y}l{}z", steps.join(" "))
}

impl Terrain {
    /// Draws the ground's triangles from above, tinted by height.
    pub fn to_svg(&self, title: &str) -> String {
        let corners = |triangle: &[u32; 3]| triangle.map(|at| self.positions[at as usize]);
        let ground = || self.triangles.iter().take(self.ground_triangles).map(corners);
        let bounds = Bounds::around(ground().flatten());
        let (size, bands) = (bounds.size(), HEIGHT_TINTS.len());
        let (scale, band_height) = (SIZE / size.xy().max(), size.z / bands as f64);
        let mut outlines = vec![String::new(); bands];
        for triangle in ground() {
            let height = triangle.iter().map(|p| p.z - bounds.min.z).sum::<f64>() / 3.0;
            let [[ax, ay], [bx, by], [cx, cy]] = triangle
                .map(|p| [p.x - bounds.min.x, bounds.max.y - p.y].map(|x| (x * scale).round()));
            let band = ((height / band_height) as usize).min(bands - 1);
            let _ = write!(outlines[band], "M{ax} {ay} {bx} {by} {cx} {cy}z");
        }
        let paths = outlines.into_iter().enumerate().map(|(band, outlines)| {
            let from = bounds.min.z + band as f64 * band_height;
            let path = xml! { path, fill: HEIGHT_TINTS[band], d: outlines };
            path.holding([titled(&format!("From {}", from as f32))])
        });
        let root = root([size.x, size.y].map(|side| (side * scale).ceil()));
        document(root.with("stroke", &MAP_LINES), LINE_WIDTH, title, paths.collect())
    }
}

impl RegionQuadtree<Class> {
    /// Draws the leaves, coloured by class. One unit of the picture is one pixel of the map.
    pub fn to_svg(&self, title: &str) -> String {
        let mut outlines: BTreeMap<Class, String> = BTreeMap::new();
        for (Rectangle { columns, rows }, class) in self.leaves() {
            let (x, y, width, height) = (columns.start, rows.start, columns.len(), rows.len());
            let _ =
                write!(outlines.entry(class).or_default(), "M{x} {y}h{width}v{height}h-{width}z");
        }
        let colour = |class| match class {
            Class::Number(_) => {
                PALETTE[self.classes().partition_point(|it| it.0 < class) % PALETTE.len()]
            }
            Class::Colour(colour) => colour,
            Class::Free => [0xff; 3],
            Class::Occupied => [0; 3],
            Class::Unknown => [0xcd; 3],
        };
        let paths = outlines.into_iter().map(|(class, outlines)| {
            let path = xml! { path, fill: hex(colour(class)), d: outlines };
            path.holding([titled(&class.to_string())])
        });
        let size = self.size().map(|side| side as f64);
        // The lines must not hide a leaf of one pixel.
        let line_width = LINE_WIDTH * (size[0].max(size[1]) / SIZE).min(0.1);
        document(root(size).with("stroke", &MAP_LINES), line_width, title, paths.collect())
    }
}
