//! Some triangles with their tree: the nearest to a point, and the first along a ray.

use std::cell::Cell;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::cells::LabelledCells;
use super::flat::{Crossing, greatest, least};
use super::wide_tree::{WIDTH, WideLeaf, WideNode, WideTree, lanes_where};
use crate::geom::tolerance::BOUND_ROUNDING;
use crate::geom::{FaceIndex, Point, Triangle, Vector, Windings, triangle};
use crate::mesh::{FaceId, Mesh};
use crate::query::Engine;

/// In the tree's frame, no face is farther than this from where a ray is started.
const FARTHEST_HIT: f64 = 4.0;

/// The grid of cells is made once this many points have been located, as it would not pay for fewer.
const POINTS_BEFORE_CELLS: usize = 256;

/// A mesh's faces, or else fragments of them.
#[derive(Debug)]
pub(super) struct Faces {
    pub mesh: Mesh,
    fragments: Option<Vec<(Triangle, FaceId)>>,
    pub tree: WideTree,
    pub engine: Engine,
    cells: OnceLock<LabelledCells>,
    /// How many points have been located without the cells.
    located: AtomicUsize,
}

impl Faces {
    pub fn new(mesh: &Mesh) -> Self {
        let tree =
            WideTree::new(mesh.face_count(), |face| mesh.corners(FaceId(face)), mesh.bounds());
        Self {
            mesh: mesh.clone(),
            fragments: None,
            tree,
            engine: Engine::new(None),
            cells: OnceLock::new(),
            located: 0.into(),
        }
    }

    /// The parts of the faces that bound the solid, unless those are all the faces.
    pub fn skin(&self) -> Option<Self> {
        let fragments = self.mesh.skin()?;
        let tree = WideTree::new(
            fragments.len(),
            |number| fragments[number as usize].0,
            self.mesh.bounds(),
        );
        Some(Self {
            mesh: self.mesh.clone(),
            fragments: Some(fragments),
            tree,
            engine: self.engine,
            cells: OnceLock::new(),
            located: 0.into(),
        })
    }

    pub fn count(&self) -> usize {
        self.fragments.as_ref().map_or(self.mesh.face_count(), Vec::len)
    }

    /// The corners of a triangle of the tree, and the face that it is part of.
    #[inline]
    pub fn triangle(&self, number: u32) -> (Triangle, FaceId) {
        self.fragments.as_ref().map_or_else(
            || (self.mesh.corners(FaceId(number)), FaceId(number)),
            |all| all[number as usize],
        )
    }

    /// The nearest point of any triangle, and its face.
    pub fn nearest(&self, point: &Point) -> (Point, FaceId) {
        let p: [f64; 3] = self.tree.to_local(point).into();
        let (rough, mut best) = (p.map(|x| x as f32), (f64::INFINITY, 0));
        self.engine.compiled(
            #[inline(always)]
            || {
                self.tree.search(
                    f32::INFINITY,
                    #[inline(always)]
                    |node| node.distances_sq(rough),
                    #[inline(always)]
                    |leaf| {
                        let mut squares = [0.0; WIDTH];
                        for (lane, square) in squares.iter_mut().enumerate() {
                            *square = leaf.flat.distance_sq(lane, p);
                        }
                        let halves: [f64; 4] =
                            std::array::from_fn(|k| least(squares[k], squares[k + 4]));
                        let nearest =
                            least(least(halves[0], halves[2]), least(halves[1], halves[3]));
                        if nearest < best.0 {
                            best = (
                                nearest,
                                leaf.faces[lanes_where(|lane| squares[lane] == nearest)
                                    .trailing_zeros()
                                    as usize
                                    % WIDTH],
                            );
                        }
                        best.0 as f32 * (1.0 + 4.0 * BOUND_ROUNDING)
                    },
                )
            },
        );
        let (corners, face) = self.triangle(best.1);
        (triangle::closest_to_point(&corners, point), face)
    }

