//! Independent answers, test meshes, and a way to run the binary.

pub mod brute;
pub mod cubes;
pub mod mutants;
pub mod optimum;
pub mod program;
pub mod shapes;

#[track_caller]
pub fn assert_close(found: f64, expected: f64, within: f64) {
    assert!(
        (found - expected).abs() <= within,
        "{found:e} is not within {within:e} of {expected:e}"
    );
}
