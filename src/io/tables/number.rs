//! Numbers as spreadsheets and people write them.

use crate::io::text::quoted;

/// The decimal marks that a table's cells have shown beyond doubt.
#[derive(Clone, Copy, Default)]
pub(crate) struct Marks {
    point: bool,
    comma: bool,
    /// Semicolons between the cells are a sign of decimal commas.
    semicolons: bool,
    /// Some number of two digits or more has no mark, so the table does not pad its fractions with zeros.
    whole: bool,
}

/// A cell that is no number, or that could be two.
#[derive(Debug, PartialEq)]
pub(crate) enum Unreadable {
    NoNumber,
    Ambiguous,
    /// A plain space in the cell may group thousands, or stand for a separator that was left out.
    Spaced,
}

impl Unreadable {
    /// Writes the message for a `cell` at a `place` that needs what is `expected`.
    pub fn explain(self, cell: &str, place: &str, expected: &str) -> String {
        let doubt = match self {
            _ if cell.is_empty() => return format!("{place} is empty"),
            Self::NoNumber => return format!("{place} needs {expected}, not {}", quoted(cell)),
            Self::Ambiguous => {
                "a fraction or thousands; use one decimal mark and no thousands separators"
            }
            Self::Spaced => "one number or two; write it with no spaces",
        };
        format!("{} in {place} could be {doubt}", quoted(cell))
    }
}

impl Marks {
    pub fn beside(separator: u8) -> Self {
        Self { semicolons: separator == b';', ..Self::default() }
    }

    pub fn observe(&mut self, cell: &str) {
        self.whole |=
            self.semicolons && cell.len() > 1 && cell.bytes().all(|byte| byte.is_ascii_digit());
        let has_new_mark =
            (!self.point && cell.contains('.')) || (!self.comma && cell.contains(','));
        if has_new_mark && self.is_number(cell) {
            let cell = tidy(cell);
            let mark = decimal_mark(&cell).filter(|&mark| !is_grouped(&cell, mark));
            self.point |= mark == Some('.');
            self.comma |= mark == Some(',');
        }
    }

    /// Whether `cell` is a number, even one that could be read in two ways.
    pub fn is_number(self, cell: &str) -> bool {
        self.read(cell) != Err(Unreadable::NoNumber)
    }

    /// Reads a finite number. `1.234` and `1,234` may be fractions or thousands. Either is a
    /// fraction unless the table uses the other mark. The comma also needs some sign that it is a
    /// decimal mark.
    pub fn read(self, typed: &str) -> Result<f64, Unreadable> {
        let finite = |value: f64| value.is_finite().then_some(value).ok_or(Unreadable::NoNumber);
        let doubts_point = self.comma || (self.whole && !self.point && typed.ends_with('0'));
        if let Some(value) = typed.parse().ok().filter(|_| !(doubts_point && typed.contains('.'))) {
            return finite(value);
        }
        let (cell, expects_commas) = (tidy(typed), self.comma || self.semicolons);
        let mark = decimal_mark(&cell);
        let is_doubted =
            |mark| if mark == '.' { doubts_point } else { self.point || !expects_commas };
        if mark.is_some_and(|mark| is_grouped(&cell, mark) && is_doubted(mark)) {
            return Err(Unreadable::Ambiguous);
        }
        let (whole, fraction) =
            cell.split_at(mark.and_then(|it| cell.find(it)).unwrap_or(cell.len()));
        let plain = ungrouped(whole, '.').or(ungrouped(whole, ',')).unwrap_or_else(|| whole.into())
            + &fraction.replace(',', ".");
        let value = plain.parse().map_or(Err(Unreadable::NoNumber), finite)?;
        // Those who write decimal commas also group thousands with spaces.
        let groups_with_spaces = expects_commas || mark == Some(',');
        if !groups_with_spaces && could_be_two(typed) { Err(Unreadable::Spaced) } else { Ok(value) }
    }

    /// In a column of whole numbers, `1,234` and `1.000` are thousands, unless the table writes
    /// fractions with that mark.
    pub fn read_whole(self, cell: &str) -> Result<u64, Unreadable> {
        if let Ok(value) = cell.parse() {
            return Ok(value);
        }
        let cell = tidy(cell);
        let by_points = ungrouped(&cell, '.').filter(|_| !self.point);
        let by_commas = ungrouped(&cell, ',').filter(|_| !self.comma);
        let value = self.read(&by_points.or(by_commas).unwrap_or(cell))?;
        let is_whole = value.fract() == 0.0 && (0.0..(1u64 << 53) as f64).contains(&value);
        if is_whole { Ok(value as u64) } else { Err(Unreadable::NoNumber) }
    }
}

