//! XML as robot tools write it, with errors that name the line.

pub(super) mod edits;
mod tree;
pub(crate) mod writer;

use std::borrow::Cow;
use std::ops::Range;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

use crate::io::Problem;
use crate::io::text::{Word, quoted};
pub(super) use tree::Tree;
use tree::{Attribute, Node};

/// Decodes a document by its byte order mark, or as UTF-8 if it is that, or else as it declares. Editors
/// save UTF-8 under any declaration, and Latin-1 under none.
pub(super) fn decode_xml(bytes: &[u8]) -> Cow<'_, str> {
    let opening = String::from_utf8_lossy(&bytes[..bytes.len().min(1024)]);
    let declared =
        declared_encoding(&opening).and_then(|it| Encoding::for_label(opening[it].as_bytes()));
    let other = declared.map(Encoding::output_encoding).filter(|&it| it != UTF_8);
    if str::from_utf8(bytes).is_ok() { UTF_8 } else { other.unwrap_or(WINDOWS_1252) }
        .decode(bytes)
        .0
}

/// Finds the name of the encoding in a document's declaration.
pub(super) fn declared_encoding(text: &str) -> Option<Range<usize>> {
    let declaration =
        &text[..text.find("?>").filter(|_| text.trim_start().starts_with("<?xml"))?];
    let key = declaration.find("encoding")?;
    let start = key + declaration[key..].find(['"', '\''])? + 1;
    Some(start..start + declaration[start..].find(['"', '\''])?)
}

#[derive(Clone, Copy)]
pub(super) struct Element<'a> {
    tree: &'a Tree<'a>,
    number: usize,
    /// The root's prefix with its colon, which some XML libraries write before every name.
    own_prefix: &'a str,
}

impl PartialEq for Element<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number
    }
}

impl<'a> Element<'a> {
    /// Finds the first element of this `name` at the top of a document.
    pub fn root(tree: &'a Tree, name: &str) -> Result<Self, Problem> {
        let document = Self { tree, number: 0, own_prefix: "" };
        let root = document.children().find_map(|top| {
            let own_prefix = top.node().name.strip_suffix(name)?;
            (own_prefix.is_empty() || own_prefix.ends_with(':'))
                .then_some(Self { own_prefix, ..top })
        });
        root.ok_or_else(|| {
            document.at(1).problem(format!("is the root, where <{name}> is expected"))
        })
    }

    /// The first element at the top of a document, whatever its name.
    pub fn top(tree: &'a Tree) -> Self {
        Self { tree, number: 1, own_prefix: "" }
    }

