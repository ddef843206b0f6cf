//! Wavefront OBJ. Only `v` and `f` records give geometry.

use crate::geom::Point;
use crate::io::Problem;
use crate::io::text::{self, Word};
use crate::mesh::{MeshWarning, Soup};

/// The longest field that an exporter is taken to pad with zeros.
const MAX_NAME_BYTES: usize = 256;

pub(super) fn parse(source: &str) -> Result<Soup, Problem> {
    parse_with(source, None)
}

/// Parses the geometry, and gathers the `looks` of its polygons on the way.
pub(super) fn parse_with(source: &str, looks: Option<&mut LookRecords>) -> Result<Soup, Problem> {
    let mut reader = ObjReader { looks, ..ObjReader::default() };
    // Stored pieces and results depend on the order of the vertices, which for OBJ is first use.
    reader.soup.numbers_by_first_use = true;
    // A C string ends in one zero.
    let source = source.strip_suffix('\0').filter(|it| !it.ends_with('\0')).unwrap_or(source);
    let has_zeros = source.contains('\0');
    let mut record = Vec::new();
    // The empty line at the end closes a record that was left open.
    for (number, line) in text::lines(source).chain([(0, "")]) {
        if has_zeros && is_zeroed(line, source) {
            reader.soup.warn(MeshWarning::ZeroedData);
            reader.is_past_zeros = true;
            record.clear();
            continue;
        }
        let line = text::without_comment(line).trim_end();
        // A backslash that ends a folder's name on the line before does not continue that line.
        if !record.is_empty() && matches!(line.split_whitespace().next(), Some("v" | "f")) {
            reader.add(text::words(record.drain(..)))?;
        }
        let continued = line.strip_suffix('\\');
        record.push((number, continued.unwrap_or(line)));
        if continued.is_none() {
            reader.add(text::words(record.drain(..)))?;
        }
    }
    let last_line = source.rsplit(['\n', '\r']).next().unwrap_or_default();
    let words = Vec::from_iter(text::without_comment(last_line).split_whitespace());
    let fields = |corner: &str| corner.trim_end_matches('/').split('/').count();
    // A face that was cut has too few corners, or a last corner with fewer fields than its first.
    if let ["f", corners @ ..] = &words[..]
        && (corners.len() < 3 || corners.last().map(|it| fields(it)) < Some(fields(corners[0])))
    {
        reader.soup.warn(MeshWarning::CutShort);
    }
    if reader.soup.part_starts.len() < 2 && !reader.groups.is_empty() {
        reader.soup.part_starts = std::mem::take(&mut reader.groups);
    }
    let ((index, line), count) = (reader.highest, reader.vertices());
    let cause = format!("a face uses vertex {index}, but the file has only {count}");
    if index > count { Err(Problem::on_line(line, cause)) } else { Ok(reader.soup) }
}

/// Whether a `line` of `source` has zeros that do not pad a name. Zeros at the file's end never do.
fn is_zeroed(line: &str, source: &str) -> bool {
    let Some(start) = line.find('\0') else { return false };
    let (text, zeros) = line.split_at(start);
    let is_name =
        ["#", "o ", "g ", "usemtl ", "mtllib "].iter().any(|it| text.trim_start().starts_with(it));
    let is_padding =
        zeros.len() <= MAX_NAME_BYTES && zeros.trim_start_matches('\0').trim().is_empty();
    !(is_name && is_padding)
        || line.as_bytes().as_ptr_range().end == source.as_bytes().as_ptr_range().end
}

/// The records of an OBJ that concern its looks, in a form that `tobj` reads rightly.
#[derive(Default)]
pub(super) struct LookRecords {
    pub text: String,
    pub libraries: Vec<String>,
    /// `tobj` gives a corner with no normal that of the corner before, so then none is used.
    pub lacks_normals: bool,
}

impl LookRecords {
    fn add<'a>(&mut self, keyword: Word, words: impl Iterator<Item = Word<'a>>) {
        let words: Vec<Word> = words.collect();
        let name = || Vec::from_iter(words.iter().map(|it| it.text)).join(" ");
        let number = |k: usize| words.get(k).and_then(|it| it.number().ok()).unwrap_or(0.0);
        match &*keyword.text.to_ascii_lowercase() {
            "vt" => self.text += &format!("vt {} {}\n", number(0), number(1)),
            "vn" => self.text += &format!("vn {} {} {}\n", number(0), number(1), number(2)),
            "usemtl" => self.text += &format!("usemtl _{}\n", name()),
            "mtllib" if !self.libraries.contains(&name()) => self.libraries.push(name()),
            _ => {}
        }
    }

    /// Adds a face whose corners are all at one vertex, since positions are not `tobj`'s to read.
    fn add_face<'a>(&mut self, corners: impl Iterator<Item = &'a str>) {
        self.text += "f";
        for corner in corners {
            let rest = corner.split_once('/').map_or("", |(_, rest)| rest);
            self.lacks_normals |= rest.split('/').nth(1).is_none_or(str::is_empty);
            self.text.extend([" 1/", rest]);
        }
        self.text += "\n";
    }
}

