//! Convex surface decomposition, exact proximity queries between non-convex meshes, and randomized
//! experiments on both.
//!
//! ```
//! use hullwright::{Mesh, Model, Pose, Query};
//!
//! let cup = Model::new(&Mesh::built_in("cup").unwrap());
//! let spoon = Model::new(&Mesh::load("models/spoon.obj")?);
//!
//! let mut query = Query::new();
//! let nearest = query.distance(&cup, spoon.at(Pose::translation(0.0, 0.0, 1.5)));
//! println!("{} apart, at {} and {}", nearest.distance, nearest.point_a, nearest.point_b);
//! assert!(query.intersects(&cup, spoon.at(Pose::translation(0.0, 0.0, 0.5))));
//! # Ok::<(), hullwright::FileError>(())
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | Read or make a mesh, and see its defects | [`Mesh`] |
//! | Cut it into convex patches | [`Surface`], [`decompose`], [`Algorithm`], [`validate`] |
//! | Try a heuristic of your own | [`Strategy`], [`trials`] |
//! | Ask for distances, intersections or contacts | [`Model`], [`Query`], [`batch`] |
//! | Find when moving models first meet | [`Query::first_contact`], [`Moving`] |
//! | Follow many moving bodies | [`Scene`], [`Orthtree`] |
//! | Cover a solid with a few hulls for a simulator | [`approximate`], [`certify_hulls`] |
//! | Check a robot's poses and paths | [`Robot`], [`RobotQuery`] |
//! | Segment an image, a mesh or any graph | [`PartitionTree`] |
//! | Cut a solid into convex cells, or combine solids | [`SolidCells`], [`Bsp`] |
//! | Mesh a height map within an error | [`terrain`], [`Grid`] |
//! | Compress a map of classes, or make walls of one | [`RegionQuadtree`], [`ClassMap`] |
//! | Cull what cannot be seen in a level | [`Bsp::portals`], [`VisibleSets`] |
//!
//! A decomposition changes a query's speed, never a distance or a verdict. The same seed gives the
//! same result, whatever the number of threads.
//!
//! # Cargo features
//!
//! All are on by default. With none, the library makes meshes from arrays and has every
//! decomposition, query, scene and solid.
//!
//! | Feature | Adds |
//! |---|---|
//! | `files` | Reading meshes, the built-in models, piece and scene files, and the exporters |
//! | `parry` | Conversions to and from the shapes of `parry3d-f64` |
//! | `experiments` | Trials, statistics, experiment files and reports; needs the two above |
//! | `cli` | The `hullwright` command; needs all the others |

// Inner helpers serve the layers above them. The full build still finds what is truly unused.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports, unused_macros))]

#[cfg(feature = "cli")]
mod cli;
mod cover;
mod digits;
#[cfg(feature = "experiments")]
mod experiment;
mod geom;
#[cfg(feature = "files")]
mod io;
mod maps;
mod mesh;
mod model;
mod options;
#[cfg(feature = "parry")]
mod parry;
mod patches;
mod query;
mod random;
#[cfg(feature = "experiments")]
mod report;
mod robot;
mod scene;
mod segment;
mod shapes;
mod solid;
#[cfg(feature = "experiments")]
mod stats;
mod suggest;
#[cfg(feature = "experiments")]
mod view;
mod visibility;
mod workers;

pub use nalgebra;
#[cfg(feature = "parry")]
pub use parry3d_f64;

