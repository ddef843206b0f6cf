//! A copy of a robot with convex hulls or spheres for its collision shapes. All else in its text is kept.

use std::ops::Range;
use std::path::Path;

use super::description::{Description, with_description};
use super::options::RobotOptions;
use super::stand_ins::{CoveredMesh, StandIns};
use crate::cover::{ApproximateOptions, Simulator, SphereOptions};
use crate::io::exports::HullFolder;
use crate::io::exports::companions::Companions;
use crate::io::spheres::is_yaml;
use crate::io::writing::Staged;
use crate::io::xml::declared_encoding;
use crate::io::xml::edits::edited;
use crate::io::{FileError, InFile, Problem, extension, sparing};
use crate::robot::{Robot, RobotSpheres};

/// Writes a copy of a URDF or an MJCF file in which each collision mesh is replaced by its
/// [`approximate()`](crate::approximate()) hulls. The hulls go in the folder `NAME_hulls` beside the copy.
/// Primitives stay as they are, and the paths of other files are changed so that they lead from the copy.
pub fn approximate_urdf(
    robot: impl AsRef<Path>,
    copy: impl AsRef<Path>,
    reading: &RobotOptions,
    options: &ApproximateOptions,
) -> Result<Vec<CoveredMesh>, FileError> {
    let cover = |description: &Description, files: &mut Companions| match description {
        Description::Urdf(urdf) => StandIns::new(&urdf.links, reading, options, files),
        Description::Mjcf(mjcf) => {
            let options = options.with_engine(options.engine.or(Some(Simulator::MuJoCo)));
            StandIns::new(&mjcf.links, reading, &options, files)
        }
    };
    write_copy([robot.as_ref(), copy.as_ref()], reading, cover).map(|it| it.covered)
}

/// Covers each link of a URDF or an MJCF file with [spheres](Robot::spheres), and writes them with the pairs to
/// ignore. The `output` is a copy of the robot, or a `.yml` file for cuRobo. An `srdf` says which pairs are tested.
pub fn approximate_urdf_spheres(
    (robot, srdf): (&Path, Option<&Path>),
    output: &Path,
    reading: &RobotOptions,
    options: &SphereOptions,
) -> Result<RobotSpheres, FileError> {
    sparing(srdf.into_iter().chain([robot]), || {
        let (staged, mut loaded) = (Staged::open(output)?, Robot::load_with(robot, reading)?);
        srdf.iter().try_for_each(|path| loaded.apply_srdf(path))?;
        let found = loaded.spheres(options).map_err(Problem::unsupported).in_file(robot)?;
        if is_yaml(output) {
            return staged.with_text(&found.to_yaml())?.commit().map(|()| found);
        }
        drop(staged);
        let cover = |description: &Description, _: &mut Companions| {
            Ok(match description {
                Description::Urdf(urdf) => StandIns::of_spheres(&urdf.links, &found),
                Description::Mjcf(mjcf) => StandIns::of_spheres(&mjcf.links, &found),
            })
        };
        write_copy([robot, output], reading, cover).map(|_| found)
    })
}

fn write_copy(
    [robot, copy]: [&Path; 2],
    reading: &RobotOptions,
    stand_ins: impl FnOnce(&Description, &mut Companions) -> Result<StandIns, FileError>,
) -> Result<StandIns, FileError> {
    // The inner result has the errors of other files, which must not be blamed on the robot's.
    with_description(robot, reading, |description, text| {
        let (links, own, others) = match &description {
            Description::Urdf(urdf) => (&urdf.links, "urdf", &["xml", "mjcf"][..]),
            Description::Mjcf(mjcf) => (&mjcf.links, "xml", &["urdf"][..]),
        };
        let meshes =
            links.iter().flat_map(|link| &link.shapes).filter_map(|shape| shape.form.mesh());
        let mut inputs = Vec::from_iter(meshes.map(|file| &*file.path).chain([robot]));
        if let Description::Mjcf(mjcf) = &description {
            inputs.extend(mjcf.files());
        }
        sparing(inputs, || {
            let cover = || {
                if others.contains(&&*extension(copy)) && extension(copy) != extension(robot) {
                    let cause = format!(
                        "the copy keeps the format of the robot, so it must be a .{own} file"
                    );
                    return Err(Problem::unsupported(cause).in_file(copy));
                }
                let (staged, mut files) =
                    (Staged::open(copy)?, Companions::new(HullFolder::of_robot(copy)?));
                Ok((stand_ins(&description, &mut files)?, staged, files))
            };
            let (stand_ins, staged, files) = match cover() {
                Ok(ready) => ready,
                Err(error) => return Ok(Err(error)),
            };
            let mut edits = match &description {
                Description::Urdf(urdf) => urdf.edits(text, &stand_ins, copy, reading),
                Description::Mjcf(mjcf) => mjcf.edits(text, &stand_ins, copy)?,
            };
            let is_other = |name: &Range<usize>| !text[name.clone()].eq_ignore_ascii_case("utf-8");
            edits.extend(
                declared_encoding(text).filter(is_other).map(|name| (name, "UTF-8".into())),
            );
            let staged = staged.with_text(&edited(text, 0..text.len(), edits));
            Ok(staged.and_then(|it| files.commit(Some(it))).map(|_| stand_ins))
        })
    })?
}
