//! STL, binary and ASCII. Stored normals are ignored.

use super::damage;
use crate::geom::Point;
use crate::io::text::{self, Word, Words};
use crate::io::{Problem, decode};
use crate::mesh::{MeshWarning, Soup};

const HEADER_BYTES: usize = 80;
const FACET_BYTES: usize = 50;

/// Tells binary from text by several signs, as binary may begin with `solid` and text may hold
/// zeros.
pub(super) fn parse(bytes: &[u8]) -> Result<Soup, Problem> {
    let binary = bytes.get(HEADER_BYTES..).and_then(<[u8]>::split_first_chunk);
    let binary = binary.map(|(count, facets)| (u32::from_le_bytes(*count) as usize, facets));
    let opening = decode(&bytes[..bytes.len().min(4096)]).to_lowercase();
    let spells_a_facet = opening.matches("vertex").count() >= 3 && opening.contains("facet");
    match binary.filter(|_| !spells_a_facet) {
        Some((count, facets)) if facets.len() / FACET_BYTES == count || opening.contains('\0') => {
            parse_binary(count, facets)
        }
        _ => parse_ascii(&decode(bytes)),
    }
}

fn parse_binary(count: usize, facets: &[u8]) -> Result<Soup, Problem> {
    text::check_promise(count, "triangles", FACET_BYTES, facets.len())?;
    let held = facets.len() / FACET_BYTES;
    let is_followed_by_trailer = |count: usize| damage::is_trailer(&facets[count * FACET_BYTES..]);
    // A writer that streams cannot go back to fill in the count.
    let (is_streamed, is_whole) = (count == 0, is_followed_by_trailer(count));
    if !is_whole && !is_streamed && held > count && is_followed_by_trailer(held) {
        let cause = format!("the header counts {count} triangles, but the file holds {held}");
        return Err(Problem::malformed(cause));
    }
    let count = if is_streamed && !is_whole { held } else { count };
    Soup::check_counts(3 * count, count)?;
    let (facets, rest) = facets.split_at(count * FACET_BYTES);
    let mut soup = Soup::default();
    for facet in facets.chunks_exact(FACET_BYTES) {
        let number = |at: usize| f64::from(f32::from_le_bytes(facet.as_chunks::<4>().0[at]));
        soup.add_points([3, 6, 9].map(|at| Point::new(number(at), number(at + 1), number(at + 2))));
    }
    if damage::has_zeroed_face(&soup.positions, soup.polygons()) {
        soup.warn(MeshWarning::ZeroedData);
    }
    match is_streamed && !damage::is_trailer(rest) {
        true => soup.warn(MeshWarning::CutShort),
        false => damage::note_rest(&mut soup, rest, FACET_BYTES),
    }
    Ok(soup)
}

fn parse_ascii(source: &str) -> Result<Soup, Problem> {
    let mut words = text::words(text::lines(source).flat_map(|(number, line)| {
        let is_padded = line.contains('\0') && is_name_line(line);
        line.split(move |c| is_padded && c == '\0').map(move |text| (number, text))
    }));
    let first = words.expect("'solid' or a binary header")?;
    if !first.text.to_lowercase().starts_with("solid") {
        return Err(first.is_not("'solid' or a whole binary header"));
    }
    let (mut soup, mut corners) = (Soup::default(), Vec::new());
    if is_zeroed(source) {
        soup.warn(MeshWarning::ZeroedData);
        while let Some(word) = words.next() {
            if word.is("facet") && read_facet(&mut words, &mut corners).is_ok() {
                soup.add_points(corners.drain(..));
            }
        }
        return Ok(soup);
    }
    let (mut last, mut name_line) = (first, first.line);
    while let Some(word) = words.next() {
        let opens_facet = word.is("facet")
            && (word.line != name_line || words.next_if(|next| next.is("normal")).is_some());
        if opens_facet {
            last = read_facet(&mut words, &mut corners)?;
            soup.add_points(corners.drain(..));
            Soup::check_counts(soup.positions.len(), 0)?;
        } else if ["solid", "endsolid", "end", "color"].iter().any(|keyword| word.is(keyword)) {
            (last, name_line) =
                (if word.line == name_line && is_end(&last) { last } else { word }, word.line);
        } else if word.line != name_line && word.text.chars().any(char::is_alphanumeric) {
            return Err(word.is_not("'facet' or 'endsolid'"));
        }
    }
    if !is_end(&last) {
        return Err(Problem::on_line(
            last.line,
            "'endsolid' is missing: the file may be cut short. If it is whole, add that line",
        ));
    }
    Ok(soup)
}

/// Whether the text has zeros where facets were. Zeros may only pad a name to the length of a
/// binary header, or follow the last `endsolid`.
fn is_zeroed(source: &str) -> bool {
    if !source.contains('\0') {
        return false;
    }
    let unpadded = source.trim_end_matches(|c: char| c == '\0' || c.is_whitespace());
    let last_line = unpadded.rsplit(['\n', '\r']).next().unwrap_or_default();
    let is_closed = is_name_line(last_line) && last_line.to_lowercase().contains("end");
    text::lines(if is_closed { unpadded } else { source }).any(|(_, line)| {
        let zeros = line.matches('\0').count();
        zeros > 0 && (zeros > HEADER_BYTES || !is_name_line(line))
    })
}

/// Reads the `corners` that follow the word `facet`, and returns the word that closes it.
fn read_facet<'a>(
    words: &mut Words<impl Iterator<Item = Word<'a>>>,
    corners: &mut Vec<Point>,
) -> Result<Word<'a>, Problem> {
    corners.clear();
    // The normal may be missing, or be anything that C prints for NaN.
    let is_in_heading = |next: &Word| !["vertex", "facet", "endfacet"].iter().any(|k| next.is(k));
    while words.next_if(is_in_heading).is_some() {}
    while words.next_if(|next| next.is("vertex")).is_some() {
        corners.push(words.point()?);
    }
    let mut end = closed_block(words)?;
    if end.is("loop") {
        end = closed_block(words)?;
    }
    if !end.is("facet") || corners.len() < 3 {
        return Err(end.is_not("three vertices and then 'endfacet'"));
    }
    Ok(end)
}

fn is_name_line(line: &str) -> bool {
    let line = line.trim_start().to_lowercase();
    line.strip_prefix("end").unwrap_or(&line).trim_start().starts_with("solid")
}

/// Reads what the next words close: `loop` for `endloop`, `end loop` or `end_loop`.
fn closed_block<'a>(
    words: &mut Words<impl Iterator<Item = Word<'a>>>,
) -> Result<Word<'a>, Problem> {
    let word = words.expect("'endfacet'")?;
    match word.text.split_at_checked(3).filter(|(start, _)| start.eq_ignore_ascii_case("end")) {
        Some((_, "")) => words.expect("'endfacet'"),
        Some((_, rest)) => Ok(Word { text: rest.trim_start_matches(['_', '-']), ..word }),
        None => Err(word.is_not("three vertices and then 'endfacet'")),
    }
}

fn is_end(word: &Word) -> bool {
    word.is("endsolid") || word.is("end")
}
