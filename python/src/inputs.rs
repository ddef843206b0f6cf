//! Poses, points and joint values from whatever NumPy would take. They are copied before the GIL is
//! released, so no other thread can change them under a query.

use std::path::PathBuf;

use hullwright::front::find_pose_columns;
use hullwright::geom::{MAX_COORDINATE, pose_numbers};
use hullwright::{Point, Pose, pose_from_numbers};
use numpy::prelude::*;
use numpy::{PyArray1, PyArrayDyn};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyInt, PyList, PyTuple};

pub use crate::columns::by_names;
use crate::columns::{picked, refuse_masked};
use crate::errors::{file_error, invalid};
use crate::rows::Rows;
use crate::threads::on_workers;

pub type Any<'py> = Bound<'py, PyAny>;

/// The names of a point's or a direction's columns.
const AXES: [&str; 3] = ["x", "y", "z"];

/// Calls `read` with the shape and the numbers of `given`, row by row.
pub fn with_numbers<T>(
    name: &str,
    given: &Any<'_>,
    read: impl FnOnce(&[usize], &[f64]) -> PyResult<T>,
) -> PyResult<T> {
    if let Some(numbers) = flat_list(given) {
        return read(&[numbers.len()], &numbers);
    }
    refuse_masked(name, given)?;
    let is_plain = |array: &&Bound<PyArrayDyn<f64>>| array.is_c_contiguous() && array.is_aligned();
    let array = match given.cast::<PyArrayDyn<f64>>().ok().filter(is_plain) {
        // Copying one pose is quicker than borrowing its array.
        Some(array) if array.len() <= 16 => return read(array.shape(), &array.to_vec()?),
        Some(array) => array.try_readonly()?,
        None => converted(name, given)?.try_readonly()?,
    };
    read(array.shape(), array.as_slice()?)
}

/// Reads a flat list or tuple of numbers directly, since NumPy would take longer than most queries do.
fn flat_list(given: &Any<'_>) -> Option<Vec<f64>> {
    let number = |item: Any<'_>| {
        let is_number = item.is_instance_of::<PyFloat>() || item.is_instance_of::<PyInt>();
        is_number.then(|| item.extract().ok()).flatten()
    };
    match given.cast_exact::<PyList>() {
        Ok(list) => list.iter().map(number).collect(),
        Err(_) => given.cast_exact::<PyTuple>().ok()?.iter().map(number).collect(),
    }
}

fn converted<'py>(name: &str, given: &Any<'py>) -> PyResult<Bound<'py, PyArrayDyn<f64>>> {
    let py = given.py();
    let numpy = py.import(pyo3::intern!(py, "numpy"))?;
    let array = numpy.call_method1(pyo3::intern!(py, "require"), (given, "float64", "CAE"));
    let named = |error: PyErr| {
        let cause = format!("{name} must be an array of numbers: {}", error.value(py));
        match () {
            _ if error.is_instance_of::<PyValueError>(py) => invalid(cause),
            _ if error.is_instance_of::<PyTypeError>(py) => PyTypeError::new_err(cause),
            _ => error,
        }
    };
    Ok(array.map_err(named)?.cast_into()?)
}

pub fn wrong_shape(name: &str, expected: &str, shape: &[usize]) -> PyErr {
    let sizes: Vec<String> = shape.iter().map(usize::to_string).collect();
    let comma = if shape.len() == 1 { "," } else { "" };
    invalid(format!("{name} must have the shape {expected}, not ({}{comma})", sizes.join(", ")))
}

/// The number of answers that a call gives. A single answer is a plain value, and not an array.
#[derive(Clone, Copy)]
pub struct Extent {
    pub count: usize,
    pub is_single: bool,
}

impl Extent {
    pub const SINGLE: Self = Self { count: 1, is_single: true };

    pub fn of(count: usize) -> Self {
        Self { count, is_single: false }
    }

    /// Broadcasts against another argument: a single value is paired with each row of a batch.
    pub fn and<T>(self, other: &Batch<T>) -> PyResult<Self> {
        match other.extent() {
            theirs if self.is_single => Ok(theirs),
            theirs if theirs.is_single || theirs.count == self.count => Ok(self),
            Self { count, .. } => Err(invalid(format!(
                "{} has {count} rows, but the other arguments have {}",
                other.name, self.count
            ))),
        }
    }
}

/// An argument that has either one value or a value for each row.
pub struct Batch<T> {
    name: &'static str,
    values: Values<T>,
}

enum Values<T> {
    One(T),
    Many(Vec<T>),
}

impl<T> Batch<T> {
    pub fn extent(&self) -> Extent {
        match &self.values {
            Values::One(_) => Extent::SINGLE,
            Values::Many(values) => Extent::of(values.len()),
        }
    }

    pub fn at(&self, row: usize) -> &T {
        match &self.values {
            Values::One(value) => value,
            Values::Many(values) => &values[row],
        }
    }

    pub fn into_vec(self) -> Vec<T> {
        match self.values {
            Values::One(value) => vec![value],
            Values::Many(values) => values,
        }
    }

    /// Makes `count` values from `numbers`. If `count` is None, all the numbers make a single value.
    fn read(
        name: &'static str,
        (count, numbers): (Option<usize>, &[f64]),
        value: impl Fn(&[f64]) -> Result<T, String>,
    ) -> PyResult<Self> {
        let Some(count) = count else {
            let one = value(numbers).map_err(|cause| invalid(format!("{name}: {cause}")))?;
            return Ok(Self { name, values: Values::One(one) });
        };
        let (width, mut many) = (numbers.len() / count.max(1), Vec::with_capacity(count));
        for row in 0..count {
            let refuse = |cause| invalid(format!("{name}, row {row}: {cause}"));
            many.push(value(&numbers[row * width..][..width]).map_err(refuse)?);
        }
        Ok(Self { name, values: Values::Many(many) })
    }
}

