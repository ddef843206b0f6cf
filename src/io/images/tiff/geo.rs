//! The tags in which GeoTIFF and GDAL say what a map's samples mean.

use tiff::tags::Tag;

use super::directory::TiffDecoder;
use super::fault;
use crate::io::Problem;
use crate::io::images::MapTags;
use crate::io::xml::{Element, Tree};
use crate::maps::CellError;

const GDAL_METADATA: Tag = Tag::Unknown(42112);

// These are the numbers of GeoTIFF's keys.
const MODEL_TYPE: u16 = 1024;
const GEOGRAPHIC_SYSTEM: u16 = 2048;
const ANGULAR_UNIT: u16 = 2054;
const SEMI_MAJOR_AXIS: u16 = 2057;
const PROJECTED_SYSTEM: u16 = 3072;
const LINEAR_UNIT: u16 = 3076;
const VERTICAL_UNIT: u16 = 4099;

// These are some values that GeoTIFF's keys may have.
const GEOGRAPHIC_MODEL: u16 = 2;
const FEET: [u16; 2] = [9002, 9003];
const DEGREES: [u16; 2] = [9102, 9122];

const METRE_NAMES: [&str; 5] = ["m", "metre", "meter", "metres", "meters"];
const FOOT_NAMES: [&str; 4] = ["ft", "foot", "feet", "us survey foot"];
/// Every ellipsoid of the Earth has a radius in this range, in metres.
const EARTH_RADII: std::ops::Range<f64> = 6.35e6..6.40e6;

pub(super) fn map_tags(decoder: &mut TiffDecoder) -> Result<MapTags, Problem> {
    let mut tags = MapTags { no_data: no_data(decoder)?, ..MapTags::default() };
    let mut is_height_in_feet = None;
    for (role, value) in band_metadata(decoder)? {
        let number = || finite(&value).ok_or_else(|| fault(format!("its {role} is no number")));
        match (role.as_str(), value.to_lowercase().as_str()) {
            ("scale", _) => tags.scale = Some(number()?),
            ("offset", _) => tags.offset = Some(number()?),
            ("unittype", unit) if METRE_NAMES.contains(&unit) => is_height_in_feet = Some(false),
            ("unittype", unit) if FOOT_NAMES.contains(&unit) => is_height_in_feet = Some(true),
            _ => {}
        }
    }

    let ties = doubles(decoder, Tag::ModelTiepointTag)?;
    let matrix = doubles(decoder, Tag::ModelTransformationTag)?;
    tags.transform = match (&doubles(decoder, Tag::ModelPixelScaleTag)?[..], &matrix[..]) {
        (&[x, y, ..], _) if x != 0.0 && y != 0.0 => {
            let [column, row, _, east, north] = ties.first_chunk().copied().unwrap_or_default();
            // GDAL takes the grid as north up even if the scale along y is negative.
            Some([[x, 0.0, east - column * x], [0.0, -y.abs(), north + row * y.abs()]])
        }
        (_, &[a, b, _, c, d, e, _, f, ..]) => Some([[a, b, c], [d, e, f]]),
        _ => None,
    };
    // Programs write the identity when they have no position to give.
    tags.transform.take_if(|it| *it == [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);

    let keys = decoder.find_tag_unsigned_vec::<u16>(Tag::GeoKeyDirectoryTag)?.unwrap_or_default();
    let key = |id| keys.as_chunks::<4>().0.iter().skip(1).find(|it| it[0] == id).map(|it| it[3]);
    tags.is_in_degrees = (key(MODEL_TYPE).map(|model| model == GEOGRAPHIC_MODEL))
        .or(key(PROJECTED_SYSTEM).map(|_| false))
        .or(key(GEOGRAPHIC_SYSTEM).map(|_| true));
    let parameters = doubles(decoder, Tag::GeoDoubleParamsTag)?;
    let radius = key(SEMI_MAJOR_AXIS).and_then(|at| parameters.get(usize::from(at)));
    let is_on_earth_in_degrees = key(ANGULAR_UNIT).is_none_or(|unit| DEGREES.contains(&unit))
        && radius.is_none_or(|radius| EARTH_RADII.contains(radius));
    let is_geographic = tags.is_in_degrees == Some(true);
    let is_in_feet = |id| key(id).map(|unit| FEET.contains(&unit));
    let is_cell_in_feet = if is_geographic { Some(false) } else { is_in_feet(LINEAR_UNIT) };
    let units = is_cell_in_feet.zip(is_height_in_feet.or(is_in_feet(VERTICAL_UNIT)));
    // Several tie points with no scale are control points, between which the grid is warped.
    tags.cell_error = if tags.transform.is_none() && ties.len() > 6 {
        Some(CellError::Rotated)
    } else if is_geographic && !is_on_earth_in_degrees {
        Some(CellError::UnknownAngle)
    } else {
        units.filter(|(cell, height)| cell != height).map(|_| CellError::MixedUnits)
    };
    Ok(tags)
}

fn finite(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

fn doubles(decoder: &mut TiffDecoder, tag: Tag) -> Result<Vec<f64>, Problem> {
    Ok(decoder.find_tag(tag)?.map(|value| value.into_f64_vec()).transpose()?.unwrap_or_default())
}

fn text(decoder: &mut TiffDecoder, tag: Tag) -> Result<String, Problem> {
    let text = decoder.find_tag(tag)?.map(|value| value.into_string()).transpose()?;
    Ok(text.unwrap_or_default().trim_matches([' ', '\0', '\n']).into())
}

fn no_data(decoder: &mut TiffDecoder) -> Result<Option<f64>, Problem> {
    match text(decoder, Tag::GdalNodata)?.replace(',', ".").as_str() {
        "" | "None" => Ok(None),
        // Old Windows programs write NaN as `1.#QNAN`, and infinity as `1.#INF`.
        typed if typed.contains('#') => Ok(Some(f64::NAN)),
        typed => typed.parse().map(Some).map_err(|_| fault("its no-data value is no number")),
    }
}

/// Reads the role and the value of each item that GDAL keeps about the first band.
fn band_metadata(decoder: &mut TiffDecoder) -> Result<Vec<(String, String)>, Problem> {
    let text = text(decoder, GDAL_METADATA)?;
    if !text.contains("role") {
        return Ok(Vec::new());
    }
    let damaged = |problem| fault(format!("in its GDAL metadata, {problem}"));
    let tree = Tree::parse(&text).map_err(damaged)?;
    let items = Element::root(&tree, "GDALMetadata").map_err(damaged)?.all("Item");
    let role = |it: Element| Some((it.get("role")?.to_lowercase(), it.text().trim().into()));
    Ok(items.filter(|item| item.get("sample") == Some("0")).filter_map(role).collect())
}
