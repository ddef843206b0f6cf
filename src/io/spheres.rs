//! Files of spheres: tables, cuRobo's YAML, and robots or bodies whose shapes are all spheres.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::json;
use yaml_rust2::parser::{Event, Parser};

use super::exports::file::ExportFormat;
use super::exports::hull_file::HullFile;
use super::tables::Table;
use super::text::{Word, quoted};
use super::writing::Staged;
use super::{FileError, InFile, Problem, decode, extension, is_folder, read_bytes};
use crate::cover::{BodyOptions, Sphere, SphereCover};
use crate::geom::Point;
use crate::mesh::{Appearance, Mesh};
use crate::model::Shape;
use crate::notices::Notice;
use crate::robot::{LinkSpheres, Robot, RobotSpheres};

const NO_ALIAS: &str = "write this out, with no alias";
const COLUMNS: [&str; 4] = ["x", "y", "z", "radius"];

pub(super) fn is_yaml(path: &Path) -> bool {
    ["yml", "yaml"].contains(&&*extension(path))
}

/// Whether `path` is named as a URDF or an MJCF file is.
pub fn is_robot_file(path: &Path) -> bool {
    ["urdf", "xml", "mjcf"].contains(&&*extension(path))
}

/// Whether `path` is of a kind that spheres are read from, and is no other table.
pub fn holds_spheres(path: &Path) -> bool {
    is_yaml(path) || is_robot_file(path) || path.is_file() && Table::open(path, &[&COLUMNS]).is_ok()
}

impl Robot {
    /// Reads spheres for this robot's links from a URDF, an MJCF file or cuRobo's YAML. A table has the columns `link`,
    /// `x`, `y`, `z` and `radius`.
    pub fn load_spheres(&self, path: impl AsRef<Path>) -> Result<Vec<LinkSpheres>, FileError> {
        let mut given = load_spheres(path.as_ref())?;
        // In MJCF, a link called BODY/GEOM has another name once its geoms are spheres. Its place in its body stays.
        let body_of = |name: &str| name.split_once('/').map(|it| it.0.to_owned());
        for link in
            self.own_links().iter().filter(|it| !it.shapes.is_empty() && it.name.contains('/'))
        {
            let is_named = given.iter().any(|it| it.link == link.name);
            let stray = given.iter_mut().find(|it| {
                body_of(&it.link) == body_of(&link.name) && self.link(&it.link).is_err()
            });
            stray
                .filter(|_| !is_named && is_robot_file(path.as_ref()))
                .into_iter()
                .for_each(|it| it.link = link.name.clone());
        }
        Ok(given)
    }
}

fn load_spheres(path: &Path) -> Result<Vec<LinkSpheres>, FileError> {
    let spheres = match () {
        _ if is_robot_file(path) => of_robot(&Robot::load(path)?, false),
        _ if is_yaml(path) => read_bytes(path).and_then(|bytes| of_yaml(&decode(&bytes))),
        _ => of_table(path),
    };
    let mut links = Vec::<LinkSpheres>::new();
    for (link, sphere) in spheres.in_file(path)? {
        match links.iter_mut().rfind(|it| it.link == link) {
            Some(known) => known.spheres.push(sphere),
            None => links.push(LinkSpheres { link, spheres: vec![sphere] }),
        }
    }
    if links.is_empty() {
        Err(Problem::malformed("it holds no spheres").in_file(path))
    } else {
        Ok(links)
    }
}

/// Reads the spheres of one body. Those of a URDF or an MJCF file are placed as they are at rest.
pub fn load_body_spheres(path: impl AsRef<Path>) -> Result<Vec<Sphere>, FileError> {
    let path = path.as_ref();
    if is_robot_file(path) {
        return Ok(of_robot(&Robot::load(path)?, true)
            .in_file(path)?
            .into_iter()
            .map(|it| it.1)
            .collect());
    }
    match &mut load_spheres(path)?[..] {
        [only] => Ok(std::mem::take(&mut only.spheres)),
        _ => Err(Problem::unsupported("it has several links, so check it against their robot")
            .in_file(path)),
    }
}

