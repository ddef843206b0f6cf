//! Changing a few places in an XML text, and keeping all the rest as it was typed.

use std::ops::Range;

use super::Element;
use super::writer::escaped;

/// A range of a text's bytes, and the text that replaces them.
pub(in crate::io) type Edit = (Range<usize>, String);

impl Element<'_> {
    /// Gives an attribute this value, whether or not the element has it.
    pub fn set(self, attribute: &str, value: &str) -> Edit {
        let added = || {
            let after_name = self.tree.offset_of(self.node().name) + self.node().name.len();
            (after_name..after_name, format!(" {attribute}=\"{}\"", escaped(value)))
        };
        self.range_of(attribute).map_or_else(added, |range| (range, escaped(value)))
    }

    /// Removes an attribute, if the element has it.
    pub fn unset(self, attribute: &str) -> Option<Edit> {
        let found = self.find(attribute)?;
        Some((self.tree.offset_of(found.name)..found.range.end + 1, String::new()))
    }

    /// A line break, and the indentation that the element has in `text`.
    pub fn new_line(self, text: &str) -> String {
        let before = &text[..self.range().start];
        format!("\n{}", &before[before.trim_end_matches([' ', '\t']).len()..])
    }

    /// Puts each of `others` on a line of its own, after the element.
    pub fn followed_by(self, text: &str, others: impl IntoIterator<Item: ToString>) -> Edit {
        let lines = others.into_iter().map(|other| self.new_line(text) + &other.to_string());
        (self.range().end..self.range().end, lines.collect())
    }
}

/// Gives the part of `text` that is `within` a range, with these edits.
pub(in crate::io) fn edited(text: &str, within: Range<usize>, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut made, mut done) = (String::new(), within.start);
    for (range, replacement) in edits {
        // An edit inside a range that another has replaced is dropped.
        if let Some(kept) = text.get(done..range.start) {
            made.extend([kept, &replacement]);
            done = range.end;
        }
    }
    made + text.get(done..within.end).unwrap_or_default()
}
