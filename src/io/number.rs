//! Numbers as spreadsheets and people write them.

/// The decimal marks that a table has been seen to use beyond doubt.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Marks {
    point: bool,
    comma: bool,
}

/// A cell that is no number, or that could be two.
#[derive(Debug, PartialEq)]
pub(super) enum Unreadable {
    NoNumber,
    Ambiguous,
    /// A plain space in it may group thousands, or stand for a separator that was left out.
    Spaced,
}

impl Marks {
    pub fn observe(&mut self, cell: &str) {
        if (self.point && !cell.contains(','))
            || Self::default().read(cell, true) == Err(Unreadable::NoNumber)
        {
            return;
        }
        let cell = tidy(cell);
        match decimal_mark(&cell) {
            Some(mark) if !is_grouped(&cell, mark) => {
                *(if mark == '.' { &mut self.point } else { &mut self.comma }) = true
            }
            _ => {}
        }
    }

    /// `1.234` and `1,234` may be fractions or thousands. Each is a fraction unless the table uses
    /// the other mark for fractions. The comma also needs a sign of being one: another number, or
    /// the semicolons that go with it.
    pub fn read(&self, cell: &str, has_semicolons: bool) -> Result<f64, Unreadable> {
        if let Some(value) = cell.parse().ok().filter(|_| !self.comma) {
            return Ok(value);
        }
        let (typed, cell) = (cell, tidy(cell));
        let mark = decimal_mark(&cell);
        let is_doubted = |mark| {
            if mark == '.' { self.comma } else { self.point || !(has_semicolons || self.comma) }
        };
        if mark.is_some_and(|mark| is_grouped(&cell, mark) && is_doubted(mark)) {
            return Err(Unreadable::Ambiguous);
        }
        let (whole, fraction) = mark.and_then(|mark| cell.rsplit_once(mark)).unwrap_or((&cell, ""));
        let is_plain =
            !whole.contains(['.', ',']) || is_grouped(whole, '.') || is_grouped(whole, ',');
        let point = if mark.is_some() { "." } else { "" };
        let plain = format!("{}{point}{fraction}", whole.replace(['.', ','], ""));
        let value = plain.parse().ok().filter(|_| is_plain).ok_or(Unreadable::NoNumber)?;
        // Those who write decimal commas also group thousands with spaces.
        let groups_with_spaces = has_semicolons || self.comma || mark == Some(',');
        if !groups_with_spaces && could_be_two(typed) { Err(Unreadable::Spaced) } else { Ok(value) }
    }

    /// In a column of whole numbers, `1,234` can only be thousands. `1.000` is thousands too,
    /// unless the table writes fractions with that mark.
    pub fn read_whole(&self, cell: &str) -> Result<u64, Unreadable> {
        if let Ok(value) = cell.parse() {
            return Ok(value);
        }
        let cell = tidy(cell);
        let groups_with =
            |&(mark, is_decimal): &(char, bool)| !is_decimal && is_grouped(&cell, mark);
        let value = match [('.', self.point), (',', self.comma)].into_iter().find(groups_with) {
            Some((mark, _)) => cell.replace(mark, "").parse().map_err(|_| Unreadable::NoNumber)?,
            None => self.read(&cell, true)?,
        };
        let is_whole = value.fract() == 0.0 && (0.0..(1u64 << 53) as f64).contains(&value);
        if is_whole { Ok(value as u64) } else { Err(Unreadable::NoNumber) }
    }
}

/// Without the spaces and apostrophes that group thousands or mark text, and with a plain minus.
/// Any others stay, so that `1 0.5` is no number.
fn tidy(cell: &str) -> String {
    let is_gap = |c: char| c.is_whitespace() || "'’".contains(c);
    let cell = cell.trim_matches(is_gap).replace(['−', '–'], "-");
    let (sign, digits) = cell.split_at(usize::from(cell.starts_with(['+', '-'])));
    let digits = digits.trim_start();
    let (whole, rest) = digits.split_at(digits.find(['.', ',']).unwrap_or(digits.len()));
    let whole = whole.replace(is_gap, " ");
    let whole = if is_grouped(&whole, ' ') { whole.replace(' ', "") } else { whole };
    format!("{sign}{whole}{rest}")
}

/// Whether a plain space parts `cell` into two numbers, as in `100 200`. No number starts as the
/// second half of `1 000` does.
fn could_be_two(cell: &str) -> bool {
    let is_gap =
        |it: &[u8]| it[0].is_ascii_digit() && it[1] == b' ' && matches!(it[2], b'1'..=b'9');
    cell.as_bytes().windows(3).any(is_gap)
}

/// The last mark, unless it occurs twice and so must group thousands.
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
            assert_eq!(marks(&[cell]).read(cell, false), Ok(value), "{cell}");
        }
        assert_eq!(marks(&[]).read("1,2,3", false), Err(Unreadable::NoNumber));
    }

    #[test]
    fn three_decimals_follow_the_rest_of_the_table() {
        assert_eq!(marks(&["0,5"]).read("1,234", false), Ok(1.234));
        assert_eq!(marks(&["0.5"]).read("1.234", false), Ok(1.234));
        assert_eq!(marks(&["0,5"]).read("1.234", false), Err(Unreadable::Ambiguous));
        assert_eq!(marks(&["0.5"]).read("1,234", true), Err(Unreadable::Ambiguous));
        assert_eq!(marks(&[]).read("1,234", true), Ok(1.234));
        assert_eq!(marks(&[]).read("1,234", false), Err(Unreadable::Ambiguous));
    }

    #[test]
    fn whole_numbers_may_be_grouped_or_end_in_zeros() {
        assert_eq!(marks(&["999"]).read_whole("1.000"), Ok(1000));
        assert_eq!(marks(&["0.000"]).read_whole("1.000"), Ok(1));
        assert_eq!(marks(&["1.5"]).read_whole("1.5"), Err(Unreadable::NoNumber));
    }
}
