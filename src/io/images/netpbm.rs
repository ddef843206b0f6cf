//! PBM, PGM and PPM, plain and raw.
//!
//! The `image` crate stretches their values to 8 or 16 bits, which would change heights and classes.

use super::{Image, Layout, damaged};
use crate::io::Problem;
use crate::maps::Grid;

/// The bytes that are still to be read.
struct Rest<'a>(&'a [u8]);

impl Rest<'_> {
    fn take_while(&mut self, most: usize, is_wanted: impl Fn(&u8) -> bool) -> &[u8] {
        let count = self.0.iter().take(most).take_while(|byte| is_wanted(byte)).count();
        self.0.split_off(..count).unwrap_or_default()
    }

    fn skip_spaces_and_comments(&mut self) {
        self.take_while(usize::MAX, u8::is_ascii_whitespace);
        while self.0.starts_with(b"#") {
            self.take_while(usize::MAX, |byte| !b"\r\n".contains(byte));
            self.take_while(usize::MAX, u8::is_ascii_whitespace);
        }
    }

    /// Reads the next number, which has at most so many `digits`.
    fn number(&mut self, digits: usize, what: &str) -> Result<usize, Problem> {
        self.skip_spaces_and_comments();
        let text = str::from_utf8(self.take_while(digits, u8::is_ascii_digit)).unwrap_or_default();
        text.parse().map_err(|_| fault(format!("{what} is missing, or is no whole number")))
    }
}

fn fault(cause: impl ToString) -> Problem {
    damaged("Netpbm", cause)
}

pub(super) fn read(bytes: &[u8]) -> Result<Image, Problem> {
    let (kind, mut rest) = (bytes[1], Rest(&bytes[2..]));
    let (is_bitmap, is_plain) = (b"14".contains(&kind), kind <= b'3');
    let channels = if b"36".contains(&kind) { 3 } else { 1 };
    let width = rest.number(usize::MAX, "the width")?;
    let height = rest.number(usize::MAX, "the height")?;
    let white = if is_bitmap { 1 } else { rest.number(usize::MAX, "the largest value")? };
    if !(1..=0xffff).contains(&white) {
        return Err(fault(format!("its largest value is {white}, and must be 1 to 65535")));
    }
    let layout = Layout { white: Some(white as f64), ..Layout::new(width, height, channels)? };
    let image = match is_plain {
        true => plain(rest, layout, is_bitmap)?,
        false => raw(bytes.split_at(bytes.len() - rest.0.len()), layout, is_bitmap)?,
    };
    let over =
        image.channels().iter().flat_map(Grid::values).find(|&&it| it > white as f64).copied();
    let cause = |value| format!("a sample is {value}, over its largest value of {white}");
    over.map_or(Ok(image), |value| Err(fault(cause(value))))
}

fn plain(mut rest: Rest, layout: Layout, is_bitmap: bool) -> Result<Image, Problem> {
    let Layout { width, height, channels, .. } = layout;
    let digits = if is_bitmap { 1 } else { usize::MAX };
    let values = (0..width * height * channels).map(|_| rest.number(digits, "a sample"));
    let values = values.collect::<Result<Vec<_>, _>>()?;
    rest.skip_spaces_and_comments();
    if !rest.0.is_empty() {
        return Err(fault(format!("text is left over after its {width} × {height} pixels")));
    }
    // In a bitmap, 1 is black.
    layout.image(|at, c| (values[at * channels + c] ^ usize::from(is_bitmap)) as f64)
}

/// Reads binary samples. The `header` ends at its last digit, and `rest` follows it.
fn raw((header, rest): (&[u8], &[u8]), layout: Layout, is_bitmap: bool) -> Result<Image, Problem> {
    let Layout { width, height, channels, white } = layout;
    let sample_bytes = if white > Some(255.0) { 2 } else { 1 };
    let row_bytes = if is_bitmap { width.div_ceil(8) } else { sample_bytes * width * channels };
    let size = row_bytes * height;
    // One space ends the header. Some Windows programs write it as CR LF.
    let has_cr_lf = |bytes: &[u8]| bytes.array_windows().any(|pair| pair == b"\r\n");
    let is_cr_lf = rest.starts_with(b"\r\n") && (has_cr_lf(header) || rest.len() > size + 1);
    let (gap, rest) = rest.split_at(rest.len().min(1 + usize::from(is_cr_lf)));
    let miscount = |fault_in_count| {
        fault(format!("{width} × {height} pixels take {size} bytes, but {fault_in_count}"))
    };
    let (data, tail) =
        rest.split_at_checked(size).ok_or_else(|| miscount("it has fewer".into()))?;
    // A last line end is harmless. Any other bytes that are left over may mean a longer gap, a
    // false size, or line ends that were converted among the pixels. Each would shift the image.
    let is_last_line_end =
        tail == gap && !data[0].is_ascii_whitespace() && !(is_cr_lf && has_cr_lf(data));
    if !tail.is_empty() && !is_last_line_end {
        return Err(miscount(format!("{} more are left over", tail.len())));
    }
    let (words, _) = data.as_chunks();
    layout.image(|at, c| match (is_bitmap, sample_bytes) {
        (true, _) => {
            let (column, row) = (at % width, at / width);
            f64::from(data[row * row_bytes + column / 8] & (0x80 >> (column % 8)) == 0)
        }
        (false, 1) => data[at * channels + c].into(),
        (false, _) => u16::from_be_bytes(words[at * channels + c]).into(),
    })
}
