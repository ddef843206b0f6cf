//! Where an instance's vertices are: morphed, and then placed by its skin or else by its node.

use std::collections::HashMap;

use nalgebra::Matrix4;

use super::buffers::{Buffers, MAT4, VEC3, VEC4};
use super::instances::{Instance, node_places};
use super::schema::{Root, Whole};
use crate::geom::{Point, Vector};
use crate::io::Problem;

/// Reads the vertices in the mesh's own frame, moved by the default weights of its morph targets.
pub(super) fn morphed(instance: &Instance, buffers: &mut Buffers) -> Result<Vec<Point>, Problem> {
    let mut coordinates =
        buffers.attribute(instance, ("POSITION", instance.positions), VEC3, None)?;
    let targets = instance.primitive.targets.iter().flatten().zip(instance.weights);
    for (target, weight) in targets.filter(|(_, weight)| **weight != 0.0) {
        let Some(accessor) = target.get("POSITION")? else { continue };
        let shifts = buffers.numbers(accessor, VEC3, Some(coordinates.len() / 3))?;
        coordinates.iter_mut().zip(shifts).for_each(|(x, shift)| *x += weight * shift);
    }
    Ok(coordinates.chunks_exact(3).map(Point::from_slice).collect())
}

/// A placer takes vertices to the world, and remembers the joints of each skin that it has read.
pub(super) struct Placer<'a> {
    root: &'a Root,
    /// The nodes' transforms to the world, which are found when a skin first needs them.
    node_places: HashMap<Whole, Matrix4<f64>>,
    joints: HashMap<usize, Vec<Matrix4<f64>>>,
}

/// A weighted mean, kept as offsets from its first point, so that it is exact where all agree.
#[derive(Clone, Default)]
struct Blend {
    first: Option<Point>,
    offset: Vector,
    weight: f64,
}

impl<'a> Placer<'a> {
    pub fn new(root: &'a Root) -> Self {
        Self { root, node_places: HashMap::new(), joints: HashMap::new() }
    }

    /// Moves the `points` of an instance to the world, and returns whether that mirrors them.
    pub fn place(
        &mut self,
        points: &mut [Point],
        instance: &Instance,
        buffers: &mut Buffers,
    ) -> Result<bool, Problem> {
        let (mut blends, mut leading) = (Vec::new(), None);
        for (skin, accessors) in instance.skin.iter().cycle().zip(instance.influences()?) {
            let joints = self.joints_of(*skin, buffers)?;
            let [numbers, weights] = accessors.map(|(name, accessor)| {
                buffers.attribute(instance, (&name, accessor), VEC4, Some(points.len()))
            });
            blends.resize(points.len(), Blend::default());
            let influences = numbers?.into_iter().zip(weights?).enumerate();
            for (slot, (number, weight)) in influences.filter(|(_, (_, weight))| *weight > 0.0) {
                let joint = joints.get(number as usize).ok_or_else(|| {
                    Problem::malformed(format!("skin {} has no joint {number} (from 0)", skin.0))
                })?;
                let (moved, blend) =
                    (joint.transform_point(&points[slot / 4]), &mut blends[slot / 4]);
                let first = *blend.first.get_or_insert(moved);
                blend.offset += weight * (moved - first);
                blend.weight += weight;
                leading.get_or_insert(*joint);
            }
        }
        for (vertex, point) in points.iter_mut().enumerate() {
            *point = match blends.get(vertex) {
                Some(Blend { first: Some(first), offset, weight }) => first + offset / *weight,
                _ => instance.place.transform_point(point),
            };
        }
        Ok(leading.unwrap_or(instance.place).determinant() < 0.0)
    }

    /// Gives each joint's transform from the mesh's frame to the world.
    fn joints_of(
        &mut self,
        index: Whole,
        buffers: &mut Buffers,
    ) -> Result<&[Matrix4<f64>], Problem> {
        if !self.joints.contains_key(&index.0) {
            if self.node_places.is_empty() {
                self.node_places = node_places(self.root)?;
            }
            let skin = self.root.skins.get(index, "skin")?;
            let bad = |fault: &str| Problem::malformed(format!("skin {} {fault}", index.0));
            let binds = skin.inverse_bind_matrices.map(|at| buffers.numbers(at, MAT4, None));
            let binds = binds.transpose()?;
            let joint = |(number, node): (usize, &Whole)| {
                let place = self.node_places.get(node).copied();
                let place = place.ok_or_else(|| bad("has a joint that is in no tree of nodes"))?;
                let Some(binds) = &binds else { return Ok(place) };
                let bind = binds.chunks_exact(16).nth(number);
                let bind = bind.ok_or_else(|| bad("has too few inverse bind matrices"))?;
                Ok(place * Matrix4::from_column_slice(bind))
            };
            let joints = skin.joints.iter().enumerate().map(joint);
            self.joints.insert(index.0, joints.collect::<Result<_, Problem>>()?);
        }
        Ok(&self.joints[&index.0])
    }
}
