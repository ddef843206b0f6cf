//! MJCF's tree of bodies, with their joints and the geoms that they hold.

use std::collections::{BTreeMap, HashSet};

use super::compiler::{Compiler, direction};
use super::defaults::{Attributes, Classes, MAIN};
use crate::geom::{Pose, Vector, pose_numbers};
use crate::io::Problem;
use crate::io::xml::Element;
use crate::robot::{Joint, JointKind};
use crate::suggest;
use crate::workers::checkpoint;

pub(super) const WORLD: usize = 0;
/// These elements add nothing that can collide.
const UNREAD: [&str; 5] = ["inertial", "site", "camera", "light", "plugin"];

pub(super) struct Body {
    pub name: String,
    pub parent: usize,
    /// The highest body that this one is rigidly joined to. A mocap body is its own.
    pub weld: usize,
    /// Whether any joint moves it.
    pub moves: bool,
    /// Whether it is a mocap body or hangs below one.
    pub is_mocap: bool,
}

/// A geom or a joint, and the pose in its body of the `<frame>` that holds it.
pub(super) struct Framed<'a> {
    pub attributes: Attributes<'a>,
    pub frame: Pose,
}

#[derive(Default)]
pub(super) struct BodyTree<'a> {
    /// The bodies in MuJoCo's order, which starts with the world.
    pub bodies: Vec<Body>,
    /// The geoms of each body.
    pub geoms: Vec<Vec<Framed<'a>>>,
    pub joints: Vec<Joint>,
    /// The names of the links that stand between a body's joints.
    pub joint_links: Vec<String>,
    /// The values that the file's pose has for each joint, where that is not the joint's origin.
    pub rests: BTreeMap<String, Vec<f64>>,
    /// The names that the file has for bodies and joints, and those that have been made up.
    taken: HashSet<String>,
}

/// A body that has yet to be read, and what it takes from around it.
struct Waiting<'a> {
    element: Element<'a>,
    parent: usize,
    frame: Pose,
    class: &'a str,
}

impl<'a> BodyTree<'a> {
    pub fn read(compiler: &Compiler<'a>, classes: &Classes<'a>) -> Result<Self, Problem> {
        let worlds = || compiler.root.all("worldbody");
        let named = worlds()
            .flat_map(Element::descendants)
            .filter(|it| matches!(it.name(), "body" | "joint" | "freejoint"));
        let taken =
            named.filter_map(|it| it.get("name")).chain(["world"]).map(String::from).collect();
        let world = Body {
            name: "world".into(),
            parent: WORLD,
            weld: WORLD,
            moves: false,
            is_mocap: false,
        };
        let mut tree =
            Self { bodies: vec![world], geoms: vec![Vec::new()], taken, ..Self::default() };
        let (mut waiting, mut joints) = (Vec::new(), Vec::new());
        for world in worlds() {
            tree.gather(
                (compiler, classes),
                (world, Pose::identity(), MAIN),
                &mut joints,
                &mut waiting,
            )?;
        }
        if let Some(joint) = joints.first() {
            return Err(joint.attributes.element().problem("is in the world, which cannot move"));
        }
        waiting.reverse();
        while let Some(Waiting { element, parent, frame, class }) = waiting.pop() {
            checkpoint();
            let (number, first_child) = (tree.bodies.len(), waiting.len());
            let name = element.get("name").filter(|it| !it.is_empty()).map(String::from);
            let name = name.unwrap_or_else(|| tree.new_name(format!("body_{number}")));
            tree.geoms.push(Vec::new());
            tree.gather(
                (compiler, classes),
                (element, Pose::identity(), class),
                &mut joints,
                &mut waiting,
            )?;
            waiting[first_child..].reverse();
            let above = &tree.bodies[parent];
            let is_own_weld = !joints.is_empty() || element.get("mocap") == Some("true");
            let weld = if is_own_weld { number } else { above.weld };
            let is_mocap = above.is_mocap || element.get("mocap") == Some("true");
            tree.bodies.push(Body {
                name,
                parent,
                weld,
                moves: above.moves || !joints.is_empty(),
                is_mocap,
            });
            let pose = frame * compiler.pose(&Attributes::own(element))?;
            tree.join(number, pose, &std::mem::take(&mut joints), compiler)?;
        }
        Ok(tree)
    }

