//! Signs that a file has lost faces: zeros that an interrupted write left, or data past its counts.

use crate::geom::Point;
use crate::io::text::Word;
use crate::mesh::{MeshWarning, Soup};

/// Whether `bytes` are only what writers leave after their data: a line of text, then padding.
pub(super) fn is_trailer(bytes: &[u8]) -> bool {
    const END_OF_FILE: u8 = 0x1a;
    let is_padding = |byte: &&u8| matches!(**byte, 0 | END_OF_FILE) || byte.is_ascii_whitespace();
    let mut text = bytes.iter().rev().skip_while(is_padding);
    text.all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace())
}

/// Warns of the bytes after the last face of a binary file, in which a face takes `face_bytes`.
pub(super) fn note_rest(soup: &mut Soup, rest: &[u8], face_bytes: usize) {
    match rest.len() {
        _ if is_trailer(rest) => {}
        count if count < face_bytes => soup.warn(MeshWarning::StrayBytes { count }),
        count => soup.warn(MeshWarning::UnreadBytes { count }),
    }
}

/// Warns of the words after the last face in `source`, if a line starts with three numbers. Such a
/// line may be a vertex or a face, as in two files that were joined.
pub(super) fn note_words<'a>(
    soup: &mut Soup,
    source: &'a str,
    rest: impl Iterator<Item = Word<'a>>,
) {
    let mut rest = rest.peekable();
    let Some(first) = rest.peek().map(|word| word.text.as_ptr().addr()) else { return };
    let (mut line, mut leading_numbers) = (0, None);
    for word in rest {
        if std::mem::replace(&mut line, word.line) != word.line {
            leading_numbers = Some(0);
        }
        leading_numbers = leading_numbers.filter(|_| word.coordinate().is_ok()).map(|n| n + 1);
        if leading_numbers == Some(3) {
            let count = source.len() - (first - source.as_ptr().addr());
            return soup.warn(MeshWarning::UnreadBytes { count });
        }
    }
}

/// Whether `corners` are what zero bytes read as: all are the first vertex, or lie at the origin.
pub(super) fn is_zeroed(positions: &[Point], corners: &[u32]) -> bool {
    let is_origin = |&vertex: &u32| positions.get(vertex as usize) == Some(&Point::origin());
    corners.iter().all(|&vertex| vertex == 0) || corners.iter().all(is_origin)
}

/// Whether any of the `polygons` is zeroed, or the last two corners of the last one are.
pub(super) fn has_zeroed_face<'a>(
    positions: &[Point],
    polygons: impl Iterator<Item = &'a [u32]>,
) -> bool {
    let mut last: &[u32] = &[];
    let mut faces = polygons.filter(|corners| corners.len() >= 3).inspect(|corners| last = corners);
    faces.any(|corners| is_zeroed(positions, corners))
        || last.last_chunk::<2>().is_some_and(|end| is_zeroed(positions, end))
}
