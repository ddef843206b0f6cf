//! How much room a move must leave.

use super::shapes::{Test, links_of};
use super::{BadJoints, LinkRole, Robot};
use crate::options::setters;

/// The distances that a move must keep. A plain number converts to the same margin for every pair.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Margins {
    /// The least distance between the robot and an obstacle.
    pub world: f64,
    /// The least distance between two of the robot's own links or held parts.
    pub own: f64,
    /// If this is above 0, a move may start or end in touch with an obstacle, as when it lifts a part off a
    /// table. Two shapes that are within this distance at either end need no margin until they have parted, and may
    /// overlap by up to this much till then. The proof is that the move would be clear if the obstacle were moved back so far.
    pub touch: f64,
}

setters!(Margins { with_world => world: f64, with_own => own: f64, with_touch => touch: f64 });

impl From<f64> for Margins {
    fn from(margin: f64) -> Self {
        Self { world: margin, own: margin, touch: 0.0 }
    }
}

impl std::fmt::Display for Margins {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "a margin of {}", self.world)?;
        if self.own != self.world {
            write!(out, " from obstacles and {} from itself", self.own)?;
        }
        if self.touch > 0.0 {
            write!(out, ", but for a touch of {} at an end", self.touch)?;
        }
        Ok(())
    }
}

impl Margins {
    pub(super) fn check(self) -> Result<Self, BadJoints> {
        let is_sound =
            self.world >= 0.0 && self.own >= 0.0 && (0.0..f64::INFINITY).contains(&self.touch);
        if is_sound { Ok(self) } else { Err(BadJoints::Margin) }
    }

    #[inline]
    pub(super) fn of(&self, robot: &Robot, test: Test) -> f64 {
        let is_world =
            links_of(test).iter().any(|&link| robot.links[link].role == LinkRole::Obstacle);
        if is_world { self.world } else { self.own }
    }
}
