//! An OBJ's materials, normals and texture coordinates, which `tobj` reads.
//!
//! `tobj` refuses a whole file for a comment after a face or a continued line, and names no line when
//! it does. So our own reader takes the positions, and hands it only plain records.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::obj::{self, LookRecords};
use super::textures;
use crate::io::text::{self, quoted};
use crate::io::{Problem, decode, read_bytes};
use crate::mesh::{AppearanceWarning, Corner, Material, Paint, Soup, Texture};

/// The options of a texture, with the most values that each takes.
const MAP_OPTIONS: [(&str, usize); 12] = [
    ("-blendu", 1),
    ("-blendv", 1),
    ("-bm", 1),
    ("-boost", 1),
    ("-cc", 1),
    ("-clamp", 1),
    ("-imfchan", 1),
    ("-mm", 2),
    ("-o", 3),
    ("-s", 3),
    ("-t", 3),
    ("-texres", 1),
];

/// How a material's texture lies: its coordinates are multiplied by the scale, and then shifted.
#[derive(Clone, Copy)]
struct Tiling {
    scale: [f32; 2],
    shift: [f32; 2],
}

impl Tiling {
    const PLAIN: Self = Self { scale: [1.0; 2], shift: [0.0; 2] };
}

/// The materials of one OBJ, as they are read.
struct Library<'a> {
    model: &'a Path,
    paint: Paint,
    tilings: Vec<Tiling>,
    numbers: HashMap<String, usize>,
    textures: HashMap<PathBuf, Arc<Texture>>,
}

pub(super) fn parse_painted(source: &str, model: &Path) -> Result<(Soup, Paint), Problem> {
    let mut records = LookRecords::default();
    let soup = obj::parse_with(source, Some(&mut records))?;
    let (paint, tilings, numbers, textures) = Default::default();
    let mut library = Library { model, paint, tilings, numbers, textures };
    for name in &records.libraries {
        if let Err(problem) = library.read_named(name) {
            library.warn(format!("the materials of {}", quoted(name)), problem);
        }
    }
    let text = format!("mtllib all\nv 0 0 0\n{}", records.text);
    let materials = |_: &Path| {
        Ok((vec![tobj::Material::default(); library.tilings.len()], library.numbers.clone()))
    };
    match tobj::load_obj_buf(&mut text.as_bytes(), &tobj::LoadOptions::default(), materials) {
        Ok((models, _)) => library.paint_polygons(&soup, &models, !records.lacks_normals),
        Err(error) => {
            library.paint.materials.clear();
            library.warn("its materials and texture coordinates".into(), error);
        }
    }
    Ok((soup, library.paint))
}

