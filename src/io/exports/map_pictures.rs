//! Terrain and region quadtrees, drawn from above.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::{PALETTE, escaped, hex};
use crate::geom::Bounds;
use crate::maps::{Class, Rectangle, RegionQuadtree, Terrain};

/// The longer side of a picture, in its own units.
const SIZE: f64 = 4000.0;
/// From the lowest ground to the highest.
const HEIGHT_TINTS: [&str; 8] =
    ["#4f9470", "#74a877", "#9cba80", "#c3ca8c", "#ddcf98", "#d9b98c", "#dcc3ae", "#f1e9e2"];

/// One path for each fill. `unit` is the length in the outlines that [`SIZE`] has one of.
fn svg(
    title: &str,
    [width, height]: [f64; 2],
    unit: f64,
    paths: impl IntoIterator<Item = (String, String, String)>,
) -> String {
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" role="img" stroke="#404040" stroke-width="{}" stroke-linejoin="round"><title>{}</title>"##,
        4.0 * unit,
        escaped(title)
    );
    for (name, fill, outlines) in paths {
        let _ = write!(svg, r#"<path fill="{fill}" d="{outlines}"><title>{name}</title></path>"#);
    }
    svg + "</svg>\n"
}

impl Terrain {
    /// The ground's triangles from above, tinted by height.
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
            (format!("From {}", from as f32), HEIGHT_TINTS[band].into(), outlines)
        });
        svg(title, [size.x, size.y].map(|side| (side * scale).ceil()), 1.0, paths)
    }
}

impl RegionQuadtree<Class> {
    /// Its leaves, coloured by class. A unit of the picture is a pixel.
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
        let paths = outlines
            .into_iter()
            .map(|(class, outlines)| (class.to_string(), hex(colour(class)), outlines));
        let size = self.size().map(|side| side as f64);
        // The lines must not hide a leaf of one pixel.
        svg(title, size, (size[0].max(size[1]) / SIZE).min(0.1), paths)
    }
}
