//! Plumbing that the command line and the Python bindings share. It is no part of the library's
//! interface, and may change in any release.

// Numbers, rows and tables, as they are printed.
pub use crate::digits::{bound_rounded_up, bound_with_share, significant};
pub use crate::io::tables::records::{Row, name_cell, plain, row, to_csv};
pub use crate::io::tables::row_format::RowFormat;
pub use crate::report::sheet::Sheet;
pub use crate::report::time_tables::timed_sheet;

// What a user types, and the names of files.
pub use crate::io::error::{Problem, Remedy};
pub use crate::io::meshes::clouds::cloud;
pub use crate::io::meshes::is_part_of_a_mesh;
pub use crate::io::meshes::primitives::{numbers, primitive};
pub use crate::io::names::{has_extension, is_folder, is_table, stem};
pub use crate::io::spheres::{holds_spheres, is_robot_file};
pub use crate::io::tables::columns::{BadColumns, find_columns, find_pose_columns};
pub use crate::io::tables::scenes::rows::composed;
pub use crate::maps::quadtree::check_purity;

// Tables that are read as a stream, or with their own labels.
pub use crate::io::points::{read_points_of, read_rays};
pub use crate::io::robots::lone_link;
pub use crate::io::robots::tables::JointTable;
pub use crate::io::tables::boxes::{BoxFile, read_points};
pub use crate::io::tables::pieces::read_labels;
pub use crate::io::tables::poses::{Case, PoseFile, between_poses};

// Outputs that are opened before the work, and may be stdout.
pub use crate::io::exports::file::{ExportFile, ExportFormat};
pub use crate::io::exports::hull_file::HullFile;
pub use crate::io::meshes::obj::obj_records;
pub use crate::io::meshes::write::MeshWriter;
pub use crate::io::npy::FieldFile;
pub use crate::io::spheres::SphereFile;
pub use crate::io::tables::pieces::write as write_pieces;
#[cfg(all(unix, feature = "cli"))]
pub use crate::io::writing::draft::abandon_all as abandon_drafts;
pub use crate::io::writing::ledger::start as start_ledger;
pub use crate::io::writing::{Staged, save_page};

// The parts of the `view`, `segment` and `time` commands.
pub use crate::experiment::baseline::time_parry;
pub use crate::experiment::piece_counts::solid_name;
pub use crate::experiment::timing::{QueryKind, TimeRow, TimedQuery, robot_times, timed};
pub use crate::experiment::variant::Variant;
pub use crate::experiment::workload::Workload;
pub use crate::view::layers::{save_image_layers, save_mesh_layers};
pub use crate::view::level::level_page;
pub use crate::view::player::Player;
pub use crate::view::viewer::Viewer;

// What earlier releases stored.
pub use crate::cover::stored::FirstApproximation;
