//! Lines and words of text files.

use std::borrow::Cow;

use crate::geom::Point;
use crate::geom::tolerance::MAX_COORDINATE;
use crate::io::Problem;
use crate::workers::checkpoint;

/// Decodes UTF-8, or what a byte order mark says. Bad bytes occur only in names, and are replaced.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Gives each line with its number from 1. A line may end in LF, CRLF or CR.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..)
        .zip(text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r')))
        .inspect(|_| checkpoint())
}

pub(super) fn without_comment(line: &str) -> &str {
    line.split_once('#').map_or(line, |(code, _)| code)
}

/// Quotes a user's text for a message, cut short and with no control characters.
pub(super) fn quoted(text: &str) -> String {
    let shown: String =
        text.chars().take(40).map(|c| if c.is_control() { '?' } else { c }).collect();
    format!("'{shown}'")
}

/// A word and the line that it is on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Word<'a> {
    pub line: usize,
    pub text: &'a str,
}

impl Word<'_> {
    pub fn is(&self, keyword: &str) -> bool {
        self.text.eq_ignore_ascii_case(keyword)
    }

    pub fn is_not(&self, expected: &str) -> Problem {
        Problem::on_line(self.line, format!("expected {expected}, found {}", quoted(self.text)))
    }

    /// Exporters that follow their locale write a decimal comma, but never group thousands.
    pub fn number(&self) -> Result<f64, Problem> {
        let value = self.text.parse().or_else(|_| self.text.replacen(',', ".", 1).parse());
        value.map_err(|_| self.is_not("a number"))
    }

    pub fn coordinate(&self) -> Result<f64, Problem> {
        match self.number()? {
            value if value.abs() <= MAX_COORDINATE => Ok(value),
            _ => Err(self.is_not(&format!("a finite coordinate within ±{MAX_COORDINATE:e}"))),
        }
    }

    pub fn count(&self) -> Result<usize, Problem> {
        self.text.parse().map_err(|_| self.is_not("a whole number from 0 up"))
    }

    /// Reads the word as an index from 0 into `count` vertices.
    pub fn vertex(&self, count: usize) -> Result<u32, Problem> {
        let index = self.count()?;
        let cause =
            || format!("a face uses vertex {index} (from 0), but the file has only {count}");
        let vertex = u32::try_from(index).ok().filter(|_| index < count);
        vertex.ok_or_else(|| Problem::on_line(self.line, cause()))
    }
}

/// A stream of words that says what was missing if it ends early.
pub(super) struct Words<I: Iterator> {
    words: std::iter::Peekable<I>,
    line: usize,
}

pub(super) fn words<'a>(
    lines: impl IntoIterator<Item = (usize, &'a str)>,
) -> Words<impl Iterator<Item = Word<'a>>> {
    let split =
        |(line, all): (usize, &'a str)| all.split_whitespace().map(move |text| Word { line, text });
    Words::new(lines.into_iter().flat_map(split))
}

impl<'a, I: Iterator<Item = Word<'a>>> Words<I> {
    pub fn new(words: I) -> Self {
        Self { words: words.peekable(), line: 1 }
    }

    pub fn next_if(&mut self, is_wanted: impl FnOnce(&Word<'a>) -> bool) -> Option<Word<'a>> {
        self.words.next_if(is_wanted).inspect(|word| self.line = word.line)
    }

    pub fn expect(&mut self, what: &str) -> Result<Word<'a>, Problem> {
        let cause = || format!("{what} is missing: the line or the file is cut short");
        self.next().ok_or_else(|| Problem::on_line(self.line, cause()))
    }

    pub fn point(&mut self) -> Result<Point, Problem> {
        let mut coordinate = || self.expect("a coordinate")?.coordinate();
        Ok(Point::new(coordinate()?, coordinate()?, coordinate()?))
    }

    /// The line of the last word that was taken.
    pub fn line(&self) -> usize {
        self.line
    }

    /// Drops what is left of the line of the last word.
    pub fn skip_line(&mut self) {
        let line = self.line;
        while self.next_if(|word| word.line == line).is_some() {}
    }
}

impl<'a, I: Iterator<Item = Word<'a>>> Iterator for Words<I> {
    type Item = Word<'a>;

    fn next(&mut self) -> Option<Word<'a>> {
        self.next_if(|_| true)
    }
}

/// Refuses a header's count before anything is read or allocated for it.
pub(super) fn check_promise(
    count: usize,
    what: &str,
    least_bytes_each: usize,
    bytes: usize,
) -> Result<(), Problem> {
    if count > bytes / least_bytes_each.max(1) {
        let cause = format!(
            "the header promises {count} {what}, more than {bytes} bytes can hold: the file is cut short or damaged"
        );
        return Err(Problem::malformed(cause));
    }
    Ok(())
}
