//! `hullwright._native`: it turns arrays into the library's types, calls it, and turns the answers back.
//!
//! The classes and functions that users see are the Python in `../hullwright`. A result goes there as
//! a tuple, in the order of the fields of its class. Warnings go there as sentences.

mod bodies;
mod bsp;
mod columns;
mod errors;
mod inputs;
mod maps;
mod mesh;
mod model;
mod options;
mod partition;
mod patches;
mod points;
mod queries;
mod robot;
mod rows;
mod scene;
mod solids;
mod spheres;
mod stored;
mod studies;
mod threads;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;
    use std::io::Write;
    use std::path::PathBuf;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        bodies::{Body, holds_a_body},
        bsp::{Bsp, Operand},
        columns::{named_columns, refuse_masked},
        inputs::{load_points, load_poses, pose_matrices},
        maps::{HeightMap, load_classes, map_obstacles, mesh_terrain, quadtree},
        mesh::{Mesh, convex_hull},
        model::Model,
        options::{
            BodyOptions, BspOptions, HullOptions, MeshOptions, RobotOptions, TerrainOptions,
            defaults,
        },
        partition::{PartitionTree, load_image},
        patches::{Method, Patches, algorithms},
        points::{PointModel, hausdorff},
        queries::{contacts, depth, distance, first_contact, intersects, within},
        robot::{Robot, approximate_urdf},
        scene::{Playback, Scene, overlapping_boxes},
        solids::{Solids, certify_hulls, load_hulls},
        spheres::{approximate_spheres, approximate_urdf_spheres, certify_spheres},
        studies::study,
    };

    #[pymodule_export]
    const FORMAT: u8 = crate::stored::FORMAT;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pyfunction]
    fn save_page(py: Python<'_>, path: PathBuf, html: &str) -> PyResult<()> {
        py.detach(|| hullwright::front::save_page(path, html)).map_err(crate::errors::file_error)
    }

    #[pyfunction]
    fn command_line(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        let status = py.detach(|| hullwright::command_line(arguments));
        // Rust's runtime would flush at exit, but this process is Python's.
        let _ = std::io::stdout().flush();
        status
    }
}
