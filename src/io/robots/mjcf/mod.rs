//! MuJoCo's MJCF as a robot: its poses, its colliding geoms, and the pairs that it would test.
//!
//! A robot tests whole links, but MuJoCo chooses pairs by geom. So a body whose geoms differ in their
//! masks, or are named by a `<pair>`, gets a link for each kind.

mod bodies;
mod compiler;
mod copy;
mod defaults;
mod document;
mod geoms;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use bodies::{BodyTree, Framed, WORLD};
use compiler::Compiler;
use copy::CONTACT_ATTRIBUTES;
use defaults::{Attributes, Classes};
pub(super) use document::Document;
use geoms::{GeomShape, Meshes};

use super::options::RobotOptions;
use super::shapes::{Collision, DescribedLink, build_links, located};
use crate::geom::Pose;
use crate::io::Problem;
use crate::io::text::quoted;
use crate::io::xml::{Element, Tree};
use crate::robot::{Link, Robot, RobotWarning};

/// A geom's `contype` and `conaffinity`.
type Mask = [u32; 2];

struct Geom<'a> {
    attributes: Attributes<'a>,
    /// The pose in its body of the `<frame>` that holds it.
    frame: Pose,
    shape: GeomShape<'a>,
    body: usize,
    mask: Mask,
    role: Role,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// It is only shown.
    Visual,
    /// It collides, by its mask or in a `<pair>`.
    Collider,
    /// It is a visual that is to collide. It takes the settings of the collider with this number, if there is one.
    Promoted(Option<usize>),
    /// It is a collider whose body's visuals take its place.
    Replaced,
}

/// The geoms of one link, which are all tested against the same others.
#[derive(Clone, Copy, PartialEq)]
struct Group {
    body: usize,
    mask: Mask,
    /// The number of its one geom, if a `<pair>` names that.
    paired: Option<usize>,
}

pub(super) struct Mjcf<'a> {
    compiler: Compiler<'a>,
    classes: Classes<'a>,
    meshes: Meshes<'a>,
    tree: BodyTree<'a>,
    geoms: Vec<Geom<'a>>,
    /// The number of each geom that has a name.
    numbers: HashMap<&'a str, usize>,
    /// The links that have shapes. Those of the world come first, and become obstacles.
    pub links: Vec<DescribedLink<'a>>,
    groups: Vec<Group>,
    /// The link of each geom that collides.
    link_of: HashMap<usize, usize>,
}

impl<'a> Mjcf<'a> {
    pub fn read(
        tree: &'a Tree,
        document: &'a Document,
        options: &RobotOptions,
    ) -> Result<Self, Problem> {
        let root = Element::root(tree, "mujoco")?;
        if let Some(flex) = root.all("deformable").find_map(|it| it.first("flex")) {
            return Err(flex.unsupported("a robot's links are rigid"));
        }
        let (compiler, classes) = (Compiler::read(root, document)?, Classes::read(root)?);
        let (meshes, tree) = (Meshes::new(root, &classes)?, BodyTree::read(&compiler, &classes)?);
        let (geoms, numbers, links, groups, link_of) = Default::default();
        let mut read =
            Self { compiler, classes, meshes, tree, geoms, numbers, links, groups, link_of };
        for (body, geoms) in std::mem::take(&mut read.tree.geoms).into_iter().enumerate() {
            geoms.into_iter().try_for_each(|geom| read.add_geom(body, geom))?;
        }
        let paired: HashSet<usize> =
            read.explicit_pairs()?.into_iter().flat_map(|(_, pair)| pair).collect();
        paired.iter().for_each(|&number| read.geoms[number].role = Role::Collider);
        if options.from_visual {
            read.promote_visuals();
        }
        (0..read.geoms.len())
            .try_for_each(|number| read.add_shape(number, paired.contains(&number)))?;
        Ok(read)
    }

    fn add_geom(
        &mut self,
        body: usize,
        Framed { attributes, frame }: Framed<'a>,
    ) -> Result<(), Problem> {
        let bits = |name| {
            Ok::<_, Problem>(attributes.numbers(name)?.map_or(1, |[bits]| bits as i64 as u32))
        };
        let (mask, shape) = (
            [bits("contype")?, bits("conaffinity")?],
            GeomShape::read(&attributes, &self.compiler)?,
        );
        let role = if mask == [0; 2] { Role::Visual } else { Role::Collider };
        self.numbers.extend(attributes.element().get("name").map(|name| (name, self.geoms.len())));
        self.geoms.push(Geom { attributes, frame, shape, body, mask, role });
        Ok(())
    }

