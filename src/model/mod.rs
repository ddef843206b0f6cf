//! A mesh or a primitive, ready for queries.

mod cloud;
mod convex;
mod convex_bound;
mod erosion;
mod faceted;
mod hierarchy;
mod hull;
mod leaf_hulls;
mod leaves;
mod shape;
mod shaved;
mod stored;

use std::sync::{Arc, OnceLock};

use convex::{InnerHull, convex_solids};
pub(crate) use convex_bound::ConvexBound;
pub(crate) use erosion::{Erosion, LONGEST_INWARD};
pub use faceted::DEFAULT_SEGMENTS;
pub use hierarchy::SplitRule;
pub(crate) use hierarchy::{Hierarchy, Node, Quad, Slot};
pub(crate) use hull::{Hull, MeshCorner};
pub(crate) use leaf_hulls::{LeafHulls, LeafLevel};
pub use leaves::Leaves;
pub(crate) use shape::Shape;

use crate::geom::tolerance::{CONTACT_ROUNDING, MAX_COORDINATE};
use crate::geom::{BadPose, Bounds, BoxTree, Cylinder, Point, Pose, Rigid, Vector, require};
use crate::mesh::{FaceId, Groups, Mesh, MeshError};
use crate::options::setters;
use crate::patches::{Algorithm, DecomposeError, Decomposition, Surface, decompose};
use crate::random::DEFAULT_SEED;
use crate::shapes;
use crate::workers::once_in_parallel;

/// How a model's hierarchy is built. It changes a query's speed, never its answer.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ModelOptions {
    /// Where sets of faces are cut.
    pub split: SplitRule,
    /// Which hulls may settle a query.
    pub leaves: Leaves,
}

setters!(ModelOptions { with_split => split: SplitRule, with_leaves => leaves: Leaves });

impl ModelOptions {
    /// Every split rule with every kind of leaf.
    pub fn crossed(splits: &[SplitRule], leaves: &[Leaves]) -> Vec<Self> {
        leaves
            .iter()
            .flat_map(|&leaves| splits.iter().map(move |&split| Self { split, leaves }))
            .collect()
    }
}

/// A cylinder is bounded by a prism of this many sides, which is 0.5% wider.
const PRISM_SIDES: usize = 32;

/// A connected component of a mesh. If no face of another model touches it, it is wholly inside
/// that model's material or wholly outside.
#[derive(Clone, Debug)]
pub(crate) struct Island {
    pub face: FaceId,
    /// A corner of `face`, and then the island's outermost vertices along the axes of the model's
    /// box.
    pub landmarks: [u32; 7],
}

/// A shape with its hierarchy. It is immutable, so any number of threads may query it at once.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) shape: Shape,
    mesh: Mesh,
    options: ModelOptions,
    /// Whether the hierarchy was built over `pieces`.
    is_over_pieces: bool,
    pieces: OnceLock<Decomposition>,
    erosion: OnceLock<Erosion>,
    last_shaved: shaved::LastShaved,
    without_holes: OnceLock<Arc<Model>>,
    /// The model of the filled mesh, or None if filling adds no face.
    filled: OnceLock<Option<Arc<Model>>>,
    pub(crate) tree: Hierarchy,
    /// The hull of the whole model. It is None if that hull is the only leaf, or if the leaves are
    /// triangles.
    hull: Option<Hull>,
    pub(crate) leaves: LeafHulls,
    pub(crate) largest_coordinate: f64,
    pub(crate) islands: Vec<Island>,
    pub(crate) island_tree: BoxTree,
}

/// A model in a place.
#[derive(Clone, Copy, Debug)]
pub struct Posed<'a> {
    pub(crate) model: &'a Model,
    pub(crate) pose: Pose,
}

impl<'a> From<&'a Model> for Posed<'a> {
    /// Leaves the model where its own coordinates put it.
    fn from(model: &'a Model) -> Self {
        model.at_unchecked(Pose::identity())
    }
}

impl Posed<'_> {
    /// An axis-aligned box around the model in the world's frame, with room for all that counts as
    /// touching it. It is the model's own box turned, so it need not be the least.
    pub fn bounds(&self) -> Bounds {
        let (model, place) = (self.model, Rigid::new(&self.pose));
        let own = model.core_bounds();
        let rounding =
            8.0 * CONTACT_ROUNDING * (model.largest_coordinate + place.translation.amax());
        let half =
            (place.rotation.abs() * own.size() / 2.0).add_scalar(model.shape.margin() + rounding);
        let centre = place.apply(&own.centre());
        Bounds { min: centre - half, max: centre + half }
    }
}

