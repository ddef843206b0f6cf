//! NumPy's files, for arrays of plain floats only. The crates that read every kind bring a parser of Python, and a C compiler.

use std::io::{self, Read, Write};
use std::path::Path;

use super::writing::Staged;
use super::{FileError, Problem, has_extension};
use crate::points::DistanceField;

const MAGIC: &[u8] = b"\x93NUMPY";
const LONGEST_HEADER: u64 = 10_000;

/// What the header of a two-dimensional array says.
pub(super) struct NpyHeader {
    pub shape: [usize; 2],
    pub is_by_columns: bool,
    is_double: bool,
}

impl NpyHeader {
    pub fn read(source: &mut impl Read) -> Result<Self, Problem> {
        let (mut start, mut text) = ([0; 10], String::new());
        source
            .read_exact(&mut start)
            .ok()
            .filter(|()| start.starts_with(MAGIC))
            .ok_or_else(|| Problem::malformed("this is no .npy file"))?;
        // From version 2 on, the length has two more bytes.
        let length =
            u64::from(u16::from_le_bytes([start[8], start[9]])) + if start[6] > 1 { 2 } else { 0 };
        source.take(length.min(LONGEST_HEADER)).read_to_string(&mut text)?;
        let text = text.replace('"', "'").replace(' ', "");
        let sides = text.split_once("'shape':(").and_then(|(_, rest)| rest.split_once(')'));
        let sides = sides.and_then(|(sides, _)| {
            sides.split_terminator(',').map(|it| it.parse().ok()).collect::<Option<Vec<usize>>>()
        });
        let [is_single, is_double] =
            ["'descr':'<f4'", "'descr':'<f8'"].map(|kind| text.contains(kind));
        let shape = sides.and_then(|it| it.try_into().ok()).filter(|_| is_single || is_double);
        let shape = shape.ok_or_else(|| {
            Problem::unsupported(
                "the array must be of float32 or float64, with a row for each point or ray",
            )
        })?;
        Ok(Self { shape, is_by_columns: text.contains("'fortran_order':True"), is_double })
    }

    pub fn number(&self, source: &mut impl Read) -> Result<f64, Problem> {
        let (mut single, mut double) = ([0; 4], [0; 8]);
        match self.is_double {
            true => source.read_exact(&mut double).map(|()| f64::from_le_bytes(double)),
            false => source.read_exact(&mut single).map(|()| f32::from_le_bytes(single).into()),
        }
        .map_err(|_| Problem::malformed("the array is cut short"))
    }
}

/// A place for a field that is known to be writable, before the work that will fill it.
#[doc(hidden)]
pub struct FieldFile(Staged);

impl FieldFile {
    pub fn open(path: &Path) -> Result<Self, FileError> {
        match has_extension(path, "npy") {
            true => Staged::open(path).map(Self),
            false => Err(Problem::unsupported("a field is saved as .npy").in_file(path)),
        }
    }

    pub fn write(self, field: &DistanceField) -> Result<(), FileError> {
        self.0.fill(|out| write_array(out, field.counts, &field.values))?.commit()
    }
}

fn write_array(out: &mut dyn Write, [x, y, z]: [usize; 3], values: &[f64]) -> io::Result<()> {
    // With its start, the header takes 128 bytes, which aligns the values.
    let header = format!(
        "{:117}\n",
        format!("{{'descr': '<f8', 'fortran_order': False, 'shape': ({x}, {y}, {z}), }}")
    );
    out.write_all(&[MAGIC, &[1, 0, header.len() as u8, 0], header.as_bytes()].concat())?;
    values.chunks(1 << 13).try_for_each(|some| {
        out.write_all(Vec::from_iter(some.iter().map(|it| it.to_le_bytes())).as_flattened())
    })
}

impl DistanceField {
    /// Writes the values as a `.npy` file, which has no room for the origin and the cell.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        FieldFile::open(path.as_ref())?.write(self)
    }
}
