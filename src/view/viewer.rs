//! The page that `view` writes. `templates/viewer/data.js` describes its data.

use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};
use nalgebra::Translation3;
use serde_json::{Value, json};

use super::error_map::{ErrorMap, error_map};
use super::point_map::{PointMap, point_map};
use crate::cover::Approximation;
use crate::digits::bound_rounded_up;
use crate::geom::polygon::sides;
use crate::geom::tolerance::MIN_DIAGONAL;
use crate::geom::{BadPose, Bounds, Point, Pose, span};
use crate::io::exports::PALETTE;
use crate::mesh::{Defect, Mesh};
use crate::model::Model;
use crate::patches::{Decomposition, EdgeKind, Parts, Surface};
use crate::points::{Deviation, PointModel};
use crate::query::{Depth, Proximity, QueryOptions, Relation, batch, batch_distance};
use crate::segment::PartitionTree;

/// A level with more groups than this is too fine to tell anything, and is left out.
const MOST_GROUPS: usize = 4096;

const SCRIPT: &str = concat!(
    include_str!("../../templates/viewer/packed.js"),
    include_str!("../../templates/viewer/steady.js"),
    include_str!("../../templates/viewer/input.js"),
    include_str!("../../templates/viewer/data.js"),
    include_str!("../../templates/viewer/geometry.js"),
    include_str!("../../templates/viewer/cells.js"),
    include_str!("../../templates/viewer/marks.js"),
    include_str!("../../templates/viewer/camera.js"),
    include_str!("../../templates/viewer/shaders.js"),
    include_str!("../../templates/viewer/painter.js"),
    include_str!("../../templates/viewer/stage.js"),
    include_str!("../../templates/viewer/legend.js"),
    include_str!("../../templates/viewer/frames.js"),
    include_str!("../../templates/viewer/plot.js"),
    include_str!("../../templates/viewer/gestures.js"),
    include_str!("../../templates/viewer/keys.js"),
    include_str!("../../templates/viewer/controls.js"),
);

#[derive(Template)]
#[template(path = "viewer.html")]
struct ViewerPage {
    title: String,
    data: String,
    script: &'static str,
}

/// One or two bodies, and the panels that show them.
#[doc(hidden)]
pub struct Viewer<'a> {
    bodies: Vec<(String, &'a Surface)>,
    panels: Vec<Value>,
    pub(super) unit: f64,
}