impl Model {
    /// Builds the hierarchy of `mesh`, with the default settings and on all cores.
    pub fn new(mesh: &Mesh) -> Self {
        Self::with_options(mesh, &ModelOptions::default())
    }

    /// Builds the hierarchy of `mesh` with the given options. It decomposes the mesh only if the
    /// leaves are pieces, as a decomposition would hardly speed up other queries.
    pub fn with_options(mesh: &Mesh, options: &ModelOptions) -> Self {
        if options.leaves == Leaves::Pieces {
            let pieces = default_pieces(mesh);
            let model = Self::assemble(mesh, Some(&pieces), options);
            return Self { pieces: pieces.into(), ..model };
        }
        Self::assemble(mesh, None, options)
    }

    /// Builds the hierarchy over `pieces`. They need not be valid for the answers to be exact.
    pub fn with_pieces(
        mesh: &Mesh,
        pieces: &Decomposition,
        options: &ModelOptions,
    ) -> Result<Self, DecomposeError> {
        pieces.check_covers(mesh)?;
        Ok(Self { pieces: pieces.clone().into(), ..Self::assemble(mesh, Some(pieces), options) })
    }

    /// An exact, solid ball about the origin.
    pub fn sphere(radius: f64) -> Result<Self, MeshError> {
        Self::capsule(radius, 0.0)
    }

    /// An exact, solid capsule: all points within `radius` of a segment of `length`, which is
    /// centred on the origin and runs along z.
    pub fn capsule(radius: f64, length: f64) -> Result<Self, MeshError> {
        check_sizes(&[radius, length])?;
        let shape = if length == 0.0 {
            Shape::Sphere { radius }
        } else {
            Shape::Capsule { radius, length }
        };
        Self::around_segment(length * Vector::z(), shape)
    }

    /// A primitive whose mesh is a segment that is centred on the origin.
    fn around_segment(segment: Vector, shape: Shape) -> Result<Self, MeshError> {
        let ends = [-0.5, 0.5].map(|side| Point::from(side * segment));
        let model = Self::primitive(&Mesh::new(&ends, &[[0, 1, 1]])?, shape);
        let axis = Hull::of_faces(&model.mesh, &[FaceId(0)]);
        let hulls = vec![Hull { inner: Some(InnerHull::whole(&axis)), ..axis }];
        Ok(Self { leaves: LeafHulls::new(model.pieces(), hulls, &model.tree), hull: None, ..model })
    }

    /// An exact, solid cylinder of this `length`, which is centred on the origin and runs along z.
    pub fn cylinder(radius: f64, length: f64) -> Result<Self, MeshError> {
        let cylinder = Cylinder { radius, half_length: length / 2.0 };
        check_sizes(&[radius, length])?;
        let model = Self::around_segment(length * Vector::z(), Shape::Cylinder(cylinder))?;
        Ok(Self {
            tree: Hierarchy::around(&cylinder.prism(PRISM_SIDES)),
            leaves: LeafHulls::default(),
            largest_coordinate: model.largest_coordinate + radius,
            ..model
        })
    }

    /// A solid box centred on the origin, with these full lengths of side. Any side may be 0.
    pub fn cuboid(size: Vector) -> Result<Self, MeshError> {
        check_sizes(size.as_slice())?;
        if size.iter().filter(|&&side| side > 0.0).count() < 2 {
            return Self::around_segment(size, Shape::Box);
        }
        Ok(Self::primitive(&shapes::cuboid(size, 1).into_mesh()?, Shape::Box))
    }

    /// The primitive that is called `kind`, if there is one that takes so many `sizes`.
    pub(crate) fn of_kind(kind: &str, sizes: &[f64]) -> Option<Result<Self, MeshError>> {
        Some(match (kind, sizes) {
            ("sphere", &[radius]) => Self::sphere(radius),
            ("capsule", &[radius, length]) => Self::capsule(radius, length),
            ("cylinder", &[radius, length]) => Self::cylinder(radius, length),
            ("box", &[x, y, z]) => Self::cuboid(Vector::new(x, y, z)),
            _ => return None,
        })
    }

