//! An MJCF file and all that it includes, as one text.

use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::io::writing::place::resolve;
use crate::io::xml::{Element, Tree, decode_xml};
use crate::io::{FileError, InFile, Problem, read_bytes};

const MAX_DEPTH: usize = 64;

/// A stretch of the text that comes from one file. It starts on a line of its own.
struct Stretch {
    start: usize,
    path: PathBuf,
    /// The line of that file on which it starts.
    line: usize,
}

pub(in crate::io::robots) struct Document {
    pub text: String,
    /// The model's own file.
    pub path: PathBuf,
    stretches: Vec<Stretch>,
    pub included: HashSet<PathBuf>,
}

impl Document {
    pub fn new(path: &Path, text: &str) -> Result<Self, FileError> {
        let included = HashSet::from([resolve(path)]);
        let mut document =
            Self { text: String::new(), path: path.into(), stretches: Vec::new(), included };
        document.add(path, text, 0).map(|()| document)
    }

    /// Adds the whole of the model's own file, or what an included one has inside its root.
    fn add(&mut self, path: &Path, text: &str, depth: usize) -> Result<(), FileError> {
        let tree = Tree::parse(text).in_file(path)?;
        let root = Element::top(&tree);
        let inside = root.children().next().zip(root.children().last());
        let inside = inside.map_or(0..0, |(first, last)| first.range().start..last.range().end);
        let Range { start: mut done, end } = if depth == 0 { 0..text.len() } else { inside };
        for include in root.descendants().skip(1).filter(|it| it.name() == "include") {
            if include.range().start < done {
                return Err(include.problem("is inside another <include>").in_file(path));
            }
            self.add_stretch(path, tree.line_at(done), &text[done..include.range().start]);
            let file = self.included_by(include, path, depth).in_file(path)?;
            let bytes = read_bytes(&file).in_file(&file).map_err(|it| it.cited_on(include.line()));
            self.add(&file, &decode_xml(&bytes.in_file(path)?), depth + 1)?;
            done = include.range().end;
        }
        self.add_stretch(path, tree.line_at(done), &text[done..end]);
        Ok(())
    }

    /// As in MuJoCo, a file is sought from the model's folder, and then from that of the file that names it.
    fn included_by(
        &mut self,
        include: Element,
        path: &Path,
        depth: usize,
    ) -> Result<PathBuf, Problem> {
        let name = include.attribute("file")?;
        let file = Some(self.path.with_file_name("").join(name)).filter(|it| it.exists());
        let file = file.unwrap_or(path.with_file_name("").join(name));
        if depth >= MAX_DEPTH {
            return Err(include.problem(format!("is nested over {MAX_DEPTH} deep")));
        }
        let is_new = self.included.insert(resolve(&file));
        is_new
            .then_some(file)
            .ok_or_else(|| include.problem(format!("names {name}, which is already included")))
    }

    fn add_stretch(&mut self, path: &Path, line: usize, text: &str) {
        if !self.text.is_empty() {
            self.text.push('\n');
        }
        self.stretches.push(Stretch { start: self.text.len(), path: path.into(), line });
        self.text += text;
    }

    /// The file that an element of the text came from.
    pub fn file_of(&self, element: Element) -> &Path {
        let after = self.stretches.partition_point(|it| it.start <= element.range().start);
        &self.stretches[after - 1].path
    }

    /// Turns a fault on a line of the text into one on a line of the file that it came from.
    pub fn locate(&self, problem: Problem) -> FileError {
        let Some(line) = problem.line() else { return problem.in_file(&self.path) };
        let first_line = |it: &Stretch| 1 + self.text[..it.start].matches('\n').count();
        let stretch =
            &self.stretches[self.stretches.partition_point(|it| first_line(it) <= line).max(1) - 1];
        problem.at_line(stretch.line + line - first_line(stretch)).in_file(&stretch.path)
    }
}
