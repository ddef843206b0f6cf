//! How a clearance, and a link's pose, change with each joint value.

use nalgebra::{Matrix3, Matrix6xX, Quaternion, Vector4};

use super::kinematics::Mount;
use super::motion::Movement;
use super::{BadJoints, Clearance, Robot, RobotQuery};
use crate::geom::{Rigid, Vector};
use crate::model::Posed;
use crate::query::{Contact, Depth, Query};

/// Once two shapes are moved free, places within this share of the move's length count as touching.
const CONTACT_REACH: f64 = 1e-4;
/// Contact normals that sum to within this of a move's direction account for all of it.
const BALANCED: f64 = 1e-6;
/// Three contacts are enough, and each round finds a better set, so this is seldom reached.
const MOST_ROUNDS: usize = 16;

impl RobotQuery {
    /// The derivative of a clearance that was found at `values`, by each of those values. Where two
    /// pairs or two places tie, the clearance has a kink, and this is the slope of the side that
    /// was found.
    ///
    /// A quaternion gets the derivative by each of its four numbers. Its length does not matter,
    /// so those four are at right angles to it.
    pub fn gradient(
        &mut self,
        robot: &Robot,
        values: &[f64],
        clearance: &Clearance,
    ) -> Result<&[f64], BadJoints> {
        self.configure(robot, values)?;
        self.gradient.clear();
        self.gradient.resize(values.len(), 0.0);
        let frames = robot.frames_of(clearance.links);
        let shared = robot.kinematics.shared_depth(frames);
        for ((frame, point), sign) in frames.into_iter().zip(clearance.points).zip([-1.0, 1.0]) {
            let own =
                robot.kinematics.chain(frame).take_while(|(_, motion)| motion.depth >= shared);
            for (frame, motion) in own {
                let Rigid { rotation, translation } = &self.configuration.places[frame];
                // These are the gains in clearance for a shift, and for a turn, in the motion's own
                // frame.
                let by_shift = rotation.tr_mul(&clearance.normal) * sign;
                let lever = (point.coords - translation).cross(&clearance.normal);
                let by_turn = rotation.tr_mul(&(lever + clearance.couple)) * sign;
                let slopes = &mut self.gradient[motion.variable..];
                match motion.movement {
                    Movement::Slide(axis) => slopes[0] += motion.multiplier * by_shift.dot(&axis),
                    Movement::Turn(axis) => slopes[0] += motion.multiplier * by_turn.dot(&axis),
                    Movement::Ball => {
                        let q = motion.quaternion(values);
                        let by_part: Vector4<f64> =
                            (q * Quaternion::from_imag(by_turn)).coords * (2.0 / q.norm_squared());
                        slopes.iter_mut().zip(&by_part).for_each(|(slope, part)| *slope += part);
                    }
                }
            }
        }
        Ok(&self.gradient)
    }
}

impl Robot {
    /// The Jacobian of each of the [links](Self::links), with a column for each joint value. Its first three rows
    /// are the velocity of the link's origin, and the last three are its angular velocity, both along the world's axes.
    pub fn link_jacobians(&self, values: &[f64]) -> Result<Vec<Matrix6xX<f64>>, BadJoints> {
        self.kinematics.check(values)?;
        let mut frames = Vec::new();
        self.kinematics.place(values, &mut frames);
        let jacobian = |mount: &Mount| {
            let (origin, mut matrix) = (
                (frames[mount.frame] * mount.pose).translation.vector,
                Matrix6xX::zeros(values.len()),
            );
            for (frame, motion) in self.kinematics.chain(mount.frame) {
                let (place, mut column) = (frames[frame], motion.variable);
                let mut add = |shift: Vector, turn: Vector| {
                    let velocity =
                        place * shift + (place * turn).cross(&(origin - place.translation.vector));
                    let rates = velocity.iter().chain(&(place * turn)).copied().collect::<Vec<_>>();
                    matrix
                        .column_mut(column)
                        .iter_mut()
                        .zip(rates)
                        .for_each(|(sum, rate)| *sum += rate);
                    column += 1;
                };
                match motion.movement {
                    Movement::Slide(axis) => add(axis * motion.multiplier, Vector::zeros()),
                    Movement::Turn(axis) => add(Vector::zeros(), axis * motion.multiplier),
                    Movement::Ball => {
                        let q = motion.quaternion(values);
                        let turn = |k| {
                            (q.conjugate()
                                * Quaternion::from(Vector4::ith(k, 2.0 / q.norm_squared())))
                            .imag()
                        };
                        (0..4).for_each(|k| add(Vector::zeros(), turn(k)));
                    }
                }
            }
            matrix
        };
        Ok(self.kinematics.mounts.iter().map(jacobian).collect())
    }
}

/// The moment, about the depth's own point, of the contacts that keep the freeing move from being
/// shorter. Their normals, weighted by the Lagrange multipliers of that least move, sum to its direction.
pub(super) fn couple(query: &mut Query, [a, mut b]: [Posed; 2], depth: &Depth) -> Vector {
    let direction = depth.translation / depth.depth;
    if (direction - depth.normal).norm() <= BALANCED {
        return Vector::zeros();
    }
    b.pose.translation.vector += depth.translation;
    let contacts = query.contacts(a, b, CONTACT_REACH * depth.depth);
    let moment = |&(contact, weight): &(&Contact, f64)| {
        (contact.point_a - depth.point_a).cross(&contact.normal) * weight
    };
    multipliers(contacts, &direction).iter().map(moment).sum()
}

type Weighted<'a> = Vec<(&'a Contact, f64)>;

/// At most three contacts whose normals, with positive weights, sum most nearly to `direction`. This
/// is least squares by an active set: each round admits the normal that best meets what is lacking.
fn multipliers<'a>(contacts: &'a [Contact], direction: &Vector) -> Weighted<'a> {
    let lack = |set: &Weighted| {
        direction - set.iter().map(|(contact, weight)| contact.normal * *weight).sum::<Vector>()
    };
    let mut active = Weighted::new();
    for _ in 0..MOST_ROUNDS {
        let lacking = lack(&active);
        let gain = |contact: &Contact| contact.normal.dot(&lacking);
        let best = contacts.iter().max_by(|a, b| gain(a).total_cmp(&gain(b)));
        let Some(new) = best.filter(|&best| gain(best) > BALANCED) else { break };
        let with_new = |subset: usize| {
            let kept = active.iter().enumerate().filter(|(at, _)| subset >> at & 1 == 1);
            fitted(kept.map(|(_, &(contact, _))| contact).chain([new]).collect(), direction)
        };
        let sets = (0..1 << active.len()).filter_map(with_new);
        match sets.min_by(|a, b| lack(a).norm().total_cmp(&lack(b).norm())) {
            Some(better) if lack(&better).norm() < lacking.norm() => active = better,
            _ => break,
        }
    }
    active
}

/// The least squares weights of these contacts, unless their normals are dependent or one would pull.
fn fitted<'a>(set: Vec<&'a Contact>, direction: &Vector) -> Option<Weighted<'a>> {
    let normals = Matrix3::from_fn(|row, at| set.get(at).map_or(0.0, |it| it.normal[row]));
    let unused = Matrix3::from_diagonal(&Vector::from_fn(|at, _| f64::from(at >= set.len())));
    let weights = (normals.tr_mul(&normals) + unused).cholesky()?.solve(&normals.tr_mul(direction));
    let is_valid = set.len() <= 3 && weights.iter().all(|&weight| weight >= 0.0);
    is_valid.then(|| set.into_iter().zip(weights.iter().copied()).collect())
}
