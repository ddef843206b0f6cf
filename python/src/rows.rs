//! Answers as Python takes them: an array for each field, or plain values for a single answer.

use std::fmt::Debug;

use hullwright::mesh::FaceId;
use hullwright::query::Relation;
use hullwright::{Point, Vector};
use numpy::prelude::*;
use numpy::{Element, PyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple};
use pyo3::{IntoPyObjectExt, intern};

use crate::inputs::{Any, Extent};

pub type Fields<'py> = Bound<'py, PyTuple>;

/// Gathers the fields of some answers. Where a row lacks one, it gets NaN, -1 or None.
pub struct Rows<'py, 'a, T> {
    py: Python<'py>,
    rows: &'a [T],
    is_single: bool,
    fields: PyResult<Vec<Any<'py>>>,
}

impl<'py, 'a, T> Rows<'py, 'a, T> {
    pub fn new(py: Python<'py>, rows: &'a [T], extent: Extent) -> Self {
        Self { py, rows, is_single: extent.is_single, fields: Ok(Vec::with_capacity(12)) }
    }

    pub fn all(py: Python<'py>, rows: &'a [T]) -> Self {
        Self::new(py, rows, Extent::of(rows.len()))
    }

    pub fn value<V: Element + IntoPyObject<'py>>(self, of: impl Fn(&'a T) -> V) -> Self {
        let field = match self.is_single {
            true => of(&self.rows[0]).into_bound_py_any(self.py),
            false => Ok(PyArray1::from_iter(self.py, self.rows.iter().map(of)).into_any()),
        };
        self.with(field)
    }

    pub fn number<V: Into<Option<f64>>>(self, of: impl Fn(&'a T) -> V) -> Self {
        self.value(|row| of(row).into().unwrap_or(f64::NAN))
    }

    pub fn index<V: Into<Option<usize>>>(self, of: impl Fn(&'a T) -> V) -> Self {
        self.value(|row| of(row).into().map_or(-1, |index| index as i64))
    }

    pub fn face<V: Into<Option<FaceId>>>(self, of: impl Fn(&'a T) -> V) -> Self {
        self.index(|row| of(row).into().map(FaceId::index))
    }

    pub fn vector<V: Element, const N: usize>(self, of: impl Fn(&'a T) -> [V; N]) -> Self {
        if self.is_single {
            let field = PyArray1::from_slice(self.py, &of(&self.rows[0]));
            return self.with(Ok(field.into_any()));
        }
        let values = self.rows.iter().map(of).collect::<Vec<_>>().into_flattened();
        self.block(values, &[N])
    }

    /// Adds a field that is an array of this `shape` in each row. `values` lists the rows in turn.
    pub fn block<V: Element>(self, values: Vec<V>, shape: &[usize]) -> Self {
        let rows = (!self.is_single).then_some(self.rows.len());
        let shape: Vec<usize> = rows.iter().chain(shape).copied().collect();
        let field = PyArray1::from_vec(self.py, values).reshape(shape);
        self.with(field.map(Bound::into_any))
    }

    pub fn point<V: Into<Option<Point>>>(self, of: impl Fn(&'a T) -> V) -> Self {
        self.vector(|row| of(row).into().map_or([f64::NAN; 3], <[f64; 3]>::from))
    }

    pub fn direction<V: Into<Option<Vector>>>(self, of: impl Fn(&'a T) -> V) -> Self {
        self.point(|row| of(row).into().map(Point::from))
    }

    pub fn text<V: Into<Option<&'a str>>>(self, of: impl Fn(&'a T) -> V) -> Self {
        let py = self.py;
        self.objects(|row| of(row).into().map_or(py.None(), |text| PyString::new(py, text).into()))
    }

    /// Adds a field of variants' names in snake case, such as `a_inside_b` for `AInsideB`.
    pub fn word<K: Debug + PartialEq>(self, of: impl Fn(&'a T) -> K) -> Self {
        let (py, mut known) = (self.py, Vec::<(K, Py<PyAny>)>::new());
        self.objects(|row| {
            let variant = of(row);
            let place =
                known.iter().position(|(other, _)| *other == variant).unwrap_or_else(|| {
                    let word = PyString::new(py, &snake_case(&variant)).into();
                    known.push((variant, word));
                    known.len() - 1
                });
            known[place].1.clone_ref(py)
        })
    }

    /// Does what `word` does, but interns the two common names, since formatting them would slow a single query.
    pub fn relation(self, of: impl Fn(&'a T) -> Relation) -> Self {
        let py = self.py;
        self.objects(|row| match of(row) {
            Relation::Apart => intern!(py, "apart").clone().into(),
            Relation::Intersecting => intern!(py, "intersecting").clone().into(),
            other => PyString::new(py, other.as_str()).into(),
        })
    }

    pub fn fields(self) -> PyResult<Fields<'py>> {
        PyTuple::new(self.py, self.fields?)
    }

    /// Returns the field itself, for answers that have only one.
    pub fn only(self) -> PyResult<Any<'py>> {
        Ok(self.fields?.swap_remove(0))
    }

    fn objects(self, mut of: impl FnMut(&'a T) -> Py<PyAny>) -> Self {
        let field = match self.is_single {
            true => of(&self.rows[0]).into_bound(self.py),
            false => PyArray1::from_iter(self.py, self.rows.iter().map(of)).into_any(),
        };
        self.with(Ok(field))
    }

    fn with(mut self, field: PyResult<Any<'py>>) -> Self {
        match (&mut self.fields, field) {
            (Ok(fields), Ok(field)) => fields.push(field),
            (_, Err(error)) => self.fields = Err(error),
            (Err(_), Ok(_)) => {}
        }
        self
    }
}

fn snake_case(variant: &impl Debug) -> String {
    let mut words = String::with_capacity(24);
    for letter in format!("{variant:?}").chars() {
        if letter.is_ascii_uppercase() && !words.is_empty() {
            words.push('_');
        }
        words.push(letter.to_ascii_lowercase());
    }
    words
}

pub fn point_array<'py>(py: Python<'py>, points: &[Point]) -> PyResult<Any<'py>> {
    Rows::all(py, points).point(|&point| point).only()
}

pub fn triangle_array<'py>(py: Python<'py>, triangles: &[[u32; 3]]) -> PyResult<Any<'py>> {
    Rows::all(py, triangles).vector(|corners| corners.map(i64::from)).only()
}

/// Flattens the answers, and pairs each with the number of the input that gave it.
pub fn numbered<T>(answers: Vec<Vec<T>>) -> Vec<(usize, T)> {
    let of_input = |(row, found): (usize, Vec<T>)| found.into_iter().map(move |it| (row, it));
    answers.into_iter().enumerate().flat_map(of_input).collect()
}
