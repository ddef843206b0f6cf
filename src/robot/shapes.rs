//! The links' shapes, each in the frame that carries it.

use std::sync::Arc;

use super::envelope::Envelope;
use super::kinematics::{Mount, WORLD, normalised};
use super::{LinkRole, Robot};
use crate::geom::{Pose, Rigid};
use crate::model::Model;
use crate::scene::ItemId;

/// One of a link's shapes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ShapeId {
    pub link: u32,
    pub index: u32,
}

/// Two shapes of a pair of links that is tested.
pub(super) type Test = [ShapeId; 2];

pub(super) fn links_of(test: Test) -> [usize; 2] {
    test.map(|shape| shape.link as usize)
}

#[derive(Clone, Debug)]
pub(super) struct MountedShape {
    /// The model as it was given.
    pub surface: Arc<Model>,
    /// The model with its holes as faces, so that no step of a path can pass through one. For one
    /// of the robot's own links it is filled, however open it is.
    pub solid: Arc<Model>,
    pub frame: usize,
    pub pose: Pose,
    pub envelope: Envelope,
    pub entry: Entry,
}

/// Where a shape is listed.
#[derive(Clone, Copy, Debug)]
pub(super) enum Entry {
    /// It is at this place among the shapes that the robot carries.
    Carried(usize),
    /// It is this item of the tree of obstacles.
    Obstacle(ItemId),
}

impl MountedShape {
    pub fn model(&self, is_surface: bool) -> &Model {
        if is_surface { &self.surface } else { &self.solid }
    }
}

impl Robot {
    #[inline]
    pub(super) fn shape(&self, id: ShapeId) -> &MountedShape {
        &self.mounted[id.link as usize][id.index as usize]
    }

    pub(super) fn shapes_of(&self, link: usize) -> impl Iterator<Item = ShapeId> + Clone + use<> {
        (0..self.links[link].shapes.len() as u32)
            .map(move |index| ShapeId { link: link as u32, index })
    }

    pub(super) fn tests_of(&self, [a, b]: [usize; 2]) -> impl Iterator<Item = Test> + use<> {
        let others = self.shapes_of(b);
        self.shapes_of(a).flat_map(move |one| others.clone().map(move |other| [one, other]))
    }

    /// Mounts the links that have no mount yet, with their shapes.
    pub(super) fn mount_links(&mut self) {
        for link in self.mounted.len()..self.links.len() {
            if link >= self.kinematics.mounts.len() {
                self.kinematics.mounts.push(self.mount_of_added(link));
            }
            self.mounted.push(Vec::new());
            self.mount_shapes(link);
        }
    }

    pub(super) fn mount_of_added(&self, link: usize) -> Mount {
        let (anchor, world) =
            (self.anchor_of(link), Mount { frame: WORLD, pose: Pose::identity() });
        let base = anchor.holder.map_or(world, |holder| self.kinematics.mounts[holder]);
        Mount { pose: base.pose * anchor.pose, ..base }
    }

    /// Places the shapes of a link that has none in place, and lists them.
    pub(super) fn mount_shapes(&mut self, link: usize) {
        let (mount, role) = (self.kinematics.mounts[link], self.links[link].role);
        for (id, shape) in self.shapes_of(link).zip(&self.links[link].shapes) {
            let pose = mount.pose * normalised(shape.pose);
            let envelope = Envelope::around(&shape.model).moved(&Rigid::new(&pose));
            let closed = if role == LinkRole::Own {
                shape.model.filled()
            } else {
                shape.model.without_holes()
            };
            let entry = if role == LinkRole::Obstacle {
                Entry::Obstacle(self.obstacles.insert(id, envelope.bounds()))
            } else {
                self.carried.push(id);
                Entry::Carried(self.carried.len() - 1)
            };
            let (surface, solid) = (shape.model.clone(), closed.unwrap_or(&shape.model).clone());
            self.mounted[link].push(MountedShape {
                surface,
                solid,
                frame: mount.frame,
                pose,
                envelope,
                entry,
            });
        }
    }

    /// Takes a link's shapes out of the lists.
    pub(super) fn unmount_shapes(&mut self, link: usize) {
        for shape in std::mem::take(&mut self.mounted[link]) {
            if let Entry::Obstacle(item) = shape.entry {
                self.obstacles.remove(item);
            }
        }
        if self.links[link].role != LinkRole::Obstacle {
            self.carried.retain(|id| id.link as usize != link);
            for (place, id) in self.carried.iter().enumerate() {
                self.mounted[id.link as usize][id.index as usize].entry = Entry::Carried(place);
            }
        }
    }
}