    /// The distance to the first hit along a unit `direction`, and its face. A ray that passes within `slack` of a face hits it.
    pub fn first_hit(
        &self,
        origin: &Point,
        direction: &Vector,
        slack: f64,
    ) -> Option<(f64, FaceId)> {
        // The ray starts afresh near the faces, where `f32` is precise enough.
        let (local, unit) = (self.tree.to_local(origin), self.tree.unit);
        let skipped = greatest(-local.coords.dot(direction) - FARTHEST_HIT / 2.0, 0.0);
        let (start, way): ([f64; 3], [f64; 3]) =
            ((local + direction * skipped).into(), (*direction).into());
        let rough = (start.map(|x| x as f32), way.map(|x| (x as f32).recip().clamp(-1e30, 1e30)));
        let (rounding, mut first) =
            (self.tree.rounding + 16.0 * slack / unit, (f64::INFINITY, FaceId(0)));
        self.engine.compiled(
            #[inline(always)]
            || {
                self.tree.search(
                    f32::MAX,
                    #[inline(always)]
                    |node| node.entries(rough),
                    #[inline(always)]
                    |leaf| {
                        let mut open = leaf.may_hit(start, way, rounding, first.0 / unit - skipped);
                        while open != 0 {
                            let lane = open.trailing_zeros() as usize % WIDTH;
                            let (corners, face) = self.triangle(leaf.faces[lane]);
                            let Crossing { distance, depth, doubt, .. } =
                                leaf.flat.crossing(lane, start, way, rounding);
                            let hit = match least(distance, depth) > doubt {
                                true => Some(triangle::ray_to_plane(&corners, origin, direction)),
                                false => triangle::ray_hit(&corners, origin, direction, slack),
                            };
                            (first, open) = (
                                hit.filter(|&it| it < first.0).map_or(first, |it| (it, face)),
                                open & (open - 1),
                            );
                        }
                        least(
                            (first.0 / unit - skipped + rounding) as f32 + BOUND_ROUNDING,
                            f32::MAX,
                        )
                    },
                )
            },
        );
        first.0.is_finite().then_some(first)
    }

    /// Whether `p` is in the mesh's material, and whether it is within `reach` of a face, which may be no more than rounding.
    pub fn locate(&self, p: &Point, reach: f64) -> [bool; 2] {
        let (mesh, rounding) = (&self.mesh, self.tree.rounding * self.tree.unit);
        if !mesh.bounds().grown(reach).holds(p) {
            return [false; 2];
        }
        let faces = || mesh.faces().map(|face| mesh.corners(face)).chain(mesh.span_corners());
        let is_worth_it = || self.located.fetch_add(1, Relaxed) >= POINTS_BEFORE_CELLS;
        let cells = self.cells.get().or_else(|| {
            is_worth_it().then(|| {
                self.cells.get_or_init(|| LabelledCells::new(mesh.bounds(), faces(), rounding))
            })
        });
        let label = cells
            .filter(|_| reach <= rounding && mesh.bounds().holds(p))
            .and_then(|cells| cells.label(p, || self.probe(p, reach)[0]));
        label.map_or_else(|| self.probe(p, reach), |is_inside| [is_inside, false])
    }

    fn probe(&self, p: &Point, reach: f64) -> [bool; 2] {
        thread_local!(static WINDINGS: Cell<Windings> = Cell::default());
        let probe = Probe { faces: self, reach, touches: Cell::new(None) };
        let mut windings = WINDINGS.take();
        let is_inside = self.mesh.encloses(p, &probe, &mut windings);
        WINDINGS.set(windings);
        [is_inside, probe.touches.get().unwrap_or_else(|| (self.nearest(p).0 - p).norm() <= reach)]
    }
}

/// A ray along x, which also notes whether its origin is on a face.
struct Probe<'a> {
    faces: &'a Faces,
    reach: f64,
    touches: Cell<Option<bool>>,
}

