//! What went wrong with a file, and where.

use std::path::{Path, PathBuf};

use crate::mesh::MeshError;
use crate::solid::SolidError;

/// The kinds of fault that a file can have.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum FileErrorKind {
    /// The system could not read or write the file.
    Io(std::io::ErrorKind),
    /// The file breaks its format's rules, ends early, or can be read in two ways.
    Malformed,
    /// The file uses a format or a feature that is not read.
    Unsupported,
    /// The file is over a limit.
    TooLarge,
    /// The file was read, but holds no usable mesh.
    Mesh(MeshError),
}

/// A file could not be read or written. The message names the file, the line and the cause.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}: {}{}", path.display(), problem.line.map(|n| format!("line {n}: ")).unwrap_or_default(), problem.cause)]
pub struct FileError {
    path: PathBuf,
    problem: Problem,
}

impl FileError {
    /// The path of the file at fault.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The line at fault, from 1, where there is one.
    pub fn line(&self) -> Option<usize> {
        self.problem.line
    }

    /// The kind of fault.
    pub fn kind(&self) -> &FileErrorKind {
        &self.problem.kind
    }

    /// Makes this error a fault of another file, which refers to this one on `line`.
    pub(crate) fn cited_on(self, line: usize) -> Problem {
        Problem { line: Some(line), cause: self.to_string(), ..self.problem }
    }

    #[doc(hidden)]
    pub fn remedy(&self) -> Option<Remedy> {
        self.problem.remedy
    }
}

/// A [`FileError`] as a parser sees it, without the file's name.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{cause}")]
#[doc(hidden)]
pub struct Problem {
    line: Option<usize>,
    kind: FileErrorKind,
    cause: String,
    pub remedy: Option<Remedy>,
}

/// A setting that may cure a fault. The library's messages name no flag; a front end adds its own.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(hidden)]
pub enum Remedy {
    Scale,
    Metres,
    Fill,
    Inspect,
    MaxCells,
    PackagePath,
    AllowDamage,
    Deflection,
}

impl Problem {
    fn new(kind: FileErrorKind, cause: impl ToString) -> Self {
        Self { line: None, kind, cause: cause.to_string(), remedy: None }
    }

    pub fn malformed(cause: impl ToString) -> Self {
        Self::new(FileErrorKind::Malformed, cause)
    }

    pub fn on_line(line: usize, cause: impl ToString) -> Self {
        Self { line: Some(line), ..Self::malformed(cause) }
    }

    pub fn unsupported(cause: impl ToString) -> Self {
        Self::new(FileErrorKind::Unsupported, cause)
    }

    pub fn too_large(cause: impl ToString) -> Self {
        Self::new(FileErrorKind::TooLarge, cause)
    }

    pub fn not_found(cause: String) -> Self {
        Self::new(FileErrorKind::Io(std::io::ErrorKind::NotFound), cause)
    }

    /// Makes the error for an output that would replace a file that must stay.
    pub fn in_the_way(cause: impl ToString) -> Self {
        Self::new(FileErrorKind::Io(std::io::ErrorKind::AlreadyExists), cause)
    }

    pub fn remedied_by(self, remedy: Remedy) -> Self {
        Self { remedy: Some(remedy), ..self }
    }

    pub fn line(&self) -> Option<usize> {
        self.line
    }

    pub fn at_line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    /// Makes this a fault of the file with this `name` in an archive, whose line is not the archive's.
    pub fn within(self, name: &str) -> Self {
        let line = self.line.map(|line| format!(", line {line}")).unwrap_or_default();
        Self { line: None, cause: format!("in {name}{line}: {}", self.cause), ..self }
    }

    pub fn in_file(self, path: &Path) -> FileError {
        FileError { path: path.to_owned(), problem: self }
    }
}

/// Names the file in the error of a result.
pub(crate) trait InFile<T> {
    fn in_file(self, path: &Path) -> Result<T, FileError>;
}

impl<T, E: Into<Problem>> InFile<T> for Result<T, E> {
    fn in_file(self, path: &Path) -> Result<T, FileError> {
        self.map_err(|error| error.into().in_file(path))
    }
}

impl From<std::io::Error> for Problem {
    fn from(error: std::io::Error) -> Self {
        Self::new(FileErrorKind::Io(error.kind()), error)
    }
}

impl From<MeshError> for Problem {
    fn from(error: MeshError) -> Self {
        let remedy = matches!(error, MeshError::Damaged(_)).then_some(Remedy::AllowDamage);
        Self { remedy, ..Self::new(FileErrorKind::Mesh(error.clone()), error) }
    }
}

impl From<SolidError> for Problem {
    fn from(error: SolidError) -> Self {
        let remedy = match error {
            SolidError::Open { .. } | SolidError::SeeThrough => Some(Remedy::Fill),
            SolidError::NoSolid => Some(Remedy::Inspect),
            SolidError::TooManyCells { .. } => Some(Remedy::MaxCells),
            _ => None,
        };
        Self { remedy, ..Self::unsupported(error) }
    }
}
