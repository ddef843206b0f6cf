//! A robot's file, in whichever format its root element shows it to be.

use std::path::Path;

use super::mjcf::{Document, Mjcf};
use super::options::RobotOptions;
use super::packages::Packages;
use super::urdf::{Urdf, robot_root};
use crate::io::xml::{Element, Tree, decode_xml};
use crate::io::{FileError, InFile, Problem, read_bytes};

pub(super) enum Description<'a> {
    Urdf(Urdf<'a>),
    Mjcf(Box<Mjcf<'a>>),
}

/// Calls `then` with what the file says, and with the text that the elements of that are in.
pub(super) fn with_description<T>(
    path: &Path,
    options: &RobotOptions,
    then: impl FnOnce(Description, &str) -> Result<T, Problem>,
) -> Result<T, FileError> {
    let bytes = read_bytes(path).in_file(path)?;
    let text = decode_xml(&bytes);
    let tree = Tree::parse(&text).in_file(path)?;
    if Element::root(&tree, "robot").is_err() && Element::root(&tree, "mujoco").is_ok() {
        let document = Document::new(path, &text)?;
        let read = |tree| {
            then(Description::Mjcf(Mjcf::read(&tree, &document, options)?.into()), &document.text)
        };
        return Tree::parse(&document.text)
            .and_then(read)
            .map_err(|problem| document.locate(problem));
    }
    let read = |root| Urdf::read(root, Packages::new(path, root, options), options);
    robot_root(&tree)
        .and_then(read)
        .and_then(|urdf| then(Description::Urdf(urdf), &text))
        .in_file(path)
}