    /// In each body with a visual mesh, the visuals take the place of the colliders. A collider that is in
    /// a visual mesh's group is shown too, and so it stays. So does one with contact settings of its own,
    /// such as a finger's pad. A mocap body with no collider is a marker, and stays one.
    fn promote_visuals(&mut self) {
        let (group_of, mut first) =
            (|geom: &Geom<'a>| geom.attributes.get("group").unwrap_or("0"), 0);
        for geoms in self.geoms.chunk_by_mut(|a, b| a.body == b.body) {
            let is_shown_mesh =
                |it: &&Geom| it.role == Role::Visual && it.shape.kind == "mesh" && it.body != WORLD;
            let shown: Vec<&str> = geoms.iter().filter(is_shown_mesh).map(group_of).collect();
            let donor = geoms.iter().position(|it| it.role == Role::Collider);
            let mask = donor.map_or([1; 2], |it| geoms[it].mask);
            let settings =
                |geom: &Geom<'a>| CONTACT_ATTRIBUTES.map(|name| geom.attributes.get(name));
            let usual = donor.map(|it| settings(&geoms[it]));
            let is_marker = donor.is_none() && self.tree.bodies[geoms[0].body].is_mocap;
            for geom in geoms.iter_mut().filter(|_| !shown.is_empty() && !is_marker) {
                match (geom.role, shown.contains(&group_of(geom))) {
                    (Role::Visual, true) => {
                        (geom.role, geom.mask) = (Role::Promoted(donor.map(|it| first + it)), mask)
                    }
                    (Role::Collider, false) if usual == Some(settings(geom)) => {
                        geom.role = Role::Replaced
                    }
                    _ => {}
                }
            }
            first += geoms.len();
        }
    }

    /// Gives a geom that collides to its link.
    fn add_shape(&mut self, number: usize, is_paired: bool) -> Result<(), Problem> {
        let Geom { attributes, frame, shape, body, mask, role } = &self.geoms[number];
        if matches!(role, Role::Visual | Role::Replaced) {
            return Ok(());
        }
        let ((form, source), offset) = self.meshes.form_of(attributes, shape, &self.compiler)?;
        let (element, owner) = (attributes.element(), self.tree.bodies[*body].name.clone());
        let group = Group {
            body: *body,
            mask: *mask,
            paired: (is_paired || *body == WORLD).then_some(number),
        };
        let first_own = self.groups.partition_point(|other| other.body < *body);
        let known = self.groups[first_own..].iter().position(|other| *other == group);
        let link = known.map_or(self.links.len(), |it| first_own + it);
        if known.is_none() {
            let own = element.get("name").map_or(format!("geom_{number}"), String::from);
            let name = match *body {
                WORLD => self.tree.new_name(own),
                _ if link == first_own => owner,
                _ => {
                    let name = self.tree.new_name(format!("{owner}/{own}"));
                    self.tree.fix(&name, &owner, Pose::identity());
                    name
                }
            };
            self.links.push(DescribedLink { name, shapes: Vec::new() });
            self.groups.push(group);
        }
        let (pose, is_visual) = (frame * shape.pose * offset, *role != Role::Collider);
        self.links[link].shapes.push(Collision { element, pose, form, source, is_visual });
        self.link_of.insert(number, link);
        Ok(())
    }

    /// The model's own file, and those that it includes.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.compiler.document.included.iter().map(PathBuf::as_path)
    }

    fn contact_rules(&self, kind: &'a str) -> impl Iterator<Item = Element<'a>> + use<'a> {
        self.compiler.root.all("contact").flat_map(move |it| it.all(kind))
    }

    /// Each `<pair>`, with the numbers of its geoms.
    fn explicit_pairs(&self) -> Result<Vec<(Element<'a>, [usize; 2])>, Problem> {
        let number = |name| self.numbers.get(name).copied();
        self.contact_rules("pair").map(|pair| Ok((pair, ends_of(pair, "geom", number)?))).collect()
    }

    /// The geoms that collide in place of the one with this number.
    fn colliders_for(&self, number: usize) -> Vec<usize> {
        let is_heir = |&it: &usize| {
            self.geoms[it].body == self.geoms[number].body
                && matches!(self.geoms[it].role, Role::Promoted(_))
        };
        match self.geoms[number].role {
            Role::Replaced => (0..self.geoms.len()).filter(is_heir).collect(),
            _ => vec![number],
        }
    }

