//! Point clouds as models.

use std::sync::OnceLock;

use super::{Hierarchy, LeafHulls, Leaves, Model, ModelOptions, Shape, check_sizes};
use crate::geom::{BoxTree, Point};
use crate::mesh::{Mesh, MeshError};

impl Model {
    /// A point cloud, as a solid ball of this `radius` about each of the `points`. A face's number is that of its point.
    ///
    /// ```
    /// use hullwright::{Model, Point, Query};
    ///
    /// let cloud = Model::points(&[Point::new(3.0, 0.0, 0.0), Point::new(0.0, 2.0, 0.0)], 0.25)?;
    /// let nearest = Query::new().distance(&cloud, &Model::sphere(1.0)?);
    /// assert_eq!((nearest.distance, nearest.face_a.index()), (0.75, 1));
    /// # Ok::<(), hullwright::MeshError>(())
    /// ```
    pub fn points(points: &[Point], radius: f64) -> Result<Self, MeshError> {
        check_sizes(&[radius])?;
        let mesh = Mesh::of_points(points)?;
        Ok(Self {
            shape: Shape::Points { radius },
            options: ModelOptions::default().with_leaves(Leaves::Triangles),
            is_over_pieces: false,
            pieces: OnceLock::new(),
            erosion: OnceLock::new(),
            last_shaved: Default::default(),
            without_holes: OnceLock::new(),
            filled: OnceLock::new(),
            tree: Hierarchy::of_points(mesh.positions(), mesh.bounds()),
            hull: None,
            leaves: LeafHulls::default(),
            largest_coordinate: mesh.bounds().largest_coordinate() + radius,
            // Every point is an island, so the hierarchy itself serves to find them.
            islands: Vec::new(),
            island_tree: BoxTree::new([]),
            mesh,
        })
    }
}
