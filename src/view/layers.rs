//! The folder that `segment` writes: a partition tree, the labels of each layer, and a page.

use std::fmt::Write;
use std::io;
use std::path::Path;

use rayon::prelude::*;

use super::image_page::image_page;
use super::viewer::Viewer;
use crate::io::writing::checksums::Checksums;
use crate::io::writing::create_folder;
use crate::io::{FileError, Image, InFile};
use crate::maps::Grid;
use crate::patches::Surface;
use crate::segment::PartitionTree;

/// No tree has this many layers, so an earlier run can have left no file with a higher number.
const MOST_LAYERS: usize = 32;

type LayerBytes<'a> = dyn Fn(usize) -> io::Result<Vec<u8>> + Sync + 'a;

/// Writes the folder of an image's tree, with each layer's labels as a PNG file.
pub fn save_image_layers(
    tree: &PartitionTree,
    (name, image): (&str, &Image),
    folder: &Path,
) -> Result<(), FileError> {
    let (width, height) = (image.channels()[0].width(), image.channels()[0].height());
    let png = |layer| {
        let labels = tree.labels(layer).map(|region| region.0).collect();
        let mut bytes = Vec::new();
        Grid::new(width, height, labels).map_err(io::Error::other)?.write_png(&mut bytes)?;
        Ok(bytes)
    };
    let page = image_page(name, image, tree).in_file(folder)?;
    save(tree, ("png", &png), page, folder)
}

/// Writes the folder of a mesh's tree, with a piece file for each layer. The page opens at `shown`.
pub fn save_mesh_layers(
    tree: &PartitionTree,
    (name, surface): (&str, &Surface),
    shown: usize,
    folder: &Path,
) -> Result<(), FileError> {
    let csv = |layer| {
        let mut text = String::from("face,piece\n");
        tree.labels(layer).enumerate().for_each(|(face, part)| _ = writeln!(text, "{face},{part}"));
        Ok(text.into_bytes())
    };
    let mut viewer = Viewer::new(vec![(name.into(), surface)]);
    viewer.add_parts(&[(tree, shown)]);
    save(tree, ("csv", &csv), viewer.page(&[], None), folder)
}

fn save(
    tree: &PartitionTree,
    (extension, labels): (&str, &LayerBytes),
    page: String,
    folder: &Path,
) -> Result<(), FileError> {
    create_folder(folder)?;
    let checksums = Checksums::read(folder)?;
    let file = |layer| {
        let name = layer_file(layer, extension);
        let bytes = labels(layer).in_file(&folder.join(&name))?;
        Ok((name, bytes))
    };
    let mut files: Vec<_> =
        (0..tree.layer_count()).into_par_iter().map(file).collect::<Result<_, FileError>>()?;
    files.push(("tree.csv".into(), tree_table(tree).into()));
    files.push(("index.html".into(), page.into()));
    let outdated = (0..MOST_LAYERS)
        .flat_map(|layer| ["png", "csv"].map(|extension| layer_file(layer, extension)))
        .filter(|name| files.iter().all(|(written, _)| written != name));
    checksums.replace(&files, &outdated.collect::<Vec<_>>())
}

fn layer_file(layer: usize, extension: &str) -> String {
    format!("layer-{layer}.{extension}")
}

fn tree_table(tree: &PartitionTree) -> String {
    let mut text = String::from("node,parent,layer,size\n");
    for node in tree.regions() {
        let parent = tree.parent(node).map(|parent| parent.to_string()).unwrap_or_default();
        let _ = writeln!(text, "{node},{parent},{},{}", tree.layer_of(node), tree.size(node));
    }
    text
}
