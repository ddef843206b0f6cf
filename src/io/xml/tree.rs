//! The elements of an XML text, read as leniently as ROS and PyBullet read them.
//!
//! `quick-xml` finds the end of each tag and splits its attributes. Nothing here guesses at
//! structure: every element must be closed by its own name, so none can vanish into another.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use quick_xml::Reader;
use quick_xml::errors::{Error, SyntaxError};
use quick_xml::escape::unescape;
use quick_xml::events::Event;
use quick_xml::events::attributes::{AttrError, Attributes};

use crate::io::Problem;
use crate::io::text::quoted;
use crate::workers::checkpoint;

const MAX_DEPTH: usize = 1024;
/// An entity's text is limited, as a small file could otherwise expand to fill the memory.
const MAX_ENTITY_BYTES: usize = 256;

pub(crate) struct Tree<'a> {
    source: &'a str,
    /// The elements in the order of their start tags, after a node for the whole document.
    pub(super) nodes: Vec<Node<'a>>,
    /// The entities that the document declares. One that is more than a short text has no value.
    entities: HashMap<&'a str, Option<&'a str>>,
}

#[derive(Default)]
pub(super) struct Node<'a> {
    pub name: &'a str,
    pub attributes: Vec<Attribute<'a>>,
    pub text: Cow<'a, str>,
    /// The bytes from the element's start tag to its end tag.
    pub range: Range<usize>,
    pub parent: usize,
    pub children: Vec<usize>,
    /// The number of the first node after all those inside this one.
    pub end: usize,
}

pub(super) struct Attribute<'a> {
    pub name: &'a str,
    pub value: Cow<'a, str>,
    /// The bytes between the value's quotes.
    pub range: Range<usize>,
}

impl<'a> Tree<'a> {
    /// Parses a document. The text ends at its first zero byte, as it does for a reader in C.
    pub fn parse(whole: &'a str) -> Result<Self, Problem> {
        let source = whole.split('\0').next().unwrap_or_default();
        let mut tree = Self { source, nodes: vec![Node::default()], entities: HashMap::new() };
        let cut_short = |tree: &Self, place: String| match source.len() < whole.len() {
            true => tree.fault(source.len(), "the XML has zero bytes: it is damaged"),
            false => tree.fault(source.len(), format!("the XML is cut short, in {place}")),
        };
        // `open` lists the elements that have not ended, and `at` is where the next text starts.
        let (mut open, mut at) = (vec![0], 0);
        while let Some(start) = next_markup(source, at) {
            checkpoint();
            tree.add_text(open[open.len() - 1], tree.unescaped(at..start)?);
            let mut reader = Reader::from_str(&source[start..]);
            reader.config_mut().allow_unmatched_ends = true;
            let event = reader.read_event().map_err(|error| match error {
                Error::Syntax(SyntaxError::InvalidBangMarkup) => tree.invalid(start, error),
                Error::Syntax(_) => {
                    cut_short(&tree, format!("markup from line {}", tree.line_at(start)))
                }
                _ => tree.invalid(start, error),
            })?;
            at = start + reader.buffer_position() as usize;
            tree.add(event, start..at, &mut open)?;
        }
        tree.nodes[0].end = tree.nodes.len();
        match open[1..].last().map(|&node| tree.nodes[node].name) {
            Some(name) => Err(cut_short(&tree, quoted(name))),
            None if tree.nodes.len() == 1 => {
                Err(cut_short(&tree, "the text before any element".into()))
            }
            None => Ok(tree),
        }
    }

    /// Finds where a slice of the source starts.
    pub fn offset_of(&self, slice: &str) -> usize {
        slice.as_ptr().addr() - self.source.as_ptr().addr()
    }

    pub fn line_at(&self, byte: usize) -> usize {
        1 + self.source[..byte].matches('\n').count()
    }

    fn add(
        &mut self,
        event: Event<'a>,
        range: Range<usize>,
        open: &mut Vec<usize>,
    ) -> Result<(), Problem> {
        let (current, count) = (open[open.len() - 1], self.nodes.len());
        match event {
            Event::Start(_) | Event::Empty(_) if open.len() > MAX_DEPTH => {
                let cause = format!("elements are nested over {MAX_DEPTH} deep");
                return Err(Problem::too_large(cause).at_line(self.line_at(range.start)));
            }
            Event::Start(tag) => {
                self.add_element(current, range, tag.len())?;
                open.push(count);
            }
            Event::Empty(tag) => self.add_element(current, range, tag.len())?,
            // An end tag that is left over after the root closes nothing.
            Event::End(_) if current == 0 => {}
            Event::End(tag) if tag.trim() == self.nodes[current].name => {
                (self.nodes[current].range.end, self.nodes[current].end) = (range.end, count);
                open.pop();
            }
            Event::End(tag) => {
                let Node { name, range: opened, .. } = &self.nodes[current];
                let (name, line) = (quoted(name), self.line_at(opened.start));
                let cause = format!("{} ends, but {name} from line {line} is open", quoted(&tag));
                return Err(self.invalid(range.start, cause));
            }
            Event::CData(data) => self.add_text(current, data.into_inner()),
            Event::DocType(_) => self.declare_entities(&self.source[range]),
            _ => {}
        }
        Ok(())
    }

