//! Arguments whose columns have names, and arguments with masked values. NumPy would silently
//! drop both the names and the mask.

use hullwright::front::{BadColumns, find_columns};
use numpy::PyUntypedArray;
use numpy::prelude::*;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyInt, PyList, PyString, PyTuple};

use crate::errors::invalid;

type Any<'py> = Bound<'py, PyAny>;

/// No argument has more axes than this, so lists that are nested deeper are refused for their shape.
const MOST_AXES: usize = 3;

/// A function that takes a header, and gives the places of the columns to read.
type Picker<'a> = &'a dyn Fn(&[&str]) -> Result<Vec<usize>, BadColumns>;

fn is_number(given: &Any<'_>) -> bool {
    given.is_instance_of::<PyFloat>() || given.is_instance_of::<PyInt>()
}

fn is_list(given: &Any<'_>) -> bool {
    given.is_instance_of::<PyList>() || given.is_exact_instance_of::<PyTuple>()
}

/// Refuses a masked array that hides any value, also as an item of a list.
#[pyfunction]
pub fn refuse_masked(name: &str, given: &Any<'_>) -> PyResult<()> {
    match hides_values(given, MOST_AXES)? {
        true => {
            Err(invalid(format!("{name} has masked values; fill them, or leave their rows out")))
        }
        false => Ok(()),
    }
}

fn hides_values(given: &Any<'_>, axes: usize) -> PyResult<bool> {
    if given.is_exact_instance_of::<PyUntypedArray>() || is_number(given) {
        return Ok(false);
    } else if given.is_instance_of::<PyUntypedArray>() {
        return given.py().import("numpy.ma")?.call_method1("is_masked", (given,))?.is_truthy();
    } else if axes > 0 && (given.is_instance_of::<PyList>() || given.is_instance_of::<PyTuple>()) {
        for item in given.try_iter()? {
            if hides_values(&item?, axes - 1)? {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// Finds the labels of a table's columns or of a row's cells. They count only if one is text, because
/// a DataFrame that was made from a plain array merely numbers its columns.
fn labels<'py>(given: &Any<'py>) -> PyResult<Option<Vec<Any<'py>>>> {
    let py = given.py();
    let is_plain_array = given.cast::<PyUntypedArray>().is_ok_and(|it| !it.dtype().has_fields());
    if is_plain_array || is_number(given) || is_list(given) {
        return Ok(None);
    }
    let attribute = |name| given.getattr(name).ok();
    // The labels are sought as in a dict or pandas, a named tuple, Arrow, Polars and a structured array.
    let listed = (given.call_method0(intern!(py, "keys")).ok())
        .or_else(|| ["_fields", "column_names", "columns"].into_iter().find_map(attribute))
        .or_else(|| attribute("dtype")?.getattr("names").ok().filter(|names| !names.is_none()));
    let Some(listed) = listed else { return Ok(None) };
    let labels = listed.try_iter()?.collect::<PyResult<Vec<_>>>()?;
    // A header of several levels has a tuple of names for each column.
    Ok(Some(labels)
        .filter(|all| all.iter().any(|it| it.is_instance_of::<PyString>() || is_list(it))))
}

/// Returns the columns that `pick` chooses, if `given` has named columns or is a list of named rows.
/// Anything else is returned as it is.
pub fn picked<'py>(name: &str, given: &Any<'py>, pick: Picker<'_>) -> PyResult<Any<'py>> {
    if !is_list(given) {
        return picked_from_table(name, given, pick);
    } else if given.get_item(0).is_ok_and(|first| is_number(&first)) {
        return Ok(given.clone());
    }
    let rows = given.try_iter()?.map(|row| picked_from_table(name, &row?, pick));
    Ok(PyList::new(given.py(), rows.collect::<PyResult<Vec<_>>>()?)?.into_any())
}

fn picked_from_table<'py>(name: &str, given: &Any<'py>, pick: Picker<'_>) -> PyResult<Any<'py>> {
    let Some(labels) = labels(given)? else { return Ok(given.clone()) };
    let header: Vec<String> = labels.iter().map(ToString::to_string).collect();
    let places = pick(&Vec::from_iter(header.iter().map(String::as_str))).map_err(|error| {
        invalid(format!("{name} has named columns, but {error}; a plain array is read by position"))
    })?;
    let column = |at: usize| {
        let is_named_tuple = given.is_instance_of::<PyTuple>();
        let column =
            if is_named_tuple { given.get_item(at)? } else { given.get_item(&labels[at])? };
        refuse_masked(name, &column).map(|()| column)
    };
    let columns = places.into_iter().map(column).collect::<PyResult<Vec<_>>>()?;
    given.py().import("numpy")?.call_method1("stack", (columns, -1))
}

/// Returns the columns with these `names`, if `given` has named columns.
pub fn by_names<'py, 'a>(
    name: &str,
    given: &Any<'py>,
    names: impl Iterator<Item = &'a str>,
) -> PyResult<Any<'py>> {
    // A plain array, which is the usual argument, does not pay for the list of names.
    let names = std::cell::LazyCell::new(|| names.collect::<Vec<_>>());
    picked(name, given, &|header| find_columns(header, &names))
}

/// Returns the columns of the first of `layouts` that `given` has, if it has named columns.
#[pyfunction]
pub fn named_columns<'py>(
    name: &str,
    given: &Any<'py>,
    layouts: Vec<Vec<String>>,
) -> PyResult<Any<'py>> {
    picked(name, given, &|header| {
        let find = |names: &Vec<String>| {
            find_columns(header, &Vec::from_iter(names.iter().map(String::as_str)))
        };
        layouts
            .iter()
            .map(find)
            .reduce(|first, next| first.or_else(|error| next.or(Err(error))))
            .unwrap_or(Ok(Vec::new()))
    })
}
