//! Proving quickly that a whole move is clear.
//!
//! The robot is placed at sixteen times of the move. Between two of them, no point can stray from a straight line by
//! more than its acceleration allows. That *sag* is of second order, and is about 2 mm for an arm that moves a radian.
//! So what is a little more than its margin apart at the samples is proven apart between them: first by
//! [balls](balls), and then by [planes](planes). Nothing is prepared beforehand, so the world may change at no cost.

mod balls;
mod planes;
mod track;
mod travel;

use balls::{Balls, Candidate};
pub(super) use planes::Unclear;
use planes::{PlaneProof, Samples};
use track::{ALL_INTERVALS, INTERVALS, Intervals, Stretch, Track};
use travel::Travel;

use super::kinematics::WORLD;
use super::motion::Sweep;
use super::shapes::Test;
use super::{Margins, Robot, RobotQuery};
use crate::geom::tolerance::PLANE_ROUNDING;
use crate::geom::{Point, Pose, Rigid, Vector};
use crate::model::{Model, Slot};

/// The buffers that proving a move reuses.
#[derive(Clone, Debug, Default)]
pub(super) struct MoveMemory {
    sweeps: Vec<Sweep>,
    /// The track of each frame over the whole move, and over some finer stretch.
    tracks: Vec<Track>,
    finer_tracks: Vec<Track>,
    balls: Balls,
}

/// A move that has been checked, and what it must keep to.
#[derive(Clone, Copy)]
pub(super) struct Move<'a> {
    pub robot: &'a Robot,
    pub ends: [&'a [f64]; 2],
    pub margins: Margins,
}

/// Two shapes that were not proven to keep their margin.
#[derive(Clone, Copy, Debug)]
pub(super) struct Doubt {
    pub test: Test,
    pub cause: Unclear,
    /// They do keep it until the first of these fractions of the move, and the doubt ends at the second.
    pub span: [f64; 2],
    pub margin: f64,
    /// How far each shape was taken to be moved in the world, to allow for a touch.
    pub shifts: [Vector; 2],
}

/// How a shape leaves an obstacle at the start of a move, and reaches it at the end.
struct Touch {
    /// Which of the two shapes is the obstacle.
    obstacle: usize,
    /// The intervals that need no margin, from each end.
    stretches: [Intervals; 2],
    /// The direction in which the obstacle would move back, at each end.
    ways: [Vector; 2],
}

impl RobotQuery {
    /// Begins the proof of a move, and gives the number of candidates that [`doubts`](Self::doubts) must settle.
    pub(super) fn begin_move(&mut self, Move { robot, ends, margins }: &Move) -> usize {
        let MoveMemory { sweeps, tracks, balls, .. } = &mut self.move_memory;
        sweeps.clear();
        sweeps.extend(robot.kinematics.motions.iter().map(|motion| motion.sweep(*ends)));
        self.query.engine().compiled(
            #[inline(always)]
            || {
                Stretch::WHOLE.place(&robot.kinematics, sweeps, tracks);
                balls.find_candidates(robot, sweeps, tracks, margins);
            },
        );
        balls.candidates.len()
    }

    /// Tries to prove the candidate with this number, and takes the planes that it seeks from the `budget`. A touch
    /// divides the move into up to three stretches, each of which may leave a doubt.
    pub(super) fn doubts(
        &mut self,
        way: &Move,
        number: usize,
        budget: &mut usize,
    ) -> [Option<Doubt>; 3] {
        let candidate = self.move_memory.balls.candidates[number];
        let (margin, still) = (way.margins.of(way.robot, candidate.test), [Vector::zeros(); 2]);
        let Err(doubt) = self.prove_by_planes(way.robot, &candidate, margin, still, budget) else {
            return [None; 3];
        };
        let Some(Touch { obstacle, stretches: [leaving, arriving], ways: [first, last] }) =
            self.touch_of(way, candidate.test, margin)
        else {
            return [Some(doubt), None, None];
        };
        let strict = ALL_INTERVALS & !(leaving | arriving);
        let stretches = match leaving & arriving {
            0 => [(leaving, first), (strict, Vector::zeros()), (arriving, last)],
            _ => [(ALL_INTERVALS, first + last), (0, first), (0, last)],
        };
        stretches.map(|(open, away)| {
            let (mut shifts, margin) = (still, if open == strict { margin } else { 0.0 });
            shifts[obstacle] = away.try_normalize(0.0).unwrap_or_default() * way.margins.touch;
            let doubt = (open != 0).then(|| {
                self.prove_by_planes(
                    way.robot,
                    &Candidate { open, ..candidate },
                    margin,
                    shifts,
                    budget,
                )
                .err()
            })??;
            Some(Doubt {
                span: [doubt.span[0], Stretch::WHOLE.time_of(open.ilog2() as usize + 1).min(1.0)],
                ..doubt
            })
        })
    }

    /// The most that the distance between two shapes can change over the move that was begun.
    pub(super) fn speed_of(&self, robot: &Robot, test: Test) -> f64 {
        let [a, b] = self.travels(robot, test);
        (a.speed + b.speed) * (1.0 + PLANE_ROUNDING)
    }

