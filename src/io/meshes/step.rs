//! STEP: the solids of a part or an assembly, in metres. The `stepmesh` crate cuts their faces into triangles.

use std::collections::HashSet;

use stepmesh::internals::{Part, decode_model};
use stepmesh::p21::{self, Exchange, Value};
use stepmesh::{Error, Options, StepMesh, read_step};

use crate::geom::Point;
use crate::io::text::quoted;
use crate::io::{Problem, Remedy};
use crate::mesh::{FACET_BENDS, MeshError, MeshOptions, MeshWarning, Soup};
use crate::workers::checkpoint;

const MILLIMETRES_A_METRE: f64 = 1000.0;
/// The default deflection is the first of these, in micrometres, at which the file can be cut. Some files' edges lie
/// farther than the first from their faces, and a ship would take too many triangles.
const DEFLECTIONS: [u32; 5] = [10, 30, 100, 300, 1000];
const MOST_TRIANGLES: usize = 20_000_000;
/// These hold faces that bound no solid. `stepmesh` passes over them if the file also has a solid.
const SURFACE_MODELS: [&str; 2] = ["SHELL_BASED_SURFACE_MODEL", "FACE_BASED_SURFACE_MODEL"];

pub(super) fn parse(bytes: &[u8], options: &MeshOptions) -> Result<Soup, Problem> {
    if !(options.scale.is_finite() && options.scale > 0.0) {
        return Err(MeshError::BadScale(options.scale).into());
    }
    let mut soup = Soup::default();
    let cut = match options.deflection {
        Some(length) => cut_within(bytes, length / options.scale, &mut soup),
        None => cut_finely(bytes, &mut soup),
    };
    for solid in cut.map_err(|error| explained(&error, bytes))?.solids {
        let first = soup.positions.len() as u32;
        soup.begin_part(
            solid.name.filter(|name| !name.trim().is_empty()).unwrap_or("solid".into()),
        );
        soup.positions
            .extend(solid.positions.iter().map(|&p| Point::from(p) / MILLIMETRES_A_METRE));
        solid.triangles.iter().for_each(|face| soup.add_polygon(face.map(|vertex| first + vertex)));
    }
    let text = String::from_utf8_lossy(bytes);
    if SURFACE_MODELS.iter().any(|entity| text.contains(entity)) {
        soup.warn(MeshWarning::UnreadSurfaces);
    }
    Ok(soup)
}

/// Cuts the faces to within a `deflection` in metres, and notes that in `soup`.
fn cut_within(bytes: &[u8], deflection: f64, soup: &mut Soup) -> Result<StepMesh, Error> {
    checkpoint();
    soup.deflection = deflection;
    let options = Options {
        linear_deflection: deflection * MILLIMETRES_A_METRE,
        // A small circle then has 26 sides, and lacks 1% of its area.
        angular_deflection: FACET_BENDS.end / 2.0,
        max_triangles: Some(MOST_TRIANGLES),
    };
    read_step(bytes, &options)
}

/// Cuts the faces at the least of the default deflections that the file allows.
fn cut_finely(bytes: &[u8], soup: &mut Soup) -> Result<StepMesh, Error> {
    let mut cut = |micrometres: u32| cut_within(bytes, f64::from(micrometres) / 1e6, soup);
    let fault = match cut(DEFLECTIONS[0]) {
        Err(fault) if depends_on_deflection(&fault) => fault,
        finest => return finest,
    };
    let coarser = DEFLECTIONS[1..]
        .iter()
        .find_map(|&micrometres| Some((micrometres, cut(micrometres).ok()?)));
    let (micrometres, mesh) = coarser.ok_or(fault.clone())?;
    soup.warn(MeshWarning::Coarsened { micrometres, cause: cause_of(&fault, bytes) });
    Ok(mesh)
}

fn depends_on_deflection(error: &Error) -> bool {
    matches!(
        error,
        Error::Projection { .. } | Error::NotWatertight { .. } | Error::TriangleLimit { .. }
    )
}

