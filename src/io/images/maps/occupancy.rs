//! Occupancy maps as ROS saves them: a YAML file that names an image, and places it.

use std::path::Path;

use super::blank_out;
use super::yaml::{Value, top_keys};
use crate::geom::tolerance::MAX_COORDINATE;
use crate::io::images::Shades;
use crate::io::{Image, Problem, decode, read_bytes};
use crate::maps::{Class, ClassMap, Grid};

/// The values that `map_saver` writes for `occupied_thresh` and `free_thresh`.
const USUAL_THRESHOLDS: [f64; 2] = [0.65, 0.196];
/// The grey that `map_saver` writes where nothing was mapped.
const UNMAPPED: f64 = 205.0;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    /// A pixel's darkness is its chance of being occupied, which must pass a threshold.
    Trinary,
    /// The thresholds are the ends of a scale, and a pixel that is not opaque is unknown.
    Scale,
    /// A grey up to 100 is the chance of being occupied in percent, and a lighter one is unknown.
    Raw,
}

/// How a map's pixels are to be read.
struct PixelRules {
    mode: Mode,
    is_negated: bool,
    occupied: f64,
    free: f64,
}

pub(super) fn read(path: &Path) -> Result<ClassMap, Problem> {
    let keys = top_keys(&decode(&read_bytes(path)?))?;
    let needs = |key: &str, what: &str| match keys.get(key) {
        Some(&(line, _)) => Problem::on_line(line, format!("'{key}' must be {what}")),
        None => Problem::malformed(format!("an occupancy map needs '{key}', which is {what}")),
    };
    let text = |key: &str| match keys.get(key) {
        Some((_, Value::Text(text))) => Some(text.trim()),
        Some(_) => Some(""),
        None => None,
    };
    let word = |key| text(key).map(str::to_lowercase);
    let share = |key, usual| {
        let share = text(key).map_or(Some(usual), number);
        share.filter(|it| (0.0..=1.0).contains(it)).ok_or_else(|| needs(key, "from 0 to 1"))
    };

    let name = text("image").filter(|name| !name.is_empty());
    let name = name.ok_or_else(|| needs("image", "the name of an image file"))?;
    let cell = text("resolution").and_then(number).filter(|&cell| cell > 0.0);
    let cell = cell.ok_or_else(|| needs("resolution", "a length above 0"))?;
    let origin: Option<Vec<f64>> = match keys.get("origin") {
        Some((_, Value::List(items))) => items.iter().map(|item| number(item)).collect(),
        _ => None,
    };
    let Some(&[x, y, yaw]) = origin.as_deref() else { return Err(needs("origin", "[x, y, yaw]")) };
    let mode = match word("mode").as_deref() {
        Some("trinary") | None => Mode::Trinary,
        Some("scale") => Mode::Scale,
        Some("raw") => Mode::Raw,
        _ => return Err(needs("mode", "trinary, scale or raw")),
    };
    let is_negated = match word("negate").as_deref() {
        Some("true" | "yes" | "on") => true,
        Some("false" | "no" | "off") => false,
        _ => share("negate", 0.0)? > 0.0,
    };
    if is_negated && mode == Mode::Raw {
        return Err(needs("negate", "0 in raw mode, where ROS 1 obeys it and ROS 2 does not"));
    }
    let [occupied, free] = USUAL_THRESHOLDS;
    let (occupied, free) = (share("occupied_thresh", occupied)?, share("free_thresh", free)?);

    let image = Image::load(path.with_file_name(name));
    let image = image.map_err(|error| error.cited_on(keys["image"].0))?;
    let classes = PixelRules { mode, is_negated, occupied, free }.classes(&image)?;
    let (cell, warnings) = (Ok([cell; 2]), image.warnings);
    Ok(ClassMap { classes, cell, origin: [x, y], yaw, warnings })
}

fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.abs() <= MAX_COORDINATE)
}

impl PixelRules {
    fn classes(&self, image: &Image) -> Result<Grid<Class>, Problem> {
        let channels = image.channels();
        let cause = "its image must have unsigned pixels, and be no TIFF with a palette";
        let white = image.white().filter(|_| image.shades != Shades::Palette);
        let full = white.ok_or_else(|| Problem::unsupported(cause))? * channels.len() as f64;
        let class = |column, row| {
            let sum: f64 = channels.iter().map(|channel| channel[(column, row)]).sum();
            self.class(if image.is_negative() { full - sum } else { sum }, full)
        };
        let mut classes = Grid::from_fn(channels[0].width(), channels[0].height(), class)?;
        blank_out(&mut classes, image.missing(), Class::Unknown);
        if self.mode == Mode::Scale {
            blank_out(&mut classes, image.translucent.as_ref(), Class::Unknown);
        }
        Ok(classes)
    }

    /// The class of a pixel whose brightness is `light` out of `full`.
    fn class(&self, light: f64, full: f64) -> Class {
        let grey = (255.0 * light / full).round();
        let chance = match self.mode {
            Mode::Raw if grey > 100.0 => return Class::Unknown,
            Mode::Raw => grey / 100.0,
            _ if self.is_negated => light / full,
            _ => (full - light) / full,
        };
        let passes =
            |high: f64, low: f64| high > low || (high == low && self.mode != Mode::Trinary);
        // ROS 2 saves this grey beside a `free_thresh` of 0.25, which would free unseen ground.
        let is_unmapped = grey == UNMAPPED && !self.is_negated;
        if chance == 1.0 || passes(chance, self.occupied) {
            Class::Occupied
        } else if (chance == 0.0 || passes(self.free, chance)) && !is_unmapped {
            Class::Free
        } else {
            Class::Unknown
        }
    }
}
