//! The page on which an eye walks through a level. `templates/level/level.js` describes its data.

use askama::Template;
use serde_json::{Value, json};

use super::viewer::{embedded, packed};
use crate::geom::{Point, Vector};
use crate::solid::Location;
use crate::visibility::{Portal, VisibleSets};

/// The eye starts at whichever of this many random places keeps the most faces.
const TRIED_EYES: usize = 16;

const SCRIPT: &str = concat!(
    include_str!("../../templates/viewer/packed.js"),
    include_str!("../../templates/viewer/steady.js"),
    include_str!("../../templates/viewer/input.js"),
    include_str!("../../templates/level/level.js"),
    include_str!("../../templates/level/walker.js"),
    include_str!("../../templates/level/painter.js"),
    include_str!("../../templates/level/controls.js"),
);

#[derive(Template)]
#[template(path = "level.html")]
struct LevelPage {
    title: String,
    data: String,
    script: &'static str,
}

/// Writes the page. `up` is an axis such as `z` or `-y`, and by default is the level's shortest.
pub fn level_page(
    title: String,
    sets: &VisibleSets,
    eye: Option<Point>,
    up: Option<&str>,
) -> String {
    let (tree, mesh, portals) = (sets.tree, sets.tree.mesh(), sets.portals());
    let bounds = mesh.bounds();
    let up = up.unwrap_or(["x", "y", "z"][bounds.size().imin()]);
    let axis = "xyz".find(up.trim_start_matches('-')).unwrap_or(2);
    let eye = eye.unwrap_or_else(|| first_eye(sets, axis));
    let sides = sets.is_open.iter().map(|&[front, back]| u32::from(front) + 2 * u32::from(back));
    let portal =
        |portal: &Portal| json!({ "leaves": portal.leaves, "corners": points(&portal.corners) });
    let data = json!({
        "low": bounds.min(), "high": bounds.max(), "up": up, "eye": eye.coords.as_slice(),
        "gaze": first_gaze(sets, &eye, axis).as_slice(),
        "positions": points(mesh.positions()),
        "triangles": packed(mesh.triangles().iter().flatten().copied()),
        "openSides": packed(sides),
        "nodes": doubles(tree.node_table().flatten()),
        "sets": sets.in_base64(),
        "rough": tree.empty_leaves().filter(|&leaf| sets.is_rough(leaf)).collect::<Vec<_>>(),
        "spaces": packed(sets.spaces.iter().copied()),
        "faces": sets.faces.iter().map(|own| packed(own.iter().map(|face| face.0))).collect::<Vec<_>>(),
        "portals": portals.iter().map(portal).collect::<Vec<_>>(),
    });
    LevelPage { title, data: embedded(&data), script: SCRIPT }.to_string()
}

/// Chooses where the eye starts: halfway up and at round coordinates, if there is room there.
fn first_eye(sets: &VisibleSets, up: usize) -> Point {
    let bounds = sets.tree.mesh().bounds();
    let per_unit = 10f64.powi(3 - bounds.diagonal().log10().ceil() as i32);
    let tidied = |eye: Point| {
        let mut halfway = eye;
        halfway[up] = bounds.centre()[up];
        let tidy = halfway.map(|x| (x * per_unit).round() / per_unit);
        if sets.tree.classify(&tidy) == Location::Outside { tidy } else { eye }
    };
    let eyes = sets.tree.random_eyes(TRIED_EYES, 1).into_iter().map(tidied);
    eyes.max_by_key(|eye| sets.faces_seen_from(eye).len())
        .unwrap_or(bounds.max + bounds.size() / 4.0)
}

/// Chooses the first direction: along the longest level sight line, or from outside at the centre.
fn first_gaze(sets: &VisibleSets, eye: &Point, up: usize) -> Vector {
    let heading = |degrees: u16| {
        let (sin, cos) = f64::from(degrees).to_radians().sin_cos();
        let way = Vector::ith((up + 1) % 3, cos) + Vector::ith((up + 2) % 3, sin);
        Some((sets.tree.first_transition(eye, &way)?.steps, way))
    };
    let longest = (0..360).filter_map(heading).max_by(|a, b| a.0.total_cmp(&b.0));
    let longest = longest.filter(|_| sets.leaves_asked_by(eye).is_some());
    longest.map_or(sets.tree.mesh().bounds().centre() - eye, |(_, way)| way)
}

fn points(points: &[Point]) -> Value {
    doubles(points.iter().flat_map(|&p| <[f64; 3]>::from(p)))
}

/// Packs numbers at full precision, so that the page culls as the library does.
fn doubles(numbers: impl Iterator<Item = f64>) -> Value {
    packed(numbers.map(f64::to_bits).flat_map(|bits| [bits as u32, (bits >> 32) as u32]))
}
