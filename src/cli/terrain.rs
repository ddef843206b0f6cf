//! `terrain`: a height map as a mesh.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::console::{Console, Destination};
use super::typed::{above_zero, from_zero_up};
use super::{Done, Failure, refused_at};
use crate::TerrainOptions;
use crate::front::{MeshWriter, bound_rounded_up, has_extension, obj_records, stem};
use crate::io::HeightMap;
use crate::maps::{Terrain, TerrainError};

/// Turn a height map into a mesh that is within an error of every sample
///
/// The first column lies along x = 0, the last row along y = 0, and heights go up z. Samples with
/// no data make holes.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hullwright terrain hills@513 --error 20 -o ground.obj
  hullwright terrain valley.png --cell 30 --height-scale 0.1 --error 2 --base 0 -o ground.glb")]
pub(super) struct TerrainCommand {
    /// A grey PNG, TIFF or PGM, a grid of numbers as CSV or Esri ASCII, or hills@SIDE
    heights: PathBuf,
    /// The most that the mesh may be above or below a sample, after scaling
    #[arg(long, value_name = "E", value_parser = from_zero_up, allow_negative_numbers = true)]
    error: f64,
    /// The distance between neighbouring samples, such as 30, or 10x30 along x and y [default: the file's, or 1]
    #[arg(long, value_name = "LENGTH", value_parser = parse_cell, allow_hyphen_values = true)]
    cell: Option<[f64; 2]>,
    /// Multiply every stored value, such as 0 to 65535 in a 16-bit image
    #[arg(long, value_name = "FACTOR", default_value_t = TerrainOptions::default().height_scale, allow_hyphen_values = true)]
    height_scale: f64,
    /// Close the mesh into a solid, with a flat underside at this height
    #[arg(long, value_name = "Z", allow_hyphen_values = true)]
    base: Option<f64>,
    /// A stored value that means no data
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    no_data: Option<f64>,
    /// Keep the tree's right triangles: about twice as many, but made sooner
    #[arg(long)]
    no_thin: bool,
    /// An .obj, .stl or .glb file, or an .svg picture [default: OBJ on stdout]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

/// Parses one side, or two such as `10x30`. No comma parts them, since that could be a decimal mark.
pub(super) fn parse_cell(typed: &str) -> Result<[f64; 2], String> {
    let (x, y) = typed.split_once('x').unwrap_or((typed, typed));
    Ok([above_zero(x)?, above_zero(y)?])
}

impl TerrainCommand {
    pub fn run(self, console: &Console) -> Done {
        let path = self.output.as_deref().unwrap_or(Path::new("-"));
        let writer =
            (!has_extension(path, "svg")).then(|| MeshWriter::for_path(path)).transpose()?;
        let destination = Destination::for_mesh(Some(path), &[&self.heights])?;
        let map = HeightMap::load(&self.heights, self.no_data)?;
        console.warn_about(&self.heights, &map.warnings);
        let mut options = TerrainOptions::default().with_error(self.error).with_base(self.base);
        (options.cell, options.height_scale, options.thin) =
            (self.cell, self.height_scale, !self.no_thin);
        options.single_precision = writer.is_some_and(|writer| writer != MeshWriter::Obj);
        let ground = map.terrain(&options).map_err(|error| self.failure(&error))?;
        let is_stdout = destination.is_stdout();
        destination.write(&mut |out| match writer {
            None => Ok(out.write_all(ground.to_svg(&stem(&self.heights)).as_bytes())?),
            // OBJ is written with no `Mesh`, which would take several times the memory.
            Some(MeshWriter::Obj) => Ok(obj_records(&ground.positions, &ground.triangles, 1)
                .try_for_each(|line| out.write_all(line.as_bytes()))?),
            Some(writer) => {
                Ok(writer.write(&ground.mesh().map_err(|it| refused_at(path, it))?, out)?)
            }
        })?;
        console.tell(ground.notice(&self.heights.to_string_lossy()));
        let (figures, text) = self.summary(&ground, &map);
        console.summarise(is_stdout, figures, text)
    }

    fn failure(&self, error: &TerrainError) -> Failure {
        let hint = match error {
            TerrainError::BadHeight { .. } => " (--no-data)",
            TerrainError::UnknownCell(_) => " (--cell)",
            _ => "",
        };
        refused_at(&self.heights, format!("{error}{hint}"))
    }

    fn summary(&self, ground: &Terrain, map: &HeightMap) -> (serde_json::Value, String) {
        let &Terrain { ground_triangles, error, missing_samples, stray_samples, .. } = ground;
        let (width, height) = (map.heights.width(), map.heights.height());
        let (triangles, full) = (ground.triangles.len(), 2 * (width - 1) * (height - 1));
        let shown = bound_rounded_up(error).parse().map_or(error, |it: f64| it.min(self.error));
        let mut text = format!(
            "{width} × {height} samples: {ground_triangles} triangles ({:.1}% of the full grid), within {shown} of every sample",
            100.0 * ground_triangles as f64 / full as f64,
        );
        if stray_samples > 0 {
            text += " under them";
        }
        let cell = self.cell.or(map.cell().ok());
        if let Some([x, y]) = cell.filter(|&cell| self.cell.is_none() && cell != [1.0; 2]) {
            text += &format!("\nCells of {} × {}, from the file", x as f32, y as f32);
        }
        if missing_samples > 0 {
            text += &format!("\nSamples with no data: {missing_samples}");
        }
        if self.base.is_some() {
            text += &format!("\nWith the walls and the base: {triangles} triangles");
        }
        let figures = json!({
            "width": width, "height": height, "cell": cell, "triangles": triangles, "ground_triangles": ground_triangles,
            "vertices": ground.positions.len(), "error": error,
            "missing_samples": missing_samples, "stray_samples": stray_samples,
        });
        (figures, text)
    }
}