impl Library<'_> {
    fn warn(&mut self, what: String, cause: impl ToString) {
        self.paint.warn(AppearanceWarning::Unread(what, cause.to_string()));
    }

    /// Reads the files of one `mtllib`. Its text is one name that may have spaces, or else several names.
    /// A model that was renamed along with its materials still has their old name.
    fn read_named(&mut self, text: &str) -> Result<(), Problem> {
        let find = |name| textures::find(name, &self.model.with_file_name(""), self.model);
        let namesake = Some(self.model.with_extension("mtl")).filter(|it| it.is_file());
        let files = find(text).map(|file| vec![file]);
        let files = files.or_else(|_| text.split(' ').map(find).collect());
        let files = files.or_else(|problem| namesake.map(|file| vec![file]).ok_or(problem))?;
        files.iter().try_for_each(|file| self.read(file))
    }

    fn read(&mut self, file: &Path) -> Result<(), Problem> {
        let text: String = text::lines(&decode(&read_bytes(file)?)).map(plain_record).collect();
        let (read, _) = tobj::load_mtl_buf(&mut text.as_bytes()).map_err(Problem::malformed)?;
        for own in read {
            let other =
                |key: &str| own.unknown_param.get(key).and_then(|it| it.parse::<f32>().ok());
            let ([r, g, b], opacity) =
                (own.diffuse.unwrap_or([1.0; 3]), own.dissolve.unwrap_or(1.0));
            // Some exporters write an opacity of 0 for 1, and nobody means a wholly unseen material.
            let opacity = if opacity > 0.0 { opacity } else { 1.0 };
            let mut material = Material::matte([r, g, b, opacity].map(|it| it.clamp(0.0, 1.0)));
            material.metallic = other("pm").unwrap_or(material.metallic).clamp(0.0, 1.0);
            material.roughness = other("pr").unwrap_or(material.roughness).clamp(0.0, 1.0);
            let (tiling, name) = map_options(own.diffuse_texture.as_deref().unwrap_or_default());
            match (!name.is_empty()).then(|| self.texture(name, file)) {
                // As in Blender and in MuJoCo's tools, the texture takes the place of the colour.
                Some(Ok(texture)) => {
                    material.colour[..3].fill(1.0);
                    material.texture = Some(texture);
                }
                Some(Err(problem)) => self.warn(format!("the texture {}", quoted(name)), problem),
                None => {}
            }
            if own.normal_texture.is_some() {
                self.paint.warn(AppearanceWarning::OtherMaps);
            }
            self.numbers.entry(own.name).or_insert(self.tilings.len());
            self.paint.materials.push(material);
            self.tilings.push(tiling);
        }
        Ok(())
    }

    fn texture(&mut self, name: &str, library: &Path) -> Result<Arc<Texture>, Problem> {
        let file = textures::find(name, &library.with_file_name(""), self.model)?;
        if !self.textures.contains_key(&file) {
            self.textures.insert(file.clone(), Texture::load(&file)?.into());
        }
        Ok(self.textures[&file].clone())
    }

    /// The `models` have the corners of the soup's polygons, in order.
    fn paint_polygons(&mut self, soup: &Soup, models: &[tobj::Model], has_normals: bool) {
        let meshes = models.iter().map(|model| &model.mesh);
        let mut corners =
            meshes.flat_map(|it| (0..it.indices.len()).map(move |k| (it, k))).peekable();
        for polygon in soup.polygons() {
            let material = corners.peek().and_then(|(mesh, _)| mesh.material_id);
            let Tiling { scale, shift } = material.map_or(Tiling::PLAIN, |it| self.tilings[it]);
            let corner = |(mesh, k): (&tobj::Mesh, usize)| {
                let uv = mesh.texcoord_indices.get(k).map(|&at| &mesh.texcoords[2 * at as usize..]);
                let normal = mesh.normal_indices.get(k).filter(|_| has_normals);
                Corner {
                    uv: uv.map(|uv| [0, 1].map(|k| uv[k] * scale[k] + shift[k])),
                    normal: normal.map(|&at| [0, 1, 2].map(|k| mesh.normals[3 * at as usize + k])),
                }
            };
            self.paint.add_polygon(material, corners.by_ref().take(polygon.len()).map(corner));
        }
    }
}

/// Gives a line of an MTL file as `tobj` wants it, or nothing if it is not used. `tobj` would panic on
/// a colour of one number.
fn plain_record((line, text): (usize, &str)) -> String {
    let (keyword, rest) = text.trim().split_once(char::is_whitespace).unwrap_or((text, ""));
    let words = || text::words([(line, text::without_comment(rest))]);
    let numbers: Vec<f64> = words().map_while(|word| word.coordinate().ok()).collect();
    match (&*keyword.trim().to_ascii_lowercase(), &numbers[..]) {
        ("newmtl", _) => {
            format!("newmtl _{}\n", Vec::from_iter(words().map(|it| it.text)).join(" "))
        }
        ("kd", [r, g, b, ..]) => format!("Kd {r} {g} {b}\n"),
        ("kd", [grey]) => format!("Kd {grey} {grey} {grey}\n"),
        (key @ ("d" | "pm" | "pr"), [value]) => format!("{key} {value}\n"),
        _ if rest.trim().is_empty() => String::new(),
        ("map_kd", _) => format!("map_Kd {rest}\n"),
        ("map_bump" | "bump" | "norm" | "map_ks" | "map_pr" | "map_pm", _) => "bump any\n".into(),
        _ => String::new(),
    }
}

/// Splits the options of a texture from the name of its file, which may have spaces.
fn map_options(mut text: &str) -> (Tiling, &str) {
    let mut tiling = Tiling::PLAIN;
    while let Some((option, rest)) = text.trim().split_once(char::is_whitespace)
        && let Some(&(_, most)) = MAP_OPTIONS.iter().find(|(known, _)| *known == option)
    {
        text = rest;
        for k in 0..most {
            let Some((value, rest)) = text.trim().split_once(char::is_whitespace) else { break };
            match (option, value.parse::<f32>()) {
                ("-s", Ok(value)) if k < 2 => tiling.scale[k] = value,
                ("-o", Ok(value)) if k < 2 => tiling.shift[k] = value,
                (_, Err(_)) if k > 0 => break,
                _ => {}
            }
            text = rest;
        }
    }
    (tiling, text.trim().trim_matches('"'))
}