    /// Adds an element whose name and attributes take `length` bytes after the `<`.
    fn add_element(
        &mut self,
        parent: usize,
        range: Range<usize>,
        length: usize,
    ) -> Result<(), Problem> {
        let tag = self.source[range.start + 1..][..length].trim_start();
        let name = tag.split_ascii_whitespace().next().unwrap_or_default();
        let is_name = |name: &str| !name.is_empty() && !name.contains(['<', '"', '\'', '=', '/']);
        let bad =
            |fault: &str| self.invalid(range.start, format!("the tag {} {fault}", quoted(tag)));
        if !is_name(name) {
            return Err(bad("has no proper name"));
        }
        let mut attributes = Vec::new();
        for found in Attributes::new(tag, name.len()) {
            let (name, raw) = match found {
                Ok(found) if is_name(found.key.0) => (found.key.0, found.value),
                Err(AttrError::Duplicated(..)) => return Err(bad("has an attribute twice")),
                _ => return Err(bad("has an attribute that is not name=\"value\"")),
            };
            let start = self.offset_of(&raw);
            let range = start..start + raw.len();
            attributes.push(Attribute { name, value: self.unescaped(range.clone())?, range });
        }
        let (number, end) = (self.nodes.len(), self.nodes.len() + 1);
        self.nodes[parent].children.push(number);
        self.nodes.push(Node { name, attributes, range, parent, end, ..Node::default() });
        Ok(())
    }

    fn add_text(&mut self, node: usize, text: Cow<'a, str>) {
        let own = &mut self.nodes[node].text;
        match own.is_empty() {
            _ if text.trim_start().is_empty() => {}
            true => *own = text,
            false => own.to_mut().extend([" ", &text]),
        }
    }

    fn declare_entities(&mut self, doctype: &'a str) {
        let declarations = doctype.split("<!ENTITY").skip(1).map(str::trim_start);
        for (name, rest) in declarations.filter_map(|it| it.split_once(char::is_whitespace)) {
            let between = |quote| rest.trim_start().strip_prefix(quote)?.split_once(quote);
            let value = between('"').or_else(|| between('\''));
            let is_plain =
                |value: &&str| value.len() <= MAX_ENTITY_BYTES && !value.contains(['<', '&', '%']);
            self.entities.entry(name).or_insert(value.map(|(value, _)| value).filter(is_plain));
        }
    }

    /// Replaces the references in a `range` of the text. An `&` that starts none stands for itself.
    fn unescaped(&self, range: Range<usize>) -> Result<Cow<'a, str>, Problem> {
        let raw = &self.source[range.clone()];
        let Some((before, references)) = raw.split_once('&') else { return Ok(raw.into()) };
        let mut text = String::from(before);
        for tail in references.split('&') {
            let Some((name, after)) = tail.split_once(';') else {
                text.extend(["&", tail]);
                continue;
            };
            let reference = format!("&{name};");
            match (unescape(&reference), self.entities.get(name)) {
                (Ok(value), _) => text += &value,
                (_, Some(Some(value))) => text += value,
                (_, None) => text += &reference,
                (_, Some(None)) => {
                    let name = quoted(name);
                    let cause =
                        format!("the entity {name} is more than a short text; write it out");
                    let byte = tail.as_ptr().addr() - self.source.as_ptr().addr();
                    return Err(Problem::unsupported(cause).at_line(self.line_at(byte)));
                }
            }
            text += after;
        }
        Ok(text.into())
    }

    fn fault(&self, byte: usize, cause: impl ToString) -> Problem {
        Problem::on_line(self.line_at(byte), cause)
    }

    fn invalid(&self, byte: usize, cause: impl std::fmt::Display) -> Problem {
        self.fault(byte, format!("this is not valid XML: {cause}"))
    }
}

/// Finds where the next markup starts. A `<` is only text, as in `a < b`, if no name follows it at
/// once and no `>` comes before the next `<`.
fn next_markup(source: &str, from: usize) -> Option<usize> {
    source[from..].match_indices('<').map(|(at, _)| from + at).find(|&at| {
        let rest = &source[at + 1..];
        rest.starts_with(|c: char| c.is_alphabetic() || "/!?_".contains(c))
            || rest.matches(['<', '>']).next() == Some(">")
    })
}