    /// The pairs of [`links`](Self::links) that MuJoCo would test.
    fn pairs(&self) -> Result<Vec<[usize; 2]>, Problem> {
        let bodies = &self.tree.bodies;
        let numbers: HashMap<&str, usize> = bodies.iter().map(|it| &*it.name).zip(0..).collect();
        let excluded = self
            .contact_rules("exclude")
            .map(|it| ends_of(it, "body", |name| numbers.get(name).copied()));
        let excluded: HashSet<[usize; 2]> = excluded.collect::<Result<_, _>>()?;
        let flags = self.compiler.root.all("option").flat_map(|it| it.all("flag"));
        let filters_parents = flags.rev().find_map(|it| it.get("filterparent")) != Some("disable");
        let is_tested = |&pair: &[usize; 2]| {
            let [a, b] = pair.map(|link| self.groups[link]);
            let [weld_a, weld_b] = [a.body, b.body].map(|body| bodies[body].weld);
            let is_parent = |parent, child: usize| {
                parent != WORLD && bodies[bodies[child].parent].weld == parent
            };
            (a.mask[0] & b.mask[1] | a.mask[1] & b.mask[0]) != 0
                && weld_a != weld_b
                && (bodies[a.body].moves || bodies[b.body].moves)
                && !(filters_parents && (is_parent(weld_a, weld_b) || is_parent(weld_b, weld_a)))
                && !(excluded.contains(&[a.body, b.body]) || excluded.contains(&[b.body, a.body]))
        };
        let count = self.links.len();
        let mut pairs: Vec<_> = (0..count)
            .flat_map(|a| (a + 1..count).map(move |b| [a, b]))
            .filter(is_tested)
            .collect();
        for (_, ends) in self.explicit_pairs()? {
            let [ones, others] = ends.map(|it| self.colliders_for(it));
            pairs.extend(
                ones.iter()
                    .flat_map(|a| others.iter().map(move |b| [a, b].map(|it| self.link_of[it]))),
            );
        }
        pairs.retain(|[a, b]| a != b);
        Ok(pairs)
    }

    pub fn build(self, options: &RobotOptions) -> Result<Robot, Problem> {
        let (root, pairs) = (self.compiler.root, self.pairs()?);
        let mut shaped = build_links(&self.links, options)?;
        let of_world: Vec<Link> =
            shaped.drain(..self.groups.partition_point(|it| it.body == WORLD)).collect();
        // The bodies come first, so that each has the number that MuJoCo gives it.
        let (mut links, mut others) =
            (Vec::from_iter(self.tree.bodies.iter().map(|it| Link::new(&it.name))), Vec::new());
        for (link, group) in shaped.into_iter().zip(&self.groups[of_world.len()..]) {
            if link.name == links[group.body].name {
                links[group.body] = link
            } else {
                others.push(link)
            }
        }
        let shown: HashSet<usize> =
            self.geoms.iter().map(|geom| geom.body).filter(|&it| it != WORLD).collect();
        let unhit = links
            .iter()
            .enumerate()
            .filter(|(body, link)| link.shapes.is_empty() && shown.contains(body));
        let only_visual = unhit.map(|(_, link)| link.name.clone()).collect();
        links.extend(others.into_iter().chain(self.tree.joint_links.iter().map(Link::new)));

        let robot = Robot::new(root.get("model").unwrap_or_default(), links, self.tree.joints)
            .and_then(|mut robot| {
                robot.add_obstacles(of_world)?;
                robot.set_rests(self.tree.rests)?;
                robot.disable(|_, _| true);
                robot
                    .test_only(pairs.iter().map(|pair| pair.map(|link| &*self.links[link].name)))?;
                Ok(robot)
            });
        let mut robot = robot.map_err(|error| located(root, &error))?;
        robot.warn(RobotWarning::OnlyVisual, only_visual);
        Ok(robot)
    }
}

/// Finds the two geoms or bodies that a rule names.
fn ends_of<'a>(
    rule: Element<'a>,
    kind: &str,
    find: impl Fn(&'a str) -> Option<usize>,
) -> Result<[usize; 2], Problem> {
    let end = |side: u8| {
        let name = rule.attribute(&format!("{kind}{side}"))?;
        find(name)
            .ok_or_else(|| rule.problem(format!("names {}, which is no {kind}", quoted(name))))
    };
    Ok([end(1)?, end(2)?])
}
