//! `scene --fit`: an assembly's parts, and its interference report.

use std::path::{Path, PathBuf};

use super::check::Check;
use super::console::{Console, Destination};
use super::meshes::MeshArgs;
use super::pair::ModelSource;
use super::scene_rows::{UNTESTED, frame_cell, named_cells};
use super::{Done, Failure, depth, refused};
use crate::front::{Row, name_cell, row, significant, stem};
use crate::mesh::Instance;
use crate::scene::PairFit;
use crate::{DepthOptions, Fit, Mesh, MeshFormat, Model, Playback, Scene};

const COLUMNS: &str = "frame,a,b,relation,signed_distance,overlap_volume,\
    depth,move_x,move_y,move_z,depth_lower_bound,ax,ay,az,bx,by,bz,nx,ny,nz,face_a,face_b,\
    thickness,overlap_x,overlap_y,overlap_z";

/// Makes the model of a part with this name.
pub(super) type Build<'a> = dyn Fn(&Path, ModelSource) -> Result<Model, Failure> + Sync + 'a;

pub(super) fn format_of(file: &Path) -> Option<MeshFormat> {
    MeshFormat::from_extension(file.extension()?.to_str()?)
}

/// Takes each of several `files` as a part.
pub(super) fn load_files(
    files: &[PathBuf],
    scene: Scene,
    reading: MeshArgs,
    build: &Build,
    console: &Console,
) -> Result<Playback, Failure> {
    let load = |(place, file): (usize, &PathBuf)| {
        if files[..place].contains(file) {
            return Err(refused(format!("{} is given twice", file.display())));
        }
        // Nothing is decomposed, so no rounding is too coarse.
        let shape = ModelSource::load(file, None, reading, f64::INFINITY, console)?;
        let is_unique =
            file.is_file() && files.iter().filter(|other| stem(other) == stem(file)).count() == 1;
        let name = if is_unique { stem(file) } else { file.display().to_string() };
        build(name.as_ref(), shape).map(|model| (name, model))
    };
    Ok(Playback::of_parts(scene, files.iter().enumerate().map(load).collect::<Result<_, _>>()?))
}

/// Takes the named parts of one file, if it has several.
pub(super) fn load_assembly(
    file: &Path,
    scene: Scene,
    reading: MeshArgs,
    build: &Build,
    console: &Console,
) -> Result<Option<Playback>, Failure> {
    let parts = Mesh::load_instances(file, &reading.options())?;
    let build = |Instance { name, mesh, .. }: &Instance| {
        let mesh =
            reading.finish(mesh.clone(), &format!("{}, part {name:?}", file.display()), console);
        build(name.as_ref(), ModelSource::Mesh(mesh, None))
    };
    (parts.len() > 1).then(|| Playback::of_instances(scene, &parts, build)).transpose()
}

pub(super) fn has_one_part(file: &Path) -> Failure {
    refused(format!(
        "{} has one part; give several files, or a STEP, 3MF, OBJ or GLB file with several parts",
        file.display()
    ))
}

/// The counts of the rows so far, and the words for the worst of them.
#[derive(Default)]
struct Tally {
    overlapping: usize,
    touching: usize,
    apart: usize,
    thickest: Option<(f64, String)>,
}

impl Tally {
    fn enter(&mut self, [a, b]: [&str; 2], fit: &PairFit, frame: f64) {
        match fit.depth.relation {
            Fit::Apart => self.apart += 1,
            Fit::Touching => self.touching += 1,
            _ => self.overlapping += 1,
        }
        let thickness = fit.interference.map_or(0.0, |it| it.thickness);
        if thickness > self.thickest.as_ref().map_or(0.0, |it| it.0) {
            let when = if frame == 0.0 {
                String::new()
            } else {
                format!(" in frame {}", frame_cell(frame))
            };
            self.thickest = Some((
                thickness,
                format!("{}{when}, between {a} and {b}", significant(thickness, 4)),
            ));
        }
    }

    fn summary(&self) -> String {
        let Self { overlapping, touching, apart, thickest } = self;
        let worst =
            thickest.as_ref().map(|(_, words)| format!("; the thickest overlap is {words}"));
        format!(
            "close pairs: {overlapping} overlapping, {touching} touching, {apart} apart{}",
            worst.unwrap_or_default()
        )
    }
}

fn row_of([a, b]: [&str; 2], fit: &PairFit, frame: f64) -> Row {
    let thickness = fit.interference.map(|it| it.thickness).or(fit.overlap_volume.map(|_| 0.0));
    let row = row! { frame: frame_cell(frame), a: name_cell(a), b: name_cell(b), overlap_volume: fit.overlap_volume, thickness: thickness };
    let row = row.and(named_cells(depth::COLUMNS, depth::cells(&fit.depth)));
    fit.interference.into_iter().fold(row, |row, it| row.with_point("overlap_", &it.place))
}

/// Writes the report of each frame, a row at a time.
pub(super) fn report(
    mut playback: Playback,
    (within, options): (Option<f64>, DepthOptions),
    destination: Destination,
    check: Check,
    console: &Console,
) -> Done {
    let (format, shows_rows, mut tally) =
        (console.row_format(COLUMNS), destination.is_stdout(), Tally::default());
    destination.write_live(&mut |out| {
        let out = &mut check.unending(out);
        let mut table = format.begin(out)?;
        while let Some(frame) = playback.advance() {
            let fits = playback.ranked_fits(within, &options, &console.progress());
            // Rows on a terminal are their own sign of progress, and a bar would run into them.
            let (count, progress) = (fits.len(), (!shows_rows).then(|| console.progress()));
            for (done, (names, fit)) in fits.enumerate() {
                progress.iter().for_each(|it| it(done, count));
                tally.enter(names, &fit, frame);
                table.add(format.encode_rows(&[row_of(names, &fit, frame)]))?;
            }
        }
        Ok(table.end()?)
    })?;
    if !playback.scene().tests_any_pair() {
        return check.conclude_untested(UNTESTED, console);
    }
    check.conclude(tally.summary(), tally.overlapping > 0, console)
}
