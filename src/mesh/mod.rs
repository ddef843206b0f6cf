//! Triangle meshes: welded, oriented, and sorted into solids and surfaces.

mod appearance;
mod bodies;
mod closing;
mod edges;
mod error;
mod face_tree;
mod groups;
mod holes;
mod inspect;
mod mass;
mod nesting;
mod parts;
mod rounding;
mod sampled;
mod seams;
mod shell_search;
mod solid;
mod soup;
mod stored;
mod submesh;
mod warning;
mod weld;

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

pub use appearance::{Appearance, AppearanceWarning, UpAxis};
pub(crate) use appearance::{Corner, Paint};
use closing::Openings;
pub(crate) use edges::EdgeLink;
pub use error::MeshError;
pub(crate) use face_tree::{FaceCluster, FaceTree};
pub(crate) use groups::Groups;
pub use inspect::{Defect, DefectKind, Inspection};
use mass::SolidMass;
pub use parts::Instance;
use rounding::Rounding;
pub(crate) use solid::Solid;
pub use solid::{Shell, ShellKind};
pub(crate) use soup::Soup;
pub(crate) use submesh::{Material, Submesh, Texture};
pub use warning::MeshWarning;

use crate::geom::tolerance::{DEFAULT_TOLERANCE, MIN_DIAGONAL};
use crate::geom::{Bounds, BoxTree, Point, Pose, Rigid, Triangle, polygon, triangle};
use crate::options::setters;
use crate::workers::checkpoint;

/// The most triangles, and the most vertices, that a mesh may have.
pub(crate) const MAX_ELEMENTS: usize = 100_000_000;

/// The angles, in radians, at which the facets of a curved face meet. Flat faces bend by less, from rounding.
pub(crate) const FACET_BENDS: Range<f64> = 1e-6..0.5;

/// A triangle of a mesh, numbered from 0 in the order of the input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
pub struct FaceId(pub u32);

impl FaceId {
    /// Its place in per-face arrays.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl fmt::Display for FaceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// How a mesh is made from its input.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct MeshOptions {
    /// Multiplies every coordinate. The default is 1.
    pub scale: f64,
    /// Joins vertices at most this far apart, after scaling. The default, 0, joins equal ones.
    pub weld: f64,
    /// Takes the faces that are left in a damaged file, with a warning. By default it is an error.
    pub allow_damage: bool,
    /// How far the triangles of a STEP file may be from its curved faces, after scaling. By default that is 0.01 mm, or
    /// more with a warning if the file cannot be cut so finely.
    pub deflection: Option<f64>,
}

setters!(MeshOptions { with_scale => scale: f64, with_weld => weld: f64, with_allow_damage => allow_damage: bool, with_deflection => deflection: Option<f64> });

impl Default for MeshOptions {
    fn default() -> Self {
        Self { scale: 1.0, weld: 0.0, allow_damage: false, deflection: None }
    }
}

/// An immutable triangle mesh. Any triangle soup is accepted, and cloning is cheap.
///
/// Making one joins equal positions and winds each shell to face out of its material. Faces keep
/// the numbers that they had in the input, whatever is wrong with them. A shell with small holes
/// or cracks is solid, and a wide-open one is a thin wall unless it is [`filled`](Self::filled).
#[derive(Clone, Debug)]
pub struct Mesh(Arc<MeshData>);

/// A mesh once it is welded, from which all else is worked out. Pickles store these fields in order.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
struct MeshInput {
    #[serde(with = "crate::geom::stored")]
    positions: Vec<Point>,
    triangles: Vec<[u32; 3]>,
    sources: Vec<u32>,
    vertex_map: Vec<u32>,
    moved_vertices: usize,
    rounding: Rounding,
    /// The width of crack that the file's rounding can cause.
    seam_width: f64,
    warnings: Vec<MeshWarning>,
}

#[derive(Debug)]
struct MeshData {
    /// Its triangles are wound to look out of their material.
    welded: MeshInput,
    /// Which faces are wound the other way in the input.
    flipped: Vec<bool>,
    links: Vec<[EdgeLink; 3]>,
    solid: Solid,
    bounds: Bounds,
    mass: OnceLock<SolidMass>,
}

impl Mesh {
    /// A mesh of `triangles`, whose corners index `positions`.
    ///
    /// ```
    /// use hullwright::{Mesh, Point};
    ///
    /// let corners = [[0., 0., 0.], [1., 0., 0.], [0., 1., 0.], [0., 0., 1.]].map(Point::from);
    /// let mesh = Mesh::new(&corners, &[[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]])?;
    /// assert!((mesh.volume() - 1.0 / 6.0).abs() < 1e-15);
    /// # Ok::<(), hullwright::MeshError>(())
    /// ```
    pub fn new(positions: &[Point], triangles: &[[u32; 3]]) -> Result<Self, MeshError> {
        Self::from_polygons(positions, triangles, &MeshOptions::default())
    }

