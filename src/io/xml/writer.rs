//! Writing XML. A document is built as a tree, and every name or text in it is escaped.

use std::fmt::{self, Display};
use std::io;

use quick_xml::Writer;
use quick_xml::events::attributes::Attribute;
use quick_xml::events::{BytesStart, BytesText, Event};
use quick_xml::name::QName;

pub(crate) const DECLARATION: &str = r#"<?xml version="1.0"?>"#;

/// Makes an element from its name and attributes: `xml! { path, d: outline, stroke-width: 4 }`.
macro_rules! xml {
    ($name:ident $(, $key:ident $(- $more:ident)*: $value:expr)*) => {
        $crate::io::xml::writer::Xml::element(stringify!($name))
            $(.with(concat!(stringify!($key) $(, "-", stringify!($more))*), &$value))*
    };
}
pub(crate) use xml;

/// An element with its contents, or some text.
#[derive(Clone)]
pub(crate) struct Xml {
    event: Event<'static>,
    children: Vec<Xml>,
    is_indented: bool,
}

impl Xml {
    fn new(event: Event<'static>) -> Self {
        Self { event, children: Vec::new(), is_indented: false }
    }

    pub fn element(name: &'static str) -> Self {
        Self::new(Event::Empty(BytesStart::new(name)))
    }

    pub fn text(text: &str) -> Self {
        Self::verbatim(&escaped(text))
    }

    /// Takes text that is already XML, and so must not be escaped.
    pub fn verbatim(markup: &str) -> Self {
        Self::new(Event::Text(BytesText::from_escaped(markup.to_owned())))
    }

    /// Gives an element another attribute.
    pub fn with(mut self, key: &str, value: &dyn Display) -> Self {
        if let Event::Empty(tag) = &mut self.event {
            let value = escaped(&value.to_string()).into();
            tag.push_attribute(Attribute { key: QName(key), value });
        }
        self
    }

    /// Gives an element its `children`, which are written on its own line.
    pub fn holding(self, children: impl IntoIterator<Item = Self>) -> Self {
        Self { children: children.into_iter().collect(), ..self }
    }

    /// Gives an element its `children`, each of which is written on a line of its own.
    pub fn listing(self, children: impl IntoIterator<Item = Self>) -> Self {
        Self { is_indented: true, ..self.holding(children) }
    }

    fn write(&self, out: &mut Writer<Vec<u8>>, depth: usize) -> io::Result<()> {
        let start = match &self.event {
            Event::Empty(start) if self.is_indented || !self.children.is_empty() => start,
            event => return out.write_event(event.borrow()),
        };
        let break_line = |out: &mut Writer<Vec<u8>>, depth| {
            if self.is_indented {
                out.get_mut().extend(format!("\n{}", "  ".repeat(depth)).bytes());
            }
        };
        out.write_event(Event::Start(start.borrow()))?;
        for child in &self.children {
            break_line(out, depth + 1);
            child.write(out, depth + 1)?;
        }
        break_line(out, depth);
        out.write_event(Event::End(start.to_end()))
    }
}

impl Display for Xml {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = Writer::new(Vec::new());
        self.write(&mut out, 0).map_err(|_| fmt::Error)?;
        f.write_str(&String::from_utf8_lossy(out.get_ref()))
    }
}

/// Writes a list of numbers as an attribute holds them.
pub(crate) fn spaced(values: impl IntoIterator<Item: Display>) -> String {
    values.into_iter().map(|value| value.to_string()).collect::<Vec<_>>().join(" ")
}

/// Makes text safe for XML and HTML. A control character, which XML cannot hold, becomes a space.
///
/// The references are numeric, as in earlier exports, which are recognised by the names in them.
pub(crate) fn escaped(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '"' | '&' | '\'' | '<' | '>' => safe += &format!("&#{};", u32::from(c)),
            _ => safe.push(if c.is_control() { ' ' } else { c }),
        }
    }
    safe
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn elements_are_nested_indented_and_escaped() {
        let line = xml! { b, stroke-width: 1.5 }.holding([Xml::text("<\n"), xml! { c }]);
        let root = xml! { a, type: "\"&" }.listing([xml! { d }.listing([line])]);
        let lines = [
            r#"<a type="&#34;&#38;">"#,
            r#"  <d>"#,
            r#"    <b stroke-width="1.5">&#60; <c/></b>"#,
            r#"  </d>"#,
            r#"</a>"#,
        ];
        assert_eq!(root.to_string(), lines.join("\n"));
    }
}
