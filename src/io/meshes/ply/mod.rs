//! PLY in all three encodings. Only positions and corners are read; the rest is stepped over.

mod header;

use header::{PlyElement, PlyEncoding, PlyHeader, Role};

use super::damage;
use super::scalar::Scalar;
use crate::geom::Point;
use crate::io::text::{self, Word, Words};
use crate::io::{Problem, decode};
use crate::mesh::{MeshWarning, Soup};

/// A line end may follow the last row.
const LINE_END_BYTES: usize = 2;
const SURPLUS: &str = "the file holds more rows than its header counts";

/// What is kept of one vertex, face or strip.
#[derive(Default)]
struct PlyRow {
    position: Point,
    corners: Vec<i64>,
    line: Option<usize>,
}

pub(super) fn parse(bytes: &[u8]) -> Result<Soup, Problem> {
    let (header, body) = PlyHeader::split(bytes)?;
    match header.encoding {
        PlyEncoding::Text => parse_text(&header, body),
        PlyEncoding::Binary { is_big_endian } => parse_binary(&header, body, is_big_endian),
    }
}

fn parse_text(header: &PlyHeader, body: &[u8]) -> Result<Soup, Problem> {
    let source = decode(body);
    let mut words =
        text::words(text::lines(&source).map(|(number, line)| (number + header.lines, line)));
    let vertices = header.count_of("vertex");
    let mut soup = Soup::default();
    read_rows(&mut soup, header, body.len(), |element, _| {
        read_text_row(&mut words, element, vertices)
    })?;
    if let Some(word) = words.next_if(|word| word.count().is_ok()) {
        return Err(Problem::on_line(word.line, SURPLUS));
    }
    damage::note_words(&mut soup, &source, words);
    Ok(soup)
}

fn parse_binary(header: &PlyHeader, mut body: &[u8], is_big_endian: bool) -> Result<Soup, Problem> {
    let mut soup = Soup::default();
    let read = read_rows(&mut soup, header, body.len(), |element, number| {
        read_binary_row(&mut body, element, is_big_endian).ok_or_else(|| {
            let name = text::quoted(&element.name);
            Problem::malformed(format!("row {number} (from 0) of {name} is cut short or damaged"))
        })
    });
    // A zeroed face reads as one of no corners, which is shorter, and so shifts all later rows.
    let first_empty = soup.polygons().position(<[u32]>::is_empty);
    if let Some(whole) = first_empty.filter(|_| read.is_err() || body.len() > LINE_END_BYTES) {
        soup.truncate(whole);
        soup.warn(MeshWarning::ZeroedData);
        return Ok(soup);
    }
    read?;
    let has_vertices_last = header.elements.last().is_some_and(|last| last.name == "vertex");
    if damage::has_zeroed_face(&soup.positions, soup.polygons())
        || (has_vertices_last && soup.positions.ends_with(&[Point::origin(); 2]))
    {
        soup.warn(MeshWarning::ZeroedData);
    }
    damage::note_rest(&mut soup, body, header.triangle_bytes());
    Ok(soup)
}

fn read_rows(
    soup: &mut Soup,
    header: &PlyHeader,
    bytes: usize,
    mut read: impl FnMut(&PlyElement, usize) -> Result<PlyRow, Problem>,
) -> Result<(), Problem> {
    let elements = || header.elements.iter().filter(|element| !element.properties.is_empty());
    for element in elements() {
        let what = format!("rows of {}", text::quoted(&element.name));
        text::check_promise(element.count, &what, element.properties.len(), bytes)?;
    }
    Soup::check_counts(header.count_of("vertex"), header.count_of("face"))?;
    for element in elements() {
        for number in 0..element.count {
            add_row(soup, &element.name, read(element, number)?);
        }
    }
    Ok(())
}

fn read_text_row<'a>(
    words: &mut Words<impl Iterator<Item = Word<'a>>>,
    element: &PlyElement,
    vertices: usize,
) -> Result<PlyRow, Problem> {
    let mut row = PlyRow::default();
    for property in &element.properties {
        let is_list = property.length.is_some();
        let count = if is_list { words.expect("the length of a list")?.count()? } else { 1 };
        for _ in 0..count {
            let word = words.expect("a value")?;
            match property.role {
                Role::Coordinate(k) => row.position[k] = word.coordinate()?,
                Role::Corners if element.name == "tristrips" && word.text == "-1" => {
                    row.corners.push(-1)
                }
                Role::Corners => row.corners.push(word.vertex(vertices)?.into()),
                Role::Other => {}
            }
        }
    }
    row.line = Some(words.line());
    words.skip_line();
    Ok(row)
}

fn read_binary_row(body: &mut &[u8], element: &PlyElement, is_big_endian: bool) -> Option<PlyRow> {
    let whole = |scalar: Scalar, bytes: &[u8]| {
        Some(scalar.read(bytes, is_big_endian)).filter(|x| x.fract() == 0.0).map(|x| x as i64)
    };
    let mut row = PlyRow::default();
    for property in &element.properties {
        let count = match property.length {
            Some(length) => whole(length, body.split_off(..length.width())?)?.try_into().ok()?,
            None => 1,
        };
        let (value, width) = (property.value, property.value.width());
        let bytes = body.split_off(..width.checked_mul(count)?)?;
        match property.role {
            Role::Coordinate(k) => row.position[k] = value.read(bytes, is_big_endian),
            Role::Corners => {
                row.corners = bytes.chunks(width).map(|b| whole(value, b)).collect::<Option<_>>()?
            }
            Role::Other => {}
        }
    }
    Some(row)
}

fn add_row(soup: &mut Soup, element: &str, row: PlyRow) {
    // A negative index becomes one that the mesh will refuse as out of range.
    let index = |&corner: &i64| u32::try_from(corner).unwrap_or(u32::MAX);
    let is_short = row.corners.len() < 3;
    match element {
        "vertex" => soup.positions.push(row.position),
        // A binary point or edge keeps its length, which tells it from a zeroed face.
        "face" | "tristrips" if is_short && row.line.is_some() => soup.skip_polygon(row.line),
        "tristrips" if !is_short => row.corners.split(|&corner| corner == -1).for_each(|strip| {
            soup.add_strip(&strip.iter().map(index).collect::<Vec<_>>());
        }),
        "face" | "tristrips" => soup.add_polygon(row.corners.iter().map(index)),
        _ => {}
    }
}