#[doc(hidden)]
#[cfg(feature = "cli")]
pub use cli::{command_line, command_line_with};
pub use cover::{
    ApproximateError, ApproximateOptions, Approximation, ErrorLimit, HullCertificate, Simulator,
    approximate, certify_hulls, certify_hulls_within,
};
#[cfg(feature = "files")]
pub use cover::{BadMass, BodyOptions, LostCells, MassWarning, RigidBody};
#[cfg(feature = "experiments")]
pub use experiment::{
    BadKey, KeyValue, Study, StudyBuilder, StudyError, StudyResults, Trial, trials,
};
#[doc(hidden)]
#[cfg(feature = "experiments")]
pub use experiment::{Shard, Variant};
pub use geom::ConvexSolid;
pub use geom::hull::ConvexHull;
pub use geom::tolerance::DEFAULT_TOLERANCE;
pub use geom::{BadBounds, BadPose, Bounds, Point, Pose, Vector, pose_from_numbers};
#[cfg(feature = "files")]
pub use io::exports::save_hulls;
#[cfg(feature = "files")]
pub use io::robots::{CoveredMesh, JointColumn, RobotOptions, UpAxis, approximate_urdf};
#[cfg(feature = "files")]
pub use io::tables::columns::{BadColumns, find_columns, find_pose_columns};
#[cfg(feature = "files")]
pub use io::tables::poses::load_poses;
#[cfg(feature = "files")]
pub use io::{
    FileError, FileErrorKind, HeightMap, Image, MeshFormat, load_hulls, save_page, sparing,
};
pub use maps::{
    BadGrid, BadPurity, CellError, Class, ClassMap, Grid, Rectangle, RegionQuadtree, Terrain,
    TerrainError, TerrainOptions, WallBox, terrain,
};
pub use mesh::{
    Defect, DefectKind, FaceId, Inspection, Mesh, MeshError, MeshOptions, MeshWarning, Shell,
    ShellKind,
};
pub use model::{Leaves, Model, ModelOptions, Posed, SplitRule};
#[cfg(feature = "files")]
pub use patches::Parts;
pub use patches::{
    Algorithm, Cutoff, DecomposeError, Decomposer, Decomposition, EdgeKind, Fault, Growth, Patch,
    Plan, Rule, Strategy, Surface, decompose, validate,
};
pub use query::{
    Coherence, Contact, Depth, DepthOptions, Feature, FirstContact, Fit, InstructionSet, MotionHit,
    MotionOptions, Moving, PointProximity, Proximity, Query, QueryOptions, Relation, SurfaceHit,
    Work, batch, batch_distance, batch_intersects,
};
pub use random::{DEFAULT_SEED, Random};
#[cfg(feature = "experiments")]
pub use report::{FinishedExperiment, run_experiment};
pub use robot::{
    BadJoints, Breach, Clearance, Joint, JointKind, JointVariable, Link, LinkRole, LinkShape,
    Mimic, PairClass, PairSample, PathVerdict, Quantity, Robot, RobotError, RobotQuery,
    RobotWarning,
};
pub use scene::{
    BodyId, ItemId, Octree, Orthtree, PairFit, Playback, Quadtree, Scene, SceneError, SceneWarning,
    TreeOptions, UnknownBody,
};
pub use segment::{GraphError, PartitionTree, RegionId};
pub use solid::{
    Bsp, BspOptions, CellOptions, Impact, Location, Operation, SolidCells, SolidError, Span,
    Splitter, Transition,
};
#[cfg(feature = "experiments")]
pub use stats::Estimate;
#[cfg(feature = "experiments")]
pub use view::{View, ViewError};
pub use visibility::{Portal, Survey, VisibilityOptions, VisibleSets};
pub use workers::Workers;

#[cfg(all(doctest, feature = "cli"))]
#[doc = include_str!("../docs/tutorial.md")]
struct Tutorial;

#[cfg(all(doctest, feature = "cli"))]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(all(doctest, feature = "cli"))]
#[doc = include_str!("../docs/library.md")]
struct LibraryGuide;

#[cfg(all(doctest, feature = "cli"))]
#[doc = include_str!("../docs/motion.md")]
struct MotionGuide;

#[cfg(all(doctest, feature = "cli"))]
#[doc = include_str!("../docs/hulls.md")]
struct HullsGuide;

#[cfg(all(doctest, feature = "cli"))]
#[doc = include_str!("../docs/robots.md")]
struct RobotGuide;
