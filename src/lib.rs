//! Studies of convex decompositions, collision shapes with a proven error, and exact proximity
//! queries between non-convex meshes.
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
//! The items are grouped in modules. The most used ones are also at the root.
//!
//! | To | Start at | In |
//! |---|---|---|
//! | Read or make a mesh, and see its defects | [`Mesh`] | [`mesh`], [`shapes`], [`geom`] |
//! | Cut it into convex patches | [`Surface`], [`decompose`], [`Algorithm`], [`validate`] | [`patches`] |
//! | Try a heuristic of your own, or run a study | [`Strategy`], [`trials`], [`Study`] | [`experiment`] |
//! | Segment an image, a mesh or any graph | [`PartitionTree`] | [`segment`] |
//! | Cover a solid with a few hulls for a simulator | [`approximate`], [`certify_hulls`] | [`cover`] |
//! | Cut a solid into convex cells, or combine solids | [`SolidCells`], [`Bsp`], [`Operand`] | [`solid`] |
//! | Mesh a height map, or make walls of a map of classes | [`terrain`], [`Grid`], [`RegionQuadtree`], [`ClassMap`] | [`maps`] |
//! | Ask for distances, depths, contacts or times of contact | [`Model`], [`Query`], [`Moving`], [`batch`] | [`model`], [`query`] |
//! | Follow many moving bodies | [`Scene`], [`Orthtree`] | [`scene`] |
//! | Check a robot's poses and paths | [`Robot`], [`RobotQuery`] | [`robot`] |
//! | Cull what cannot be seen in a level | [`Bsp::portals`], [`VisibleSets`] | [`visibility`] |
//! | Read other files, show a result in 3D, or warn your users | [`FileError`], [`View`] | [`io`], [`view`], [`notices`] |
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
pub mod cover;
mod digits;
#[cfg(feature = "experiments")]
pub mod experiment;
#[cfg(feature = "experiments")]
#[doc(hidden)]
pub mod front;
pub mod geom;
#[cfg(feature = "files")]
pub mod io;
pub mod maps;
pub mod mesh;
pub mod model;
pub mod notices;
mod options;
#[cfg(feature = "parry")]
mod parry;
pub mod patches;
pub mod points;
pub mod query;
mod random;
#[cfg(feature = "experiments")]
mod report;
pub mod robot;
pub mod scene;
pub mod segment;
pub mod shapes;
pub mod solid;
#[cfg(feature = "experiments")]
mod stats;
mod suggest;
#[cfg(feature = "experiments")]
pub mod view;
pub mod visibility;
mod workers;

pub use nalgebra;
#[cfg(feature = "parry")]
pub use parry3d_f64;

#[doc(hidden)]
#[cfg(feature = "cli")]
pub use cli::command_line;
pub use cover::{
    ApproximateError, ApproximateOptions, ErrorLimit, RigidBody, approximate, certify_hulls,
};
#[cfg(feature = "experiments")]
pub use experiment::{Study, trials};
pub use geom::{
    BadBounds, Bounds, ConvexHull, DEFAULT_TOLERANCE, Point, Pose, Vector, pose_from_numbers,
};
#[cfg(feature = "files")]
pub use io::{FileError, MeshFormat, approximate_urdf};
pub use maps::{BadGrid, ClassMap, Grid, RegionQuadtree, TerrainOptions, terrain};
pub use mesh::{Mesh, MeshError, MeshOptions};
pub use model::{Model, ModelOptions, Posed};
pub use patches::{
    Algorithm, DecomposeError, Decomposition, Parts, Plan, Strategy, Surface, decompose, validate,
};
pub use points::PointModel;
pub use query::{
    Coherence, DepthOptions, FirstContact, Fit, MotionOptions, Moving, Query, QueryOptions, batch,
    batch_distance, batch_intersects,
};
pub use random::{DEFAULT_SEED, Random};
#[cfg(feature = "experiments")]
pub use report::{FinishedExperiment, run_experiment};
pub use robot::{Joint, JointKind, Link, Robot, RobotQuery};
pub use scene::{Octree, Orthtree, Playback, Quadtree, Scene, SceneError};
pub use segment::{GraphError, PartitionTree};
pub use solid::{Bsp, CellOptions, Location, Operand, Operation, SolidCells, SolidError};
#[cfg(feature = "experiments")]
pub use stats::Estimate;
#[cfg(feature = "experiments")]
pub use view::View;
pub use visibility::{VisibilityOptions, VisibleSets};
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