/// Removes the spaces and apostrophes that group thousands or mark text, and makes the minus plain.
/// Any other spaces stay, so that `1 0.5` is no number.
fn tidy(cell: &str) -> String {
    let is_gap = |c: char| (c.is_whitespace() && !c.is_control()) || "'’".contains(c);
    let cell = cell.trim_matches(is_gap).replace(['−', '–'], "-");
    let (sign, digits) = cell.split_at(usize::from(cell.starts_with(['+', '-'])));
    let digits = digits.trim_start();
    let (whole, rest) = digits.split_at(digits.find(['.', ',']).unwrap_or(digits.len()));
    let whole = whole.replace(is_gap, " ");
    let whole = ungrouped(&whole, ' ').unwrap_or(whole);
    format!("{sign}{whole}{rest}")
}

/// Whether a plain space may split `cell` into two numbers, as in `100 200`. It cannot in `1 000`,
/// as no number starts with such zeros.
fn could_be_two(cell: &str) -> bool {
    let is_gap =
        |it: &[u8]| it[0].is_ascii_digit() && it[1] == b' ' && matches!(it[2], b'1'..=b'9');
    cell.as_bytes().windows(3).any(is_gap)
}

/// Finds the decimal mark. It is the last mark, unless that occurs twice and so groups thousands.
fn decimal_mark(cell: &str) -> Option<char> {
    cell.chars().rfind(|c| ".,".contains(*c)).filter(|&mark| cell.matches(mark).count() == 1)
}

/// Whether `cell` could be a whole number whose thousands `mark` separates.
fn is_grouped(cell: &str, mark: char) -> bool {
    let has_digits = |group: &str, least| {
        (least..=3).contains(&group.len()) && group.bytes().all(|b| b.is_ascii_digit())
    };
    cell.trim_start_matches(['+', '-']).split_once(mark).is_some_and(|(first, rest)| {
        has_digits(first, 1)
            && !first.starts_with('0')
            && rest.split(mark).all(|group| has_digits(group, 3))
    })
}

fn ungrouped(cell: &str, mark: char) -> Option<String> {
    is_grouped(cell, mark).then(|| cell.replace(mark, ""))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marks(cells: &[&str]) -> Marks {
        let mut marks = Marks::default();
        cells.iter().for_each(|cell| marks.observe(cell));
        marks
    }

    #[test]
    fn local_spellings_are_read() {
        for (cell, value) in [
            ("−1,5", -1.5),
            ("1,5E-03", 0.0015),
            ("1.234,5", 1234.5),
            ("1,234.5", 1234.5),
            ("1\u{a0}234,5", 1234.5),
            ("1.234.567", 1234567.0),
        ] {
            assert_eq!(marks(&[cell]).read(cell), Ok(value), "{cell}");
        }
        assert_eq!(marks(&[]).read("1,2,3"), Err(Unreadable::NoNumber));
    }

    #[test]
    fn three_decimals_follow_the_rest_of_the_table() {
        assert_eq!(marks(&["0,5"]).read("1,234"), Ok(1.234));
        assert_eq!(marks(&["0.5"]).read("1.234"), Ok(1.234));
        assert_eq!(marks(&["0,5"]).read("1.234"), Err(Unreadable::Ambiguous));
        assert_eq!(
            Marks { semicolons: true, ..marks(&["0.5"]) }.read("1,234"),
            Err(Unreadable::Ambiguous)
        );
        assert_eq!(Marks::beside(b';').read("1,234"), Ok(1.234));
        assert_eq!(marks(&[]).read("1,234"), Err(Unreadable::Ambiguous));
    }

    #[test]
    fn whole_numbers_may_be_grouped_or_end_in_zeros() {
        assert_eq!(marks(&["999"]).read_whole("1.000"), Ok(1000));
        assert_eq!(marks(&["0.000"]).read_whole("1.000"), Ok(1));
        assert_eq!(marks(&["1.5"]).read_whole("1.5"), Err(Unreadable::NoNumber));
    }
}
