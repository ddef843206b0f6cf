//! Lists of numbers as they are typed, and the primitives that they size: `sphere:0.5`.

use std::path::Path;

use crate::geom::Vector;
use crate::geom::tolerance::MAX_COORDINATE;
use crate::io::{FileError, Problem};
use crate::model::Model;

/// Numbers between commas or spaces. Between semicolons, they may have decimal commas.
pub(crate) fn numbers(typed: &str) -> Result<Vec<f64>, String> {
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

/// None unless `name` is no file, and starts with a primitive's name and a colon.
pub(crate) fn primitive(name: &Path) -> Option<Result<Model, FileError>> {
    scaled_primitive(name, 1.0)
}

/// [`primitive`], with every size multiplied.
pub(crate) fn scaled_primitive(name: &Path, scale: f64) -> Option<Result<Model, FileError>> {
    let model = parse(&name.to_string_lossy(), scale).filter(|_| !name.is_file())?;
    Some(model.map_err(|cause| Problem::malformed(cause).in_file(name)))
}

fn parse(typed: &str, scale: f64) -> Option<Result<Model, String>> {
    let (kind, sizes) = typed.split_once(':')?;
    let sizes: Vec<f64> = numbers(sizes).unwrap_or_default().iter().map(|x| x * scale).collect();
    let model = match (kind.trim().to_lowercase().as_str(), &sizes[..]) {
        ("sphere", &[radius]) => Model::sphere(radius),
        ("capsule", &[radius, length]) => Model::capsule(radius, length),
        ("cylinder", &[radius, length]) => Model::cylinder(radius, length),
        ("box", &[x, y, z]) => Model::cuboid(Vector::new(x, y, z)),
        ("sphere" | "capsule" | "cylinder" | "box", _) => {
            return Some(Err(
                "a primitive is sphere:RADIUS, capsule:RADIUS,LENGTH, cylinder:RADIUS,LENGTH or box:X,Y,Z, with decimal points and with commas or spaces between sizes".into()
            ));
        }
        _ => return None,
    };
    Some(model.map_err(|error| error.to_string()))
}