    /// A mesh of polygons, which may be concave. One with n corners gives n - 2 faces.
    pub fn from_polygons(
        positions: &[Point],
        polygons: &[impl AsRef<[u32]>],
        options: &MeshOptions,
    ) -> Result<Self, MeshError> {
        let mut soup = Soup::default();
        soup.positions = positions.to_vec();
        polygons.iter().for_each(|corners| soup.add_polygon(corners.as_ref().iter().copied()));
        Self::from_soup(soup, options)
    }

    /// A mesh from flat arrays, as engines keep them: three `f32` or `f64` coordinates for each
    /// vertex, and three indices for each triangle.
    ///
    /// ```
    /// use hullwright::{Mesh, MeshOptions};
    ///
    /// let millimetres: [f32; 9] = [0., 0., 0., 2000., 0., 0., 0., 1000., 0.];
    /// let mesh = Mesh::from_flat(&millimetres, &[0, 1, 2], &MeshOptions::default().with_scale(0.001))?;
    /// assert_eq!(mesh.area(), 1.0);
    /// # Ok::<(), hullwright::MeshError>(())
    /// ```
    pub fn from_flat(
        coordinates: &[impl Copy + Into<f64>],
        indices: &[u32],
        options: &MeshOptions,
    ) -> Result<Self, MeshError> {
        let ((vertices, []), (triangles, [])) =
            (coordinates.as_chunks::<3>(), indices.as_chunks::<3>())
        else {
            return Err(MeshError::NotTriples {
                coordinates: coordinates.len(),
                indices: indices.len(),
            });
        };
        let positions: Vec<Point> = vertices.iter().map(|xyz| xyz.map(Into::into).into()).collect();
        Self::from_polygons(&positions, triangles, options)
    }

    pub(crate) fn from_soup(soup: Soup, options: &MeshOptions) -> Result<Self, MeshError> {
        Self::build(soup, options, 0.0)
    }

    fn build(mut soup: Soup, options: &MeshOptions, least_seam: f64) -> Result<Self, MeshError> {
        if !(options.scale.is_finite() && options.scale > 0.0) {
            return Err(MeshError::BadScale(options.scale));
        }
        if !(options.weld.is_finite() && options.weld >= 0.0) {
            return Err(MeshError::BadWeld(options.weld));
        }
        soup.check_damage(options)?;
        let (mut rounding, deflection) =
            (Rounding::of(&soup.positions, options.scale), soup.deflection * options.scale);
        rounding.step = rounding.step.max(soup.known_step * options.scale);
        soup.check_and_scale(options.scale)?;
        let (mut triangles, sources) = soup.triangulate();
        if triangles.is_empty() {
            return Err(MeshError::Empty);
        }
        let weld::Welded { positions, vertex_map, moved: moved_vertices } =
            weld::weld(&soup, &mut triangles, options.weld);
        let warnings = soup.warnings();
        drop(soup);
        checkpoint();
        let bounds = Bounds::around(positions.iter().copied());
        if bounds.min != bounds.max && bounds.diagonal() < MIN_DIAGONAL {
            return Err(MeshError::TooSmall { diagonal: bounds.diagonal() });
        }
        let seam_width =
            least_seam.max(DEFAULT_TOLERANCE * bounds.diagonal()).max(rounding.noise(&bounds));
        let input = MeshInput {
            positions,
            triangles,
            sources,
            vertex_map,
            moved_vertices,
            rounding,
            seam_width,
            warnings,
        };
        let mesh = Self::judge(input, Openings::Small);
        let is_curved = deflection > 0.0 && mesh.has_gentle_bend();
        Ok(mesh.with_rounding(|rounding| {
            rounding.set_deflection(if is_curved { deflection } else { 0.0 })
        }))
    }

    /// Whether two neighbours meet as the facets of a curved face do. A part with none is exact.
    fn has_gentle_bend(&self) -> bool {
        let normal = |face: FaceId| polygon::area_vector(&self.corners(face));
        let neighbours = |face: FaceId| self.links(face).into_iter().filter_map(|link| link.face());
        self.faces().any(|face| {
            neighbours(face).any(|it| FACET_BENDS.contains(&normal(face).angle(&normal(it))))
        })
    }

    /// Finds the solid of `input`, with such `openings` spanned.
    fn judge(mut input: MeshInput, openings: Openings) -> Self {
        let (solid, flipped) =
            closing::find_solid(&input.positions, &mut input.triangles, input.seam_width, openings);
        if let Some(warning) = solid.warning() {
            input.warnings.retain(|old| !matches!(old, MeshWarning::SpannedHoles { .. }));
            input.warnings.push(warning);
        }
        checkpoint();
        Self::assemble(input, flipped, solid)
    }