/// Reads one pose or many. Python's None means the identity.
pub fn poses(name: &'static str, given: &Any<'_>) -> PyResult<Batch<Pose>> {
    if given.is_none() {
        return Ok(Batch { name, values: Values::One(Pose::identity()) });
    }
    let given = picked(name, given, &find_pose_columns)?;
    with_numbers(name, &given, |shape, numbers| {
        let count = match *shape {
            [3] | [7] | [16] | [4, 4] => None,
            [count, 7 | 16] | [count, 4, 4] => Some(count),
            [0] => Some(0),
            // Rows of three are refused, so that a rotation matrix cannot pass for three poses.
            [_, 3] => {
                let expected = "(n, 7) or (n, 4, 4), which make_poses() gives for translations";
                return Err(wrong_shape(name, expected, shape));
            }
            _ => return Err(wrong_shape(name, "(n, 7), (n, 4, 4), (7,), (4, 4) or (3,)", shape)),
        };
        Batch::read(name, (count, numbers), |row| {
            pose_from_numbers(row).map_err(|it| it.to_string())
        })
    })
}

pub fn one_pose(name: &'static str, given: &Any<'_>) -> PyResult<Pose> {
    only(poses(name, given)?, "one pose")
}

fn only<T>(batch: Batch<T>, what: &str) -> PyResult<T> {
    match batch.values {
        Values::One(value) => Ok(value),
        Values::Many(rows) => {
            Err(invalid(format!("{} must be {what}, not {} rows", batch.name, rows.len())))
        }
    }
}

/// Reads rows of `width` finite numbers, or one such row.
pub fn vectors<T>(
    name: &'static str,
    given: &Any<'_>,
    width: usize,
    value: impl Fn(&[f64]) -> Result<T, String>,
) -> PyResult<Batch<T>> {
    with_numbers(name, given, |shape, numbers| {
        let count = match *shape {
            [length] if length == width => None,
            [count, length] if length == width => Some(count),
            [0] => Some(0),
            _ => return Err(wrong_shape(name, &format!("(n, {width}) or ({width},)"), shape)),
        };
        Batch::read(name, (count, numbers), |row| {
            match row.iter().find(|x| x.is_nan() || x.abs() > MAX_COORDINATE) {
                Some(bad) => {
                    Err(format!("it needs finite numbers within ±{MAX_COORDINATE:e}, not {bad:e}"))
                }
                None => value(row),
            }
        })
    })
}

pub fn points(name: &'static str, given: &Any<'_>) -> PyResult<Batch<Point>> {
    vectors(name, &by_names(name, given, AXES.into_iter())?, 3, |row| Ok(Point::from_slice(row)))
}

pub fn one_point(name: &'static str, given: &Any<'_>) -> PyResult<Point> {
    only(points(name, given)?, "three numbers")
}

/// The origins and directions of rays, and their number.
pub struct Rays {
    origins: Batch<Point>,
    directions: Batch<hullwright::Vector>,
    pub extent: Extent,
}

impl Rays {
    pub fn new(origins: &Any<'_>, directions: &Any<'_>) -> PyResult<Self> {
        let direction = |row: &[f64]| match row == [0.0; 3] {
            true => Err("a direction cannot be zero".into()),
            false => Ok(hullwright::Vector::from_row_slice(row)),
        };
        let origins = points("origins", origins)?;
        let directions = by_names("directions", directions, AXES.into_iter())?;
        let directions = vectors("directions", &directions, 3, direction)?;
        Ok(Self { extent: origins.extent().and(&directions)?, origins, directions })
    }

    pub fn at(&self, row: usize) -> (&Point, &hullwright::Vector) {
        (self.origins.at(row), self.directions.at(row))
    }
}

/// Gives a pose's matrix, row by row.
pub fn pose_matrix(pose: &Pose) -> [[f64; 4]; 4] {
    pose.to_homogeneous().transpose().into()
}

#[pyfunction]
pub fn pose_matrices<'py>(given: &Any<'py>) -> PyResult<Any<'py>> {
    let batch = poses("poses", given)?;
    let shape = match batch.extent() {
        Extent { is_single: true, .. } => vec![4, 4],
        Extent { count, .. } => vec![count, 4, 4],
    };
    let numbers = batch.into_vec().iter().flat_map(pose_matrix).flatten().collect();
    Ok(PyArray1::from_vec(given.py(), numbers).reshape(shape)?.into_any())
}

#[pyfunction]
pub fn load_poses(py: Python<'_>, path: PathBuf) -> PyResult<Any<'_>> {
    let poses = on_workers(py, None, || hullwright::io::load_poses(path))?.map_err(file_error)?;
    Rows::all(py, &poses).vector(pose_numbers).only()
}

#[pyfunction]
pub fn load_points(py: Python<'_>, path: PathBuf) -> PyResult<Any<'_>> {
    let points = py.detach(|| hullwright::io::load_points(path)).map_err(file_error)?;
    numpy::PyArray1::from_iter(py, points.iter().flat_map(|p| p.iter().copied()))
        .reshape([points.len(), 3])
        .map(Bound::into_any)
}
