//! One `<geometry>`: its positions and its polygons.

use super::Ids;
use crate::geom::Point;
use crate::io::Problem;
use crate::io::text::Word;
use crate::io::xml::Element;
use crate::mesh::Soup;

const FACE_LISTS: [&str; 5] = ["triangles", "polylist", "polygons", "tristrips", "trifans"];

/// Reads a `<geometry>` in its own frame.
pub(super) fn read<'a>(element: Element<'a>, ids: &Ids<'a>) -> Result<Soup, Problem> {
    let mut soup = Soup::default();
    let Some(mesh) = element.first("mesh") else {
        let other = element.children().find(|it| !["asset", "extra"].contains(&it.name()));
        return other.map_or(Ok(soup), |it| Err(it.unsupported("export it as a mesh")));
    };
    let mut lists = mesh.children().filter(|it| FACE_LISTS.contains(&it.name())).peekable();
    if lists.peek().is_some() {
        soup.positions = positions(mesh, ids)?;
    }
    lists.try_for_each(|list| add_faces(&mut soup, list)).map(|()| soup)
}

fn add_faces(soup: &mut Soup, list: Element) -> Result<(), Problem> {
    if let Some(holed) = list.first("ph") {
        return Err(holed.unsupported("export polygons with holes as triangles"));
    }
    let (runs, promised) = (runs(list, soup.positions.len())?, list.count("count")?.unwrap_or(0));
    let total: usize = runs.iter().map(Vec::len).sum();
    let sizes = match list.name() {
        "triangles" if !total.is_multiple_of(3) => {
            return Err(list.problem(format!("has {total} corners, which is no multiple of 3")));
        }
        "triangles" => vec![3; total / 3],
        "polygons" => runs.iter().map(Vec::len).collect(),
        "polylist" => list.first("vcount").map_or(Ok(Vec::new()), |it| it.list(Word::count))?,
        kind => {
            let add = if kind == "trifans" { Soup::add_fan } else { Soup::add_strip };
            runs.iter().for_each(|run| add(soup, run));
            return Ok(());
        }
    };
    let counted = sizes.iter().fold(0usize, |sum, &size| sum.saturating_add(size));
    if counted != total {
        return Err(list.problem(format!("counts {counted} corners, but has {total}")));
    } else if sizes.len() < promised {
        return Err(list.problem(format!("promises {promised} faces, but has {}", sizes.len())));
    }
    let mut corners = runs.into_iter().flatten();
    sizes.into_iter().for_each(|size| soup.add_polygon(corners.by_ref().take(size)));
    Ok(())
}

/// Reads the vertices of each `<p>`, which must be below `count`. Other indices are skipped.
fn runs(list: Element, count: usize) -> Result<Vec<Vec<u32>>, Problem> {
    let (mut stride, mut vertex) = (1, None);
    for input in list.all("input") {
        let offset = input.count("offset")?.unwrap_or(0);
        stride = stride.max(offset.saturating_add(1));
        vertex = vertex.or((input.get("semantic") == Some("VERTEX")).then_some(offset));
    }
    let run = |p: Element| {
        // Exporters write -1 for a normal or a texture coordinate that is missing.
        let index = |word: &Word| word.text.parse::<i64>().map_err(|_| word.is_not("an index"));
        let indices = p.list(index)?;
        let offset = vertex.ok_or_else(|| list.problem("has no input of VERTEX"))?;
        if indices.len() % stride != 0 {
            return Err(p.problem(format!("needs {stride} indices for each corner")));
        }
        let fault = |index| format!("uses vertex {index} (from 0), but the mesh has only {count}");
        let checked = |&index: &i64| match (0..count as i64).contains(&index) {
            true => Ok(index as u32),
            false => Err(p.problem(fault(index))),
        };
        indices.iter().skip(offset).step_by(stride).map(checked).collect()
    };
    list.all("p").map(run).collect()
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
    let count = accessor.count("count")?.unwrap_or(usize::MAX);
    let rows = rows.filter(|row| row.len() > places[2]).take(count);
    Ok(rows.map(|row| places.map(|place| row[place]).into()).collect())
}
