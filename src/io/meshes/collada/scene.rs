//! The geometries that the scene shows, and where.
//!
//! Nodes that instance each other can make a huge scene from a small file. So each node is read
//! once, and the instances are counted before any is listed.

use std::collections::HashMap;

use nalgebra::{Isometry3, Matrix4, Rotation3};

use super::Ids;
use crate::geom::{Point, Vector};
use crate::io::Problem;
use crate::io::meshes::check_instances;
use crate::io::xml::Element;
use crate::workers::checkpoint;

/// What an element shows, in its parent's frame.
#[derive(Clone, Copy)]
struct Branch<'a> {
    place: Matrix4<f64>,
    content: Content<'a>,
    instances: usize,
}

#[derive(Clone, Copy)]
enum Content<'a> {
    Geometry(Element<'a>),
    /// The index of a group of branches. No group has just one, so listing takes linear time.
    Group(usize),
}

enum Step<'a> {
    Enter(Element<'a>),
    /// Leaves an element once all that it shows has been read. It has its transform and that list.
    Leave(Element<'a>, Matrix4<f64>, Vec<Element<'a>>),
}

/// Lists each geometry that the scene shows, with its transform, depth first.
pub(super) fn instances<'a>(
    root: Element<'a>,
    ids: &Ids<'a>,
    to_metres: Matrix4<f64>,
) -> Result<Vec<(Element<'a>, Matrix4<f64>)>, Problem> {
    let named = root.first("scene").and_then(|scene| scene.first("instance_visual_scene"));
    let scene = match named {
        Some(instance) => Some(ids.follow(instance, "url", "visual_scene")?),
        None => root.descendants().find(|element| element.name() == "visual_scene"),
    };
    let Some(scene) = scene else {
        let geometries = root.all("library_geometries").flat_map(|library| library.all("geometry"));
        let found: Vec<_> = geometries.map(|geometry| (geometry, to_metres)).collect();
        return check_instances(found.len()).map(|()| found);
    };
    let (mut groups, mut found) = (Vec::new(), Vec::new());
    let mut pending = vec![(read_branches(scene, ids, &mut groups)?, to_metres)];
    while let Some((branch, outer)) = pending.pop() {
        let place = outer * branch.place;
        match branch.content {
            Content::Geometry(geometry) => found.push((geometry, place)),
            Content::Group(group) => {
                pending.extend(groups[group].iter().rev().map(|&it| (it, place)))
            }
        }
    }
    Ok(found)
}

fn read_branches<'a>(
    scene: Element<'a>,
    ids: &Ids<'a>,
    groups: &mut Vec<Vec<Branch<'a>>>,
) -> Result<Branch<'a>, Problem> {
    // An element has no branch from when it is entered until it is left.
    let mut read = HashMap::<usize, Option<Branch>>::new();
    let mut steps = vec![Step::Enter(scene)];
    while let Some(step) = steps.pop() {
        checkpoint();
        match step {
            Step::Enter(element) => match read.get(&element.number()) {
                Some(Some(_)) => {}
                Some(None) => return Err(element.problem("is in a cycle")),
                None if element.name() == "geometry" => {
                    let (place, content) = (Matrix4::identity(), Content::Geometry(element));
                    read.insert(element.number(), Some(Branch { place, content, instances: 1 }));
                }
                None => {
                    read.insert(element.number(), None);
                    let (place, shown) = shown_by(element, ids)?;
                    steps.push(Step::Leave(element, place, shown.clone()));
                    steps.extend(shown.into_iter().rev().map(Step::Enter));
                }
            },
            Step::Leave(element, place, shown) => {
                let branches = shown.iter().filter_map(|child| read[&child.number()]);
                let branches: Vec<Branch> = branches.filter(|it| it.instances > 0).collect();
                let instances = branches.iter().map(|it| it.instances).sum();
                check_instances(instances)?;
                let branch = match branches[..] {
                    [only] => Branch { place: place * only.place, ..only },
                    _ => {
                        groups.push(branches);
                        Branch { place, content: Content::Group(groups.len() - 1), instances }
                    }
                };
                read.insert(element.number(), Some(branch));
            }
        }
    }
    Ok(read[&scene.number()].expect("every element that is entered is left"))
}

/// Reads the transform of a node, a controller or a skin, and the elements that it shows.
fn shown_by<'a>(
    element: Element<'a>,
    ids: &Ids<'a>,
) -> Result<(Matrix4<f64>, Vec<Element<'a>>), Problem> {
    let (mut place, mut shown) = (Matrix4::identity(), Vec::new());
    if element.name() == "skin" {
        let follow = |kind| ids.follow(element, "source", kind);
        let source = follow("geometry").or_else(|_| follow("controller"))?;
        return Ok((element.first("bind_shape_matrix").map_or(Ok(place), matrix)?, vec![source]));
    }
    for child in element.children() {
        match child.name() {
            "node" | "skin" | "geometry" => shown.push(child),
            "instance_geometry" => shown.push(ids.follow(child, "url", "geometry")?),
            "instance_node" => shown.push(ids.follow(child, "url", "node")?),
            "instance_controller" => shown.push(ids.follow(child, "url", "controller")?),
            "morph" => shown.push(ids.follow(child, "source", "geometry")?),
            _ => place *= transform(child)?,
        }
    }
    Ok((place, shown))
}

fn matrix(element: Element) -> Result<Matrix4<f64>, Problem> {
    Ok(Matrix4::from_row_slice(&element.content::<16>()?))
}

/// Reads a child of a node as a transform. Any other kind of child gives the identity.
fn transform(element: Element) -> Result<Matrix4<f64>, Problem> {
    Ok(match element.name() {
        "matrix" => matrix(element)?,
        "translate" => Matrix4::new_translation(&Vector::from(element.content::<3>()?)),
        "scale" => Matrix4::new_nonuniform_scaling(&Vector::from(element.content::<3>()?)),
        "rotate" => {
            let [x, y, z, degrees] = element.content()?;
            let axis = Vector::new(x, y, z).try_normalize(0.0).unwrap_or_default();
            Rotation3::new(axis * degrees.to_radians()).to_homogeneous()
        }
        "lookat" => {
            let numbers: [f64; 9] = element.content()?;
            let [eye, target, up] = [0, 3, 6].map(|at| Point::from_slice(&numbers[at..at + 3]));
            Isometry3::look_at_rh(&eye, &target, &up.coords).inverse().to_homogeneous()
        }
        "skew" => return Err(element.unsupported("export the model with matrices")),
        _ => Matrix4::identity(),
    })
}
