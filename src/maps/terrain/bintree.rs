//! The coarsest mesh of right triangles that fits, from the binary triangle tree of ROAM.
//!
//! A triangle is halved at the middle of its hypotenuse, together with the one on the other side,
//! so there are no cracks. Each is checked once, when it appears, against all of its samples. The
//! grid lies in the corner of a square whose side is a power of two, and triangles that reach out
//! of the grid are halved until they do not.

use super::field::{Field, Place, Sample, doubled_area};
use crate::workers::checkpoint;

/// A triangle as the ends of its hypotenuse and then its right angle, with a positive area.
#[derive(Clone, Copy)]
struct RightTriangle([Place; 3]);

impl RightTriangle {
    /// The middle of the hypotenuse. Half of a cell has none, as it cannot be halved again.
    fn middle(self) -> Option<Place> {
        let [a, b, _] = self.0;
        let [x, y] = [a[0] + b[0], a[1] + b[1]];
        ((x | y) & 1 == 0).then_some([x / 2, y / 2])
    }

    fn halves(self, middle: Place) -> [Self; 2] {
        let [a, b, apex] = self.0;
        [Self([apex, a, middle]), Self([b, apex, middle])]
    }

    /// The triangle on the other side of the hypotenuse.
    fn neighbour(self) -> Self {
        let [a, b, apex] = self.0;
        Self([b, a, [0, 1].map(|axis| a[axis] + b[axis] - apex[axis])])
    }

    /// The two triangles that are halved at `middle`.
    fn around(middle @ [x, y]: Place) -> [Self; 2] {
        let half = 1 << (x | y).trailing_zeros();
        let [dx, dy] = match (x & half != 0, y & half != 0) {
            (true, false) => [half, 0],
            (false, _) => [0, half],
            // The diagonals of squares alternate, as on a chessboard.
            (true, true) => [half, if (x ^ y) & (2 * half) == 0 { half } else { -half }],
        };
        let first = Self(
            [[-dx, -dy], [dx, dy], [-dy, dx]].map(|to| [middle[0] + to[0], middle[1] + to[1]]),
        );
        [first, first.neighbour()]
    }
}

struct Bintree<'a> {
    field: &'a Field,
    /// For each sample, whether the triangles around it have been halved there.
    is_vertex: Vec<bool>,
    /// The vertices whose four triangles are still to be checked. A sample enters at most once.
    unchecked: Vec<Sample>,
}

/// Makes triangles of positive area, which cover each half cell whose three corners have data.
pub(super) fn triangulate(field: &Field) -> Vec<[Sample; 3]> {
    let side = (field.width.max(field.height) - 1).next_power_of_two() as i64;
    let root = RightTriangle([[0, 0], [side, side], [0, side]]);
    let mut tree =
        Bintree { field, is_vertex: vec![false; field.heights.len()], unchecked: Vec::new() };
    for corner in [[0, 0], [side, 0], [0, side], [side, side]] {
        if field.contains(corner) {
            tree.is_vertex[field.sample(corner) as usize] = true;
        }
    }
    tree.check(root);
    tree.check(root.neighbour());
    while let Some(vertex) = tree.unchecked.pop() {
        checkpoint();
        let place = field.place(vertex);
        let halves = RightTriangle::around(place).map(|whole| whole.halves(place));
        halves.into_iter().flatten().for_each(|half| tree.check(half));
    }
    let mut triangles = Vec::new();
    tree.gather(root, &mut triangles);
    tree.gather(root.neighbour(), &mut triangles);
    triangles
}

impl Bintree<'_> {
    fn is_outside(&self, RightTriangle(corners): RightTriangle) -> bool {
        [self.field.width, self.field.height].into_iter().enumerate().any(|(axis, count)| {
            corners.iter().all(|corner| corner[axis] <= 0)
                || corners.iter().all(|corner| corner[axis] >= count as i64 - 1)
        })
    }

    fn has_vertex(&self, place: Place) -> bool {
        self.is_vertex[self.field.sample(place) as usize]
    }

    fn check(&mut self, triangle @ RightTriangle(corners): RightTriangle) {
        let field = self.field;
        let Some(middle) = triangle.middle().filter(|_| !self.is_outside(triangle)) else { return };
        let may_stay = || {
            corners.iter().all(|&corner| field.contains(corner))
                && (field.fits(corners) || field.has_no_data(corners))
        };
        if !field.contains(middle) {
            triangle.halves(middle).into_iter().for_each(|half| self.check(half));
        } else if !self.has_vertex(middle) && !may_stay() {
            self.add_vertex(middle);
        }
    }

    /// Adds a vertex. The two triangles that it halves must exist, so their right angles are added
    /// too.
    fn add_vertex(&mut self, place: Place) {
        if !self.field.contains(place) || self.has_vertex(place) {
            return;
        }
        let vertex = self.field.sample(place);
        self.is_vertex[vertex as usize] = true;
        self.unchecked.push(vertex);
        RightTriangle::around(place).into_iter().for_each(|whole| self.add_vertex(whole.0[2]));
    }

    fn gather(&self, triangle: RightTriangle, leaves: &mut Vec<[Sample; 3]>) {
        let field = self.field;
        if self.is_outside(triangle) {
            return;
        }
        match triangle.middle() {
            Some(middle) if !field.contains(middle) || self.has_vertex(middle) => {
                triangle.halves(middle).into_iter().for_each(|half| self.gather(half, leaves));
            }
            middle => {
                let has_data =
                    |corners: &[Place; 3]| corners.iter().all(|&at| !field.at(at).is_nan());
                // Where a cell's diagonal ends at no data, its other diagonal may still cut off a half.
                let [a, b, apex] = triangle.0;
                let turned = middle.is_none().then(|| [apex, a, triangle.neighbour().0[2]]);
                let turned = turned.filter(|_| field.at(b).is_nan());
                let corners = turned.unwrap_or(triangle.0);
                debug_assert!(doubled_area(corners) > 0);
                leaves.extend(has_data(&corners).then(|| corners.map(|at| field.sample(at))));
            }
        }
    }
}
