//! The first stage of a move's proof: the ball around each shape, against other balls and the obstacles' boxes.

use super::track::{Intervals, Lanes, Stretch, Track, Vectors, dot, three};
use super::travel::Travel;
use crate::geom::tolerance::PLANE_ROUNDING;
use crate::geom::{Bounds, Point};
use crate::robot::envelope::Envelope;
use crate::robot::motion::Sweep;
use crate::robot::shapes::{Entry, Test};
use crate::robot::{Margins, Robot};

/// The way of a shape's ball through the world.
#[derive(Clone, Debug)]
pub(super) struct SweptBall {
    centres: Vectors,
    /// The shape stays within this distance of the straight lines between the centres.
    radius: f64,
    bounds: Bounds,
}

/// Two shapes that their balls do not keep apart.
#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate {
    pub test: Test,
    /// The intervals that are still to be proven.
    pub open: Intervals,
    /// The interval in which the shapes are likeliest to meet.
    pub likeliest: usize,
    /// This is the less, the likelier they are to meet.
    pub rank: f64,
}

/// The working memory of this stage.
#[derive(Clone, Debug, Default)]
pub(super) struct Balls {
    balls: Vec<SweptBall>,
    /// For each frame, a ball around all that it carries, and then how far that can sag.
    frames: Vec<(Point, f64)>,
    near: Vec<Test>,
    pub candidates: Vec<Candidate>,
}

impl Balls {
    /// Finds the candidates, with the likeliest to meet first.
    #[inline(always)]
    pub fn find_candidates(
        &mut self,
        robot: &Robot,
        sweeps: &[Sweep],
        tracks: &[Track],
        margins: &Margins,
    ) {
        self.sweep_balls(robot, sweeps, tracks);
        let bounds_of = |id| match robot.shape(id).entry {
            Entry::Carried(place) => self.balls[place].bounds,
            Entry::Obstacle(_) => robot.shape(id).envelope.bounds(),
        };
        let widest = margins.own.max(margins.world);
        self.near.clear();
        self.near.extend(
            robot
                .pairs
                .tests
                .iter()
                .filter(|&&[a, b]| bounds_of(a).grown(widest).overlaps(&bounds_of(b))),
        );
        for (&own, ball) in robot.carried.iter().zip(&self.balls) {
            robot.obstacles.for_each_in(&ball.bounds.grown(margins.world), |other| {
                self.near.extend(Some([own, other]).filter(|&it| robot.is_implied(it)));
            });
        }
        self.candidates.clear();
        for &test in &self.near {
            let [a, b] = [robot.shape(test[0]), robot.shape(test[1])];
            let (squares, reach) = match (a.entry, b.entry) {
                (Entry::Carried(a), Entry::Carried(b)) => self.balls[a].approach(&self.balls[b]),
                (Entry::Carried(a), _) => self.balls[a].approach_box(&b.envelope),
                (_, Entry::Carried(b)) => self.balls[b].approach_box(&a.envelope),
                _ => (Lanes::splat(0.0), 1.0),
            };
            let limit = (reach + margins.of(robot, test)).powi(2) * (1.0 + PLANE_ROUNDING);
            let open = squares.not_above(limit);
            if open != 0 {
                let least = squares.least();
                let likeliest = squares.not_above(least) & open;
                let likeliest =
                    if likeliest == 0 { open.ilog2() } else { likeliest.trailing_zeros() } as usize;
                self.candidates.push(Candidate { test, open, likeliest, rank: least / limit });
            }
        }
        self.candidates
            .sort_unstable_by(|a, b| a.rank.total_cmp(&b.rank).then(a.test.cmp(&b.test)));
    }

    #[inline(always)]
    fn sweep_balls(&mut self, robot: &Robot, sweeps: &[Sweep], tracks: &[Track]) {
        // Only the balls' centres need a bound on their sag, and one bound serves a whole frame.
        self.frames.clear();
        self.frames.resize(tracks.len(), (Point::origin(), -1.0));
        for &id in &robot.carried {
            let (shape, (centre, radius)) =
                (robot.shape(id), &mut self.frames[robot.shape(id).frame]);
            *centre = if *radius < 0.0 { shape.envelope.centre } else { *centre };
            *radius = radius.max((shape.envelope.centre - *centre).norm());
        }
        for (frame, ball) in self.frames.iter_mut().enumerate().filter(|(_, ball)| ball.1 >= 0.0) {
            ball.1 = Stretch::WHOLE
                .sag(Travel::of(&robot.kinematics, sweeps, (frame, 0), *ball).acceleration);
        }
        self.balls.clear();
        for &id in &robot.carried {
            let shape = robot.shape(id);
            let centres = tracks[shape.frame].apply(&shape.envelope.centre.coords);
            let min = three!(k => centres[k].least()).into();
            let max = three!(k => -(centres[k] * -1.0).least()).into();
            let (bounds, radius) =
                (Bounds { min, max }, shape.envelope.radius + self.frames[shape.frame].1);
            let radius = radius
                + PLANE_ROUNDING * tracks.len() as f64 * (bounds.largest_coordinate() + radius);
            self.balls.push(SweptBall { centres, radius, bounds: bounds.grown(radius) });
        }
    }
}

impl SweptBall {
    /// For each interval, a lower bound on the square of the distance between the centres. The shapes are apart
    /// where that distance is over the second number.
    #[inline(always)]
    fn approach(&self, other: &Self) -> (Lanes, f64) {
        let offsets = three!(k => self.centres[k] - other.centres[k]);
        (along_chords(dot(&offsets, &offsets), &offsets), self.radius + other.radius)
    }

    /// The same, for the distance from the centre to the box of an obstacle.
    #[inline(always)]
    fn approach_box(&self, other: &Envelope) -> (Lanes, f64) {
        let (axes, offsets) =
            (&other.place.rotation, three!(k => self.centres[k] - other.place.translation[k]));
        let gaps = three!(k => {
            let along = offsets[0] * axes[(0, k)] + offsets[1] * axes[(1, k)] + offsets[2] * axes[(2, k)];
            (along.max(along * -1.0) - other.half[k]).max(Lanes::splat(0.0))
        });
        (
            along_chords(dot(&gaps, &gaps), &self.centres),
            self.radius * (1.0 + 1e-5) + other.reach_past_box(),
        )
    }
}

/// Takes the squares of the distances from some `points` to a set, and bounds them along the lines between the
/// points. Each line lies in two balls that the set does not enter.
#[inline(always)]
fn along_chords(squares: Lanes, points: &Vectors) -> Lanes {
    let chords = three!(k => points[k].next() - points[k]);
    squares.min(squares.next()) - dot(&chords, &chords) * 0.25
}
