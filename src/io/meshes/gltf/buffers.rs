//! The numbers behind accessors, with every offset checked.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::Path;

use super::compression::{DracoMesh, expand_meshopt};
use super::instances::Instance;
use super::schema::{Draco, Root, SparseRows, Whole};
use super::uri::fetch;
use crate::io::Problem;
use crate::io::meshes::scalar::Scalar;

/// An accessor's type: its name, and how many numbers a row has.
pub(super) type RowType = (&'static str, usize);
const SCALAR: RowType = ("SCALAR", 1);
pub(super) const VEC2: RowType = ("VEC2", 2);
pub(super) const VEC3: RowType = ("VEC3", 3);
pub(super) const VEC4: RowType = ("VEC4", 4);
pub(super) const MAT4: RowType = ("MAT4", 16);

/// A document's buffers, each loaded when it is first needed.
pub(super) struct Buffers<'a> {
    pub root: &'a Root,
    path: Option<&'a Path>,
    embedded: Option<&'a [u8]>,
    loaded: HashMap<Whole, Vec<u8>>,
    /// What the compressed buffer views hold, by their numbers.
    expanded: HashMap<usize, Vec<u8>>,
    draco_meshes: HashMap<usize, DracoMesh>,
}

impl<'a> Buffers<'a> {
    pub fn new(root: &'a Root, path: Option<&'a Path>, embedded: Option<&'a [u8]>) -> Self {
        let (loaded, expanded, draco_meshes) = Default::default();
        Self { root, path, embedded, loaded, expanded, draco_meshes }
    }

    /// Reads an instance's attribute from its Draco data, if that has it, and else from its
    /// accessor.
    pub fn attribute(
        &mut self,
        instance: &Instance,
        (name, index): (&str, Whole),
        row: RowType,
        vertices: Option<usize>,
    ) -> Result<Vec<f64>, Problem> {
        let id = instance.draco.map(|draco| draco.attributes.get(name)).transpose()?.flatten();
        let Some((draco, id)) = instance.draco.zip(id) else {
            return self.numbers(index, row, vertices);
        };
        let mut values = self.draco_mesh(draco, instance.triangles)?.attribute(id, row.1)?;
        if vertices.is_some_and(|count| count * row.1 != values.len()) {
            return Err(Problem::malformed(format!("{name} does not have a row for each vertex")));
        }
        let accessor = self.root.accessors.get(index, "accessor")?;
        let is_normalized = accessor.normalized == Some(true);
        if let Some(component) = component_of(accessor.component_type).filter(|_| is_normalized) {
            normalize(&mut values, component);
        }
        Ok(values)
    }

    /// Reads an instance's indices. It has none if it takes its vertices in order.
    pub fn indices(&mut self, instance: &Instance) -> Result<Option<Vec<f64>>, Problem> {
        match instance.draco {
            Some(draco) => Ok(Some(self.draco_mesh(draco, instance.triangles)?.corners())),
            None => instance.primitive.indices.map(|at| self.numbers(at, SCALAR, None)).transpose(),
        }
    }

    /// Reads an accessor's values, row after row. If `vertices` is given, there must be so many
    /// rows.
    pub fn numbers(
        &mut self,
        index: Whole,
        (shape, columns): RowType,
        vertices: Option<usize>,
    ) -> Result<Vec<f64>, Problem> {
        let accessor = self.root.accessors.get(index, "accessor")?;
        let bad = |fault: &str| Problem::malformed(format!("accessor {} {fault}", index.0));
        let scalar = |code: Option<Whole>| {
            code.and_then(component_of).ok_or_else(|| bad("has an unknown type"))
        };
        let (rows, component) = (accessor.count.0, scalar(Some(accessor.component_type))?);
        if accessor.shape != shape {
            return Err(bad("has the wrong type"));
        }
        if let Some(count) = vertices.filter(|&count| count != rows) {
            return Err(bad(&format!("has {rows} rows for {count} vertices")));
        }
        // An accessor that starts as zeros has no data to check its length against, so that is
        // capped.
        let is_small = |given: Whole| rows <= given.0.saturating_add(1 << 16) && rows < 1 << 20;
        let may_be_zeros = vertices.is_some()
            || accessor.sparse.as_ref().is_some_and(|sparse| is_small(sparse.count));
        let mut values = match accessor.buffer_view {
            Some(view) => self.read((view, accessor.byte_offset), [rows, columns], component)?,
            None if may_be_zeros => vec![0.0; rows * columns],
            None => return Err(bad("has no data")),
        };
        if let Some(sparse) = &accessor.sparse {
            let mut read = |at: &SparseRows, columns, component| {
                self.read((at.buffer_view, at.byte_offset), [sparse.count.0, columns], component)
            };
            let places = read(&sparse.indices, 1, scalar(sparse.indices.component_type)?)?;
            let replacements = read(&sparse.values, columns, component)?;
            for (&row, new) in places.iter().zip(replacements.chunks_exact(columns)) {
                let target = values.chunks_exact_mut(columns).nth(row as usize);
                target.ok_or_else(|| bad("has a sparse index out of range"))?.copy_from_slice(new);
            }
        }
        if accessor.normalized == Some(true) {
            normalize(&mut values, component);
        }
        Ok(values)
    }

