//! Finding and reading the images and the files of materials that a model names.
//!
//! They are copied into exports, which are often published. So a stranger's model must not reach a
//! user's other files.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use image::{DynamicImage, ImageFormat, ImageReader};

use crate::io::writing::place::resolve;
use crate::io::{Problem, has_extension, read_bytes};
use crate::mesh::Texture;

/// A folder beside the model's, or beside its parent, may hold its textures if it has one of these names.
const SHARED_FOLDERS: [&str; 4] = ["textures", "texture", "materials", "images"];

/// Finds the file that `model` calls `name`, starting from the `folder` of the file that has the name.
/// Exporters often write a path of their own machine, so its last part is also tried alone.
pub(super) fn find(name: &str, folder: &Path, model: &Path) -> Result<PathBuf, Problem> {
    let (name, own) = (name.replace('\\', "/"), resolve(&model.with_file_name(".")));
    let last = name.rsplit('/').next().unwrap_or_default();
    let is_own = |file: &PathBuf| {
        let target = resolve(file);
        let is_shared = |above: &Path| {
            let first = target.strip_prefix(above).ok().and_then(|rest| rest.iter().next());
            first.is_some_and(|it| SHARED_FOLDERS.iter().any(|name| it.eq_ignore_ascii_case(name)))
        };
        target.starts_with(&own)
            || target.starts_with(resolve(model).with_file_name(""))
            || own.ancestors().skip(1).take(2).any(is_shared)
    };
    // Gazebo's models keep their textures in the last of these places.
    let usual = [".", "textures", "../textures", "../materials/textures"];
    let places = [folder.join(&name)].into_iter().chain(usual.map(|it| own.join(it).join(last)));
    let files = Vec::from_iter(places.filter_map(in_any_case));
    let cause = match files.is_empty() {
        true => "there is no such file",
        false => "it is not in or below the model's folder, or in a folder of textures near that",
    };
    files.into_iter().find(is_own).ok_or_else(|| Problem::not_found(cause.into()))
}

/// Finds the file in any letter case, as the system that a model was made on may have.
fn in_any_case(path: PathBuf) -> Option<PathBuf> {
    if path.is_file() {
        return Some(path);
    }
    let (name, entries) = (path.file_name()?, resolve(&path).parent()?.read_dir().ok()?);
    let alike = entries.flatten().filter(|it| it.file_name().eq_ignore_ascii_case(name));
    alike.map(|it| it.path()).filter(|it| it.is_file()).min()
}

impl Texture {
    pub(super) fn load(path: &Path) -> Result<Self, Problem> {
        // TGA alone has no signature.
        Self::new(read_bytes(path)?, has_extension(path, "tga").then_some(ImageFormat::Tga))
    }

    /// Keeps a PNG or a JPEG as it is, and turns a BMP or a TGA into a PNG.
    pub(super) fn new(bytes: Vec<u8>, known: Option<ImageFormat>) -> Result<Self, Problem> {
        let format = known.map_or_else(|| image::guess_format(&bytes), Ok).map_err(unreadable)?;
        if !matches!(format, ImageFormat::Png | ImageFormat::Jpeg) {
            return Self::png_of(&bytes, format);
        }
        ImageReader::with_format(Cursor::new(&bytes), format)
            .into_dimensions()
            .map_err(unreadable)?;
        Ok(Self { bytes, is_jpeg: format == ImageFormat::Jpeg })
    }

    pub(in crate::io) fn png_of(bytes: &[u8], format: ImageFormat) -> Result<Self, Problem> {
        let image: DynamicImage =
            image::load_from_memory_with_format(bytes, format).map_err(unreadable)?;
        let mut png = Cursor::new(Vec::new());
        image.write_to(&mut png, ImageFormat::Png).map_err(unreadable)?;
        Ok(Self { bytes: png.into_inner(), is_jpeg: false })
    }
}

fn unreadable(error: image::ImageError) -> Problem {
    Problem::unsupported(format!("it is no whole PNG, JPEG, BMP or TGA image ({error})"))
}
