//! Obstacles and held parts, which come, move and go.

use super::kinematics::normalised;
use super::shapes::ShapeId;
use super::{Anchor, Link, LinkRole, Robot, RobotError, check_links};
use crate::geom::{BadPose, Bounds, Pose};
use crate::scene::{ItemId, Octree, Playback, TreeOptions};

/// Searches are quickest with about this many boxes in a leaf.
const LEAF_CAPACITY: usize = 16;

/// The broad phase: a tree of the boxes around the obstacles' shapes.
#[derive(Clone, Debug)]
pub(super) struct ObstacleTree {
    tree: Octree,
    /// The shape of each item.
    shapes: Vec<ShapeId>,
}

impl Default for ObstacleTree {
    fn default() -> Self {
        Self {
            tree: Octree::new(&TreeOptions::default().with_capacity(LEAF_CAPACITY)),
            shapes: Vec::new(),
        }
    }
}

impl ObstacleTree {
    pub fn insert(&mut self, shape: ShapeId, bounds: Bounds) -> ItemId {
        let item = self.tree.insert(bounds);
        self.shapes.resize(self.shapes.len().max(item.index() + 1), shape);
        self.shapes[item.index()] = shape;
        item
    }

    pub fn remove(&mut self, item: ItemId) {
        self.tree.remove(item);
    }

    pub fn is_empty(&self) -> bool {
        self.tree.is_empty()
    }

    #[inline]
    pub fn for_each_in(&self, range: &Bounds, mut visit: impl FnMut(ShapeId)) {
        self.tree.for_each(&|bounds| bounds.overlaps(range), &mut |item| {
            visit(self.shapes[item.index()])
        });
    }
}

impl Robot {
    /// Adds bodies that stand still, with their shapes placed in the world. They are tested against
    /// all links and held parts, the root too, but not against each other.
    pub fn add_obstacles(
        &mut self,
        obstacles: impl IntoIterator<Item = Link>,
    ) -> Result<(), RobotError> {
        let world = Anchor { holder: None, pose: Pose::identity() };
        self.add(obstacles.into_iter().collect(), LinkRole::Obstacle, world)
    }

    /// Fixes a `part` to the link called `holder`, in that link's frame. It is tested against
    /// everything except the holder, what is rigidly joined to the holder, and the links below it,
    /// such as a hand's fingers.
    pub fn attach(&mut self, holder: &str, part: Link) -> Result<(), RobotError> {
        let anchor = self.anchor_of(self.link(holder)?);
        self.add(vec![part], LinkRole::Held, anchor)
    }

    /// Gives an obstacle a new pose in the world, or a held part one in the frame of the link that carries it.
    /// That is the pose of its first shape. The same pairs are tested as before.
    pub fn move_body(&mut self, name: &str, pose: Pose) -> Result<(), RobotError> {
        let link = self.added(name)?;
        BadPose::check(&pose)
            .map_err(|error| RobotError::of_link(name, format!("cannot be moved: {error}")))?;
        self.unmount_shapes(link);
        self.anchors[link - self.tree.link_count()].pose = normalised(pose);
        self.kinematics.mounts[link] = self.mount_of_added(link);
        self.mount_shapes(link);
        Ok(())
    }

    /// Takes an obstacle or a held part away. The last of the [links](Self::links) gets its number.
    pub fn remove(&mut self, name: &str) -> Result<Link, RobotError> {
        let (link, last) = (self.added(name)?, self.links.len() - 1);
        [link, last].into_iter().for_each(|it| self.unmount_shapes(it));
        self.mounted.pop();
        self.kinematics.mounts.swap_remove(link);
        self.anchors.swap_remove(link - self.tree.link_count());
        let removed = self.links.swap_remove(link);
        self.numbers.remove(name);
        if link != last {
            self.numbers.insert(self.links[link].name.clone(), link);
            self.mount_shapes(link);
        }
        self.renumber_pairs(link, last);
        Ok(removed)
    }

