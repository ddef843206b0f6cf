//! One MuJoCo scene of many bodies, which stand in a grid on a floor.

use std::path::{Path, PathBuf};

use crate::cover::BodyOptions;
use crate::geom::{Bounds, Vector};
use crate::io::writing::place::relative;
use crate::io::xml::edits::edited;
use crate::io::xml::writer::{Xml, spaced, xml};
use crate::io::xml::{Element, Tree};
use crate::io::{FileError, InFile, Problem, decode, read_own, stem};
use crate::mesh::{Appearance, Mesh, UpAxis};

/// Each place in the grid is this many times as wide as what stands in it.
const SPACING: f64 = 1.25;

/// A body that has been written as MJCF.
pub(super) struct Placed {
    /// The number of its mesh file. The parts of one file stay together.
    pub member: usize,
    pub file: PathBuf,
    pub bounds: Bounds,
}

pub(super) fn upright_bounds(
    mesh: &Mesh,
    looks: Option<&Appearance>,
    body: &BodyOptions,
) -> Bounds {
    let turn = body.up_axis(looks).turned_to(UpAxis::Z);
    Bounds::around([mesh.bounds().min, mesh.bounds().max].map(|corner| turn * corner))
}

/// Writes the scene that will be saved at `path`. There must be at least one body.
pub(super) fn of(path: &Path, bodies: &[Placed]) -> Result<String, FileError> {
    let groups = Vec::from_iter(bodies.chunk_by(|a, b| a.member == b.member));
    let around = |group: &&[Placed]| {
        Bounds::around(group.iter().flat_map(|it| [it.bounds.min, it.bounds.max]))
    };
    let boxes: Vec<Bounds> = groups.iter().map(around).collect();
    let step = SPACING * boxes.iter().map(|it| it.size().xy().max()).fold(0.0, f64::max);
    let columns = groups.len().isqrt() + usize::from(groups.len().isqrt().pow(2) < groups.len());
    // A lone file keeps its own coordinates, and the floor comes to it.
    let (is_lone, mut assets, mut world) = (groups.len() == 1, Vec::new(), Vec::new());
    let floor = if is_lone { boxes[0].min.z } else { 0.0 };
    world.push(xml! { light, directional: true, pos: "0 0 1", dir: "0.3 0.4 -1" });
    world.push(
        xml! { geom, name: "floor", type: "plane", size: "0 0 1", pos: spaced([0.0, 0.0, floor]) },
    );
    for (number, (group, bounds)) in groups.into_iter().zip(boxes).enumerate() {
        let place = Vector::new((number % columns) as f64, (number / columns) as f64, 0.0) * step;
        let foot = Vector::new(bounds.centre().x, bounds.centre().y, bounds.min.z);
        let shift = if is_lone { Vector::zeros() } else { place - foot };
        for Placed { file, .. } in group {
            let (own, body) =
                moved(file, &relative(&file.with_file_name(""), path), &shift).in_file(file)?;
            assets.extend(own);
            world.push(body);
        }
    }
    let sections = [xml! { asset }.listing(assets), xml! { worldbody }.listing(world)];
    Ok(format!("{}\n", xml! { mujoco, model: stem(path) }.listing(sections)))
}

/// Gives the assets of a body's `file` with paths that start in `folder`, and the body moved by `shift`.
fn moved(file: &Path, folder: &str, shift: &Vector) -> Result<(Vec<Xml>, Xml), Problem> {
    let bytes = read_own(file)?;
    let text = decode(&bytes);
    let tree = Tree::parse(&text)?;
    let root = Element::root(&tree, "mujoco")?;
    let changed = |element: Element, edits| Xml::verbatim(&edited(&text, element.range(), edits));
    let asset = |it: Element| {
        changed(
            it,
            Vec::from_iter(it.get("file").map(|name| it.set("file", &format!("{folder}/{name}")))),
        )
    };
    let body = root.child("worldbody")?.child("body")?;
    let place = Vector::from(body.numbers::<3>("pos")?.unwrap_or_default()) + shift;
    Ok((
        root.child("asset")?.children().map(asset).collect(),
        changed(body, vec![body.set("pos", &spaced(&place))]),
    ))
}