    /// The element's name. It keeps any prefix but the root's, whether or not that is declared.
    pub fn name(self) -> &'a str {
        self.node().name.strip_prefix(self.own_prefix).unwrap_or(self.node().name)
    }

    /// The element's number, which no other element of the document has.
    pub fn number(self) -> usize {
        self.number
    }

    /// The range of bytes that the element takes in the text.
    pub fn range(self) -> Range<usize> {
        self.node().range.clone()
    }

    pub fn parent(self) -> Self {
        self.at(self.node().parent)
    }

    pub fn children(self) -> impl DoubleEndedIterator<Item = Self> {
        self.node().children.iter().map(move |&child| self.at(child))
    }

    /// Lists this element and all those inside it.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.number..self.node().end).map(move |number| self.at(number))
    }

    /// Refuses an element that `matters` beside this root or in a second root, where it is not
    /// read.
    pub fn refuse_outside(self, matters: fn(Element) -> bool) -> Result<(), Problem> {
        let others = self.parent().children().filter(|&other| other != self);
        let inside = |other: Self| other.children().filter(move |_| other.name() == self.name());
        let mut outside = others.flat_map(|other| inside(other).chain([other]));
        let fault = format!("is outside the first <{}>; move it or remove it", self.name());
        outside.find(|&it| matters(it)).map_or(Ok(()), |element| Err(element.problem(fault)))
    }

    pub fn all(self, name: &'a str) -> impl DoubleEndedIterator<Item = Self> {
        self.children().filter(move |child| child.name() == name)
    }

    pub fn first(self, name: &'a str) -> Option<Self> {
        self.all(name).next()
    }

    pub fn child(self, name: &'a str) -> Result<Self, Problem> {
        self.first(name).ok_or_else(|| self.problem(format!("has no <{name}>")))
    }

    pub fn get(self, attribute: &str) -> Option<&'a str> {
        self.find(attribute).map(|found| &*found.value)
    }

    /// The name and the value of each attribute.
    pub fn attributes(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.node().attributes.iter().map(|it| (it.name, &*it.value))
    }

    /// The bytes between an attribute's quotes.
    pub fn range_of(self, attribute: &str) -> Option<Range<usize>> {
        self.find(attribute).map(|found| found.range.clone())
    }

    pub fn attribute(self, attribute: &str) -> Result<&'a str, Problem> {
        self.get(attribute).ok_or_else(|| self.problem(format!("has no '{attribute}'")))
    }

    /// Reads an attribute of exactly `N` numbers, if the element has it.
    pub fn numbers<const N: usize>(self, attribute: &str) -> Result<Option<[f64; N]>, Problem> {
        self.get(attribute).map(|text| self.exactly(text, &quoted(attribute))).transpose()
    }

    /// Reads an attribute of any number of numbers. There are none if the element lacks it.
    pub fn number_list(self, attribute: &str) -> Result<Vec<f64>, Problem> {
        self.words(self.get(attribute).unwrap_or_default(), Word::coordinate)
    }

    /// Reads the element's text as exactly `N` numbers.
    pub fn content<const N: usize>(self) -> Result<[f64; N], Problem> {
        self.exactly(self.text(), "its text")
    }

    /// Reads the element's text as a list.
    pub fn list<T>(self, read: fn(&Word<'a>) -> Result<T, Problem>) -> Result<Vec<T>, Problem> {
        self.words(self.text(), read)
    }

    /// Reads an attribute that is a whole number, if the element has it.
    pub fn count(self, attribute: &str) -> Result<Option<usize>, Problem> {
        let read = |text: &str| Word { line: 0, text: text.trim() }.count();
        self.get(attribute).map(read).transpose().map_err(|problem| problem.at_line(self.line()))
    }

    pub fn text(self) -> &'a str {
        &self.node().text
    }

    /// Finds the element's line. That scans the text from its start, so it is for errors only.
    pub fn line(self) -> usize {
        self.tree.line_at(self.node().range.start)
    }

    /// Makes an error in which `fault` follows the element's name.
    pub fn problem(self, fault: impl std::fmt::Display) -> Problem {
        Problem::on_line(self.line(), format!("<{}> {fault}", self.name()))
    }

    pub fn unsupported(self, advice: &str) -> Problem {
        Problem::unsupported(format!("<{}> is not read; {advice}", self.name()))
            .at_line(self.line())
    }

    fn node(self) -> &'a Node<'a> {
        &self.tree.nodes[self.number]
    }

    fn at(self, number: usize) -> Self {
        Self { number, ..self }
    }

    fn find(self, attribute: &str) -> Option<&'a Attribute<'a>> {
        self.node().attributes.iter().find(|it| it.name == attribute)
    }

    fn exactly<const N: usize>(self, text: &'a str, place: &str) -> Result<[f64; N], Problem> {
        // PyBullet reads "0.07, 0, -0.69". A comma with a space after it is no decimal mark.
        let numbers = self.words(text, |word| {
            Word { text: word.text.strip_suffix(',').unwrap_or(word.text), ..*word }.coordinate()
        })?;
        let fault = || format!("needs {N} number(s) in {place}, but has {}", numbers.len());
        numbers[..].try_into().map_err(|_| self.problem(fault()))
    }

    fn words<T>(
        self,
        text: &'a str,
        read: fn(&Word<'a>) -> Result<T, Problem>,
    ) -> Result<Vec<T>, Problem> {
        let words = text.split_ascii_whitespace().map(|text| read(&Word { line: 0, text }));
        words.collect::<Result<_, _>>().map_err(|problem| problem.at_line(self.line()))
    }
}