impl<'a> Viewer<'a> {
    pub fn new(bodies: Vec<(String, &'a Surface)>) -> Self {
        let unit = bodies
            .iter()
            .map(|(_, surface)| surface.mesh().diagonal())
            .fold(MIN_DIAGONAL, f64::max);
        Self { bodies, panels: Vec::new(), unit }
    }

    /// Adds a panel of hierarchies and pieces, from a model for each body.
    pub fn add_hierarchies(&mut self, name: &str, models: &[Model]) {
        let layers = |model: &Model| {
            let levels = model.tree.levels(model.mesh().face_count(), MOST_GROUPS).into_iter();
            let nodes = levels.map(|labels| {
                patch_layer("node", model.mesh(), &Decomposition::from_labels(labels))
            });
            nodes.chain([patch_layer("piece", model.mesh(), model.pieces())]).collect::<Vec<_>>()
        };
        self.add_panel(name, models.iter().map(layers).collect());
    }

    /// Adds a panel of parts, from each body's tree and the layer for the slider's last stop.
    pub fn add_parts(&mut self, trees: &[(&PartitionTree, usize)]) {
        let layers = self.bodies.iter().zip(trees).map(|((_, surface), &(tree, chosen))| {
            let shown = |number| {
                let nodes: Vec<u32> = tree.labels(number).map(|part| part.0).collect();
                let parts = Decomposition::from_labels(nodes.iter().map(|&node| node.into()));
                let mut layer = patch_layer("part", surface.mesh(), &parts);
                layer["nodes"] = parts.patches().map(|faces| nodes[faces[0].index()]).collect();
                layer["number"] = number.into();
                layer
            };
            let levels = (tree.finest_layer_within(MOST_GROUPS)..tree.layer_count()).rev();
            levels.chain([chosen]).map(shown).collect::<Vec<_>>()
        });
        self.add_panel("waterfall", layers.collect());
    }

    /// Adds a panel of each body's convex solids, one of which is called a `noun`.
    pub fn add_cells(&mut self, name: &str, noun: &str, cells: &[Parts]) {
        let layers =
            cells.iter().enumerate().map(|(body, parts)| [self.cell_layer(body, noun, parts)]);
        self.add_panel(name, layers.collect());
    }

    /// Adds a panel of each body's approximate hulls, and a second that shows their error.
    pub fn add_approximations(&mut self, all: &[Approximation], surface: bool) {
        let hulls: Vec<Parts> = all.iter().map(|found| Parts::of_cells(&found.hulls)).collect();
        self.add_cells("approximate", "hull", &hulls);
        let error = span(all.iter().map(|found| found.error)).1;
        let layers = all.iter().enumerate().map(|(body, found)| {
            let mesh = self.bodies[body].1.mesh();
            let ErrorMap { parts, heat, errors, worst } = error_map(mesh, found, error, surface);
            let figures = found.hulls.iter().zip(errors).map(|(hull, error)| {
                json!({ "faces": hull.triangles.len(), "vertices": hull.positions.len(), "error": bound_rounded_up(error) })
            });
            let mut layer = self.cell_layer(body, "hull", &parts);
            layer["heat"] = BASE64_STANDARD.encode(heat).into();
            layer["figures"] = figures.collect();
            layer["most"] = bound_rounded_up(error).into();
            layer["worst"] = json!(worst.map(|(point, hull)| json!({ "point": self.centred(&[point], mesh), "hull": hull })));
            [layer]
        });
        self.add_panel("error", layers.collect());
    }

    /// Adds a panel of some points, coloured by their signed distance from the only body. There must be a point.
    pub fn add_points(&mut self, model: &PointModel, points: &[Point]) -> Deviation {
        let PointMap { parts, heat, deviation, worst: (worst, most) } = point_map(model, points);
        let mut layer = self.cell_layer(0, "cloud", &parts);
        layer["heat"] = BASE64_STANDARD.encode(heat).into();
        (layer["most"], layer["deviation"]) =
            (bound_rounded_up(most).into(), deviation.to_string().into());
        layer["worst"] = json!({ "point": self.centred(&[worst], self.bodies[0].1.mesh()) });
        self.add_panel("points", json!([[layer]]));
        deviation
    }

    /// `layers` is an array that holds an array of layers for each body.
    fn add_panel(&mut self, name: &str, layers: Value) {
        self.panels.push(json!({ "name": name, "layers": layers }));
    }

    fn cell_layer(&self, body: usize, noun: &str, parts: &Parts) -> Value {
        let mut layer = hull_layer(noun, parts);
        layer["positions"] = self.centred(&parts.positions, self.bodies[body].1.mesh());
        layer
    }

    /// Measures the second model in each of `poses`, for [`page`](Self::page) to play.
    pub fn motion(
        [a, b]: [&Model; 2],
        poses: &[Pose],
        options: &QueryOptions,
    ) -> Result<Vec<(Pose, Proximity, Depth)>, BadPose> {
        let answers = batch_distance(a, b, poses, options)?;
        let depths = batch(poses, options, |query, pose| query.depth(a, b.at(**pose)));
        let frames = poses.iter().zip(answers).zip(depths);
        Ok(frames.map(|((pose, nearest), depth)| (*pose, nearest, depth)).collect())
    }

    /// Writes the page. `motion` has each pose of the second body, and how near or deep the two are
    /// then. `up` is an axis such as `z` or `-y`.
    pub fn page(&self, motion: &[(Pose, Proximity, Depth)], up: Option<&str>) -> String {
        let meshes: Vec<&Mesh> = self.bodies.iter().map(|(_, surface)| surface.mesh()).collect();
        let (first, last) = (meshes[0].bounds(), meshes[meshes.len() - 1].bounds());
        let shown = |p: &Point| Point::from((p - first.centre()) / self.unit);
        let frame = |(pose, nearest, depth): &(Pose, Proximity, Depth)| {
            let place = Translation3::from(shown(&(pose * last.centre()))) * pose.rotation;
            // The move takes B's point from where it is now to A's.
            let (points, faces) = if depth.depth > 0.0 {
                ([depth.point_a, depth.point_b - depth.translation], [depth.face_a, depth.face_b])
            } else {
                ([nearest.point_a, nearest.point_b], [nearest.face_a, nearest.face_b])
            };
            let points = points.map(|p| <[f64; 3]>::from(shown(&p)));
            json!({
                "matrix": place.to_homogeneous().as_slice(), "points": points,
                "faces": faces.map(|face| face.index()), "depth": depth.depth,
                "move": depth.translation.as_slice(), "lowerBound": depth.lower_bound,
                "distance": nearest.distance, "relation": depth.relation.to_string(),
                "inner": inner_body(nearest.relation),
            })
        };
        let moving = radius(meshes[meshes.len() - 1]);
        let moved = motion.iter().map(|(pose, ..)| (pose * last.centre(), moving));
        let balls: Vec<_> = moved.chain([(first.centre(), radius(meshes[0]))]).collect();
        let (centre, reach) = ball_around(&balls);
        let data = json!({
            "unit": self.unit, "centre": shown(&centre).coords.as_slice(), "radius": reach / self.unit,
            "view": first.viewpoint().to_homogeneous().as_slice(), "up": up, "palette": PALETTE,
            "bodies": self.bodies.iter().map(|(name, surface)| self.body(name, surface)).collect::<Vec<_>>(),
            "panels": self.panels, "frames": motion.iter().map(frame).collect::<Vec<_>>(),
        });
        let names: Vec<&str> = self.bodies.iter().map(|(name, _)| name.as_str()).collect();
        page_of(names.join(" and "), &data)
    }

    pub(super) fn body(&self, name: &str, surface: &Surface) -> Value {
        let mesh = surface.mesh();
        let edges = mesh.faces().flat_map(|face| {
            let ends: Vec<_> = sides(&mesh.vertices_of(face)).collect();
            ends.into_iter().zip(surface.edge_kinds(face))
        });
        let reflex = edges.filter(|&((from, to), kind)| kind == EdgeKind::Reflex && from < to);
        let reflex: Vec<u32> = reflex.flat_map(|((from, to), _)| [from, to]).collect();
        let defects = mesh.inspect().defects;
        let defects = defects.iter().filter(|defect| defect.count > 0).map(defect_marks);
        json!({
            "name": name, "positions": self.centred(mesh.positions(), mesh),
            "triangles": packed(mesh.triangles().iter().flatten().copied()),
            "reflex": marks("reflex edges", 2, reflex), "defects": defects.collect::<Vec<_>>(),
        })
    }

    fn centred(&self, positions: &[Point], mesh: &Mesh) -> Value {
        let centre = mesh.bounds().centre();
        let offsets = positions.iter().flat_map(|p| <[f64; 3]>::from((p - centre) / self.unit));
        packed(offsets.map(|x| (x as f32).to_bits()))
    }
}

pub(super) fn page_of(title: String, data: &Value) -> String {
    ViewerPage { script: SCRIPT, title, data: embedded(data) }.to_string()
}

/// Writes JSON in which no name can close the script element that holds it.
pub(super) fn embedded(data: &Value) -> String {
    data.to_string().replace('<', "\\u003c")
}

/// The body that lies wholly inside the other, if one does.
fn inner_body(relation: Relation) -> Option<usize> {
    match relation {
        Relation::Apart | Relation::Intersecting => None,
        Relation::AInsideB => Some(0),
        Relation::BInsideA => Some(1),
    }
}

fn defect_marks(defect: &Defect) -> Value {
    let kind = json!(defect.kind).as_str().unwrap_or_default().replace('_', " ");
    // The outline goes once round each place, so its sides start at the place's vertices.
    let vertices = defect.outline.iter().map(|&[from, _]| from).collect();
    marks(&kind, defect.outline.len() / defect.count, vertices)
}

fn marks(kind: &str, corners: usize, vertices: Vec<u32>) -> Value {
    let count = vertices.len() / corners;
    json!({ "kind": kind, "count": count, "corners": corners, "vertices": packed(vertices.into_iter()) })
}

/// The centre and the radius of a ball that holds all the `balls`.
pub(super) fn ball_around(balls: &[(Point, f64)]) -> (Point, f64) {
    let corners = balls.iter().flat_map(|&(p, r)| [-r, r].map(|r| p.map(|x| x + r)));
    let centre = Bounds::around(corners).centre();
    (centre, balls.iter().map(|(p, r)| (p - centre).norm() + r).fold(MIN_DIAGONAL, f64::max))
}

pub(super) fn radius(mesh: &Mesh) -> f64 {
    mesh.positions().iter().map(|p| (p - mesh.bounds().centre()).norm()).fold(0.0, f64::max)
}

pub(super) fn patch_layer(noun: &str, mesh: &Mesh, groups: &Decomposition) -> Value {
    let mut layer = hull_layer(noun, &Parts::hulls(mesh, groups));
    layer["groups"] = packed(mesh.faces().map(|face| groups.piece_of(face) as u32));
    layer
}

fn hull_layer(noun: &str, all: &Parts) -> Value {
    let colours: Vec<u8> = all.parts.iter().map(|part| part.colour as u8).collect();
    let numbered = all.parts.iter().zip(0..);
    let owners =
        numbered.flat_map(|(part, group)| std::iter::repeat_n(group, part.triangles.len()));
    json!({
        "noun": noun, "colours": BASE64_STANDARD.encode(colours), "groups": null, "positions": null, "heat": null,
        "hulls": packed(all.parts.iter().flat_map(|part| part.triangles.as_flattened()).copied()),
        "owners": packed(owners),
    })
}

pub(super) fn packed(words: impl Iterator<Item = u32>) -> Value {
    BASE64_STANDARD.encode(words.flat_map(u32::to_le_bytes).collect::<Vec<_>>()).into()
}