    /// Makes an obstacle a part that `holder` holds, just as the two lie at these joint `values`.
    pub fn pick_up(
        &mut self,
        holder: &str,
        obstacle: &str,
        values: &[f64],
    ) -> Result<(), RobotError> {
        let carrier = self.carrier(self.link(holder)?);
        let carrier = carrier
            .ok_or_else(|| RobotError::of_link(holder, "is an obstacle, and can hold nothing"))?;
        self.change_role(obstacle, LinkRole::Obstacle, Some(carrier), values)
    }

    /// Lets go of a held part, which becomes an obstacle where it is at these joint `values`.
    pub fn release(&mut self, part: &str, values: &[f64]) -> Result<(), RobotError> {
        self.change_role(part, LinkRole::Held, None, values)
    }

    fn change_role(
        &mut self,
        name: &str,
        role: LinkRole,
        holder: Option<usize>,
        values: &[f64],
    ) -> Result<(), RobotError> {
        let link = self.added(name)?;
        if self.links[link].role != role {
            return Err(RobotError::of_link(
                name,
                if holder.is_some() { "is already held" } else { "is not held" },
            ));
        }
        self.kinematics
            .check(values)
            .map_err(|error| RobotError::of_link(name, format!("is nowhere: {error}")))?;
        let mut frames = Vec::new();
        self.kinematics.place(values, &mut frames);
        let pose_of = |link: usize| {
            frames[self.kinematics.mounts[link].frame] * self.kinematics.mounts[link].pose
        };
        let pose =
            normalised(holder.map_or(pose_of(link), |it| pose_of(it).inv_mul(&pose_of(link))));
        let body = self.remove(name)?;
        self.add(
            vec![body],
            if holder.is_some() { LinkRole::Held } else { LinkRole::Obstacle },
            Anchor { holder, pose },
        )
    }

    /// The number of an obstacle or a held part.
    fn added(&self, name: &str) -> Result<usize, RobotError> {
        let is_added = |&link: &usize| link >= self.tree.link_count();
        Some(self.link(name)?).filter(is_added).ok_or_else(|| {
            RobotError::of_link(name, "is the robot's own, and no obstacle or held part")
        })
    }

    pub(super) fn add(
        &mut self,
        links: Vec<Link>,
        role: LinkRole,
        anchor: Anchor,
    ) -> Result<(), RobotError> {
        check_links(&links, &self.numbers)?;
        let first = self.links.len();
        links.into_iter().for_each(|link| self.admit(Link { role, ..link }, anchor));
        self.pair_up(first);
        Ok(())
    }

    /// Adds a held part or an obstacle that was checked, and lists no pair. Its frame becomes its first shape's.
    pub(super) fn admit(&mut self, mut link: Link, mut anchor: Anchor) {
        let shapes = link.shapes.split_first_mut();
        if let Some((first, others)) = shapes.filter(|(first, _)| first.pose != Pose::identity()) {
            let frame = normalised(std::mem::take(&mut first.pose));
            others.iter_mut().for_each(|it| it.pose = frame.inv_mul(&normalised(it.pose)));
            anchor.pose *= frame;
        }
        self.numbers.insert(link.name.clone(), self.links.len());
        self.links.push(link);
        self.anchors.push(anchor);
        self.mount_links();
    }
}

impl Playback {
    /// The bodies of a scene file that has one frame, for
    /// [`Robot::add_obstacles`](crate::Robot::add_obstacles). It is None if they move.
    pub fn into_obstacles(mut self) -> Option<Vec<Link>> {
        self.advance();
        if self.advance().is_some() {
            return None;
        }
        let (scene, mut links) = (self.scene(), Vec::<Link>::new());
        let shape =
            |body| Some((self.name(body)?, scene.model(body).ok()?, scene.pose(body).ok()?));
        for (name, model, pose) in scene.bodies().filter_map(shape) {
            let link = links.pop_if(|last| last.name == name).unwrap_or_else(|| Link::new(name));
            links.push(link.with_shape(model.clone(), pose));
        }
        Some(links)
    }
}
