//! What a user asks of hulls in certain places: shapes to keep out of, and regions with their own error.

use std::f64::consts::PI;

use super::body::Body;
use super::keep_out::KeepOut;
use super::options::{ApproximateError, ErrorLimit, MOST_KEEP_OUT_PIECES};
use super::region::ErrorRegion;
use crate::geom::gjk::approach_hull;
use crate::geom::{BadPose, Bounds, Cylinder, Plane, Point, Pose, Vector};
use crate::mesh::Mesh;
use crate::model::Model;
use crate::query::Query;
use crate::workers::checkpoint;

/// A round region is taken as a polyhedron around it, with this many sides.
const REGION_SIDES: usize = 16;

/// Limits that hold in certain places, for [`approximate_with`](super::approximate_with). Shapes are
/// placed in the frame of the mesh.
#[derive(Clone, Debug, Default)]
pub struct LocalLimits<'a> {
    keep_outs: Vec<(&'a Model, Vec<Pose>)>,
    regions: Vec<(&'a Model, Pose, ErrorLimit)>,
}

impl<'a> LocalLimits<'a> {
    /// Adds a shape that no hull may enter, though one may touch it. With several `poses`, that holds all
    /// the way from each to the next, as [`Model::moving`] goes.
    #[must_use]
    pub fn with_keep_out(mut self, shape: &'a Model, poses: &[Pose]) -> Self {
        self.keep_outs.push((shape, poses.to_vec()));
        self
    }

    /// Sets another error within the convex hull of `shape`. Where regions overlap, the least error holds.
    #[must_use]
    pub fn with_region(mut self, shape: &'a Model, pose: Pose, error: ErrorLimit) -> Self {
        self.regions.push((shape, pose, error));
        self
    }

    /// Each shape, with a text that says all else about it.
    pub(crate) fn shapes(&self) -> impl Iterator<Item = (&Model, String)> {
        let keep_outs = self.keep_outs.iter().map(|(shape, poses)| (*shape, format!("{poses:?}")));
        keep_outs.chain(
            self.regions.iter().map(|(shape, pose, error)| (*shape, format!("{pose:?} {error:?}"))),
        )
    }

    /// Whether there is neither a keep-out nor a region.
    pub fn is_empty(&self) -> bool {
        self.keep_outs.is_empty() && self.regions.is_empty()
    }

    /// The keep-outs as convex pieces, shrunk by `touch`. Each must be `gap` from the body.
    pub(super) fn keep_outs(
        &self,
        body: &Body,
        touch: f64,
        gap: f64,
    ) -> Result<Vec<KeepOut>, ApproximateError> {
        let mut all = Vec::new();
        for (number, (shape, poses)) in self.keep_outs.iter().enumerate() {
            if poses.is_empty() || poses.iter().any(|pose| BadPose::check(pose).is_err()) {
                return Err(ApproximateError::BadKeepOutPoses { keep_out: number });
            }
            let cuts_at =
                |p: Point| ApproximateError::KeepOutCutsSolid { keep_out: number, at: p.into() };
            let convex = ConvexPieces::new(shape, touch * body.unit);
            let path = convex.path(shape, poses, touch * body.unit)?;
            for (step, piece) in
                path.windows(2).flat_map(|step| convex.pieces.iter().map(move |it| (step, it)))
            {
                checkpoint();
                let placed = step
                    .iter()
                    .flat_map(|pose| piece.iter().map(move |p| body.to_local(&(pose * p))));
                let placed: Vec<Point> = placed.collect();
                let margin = convex.margin / body.unit;
                if Bounds::around(placed.iter().copied())
                    .grown(margin)
                    .overlaps(&body.bounds.grown(1.0))
                {
                    let keep_out = KeepOut::new(&placed, margin, None);
                    let inside = || Some(placed[0]).filter(|p| body.contains(p));
                    if let Some(p) = body.point_near(&keep_out, gap).or_else(inside) {
                        return Err(cuts_at(body.to_world(&p)));
                    }
                    all.push(keep_out);
                }
            }
            // The faces of a mesh that is not convex miss a shell that lies wholly within it.
            let firsts =
                body.mesh.shells().iter().map(|shell| body.mesh.corners(shell.first_face)[0]);
            let (mut query, posed) = (Query::new(), shape.at(poses[0]));
            let is_buried = |p: &Point| {
                let near = query.point_distance(posed, p);
                near.distance == 0.0 && (near.point - p).norm() > 2.0 * touch * body.unit
            };
            firsts
                .filter(|_| !shape.is_convex())
                .find(is_buried)
                .map_or(Ok(()), |p| Err(cuts_at(p)))?;
        }
        Ok(all)
    }

    /// The regions, whose errors leave room for `padding` and must be at least `least`.
    pub(super) fn regions(
        &self,
        body: &Body,
        least: f64,
        padding: f64,
    ) -> Result<Vec<ErrorRegion>, ApproximateError> {
        let region = |(number, (shape, pose, error)): (usize, &(&Model, Pose, ErrorLimit))| {
            let bad = ApproximateError::BadRegion { region: number };
            let error = error.length(body.unit) / body.unit;
            if !(error > 0.0 && error.is_finite()) {
                return Err(ApproximateError::BadError(error * body.unit));
            } else if error < least {
                return Err(ApproximateError::too_small(least * body.unit));
            }
            BadPose::check(pose).map_err(|_| bad)?;
            let growth = if shape.shape.is_round() {
                (PI / REGION_SIDES as f64).cos().powi(-2)
            } else {
                1.0
            };
            let mesh = shape.faceted(REGION_SIDES).map_err(|_| bad)?;
            let corners = mesh.positions().iter().map(|p| body.to_local(&(pose * (p * growth))));
            let region = ErrorRegion::around(
                &Vec::from_iter(corners),
                error * (1.0 - 1e-12) - padding,
                padding,
            );
            region.filter(|it| it.may_meet(&body.bounds.grown(error))).ok_or(bad)
        };
        self.regions.iter().enumerate().map(region).collect()
    }
}

/// A shape less its outermost layer, as convex pieces in its own frame. A mesh that is not convex gives
/// its faces, since a hull that meets none of them is wholly outside it or wholly inside.
struct ConvexPieces {
    pieces: Vec<Vec<Point>>,
    margin: f64,
}

impl ConvexPieces {
    fn new(shape: &Model, depth: f64) -> Self {
        let (mesh, margin) = (shape.mesh(), (shape.shape.margin() - depth).max(0.0));
        let pieces = if let Some(Cylinder { radius, half_length }) = shape.shape.cylinder() {
            // With this many sides, a prism around the thinner cylinder stands out by half the depth.
            let sides = (PI * (radius / depth).sqrt()).clamp(8.0, 4096.0) as usize;
            let [radius, half_length] =
                [radius, half_length].map(|size| (size - 1.5 * depth).max(0.0));
            vec![Cylinder { radius, half_length }.prism(sides)]
        } else if shape.is_convex() {
            vec![sunken_vertices(mesh, depth)]
        } else {
            let (filled, corners) = (mesh.without_holes(), |points: &[Point], it: &[u32; 3]| {
                it.map(|v| points[v as usize]).to_vec()
            });
            let points = sunken_vertices(&filled, depth);
            filled.triangles().iter().map(|it| corners(&points, it)).collect()
        };
        Self { pieces, margin }
    }

    /// At least two poses along the way, so close that no point strays from its chord by half of `depth`.
    fn path(
        &self,
        shape: &Model,
        poses: &[Pose],
        depth: f64,
    ) -> Result<Vec<Pose>, ApproximateError> {
        let radius = self.pieces.iter().flatten().map(|p| p.coords.norm()).fold(0.0, f64::max);
        let mut path = vec![poses[0]; 1 + usize::from(poses.len() == 1)];
        for pair in poses.windows(2) {
            let angle = pair[0].rotation.angle_to(&pair[1].rotation);
            let steps = (angle * (radius / (4.0 * depth)).sqrt()).ceil().max(1.0);
            if (path.len() as f64 + steps) * self.pieces.len() as f64 > MOST_KEEP_OUT_PIECES as f64
            {
                return Err(ApproximateError::KeepOutTooLarge);
            }
            let motion = shape.moving(pair[0], pair[1]);
            path.extend((1..=steps as usize).map(|step| motion.pose_at(step as f64 / steps)));
        }
        Ok(path)
    }
}

/// The vertices of a mesh, with those of its closed shells moved into the material by up to twice `depth`.
/// Unless a corner is sharp, that sinks each face by `depth`.
fn sunken_vertices(mesh: &Mesh, depth: f64) -> Vec<Point> {
    let mut normals = vec![Vec::new(); mesh.positions().len()];
    for face in mesh.faces().filter(|&face| mesh.solid().is_bounded_by(face)) {
        let [a, b, c] = mesh.corners(face);
        let normal = Plane::of(&a, &b, &c).map(|plane| Point::from(plane.normal));
        mesh.vertices_of(face).iter().for_each(|&vertex| normals[vertex as usize].extend(normal));
    }
    let sink = |(p, normals): (&Point, &Vec<Point>)| {
        if normals.is_empty() {
            return *p;
        }
        // The way to the nearest blend of the normals is the one that is most nearly along them all.
        let blend = approach_hull(&Point::origin(), normals, |lower, upper| lower >= 0.99 * upper);
        p + if blend.lower > 0.0 {
            blend.heading * depth / blend.lower.max(0.5)
        } else {
            Vector::zeros()
        }
    };
    mesh.positions().iter().zip(&normals).map(sink).collect()
}
