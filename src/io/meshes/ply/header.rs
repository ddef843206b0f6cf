//! The header of a PLY file. A property that is not needed may have any name, and any type whose
//! values can be stepped over.

use crate::io::meshes::scalar::Scalar;
use crate::io::{Problem, decode, text};

const END_OF_HEADER: &[u8] = b"end_header";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum PlyEncoding {
    Text,
    Binary { is_big_endian: bool },
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Coordinate(usize),
    Corners,
    Other,
}

pub(super) struct PlyProperty {
    pub role: Role,
    /// The type of the property's length, if it is a list.
    pub length: Option<Scalar>,
    pub value: Scalar,
}

pub(super) struct PlyElement {
    pub name: String,
    pub count: usize,
    pub properties: Vec<PlyProperty>,
}

pub(super) struct PlyHeader {
    pub encoding: PlyEncoding,
    pub elements: Vec<PlyElement>,
    pub lines: usize,
}

impl PlyHeader {
    /// Reads the header, and returns it with the bytes that follow it.
    pub fn split(bytes: &[u8]) -> Result<(Self, &[u8]), Problem> {
        let ends_header =
            |window: &[u8]| b"\r\n".contains(&window[0]) && &window[1..] == END_OF_HEADER;
        let end = bytes.windows(END_OF_HEADER.len() + 1).position(ends_header);
        let end = end.ok_or_else(|| {
            Problem::malformed("'end_header' is missing: this is no PLY file, or it is cut short")
        })?;
        let (head, body) = bytes.split_at(end + 1 + END_OF_HEADER.len());
        let line_end = body.iter().position(|byte| !b" \t".contains(byte)).unwrap_or(body.len());
        let body =
            body[line_end..].strip_prefix(b"\r\n").or(body.get(line_end + 1..)).unwrap_or_default();
        Ok((Self::parse(&decode(head))?, body))
    }

    /// How many rows the element of this name has.
    pub fn count_of(&self, name: &str) -> usize {
        self.elements.iter().find(|element| element.name == name).map_or(0, |it| it.count)
    }

    /// The fewest bytes that another triangle would take in a binary file.
    pub fn triangle_bytes(&self) -> usize {
        let properties = self.elements.iter().flat_map(|it| &it.properties);
        let lists = properties.filter(|it| it.role == Role::Corners);
        lists.map(|it| it.length.map_or(0, Scalar::width) + 3 * it.value.width()).min().unwrap_or(0)
    }

    fn parse(head: &str) -> Result<Self, Problem> {
        let (mut encoding, mut elements) = (None, Vec::new());
        for (number, line) in text::lines(head) {
            let words: Vec<&str> = line.split_whitespace().collect();
            add_line(&words, &mut encoding, &mut elements).ok_or_else(|| {
                let cause = format!("{} does not belong in a PLY header here", text::quoted(line));
                Problem::on_line(number, cause)
            })?;
        }
        let encoding = encoding.ok_or_else(|| Problem::malformed("the header names no format"))?;
        if !elements.iter().all(PlyElement::is_complete) {
            return Err(Problem::malformed(
                "vertices need the properties x, y and z, and faces need vertex_indices",
            ));
        }
        Ok(Self { encoding, elements, lines: text::lines(head).count() })
    }
}

impl PlyElement {
    fn is_complete(&self) -> bool {
        let has_one = |role| self.properties.iter().filter(|p| p.role == role).count() == 1;
        match self.name.as_str() {
            _ if self.count == 0 => true,
            "vertex" => (0..3).map(Role::Coordinate).all(has_one),
            "face" | "tristrips" => has_one(Role::Corners),
            _ => true,
        }
    }
}

/// Adds one line of the header to what is known. It returns None if the line makes no sense.
fn add_line(
    words: &[&str],
    encoding: &mut Option<PlyEncoding>,
    elements: &mut Vec<PlyElement>,
) -> Option<()> {
    match *words {
        [] | ["end_header"] => {}
        [first, ..] if first.starts_with("comment") || first.starts_with("obj_info") => {}
        ["format", name, ..] => {
            *encoding = Some(match name {
                "ascii" => PlyEncoding::Text,
                "binary_little_endian" => PlyEncoding::Binary { is_big_endian: false },
                "binary_big_endian" => PlyEncoding::Binary { is_big_endian: true },
                _ => return None,
            })
        }
        ["element", ref name @ .., count] => {
            let (name, count) = (name.join(" "), count.parse().ok()?);
            // Faces could not say which list of vertices they mean.
            if name == "vertex" && elements.iter().any(|element| element.name == name) {
                return None;
            }
            elements.push(PlyElement { name, count, properties: Vec::new() });
        }
        ["property", ref rest @ ..] => {
            let element = elements.last_mut()?;
            element.properties.push(property(rest, &element.name, (*encoding)?)?);
        }
        // Above the elements, a remark that lacks `comment` is harmless, as it cannot shift the
        // data.
        _ if elements.is_empty() => {}
        _ => return None,
    }
    Some(())
}

fn property(words: &[&str], element: &str, encoding: PlyEncoding) -> Option<PlyProperty> {
    let (length, value, name) = match *words {
        ["list", length, value, ref name @ ..] => (Some(length), value, name),
        [value, ref name @ ..] => (None, value, name),
        [] => return None,
    };
    let role = match (element, length, name) {
        ("vertex", None, ["x" | "X"]) => Role::Coordinate(0),
        ("vertex", None, ["y" | "Y"]) => Role::Coordinate(1),
        ("vertex", None, ["z" | "Z"]) => Role::Coordinate(2),
        ("face" | "tristrips", Some(_), ["vertex_indices" | "vertex_index"]) => Role::Corners,
        _ => Role::Other,
    };
    let scalar = |name: &str| match name {
        // Text is read at full precision, whatever its type.
        _ if encoding == PlyEncoding::Text => Some(Scalar::Double),
        "char" | "int8" => Some(Scalar::Signed(1)),
        "uchar" | "uint8" | "bool" => Some(Scalar::Unsigned(1)),
        "short" | "int16" => Some(Scalar::Signed(2)),
        "ushort" | "uint16" => Some(Scalar::Unsigned(2)),
        "half" | "float16" if role == Role::Other => Some(Scalar::Unsigned(2)),
        "int" | "int32" => Some(Scalar::Signed(4)),
        "uint" | "uint32" => Some(Scalar::Unsigned(4)),
        "int64" => Some(Scalar::Signed(8)),
        "uint64" => Some(Scalar::Unsigned(8)),
        "float" | "float32" => Some(Scalar::Single),
        "double" | "float64" => Some(Scalar::Double),
        _ => None,
    };
    let length = if let Some(name) = length { Some(scalar(name)?) } else { None };
    Some(PlyProperty { role, length, value: scalar(value)? })
}
