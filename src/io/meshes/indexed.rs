//! Text formats with two counts, the vertices and then the faces: OFF, and SWIFT++'s TRI and POLY.

use super::damage;
use crate::io::Problem;
use crate::io::text::{self, Word, Words};
use crate::mesh::Soup;

fn words_of(source: &str) -> Words<impl Iterator<Item = Word<'_>>> {
    text::words(text::lines(source).map(|(number, line)| (number, text::without_comment(line))))
}

/// How the records of an OFF file lie on its lines.
#[derive(Clone, Copy)]
enum OffLayout {
    /// Each record has a line, on which colours, normals and texture coordinates may follow it.
    Lines,
    /// Line breaks mean nothing, and a vertex has `extras` more numbers than its position.
    Free { extras: usize },
    /// Each record starts a line, may run on to others, and may be followed by a colour.
    Wrapped { extras: usize },
}

/// Only line breaks tell a colour from the next record. So a file that does not have one record a
/// line is read only in a layout that accounts for all of its words.
pub(super) fn parse_off(source: &str) -> Result<Soup, Problem> {
    read_off(source, OffLayout::Lines).or_else(|problem| {
        let keyword = words_of(source).next().map_or("", |word| word.text).to_ascii_uppercase();
        let flags = keyword.split_once("OFF").unwrap_or_default().0;
        let width = |flag, numbers| if flags.contains(flag) { numbers } else { 0 };
        // A colour may lack its opacity.
        let mut extras = [4, 3].map(|c| width("C", c) + width("N", 3) + width("ST", 2)).to_vec();
        extras.dedup();
        let free = extras.iter().map(|&extras| OffLayout::Free { extras });
        let wrapped = extras.iter().map(|&extras| OffLayout::Wrapped { extras });
        free.chain(wrapped).find_map(|layout| read_off(source, layout).ok()).ok_or(problem)
    })
}

fn read_off(source: &str, layout: OffLayout) -> Result<Soup, Problem> {
    let mut words = words_of(source);
    let mut first = words.expect("the header")?;
    if let Some(at) = first.text.to_ascii_uppercase().find("OFF") {
        let is_binary = words.next_if(|word| word.is("binary")).is_some();
        if is_binary || first.text[..at].contains(['4', 'n']) {
            return Err(Problem::unsupported("only text OFF in three dimensions is read"));
        }
        // Some writers glue the first count to the keyword.
        first = match &first.text[at + 3..] {
            "" => words.expect("the vertex count")?,
            text => Word { text, ..first },
        };
    }
    let counts = promised(source, [first, words.expect("the face count")?])?;
    let (OffLayout::Free { extras } | OffLayout::Wrapped { extras }) = layout else {
        return read_lines(source, words, counts);
    };
    words.expect("the edge count")?.count()?;
    let mut soup = Soup::default();
    for is_vertex in records(counts) {
        read_record(&mut words, &mut soup, is_vertex, None)?;
        if is_vertex {
            (0..extras).try_for_each(|_| words.expect("a colour or a normal").map(drop))?;
        }
        // A missing number shifts the rest, which shows as a short face or as a line that is too
        // long.
        let (line, is_wrapped) = (words.line(), matches!(layout, OffLayout::Wrapped { .. }));
        if soup.last_polygon().is_some_and(<[u32]>::is_empty) {
            return Err(Problem::on_line(line, "a face needs 3 corners"));
        } else if let Some(word) = words.next_if(|it| is_wrapped && is_vertex && it.line == line) {
            return Err(word.is_not("the end of the line"));
        } else if is_wrapped {
            words.skip_line();
        }
    }
    words.next().map_or(Ok(soup), |word| Err(word.is_not("the end of the file")))
}

fn read_lines<'a>(
    source: &'a str,
    mut words: Words<impl Iterator<Item = Word<'a>>>,
    counts: [usize; 2],
) -> Result<Soup, Problem> {
    words.skip_line();
    let mut soup = Soup::default();
    for is_vertex in records(counts) {
        let first = words.expect(if is_vertex { "a vertex" } else { "a face" })?;
        let rest = std::iter::from_fn(|| words.next_if(|word| word.line == first.line));
        let mut line = Words::new(std::iter::once(first).chain(rest));
        read_record(&mut line, &mut soup, is_vertex, None)?;
        line.skip_line();
    }
    check_rest(soup, source, words, counts)
}

/// Reads TRI or POLY, in which line breaks mean nothing.
pub(super) fn parse_swift(source: &str) -> Result<Soup, Problem> {
    let mut words = words_of(source);
    let keyword = words.expect("the word TRI or POLY")?;
    if !keyword.is("TRI") && !keyword.is("POLY") {
        return Err(keyword.is_not("the word TRI or POLY"));
    }
    let counts =
        promised(source, [words.expect("the vertex count")?, words.expect("the face count")?])?;
    let (mut soup, corners) = (Soup::default(), keyword.is("TRI").then_some(3));
    records(counts)
        .try_for_each(|is_vertex| read_record(&mut words, &mut soup, is_vertex, corners))?;
    check_rest(soup, source, words, counts)
}

/// Reads the header's counts of vertices and faces, and checks that the file can hold them.
fn promised(source: &str, [vertices, faces]: [Word; 2]) -> Result<[usize; 2], Problem> {
    let check = |word: Word, what, shortest: &str| {
        let count = word.count()?;
        let kept = text::check_promise(count, what, shortest.len(), source.len());
        kept.map(|()| count).map_err(|problem| problem.at_line(word.line))
    };
    let counts = [check(vertices, "vertices", "0 0 0 ")?, check(faces, "faces", "0 ")?];
    Soup::check_counts(counts[0], counts[1])?;
    Ok(counts)
}

/// Says of each record in turn whether it is a vertex, and not a face.
fn records([vertices, faces]: [usize; 2]) -> impl Iterator<Item = bool> {
    (0..vertices + faces).map(move |record| record < vertices)
}

/// Checks what follows the faces. OFF may list edges there, two numbers a line; more may be a face.
fn check_rest<'a>(
    mut soup: Soup,
    source: &'a str,
    mut words: impl Iterator<Item = Word<'a>>,
    [vertices, faces]: [usize; 2],
) -> Result<Soup, Problem> {
    let extra: Vec<Word> = words.by_ref().take(4).collect();
    let is_pair = matches!(extra[..], [a, b, c, ..] if a.line == b.line && b.line != c.line);
    if extra.len() > 2 && !is_pair && extra[0].count().is_ok() {
        let promised = format!("{vertices} vertices and {faces} faces that the header promises");
        return Err(Problem::on_line(extra[0].line, format!("there is more than the {promised}")));
    }
    damage::note_words(&mut soup, source, extra.into_iter().chain(words));
    Ok(soup)
}

fn read_record<'a>(
    words: &mut Words<impl Iterator<Item = Word<'a>>>,
    soup: &mut Soup,
    is_vertex: bool,
    corners: Option<usize>,
) -> Result<(), Problem> {
    if is_vertex {
        soup.positions.push(words.point()?);
        return Ok(());
    }
    let count = corners.map_or_else(|| words.expect("a face")?.count(), Ok)?;
    let corner = |_| words.expect("a corner of a face")?.vertex(soup.positions.len());
    let corners: Vec<u32> = (0..count).map(corner).collect::<Result<_, _>>()?;
    match count {
        0..3 => soup.skip_polygon(Some(words.line())),
        _ => soup.add_polygon(corners),
    }
    Ok(())
}
