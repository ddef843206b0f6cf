//! Closed surfaces, from the outlines of their flats or from the leaves of a tree.

use std::collections::HashMap;

use rayon::prelude::*;

use super::exact::Vertex;
use super::fill::fill;
use super::flats::Flats;
use super::flush::least_distance;
use super::outlines::{OutlineEdge, Outlines};
use super::polygon::{BACK, FRONT, Polygon};
use super::tree::Tree;
use crate::geom::polygon::sides;
use crate::geom::{Bounds, BoxTree, Point, fan, triangle};
use crate::mesh::{Groups, Mesh, Soup};

struct BoundaryPolygon {
    polygon: Polygon,
    corners: Vec<Point>,
    is_reversed: bool,
}

/// The triangles that fill `outlines`, and those that are `kept` around them. Faces within `reach` of one plane are
/// merged, or cancel.
pub(super) fn surface(mut outlines: Outlines, mut kept: Vec<[u32; 3]>, reach: f64) -> Soup {
    outlines.simplify(reach);
    kept.extend(outlines.gather(fill));
    let mut soup = Soup::default();
    soup.positions = outlines.positions;
    for corners in without_thin_shells(&soup.positions, kept, reach) {
        soup.add_polygon(corners);
    }
    soup
}

/// The surface between the solid and the empty leaves of the tree of `mesh`.
pub(super) fn surface_of_tree(tree: &Tree, mesh: &Mesh) -> Soup {
    let faces = Vec::from_iter(rings(tree).iter().flat_map(|ring| fan(ring)));
    let (boxes, reach) =
        (BoxTree::new(faces.iter().map(|&it| Bounds::around(it))), least_distance([mesh; 2]));
    let neighbours = |face: u32, found: &mut Vec<u32>| {
        let around = Bounds::around(faces[face as usize]).grown(reach);
        boxes.for_each(|bounds| bounds.overlaps(&around), |other| found.push(other));
    };
    let flats = Flats::grow(
        faces.len(),
        |face| faces[face as usize],
        0..faces.len() as u32,
        neighbours,
        reach,
    );
    let (mut positions, mut numbers, mut edges) = (Vec::new(), HashMap::new(), Vec::new());
    for (face, &flat) in faces.iter().zip(flats.flat_of.iter().flatten()) {
        let vertices = face.map(|p| {
            *numbers.entry([p.x, p.y, p.z].map(|x| (x + 0.0).to_bits())).or_insert_with(|| {
                positions.push(p);
                positions.len() as u32 - 1
            })
        });
        edges.extend(sides(&vertices).map(|ends| OutlineEdge {
            flat,
            ends: ends.into(),
            count: 1,
        }));
    }
    surface(Outlines::new(positions, flats.planes, edges), Vec::new(), reach)
}

/// The corners of each polygon between a solid leaf and an empty one. Their edges match, end to end.
fn rings(tree: &Tree) -> Vec<Vec<Point>> {
    let facets = tree.map_borders(|border| {
        let is_solid = border.leaves.map(|leaf| tree.is_solid[leaf]);
        (is_solid[FRONT] != is_solid[BACK]).then(|| BoundaryPolygon {
            corners: border.polygon.ring.iter().map(|corner| corner.vertex.rounded()).collect(),
            polygon: border.polygon,
            is_reversed: is_solid[FRONT],
        })
    });
    let vertices: Vec<(&Vertex, Point)> = facets
        .iter()
        .flat_map(|facet| {
            facet.polygon.ring.iter().zip(&facet.corners).map(|(corner, &at)| (&*corner.vertex, at))
        })
        .collect();
    let boxes = BoxTree::new(vertices.iter().map(|&(_, at)| Bounds::around([at])));
    let slack = 1e-12 * tree.bounds.largest_coordinate();
    facets.par_iter().map(|facet| facet.stitched(&vertices, &boxes, slack)).collect()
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
