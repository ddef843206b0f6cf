//! Polygons before they are a mesh.

use std::collections::HashMap;

use nalgebra::Matrix4;

use super::rounding::Rounding;
use super::{Groups, MAX_ELEMENTS, Mesh, MeshError, MeshOptions, MeshWarning};
use crate::geom::tolerance::{MAX_COORDINATE, MIN_COORDINATE};
use crate::geom::{Point, polygon};

/// Positions and polygons as a file gives them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Soup {
    pub positions: Vec<Point>,

    corners: Vec<u32>,
    /// Where each polygon ends in `corners`.
    ends: Vec<usize>,
    /// Whether the mesh lists its vertices as the polygons first use them, and not as here.
    pub numbers_by_first_use: bool,
    /// The first polygon of each object that the file sets apart.
    object_starts: Vec<usize>,
    warnings: Vec<MeshWarning>,
    /// The line of the first polygon that was skipped.
    skipped_line: Option<usize>,
    /// The names that the file gives to its parts, each with the first polygon that it stands for.
    pub part_starts: Vec<(String, usize)>,
    /// The share by which the positions are known to be rounded, even if their digits do not show it.
    pub known_rounding: f64,
    /// The step that the positions were rounded to before they were placed, which their digits no longer show.
    pub known_step: f64,
    /// How far the polygons may be from the curved faces that they were cut from.
    pub deflection: f64,
    /// Whether each of `part_starts` is a part of its own, whatever its name.
    pub has_whole_parts: bool,
}

impl Soup {
    pub fn add_polygon(&mut self, corners: impl IntoIterator<Item = u32>) {
        self.corners.extend(corners);
        self.ends.push(self.corners.len());
    }

    /// Stands in for a polygon of under three corners, so that the later ones keep their numbers.
    pub fn skip_polygon(&mut self, line: Option<usize>) {
        self.add_polygon([]);
        self.skipped_line = self.skipped_line.or(line);
    }

    /// The polygons from here on are an object of their own.
    pub fn begin_object(&mut self) {
        self.object_starts.push(self.polygon_count());
    }

    /// The corners of each object. Unless the file sets several apart, they are the sets of polygons
    /// that share vertices, or that share positions if none shares a vertex.
    pub fn objects(mut self, scale: f64) -> Result<Vec<Vec<Point>>, MeshError> {
        self.check_damage(&MeshOptions::default())?;
        self.check_and_scale(scale)?;
        let (count, vertices) = (self.polygon_count(), self.positions.len());
        self.object_starts.retain(|&start| (1..count).contains(&start));
        let (mut objects, mut first_users) = (Groups::new(count), HashMap::new());
        for (corners, polygon) in self.polygons().zip(0u32..) {
            if self.object_starts.is_empty() {
                for &vertex in corners {
                    let place = self.positions[vertex as usize].coords.map(f64::to_bits);
                    let key = (place, Some(vertex).filter(|_| self.corners.len() > vertices));
                    objects.join(polygon, *first_users.entry(key).or_insert(polygon));
                }
            } else if self.object_starts.binary_search(&(polygon as usize)).is_err() {
                objects.join(polygon, polygon.saturating_sub(1));
            }
        }
        let polygons: Vec<&[u32]> = self.polygons().collect();
        let points = |own: Vec<u32>| {
            own.iter()
                .flat_map(|&polygon| polygons[polygon as usize])
                .map(|&vertex| self.positions[vertex as usize])
                .collect::<Vec<_>>()
        };
        let all: Vec<_> = objects
            .gather(0..count as u32)
            .into_iter()
            .map(points)
            .filter(|points| !points.is_empty())
            .collect();
        if all.is_empty() { Err(MeshError::Empty) } else { Ok(all) }
    }

