//! Reading images with the values that they store, and writing labels as images.

mod decoders;
pub(crate) mod maps;
mod netpbm;
mod tiff;

use std::io::{self, Write};
use std::path::Path;

use crate::io::{FileError, InFile, Problem, read_bytes};
use crate::maps::{BadGrid, CellError, Georeference, Grid, MAX_SAMPLES, sample_count};

const NO_IMAGE: &str = "this is no PNG, TIFF, JPEG, BMP, PBM, PGM or PPM image";

/// The samples of a PNG, TIFF, JPEG, BMP, PBM, PGM or PPM file.
///
/// Values are as stored, with no gamma or colour profile applied, so a 16-bit height stays exact.
/// The palette of a PNG or BMP is replaced by its colours. A TIFF's is left out, which leaves its numbers.
#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    pub(super) channels: Vec<Grid<f64>>,
    pub(super) missing: Option<Grid<bool>>,
    /// The pixels that are not wholly opaque, if the image has an alpha channel.
    pub(super) translucent: Option<Grid<bool>>,
    white: Option<f64>,
    pub(super) shades: Shades,
    pub(super) tags: MapTags,
    pub(super) warnings: Vec<String>,
}

/// What a larger sample means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Shades {
    Brightness,
    Darkness,
    /// A sample is only the number of a colour.
    Palette,
}

/// The rows of the matrix that takes `[column, row, 1]` to x and y.
pub(super) type Transform = [[f64; 3]; 2];

/// What a GeoTIFF says of itself as a map.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct MapTags {
    pub no_data: Option<f64>,
    /// A height is its sample times the scale, plus the offset.
    pub scale: Option<f64>,
    pub offset: Option<f64>,
    pub transform: Option<Transform>,
    pub is_in_degrees: Option<bool>,
    /// Why the transform gives no cell size that fits the heights.
    pub cell_error: Option<CellError>,
    /// The value of a tag that tells viewers to turn or mirror the image.
    pub orientation: Option<usize>,
    /// Where the map lies once it is north up. A reader that finds a cell size sets this.
    pub georeference: Option<Georeference>,
}

impl MapTags {
    fn cell(&self, values: &Grid<f64>) -> Result<[f64; 2], CellError> {
        let cell = || self.georeference.map_or(Ok([1.0; 2]), |it| it.cell_on_ground(values));
        self.cell_error.map_or_else(cell, Err)
    }
}

/// Whether both numbers are the largest `f32`, or both the lowest, to two digits or more. Either
/// value often means no data.
fn is_same_f32_limit(a: f64, b: f64) -> bool {
    [a, b].iter().all(|it| (3.399e38..3.41e38).contains(&it.abs())) && a * b > 0.0
}

impl Image {
    /// Reads a file, whose first bytes tell its format. One with over 150 million samples, counting
    /// each channel, is refused from its header.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let unknown = || Err(Problem::unsupported(NO_IMAGE));
        Self::decode(&read_bytes(path).in_file(path)?).unwrap_or_else(unknown).in_file(path)
    }

    /// Decodes an image. It returns None if the first bytes match no known format.
    pub(super) fn decode(bytes: &[u8]) -> Option<Result<Self, Problem>> {
        Some(match bytes {
            [0x89, b'P', b'N', b'G', ..] => decoders::png(bytes),
            [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => tiff::read(bytes),
            [0xff, 0xd8, ..] => decoders::jpeg(bytes),
            [b'P', b'1'..=b'6', b'\t' | b'\n' | b'\r' | b' ' | b'#', ..] => netpbm::read(bytes),
            // A text editor may put a byte order mark before a plain image.
            [0xef, 0xbb, 0xbf, rest @ ..] if matches!(rest, [b'P', b'1'..=b'3', ..]) => {
                return Self::decode(rest);
            }
            // No text has these zeros, which are the high bytes of the header's size.
            [b'B', b'M', ..] if bytes.get(15..18) == Some(&[0; 3]) => decoders::bmp(bytes),
            _ => return None,
        })
    }

    /// The image's channels: one if every pixel is grey, and otherwise red, green and blue.
    pub fn channels(&self) -> &[Grid<f64>] {
        &self.channels
    }

    /// Gives the image's one channel, or else the brightness of its three by ITU-R BT.601.
    pub fn into_grey(mut self) -> Grid<f64> {
        let mut grey = self.channels.remove(0);
        if let [green, blue] = &self.channels[..] {
            let others = green.values().iter().zip(blue.values());
            for (red, (green, blue)) in grey.values_mut().iter_mut().zip(others) {
                *red = 0.299 * *red + 0.587 * green + 0.114 * blue;
            }
        }
        grey
    }

    /// The pixels with no data, if there are any: those that are wholly transparent, are not
    /// finite, have a GeoTIFF's no-data value, or lie under a TIFF's mask.
    pub fn missing(&self) -> Option<&Grid<bool>> {
        self.missing.as_ref()
    }

    /// The value of full brightness, such as 255. Signed and floating-point images have none.
    pub fn white(&self) -> Option<f64> {
        self.white
    }

    /// Whether 0 is shown as white and [`white`](Self::white) as black, as in some TIFFs.
    pub fn is_negative(&self) -> bool {
        self.shades == Shades::Darkness
    }

    /// The warnings about what was left out of the file, such as later pages.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Marks more pixels as having no data. `is_missing` takes a pixel's number.
    pub(super) fn mark_missing(&mut self, is_missing: impl Fn(usize) -> bool) {
        for at in (0..self.channels[0].values().len()).filter(|&at| is_missing(at)) {
            let missing = self.missing.get_or_insert_with(|| self.channels[0].map(|_| false));
            missing.values_mut()[at] = true;
        }
    }
}

