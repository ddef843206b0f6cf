//! Several robots in one cell.

use super::kinematics::Mobility;
use super::{Anchor, Joint, JointKind, Link, LinkRole, Mimic, Robot, RobotError};

impl Robot {
    /// Joins some robots, each under a name, into one whose root link is called `cell`.
    ///
    /// Each stands at its [base](Self::set_base), and keeps its pairs, its locks and its held parts. Its links,
    /// joints and held parts are called `NAME/LINK`, and its joint values come in the order of the `robots`. Every
    /// link of one is tested against every link of another. The obstacles of all are kept
    /// under their own names, which must differ.
    pub fn cell(robots: &[(&str, &Self)]) -> Result<Self, RobotError> {
        let (mut links, mut joints, mut mobility) =
            (vec![Link::new("cell")], Vec::new(), Mobility::default());
        for &(prefix, robot) in robots {
            let named = |name: &String| format!("{prefix}/{name}");
            let root = named(&robot.root_link().name);
            let base = match robot.virtual_joint().filter(|_| robot.mobility.is_base_free) {
                Some(joint) => Joint {
                    name: named(&joint.name),
                    parent: "cell".into(),
                    child: root,
                    ..joint.clone()
                },
                None => Joint::new(&format!("{prefix}:base"), JointKind::Fixed, "cell", &root),
            };
            joints.push(Joint { origin: robot.kinematics.base * base.origin, ..base });
            joints.extend(robot.joints.iter().map(|joint| {
                let [name, parent, child] = [&joint.name, &joint.parent, &joint.child].map(named);
                let mimic =
                    joint.mimic.as_ref().map(|it| Mimic { leader: named(&it.leader), ..*it });
                Joint { name, parent, child, mimic, ..joint.clone() }
            }));
            links.extend(
                robot
                    .own_links()
                    .iter()
                    .map(|link| Link { name: named(&link.name), ..link.clone() }),
            );
            let renamed = |(name, values): (&String, &Vec<f64>)| (named(name), values.clone());
            mobility.locks.extend(robot.mobility.locks.iter().map(renamed));
            mobility.rests.extend(robot.mobility.rests.iter().map(renamed));
        }
        let mut cell = Self::new("cell", links, joints)?;
        cell.set_mobility(mobility)?;
        // For each robot, the number that each of its links has in the cell.
        let mut numbers = Vec::new();
        for &(prefix, robot) in robots {
            let first = 1 + robots[..numbers.len()]
                .iter()
                .map(|(_, it)| it.own_links().len())
                .sum::<usize>();
            let mut own = Vec::from_iter(first..first + robot.own_links().len());
            for (link, anchor) in robot.links[own.len()..].iter().zip(&robot.anchors) {
                let name = if link.role == LinkRole::Held {
                    format!("{prefix}/{}", link.name)
                } else {
                    link.name.clone()
                };
                let anchor = Anchor { holder: anchor.holder.map(|it| own[it]), ..*anchor };
                own.push(cell.links.len());
                cell.add(vec![Link { name, ..link.clone() }], link.role, anchor)?;
            }
            numbers.push(own);
        }
        let mut owners = vec![usize::MAX; cell.links.len()];
        numbers
            .iter()
            .enumerate()
            .for_each(|(owner, own)| own.iter().for_each(|&link| owners[link] = owner));
        let mut pairs = Vec::new();
        for ((_, robot), own) in robots.iter().zip(&numbers) {
            cell.disable_by_default(robot.rules.off_by_default.iter().map(|&link| own[link]));
            pairs.extend(robot.pairs().iter().map(|pair| pair.map(|link| own[link])));
        }
        pairs.extend(cell.pairs().iter().filter(|[a, b]| owners[*a] != owners[*b]));
        // The bases are rigidly joined through the cell, which would leave them out.
        let fixed =
            Vec::from_iter((1..cell.links.len()).filter(|&it| {
                cell.links[it].role != LinkRole::Obstacle && cell.are_rigid([0, it])
            }));
        let of_bases = fixed
            .iter()
            .flat_map(|&a| fixed.iter().map(move |&b| [a, b]))
            .filter(|[a, b]| owners[*a] < owners[*b]);
        pairs.extend(
            of_bases.filter(|&pair| cell.have_shapes(pair) && !cell.is_off_by_default(pair)),
        );
        cell.set_pairs(pairs);
        Ok(cell)
    }
}