    /// The model moved by `pose`.
    ///
    /// # Panics
    ///
    /// Panics if the pose is NaN, infinite or beyond ±1e30, or its quaternion is zero.
    /// [`try_at`](Self::try_at) returns an error instead.
    #[inline]
    #[track_caller]
    pub fn at(&self, pose: Pose) -> Posed<'_> {
        require::pose(&pose);
        self.at_unchecked(pose)
    }

    /// The model moved by `pose`, or an error where [`at`](Self::at) would panic.
    #[inline]
    pub fn try_at(&self, pose: Pose) -> Result<Posed<'_>, BadPose> {
        BadPose::check(&pose).map(|()| self.at_unchecked(pose))
    }

    /// The model moved by a pose that was checked, or was worked out from checked ones. Such a pose
    /// may be a few times past the limit on inputs, which queries have room for.
    #[inline]
    pub(crate) fn at_unchecked(&self, pose: Pose) -> Posed<'_> {
        Posed { model: self, pose }
    }

    /// The least axis-aligned box around the model in its own frame, a primitive's radius included.
    pub fn bounds(&self) -> Bounds {
        self.core_bounds().grown(self.shape.margin())
    }

    /// The mesh that face and vertex numbers refer to. For a round primitive, it is the axis.
    pub fn mesh(&self) -> &Mesh {
        &self.mesh
    }

    /// The decomposition that the model was given, or else the default one. That is made when first
    /// needed, as by [`Query::contacts`](crate::Query::contacts).
    pub fn pieces(&self) -> &Decomposition {
        once_in_parallel(&self.pieces, || default_pieces(&self.mesh))
    }

    /// The bytes that the model holds, its mesh included.
    pub fn memory_bytes(&self) -> usize {
        let pieces = self.pieces.get().map_or(0, |p| 4 * (2 * p.face_count() + p.piece_count()));
        let hulls = self.hull.as_ref().map_or(0, Hull::heap_bytes) + self.leaves.heap_bytes();
        let islands = size_of_val(&self.islands[..]) + self.island_tree.heap_bytes();
        let copies =
            [self.without_holes.get(), self.filled.get().and_then(Option::as_ref)].into_iter();
        size_of::<Self>()
            + self.mesh.heap_bytes()
            + self.tree.heap_bytes()
            + pieces
            + hulls
            + islands
            + copies.flatten().map(|model| model.memory_bytes()).sum::<usize>()
            + self.erosion.get().map_or(0, Erosion::heap_bytes)
    }

    /// The hull of the whole model, unless its leaves are triangles.
    #[inline]
    pub(crate) fn hull(&self) -> Option<&Hull> {
        self.hull.as_ref().or(self.leaves.hulls().first())
    }

    /// Whether the model is one convex solid, up to its file's rounding.
    pub(crate) fn is_convex(&self) -> bool {
        self.shape.is_primitive() || self.hull().is_some_and(|hull| hull.inner.is_some())
    }

    /// How the model's faces move as its solid is eroded. That is worked out when first needed.
    pub(crate) fn erosion(&self) -> &Erosion {
        self.erosion.get_or_init(|| Erosion::new(&self.mesh, &self.tree.box_of(Slot::ROOT).axes))
    }

    /// A copy of the model that has its spanned holes as faces, if it has any holes. It is built
    /// when first needed. Nothing can enter that model's material without meeting a face.
    #[inline]
    pub(crate) fn without_holes(&self) -> Option<&Arc<Self>> {
        let build = || Arc::new(Self::with_options(&self.mesh.without_holes(), &self.options));
        self.mesh.solid().has_holes().then(|| once_in_parallel(&self.without_holes, build))
    }

    /// The model of the [filled](Mesh::filled) mesh, if that has more faces. It is built when first
    /// needed.
    pub(crate) fn filled(&self) -> Option<&Arc<Self>> {
        if self.shape.is_primitive() || !self.mesh.solid().has_surfaces() {
            return self.without_holes();
        }
        let build = || {
            let mesh =
                Some(self.mesh.filled()).filter(|it| it.face_count() > self.mesh.face_count());
            mesh.map(|mesh| Arc::new(Self::with_options(&mesh, &self.options)))
        };
        once_in_parallel(&self.filled, build).as_ref()
    }

    /// The model's box without its margin.
    fn core_bounds(&self) -> Bounds {
        self.shape.cylinder().map_or(*self.mesh.bounds(), |cylinder| cylinder.bounds())
    }

    fn primitive(core: &Mesh, shape: Shape) -> Self {
        let model = Self::new(core);
        Self { shape, largest_coordinate: model.largest_coordinate + shape.margin(), ..model }
    }

    /// Without `pieces`, the hierarchy is over convex solids if there are any, or else over faces.
    fn assemble(mesh: &Mesh, pieces: Option<&Decomposition>, options: &ModelOptions) -> Self {
        let solids = (options.leaves != Leaves::Triangles).then(|| convex_solids(mesh)).flatten();
        let solids = solids.filter(|(shells, _)| shells.len() == 1 || pieces.is_none());
        let (tree, outermost, leaves);
        if let Some((shells, hulls)) = solids {
            let mut labels = vec![0; mesh.face_count()];
            for (label, faces) in shells.iter().enumerate() {
                faces.iter().for_each(|face| labels[face.index()] = label);
            }
            let (solids, mut hulls) = (Decomposition::from_dense_labels(labels), hulls);
            hulls.sort_by_key(|hull| solids.piece_of(hull.corners[0].face));
            (tree, outermost) = Hierarchy::build(mesh, Some(&solids), options.split, true);
            leaves = LeafHulls::new(&solids, hulls, &tree).linked_within(mesh, &shells);
        } else {
            let leaf_pieces = pieces.filter(|_| options.leaves == Leaves::Pieces);
            (tree, outermost) =
                Hierarchy::build(mesh, pieces, options.split, leaf_pieces.is_some());
            leaves = leaf_pieces.map_or_else(LeafHulls::default, |pieces| {
                let hull_of = |piece| Hull::of_faces(mesh, pieces.patch(piece));
                LeafHulls::new(pieces, (0..pieces.piece_count()).map(hull_of).collect(), &tree)
            });
        }
        let mut some_face = vec![FaceId(0); mesh.positions().len()];
        for face in mesh.faces() {
            mesh.vertices_of(face).into_iter().for_each(|vertex| some_face[vertex as usize] = face);
        }
        let hull = (options.leaves != Leaves::Triangles && leaves.hulls().len() != 1).then(|| {
            let corner = |&vertex: &u32| MeshCorner { vertex, face: some_face[vertex as usize] };
            Hull::of_corners(mesh, &outermost.iter().map(corner).collect::<Vec<_>>())
        });
        let islands = islands(mesh, &some_face, &tree.box_of(Slot::ROOT).axes);
        let anchor =
            |island: &Island| Bounds::around([mesh.positions()[island.landmarks[0] as usize]]);
        Self {
            shape: Shape::Mesh,
            mesh: mesh.clone(),
            options: *options,
            is_over_pieces: pieces.is_some(),
            pieces: OnceLock::new(),
            erosion: OnceLock::new(),
            last_shaved: Default::default(),
            without_holes: OnceLock::new(),
            filled: OnceLock::new(),
            hull,
            leaves,
            tree,
            largest_coordinate: mesh.bounds().largest_coordinate(),
            island_tree: BoxTree::new(islands.iter().map(anchor)),
            islands,
        }
    }
}

