//! `segment`: the partition tree of an image or of a mesh.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::console::Console;
use super::export::{Target, is_for_simulators};
use super::meshes::MeshArgs;
use super::{Done, Failure, refused_at};
use crate::front::{
    Sheet, has_extension, is_folder, row, save_image_layers, save_mesh_layers, stem, timed,
};
use crate::io::Image;
use crate::segment::RegionId;
use crate::{DEFAULT_TOLERANCE, Decomposition, PartitionTree, Surface};

/// These extensions name images. The image reader refuses some of them, with its own message.
const IMAGE_EXTENSIONS: [&str; 12] =
    ["png", "tif", "tiff", "jpg", "jpeg", "pbm", "pgm", "ppm", "pnm", "bmp", "gif", "webp"];

/// Cut an image into regions, or a mesh into natural parts, in ever coarser layers
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hullwright segment scan.png -o layers
  hullwright segment cup -o parts.glb
  hullwright segment cup --layer 2 --hulls -o hulls.obj")]
pub(super) struct Segment {
    /// An image (PNG, TIFF, JPEG, BMP or Netpbm), a mesh file, a built-in model, or SHAPE@DETAIL
    input: PathBuf,
    /// A folder, for the labels of each layer, tree.csv and a page. For one layer of a mesh, a .csv, .obj, .glb or .svg file [default for a mesh: CSV on stdout]
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// Nodes of tree.csv to mark as identified, which takes them out of their ancestors
    #[arg(long, value_name = "NODE", value_delimiter = ',')]
    mark: Vec<u32>,
    /// The layer of a mesh to export or show first, from 0 for the finest [default: the finest with at most 32 parts, short of the root]
    #[arg(long, value_name = "N")]
    layer: Option<usize>,
    /// Export each part's convex hull
    #[arg(long)]
    hulls: bool,
    #[command(flatten)]
    reading: MeshArgs,
}

impl Segment {
    pub fn run(self, console: &Console) -> Done {
        if is_image(&self.input) { self.cut_image(console) } else { self.cut_mesh(console) }
    }

    fn cut_image(&self, console: &Console) -> Done {
        let Some(folder) = self.output.as_deref().filter(|&path| path != "-" && !is_image(path))
        else {
            return Err(refused_at(
                &self.input,
                "an image's layers go into a folder, such as -o layers",
            ));
        };
        if self.layer.is_some() || self.hulls || self.reading.fill || self.reading.moves_vertices()
        {
            console.warn("--layer, --hulls, --scale, --weld and --fill have no effect on an image");
        }
        let image = Image::load(&self.input)?;
        console.warn_about(&self.input, image.warnings());
        let (tree, seconds) = timed(|| PartitionTree::of_image(image.channels(), image.missing()));
        let tree = self.marked(tree.map_err(|error| refused_at(&self.input, error))?)?;
        save_image_layers(&tree, (&stem(&self.input), &image), folder)?;
        let (figures, text) = summary(&tree, "pixels", None, seconds);
        console.show(figures, text)
    }

    fn cut_mesh(&self, console: &Console) -> Done {
        let mesh = self.reading.load(&self.input, console)?;
        let (tree, seconds) = timed(|| PartitionTree::of_mesh(&mesh));
        let (tree, name) = (self.marked(tree)?, stem(&self.input));
        let layer = self.layer.unwrap_or(tree.usual_layer());
        if layer >= tree.layer_count() {
            let last = tree.layer_count() - 1;
            return Err(refused_at(
                &self.input,
                format!("it has no layer {layer}; the last is {last}"),
            ));
        }
        let (figures, text) = summary(&tree, "faces", Some(layer), seconds);
        let (output, folder) = (self.output.as_deref(), self.folder());
        if folder.is_none() && output.is_some_and(is_for_simulators) {
            return Err(refused_at(
                &self.input,
                "simulators take convex solids, so use `approximate`",
            ));
        }
        let target = folder.is_none().then(|| Target::open(output, &[&self.input])).transpose()?;
        if self.hulls && !matches!(target, Some(Target::Parts(_))) {
            console.warn("--hulls has no effect here: give -o an .obj, .glb or .svg file");
        }
        let is_stdout = target.as_ref().is_some_and(Target::is_stdout);
        if let Some(target) = target {
            let parts = Decomposition::from_labels(tree.labels(layer).map(|part| part.0.into()));
            target.write_pieces((&self.input, &mesh), &parts, self.hulls)?;
        } else if let Some(folder) = folder {
            let surface = Surface::new(&mesh, DEFAULT_TOLERANCE)?;
            save_mesh_layers(&tree, (&name, &surface), layer, folder)?;
        }
        console.summarise(is_stdout, figures, text)
    }

    /// Returns a mesh's output if that is a folder. A new name with no extension counts as one.
    fn folder(&self) -> Option<&Path> {
        let is_new = |path: &Path| path.extension().is_none() && path != "-" && !path.exists();
        self.output.as_deref().filter(|path| is_folder(path) || is_new(path))
    }

    fn marked(&self, mut tree: PartitionTree) -> Result<PartitionTree, Failure> {
        let root = tree.root();
        if let Some(node) = self.mark.iter().find(|&&node| node > root.0) {
            return Err(refused_at(
                &self.input,
                format!("its tree has no node {node}; the last is {root}"),
            ));
        }
        self.mark.iter().for_each(|&node| tree.identify(RegionId(node)));
        Ok(tree)
    }
}

fn is_image(path: &Path) -> bool {
    IMAGE_EXTENSIONS.iter().any(|known| has_extension(path, known))
}

/// Sums up a tree whose elements are called `noun`, as JSON and as text.
fn summary(
    tree: &PartitionTree,
    noun: &str,
    chosen: Option<usize>,
    seconds: f64,
) -> (serde_json::Value, String) {
    let figures = |layer| {
        let largest = tree.layer(layer).map(|region| tree.size(region)).max();
        [layer, tree.layer(layer).len(), largest.unwrap_or(0)]
    };
    let layers = (0..tree.layer_count()).map(figures);
    let rows = layers
        .clone()
        .map(|[layer, regions, largest]| row! { layer: layer, regions: regions, largest: largest });
    let count = tree.element_count();
    let json = json!({ noun: count, "layers": rows.collect::<Vec<_>>(), "layer": chosen, "seconds": seconds });
    let cells = layers.map(|figures| figures.map(|figure| figure.to_string()).into());
    let title = format!("The partition tree of {count} {noun}");
    let table = Sheet::new(title, &["Layer", "Regions", "Largest"], cells).plain();
    (json, table + &chosen.map(|layer| format!("\nLayer {layer} is chosen.")).unwrap_or_default())
}
