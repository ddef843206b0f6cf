//! Text in SVG, which neither measures nor wraps it.

use super::sheet::printable;
use crate::io::xml::writer::escaped;

/// The distance from one baseline to the next.
pub(super) const LINE: f64 = 16.0;

pub(super) fn text([x, y]: [f64; 2], anchor: &str, words: &str) -> String {
    format!(
        r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}">{}</text>"#,
        escaped(&printable(words))
    )
}

pub(super) fn paragraph([x, y]: [f64; 2], anchor: &str, lines: &[String]) -> String {
    let line = |(line, at): (&String, u32)| text([x, y + LINE * f64::from(at)], anchor, line);
    lines.iter().zip(0..).map(line).collect()
}

/// Estimates the width of `words` in DejaVu Sans, the widest font that is likely to replace Helvetica.
pub(super) fn text_width(words: &str, font: f64) -> f64 {
    let share = |c| match c {
        ' ' | '.' | ',' | 'i' | 'j' | 'l' => 0.31,
        '-' | '(' | ')' | ':' | 'f' | 'r' | 't' => 0.4,
        's' | 'c' | 'z' | '_' => 0.54,
        'm' | '%' | '@' | 'W' | '\u{2e80}'.. => 1.0,
        'w' | 'M' | '=' | '+' | '<' | '>' | '#' | '^' | '~' => 0.85,
        'A'..='Z' | '&' | '\u{370}'.. => 0.78,
        _ => 0.635,
    };
    font * words.chars().map(share).sum::<f64>()
}

/// Wraps `words` into lines no wider than `width`. A line ends at a space or a hyphen if it has one.
pub(super) fn wrapped(words: &str, width: f64, font: f64) -> Vec<String> {
    let (mut lines, mut line) = (Vec::new(), String::new());
    for word in words.split_inclusive([' ', '-', '_']) {
        let is_too_long = text_width(word, font) > width;
        for part in word.split_inclusive(|_| is_too_long) {
            if text_width(&line, font) + text_width(part.trim_end(), font) > width {
                lines.push(std::mem::take(&mut line));
            }
            line += part;
        }
    }
    lines.iter().chain([&line]).map(|line| line.trim_end().into()).collect()
}