    pub fn warn(&mut self, warning: MeshWarning) {
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    pub(super) fn check_damage(&self, options: &MeshOptions) -> Result<(), MeshError> {
        let damage = self.warnings.iter().find(|it| it.is_damage() && !options.allow_damage);
        damage.map_or(Ok(()), |damage| Err(MeshError::Damaged(damage.clone())))
    }

    /// Adds the faces of a mesh, moved to a pose.
    pub(crate) fn add_mesh(
        &mut self,
        (positions, triangles): (&[Point], &[[u32; 3]]),
        pose: &crate::geom::Pose,
    ) {
        let offset = self.positions.len() as u32;
        self.positions.extend(positions.iter().map(|p| pose * p));
        triangles.iter().for_each(|corners| self.add_polygon(corners.map(|it| it + offset)));
    }

    /// Adds the polygons of `shape`, moved by an affine map. They still face outward if that mirrors them.
    pub fn add_placed(&mut self, shape: &Self, place: &Matrix4<f64>) {
        let (first, added_from) = (self.positions.len() as u32, self.polygon_count());
        self.positions.extend(
            shape.positions.iter().map(|p| Point::from((place * p.to_homogeneous()).xyz())),
        );
        shape.polygons().for_each(|ring| self.add_polygon(ring.iter().map(|at| first + at)));
        if place.fixed_view::<3, 3>(0, 0).determinant() < 0.0 {
            self.reverse_from(added_from);
        }
    }

    /// The polygons from here on are a part of their own, even if an earlier one has this `name`.
    pub fn begin_part(&mut self, name: String) {
        self.begin_object();
        self.part_starts.push((name, self.polygon_count()));
        self.has_whole_parts = true;
    }

    /// The step that the digits of the positions show them to be rounded to.
    pub fn digit_step(&self) -> f64 {
        Rounding::of(&self.positions, 1.0).step
    }

    /// Refuses a mesh that is too large. A reader calls this as soon as it knows the counts.
    pub fn check_counts(vertices: usize, triangles: usize) -> Result<(), MeshError> {
        match vertices.max(triangles) {
            count if count > MAX_ELEMENTS => Err(MeshError::TooLarge { count }),
            _ => Ok(()),
        }
    }

    pub(crate) fn warnings(&self) -> Vec<MeshWarning> {
        let mut short = self.polygons().enumerate().filter(|(_, corners)| corners.len() < 3);
        let skipped = short.next().map(|(first, _)| MeshWarning::SkippedPolygons {
            count: 1 + short.count(),
            first,
            line: self.skipped_line,
        });
        self.warnings.iter().cloned().chain(skipped).collect()
    }

    /// Adds a polygon with vertices of its own.
    pub fn add_points(&mut self, corners: impl IntoIterator<Item = Point>) {
        let first = self.positions.len() as u32;
        self.positions.extend(corners);
        self.add_polygon(first..self.positions.len() as u32);
    }

    pub fn add_strip(&mut self, corners: &[u32]) {
        for (i, w) in corners.windows(3).enumerate() {
            self.add_polygon([w[i % 2], w[1 - i % 2], w[2]]);
        }
    }

    pub fn add_fan(&mut self, corners: &[u32]) {
        corners.windows(2).skip(1).for_each(|w| self.add_polygon([corners[0], w[0], w[1]]));
    }

    pub fn into_mesh(self) -> Result<Mesh, MeshError> {
        Mesh::from_soup(self, &MeshOptions::default())
    }

    pub fn polygon_count(&self) -> usize {
        self.ends.len()
    }

    /// Winds the polygons from number `first` on the other way.
    pub fn reverse_from(&mut self, first: usize) {
        for polygon in first..self.ends.len() {
            let start = polygon.checked_sub(1).map_or(0, |before| self.ends[before]);
            self.corners[start..self.ends[polygon]].reverse();
        }
    }

    /// Keeps only the first `count` polygons.
    pub fn truncate(&mut self, count: usize) {
        self.ends.truncate(count);
        self.corners.truncate(self.ends.last().copied().unwrap_or(0));
    }

    pub fn last_polygon(&self) -> Option<&[u32]> {
        Some(self.polygon(self.polygon_count().checked_sub(1)?))
    }

    pub fn polygon(&self, number: usize) -> &[u32] {
        &self.corners
            [number.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[number]]
    }

    pub fn polygons(&self) -> impl Iterator<Item = &[u32]> {
        let starts = std::iter::once(0).chain(self.ends.iter().copied());
        starts.zip(&self.ends).map(|(start, &end)| &self.corners[start..end])
    }

    /// The vertices that `triangles` use, in the order that the mesh will have them.
    pub(super) fn used_vertices(&self, triangles: &[[u32; 3]]) -> Vec<u32> {
        let mut is_waiting = vec![false; self.positions.len()];
        triangles.as_flattened().iter().for_each(|&vertex| is_waiting[vertex as usize] = true);
        let take = |&vertex: &u32| std::mem::take(&mut is_waiting[vertex as usize]);
        match self.numbers_by_first_use {
            true => self.corners.iter().copied().filter(take).collect(),
            false => (0..self.positions.len() as u32).filter(take).collect(),
        }
    }

    /// The triangles, and the polygon that each came from.
    pub(super) fn triangulate(&self) -> (Vec<[u32; 3]>, Vec<u32>) {
        let (mut triangles, mut sources) = (Vec::new(), Vec::new());
        for (corners, source) in self.polygons().zip(0..) {
            match *corners {
                [] | [_] | [_, _] => {}
                [a, b, c] => triangles.push([a, b, c]),
                _ => {
                    let ring: Vec<_> =
                        corners.iter().map(|&v| self.positions[v as usize]).collect();
                    triangles
                        .extend(polygon::triangulate(&ring).iter().map(|t| t.map(|i| corners[i])));
                }
            }
            sources.resize(triangles.len(), source);
        }
        (triangles, sources)
    }

    /// Checks every vertex that a polygon uses, and scales them all.
    pub(super) fn check_and_scale(&mut self, scale: f64) -> Result<(), MeshError> {
        let count = self.positions.len();
        let faces: usize = self.polygons().map(|corners| corners.len().saturating_sub(2)).sum();
        Self::check_counts(count, faces)?;
        for position in &mut self.positions {
            position
                .apply(|x| *x = if (*x * scale).abs() < MIN_COORDINATE { 0.0 } else { *x * scale });
        }
        for (face, corners) in self.polygons().enumerate() {
            for vertex in corners.iter().map(|&v| v as usize) {
                let missing = MeshError::VertexOutOfRange { face, vertex, count };
                let position = self.positions.get(vertex).ok_or(missing)?;
                if let Some(&value) =
                    position.iter().find(|x| x.is_nan() || x.abs() > MAX_COORDINATE)
                {
                    return Err(MeshError::BadCoordinate { vertex, value });
                }
            }
        }
        Ok(())
    }
}