fn of_robot(robot: &Robot, is_in_world: bool) -> Result<Vec<(String, Sphere)>, Problem> {
    let (poses, mut all) =
        (robot.link_poses(&robot.neutral_values()).map_err(Problem::malformed)?, Vec::new());
    for (link, pose) in robot.own_links().iter().zip(poses) {
        for shape in &link.shapes {
            let Shape::Sphere { radius } = shape.model.shape else {
                return Err(Problem::unsupported(format!(
                    "the link {} has a shape that is no sphere",
                    quoted(&link.name)
                )));
            };
            let sphere = Sphere { centre: Point::origin(), radius }.moved(&shape.pose);
            all.push((link.name.clone(), if is_in_world { sphere.moved(&pose) } else { sphere }));
        }
    }
    Ok(all)
}

fn of_table(path: &Path) -> Result<Vec<(String, Sphere)>, Problem> {
    let (mut table, mut all) = (Table::open(path, &[&COLUMNS])?.in_one_unit()?, Vec::new());
    while table.advance()? {
        let [x, y, z, radius] = [0, 1, 2, 3].map(|k| table.number(table.numeric[k]));
        let link = table.column("link").map(|at| table.name(at)).transpose()?.unwrap_or_default();
        all.push((link.into(), Sphere { centre: Point::new(x?, y?, z?), radius: radius? }));
    }
    Ok(all)
}

/// Reads `collision_spheres`, with their buffer and their list of links, at whatever depth they are. It goes by the parser's events, since a loader would expand aliases
/// without limit. cuRobo turns a sphere off by a radius of 0 or less.
fn of_yaml(text: &str) -> Result<Vec<(String, Sphere)>, Problem> {
    // Each open collection has its latest key, and whether it is a mapping that awaits the next one.
    let (mut parser, mut open) = (Parser::new_from_str(text), Vec::<(String, Option<bool>)>::new());
    let (mut all, mut centre, mut radius) = (Vec::new(), Vec::new(), None);
    let (mut buffers, mut names) = (BTreeMap::new(), None::<Vec<String>>);
    loop {
        let (event, place) = parser
            .next_token()
            .map_err(|error| Problem::on_line(error.marker().line(), error.info()))?;
        let within = |key: &str| {
            open.iter()
                .take(4)
                .position(|it| it.0 == key && it.1 == Some(false))
                .map(|at| &open[at + 1..])
        };
        let number = |text| Word { line: place.line(), text }.coordinate();
        match (&event, within("collision_sphere_buffer"), within("collision_link_names")) {
            (Event::Scalar(text, ..), Some([]), _) => buffers.extend([(None, number(text)?)]),
            (Event::Scalar(text, ..), Some([(link, Some(false))]), _) => {
                buffers.extend([(Some(link.clone()), number(text)?)])
            }
            (Event::SequenceStart(..), _, Some([])) => names = Some(Vec::new()),
            (Event::Scalar(text, ..), _, Some([_])) => {
                names.iter_mut().for_each(|all| all.push(text.clone()))
            }
            (Event::Alias(_), Some(_), _) | (Event::Alias(_), _, Some(_)) => {
                return Err(Problem::on_line(place.line(), NO_ALIAS));
            }
            _ => {}
        }
        match (&event, within("collision_spheres").unwrap_or_default()) {
            (Event::StreamEnd, _) => break,
            (Event::Scalar(text, ..), [_, _, (key, _), _]) if key == "center" => {
                centre.push(number(text)?)
            }
            (Event::Scalar(text, ..), [_, _, (key, Some(false))]) if key == "radius" => {
                radius = Some(number(text)?)
            }
            (Event::MappingEnd, [(link, _), _, _]) => {
                let whole =
                    <[f64; 3]>::try_from(std::mem::take(&mut centre)).ok().zip(radius.take());
                let (centre, radius) = whole.ok_or(Problem::on_line(
                    place.line(),
                    "a sphere needs a center of three numbers, and a radius",
                ))?;
                all.extend(
                    (radius > 0.0)
                        .then(|| (link.clone(), Sphere { centre: centre.into(), radius })),
                );
            }
            (Event::Alias(_), [_, ..]) => {
                return Err(Problem::on_line(place.line(), NO_ALIAS));
            }
            _ => {}
        }
        match &event {
            Event::MappingStart(..) => open.push((String::new(), Some(true))),
            Event::SequenceStart(..) => open.push((String::new(), None)),
            Event::MappingEnd | Event::SequenceEnd => drop(open.pop()),
            _ => {}
        }
        let is_done = matches!(
            event,
            Event::Scalar(..) | Event::Alias(_) | Event::MappingEnd | Event::SequenceEnd
        );
        if let Some((key, Some(awaits_key))) = open.last_mut().filter(|_| is_done) {
            if let (Event::Scalar(text, ..), true) = (event, *awaits_key) {
                *key = text;
            }
            *awaits_key = !*awaits_key;
        }
    }
    all.retain_mut(|(link, sphere): &mut (String, Sphere)| {
        sphere.radius += buffers.get(&Some(link.clone())).or(buffers.get(&None)).unwrap_or(&0.0);
        sphere.radius > 0.0 && names.as_ref().is_none_or(|names| names.contains(link))
    });
    Ok(all)
}

