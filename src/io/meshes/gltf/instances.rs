//! The tree of nodes, and the primitives that it places.

use std::collections::{HashMap, HashSet};

use nalgebra::Matrix4;

use super::schema::{Draco, GltfPrimitive, Root, Whole};
use crate::io::Problem;
use crate::io::meshes::check_instances;
use crate::mesh::{MAX_ELEMENTS, Soup};

/// The limit on how often morph targets and sets of joints may move a vertex, over the whole file.
const MAX_DEFORMATIONS: usize = 10 * MAX_ELEMENTS;

#[derive(Clone, Copy)]
pub(super) enum Topology {
    Triangles,
    Strip,
    Fan,
}

/// A primitive of triangles, as one node shows it.
pub(super) struct Instance<'a> {
    pub node: Whole,
    pub primitive: &'a GltfPrimitive,
    pub topology: Topology,
    pub positions: Whole,
    /// Whether the file states that no vertex lies at the mesh's origin.
    pub avoids_origin: bool,
    /// The compressed mesh, unless the file holds a plain one too.
    pub draco: Option<&'a Draco>,
    /// How many triangles the file says that the primitive has.
    pub triangles: usize,
    /// The weight of each morph target.
    pub weights: &'a [f64],
    pub skin: Option<Whole>,
    pub place: Matrix4<f64>,
}

impl Instance<'_> {
    /// Lists the attributes of joints and of their weights. Each pair gives a vertex four joints.
    pub fn influences(&self) -> Result<Vec<[(String, Whole); 2]>, Problem> {
        let mut sets = Vec::new();
        while self.skin.is_some() {
            let get = |kind| {
                let name = format!("{kind}_{}", sets.len());
                self.primitive.attributes.get(&name).map(|found| found.map(|it| (name, it)))
            };
            let (Some(joints), Some(weights)) = (get("JOINTS")?, get("WEIGHTS")?) else { break };
            sets.push([joints, weights]);
        }
        Ok(sets)
    }
}

/// Lists the scene's instances depth first. They are counted before any data is read for them.
pub(super) fn of_default_scene(root: &Root) -> Result<Vec<Instance<'_>>, Problem> {
    let (mut instances, mut seen) = (Vec::new(), 0);
    let needs_draco = root.extensions_required.iter().flatten().any(|name| name.contains("draco"));
    for (index, place) in walk(root, &scene_nodes(root)?)? {
        let node = root.nodes.get(index, "node")?;
        let Some(mesh) = node.mesh else { continue };
        let mesh = root.meshes.get(mesh, "mesh")?;
        seen += mesh.primitives.len();
        check_instances(seen)?;
        let weights = node.weights.as_deref().or(mesh.weights.as_deref()).unwrap_or_default();
        for primitive in &mesh.primitives {
            let Some(topology) = topology(primitive)? else { continue };
            let Some(positions) = primitive.attributes.get("POSITION")? else { continue };
            let accessor = root.accessors.get(positions, "accessor")?;
            let indices =
                primitive.indices.map_or(Ok(accessor), |at| root.accessors.get(at, "accessor"))?;
            let draco = primitive.extensions.as_ref().and_then(|it| it.draco.as_ref());
            let draco = draco.filter(|_| needs_draco || accessor.buffer_view.is_none());
            instances.push(Instance {
                node: index,
                primitive,
                // Draco gives separate triangles, whatever it was given.
                topology: if draco.is_some() { Topology::Triangles } else { topology },
                positions,
                avoids_origin: accessor.avoids_origin() && weights.is_empty() && draco.is_none(),
                draco,
                triangles: match topology {
                    Topology::Triangles => indices.count.0 / 3,
                    Topology::Strip | Topology::Fan => indices.count.0.saturating_sub(2),
                },
                weights,
                skin: node.skin,
                place,
            });
        }
    }
    check_size(root, &instances).map(|()| instances)
}

/// Finds each node's transform to the world, whether or not the node is in a scene.
pub(super) fn node_places(root: &Root) -> Result<HashMap<Whole, Matrix4<f64>>, Problem> {
    Ok(walk(root, &parentless_nodes(root)?)?.into_iter().collect())
}

/// Reads how a primitive joins its vertices. It returns None for points and lines.
fn topology(primitive: &GltfPrimitive) -> Result<Option<Topology>, Problem> {
    Ok(match primitive.mode.map_or(4, |mode| mode.0) {
        0..4 => None,
        4 => Some(Topology::Triangles),
        5 => Some(Topology::Strip),
        6 => Some(Topology::Fan),
        mode => return Err(Problem::malformed(format!("a primitive has the unknown mode {mode}"))),
    })
}

/// Lists the nodes from `tops` down, depth first, each with its transform to the world.
fn walk(root: &Root, tops: &[Whole]) -> Result<Vec<(Whole, Matrix4<f64>)>, Problem> {
    let (mut placed, mut visited) = (Vec::new(), vec![false; root.nodes.len()]);
    let mut pending: Vec<_> = tops.iter().rev().map(|&node| (node, Matrix4::identity())).collect();
    // No node is visited twice, so the walk ends.
    while let Some((index, parent)) = pending.pop() {
        let node = root.nodes.get(index, "node")?;
        if std::mem::replace(&mut visited[index.0], true) {
            let cause =
                format!("the scene is cyclic or no tree: node {} is reached twice", index.0);
            return Err(Problem::malformed(cause));
        }
        let place = parent * node.transform();
        placed.push((index, place));
        pending.extend(node.children.iter().flatten().rev().map(|&child| (child, place)));
    }
    Ok(placed)
}

/// Lists the top nodes of the default scene or, if none is named, of the first that has any.
fn scene_nodes(root: &Root) -> Result<Vec<Whole>, Problem> {
    let nodes = |scene| Ok(root.scenes.get(scene, "scene")?.nodes.clone().unwrap_or_default());
    if let Some(scene) = root.scene {
        return nodes(scene);
    }
    let mut scenes = (0..root.scenes.len()).map(Whole).map(nodes);
    scenes
        .find(|nodes| !nodes.as_ref().is_ok_and(Vec::is_empty))
        .unwrap_or_else(|| parentless_nodes(root))
}

fn parentless_nodes(root: &Root) -> Result<Vec<Whole>, Problem> {
    let (all, mut children) = ((0..root.nodes.len()).map(Whole), HashSet::new());
    for index in all.clone() {
        let node = root.nodes.get(index, "node")?;
        children.extend(node.children.iter().flatten().map(|child| child.0));
    }
    Ok(all.filter(|node| !children.contains(&node.0)).collect())
}

fn check_size(root: &Root, instances: &[Instance]) -> Result<(), Problem> {
    let rows = |index| root.accessors.get(index, "accessor").map(|accessor| accessor.count.0);
    let (mut vertices, mut triangles, mut deformations) = (0usize, 0usize, 0usize);
    for instance in instances {
        let count = rows(instance.positions)?;
        vertices = vertices.saturating_add(count);
        triangles = triangles.saturating_add(instance.triangles);
        let passes = instance.weights.len() + instance.influences()?.len();
        deformations = deformations.saturating_add(passes.saturating_mul(count.max(1)));
    }
    Soup::check_counts(vertices, triangles)?;
    let cause = format!("morph targets and skins move vertices over {MAX_DEFORMATIONS} times");
    if deformations > MAX_DEFORMATIONS { Err(Problem::too_large(cause)) } else { Ok(()) }
}
