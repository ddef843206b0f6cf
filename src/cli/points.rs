//! `query points`, `query rays`, `query hausdorff` and `field`.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::console::{Console, Destination};
use super::meshes::{MESH_HELP, MeshArgs, note_thin_walls};
use super::typed::{from_zero_up, parse_pose};
use super::{Done, Failure, refused, refused_at};
use crate::front::{
    FieldFile, cloud, has_extension, primitive, read_points_of, read_rays, row, significant,
};
use crate::points::{Deviation, FieldOptions, Hausdorff, HausdorffOptions, hausdorff};
use crate::{FileError, PointModel, Pose, QueryOptions, batch};

/// One task answers and encodes this many rows.
const RUN: usize = 16;

#[derive(clap::Args)]
pub(super) struct ModelArgs {
    #[arg(value_name = "MESH", help = format!("{MESH_HELP}; or a primitive"))]
    name: PathBuf,
    /// Take the mesh as a surface, with no inside
    #[arg(long)]
    surface: bool,
    #[command(flatten)]
    reading: MeshArgs,
}

impl ModelArgs {
    fn load(&self, console: &Console) -> Result<PointModel, Failure> {
        if let Some(model) = cloud(&self.name, self.reading.scale).or_else(|| primitive(&self.name))
        {
            return Ok(PointModel::of(&model?));
        }
        let mesh = self.reading.load(&self.name, console)?;
        if !self.surface {
            note_thin_walls(&mesh, &self.name, console);
        }
        let model = PointModel::new(&mesh).with_surface(self.surface);
        model
            .prepare_inside()
            .map(|()| model)
            .map_err(|error| refused_at(&self.name, format!("{error} (--surface)")))
    }
}

#[derive(clap::Args)]
pub(super) struct RowArgs {
    #[command(flatten)]
    model: ModelArgs,
    /// A .csv, .xyz or .npy file. Points have x,y,z, and may also be a .ply. Rays have x,y,z,dx,dy,dz. --scale is not for these
    #[arg(value_name = "FILE")]
    rows: PathBuf,
    /// The model's pose: tx,ty,tz, or tx,ty,tz,qx,qy,qz,qw, or the 16 entries of a matrix, row by row
    #[arg(long, value_parser = parse_pose, allow_hyphen_values = true)]
    pose: Option<Pose>,
    /// Where to write the answers [default: stdout]
    #[arg(short, long, value_name = "FILE.csv")]
    output: Option<PathBuf>,
}

impl RowArgs {
    pub fn points(&self, console: &Console) -> Done {
        let mut deviation = Deviation::default();
        let answer = |model: &PointModel, point: &_| {
            let found = model.signed_distance(point);
            let place =
                [found.distance].into_iter().chain(<[f64; 3]>::from(found.point)).map(Value::from);
            (
                place
                    .chain([found.face.0.into()])
                    .chain(found.gradient.iter().map(|&it| it.into()))
                    .collect(),
                found.distance,
            )
        };
        let header = "point,distance,px,py,pz,face,nx,ny,nz";
        self.write(
            header,
            read_points_of(&self.rows)?,
            answer,
            |distance| deviation.add(distance),
            console,
        )?;
        console.note(deviation);
        Ok(())
    }

    pub fn rays(&self, console: &Console) -> Done {
        let (mut count, mut hits) = (0, 0);
        let answer = |model: &PointModel, (origin, direction): &_| {
            let hit = model.cast_ray(origin, direction);
            let cells = hit.map(|it| {
                vec![
                    it.distance.into(),
                    it.point.x.into(),
                    it.point.y.into(),
                    it.point.z.into(),
                    it.face.0.into(),
                ]
            });
            (cells.unwrap_or(vec![Value::Null; 5]), hit.is_some())
        };
        let note = |is_hit| (count, hits) = (count + 1, hits + usize::from(is_hit));
        self.write("ray,distance,px,py,pz,face", read_rays(&self.rows)?, answer, note, console)?;
        console.note(format!("{hits} of {count} rays hit"));
        Ok(())
    }

