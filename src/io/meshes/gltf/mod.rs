//! glTF and GLB: the triangles of the default scene, where a viewer shows them before any animation.

mod buffers;
mod compression;
mod instances;
mod materials;
mod schema;
mod uri;
mod vertices;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use serde_json::Value;
use serde_json::value::RawValue;

use buffers::Buffers;
use instances::{Instance, Topology};
use materials::Painter;
use schema::{Root, Whole};
use vertices::Placer;

use super::damage;
use crate::geom::Point;
use crate::io::text::{check_promise, quoted};
use crate::io::{Problem, decode};
use crate::mesh::{MeshWarning, Paint, Soup};

/// The prefixes of the extensions that move no triangle, or that are read.
const HARMLESS_EXTENSIONS: [&str; 20] = [
    "ADOBE_materials_",
    "EXT_lights_",
    "EXT_materials_",
    "EXT_mesh_features",
    "EXT_meshopt_compression",
    "EXT_structural_metadata",
    "EXT_texture_",
    "KHR_animation_pointer",
    "KHR_audio",
    "KHR_blend",
    "KHR_draco_mesh_compression",
    "KHR_lights_",
    "KHR_materials_",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_technique",
    "KHR_texture_",
    "KHR_xmp",
    "MSFT_packing_",
    "MSFT_texture_",
];

pub(super) fn parse(bytes: &[u8], path: Option<&Path>) -> Result<Soup, Problem> {
    parse_with(bytes, path, None)
}

pub(super) fn parse_painted(bytes: &[u8], path: &Path) -> Result<(Soup, Paint), Problem> {
    let mut painter = Painter::new(path);
    parse_with(bytes, Some(path), Some(&mut painter)).map(|soup| (soup, painter.paint))
}

fn parse_with(
    bytes: &[u8],
    path: Option<&Path>,
    mut painter: Option<&mut Painter>,
) -> Result<Soup, Problem> {
    let (json, embedded) = if bytes.starts_with(b"glTF") { chunks(bytes)? } else { (bytes, None) };
    let root = root_of(decode(json).trim_end_matches('\0'))?;
    check_extensions(&root)?;
    let (mut buffers, mut placer) = (Buffers::new(&root, path, embedded), Placer::new(&root));
    let mut soup = Soup::default();
    soup.known_rounding = f32::EPSILON.into();
    let mut names = HashSet::new();
    for of_node in instances::of_default_scene(&root)?.chunk_by(|a, b| a.node.0 == b.node.0) {
        let name = new_name(&root, of_node[0].node, &mut names)?;
        // Unreal and Godot know a collision shape by its name.
        let is_hidden = name.starts_with("UCX_") || name.ends_with("colonly");
        soup.part_starts.push((name, soup.polygon_count()));
        for instance in of_node {
            soup.begin_object();
            let (first_vertex, first_polygon) = (soup.positions.len(), soup.polygon_count());
            add(&mut soup, instance, &mut buffers, &mut placer)?;
            if let Some(painter) = &mut painter {
                painter
                    .paint
                    .hidden
                    .extend((first_polygon..soup.polygon_count()).filter(|_| is_hidden));
                let polygons = (first_polygon..soup.polygon_count()).map(|it| soup.polygon(it));
                painter.add(instance, first_vertex..soup.positions.len(), polygons, &mut buffers);
            }
        }
    }
    Ok(soup)
}

/// Parses the document. The version is checked first, as an old one would explain any other fault.
fn root_of(json: &str) -> Result<Root, Problem> {
    match stated_version(json).as_deref().map(|it| it.trim_matches('"')) {
        Some(other) if other.starts_with(|c: char| c.is_ascii_digit() && c != '2') => {
            Err(other_version(other))
        }
        _ => serde_json::from_str(json).map_err(|error| Problem::on_line(error.line(), error)),
    }
}

/// Reads `asset.version`, which every version has. Some old files give it as a number.
fn stated_version(json: &str) -> Option<String> {
    let fields: HashMap<String, &RawValue> = serde_json::from_str(json).ok()?;
    Some(serde_json::from_str::<Value>(fields.get("asset")?.get()).ok()?["version"].to_string())
}

fn other_version(version: &str) -> Problem {
    let cause = format!("this is version {} of glTF; export the model as glTF 2", quoted(version));
    Problem::unsupported(cause)
}

