//! Reading PNG, JPEG and BMP, each with a crate of its own.

use std::io::Cursor;

use image::ImageDecoder;
use image::codecs::bmp::BmpDecoder;
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::{Image, Layout, damaged};
use crate::io::Problem;
use crate::maps::MAX_SAMPLES;

/// One byte of Deflate data expands to at most this many.
const MOST_DEFLATED: usize = 1032;
/// A JPEG spends a bit or more on 64 pixels, and a BMP two bytes on a run of 255.
const MOST_PIXELS_A_BYTE: usize = 1024;

/// Refuses a header that promises more than the file can hold, before anything is allocated for it.
fn check_length(format: &str, bytes: &[u8], least: usize) -> Result<(), Problem> {
    let cause = "it is too short for the size in its header";
    if bytes.len() < least { Err(damaged(format, cause)) } else { Ok(()) }
}

pub(super) fn png(bytes: &[u8]) -> Result<Image, Problem> {
    let fault = |error| damaged("PNG", error);
    // One row may hold all the samples, of two bytes each.
    let limits = png::Limits { bytes: 4 * MAX_SAMPLES };
    let mut decoder = png::Decoder::new_with_limits(Cursor::new(bytes), limits);
    decoder.set_transformations(png::Transformations::EXPAND);
    let header = decoder.read_header_info().map_err(fault)?;
    let (width, height) = (header.width as usize, header.height as usize);
    Layout::new(width, height, header.color_type.samples())?;
    check_length("PNG", bytes, header.raw_bytes() / MOST_DEFLATED)?;
    let mut reader = decoder.read_info().map_err(fault)?;
    let (colour, depth) = reader.output_color_type();
    let (channels, bits) = (colour.samples(), depth as u8);
    let layout = Layout::new(width, height, channels)?.with_bits(bits);
    let mut data = vec![0; width * height * channels * usize::from(bits / 8)];
    reader.next_frame(&mut data).map_err(fault)?;
    let (words, _) = data.as_chunks();
    match bits {
        16 => layout.image(|at, c| u16::from_be_bytes(words[at * channels + c]).into()),
        _ => layout.image(|at, c| data[at * channels + c].into()),
    }
}

pub(super) fn jpeg(bytes: &[u8]) -> Result<Image, Problem> {
    let fault = |error| damaged("JPEG", error);
    // Unless it is strict, the decoder fills in what a truncated file lacks.
    let options = DecoderOptions::default()
        .set_strict_mode(true)
        .set_max_width(u16::MAX.into())
        .set_max_height(u16::MAX.into())
        .jpeg_set_out_colorspace(ColorSpace::RGB);
    let mut decoder = JpegDecoder::new_with_options(Cursor::new(bytes), options);
    decoder.decode_headers().map_err(fault)?;
    let (width, height) = decoder.dimensions().unwrap_or_default();
    if decoder.input_colorspace() == Some(ColorSpace::Luma) {
        decoder.set_options(options.jpeg_set_out_colorspace(ColorSpace::Luma));
    }
    let channels = decoder.output_colorspace().map_or(3, |space| space.num_components());
    let layout = Layout::new(width, height, channels)?.with_bits(8);
    check_length("JPEG", bytes, width * height / MOST_PIXELS_A_BYTE)?;
    let data = decoder.decode().map_err(fault)?;
    layout.image(|at, c| data[at * channels + c].into())
}

pub(super) fn bmp(bytes: &[u8]) -> Result<Image, Problem> {
    let fault = |error| match error {
        image::ImageError::Unsupported(cause) => {
            Problem::unsupported(format!("this kind of BMP is not read: {cause}"))
        }
        _ => damaged("BMP", error),
    };
    let decoder = BmpDecoder::new(Cursor::new(bytes)).map_err(fault)?;
    let (width, height) = decoder.dimensions();
    let (width, height) = (width as usize, height as usize);
    let channels = decoder.color_type().channel_count().into();
    let layout = Layout::new(width, height, channels)?.with_bits(8);
    check_length("BMP", bytes, width * height / MOST_PIXELS_A_BYTE)?;
    let mut data = vec![0; width * height * channels];
    decoder.read_image(&mut data).map_err(fault)?;
    layout.image(|at, c| data[at * channels + c].into())
}