#[derive(Default)]
struct ObjReader<'a> {
    soup: Soup,
    looks: Option<&'a mut LookRecords>,
    /// The highest index used and its line. A face may come before its vertices.
    highest: (i64, usize),
    /// Zeros may have held vertices, so the numbers of all later vertices are unknown.
    is_past_zeros: bool,
    /// In a file with objects, a group only divides its object, and starts no new one.
    has_objects: bool,
    /// The name and first polygon of each group. They name the parts unless the objects do.
    groups: Vec<(String, usize)>,
}

impl ObjReader<'_> {
    fn vertices(&self) -> i64 {
        self.soup.positions.len() as i64
    }

    fn add<'a>(
        &mut self,
        mut words: text::Words<impl Iterator<Item = Word<'a>>>,
    ) -> Result<(), Problem> {
        let Some(keyword) = words.next() else { return Ok(()) };
        if keyword.is("v") {
            let position = words.point()?;
            self.soup.positions.extend((!self.is_past_zeros).then_some(position));
        } else if keyword.is("f") {
            let typed = words.map(|word| Ok((vertex_number(word)?, word)));
            let typed = typed.collect::<Result<Vec<_>, Problem>>()?;
            if typed.len() < 3 {
                self.soup.skip_polygon(Some(keyword.line));
                return Ok(());
            }
            if self.is_past_zeros && typed.iter().any(|(n, _)| !(1..=self.vertices()).contains(n)) {
                return Ok(());
            }
            if let Some(looks) = &mut self.looks {
                looks.add_face(typed.iter().map(|(_, word)| word.text));
            }
            let corners = typed.into_iter().map(|(number, word)| self.index(number, word.line));
            let corners = corners.collect::<Result<Vec<_>, _>>()?;
            self.soup.add_polygon(corners.iter().map(|index| (index - 1) as u32));
        } else if keyword.is("o") || keyword.is("g") {
            self.has_objects |= keyword.is("o");
            if keyword.is("o") || !self.has_objects {
                self.soup.begin_object();
            }
            let name = words.map(|word| word.text).collect::<Vec<_>>().join(" ");
            let name = if name.is_empty() { format!("line {}", keyword.line) } else { name };
            let start = (name, self.soup.polygon_count());
            if keyword.is("o") { &mut self.soup.part_starts } else { &mut self.groups }.push(start);
        } else if keyword.is("surf") {
            self.soup.warn(MeshWarning::UnreadSurfaces);
        } else if keyword.text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) {
            // A skipped vertex would shift every later index.
            return Err(keyword.is_not("a keyword such as v or f"));
        } else if let Some(looks) = &mut self.looks {
            looks.add(keyword, words);
        }
        Ok(Soup::check_counts(self.soup.positions.len(), self.soup.polygon_count())?)
    }

    fn index(&mut self, typed: i64, line: usize) -> Result<i64, Problem> {
        let index = if typed < 0 { self.vertices() + 1 + typed } else { typed };
        if index < 1 {
            let cause = format!(
                "a face uses vertex {typed}, which is out of range: they count from 1, and {} come before it",
                self.vertices()
            );
            return Err(Problem::on_line(line, cause));
        }
        if index > self.highest.0 {
            self.highest = (index, line);
        }
        Ok(index)
    }
}

fn vertex_number(word: Word) -> Result<i64, Problem> {
    let vertex = word.text.split('/').next().unwrap_or_default();
    vertex.parse().map_err(|_| word.is_not("a vertex number"))
}

/// Gives the lines of OBJ for some triangles, whose first vertex gets the number `first`.
pub fn obj_records(
    positions: &[Point],
    triangles: &[[u32; 3]],
    first: usize,
) -> impl Iterator<Item = String> {
    let face = move |corners: &[u32; 3]| {
        let [a, b, c] = corners.map(|corner| first + corner as usize);
        format!("f {a} {b} {c}\n")
    };
    let vertices = positions.iter().map(|p| format!("v {} {} {}\n", p.x, p.y, p.z));
    vertices.chain(triangles.iter().map(face))
}
