//! One `<geometry>`: its positions and its polygons.

use nalgebra::Matrix4;

use super::Ids;
use crate::geom::Point;
use crate::io::Problem;
use crate::io::text::Word;
use crate::io::xml::Element;
use crate::mesh::Soup;

const FACE_LISTS: [&str; 5] = ["triangles", "polylist", "polygons", "tristrips", "trifans"];

#[derive(Default)]
pub(super) struct Geometry {
    pub positions: Vec<Point>,
    /// A polygon of under three corners counts as one.
    pub triangles: usize,
    corners: Vec<u32>,
    /// How many corners each polygon has.
    sizes: Vec<usize>,
}

impl Geometry {
    pub fn read<'a>(element: Element<'a>, ids: &Ids<'a>) -> Result<Self, Problem> {
        let Some(mesh) = element.first("mesh") else {
            let other = element.children().find(|it| !["asset", "extra"].contains(&it.name()));
            return other
                .map_or(Ok(Self::default()), |it| Err(it.unsupported("export it as a mesh")));
        };
        let mut lists = mesh.children().filter(|it| FACE_LISTS.contains(&it.name())).peekable();
        if lists.peek().is_none() {
            return Ok(Self::default());
        }
        let mut geometry = Self { positions: positions(mesh, ids)?, ..Self::default() };
        lists.try_for_each(|list| geometry.add_faces(list))?;
        geometry.triangles = geometry.sizes.iter().map(|size| size.max(&3) - 2).sum();
        Ok(geometry)
    }

    pub fn add_to(&self, soup: &mut Soup, place: &Matrix4<f64>) {
        let (first, added_from) = (soup.positions.len() as u32, soup.polygon_count());
        let moved = |p: &Point| Point::from((place * p.to_homogeneous()).xyz());
        soup.positions.extend(self.positions.iter().map(moved));
        let mut corners = self.corners.iter().map(|corner| first + corner);
        self.sizes.iter().for_each(|&size| soup.add_polygon(corners.by_ref().take(size)));
        if place.fixed_view::<3, 3>(0, 0).determinant() < 0.0 {
            soup.reverse_from(added_from);
        }
    }

    fn add_faces(&mut self, list: Element) -> Result<(), Problem> {
        if let Some(holed) = list.first("ph") {
            return Err(holed.unsupported("export polygons with holes as triangles"));
        }
        let (runs, promised) = (self.runs(list)?, list.count("count")?.unwrap_or(0));
        let (total, before) = (runs.iter().map(Vec::len).sum::<usize>(), self.sizes.len());
        match list.name() {
            "triangles" if total % 3 != 0 => {
                return Err(list.problem(format!("has {total} corners, which is no multiple of 3")));
            }
            "triangles" => self.sizes.extend(std::iter::repeat_n(3, total / 3)),
            "polygons" => self.sizes.extend(runs.iter().map(Vec::len)),
            "polylist" => {
                let sizes =
                    list.first("vcount").map_or(Ok(Vec::new()), |it| it.list(Word::count))?;
                let counted = sizes.iter().fold(0usize, |sum, &size| sum.saturating_add(size));
                if counted != total {
                    return Err(list.problem(format!("counts {counted} corners, but has {total}")));
                }
                self.sizes.extend(sizes);
            }
            kind => {
                for run in &runs {
                    for (k, w) in run.windows(3).enumerate() {
                        let strip = [w[k % 2], w[1 - k % 2], w[2]];
                        self.corners.extend(if kind == "trifans" {
                            [run[0], w[1], w[2]]
                        } else {
                            strip
                        });
                        self.sizes.push(3);
                    }
                }
                return Ok(());
            }
        }
        self.corners.extend(runs.concat());
        match self.sizes.len() - before {
            found if found < promised => {
                Err(list.problem(format!("promises {promised} faces, but has {found}")))
            }
            _ => Ok(()),
        }
    }

    /// The vertices of each `<p>`, without the indices of normals and the like.
    fn runs(&self, list: Element) -> Result<Vec<Vec<u32>>, Problem> {
        let (mut stride, mut vertex) = (1, None);
        for input in list.all("input") {
            let offset = input.count("offset")?.unwrap_or(0);
            stride = stride.max(offset.saturating_add(1));
            vertex = vertex.or((input.get("semantic") == Some("VERTEX")).then_some(offset));
        }
        let run = |p: Element| {
            // Exporters write -1 for a normal or a texture coordinate that is missing.
            let index = |word: &Word| word.text.parse::<i64>().map_err(|_| word.is_not("an index"));
            let (indices, count) = (p.list(index)?, self.positions.len());
            let offset = vertex.ok_or_else(|| list.problem("has no input of VERTEX"))?;
            if indices.len() % stride != 0 {
                return Err(p.problem(format!("needs {stride} indices for each corner")));
            }
            let checked = |&index: &i64| match (0..count as i64).contains(&index) {
                true => Ok(index as u32),
                false => Err(p.problem(format!(
                    "uses vertex {index} (from 0), but the mesh has only {count}"
                ))),
            };
            indices.iter().skip(offset).step_by(stride).map(checked).collect()
        };
        list.all("p").map(run).collect()
    }
}

fn positions<'a>(mesh: Element<'a>, ids: &Ids<'a>) -> Result<Vec<Point>, Problem> {
    let vertices = mesh.child("vertices")?;
    let input = vertices.all("input").find(|input| input.get("semantic") == Some("POSITION"));
    let input = input.ok_or_else(|| vertices.problem("has no input of POSITION"))?;
    // Some exporters repeat their ids in each mesh.
    let id = input.attribute("source")?.trim_start_matches('#');
    let own = mesh.all("source").find(|source| source.get("id") == Some(id));
    let source = own.map_or_else(|| ids.follow(input, "source", "source"), Ok)?;
    let accessor = source.child("technique_common")?.child("accessor")?;
    let array = source.first("float_array");
    let array = array.map_or_else(|| ids.follow(accessor, "source", "float_array"), Ok)?;
    let numbers = array.list(Word::coordinate)?;

    let (stride, offset) = (accessor.count("stride")?.unwrap_or(3), accessor.count("offset")?);
    // A parameter with no name is padding.
    let named = accessor.all("param").enumerate().filter(|(_, param)| param.get("name").is_some());
    let places: Vec<usize> = named.map(|(place, _)| place).take(3).collect();
    let places: [usize; 3] = places.try_into().unwrap_or([0, 1, 2]);
    if stride <= places[2] {
        return Err(accessor.problem("needs three coordinates for each position"));
    }
    let rows = numbers.get(offset.unwrap_or(0)..).unwrap_or_default().chunks(stride);
    let rows = rows
        .filter(|row| row.len() > places[2])
        .take(accessor.count("count")?.unwrap_or(usize::MAX));
    Ok(rows.map(|row| places.map(|place| row[place]).into()).collect())
}
