//! A copy of a robot with convex hulls for its collision meshes. All else in its text is kept.

use std::ops::Range;
use std::path::Path;

use super::description::{Description, with_description};
use super::options::RobotOptions;
use super::stand_ins::{CoveredMesh, StandIns};
use crate::cover::{ApproximateOptions, Simulator};
use crate::io::exports::HullFolder;
use crate::io::exports::companions::Companions;
use crate::io::writing::Staged;
use crate::io::xml::declared_encoding;
use crate::io::xml::edits::edited;
use crate::io::{FileError, Problem, extension, sparing};

/// Writes a copy of a URDF or an MJCF file in which each collision mesh is replaced by its
/// [`approximate()`](crate::approximate()) hulls. The hulls go in the folder `NAME_hulls` beside the copy.
/// Primitives stay as they are, and the paths of other files are changed so that they lead from the copy.
pub fn approximate_urdf(
    robot: impl AsRef<Path>,
    copy: impl AsRef<Path>,
    reading: &RobotOptions,
    options: &ApproximateOptions,
) -> Result<Vec<CoveredMesh>, FileError> {
    let (robot, copy) = (robot.as_ref(), copy.as_ref());
    // The inner result has the errors of other files, which must not be blamed on the robot's.
    with_description(robot, reading, |description, text| {
        let (links, own, others) = match &description {
            Description::Urdf(urdf) => (&urdf.links, "urdf", &["xml", "mjcf"][..]),
            Description::Mjcf(mjcf) => (&mjcf.links, "xml", &["urdf"][..]),
        };
        let meshes =
            links.iter().flat_map(|link| &link.shapes).filter_map(|shape| shape.form.mesh());
        let mut inputs = Vec::from_iter(meshes.map(|file| &*file.path).chain([robot]));
        let mut options = *options;
        if let Description::Mjcf(mjcf) = &description {
            options.engine.get_or_insert(Simulator::MuJoCo);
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
                Ok((StandIns::new(links, reading, &options, &mut files)?, staged, files))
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
            Ok(staged.and_then(|it| files.commit(Some(it))).map(|_| stand_ins.covered))
        })
    })?
}
