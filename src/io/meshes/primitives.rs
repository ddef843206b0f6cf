//! Lists of numbers as they are typed, and the primitives that they size: `sphere:0.5`.

use std::path::Path;

use crate::geom::tolerance::MAX_COORDINATE;
use crate::io::{FileError, Problem};
use crate::model::Model;

/// Reads numbers between commas or spaces. Between semicolons, they may have decimal commas.
pub fn numbers(typed: &str) -> Result<Vec<f64>, String> {
    let text = if typed.contains(';') && !typed.contains('.') {
        typed.replace(',', ".")
    } else {
        typed.into()
    };
    let words = text
        .split(|c: char| c.is_whitespace() || ",;[]()".contains(c))
        .filter(|word| !word.is_empty());
    let number = |word: &str| match word.replace('−', "-").parse::<f64>() {
        Ok(value) if value.abs() <= MAX_COORDINATE => Ok(value),
        Ok(_) => Err(format!("it needs finite numbers within ±{MAX_COORDINATE:e}, not {word}")),
        Err(_) => Err(format!("'{word}' is not a number")),
    };
    words.map(number).collect()
}

/// Makes the primitive or the cloud that `name` gives. It is None for a file, or if `name` is no `KIND:SIZES`.
pub fn primitive(name: &Path) -> Option<Result<Model, FileError>> {
    scaled_primitive(name, 1.0)
}

/// Makes a [`primitive`] with every size multiplied by `scale`.
pub(crate) fn scaled_primitive(name: &Path, scale: f64) -> Option<Result<Model, FileError>> {
    if let Some(model) = super::clouds::cloud(name, scale) {
        return Some(model);
    }
    let typed = name.to_string_lossy().to_lowercase();
    let (kind, sizes) = typed.split_once(':')?;
    if !["sphere", "capsule", "cylinder", "box"].contains(&kind.trim()) || name.is_file() {
        return None;
    }
    let sizes: Vec<f64> = numbers(sizes).unwrap_or_default().iter().map(|x| x * scale).collect();
    let usage = "a primitive is sphere:RADIUS, capsule:RADIUS,LENGTH, cylinder:RADIUS,LENGTH or box:X,Y,Z, with decimal points and with commas or spaces between sizes";
    let model = Model::of_kind(kind.trim(), &sizes).ok_or_else(|| Problem::malformed(usage));
    Some(model.and_then(|it| it.map_err(Problem::malformed)).map_err(|it| it.in_file(name)))
}