    fn assemble(welded: MeshInput, flipped: Vec<bool>, solid: Solid) -> Self {
        let (links, bounds) =
            (edges::links(&welded.triangles), Bounds::around(welded.positions.iter().copied()));
        Self(Arc::new(MeshData { welded, flipped, links, solid, bounds, mass: OnceLock::new() }))
    }

    /// What it was made from, with the faces wound as they were there.
    fn input(&self) -> MeshInput {
        let mut input = self.0.welded.clone();
        self.flipped_faces().for_each(|face| input.triangles[face.index()].swap(1, 2));
        input
    }

    /// The mesh with every hole closed, however wide, so that a bowl or a bin is solid to its rim.
    ///
    /// The triangles that span the holes become faces, which are numbered after its own. A flat
    /// sheet encloses nothing, and stays as it is.
    ///
    /// ```
    /// use hullwright::{Mesh, Point};
    ///
    /// let corners = [[0., 0., 0.], [1., 0., 0.], [0., 1., 0.], [0., 0., 1.]].map(Point::from);
    /// let scoop = Mesh::new(&corners, &[[0, 2, 1], [0, 1, 3], [2, 0, 3]])?;
    /// assert_eq!(scoop.volume(), 0.0);
    /// assert!((scoop.filled().volume() - 1.0 / 6.0).abs() < 1e-15);
    /// # Ok::<(), hullwright::MeshError>(())
    /// ```
    pub fn filled(&self) -> Self {
        let filled = self.solid().has_surfaces().then(|| Self::judge(self.input(), Openings::Any));
        filled.as_ref().unwrap_or(self).without_holes()
    }

    /// The same solid, with its spanned holes as faces after its own.
    pub(crate) fn without_holes(&self) -> Self {
        if self.solid().has_holes() { self.spanned() } else { self.clone() }
    }

    /// The same solid, with even the spans of its seams as faces.
    pub(crate) fn spanned(&self) -> Self {
        if self.solid().spans().is_empty() {
            return self.clone();
        }
        let (mut welded, mut flipped) = (self.0.welded.clone(), self.0.flipped.clone());
        welded.triangles.extend(self.solid().spans());
        // Each span is a polygon of its own, after the input's.
        let next = welded.sources.last().map_or(0, |last| last + 1);
        welded.sources.extend((next..).take(self.solid().spans().len()));
        flipped.resize(welded.triangles.len(), false);
        Self::assemble(welded, flipped, self.solid().with_spans_as_faces())
    }

    /// What was skipped in the input, looks damaged in its file, or was spanned to make it solid.
    pub fn warnings(&self) -> &[MeshWarning] {
        &self.0.welded.warnings
    }

    /// The same faces, moved by `pose`.
    pub fn moved(&self, pose: &Pose) -> Result<Self, MeshError> {
        let place = Rigid::new(pose);
        let mut soup = Soup::default();
        soup.positions = self.positions().iter().map(|p| place.apply(p)).collect();
        self.triangles().iter().for_each(|&corners| soup.add_polygon(corners));
        // Moving hides how coarsely the input was rounded, and must not reopen its seams.
        Self::build(soup, &MeshOptions::default(), self.0.welded.seam_width)
            .map(|mesh| mesh.rounded_like(&[self]))
    }

    /// The step that its coordinates were once rounded to, as far as their digits showed.
    pub(crate) fn rounding_step(&self) -> f64 {
        self.0.welded.rounding.step.max(f64::EPSILON * self.bounds().largest_coordinate())
    }

    /// How far its faces may be from the curved ones that they were cut from, as those of a STEP file are. It is 0 for
    /// any other mesh.
    pub fn deflection(&self) -> f64 {
        self.0.welded.rounding.deflection()
    }

    /// For a mesh just made from `others`, whose rounding and deflection its own digits no longer show.
    pub(crate) fn rounded_like(self, others: &[&Self]) -> Self {
        let most = |of: fn(&Self) -> f64| others.iter().map(|it| of(it)).fold(0.0, f64::max);
        self.with_rounding(|rounding| {
            rounding.step = most(Self::rounding_step);
            rounding.set_deflection(most(Self::deflection));
        })
    }

    fn with_rounding(mut self, change: impl FnOnce(&mut Rounding)) -> Self {
        change(&mut Arc::get_mut(&mut self.0).expect("the mesh is new").welded.rounding);
        self
    }

    /// The distinct positions that faces use, in the order of the input or, from an OBJ file, in
    /// the order of their first use. [`vertex_map`](Self::vertex_map) leads here from the input.
    pub fn positions(&self) -> &[Point] {
        &self.0.welded.positions
    }

