//! The hulls or the spheres that stand for a robot's shapes in a copy of it.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::PathBuf;

use super::options::RobotOptions;
use super::shapes::{Collision, DescribedLink, MeshFile};
use crate::cover::{ApproximateOptions, Approximation, Primitive, Sphere, approximate};
use crate::geom::{ConvexSolid, Pose};
use crate::io::exports::companions::Companions;
use crate::io::xml::Element;
use crate::io::{FileError, InFile, Problem};
use crate::mesh::{Mesh, Soup, Submesh};
use crate::robot::RobotSpheres;

/// One of a robot's collision meshes, and the hulls that stand for it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CoveredMesh {
    /// The mesh's file. A link's visual meshes are covered as one, and have the file of the first.
    pub path: PathBuf,
    /// The mesh as the robot scales it. It is filled, since a link is solid however open it is.
    pub mesh: Mesh,
    /// The hulls, at the same scale as the mesh.
    pub approximation: Approximation,
}

/// What stands for one hull in the copy, in the frame of the mesh.
#[derive(Clone)]
pub(super) enum StandIn {
    /// The hull's number among all of the robot's, and the path of its file from the copy.
    Mesh(usize, String),
    Primitive(Primitive),
}

/// Meshes that are covered as one, each with its pose in the frame of the first.
type Pieces<'a> = Vec<(&'a MeshFile, Pose)>;

#[derive(Default)]
pub(super) struct StandIns {
    pub covered: Vec<CoveredMesh>,
    /// What stands for each mesh shape, by the number of its element.
    of_shape: HashMap<usize, Vec<StandIn>>,
    hull_count: usize,
    /// The pairs of links that the copy must not test.
    pub ignored: Vec<[String; 2]>,
}

impl StandIns {
    /// Covers each mesh once, and adds its hulls to `files`. Exporters split a visual by material into open
    /// pieces, so all of a link's visual meshes are covered together. The first of them gets all the hulls.
    pub fn new(
        links: &[DescribedLink],
        reading: &RobotOptions,
        options: &ApproximateOptions,
        files: &mut Companions,
    ) -> Result<Self, FileError> {
        let mut groups = Vec::<(&Collision, Pieces)>::new();
        for link in links {
            let mut visuals = None;
            for (shape, file) in link.shapes.iter().filter_map(|it| Some((it, it.form.mesh()?))) {
                match visuals.filter(|_| shape.is_visual).map(|at: usize| &mut groups[at]) {
                    Some((first, pieces)) => pieces.push((
                        file,
                        if first.pose == shape.pose {
                            Pose::identity()
                        } else {
                            first.pose.inv_mul(&shape.pose)
                        },
                    )),
                    None => groups.push((shape, vec![(file, Pose::identity())])),
                }
                visuals = visuals.or(shape.is_visual.then(|| groups.len() - 1));
            }
        }
        // Every mesh is read before any is covered, so that a bad one fails at once.
        let (mut meshes, mut numbers, mut places) = (Vec::new(), HashMap::new(), Vec::new());
        for (_, pieces) in &groups {
            let key =
                Vec::from_iter(pieces.iter().map(|(file, pose)| (file.key(), format!("{pose:?}"))));
            places.push(match numbers.entry(key) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(new) => {
                    meshes.push((pieces[0].0.path.clone(), joined(pieces, reading)?));
                    *new.insert(meshes.len() - 1)
                }
            });
        }
        let mut all = Self::default();
        let covers = meshes.into_iter().map(|(path, mesh)| all.cover(path, mesh, options, files));
        let covers: Vec<Vec<StandIn>> = covers.collect::<Result<_, _>>()?;
        let of_shape = groups
            .iter()
            .zip(places)
            .map(|((shape, _), at)| (shape.element.number(), covers[at].clone()));
        let meshes =
            links.iter().flat_map(|link| &link.shapes).filter(|it| it.form.mesh().is_some());
        let of_shape = meshes.map(|it| (it.element.number(), Vec::new())).chain(of_shape).collect();
        Ok(Self { of_shape, ..all })
    }

    /// The first shape of each link that has spheres gets them all, and its other shapes get nothing.
    pub fn of_spheres(links: &[DescribedLink], found: &RobotSpheres) -> Self {
        let covers: HashMap<_, _> = found.links.iter().map(|(link, cover)| (link, cover)).collect();
        let mut of_shape = HashMap::new();
        for (link, cover) in links.iter().filter_map(|link| Some((link, covers.get(&link.name)?))) {
            let mut spheres = cover.spheres.iter();
            for shape in &link.shapes {
                let stand_in =
                    |it: &Sphere| StandIn::Primitive(it.moved(&shape.pose.inverse()).primitive());
                of_shape.insert(shape.element.number(), spheres.by_ref().map(stand_in).collect());
            }
        }
        Self {
            of_shape,
            ignored: [&found.untested[..], &found.overlapping].concat(),
            ..Self::default()
        }
    }

    fn cover(
        &mut self,
        path: PathBuf,
        mesh: Mesh,
        options: &ApproximateOptions,
        files: &mut Companions,
    ) -> Result<Vec<StandIn>, FileError> {
        let mesh = if options.surface { mesh } else { mesh.filled() };
        let found = approximate(&mesh, options).map_err(Problem::unsupported).in_file(&path)?;
        found.check_for_obj(&path)?;
        let stand_in = |(hull, primitive): (&ConvexSolid, &Option<Primitive>)| {
            primitive.map(StandIn::Primitive).unwrap_or_else(|| {
                let (number, hull) =
                    (self.hull_count, Submesh::plain(&hull.positions, &hull.triangles));
                self.hull_count += 1;
                StandIn::Mesh(number, files.add_hull(number, &hull.smooth()))
            })
        };
        let stand_ins = found.hulls.iter().zip(&found.primitives).map(stand_in).collect();
        self.covered.push(CoveredMesh { path, mesh, approximation: found });
        Ok(stand_ins)
    }

    /// What stands for the shape of this element, unless that stays as it is.
    pub fn of(&self, element: Element) -> Option<&[StandIn]> {
        self.of_shape.get(&element.number()).map(Vec::as_slice)
    }
}

fn joined(pieces: &Pieces, reading: &RobotOptions) -> Result<Mesh, FileError> {
    let [(first, _), _, ..] = pieces[..] else { return pieces[0].0.load(reading) };
    let mut soup = Soup::default();
    for (file, pose) in pieces {
        let mesh = file.load(reading)?;
        soup.add_mesh((mesh.positions(), mesh.triangles()), pose);
    }
    soup.into_mesh().in_file(&first.path)
}