/// Names a part after its node. The node's number is added if it has no name, or that is `taken`.
fn new_name(root: &Root, node: Whole, taken: &mut HashSet<String>) -> Result<String, Problem> {
    let text = root.nodes.get(node, "node")?.name.as_ref();
    let own = text.and_then(|text| serde_json::from_str::<String>(text.get()).ok());
    let mut name = own.filter(|own| !own.is_empty()).unwrap_or_else(|| format!("node {}", node.0));
    while !taken.insert(name.clone()) {
        name = format!("{name} (node {})", node.0);
    }
    Ok(name)
}

/// Splits a GLB into its JSON and its binary data. Chunks of other types are skipped.
fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), Problem> {
    let field = |bytes: &[u8], at: usize| {
        bytes.get(at..).and_then(<[u8]>::first_chunk).map_or(0, |&b| u32::from_le_bytes(b) as usize)
    };
    let damaged = || Problem::malformed("the GLB is cut short or damaged");
    check_promise(field(bytes, 8), "bytes", 1, bytes.len())?;
    let mut rest = bytes.get(12..field(bytes, 8)).ok_or_else(damaged)?;
    if field(bytes, 4) != 2 {
        return Err(other_version(&field(bytes, 4).to_string()));
    }
    let (mut json, mut binary) = (None, None);
    while let Some((header, body)) = rest.split_first_chunk::<8>() {
        let chunk = body.split_at_checked(field(header, 0));
        match &header[4..] {
            b"JSON" if json.is_none() => json = Some(chunk.ok_or_else(damaged)?.0),
            b"BIN\0" if binary.is_none() => binary = Some(chunk.ok_or_else(damaged)?.0),
            _ => {}
        }
        rest = chunk.unwrap_or_default().1;
    }
    Ok((json.ok_or_else(damaged)?, binary))
}

fn check_extensions(root: &Root) -> Result<(), Problem> {
    let is_harmless = |name: &str| HARMLESS_EXTENSIONS.iter().any(|start| name.starts_with(start));
    let required = root.extensions_required.iter().flatten().filter(|name| !is_harmless(name));
    // A file need not list instancing as required, yet without it all copies but one are lost.
    let instancing =
        root.extensions_used.iter().flatten().filter(|name| name.contains("gpu_instancing"));
    let Some(name) = required.chain(instancing).next().map(|it| quoted(it)) else { return Ok(()) };
    Err(Problem::unsupported(format!(
        "the extension {name} is not read; export the model without it"
    )))
}

fn add(
    soup: &mut Soup,
    instance: &Instance,
    buffers: &mut Buffers,
    placer: &mut Placer,
) -> Result<(), Problem> {
    let mut points = vertices::morphed(instance, buffers)?;
    let count = points.len();
    let indices =
        buffers.indices(instance)?.unwrap_or_else(|| (0..count).map(|i| i as f64).collect());
    if let Some(index) = indices.iter().find(|index| !(0.0..count as f64).contains(index)) {
        return Err(Problem::malformed(format!(
            "a face uses vertex {index} (from 0), but accessor {} has only {count}",
            instance.positions.0
        )));
    }
    let mut corners: Vec<u32> = indices.iter().map(|&index| index as u32).collect();
    if is_zeroed(instance, &points, &corners) {
        soup.warn(MeshWarning::ZeroedData);
    }
    let is_mirrored = placer.place(&mut points, instance, buffers)?;
    let (first, added_from) = (soup.positions.len() as u32, soup.polygon_count());
    soup.positions.extend(points);
    Soup::check_counts(soup.positions.len(), 0)?;
    corners.iter_mut().for_each(|corner| *corner += first);
    match instance.topology {
        Topology::Strip => soup.add_strip(&corners),
        Topology::Fan => soup.add_fan(&corners),
        Topology::Triangles => {
            corners.chunks(3).for_each(|triangle| soup.add_polygon(triangle.iter().copied()))
        }
    }
    if is_mirrored {
        soup.reverse_from(added_from);
    }
    Ok(())
}

fn is_zeroed(instance: &Instance, points: &[Point], corners: &[u32]) -> bool {
    // Strips repeat a vertex on purpose, up to three times.
    const BEYOND_A_JOIN: usize = 4;
    let uses_origin = || corners.iter().any(|&vertex| points[vertex as usize] == Point::origin());
    (instance.avoids_origin && uses_origin())
        || match instance.topology {
            Topology::Triangles => damage::has_zeroed_face(points, corners.chunks(3)),
            Topology::Strip | Topology::Fan => {
                corners.windows(BEYOND_A_JOIN).any(|run| damage::is_zeroed(points, run))
            }
        }
}