impl RobotSpheres {
    /// Writes the keys that cuRobo wants under a robot's `kinematics`. JSON's strings and lists are YAML too.
    pub fn to_yaml(&self) -> String {
        let mut text = String::from("collision_spheres:\n");
        for (link, cover) in &self.links {
            text += &format!("  {}:\n", json!(link));
            for Sphere { centre: c, radius } in &cover.spheres {
                text +=
                    &format!("    - center: [{}, {}, {}]\n      radius: {radius}\n", c.x, c.y, c.z);
            }
        }
        let mut ignored = BTreeMap::<&str, Vec<&str>>::new();
        self.untested
            .iter()
            .chain(&self.overlapping)
            .for_each(|[a, b]| ignored.entry(a).or_default().push(b));
        let names = Vec::from_iter(self.links.iter().map(|(link, _)| link));
        text += &format!(
            "collision_link_names: {}\nself_collision_buffer: {{}}\nself_collision_ignore:",
            json!(names)
        );
        text += if ignored.is_empty() { " {}\n" } else { "\n" };
        ignored.into_iter().fold(text, |text, (link, others)| {
            text + &format!("  {}: {}\n", json!(link), json!(others))
        })
    }
}

/// A place for one mesh's spheres that is known to be writable, before the work that will fill it.
#[doc(hidden)]
pub enum SphereFile<'a> {
    Table(Staged),
    Yaml(Staged),
    Body(HullFile<'a>),
}

impl<'a> SphereFile<'a> {
    pub fn open(
        path: &'a Path,
        body: &'a BodyOptions,
        inputs: &[&Path],
    ) -> Result<Self, FileError> {
        match ExportFormat::of(path) {
            _ if is_yaml(path) => Staged::sparing(path, inputs).map(Self::Yaml),
            Ok(ExportFormat::Csv) if !is_folder(path) => {
                Staged::sparing(path, inputs).map(Self::Table)
            }
            Ok(format) if format.holds_a_body(None) => {
                HullFile::open(path, body, inputs).map(Self::Body)
            }
            _ => Err(Problem::unsupported(
                "spheres are saved as .csv, .yml, .xml, .urdf, .sdf or .usda",
            )
            .in_file(path)),
        }
    }

    /// Writes the spheres of a mesh that is a solid, or else a `surface`. It gives the notices about the body.
    pub fn write(
        self,
        source @ (name, mesh, _): (&str, &Mesh, Option<&Appearance>),
        found: &SphereCover,
        surface: bool,
    ) -> Result<Vec<Notice>, FileError> {
        let file = match self {
            Self::Body(file) => {
                return Ok(file.write(source, &found.as_primitives(mesh, surface))?.1);
            }
            Self::Table(file) => {
                let line = |Sphere { centre: c, radius }: &Sphere| {
                    format!("{},{},{},{radius}\n", c.x, c.y, c.z)
                };
                file.with_text(&format!(
                    "{}\n{}",
                    COLUMNS.join(","),
                    String::from_iter(found.spheres.iter().map(line))
                ))
            }
            Self::Yaml(file) => {
                let links = vec![(name.into(), found.clone())];
                file.with_text(
                    &RobotSpheres { links, untested: Vec::new(), overlapping: Vec::new() }
                        .to_yaml(),
                )
            }
        };
        file?.commit().map(|()| Vec::new())
    }
}
