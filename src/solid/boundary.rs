//! The surface between a tree's solid and empty leaves, as a closed mesh.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use super::exact::Vertex;
use super::fill::fill;
use super::flats::Flats;
use super::outlines::Outlines;
use super::polygon::{BACK, FRONT, Polygon};
use super::tree::Tree;
use crate::geom::polygon::sides;
use crate::geom::{Bounds, BoxTree, Point, triangle};
use crate::mesh::{Groups, Mesh, Soup};

struct BoundaryPolygon {
    polygon: Polygon,
    corners: Vec<Point>,
    is_reversed: bool,
}

/// The surface of `tree`, which must be made of the planes of the `operands`. Faces within `reach` of one
/// plane are merged, or cancel.
pub(super) fn surface(tree: &Tree, operands: [&Mesh; 2], reach: f64) -> Soup {
    let mut outlines = outlines(tree, operands, reach);
    outlines.simplify(reach);
    let triangles = outlines.gather(fill);
    let mut soup = Soup::default();
    soup.positions = outlines.positions;
    for corners in without_thin_shells(&soup.positions, triangles, reach) {
        soup.add_polygon(corners);
    }
    soup
}

fn outlines(tree: &Tree, operands: [&Mesh; 2], reach: f64) -> Outlines {
    let facets = tree.map_borders(|border| {
        let is_solid = border.leaves.map(|leaf| tree.is_solid[leaf]);
        (is_solid[FRONT] != is_solid[BACK]).then(|| BoundaryPolygon {
            corners: border.polygon.ring.iter().map(|corner| corner.vertex.rounded()).collect(),
            polygon: border.polygon,
            is_reversed: is_solid[FRONT],
        })
    });
    let bits = |p: &Point| [p.x, p.y, p.z].map(|x| (x + 0.0).to_bits());
    let vertices: Vec<(&Vertex, Point)> = facets
        .iter()
        .flat_map(|facet| {
            facet.polygon.ring.iter().zip(&facet.corners).map(|(corner, &at)| (&*corner.vertex, at))
        })
        .collect();
    let boxes = BoxTree::new(vertices.iter().map(|&(_, at)| Bounds::around([at])));
    let slack = 1e-12 * tree.bounds.largest_coordinate();
    let rings: Vec<Vec<Point>> =
        facets.par_iter().map(|facet| facet.stitched(&vertices, &boxes, slack)).collect();

    // The operands' own vertices come first, so that they are the ones that stay.
    let mut unlisted: HashSet<_> = vertices.iter().map(|(_, at)| bits(at)).collect();
    let own = operands.into_iter().flat_map(|mesh| mesh.positions());
    let all = own.chain(vertices.iter().map(|(_, at)| at));
    let positions: Vec<Point> = all.filter(|p| unlisted.remove(&bits(p))).copied().collect();
    let numbers: HashMap<_, u32> = positions.iter().map(bits).zip(0..).collect();
    let mut flats = Flats::new(operands, reach);
    let number = |(ring, facet): (&Vec<Point>, &BoundaryPolygon)| {
        let flat = flats.number_of(&facet.polygon.support, &facet.corners);
        (flat, ring.iter().map(|p| numbers[&bits(p)]).collect())
    };
    let polygons: Vec<_> = rings.iter().zip(&facets).map(number).collect();
    Outlines::new(positions, flats.planes, &polygons)
}

/// Drops the shells that are thinner than `reach`, as between two curved, flush surfaces.
fn without_thin_shells(
    positions: &[Point],
    mut triangles: Vec<[u32; 3]>,
    reach: f64,
) -> Vec<[u32; 3]> {
    let mut components = Groups::new(positions.len());
    triangles.iter().for_each(|&[a, b, c]| [b, c].into_iter().for_each(|v| components.join(a, v)));
    let (mut volumes, mut areas) = (vec![0.0; positions.len()], vec![0.0; positions.len()]);
    for corners in &triangles {
        let component = components.leader(corners[0]) as usize;
        let corners = corners.map(|vertex| positions[vertex as usize]);
        let [a, b, c] = corners.map(|p| p - positions[component]);
        volumes[component] += a.cross(&b).dot(&c) / 6.0;
        areas[component] += triangle::area(&corners);
    }
    triangles.retain(|corners| {
        let component = components.leader(corners[0]) as usize;
        volumes[component].abs() > reach * areas[component] / 2.0
    });
    triangles
}

impl BoundaryPolygon {
    /// The polygon's corners, wound to look outward, with every other facet's corner that lies on one of
    /// its edges.
    fn stitched(&self, vertices: &[(&Vertex, Point)], boxes: &BoxTree, slack: f64) -> Vec<Point> {
        let mut ring = Vec::new();
        for (corner, (from, to)) in self.polygon.ring.iter().zip(sides(&self.corners)) {
            let (extent, mut stops) = (Bounds::around([from, to]), vec![from]);
            let is_near = |bounds: &Bounds| {
                bounds.overlaps(&extent)
                    && bounds.grown(slack).ray_entry(&from, &(to - from)).is_some()
            };
            boxes.for_each(is_near, |number| {
                let (vertex, at) = vertices[number as usize];
                let is_new = at != to && !stops.contains(&at);
                if is_new && corner.edge.side(vertex) == 0 && self.polygon.support.side(vertex) == 0
                {
                    stops.push(at);
                }
            });
            // Rounding keeps the order of each coordinate, so this is their exact order.
            let progress =
                |p: &Point| [0, 1, 2].map(|k| if to[k] < from[k] { -p[k] } else { p[k] });
            stops.sort_by(|a, b| {
                progress(a).partial_cmp(&progress(b)).unwrap_or(std::cmp::Ordering::Equal)
            });
            ring.extend(stops.into_iter().filter(|_| from != to));
        }
        if self.is_reversed {
            ring.reverse();
        }
        ring
    }
}