/// What a file's header says of its samples.
#[derive(Clone, Copy)]
struct Layout {
    width: usize,
    height: usize,
    /// The count is 1 for grey and 3 for colour, and one more with alpha.
    channels: usize,
    white: Option<f64>,
}

impl Layout {
    /// Refuses a size that is over the limit, before anything is allocated for it.
    fn new(width: usize, height: usize, channels: usize) -> Result<Self, Problem> {
        if sample_count(width, height)?.saturating_mul(channels) > MAX_SAMPLES {
            return Err(Problem::too_large(format!(
                "{width} × {height} pixels of {channels} channels is over the limit of {MAX_SAMPLES} samples"
            )));
        }
        Ok(Self { width, height, channels, white: None })
    }

    fn with_bits(self, bits: u8) -> Self {
        Self { white: Some(2f64.powi(bits.into()) - 1.0), ..self }
    }

    /// Makes the image from `sample`, which takes a pixel's number and a channel.
    fn image(self, sample: impl Fn(usize, usize) -> f64) -> Result<Image, Problem> {
        let pixels = 0..self.width * self.height;
        let is_grey = |at| sample(at, 0) == sample(at, 1) && sample(at, 0) == sample(at, 2);
        let colours = if self.channels < 3 || pixels.clone().all(is_grey) { 1 } else { 3 };
        let band = |c| pixels.clone().map(|at| sample(at, c)).collect();
        let alpha = self.channels.is_multiple_of(2).then(|| band(self.channels - 1));
        self.of_bands((0..colours).map(band).collect(), alpha)
    }

    /// Makes the image from whole bands. `colours` has one band or three.
    fn of_bands(
        self,
        mut colours: Vec<Vec<f64>>,
        alpha: Option<Vec<f64>>,
    ) -> Result<Image, Problem> {
        let is_same = |(a, b): (&f64, &f64)| a == b || (a.is_nan() && b.is_nan());
        if colours[1..].iter().all(|band| band.iter().zip(&colours[0]).all(is_same)) {
            colours.truncate(1);
        }
        let grid = |band| Grid::new(self.width, self.height, band);
        let channels = colours.into_iter().map(grid).collect::<Result<Vec<_>, _>>()?;
        let alpha = alpha.map(grid).transpose()?;
        let mut missing =
            alpha.as_ref().unwrap_or(&channels[0]).map(|&it| alpha.is_some() && it == 0.0);
        for channel in &channels {
            let pixels = missing.values_mut().iter_mut().zip(channel.values());
            pixels.for_each(|(is_missing, value)| *is_missing |= !value.is_finite());
        }
        Ok(Image {
            channels,
            missing: missing.values().contains(&true).then_some(missing),
            translucent: alpha.map(|alpha| alpha.map(|&it| Some(it) < self.white)),
            white: self.white,
            shades: Shades::Brightness,
            tags: MapTags::default(),
            warnings: Vec::new(),
        })
    }
}

impl From<BadGrid> for Problem {
    fn from(error: BadGrid) -> Self {
        match error {
            BadGrid::TooLarge { .. } => Self::too_large(error),
            _ => Self::malformed(error),
        }
    }
}

fn damaged(format: &str, cause: impl ToString) -> Problem {
    let cause = cause.to_string();
    Problem::malformed(format!("the {format} image is cut short or damaged: {}", cause.trim()))
}

impl Grid<u32> {
    /// Writes labels as a PNG with no loss. It is 16-bit grey if every label fits. Otherwise a label
    /// is `65536 * red + 256 * green + blue`, in 8-bit colour, or in 16-bit colour if red needs it.
    pub fn write_png(&self, out: impl Write) -> io::Result<()> {
        use png::BitDepth::{Eight, Sixteen};
        use png::ColorType::{Grayscale, Rgb};
        let labels = self.values().iter().map(|label| label.to_be_bytes());
        let (colour, depth, data): (_, _, Vec<u8>) = match self.values().iter().max().unwrap_or(&0)
        {
            0..=0xffff => (Grayscale, Sixteen, labels.flat_map(|[_, _, c, d]| [c, d]).collect()),
            0x1_0000..=0xff_ffff => (Rgb, Eight, labels.flat_map(|[_, rgb @ ..]| rgb).collect()),
            _ => (Rgb, Sixteen, labels.flat_map(|[a, b, c, d]| [a, b, 0, c, 0, d]).collect()),
        };
        let mut encoder = png::Encoder::new(out, self.width() as u32, self.height() as u32);
        encoder.set_color(colour);
        encoder.set_depth(depth);
        encoder.set_compression(png::Compression::Fast);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&data)?;
        Ok(writer.finish()?)
    }
}
