//! Meshes of what a sensor gives: points and voxels.

use std::sync::{Arc, OnceLock};

use super::rounding::Rounding;
use super::{EdgeLink, Mesh, MeshData, MeshError, MeshInput, Solid, Soup};
use crate::geom::tolerance::MAX_COORDINATE;
use crate::geom::{Bounds, Point, Vector};

impl Mesh {
    /// The surface of the voxels that are `occupied`, in a grid with these `counts` along x, y and z. The flag of the
    /// voxel (i, j, k) is at `(i * counts[1] + j) * counts[2] + k`, as in a NumPy array. That voxel runs from
    /// `origin + cell * (i, j, k)` to one `cell` further along each axis.
    ///
    /// # Panics
    ///
    /// Panics unless there is a flag for each voxel.
    pub fn from_voxels(
        occupied: &[bool],
        counts: [usize; 3],
        cell: Vector,
        origin: Point,
    ) -> Result<Self, MeshError> {
        assert_eq!(occupied.len(), counts.iter().product::<usize>(), "each voxel needs a flag");
        if let Some(&side) = cell.iter().find(|&&side| !(side > 0.0 && side <= MAX_COORDINATE)) {
            return Err(MeshError::BadScale(side));
        }
        occupied.contains(&true).then_some(()).ok_or(MeshError::NoPoints)?;
        let (strides, mut soup) = ([counts[1] * counts[2], counts[2], 1], Soup::default());
        for voxel in (0..occupied.len()).filter(|&it| occupied[it]) {
            let place = [0, 1, 2].map(|k| voxel / strides[k] % counts[k]);
            for (axis, side) in (0..3).flat_map(|axis| [(axis, 0), (axis, 1)]) {
                let is_outermost = place[axis] == side * (counts[axis] - 1);
                if is_outermost || !occupied[voxel + 2 * side * strides[axis] - strides[axis]] {
                    // The face on the low side is wound the other way.
                    let [u, v] = [(axis + 2 - side) % 3, (axis + 1 + side) % 3];
                    soup.add_points([[0, 0], [1, 0], [1, 1], [0, 1]].map(|[along_u, along_v]| {
                        let mut corner = place;
                        (corner[axis], corner[u], corner[v]) =
                            (place[axis] + side, place[u] + along_u, place[v] + along_v);
                        origin + cell.component_mul(&Vector::from(corner.map(|it| it as f64)))
                    }));
                }
            }
            Soup::check_counts(soup.positions.len(), 0)?;
        }
        soup.into_mesh()
    }

    /// A mesh in which each face is one of `points`. Nothing is welded, and nothing is solid.
    pub(crate) fn of_points(points: &[Point]) -> Result<Self, MeshError> {
        Soup::check_counts(points.len(), 0)?;
        points.first().ok_or(MeshError::NoPoints)?;
        let mut coordinates =
            points.iter().enumerate().flat_map(|(vertex, p)| p.iter().map(move |&x| (vertex, x)));
        if let Some((vertex, value)) =
            coordinates.find(|(_, x)| x.is_nan() || x.abs() > MAX_COORDINATE)
        {
            return Err(MeshError::BadCoordinate { vertex, value });
        }
        let numbers = || 0..points.len() as u32;
        let welded = MeshInput {
            positions: points.into(),
            triangles: numbers().map(|it| [it; 3]).collect(),
            sources: numbers().collect(),
            vertex_map: numbers().collect(),
            moved_vertices: 0,
            rounding: Rounding::of(&[], 1.0),
            seam_width: 0.0,
            warnings: Vec::new(),
        };
        Ok(Self(Arc::new(MeshData {
            welded,
            flipped: vec![false; points.len()],
            links: vec![[EdgeLink::BOUNDARY; 3]; points.len()],
            solid: Solid::none(points.len()),
            bounds: Bounds::around(points.iter().copied()),
            mass: OnceLock::new(),
        })))
    }
}
