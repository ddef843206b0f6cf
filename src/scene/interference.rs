//! How much two solids overlap: the volume that they share, and how thick that is.

use crate::geom::half_space::{HalfSpace, nearest_in_all};
use crate::geom::{Point, Pose, Rigid, Vector};
use crate::model::{DEFAULT_SEGMENTS, Model};
use crate::points::PointModel;
use crate::solid::{InnerPart, Operand, volume_within};

/// The search for the thickest place looks below at most this many parts of the overlap's surface.
const MOST_SAMPLES: usize = 256;
/// It starts from this many of the deepest of them, and from as many of the largest.
const STARTS: usize = 3;
/// It ends after this many steps, or once a step is below this share of the ball's radius.
const MOST_STEPS: usize = 200;
const FINEST_STEP: f64 = 1e-10;
/// It keeps this many of the planes that it has met. A ball rests on four, and older ones may no longer hold.
const KEPT_PLANES: usize = 12;

/// What two solids share.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Interference {
    /// The diameter of the largest ball that was found in both solids.
    pub thickness: f64,
    /// The centre of that ball.
    pub place: Point,
}

/// A body's solid in its own frame.
#[derive(Clone)]
pub(super) struct Solid {
    pub operand: Operand,
    points: PointModel,
}

impl Solid {
    /// A round primitive's volume is that of its facets, but its thickness is exact. The result is None if the model has
    /// no inside.
    pub fn of(model: &Model) -> Option<Self> {
        let mesh = model.faceted(DEFAULT_SEGMENTS.into()).ok()?;
        Some(Self { operand: Operand::new(&mesh).ok()?, points: PointModel::of(model) })
    }

    pub fn of_operand(operand: Operand) -> Self {
        Self { points: PointModel::new(&operand.mesh), operand }
    }

    /// The volume that two solids in these `poses` share, and its thickest place. The search for that also starts at
    /// `contact`, where they are known to meet.
    pub fn overlap(solids: [&Self; 2], poses: [Pose; 2], contact: Point) -> (f64, Interference) {
        // The smaller mesh is the one to move.
        let host =
            usize::from(solids[0].operand.mesh.face_count() < solids[1].operand.mesh.face_count());
        let (frame, guest) = (Rigid::new(&poses[host]), 1 - host);
        let place = frame.view_of(&Rigid::new(&poses[guest]));
        let mut parts = solids[host].operand.inner_parts(&solids[guest].operand, Some(&place));
        let (volume, area) =
            (volume_within(&parts), parts.iter().map(|it| it.area.norm()).sum::<f64>());

        let models = [0, 1].map(|side| solids[side].points.at(poses[side]));
        let size = models[0].bounds().diagonal().min(models[1].bounds().diagonal());
        let step =
            if volume > 0.0 { volume / area } else { size / f64::from(DEFAULT_SEGMENTS).powi(2) };
        parts.sort_by(|a, b| b.area.norm_squared().total_cmp(&a.area.norm_squared()));
        let middle = |part: &InnerPart| frame.apply(&part.centroid);
        // A part lies on one of the surfaces, so the sum is its depth in the other solid.
        let height =
            |p: &Point| models.iter().map(|it| it.signed_distance(p).distance).sum::<f64>();
        let spread = parts.iter().step_by(parts.len().div_ceil(MOST_SAMPLES).max(1)).map(middle);
        let mut samples = Vec::from_iter(spread.map(|p| (height(&p), p)));
        samples.sort_by(|a, b| a.0.total_cmp(&b.0));
        let starts =
            samples.iter().map(|it| it.1).take(STARTS).chain(parts.iter().take(STARTS).map(middle));
        let balls = starts.map(|start| largest_ball(&models, start, step));
        let first = largest_ball(&models, contact, step);
        let (radius, place) =
            balls.fold(first, |best, ball| if ball.0 > best.0 { ball } else { best });
        (volume, Interference { thickness: 2.0 * radius.max(0.0), place })
    }
}

/// The radius and the centre of a ball in both solids, grown from `start` until it can grow no more nearby.
///
/// Each trial adds the tangent plane at the nearest point of each surface. The next is the nearest centre that is `step`
/// farther from all those planes, as in Kelley's cutting planes.
fn largest_ball(solids: &[PointModel; 2], start: Point, mut step: f64) -> (f64, Point) {
    let mut planes = Vec::new();
    let depth_at = |offset: &Vector, planes: &mut Vec<HalfSpace>| {
        let found = solids.each_ref().map(|solid| solid.signed_distance(&(start + offset)));
        let tangents = found.map(|it| HalfSpace {
            normal: -it.gradient,
            offset: -it.gradient.dot(&(it.point - start)),
        });
        planes.splice(..0, tangents);
        planes.truncate(KEPT_PLANES);
        -found[0].distance.max(found[1].distance)
    };
    let (mut centre, mut radius) = (Vector::zeros(), depth_at(&Vector::zeros(), &mut planes));
    for _ in 0..MOST_STEPS {
        let raised = Vec::from_iter(planes.iter().map(|plane| plane.raised(radius + step)));
        let trial = nearest_in_all(&raised, &centre, step / 8.0)
            .filter(|it| it.norm() <= solids[0].bounds().diagonal());
        match trial.map(|trial| (trial, depth_at(&trial, &mut planes))) {
            Some((trial, depth)) if depth > radius => {
                step *= if depth > radius + step / 2.0 { 1.5 } else { 1.0 };
                (centre, radius) = (trial, depth);
            }
            Some(_) => step *= 0.8,
            None => step /= 4.0,
        }
        if step <= FINEST_STEP * radius.abs() {
            break;
        }
    }
    (radius, start + centre)
}