    /// Reads rows of numbers from a buffer view, starting at an offset in it.
    fn read(
        &mut self,
        (index, offset): (Whole, Option<Whole>),
        [rows, columns]: [usize; 2],
        component: Scalar,
    ) -> Result<Vec<f64>, Problem> {
        let view = self.root.buffer_views.get(index, "buffer view")?;
        let width = columns * component.width();
        let stride = view.byte_stride.map_or(width, |stride| stride.0.max(width));
        let bytes = self.view(index)?.get(offset.unwrap_or_default().0..).unwrap_or_default();
        let present = bytes.len().checked_sub(width).map_or(0, |spare| spare / stride + 1);
        if rows > present {
            return Err(Problem::malformed(format!(
                "buffer view {} holds {present} of the {rows} rows promised: the file is cut short or damaged",
                index.0
            )));
        }
        let cells = bytes.chunks(stride).take(rows);
        let cells = cells.flat_map(|row| row[..width].chunks(component.width()));
        Ok(cells.map(|cell| component.read(cell, false)).collect())
    }

    fn draco_mesh(&mut self, draco: &Draco, triangles: usize) -> Result<&DracoMesh, Problem> {
        let view = draco.buffer_view;
        if !self.draco_meshes.contains_key(&view.0) {
            let mesh = DracoMesh::decode(self.view(view)?, triangles)?;
            self.draco_meshes.insert(view.0, mesh);
        }
        let mesh = &self.draco_meshes[&view.0];
        mesh.check_count(triangles).map(|()| mesh)
    }

    pub fn view(&mut self, index: Whole) -> Result<&[u8], Problem> {
        let view = self.root.buffer_views.get(index, "buffer view")?;
        let Some(meshopt) = view.extensions.as_ref().and_then(|it| it.meshopt.as_ref()) else {
            return self.slice(view.buffer, view.byte_offset, view.byte_length);
        };
        if !self.expanded.contains_key(&index.0) {
            let source = self.slice(meshopt.buffer, meshopt.byte_offset, meshopt.byte_length)?;
            let bytes = expand_meshopt(meshopt, source)?;
            self.expanded.insert(index.0, bytes);
        }
        Ok(&self.expanded[&index.0])
    }

    /// Gives some bytes of a buffer. They are empty if they would run past its end.
    fn slice(
        &mut self,
        index: Whole,
        start: Option<Whole>,
        length: Whole,
    ) -> Result<&[u8], Problem> {
        let no_data = || Problem::malformed(format!("buffer {} has no data", index.0));
        let bytes = match (&self.root.buffers.get(index, "buffer")?.uri, self.loaded.entry(index)) {
            (None, _) => self.embedded.ok_or_else(no_data)?,
            (Some(_), Entry::Occupied(known)) => known.into_mut(),
            (Some(uri), Entry::Vacant(place)) => place.insert(fetch(uri, self.path)?),
        };
        let start = start.unwrap_or_default().0;
        Ok(bytes.get(start..start.saturating_add(length.0)).unwrap_or_default())
    }
}

/// Scales integers to the range from 0 to 1, or from -1 if they are signed.
fn normalize(values: &mut [f64], component: Scalar) {
    if component != Scalar::Single {
        let is_signed = matches!(component, Scalar::Signed(_));
        let largest = ((1u64 << (8 * component.width() - usize::from(is_signed))) - 1) as f64;
        values.iter_mut().for_each(|value| *value = (*value / largest).max(-1.0));
    }
}

fn component_of(Whole(code): Whole) -> Option<Scalar> {
    Some(match code {
        5120 => Scalar::Signed(1),
        5121 => Scalar::Unsigned(1),
        5122 => Scalar::Signed(2),
        5123 => Scalar::Unsigned(2),
        5125 => Scalar::Unsigned(4),
        5126 => Scalar::Single,
        _ => return None,
    })
}
