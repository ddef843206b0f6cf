//! A move that frees every shape of one body from every shape of another.

use super::{Depth, DepthOptions};
use crate::geom::half_space::{HalfSpace, nearest_in_all};
use crate::geom::{Pose, Vector};
use crate::model::Posed;
use crate::query::Query;

/// The most overlaps that are resolved one after another. Convex shapes need one for each pair.
const MOST_CONSTRAINTS: usize = 32;
/// A bisection halves its interval this often, which leaves a billionth of it.
const BISECTIONS: usize = 30;
/// Lengths that differ by this share of the move are equal.
const SLACK: f64 = 1e-9;

struct Bodies<'a> {
    query: &'a mut Query,
    shapes: [&'a [Posed<'a>]; 2],
    options: DepthOptions,
}

impl Query {
    /// The depth of two bodies of several shapes, given that of the `worst` two shapes. The lower
    /// bound stays theirs, as no shorter move frees even them.
    pub(crate) fn depth_of_bodies(
        &mut self,
        shapes: [&[Posed]; 2],
        worst: &Depth,
        options: &DepthOptions,
    ) -> Depth {
        let options = options.with_relative_error(None);
        let mut bodies = Bodies { query: self, shapes, options };
        let Some(first) = bodies.overlap_after(&worst.translation) else { return *worst };
        let mut translation = bodies.resolve(worst, first).unwrap_or_else(|| bodies.far_move());
        let axes = [worst.translation.normalize(), Vector::x(), Vector::y(), Vector::z()];
        for way in axes.into_iter().flat_map(|axis| [axis, -axis]) {
            for start in [Vector::zeros(), worst.translation] {
                translation =
                    bodies.bisect(&start, &way, translation.norm()).unwrap_or(translation);
            }
        }
        let after =
            bodies.pairs_after(&translation).map(|(a, b)| bodies.query.depth_with(a, b, &options));
        let contact = after.min_by(|p, q| p.signed_distance.total_cmp(&q.signed_distance));
        let (depth, translation) = (translation.norm(), translation.add_scalar(0.0));
        Depth {
            relation: worst.relation,
            depth,
            translation,
            lower_bound: worst.lower_bound.min(depth),
            signed_distance: -depth,
            ..contact.unwrap_or(*worst)
        }
    }
}

impl<'a> Bodies<'a> {
    fn pairs_after(
        &self,
        shift: &Vector,
    ) -> impl Iterator<Item = (Posed<'a>, Posed<'a>)> + use<'a> {
        let ([ones, others], shift) = (self.shapes, Pose::from(*shift));
        let moved = others.iter().map(move |&b| Posed { pose: shift * b.pose, ..b });
        moved.flat_map(move |b| ones.iter().map(move |&a| (a, b)))
    }

    /// The further move that some pair of shapes needs after `shift`. None if all are free.
    fn overlap_after(&mut self, shift: &Vector) -> Option<Vector> {
        self.pairs_after(shift).find_map(|(a, b)| {
            let meets = self.query.intersects(a, b);
            let found = meets.then(|| self.query.depth_with(a, b, &self.options))?;
            (found.depth > 0.0).then_some(found.translation)
        })
    }

    /// Takes each overlap as a plane that the move must pass, until the shortest such move is free.
    /// None if the planes contradict each other, as when B is wedged between two shapes.
    fn resolve(&mut self, worst: &Depth, first: Vector) -> Option<Vector> {
        let plane = |from: Vector, further: Vector| {
            let normal = further.normalize();
            HalfSpace { normal, offset: normal.dot(&(from + further)) }
        };
        let mut planes =
            vec![plane(Vector::zeros(), worst.translation), plane(worst.translation, first)];
        while planes.len() <= MOST_CONSTRAINTS {
            let shift = nearest_in_all(&planes, &Vector::zeros(), 0.0)?;
            let Some(further) = self.overlap_after(&shift) else { return Some(shift) };
            planes.push(plane(shift, further));
        }
        None
    }

    /// A move that is long enough to part the bodies in any direction.
    fn far_move(&self) -> Vector {
        let boxes = self.shapes.into_iter().flatten().map(Posed::bounds);
        Vector::z()
            * 2.0
            * boxes.reduce(|all, one| all.union(&one)).map_or(0.0, |all| all.diagonal())
    }

    /// A move that only just frees B and is shorter than `most`, on the ray from the blocked move
    /// `start` along the unit vector `way`.
    fn bisect(&mut self, start: &Vector, way: &Vector, most: f64) -> Option<Vector> {
        let along = start.dot(way);
        let room = (along * along + most * most - start.norm_squared()).max(0.0).sqrt() - along;
        let (mut blocked, mut free) = (0.0, room - SLACK * most);
        if free <= 0.0 || self.overlap_after(&(start + way * free)).is_some() {
            return None;
        }
        for _ in 0..BISECTIONS {
            let middle = f64::midpoint(blocked, free);
            match self.overlap_after(&(start + way * middle)) {
                Some(_) => blocked = middle,
                None => free = middle,
            }
        }
        Some(start + way * free)
    }
}
