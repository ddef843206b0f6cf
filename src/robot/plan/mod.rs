//! Planning a path whose every move is proven.

mod shorten;
mod space;
mod trees;

use space::JointSpace;

use super::moves::Move;
use super::{BadJoints, Margins, Robot, RobotQuery};
use crate::digits::significant;
use crate::options::setters;
use crate::random::{DEFAULT_SEED, Random};
use crate::suggest::names;
use crate::workers::checkpoint;

/// A planner passes over a move whose proof would take more planes than this. Other moves are cheaper.
const MOST_PLANES: usize = 2_000;

/// How a path is planned.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PlanOptions {
    /// The distances that the path must keep. A touch is allowed only at its start and its goal.
    pub margins: Margins,
    /// The same seed gives the same path.
    pub seed: u64,
    /// The search is given up once it has tried this many moves.
    pub budget: usize,
}

setters!(PlanOptions { with_margins => margins: Margins, with_seed => seed: u64, with_budget => budget: usize });

impl Default for PlanOptions {
    fn default() -> Self {
        Self { margins: Margins::default(), seed: DEFAULT_SEED, budget: 100_000 }
    }
}

/// One end of a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathEnd {
    /// The joint values that the path starts from.
    Start,
    /// The joint values that it ends at.
    Goal,
}

names!(PathEnd, "end", { Start => "start", Goal => "goal" });

/// Why no path was planned.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum PlanFailure {
    /// The question itself has a fault.
    #[error(transparent)]
    Joints(#[from] BadJoints),
    /// At this end, the joint of this name has a value that is more than a rounding past its limits.
    #[error("at the {0}, {1} is past its limits")]
    PastLimits(PathEnd, String),
    /// At this end, the two links of these names are this far apart, which is too near. In a collision it is 0.
    #[error("at the {}, {} and {} {}", .0, .1[0], .1[1], if *.2 > 0.0 { format!("are {} apart, which is within their margin", significant(*.2, 3)) } else { "collide".into() })]
    Blocked(PathEnd, [String; 2], f64),
    /// The budget of this many moves ended. There may still be a path.
    #[error("no path was found in {0} moves, though there may be one")]
    OutOfBudget(usize),
}

struct Planner<'a> {
    query: &'a mut RobotQuery,
    robot: &'a Robot,
    space: JointSpace<'a>,
    ends: [&'a [f64]; 2],
    margins: Margins,
    random: Random,
    moves_left: usize,
}

impl RobotQuery {
    /// Plans a short path from `start` to `goal`, within the joints' limits. It gives the waypoints, which begin and
    /// end with exactly those values. The move from each to the next is [clear](Self::path).
    ///
    /// ```
    /// use hullwright::robot::PlanOptions;
    /// use hullwright::{Joint, JointKind, Link, Model, Pose, Robot, RobotQuery};
    ///
    /// let puck = Link::new("puck").with_shape(Model::sphere(0.5)?, Pose::identity());
    /// let slide = Joint::new("slide", JointKind::Planar, "floor", "puck");
    /// let mut robot = Robot::new("puck", vec![Link::new("floor"), puck], vec![slide])?;
    /// robot.add_obstacles([Link::new("post").with_shape(Model::cylinder(1.0, 2.0)?, Pose::identity())])?;
    ///
    /// let path = RobotQuery::new().plan(&robot, &[-3.0, 0.0, 0.0], &[3.0, 0.0, 0.0], &PlanOptions::default())?;
    /// assert!(path.iter().any(|values| values[1].abs() > 1.4));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn plan(
        &mut self,
        robot: &Robot,
        start: &[f64],
        goal: &[f64],
        options: &PlanOptions,
    ) -> Result<Vec<Vec<f64>>, PlanFailure> {
        let (ends, PlanOptions { margins, seed, budget }) = ([start, goal], *options);
        Move::new(robot, ends, margins)?;
        for (values, end) in ends.into_iter().zip([PathEnd::Start, PathEnd::Goal]) {
            if let Some((past, _)) =
                robot.variables().iter().zip(values).find(|(it, value)| it.is_past_limits(**value))
            {
                return Err(PlanFailure::PastLimits(end, past.name.clone()));
            } else if let Some(breach) = self.path(robot, values, values, margins)?.breach() {
                let names = robot.names_of(breach.clearance.links).map(String::from);
                return Err(PlanFailure::Blocked(end, names, breach.clearance.distance));
            }
        }
        if self.path_is_clear(robot, start, goal, margins)? {
            return Ok(ends.map(Vec::from).into());
        }
        let (space, random) = (JointSpace::new(robot, ends), Random::new(seed));
        let mut planner =
            Planner { query: self, robot, space, ends, margins, random, moves_left: budget };
        while let Some(mut path) = planner.connect() {
            planner.shorten(&mut path);
            // A move may have been proven backwards, or as part of a longer one, and so with other samples.
            let mut is_clear = |it: &[Vec<f64>]| {
                planner.query.path_is_clear(robot, &it[0], &it[1], margins) == Ok(true)
            };
            if path.windows(2).all(&mut is_clear) {
                return Ok(path);
            }
        }
        Err(PlanFailure::OutOfBudget(budget))
    }
}

impl Planner<'_> {
    /// Whether a move is quickly proven to be clear.
    fn is_clear(&mut self, from: &[f64], to: &[f64]) -> bool {
        checkpoint();
        self.moves_left = self.moves_left.saturating_sub(1);
        let mut is_proven = |from, to, margins| {
            let (way, mut budget) =
                (Move { robot: self.robot, ends: [from, to], margins }, MOST_PLANES);
            (0..self.query.begin_move(&way)).all(|number| {
                self.query.doubts(&way, number, &mut budget).iter().all(Option::is_none)
            })
        };
        let strict = self.margins.with_touch(0.0);
        if self.margins.touch == 0.0 || !(self.ends.contains(&from) || self.ends.contains(&to)) {
            return is_proven(from, to, strict);
        }
        is_proven(from, to, self.margins)
            && [from, to].iter().all(|it| self.ends.contains(it) || is_proven(it, it, strict))
    }
}