fn default_pieces(mesh: &Mesh) -> Decomposition {
    decompose(&Surface::with_default_tolerance(mesh), &Algorithm::default(), DEFAULT_SEED)
}

fn check_sizes(sizes: &[f64]) -> Result<(), MeshError> {
    sizes
        .iter()
        .find(|size| !(0.0..=MAX_COORDINATE).contains(*size))
        .map_or(Ok(()), |&size| Err(MeshError::BadSize(size)))
}

fn islands(mesh: &Mesh, some_face: &[FaceId], axes: &[Vector; 3]) -> Vec<Island> {
    let mut groups = Groups::new(mesh.positions().len());
    for &[a, b, c] in mesh.triangles() {
        groups.join(a, b);
        groups.join(a, c);
    }
    let island = |vertices: Vec<u32>| {
        let outermost = |direction: Vector| {
            let reach = |&vertex: &u32| mesh.positions()[vertex as usize].coords.dot(&direction);
            vertices
                .iter()
                .copied()
                .max_by(|a, b| reach(a).total_cmp(&reach(b)))
                .unwrap_or(vertices[0])
        };
        let landmark = |k: usize| {
            if k == 0 {
                vertices[0]
            } else {
                outermost(axes[(k - 1) / 2] * if k.is_multiple_of(2) { 1.0 } else { -1.0 })
            }
        };
        Island { face: some_face[vertices[0] as usize], landmarks: std::array::from_fn(landmark) }
    };
    groups.gather(0..mesh.positions().len() as u32).into_iter().map(island).collect()
}