    /// Joints that carry both shapes do not change their distance.
    fn travels(&self, robot: &Robot, test: Test) -> [Travel; 2] {
        let shapes = test.map(|id| robot.shape(id));
        let shared = robot.kinematics.shared_depth(shapes.map(|shape| shape.frame));
        shapes.map(|it| {
            Travel::of(
                &robot.kinematics,
                &self.move_memory.sweeps,
                (it.frame, shared),
                (it.envelope.centre, it.envelope.radius),
            )
        })
    }

    /// Finds where one shape is an obstacle that the other touches at an end of the move, and has not yet left by its `margin`.
    fn touch_of(
        &mut self,
        Move { robot, ends, margins }: &Move,
        test: Test,
        margin: f64,
    ) -> Option<Touch> {
        let obstacle =
            test.iter().position(|&id| margins.touch > 0.0 && robot.shape(id).frame == WORLD)?;
        let (mut touch, mut values) =
            (Touch { obstacle, stretches: [0; 2], ways: [Vector::zeros(); 2] }, Vec::new());
        for end in 0..2 {
            for steps in 0..INTERVALS {
                robot.kinematics.interpolate(
                    [ends[end], ends[1 - end]],
                    Stretch::WHOLE.time_of(steps),
                    &mut values,
                );
                self.configuration.set(robot, &values);
                let shapes = self.configuration.posed(robot, test);
                if !self.query.within(
                    shapes[0],
                    shapes[1],
                    margins.touch + if steps == 0 { 0.0 } else { margin },
                ) {
                    break;
                } else if steps == 0 {
                    let found = self.query.depth(shapes[1 - obstacle], shapes[obstacle]);
                    touch.ways[end] = found.translation.try_normalize(0.0).unwrap_or(found.normal);
                }
                touch.stretches[end] |= 1 << [steps, INTERVALS - 1 - steps][end];
            }
        }
        (touch.stretches != [0; 2]).then_some(touch)
    }

    fn prove_by_planes(
        &mut self,
        robot: &Robot,
        candidate: &Candidate,
        margin: f64,
        shifts: [Vector; 2],
        budget: &mut usize,
    ) -> Result<(), Doubt> {
        let Candidate { test, open, likeliest, .. } = *candidate;
        // The planes are fixed to B, so that is the shape that is nearer the root.
        let order =
            if robot.shape(test[0]).frame >= robot.shape(test[1]).frame { [0, 1] } else { [1, 0] };
        let [a, b] = order.map(|side| robot.shape(test[side]));
        let [travel_a, travel_b] = self.travels(robot, order.map(|side| test[side]));
        let [pose_a, pose_b] = order
            .map(|side| Rigid::new(&(Pose::from(shifts[side]) * robot.shape(test[side]).pose)));
        let (MoveMemory { sweeps, tracks, finer_tracks, .. }, engine) =
            (&mut self.move_memory, self.query.engine());
        let relative = |tracks: &[Track]| {
            engine.compiled(
                #[inline(always)]
                || tracks[b.frame].carrying(&pose_b).view_of(&tracks[a.frame].carrying(&pose_a)),
            )
        };
        let track = relative(tracks);
        let mut track_of = |stretch: Stretch| {
            engine.compiled(
                #[inline(always)]
                || stretch.place(&robot.kinematics, sweeps, finer_tracks),
            );
            relative(finer_tracks)
        };
        let models = [a, b].map(|shape| shape.model(self.configuration.is_surface));
        let (centre, radii) = (
            track.at(likeliest).apply(&models[0].tree.centre),
            a.envelope.radius + b.envelope.radius,
        );
        let speed = travel_a.speed + travel_b.speed;
        let span = (centre - models[1].tree.centre).norm() + speed + radii;
        let farthest = tracks[a.frame].at(0).translation.amax()
            + pose_a.translation.amax()
            + pose_b.translation.amax();
        let mut proof = PlaneProof {
            models,
            track_of: &mut track_of,
            margin,
            rounding: PLANE_ROUNDING
                * tracks.len() as f64
                * (farthest + span + models[0].largest_coordinate + models[1].largest_coordinate),
            speed,
            acceleration: travel_a.acceleration_from(&travel_b, span),
            query: &mut self.query,
            budget,
            apart_until: 1.0,
        };
        let [whole_a, whole_b] = models.map(|model| model.convex_bound(Slot::ROOT));
        let samples = Samples { stretch: Stretch::WHOLE, track: &track, divisions: 0 };
        let proven = proof.prove(
            [&whole_a, &whole_b],
            &samples,
            open,
            (likeliest, way_out(models[1], &centre)),
        );
        proven.map_err(|cause| Doubt {
            test,
            cause,
            span: [proof.apart_until, 1.0],
            margin,
            shifts,
        })
    }
}

/// The direction in which `point` lies from the box around a model.
fn way_out(model: &Model, point: &Point) -> Vector {
    let bounds = model.tree.box_of(Slot::ROOT);
    let past = |k: usize| {
        let along = bounds.axes[k].dot(&(point - bounds.centre));
        bounds.axes[k] * (along.abs() - bounds.half[k]).max(0.0).copysign(along)
    };
    let outside = (past(0) + past(1) + past(2)).try_normalize(0.0);
    outside.or_else(|| (point - bounds.centre).try_normalize(0.0)).unwrap_or(Vector::x())
}
