//! A shaded picture of the pieces, as SVG.

use std::collections::HashSet;
use std::fmt::Write;

use super::{PALETTE, escaped, hex};
use crate::geom::polygon::{area_vector, sides};
use crate::geom::{Bounds, Point, Triangle, Vector};
use crate::patches::Parts;
use crate::solid::painting_order;

/// The longer side of the picture, in its own units, to which corners are rounded.
const SIZE: f64 = 4000.0;
const BORDER: f64 = 50.0;

impl Parts<'_> {
    /// A shaded picture.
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
        // The stroke hides the hairline that smoothing leaves between neighbours.
        let mut svg = format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" role="img" stroke-width="4" stroke-linejoin="round"><title>{}</title>"#,
            escaped(title)
        );
        for run in
            painting_order(&triangles).chunk_by(|a, b| shade(a.0.index()) == shade(b.0.index()))
        {
            let outlines: String = run
                .iter()
                .map(|(_, corners)| outline(corners.iter().map(place).collect()))
                .collect();
            if !outlines.is_empty() {
                let colour = shade(run[0].0.index());
                let _ = write!(svg, r#"<path d="{outlines}" fill="{colour}" stroke="{colour}"/>"#);
            }
        }
        svg + "</svg>\n"
    }
}

/// The triangles as they are `seen`, and their colours. A closed surface hides its own back.
fn visible(all: &Parts, seen: &[Point]) -> (Vec<Triangle>, Vec<usize>) {
    let coloured = || {
        all.parts
            .iter()
            .flat_map(|part| part.triangles.iter().map(|corners| (corners, part.colour)))
    };
    let edges: HashSet<(u32, u32)> = coloured().flat_map(|(corners, _)| sides(corners)).collect();
    let is_closed = edges.iter().all(|&(from, to)| edges.contains(&(to, from)));
    let placed =
        coloured().map(|(corners, colour)| (corners.map(|vertex| seen[vertex as usize]), colour));
    placed.filter(|(triangle, _)| !is_closed || area_vector(triangle).z > 0.0).unzip()
}

/// Empty for a fragment that is too small to see.
fn outline(mut corners: Vec<[i64; 2]>) -> String {
    corners.dedup();
    let [[x, y], _, _, ..] = corners[..] else { return String::new() };
    let steps: Vec<String> = corners
        .windows(2)
        .map(|ends| format!("{} {}", ends[1][0] - ends[0][0], ends[1][1] - ends[0][1]))
        .collect();
    format!("M{x} {y}l{}z", steps.join(" "))
}