    /// Sorts the contents of the last body, or of a frame in it.
    fn gather(
        &mut self,
        (compiler, classes): (&Compiler<'a>, &Classes<'a>),
        (holder, frame, class): (Element<'a>, Pose, &'a str),
        joints: &mut Vec<Framed<'a>>,
        bodies: &mut Vec<Waiting<'a>>,
    ) -> Result<(), Problem> {
        let (class, parent) = (holder.get("childclass").unwrap_or(class), self.geoms.len() - 1);
        for element in holder.children() {
            match element.name() {
                "geom" => self.geoms[parent]
                    .push(Framed { attributes: classes.apply(element, class)?, frame }),
                "joint" => {
                    joints.push(Framed { attributes: classes.apply(element, class)?, frame })
                }
                "freejoint" => joints.push(Framed { attributes: Attributes::own(element), frame }),
                "body" => bodies.push(Waiting { element, parent, frame, class }),
                "frame" => {
                    let inner = frame * compiler.pose(&Attributes::own(element))?;
                    self.gather((compiler, classes), (element, inner, class), joints, bodies)?;
                }
                name if UNREAD.contains(&name) => {}
                "attach" | "replicate" | "composite" => {
                    return Err(element.unsupported(
                        "load the model in MuJoCo and save it, which writes its bodies out",
                    ));
                }
                _ => {
                    return Err(
                        element.unsupported("a rigid body holds bodies, joints, geoms and frames")
                    );
                }
            }
        }
        Ok(())
    }

    /// Joins a body at `pose` to its parent. A robot's link turns about its own origin and has one joint. So
    /// a link with no shape is put at each anchor, unless the body can stand for it.
    fn join(
        &mut self,
        body: usize,
        mut pose: Pose,
        joints: &[Framed],
        compiler: &Compiler,
    ) -> Result<(), Problem> {
        let [name, mut parent] =
            [body, self.bodies[body].parent].map(|it| self.bodies[it].name.clone());
        for (number, own) in joints.iter().enumerate() {
            let (mut joint, anchor) = self.joint(own, pose, compiler)?;
            let is_body = number + 1 == joints.len() && anchor == Vector::zeros();
            joint.child = if is_body {
                name.clone()
            } else {
                self.new_name(format!("{name}:{}", joint.name))
            };
            joint.parent = std::mem::replace(&mut parent, joint.child.clone());
            self.joint_links.extend((!is_body).then(|| parent.clone()));
            self.joints.push(joint);
            pose = (-anchor).into();
        }
        if parent != name || joints.is_empty() {
            self.fix(&name, &parent, pose);
        }
        Ok(())
    }

    /// Reads a joint of a body at `pose`, whose values are those of MuJoCo's `qpos`. It also gives its anchor.
    fn joint(
        &mut self,
        Framed { attributes, frame }: &Framed,
        pose: Pose,
        compiler: &Compiler,
    ) -> Result<(Joint, Vector), Problem> {
        let element = attributes.element();
        let range = attributes.numbers::<2>("range")?;
        let is_limited = attributes
            .get("limited")
            .map_or(range.is_some(), |it| it == "true" || it == "auto" && range.is_some());
        let (kind, unit) = match attributes.get("type") {
            _ if element.name() == "freejoint" => (JointKind::Floating, 0.0),
            Some("free") => (JointKind::Floating, 0.0),
            Some("ball") => (JointKind::Spherical, 0.0),
            Some("slide") => (JointKind::Prismatic, 1.0),
            None | Some("hinge") if is_limited => (JointKind::Revolute, compiler.angle_unit),
            None | Some("hinge") => (JointKind::Continuous, compiler.angle_unit),
            Some(_) => {
                return Err(element.problem("needs hinge, slide, ball or free as its 'type'"));
            }
        };
        let name = element.get("name").filter(|it| !it.is_empty()).map(String::from);
        let name = name.unwrap_or_else(|| {
            self.new_name(format!(
                "joint_{}",
                self.joints.iter().filter(|it| it.kind != JointKind::Fixed).count()
            ))
        });
        let mut joint = Joint::new(&name, kind, "", "");
        if kind == JointKind::Floating {
            self.rests.insert(name, pose_numbers(&pose).into());
            return Ok((joint, Vector::zeros()));
        }
        let anchor =
            frame.transform_point(&attributes.numbers::<3>("pos")?.unwrap_or_default().into());
        let anchor = if kind == JointKind::Prismatic { Vector::zeros() } else { anchor.coords };
        joint.axis = frame
            * direction(element, attributes.numbers("axis")?.unwrap_or([0.0, 0.0, 1.0]).into())?;
        joint.limits = range
            .filter(|[low, high]| is_limited && unit > 0.0 && low < high)
            .map(|it| it.map(|end| end * unit));
        let rest = attributes.numbers("ref")?.map_or(0.0, |[value]| value * unit);
        let back = if kind == JointKind::Prismatic {
            (joint.axis * -rest).into()
        } else {
            Pose::rotation(joint.axis * -rest)
        };
        joint.origin = pose * Pose::from(anchor) * back;
        self.rests.extend((rest != 0.0).then(|| (name, vec![rest])));
        Ok((joint, anchor))
    }

    pub fn fix(&mut self, link: &str, parent: &str, pose: Pose) {
        let name = self.new_name(format!("{link}:fixed"));
        self.joints.push(Joint::new(&name, JointKind::Fixed, parent, link).with_origin(pose));
    }

    /// Makes up a name that is like `wanted`, and that no body, link or joint has.
    pub fn new_name(&mut self, wanted: String) -> String {
        suggest::numbered(&wanted).find(|name| self.taken.insert(name.clone())).unwrap_or_default()
    }
}
