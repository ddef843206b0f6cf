//! The command line, compiled outside the library, where it can reach only what is public.
//!
//! Compiling it is the whole check, so `.ci/run` gives it to clippy, and `cargo test` leaves it out.

#![allow(dead_code)]

#[path = "../src/cli/mod.rs"]
mod cli;

use hullwright::*;