fn explained(error: &Error, bytes: &[u8]) -> Problem {
    let cause = cause_of(error, bytes);
    let problem = match error {
        Error::Syntax { line, .. } => return Problem::on_line(*line, cause),
        Error::NotStep | Error::Invalid { .. } | Error::NoGeometry => Problem::malformed(cause),
        Error::TriangleLimit { .. } => Problem::too_large(cause),
        _ => Problem::unsupported(cause),
    };
    let problem = if depends_on_deflection(error) {
        problem.remedied_by(Remedy::Deflection)
    } else {
        problem
    };
    let is_entity = |line: &str| {
        entity_of(error).is_some_and(|id| {
            line.split('=').next().is_some_and(|start| start.trim() == format!("#{id}"))
        })
    };
    match String::from_utf8_lossy(bytes).lines().position(is_entity) {
        Some(index) => problem.at_line(index + 1),
        None => problem,
    }
}

fn cause_of(error: &Error, bytes: &[u8]) -> String {
    let part = p21::parse(bytes).ok().and_then(|file| part_at_fault(error, &file));
    let of_part = part.map(|name| format!(" of the part {}", quoted(&name))).unwrap_or_default();
    match error {
        Error::NotStep => "this is not STEP text, which starts with ISO-10303-21".into(),
        Error::Syntax { msg, .. } => format!("this is not valid STEP: {msg}"),
        Error::NoGeometry => "this STEP file has no solid".into(),
        Error::Unsupported { entity, id } if entity.starts_with("assembly component") => {
            format!(
                "the component #{id} has no solid here; export the assembly as one STEP file, with its parts as solids"
            )
        }
        Error::Unsupported { entity, id } => {
            format!("#{id}{of_part} is a {entity}, which is not read; export it as 3MF or STL")
        }
        Error::Invalid { id, msg } => format!("#{id}{of_part} is not valid STEP: {msg}"),
        Error::OpenShell { id } => format!(
            "the shell #{id}{of_part} is open, and only solids are read; export it as 3MF or STL"
        ),
        Error::NotWatertight { .. } => format!("the triangles{of_part} do not close"),
        Error::Projection { face, reason } => {
            format!("the face #{face}{of_part} cannot be meshed ({reason})")
        }
        Error::TriangleLimit { limit, .. } => format!("it needs over {limit} triangles"),
        Error::InvalidOptions(_) => error.to_string(),
    }
}

fn entity_of(error: &Error) -> Option<u64> {
    match *error {
        Error::Unsupported { id, .. } | Error::Invalid { id, .. } | Error::OpenShell { id } => {
            Some(id)
        }
        Error::Projection { face, .. } => Some(face),
        _ => None,
    }
}

fn part_at_fault(error: &Error, file: &Exchange) -> Option<String> {
    let model = decode_model(file).ok()?;
    if let Error::NotWatertight { solid } = *error {
        return model
            .roots
            .iter()
            .flat_map(|root| placed_solids(&model.parts, root.part))
            .nth(solid)?
            .name
            .clone();
    }
    let entity = entity_of(error)?;
    model
        .parts
        .into_iter()
        .find(|part| part.breps.iter().any(|&(solid, _)| refers_to(file, solid, entity)))?
        .name
}

/// The part of each solid below one, in the order in which `stepmesh` counts them.
fn placed_solids(parts: &[Part], top: usize) -> Vec<&Part> {
    let below = parts[top].children.iter().flat_map(|child| placed_solids(parts, child.part));
    parts[top].breps.iter().map(|_| &parts[top]).chain(below).collect()
}

/// Whether a chain of references leads from one entity to another.
fn refers_to(file: &Exchange, from: u64, to: u64) -> bool {
    let (start, mut seen) = (Value::Ref(from), HashSet::new());
    let mut waiting = vec![&start];
    while let Some(value) = waiting.pop() {
        match value {
            Value::List(values) => waiting.extend(values),
            Value::Ref(id) if seen.insert(*id) => {
                waiting.extend(
                    file.entities
                        .get(id)
                        .into_iter()
                        .flat_map(|it| &it.records)
                        .flat_map(|it| &it.params),
                );
            }
            _ => {}
        }
    }
    seen.contains(&to)
}