impl FaceIndex for Probe<'_> {
    fn along_x(&self, point: &Point, mut visit: impl FnMut(u32)) {
        let Faces { tree, engine, mesh, .. } = self.faces;
        let (p, mut touches): ([f64; 3], _) = (tree.to_local(point).into(), false);
        let (rough, rounding) = (p.map(|x| x as f32), tree.rounding + self.reach / tree.unit);
        engine.compiled(
            #[inline(always)]
            || {
                tree.search(
                    0.0,
                    #[inline(always)]
                    |node| node.gaps_along_x(rough),
                    #[inline(always)]
                    |leaf| {
                        let mut open = leaf.may_hit(p, [1.0, 0.0, 0.0], rounding, FARTHEST_HIT);
                        while open != 0 {
                            let lane = open.trailing_zeros() as usize % WIDTH;
                            let distance = || {
                                (triangle::closest_to_point(
                                    &mesh.corners(FaceId(leaf.faces[lane])),
                                    point,
                                ) - point)
                                    .norm()
                            };
                            touches |= leaf.flat.distance_sq(lane, p) <= rounding * rounding
                                && distance() <= self.reach;
                            visit(leaf.faces[lane]);
                            open &= open - 1;
                        }
                        0.0
                    },
                )
            },
        );
        self.touches.set(Some(touches));
    }
}

impl WideLeaf {
    /// The lanes that a ray may pass within `rounding` of, before it has gone so `far`. A NaN rules nothing out.
    #[inline(always)]
    fn may_hit(&self, origin: [f64; 3], direction: [f64; 3], rounding: f64, far: f64) -> u32 {
        let mut misses = [false; WIDTH];
        for (lane, misses) in misses.iter_mut().enumerate() {
            let Crossing { distance, depth, doubt, height, slope } =
                self.flat.crossing(lane, origin, direction, rounding);
            *misses = (least(distance, depth) < -doubt)
                | (distance - doubt > far)
                | (height.abs() > slope.abs() * FARTHEST_HIT + rounding);
        }
        self.present & !lanes_where(|lane| misses[lane])
    }
}

impl WideNode {
    #[inline(always)]
    fn distances_sq(&self, p: [f32; 3]) -> [f32; WIDTH] {
        let mut squares = [0.0; WIDTH];
        for ([low, high], x) in self.sides.iter().zip(p) {
            for lane in 0..WIDTH {
                let gap = x - least(greatest(x, low[lane]), high[lane]);
                squares[lane] += gap * gap;
            }
        }
        squares
    }

    /// Where a ray enters each box, or infinity if it misses. The ray has the reciprocals of its direction.
    #[inline(always)]
    fn entries(&self, (origin, paces): ([f32; 3], [f32; 3])) -> [f32; WIDTH] {
        let (mut enters, mut leaves) = ([0.0; WIDTH], [f32::INFINITY; WIDTH]);
        for k in 0..3 {
            let near = usize::from(paces[k] < 0.0);
            for lane in 0..WIDTH {
                enters[lane] =
                    greatest(enters[lane], (self.sides[k][near][lane] - origin[k]) * paces[k]);
                leaves[lane] =
                    least(leaves[lane], (self.sides[k][1 - near][lane] - origin[k]) * paces[k]);
            }
        }
        for lane in 0..WIDTH {
            enters[lane] = if enters[lane] <= leaves[lane] { enters[lane] } else { f32::INFINITY };
        }
        enters
    }

    /// How far the ray from a point along x passes by each box, which is 0 if it meets it.
    #[inline(always)]
    fn gaps_along_x(&self, [x, y, z]: [f32; 3]) -> [f32; WIDTH] {
        let ([[_, ends], [low_y, high_y], [low_z, high_z]], mut gaps) = (&self.sides, [0.0; WIDTH]);
        for lane in 0..WIDTH {
            let across = greatest(
                greatest(low_y[lane] - y, y - high_y[lane]),
                greatest(low_z[lane] - z, z - high_z[lane]),
            );
            gaps[lane] = greatest(greatest(across, x - ends[lane]), 0.0);
        }
        gaps
    }
}
