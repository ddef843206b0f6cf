//! The page of an image's partition tree. `templates/layers/tree.js` describes its data.

use std::io;

use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::viewer::packed;
use crate::geom::span;
use crate::io::Image;
use crate::io::exports::PALETTE;
use crate::maps::Grid;
use crate::segment::PartitionTree;

/// The page opens at the finest layer with at most so many regions.
const FIRST_SHOWN: usize = 200;
/// The colour of a pixel with no data.
const HOLE: u32 = 0xf5_f7f9;

#[derive(Template)]
#[template(path = "layers.html")]
struct ImagePage<'a> {
    title: &'a str,
    picture: String,
    data: String,
}

pub(super) fn image_page(title: &str, image: &Image, tree: &PartitionTree) -> io::Result<String> {
    let (picture, mut png) = (picture(image), Vec::new());
    picture.write_png(&mut png)?;
    let parents = tree.regions().filter_map(|region| tree.parent(region));
    let marked = tree.regions().filter(|&region| tree.is_identified(region));
    let data = json!({
        "width": picture.width(), "height": picture.height(), "palette": PALETTE,
        "joins": BASE64_STANDARD.encode(joins(tree, picture.width())),
        "parents": packed(parents.map(|parent| parent.0)),
        "counts": (0..tree.layer_count()).map(|layer| tree.layer(layer).len()).collect::<Vec<_>>(),
        "marked": marked.map(|region| region.0).collect::<Vec<_>>(),
        "shown": tree.finest_layer_within(FIRST_SHOWN),
    });
    Ok(ImagePage { title, picture: BASE64_STANDARD.encode(png), data: data.to_string() }
        .to_string())
}

/// Encodes the basins as two bits a pixel: whether it shares one with its left and upper
/// neighbours.
fn joins(tree: &PartitionTree, width: usize) -> Vec<u8> {
    let basins: Vec<_> = tree.labels(0).collect();
    let mut bits = vec![0; basins.len().div_ceil(4)];
    for (at, basin) in basins.iter().enumerate() {
        let left = at % width > 0 && basins[at - 1] == *basin;
        let above = at >= width && basins[at - width] == *basin;
        bits[at / 4] |= (u8::from(left) | u8::from(above) << 1) << (2 * (at % 4));
    }
    bits
}

/// Gives each pixel's colour as `0xRRGGBB`. Samples of over 8 bits are stretched to fill the range.
fn picture(image: &Image) -> Grid<u32> {
    let channels = image.channels();
    let is_hole = |at: usize| image.missing().is_some_and(|missing| missing.values()[at]);
    let samples = channels.iter().flat_map(|channel| channel.values().iter().enumerate());
    let (black, white) = match image.white() {
        Some(255.0) => (0.0, 255.0),
        _ => span(samples.filter(|&(at, _)| !is_hole(at)).map(|(_, &sample)| sample)),
    };
    let (black, white) = if image.is_negative() { (white, black) } else { (black, white) };
    let mut picture = channels[0].map(|_| HOLE);
    for (at, colour) in picture.values_mut().iter_mut().enumerate().filter(|(at, _)| !is_hole(*at))
    {
        let [red, green, blue] = [0, 1, 2].map(|k| {
            let sample = channels.get(k).unwrap_or(&channels[0]).values()[at];
            (255.0 * (sample - black) / (white - black)) as u8
        });
        // Red is at least 1, because a picture with no red would be written as 16-bit grey.
        *colour = u32::from_be_bytes([0, red.max(1), green, blue]);
    }
    picture
}
