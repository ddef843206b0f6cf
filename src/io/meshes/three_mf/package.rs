//! The zip archive that a 3MF file is, and the files in it.

use std::io::{Cursor, Read};

use zip::ZipArchive;

use crate::io::Problem;
use crate::io::text::quoted;
use crate::io::xml::{Element, Tree, decode_xml};

/// A file may unpack to at most this many bytes, as a small archive could otherwise fill the memory.
const MAX_BYTES: u64 = 1 << 30;
/// The files in which slicers say what their objects are made of.
const SLICER_SETTINGS: [&str; 2] =
    ["Metadata/model_settings.config", "Metadata/Slic3r_PE_model.config"];
/// What slicers call the meshes that are not material. Nothing in the model itself tells them from the rest.
const NOT_MATERIAL: [&str; 8] = [
    "negative_part",
    "modifier_part",
    "support_blocker",
    "support_enforcer",
    "NegativeVolume",
    "ParameterModifier",
    "SupportBlocker",
    "SupportEnforcer",
];

pub(super) struct Package<'a>(ZipArchive<Cursor<&'a [u8]>>);

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, Problem> {
        let damaged = |error| {
            Problem::malformed(format!(
                "this is not a whole zip archive, as a 3MF file is ({error})"
            ))
        };
        let mut package = Self(ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?);
        for settings in SLICER_SETTINGS.map(|name| package.text(name).unwrap_or_default()) {
            if let Some(kind) =
                NOT_MATERIAL.iter().find(|kind| settings.contains(&format!("=\"{kind}\"")))
            {
                let cause = format!(
                    "it has a slicer's {kind}, which is no material; delete that, or export the plate as STL"
                );
                return Err(Problem::unsupported(cause));
            }
        }
        Ok(package)
    }

    /// The name of the model that has the build.
    pub fn root_model(&mut self) -> Result<String, Problem> {
        let text = self.text("_rels/.rels")?;
        let tree = Tree::parse(&text)?;
        let mut links = Element::root(&tree, "Relationships")?.all("Relationship");
        let link = links.find(|it| it.get("Type").is_some_and(|kind| kind.ends_with("/3dmodel")));
        Ok(link
            .ok_or(Problem::malformed("the archive names no 3D model"))?
            .attribute("Target")?
            .into())
    }

    /// Reads a file whose name is in any case, and escaped or not.
    pub fn text(&mut self, name: &str) -> Result<String, Problem> {
        let plain = |name: &str| {
            let name = percent_encoding::percent_decode_str(name).decode_utf8_lossy();
            name.replace('\\', "/").trim_start_matches('/').to_lowercase()
        };
        let index = self.0.file_names().position(|it| it.is_ok_and(|it| plain(&it) == plain(name)));
        let index = index
            .ok_or_else(|| Problem::malformed(format!("the archive has no {}", quoted(name))))?;
        let damaged = |error: std::io::Error| {
            Problem::malformed(format!("{} cannot be unpacked: {error}", quoted(name)))
        };
        let (file, mut bytes) =
            (self.0.by_index(index).map_err(|error| damaged(error.into()))?, Vec::new());
        if file.size() > MAX_BYTES
            || file.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(damaged)? as u64 > MAX_BYTES
        {
            return Err(Problem::too_large(format!(
                "{} unpacks to over {MAX_BYTES} bytes",
                quoted(name)
            )));
        }
        Ok(decode_xml(&bytes).into())
    }
}
