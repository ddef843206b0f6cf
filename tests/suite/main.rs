//! The integration tests, in one binary so that they link once.
//!
//! Those in `shared` need other people's meshes, and run only when asked for.

mod approximate;
mod booleans;
mod cells;
mod collada;
mod commands;
mod convex;
mod cylinders;
mod decompositions;
mod defects;
mod depth_commands;
mod depths;
mod embedding;
mod experiments;
mod extending;
mod formats;
mod gltf_files;
mod images;
mod inertia;
mod map_commands;
mod motion_commands;
mod motions;
mod named_parts;
mod not_numbers;
mod outputs;
mod own_pieces;
mod packages;
mod pages;
mod partitions;
mod queries;
mod regions;
mod released;
mod robot_files;
mod robots;
mod scenes;
mod segment_commands;
mod shared;
mod shells;
mod solids;
mod support;
mod tables;
mod terrain;
mod touching;
mod visibility;
mod visibility_commands;
