//! A robot's links as spheres.

use super::{Link, PairClass, PairSample, Robot};
use crate::cover::{
    ApproximateError, Faceted, HullCertificate, Sphere, SphereCover, SphereOptions, share_spheres,
};
use crate::geom::Pose;
use crate::mesh::{Mesh, Soup};
use crate::model::Model;
use crate::query::QueryOptions;

/// A round primitive is taken as a mesh with this many sides.
const SEGMENTS: usize = 128;

/// The spheres of a robot's own links.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RobotSpheres {
    /// The name of each link that has a shape, with its spheres in its own frame.
    pub links: Vec<(String, SphereCover)>,
    /// The pairs of those links that the robot does not test.
    pub untested: Vec<[String; 2]>,
    /// The pairs that it tests, but whose spheres overlap in nearly every pose. A planner must ignore these too, and
    /// will then miss any collision that they do have.
    pub overlapping: Vec<[String; 2]>,
}

/// Some spheres of one link, from any source.
#[derive(Clone, Debug)]
pub struct LinkSpheres {
    /// The link's name.
    pub link: String,
    /// The spheres, in the link's frame.
    pub spheres: Vec<Sphere>,
}

impl Robot {
    /// Covers each of the robot's own links with spheres. `max_spheres` is for all of them together, and an error that
    /// is a share is of each link's own diagonal.
    pub fn spheres(&self, options: &SphereOptions) -> Result<RobotSpheres, ApproximateError> {
        let numbers = Vec::from_iter(
            (0..self.own_links().len()).filter(|&it| !self.links[it].shapes.is_empty()),
        );
        let meshes =
            Vec::from_iter(numbers.iter().map(|&link| joined(&self.links[link], options.surface)));
        let covers = share_spheres(
            &Vec::from_iter(meshes.iter().map(|(mesh, sag)| Faceted { mesh, sag: *sag })),
            options,
        )?;
        let names = |pair: [usize; 2]| self.names_of(pair).map(String::from);
        let tested =
            Vec::from_iter(self.pairs().iter().copied().filter(|&pair| self.are_own(pair)));
        let known: std::collections::HashSet<_> =
            tested.iter().flat_map(|&[a, b]| [[a, b], [b, a]]).collect();
        let all = numbers
            .iter()
            .flat_map(|&a| numbers.iter().filter(move |&&b| b > a).map(move |&b| [a, b]));
        Ok(RobotSpheres {
            untested: all.filter(|pair| !known.contains(pair)).map(names).collect(),
            overlapping: self
                .overlapping(&numbers, &covers, tested, options.seed)
                .into_iter()
                .map(names)
                .collect(),
            links: numbers.iter().map(|&link| self.links[link].name.clone()).zip(covers).collect(),
        })
    }

    /// Checks anyone's spheres. It gives the name and the certificate of each link that has a shape. A link that has no
    /// spheres has an infinite gap. Spheres that belong to no such link are not looked at.
    pub fn certify_spheres(
        &self,
        given: &[LinkSpheres],
    ) -> Result<Vec<(&str, HullCertificate)>, ApproximateError> {
        let certify = |link: &Link| {
            let own = given
                .iter()
                .filter(|it| it.link == link.name)
                .flat_map(|it| it.spheres.iter().copied());
            let (spheres, (mesh, sag)) = (Vec::from_iter(own), joined(link, false));
            let bare = HullCertificate {
                swell: 0.0,
                gap: f64::INFINITY,
                error: f64::INFINITY,
                uncovered: Some(mesh.positions()[0]),
            };
            if spheres.is_empty() {
                Ok(bare)
            } else {
                Faceted { mesh: &mesh, sag }.certify(&spheres, false)
            }
        };
        self.own_links()
            .iter()
            .filter(|it| !it.shapes.is_empty())
            .map(|it| Ok((&*it.name, certify(it)?)))
            .collect()
    }

    /// Those of the `pairs` whose spheres overlap in nearly all of a sample of poses.
    fn overlapping(
        &self,
        numbers: &[usize],
        covers: &[SphereCover],
        pairs: Vec<[usize; 2]>,
        seed: u64,
    ) -> Vec<[usize; 2]> {
        let mut links = Vec::from_iter(self.own_links().iter().map(|it| Link::new(&it.name)));
        for (&link, cover) in numbers.iter().zip(covers) {
            let with_sphere = |link: Link, it: &Sphere| {
                link.with_shape(
                    Model::sphere(it.radius).expect("the radius is in range"),
                    Pose::from(it.centre),
                )
            };
            links[link] = cover.spheres.iter().fold(links[link].clone(), with_sphere);
        }
        let mut copy =
            Self::new(&self.name, links, self.joints.clone()).expect("the joints are this robot's");
        copy.set_mobility(self.mobility.clone()).expect("the locks are this robot's");
        copy.set_pairs(pairs);
        let sample = copy.sample_pairs(
            PairSample::DEFAULT_SIZE as usize / 10,
            seed,
            &QueryOptions::default(),
        );
        let classes = copy.pairs().iter().zip(sample.into_iter().flat_map(|it| it.classes));
        classes.filter(|(_, class)| *class == PairClass::Always).map(|(&pair, _)| pair).collect()
    }
}

/// All of a link's shapes as one mesh, and how far its round primitives stand out from that.
fn joined(link: &Link, surface: bool) -> (Mesh, f64) {
    let (mut soup, mut sag) = (Soup::default(), 0.0f64);
    for shape in &link.shapes {
        let model = shape.model.filled().filter(|_| !surface).unwrap_or(&shape.model);
        let mesh = model.faceted(SEGMENTS).unwrap_or_else(|_| model.mesh().clone());
        soup.add_mesh((mesh.positions(), mesh.triangles()), &shape.pose);
        let radius = model.shape.cylinder().map_or(model.shape.margin(), |it| it.radius);
        sag = sag.max(radius * (std::f64::consts::PI / SEGMENTS as f64).sin().powi(2));
    }
    let mesh = soup.into_mesh().expect("a link's shapes are in range");
    (if surface { mesh } else { mesh.filled() }, sag)
}