    /// For each vertex of the input, counted from 0, its index in [`positions`](Self::positions).
    /// Vertices that were welded share one, and a vertex that no face uses has none.
    pub fn vertex_map(&self) -> impl ExactSizeIterator<Item = Option<u32>> + Clone {
        self.0.welded.vertex_map.iter().map(|&vertex| (vertex != weld::UNUSED).then_some(vertex))
    }

    /// Each face's corners, as indices into [`positions`](Self::positions).
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.0.welded.triangles
    }

    /// The number of triangles.
    pub fn face_count(&self) -> usize {
        self.0.welded.triangles.len()
    }

    /// Every face, in order.
    pub fn faces(
        &self,
    ) -> impl DoubleEndedIterator<Item = FaceId> + ExactSizeIterator + Clone + use<> {
        (0..self.face_count() as u32).map(FaceId)
    }

    /// Where a face's corners are.
    #[inline]
    pub fn corners(&self, face: FaceId) -> [Point; 3] {
        corners_of(&self.0.welded.positions, &self.0.welded.triangles[face.index()])
    }

    /// The area of one face.
    pub fn face_area(&self, face: FaceId) -> f64 {
        triangle::area(&self.corners(face))
    }

    /// The number of the input's polygon that a face was cut from.
    pub fn source_face(&self, face: FaceId) -> usize {
        self.0.welded.sources[face.index()] as usize
    }

    /// The area of all faces.
    pub fn area(&self) -> f64 {
        self.faces().map(|face| self.face_area(face)).sum()
    }

    /// The diagonal of the bounding box, of which tolerances are a share.
    pub fn diagonal(&self) -> f64 {
        self.0.bounds.diagonal()
    }

    /// Its shells, and which of them bound material.
    pub fn shells(&self) -> &[Shell] {
        self.0.solid.shells()
    }

    /// The least axis-aligned box around it.
    pub fn bounds(&self) -> &Bounds {
        &self.0.bounds
    }

    pub(crate) fn solid(&self) -> &Solid {
        &self.0.solid
    }

    #[inline]
    pub(crate) fn vertices_of(&self, face: FaceId) -> [u32; 3] {
        self.0.welded.triangles[face.index()]
    }

    /// What lies over the edge from each corner to the next.
    #[inline]
    pub(crate) fn links(&self, face: FaceId) -> [EdgeLink; 3] {
        self.0.links[face.index()]
    }

    /// The same for every face, if each of `groups` stood alone.
    pub(crate) fn links_within(&self, groups: &[Vec<FaceId>]) -> Vec<[EdgeLink; 3]> {
        let mut links = vec![[EdgeLink::BOUNDARY; 3]; self.face_count()];
        for faces in groups {
            edges::link(self.triangles(), faces.iter().map(|face| face.0), &mut links);
        }
        links
    }

    pub(crate) fn flipped_faces(&self) -> impl Iterator<Item = FaceId> {
        self.faces().filter(|face| self.0.flipped[face.index()])
    }

    /// How many vertices [`MeshOptions::weld`] moved onto another.
    pub fn moved_vertices(&self) -> usize {
        self.0.welded.moved_vertices
    }

    /// The height that `f32` rounding in the input can give a flat face, as a share of the diagonal.
    pub(crate) fn f32_noise(&self) -> f64 {
        self.share_of_diagonal(self.0.welded.rounding.f32_noise(self.bounds()))
    }

    /// The same for the rounding to a fixed number of decimals.
    pub(crate) fn decimal_noise(&self) -> f64 {
        self.share_of_diagonal(self.0.welded.rounding.decimal_noise())
    }

    fn share_of_diagonal(&self, length: f64) -> f64 {
        if self.diagonal() > 0.0 { length / self.diagonal() } else { 0.0 }
    }

    /// The distinct vertices of some faces, ascending.
    pub(crate) fn vertices_used_by(&self, faces: &[FaceId]) -> Vec<u32> {
        let mut vertices: Vec<u32> =
            faces.iter().flat_map(|&face| self.vertices_of(face)).collect();
        vertices.sort_unstable();
        vertices.dedup();
        vertices
    }

    pub(crate) fn face_boxes(&self) -> BoxTree {
        BoxTree::new(self.faces().map(|face| Bounds::around(self.corners(face))))
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        let per_face = size_of::<([u32; 3], u32, [EdgeLink; 3])>() + size_of::<bool>();
        size_of_val(self.positions())
            + size_of_val(&self.0.welded.vertex_map[..])
            + per_face * self.face_count()
            + self.0.solid.heap_bytes()
    }
}

#[inline]
fn corners_of(positions: &[Point], &[a, b, c]: &[u32; 3]) -> Triangle {
    [positions[a as usize], positions[b as usize], positions[c as usize]]
}
