//! TIFF and GeoTIFF, with the values and the holes that GDAL finds in them.

mod bands;
mod directory;
mod geo;

use directory::Directory;
use tiff::TiffError;
use tiff::tags::Tag;

use super::{Image, Layout, Shades, damaged, is_same_f32_limit};
use crate::io::Problem;

// These are photometric interpretations.
const WHITE_IS_ZERO: usize = 0;
const BLACK_IS_ZERO: usize = 1;
const RGB: usize = 2;
const PALETTE: usize = 3;

// These are compressions.
const UNCOMPRESSED: usize = 1;
const PACK_BITS: usize = 32773;

// These are sample formats.
const UNSIGNED: u16 = 1;
const FLOAT: u16 = 3;

// These are the bits of a subfile's type.
const OVERVIEW: usize = 1;
const MASK: usize = 4;

/// Reads the first image of the file, with its mask.
pub(super) fn read(bytes: &[u8]) -> Result<Image, Problem> {
    let directories = Directory::list(bytes)?;
    let kind = |it: &Directory| it.get(Tag::NewSubfileType).unwrap_or(0) & (OVERVIEW | MASK);
    let (first, others) = (&directories[0], &directories[1..]);
    let has_other_pages = others.iter().any(|it| kind(it) == 0);
    if kind(first) != 0 && (has_other_pages || first.get(Tag::SubIfd).is_some()) {
        return Err(Problem::unsupported(
            "a TIFF that starts with a preview or a mask is not read",
        ));
    }
    let mut image = read_page(first)?;
    let mut own = others.iter().take_while(|it| kind(it) != 0);
    if let Some(mask) = own.find(|it| kind(it) == MASK && it.size() == first.size()) {
        let mask = bands::read(mask, mask.decoder()?, 0.0)?;
        image.mark_missing(|at| mask.iter().all(|band| band[at] == 0.0));
    }
    if has_other_pages {
        image.warnings.push("it has several pages, and only the first is read".into());
    }
    Ok(image)
}

fn read_page(directory: &Directory) -> Result<Image, Problem> {
    let (colours, shades) = match directory.get(Tag::PhotometricInterpretation) {
        Some(BLACK_IS_ZERO) | None => (1, Shades::Brightness),
        Some(WHITE_IS_ZERO) => (1, Shades::Darkness),
        Some(PALETTE) => (1, Shades::Palette),
        Some(RGB) => (3, Shades::Brightness),
        Some(other) => return Err(unread_colours(other)),
    };
    let ([width, height], count) = (directory.size(), directory.get(Tag::SamplesPerPixel));
    let count = count.unwrap_or(1);
    let layout = Layout::new(width, height, count)?;
    let mut decoder = directory.decoder()?;
    let bits = decoder.colortype()?.bit_depth();
    let mut shorts = |tag| decoder.find_tag_unsigned_vec::<u16>(tag).map(Option::unwrap_or_default);
    let format = shorts(Tag::SampleFormat)?.first().copied().unwrap_or(UNSIGNED);
    let mut extras_from_last =
        shorts(Tag::ExtraSamples)?.into_iter().rev().zip((colours..count).rev());
    let alpha = extras_from_last.find(|(kind, _)| matches!(kind, 1 | 2)).map(|(_, band)| band);
    let used = colours + usize::from(alpha.is_some());
    if count < colours || (colours == 1 && count > used) {
        return Err(Problem::unsupported(format!(
            "a TIFF of {count} bands that are not red, green and blue is not read; save one band"
        )));
    }
    let mut tags = geo::map_tags(&mut decoder)?;
    tags.orientation = directory.get(Tag::Orientation).filter(|turn| (2..=8).contains(turn));

    let mut bands = bands::read(directory, decoder, tags.no_data.unwrap_or(0.0))?;
    let alpha = alpha.map(|band| bands.swap_remove(band));
    bands.truncate(colours);
    let layout = if format == UNSIGNED { layout.with_bits(bits) } else { layout };
    let mut image = Image { tags, shades, ..layout.of_bands(bands, alpha)? };
    if let Some(no_data) = tags.no_data {
        let is_blank = |value| value == no_data || (format == FLOAT && rounds_to(value, no_data));
        let all_blank = |at| image.channels.iter().all(|band| is_blank(band.values()[at]));
        let blanks: Vec<bool> = (0..width * height).map(all_blank).collect();
        image.mark_missing(|at| blanks[at]);
    }
    if count > used {
        image.warnings.push(format!("of its {count} bands, only red, green and blue are read"));
    }
    Ok(image)
}

/// Whether a sample matches the no-data value, whose text may lack digits. The margin is GDAL's.
fn rounds_to(value: f64, typed: f64) -> bool {
    (value - typed).abs() < 4.0 * f64::from(f32::EPSILON) * typed.abs()
        || is_same_f32_limit(value, typed)
}

fn unread_colours(interpretation: usize) -> Problem {
    let name = match interpretation {
        5 => "CMYK".into(),
        6 => "YCbCr".into(),
        8..=10 => "Lab".into(),
        _ => format!("type {interpretation}"),
    };
    Problem::unsupported(format!("a TIFF in {name} colours is not read; save it as grey or RGB"))
}

fn fault(cause: impl ToString) -> Problem {
    damaged("TIFF", cause)
}

impl From<TiffError> for Problem {
    fn from(error: TiffError) -> Self {
        match error {
            TiffError::UnsupportedError(cause) => {
                Self::unsupported(format!("this kind of TIFF is not read: {cause}"))
            }
            TiffError::LimitsExceeded => Self::too_large("a part of the TIFF is too large to read"),
            _ => fault(error),
        }
    }
}