    /// Answers the rows on all cores, and writes each after its number. `note` gets each finding, in order.
    fn write<I: Send + Sync, T: Send>(
        &self,
        header: &str,
        rows: impl Iterator<Item = Result<I, FileError>> + Send,
        answer: impl Fn(&PointModel, &I) -> (Vec<Value>, T) + Sync,
        mut note: impl FnMut(T),
        console: &Console,
    ) -> Done {
        if let Some(path) = self.output.as_deref().filter(|it| has_extension(it, "npy")) {
            return Err(refused_at(path, "the answers are a table, so name it .csv"));
        }
        let (mut rows, format) = (rows.enumerate().peekable(), console.row_format(header));
        rows.peek().ok_or_else(|| refused_at(&self.rows, "it has no rows"))?;
        let destination =
            Destination::open(self.output.as_deref(), &[&self.model.name, &self.rows])?;
        let model = self.model.load(console)?.at(self.pose.unwrap_or_default());
        let runs = std::iter::from_fn(|| {
            rows.peek().is_some().then(|| Vec::from_iter(rows.by_ref().take(RUN)))
        });
        let mut parts = batch(runs, &QueryOptions::default(), |_, run| {
            let (mut lines, mut findings) = (Vec::new(), Vec::new());
            for (number, row) in run {
                let (cells, found) = answer(&model, row.as_ref().map_err(FileError::clone)?);
                lines.push([Value::from(*number)].into_iter().chain(cells));
                findings.push(found);
            }
            Ok::<_, Failure>((format.encode(lines), findings))
        })
        .map(|part| {
            let (text, findings) = part?;
            findings.into_iter().for_each(&mut note);
            Ok::<_, Failure>(text)
        });
        destination.write(&mut |out| format.write(out, &mut parts))
    }
}

#[derive(clap::Args)]
pub(super) struct HausdorffArgs {
    #[arg(help = MESH_HELP)]
    a: PathBuf,
    /// The second mesh
    b: PathBuf,
    /// Measure only from A to B
    #[arg(long)]
    one_way: bool,
    /// Stop once the bounds differ by at most this share of the lower one
    #[arg(long, value_name = "R", default_value_t = HausdorffOptions::default().rel_error, value_parser = from_zero_up, allow_negative_numbers = true)]
    rel_error: f64,
    /// B's pose: tx,ty,tz, or tx,ty,tz,qx,qy,qz,qw, or the 16 entries of a matrix, row by row
    #[arg(long, value_parser = parse_pose, allow_hyphen_values = true)]
    pose: Option<Pose>,
    #[command(flatten)]
    reading: MeshArgs,
}

impl HausdorffArgs {
    pub fn run(self, console: &Console) -> Done {
        let (a, b) = (self.reading.load(&self.a, console)?, self.reading.load(&self.b, console)?);
        let b = self.pose.map_or(Ok(b.clone()), |pose| b.moved(&pose)).map_err(refused)?;
        let options =
            HausdorffOptions::default().with_one_way(self.one_way).with_rel_error(self.rel_error);
        let Hausdorff { lower_bound, upper_bound, points, faces, is_from_first, .. } =
            hausdorff(&a, &b, &options);
        let row = row! { lower_bound: lower_bound, upper_bound: upper_bound, farthest: if is_from_first { "a" } else { "b" } };
        let row = row
            .with_point("a", &points[0])
            .with_point("b", &points[1])
            .and(row! { face_a: faces[0].0, face_b: faces[1].0 });
        Destination::open(None, &[])?.write_rows(
            "lower_bound,upper_bound,farthest,ax,ay,az,bx,by,bz,face_a,face_b",
            [row],
            console,
        )
    }
}

/// Write exact signed distances on a grid, as a NumPy array
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hullwright field gear --size 256 -o gear.npy --json")]
pub(super) struct Field {
    #[command(flatten)]
    model: ModelArgs,
    /// The array. Its origin and its cell are printed
    #[arg(short, long, value_name = "FILE.npy")]
    output: PathBuf,
    /// The number of values along the longest side
    #[arg(long, value_name = "N", default_value_t = FieldOptions::default().size)]
    size: usize,
    /// How far the grid reaches past the model's box, as a share of its longest side
    #[arg(long, value_name = "SHARE", default_value_t = FieldOptions::default().padding, allow_negative_numbers = true)]
    padding: f64,
    /// Clamp the values to within this distance of 0, which saves the work for all that are farther
    #[arg(long, value_name = "D", allow_negative_numbers = true)]
    band: Option<f64>,
}

impl Field {
    pub fn run(self, console: &Console) -> Done {
        let (file, name): (_, &Path) = (FieldFile::open(&self.output)?, &self.model.name);
        let options = FieldOptions::default().with_size(self.size).with_padding(self.padding);
        let options = options.with_band(self.band.unwrap_or(options.band));
        let field = self
            .model
            .load(console)?
            .distance_field(&options)
            .map_err(|error| refused_at(name, error))?;
        file.write(&field)?;
        let ([i, j, k], origin @ [x, y, z], cell) =
            (field.counts, <[f64; 3]>::from(field.origin), field.cell);
        let least = significant(field.values.iter().copied().fold(f64::INFINITY, f64::min), 4);
        let text = format!(
            "{i} x {j} x {k} values, of which the least is {least}\norigin {x}, {y}, {z}\ncell {cell}"
        );
        console.show(json!({ "shape": field.counts, "origin": origin, "cell": cell }), text)
    }
}
