//! The changes that turn a URDF into its copy with hulls.

use std::path::Path;

use super::options::RobotOptions;
use super::packages::package_url;
use super::shapes::Collision;
use super::stand_ins::{StandIn, StandIns};
use super::urdf::Urdf;
use crate::io::exports::companions::URDF_COMPILER;
use crate::io::exports::urdf::{convex_mesh, in_drake, origin_of, prefixed, shape_of};
use crate::io::writing::place::relative;
use crate::io::xml::Element;
use crate::io::xml::edits::{Edit, edited};
use crate::io::xml::writer::{Xml, xml};

/// The `<geometry>` of one copy of a `<collision>`, and its `<origin>` if that changes.
struct Replacement {
    origin: Option<Xml>,
    geometry: Xml,
}

impl Urdf<'_> {
    pub fn edits(
        &self,
        text: &str,
        stand_ins: &StandIns,
        copy: &Path,
        options: &RobotOptions,
    ) -> Vec<Edit> {
        let shapes = || self.links.iter().flat_map(|link| &link.shapes);
        let is_for_ros =
            self.root.first("mujoco").is_none() && shapes().any(|it| is_package_url(it.element));
        let prefix = options
            .mesh_prefix
            .clone()
            .or_else(|| package_url(copy).filter(|_| is_for_ros))
            .unwrap_or_default();
        let mut edits = self.path_edits(copy, &prefix);
        edits.extend(self.mujoco_edits());
        let groups = stand_ins.ignored.iter().enumerate().map(filter_group);
        edits.extend(self.root.children().last().map(|last| last.followed_by(text, groups)));
        for own in
            self.links.iter().flat_map(|it| it.shapes.chunk_by(|a, b| holder_of(a) == holder_of(b)))
        {
            let replacements =
                own.iter().flat_map(|shape| replacements(shape, text, stand_ins, &prefix));
            let holder = holder_of(&own[0]);
            if own[0].is_visual {
                let collision = |it: Replacement| {
                    xml! { collision }
                        .holding([it.origin.unwrap_or(origin_of(&own[0].pose)), it.geometry])
                };
                edits.push(holder.followed_by(text, replacements.map(collision)));
                edits.extend(
                    holder.parent().all("collision").map(|old| (old.range(), String::new())),
                );
            } else if own.iter().any(|shape| stand_ins.of(shape.element).is_some()) {
                edits.push(copies_of(text, &own[0], replacements));
            }
        }
        edits
    }

    /// Makes the paths of the visual meshes and textures that can be found lead from the `copy`. If the copy
    /// has URLs, a path in a package stays as it is.
    fn path_edits(&self, copy: &Path, prefix: &str) -> Vec<Edit> {
        let looks = self
            .root
            .all("link")
            .flat_map(|link| link.all("visual"))
            .chain(self.root.all("material"));
        let named = looks
            .flat_map(Element::descendants)
            .filter(|&it| prefix.is_empty() || !is_package_url(it));
        let moved = |element: Element| {
            let path = self.packages.find(element.get("filename")?.trim()).ok()?;
            Some(element.set("filename", &prefixed(prefix, &relative(&path, copy))))
        };
        named.filter_map(moved).collect()
    }

    /// Tells MuJoCo to take each path whole, from the copy's own folder.
    fn mujoco_edits(&self) -> Vec<Edit> {
        let before = |first: Element, text: &str| {
            (first.range().start..first.range().start, format!("{text}\n  "))
        };
        let Some(mujoco) = self.root.first("mujoco") else {
            return Vec::from_iter(
                self.root.children().next().map(|first| before(first, URDF_COMPILER)),
            );
        };
        match (mujoco.first("compiler"), mujoco.children().next()) {
            (Some(compiler), _) => {
                let folders =
                    ["meshdir", "assetdir"].into_iter().filter_map(|name| compiler.unset(name));
                folders.chain([compiler.set("strippath", "false")]).collect()
            }
            (None, Some(first)) => {
                vec![before(first, &xml! { compiler, strippath: false }.to_string())]
            }
            (None, None) => vec![(mujoco.range(), URDF_COMPILER.into())],
        }
    }
}

/// URDF itself cannot disable a pair, but Drake's groups can.
fn filter_group((number, pair): (usize, &[String; 2])) -> Xml {
    let name = format!("ignored_pair_{number}");
    let members = pair.iter().map(|link| Xml::element("drake:member").with("link", link));
    let itself = Xml::element("drake:ignored_collision_filter_group").with("name", &name);
    in_drake("drake:collision_filter_group").with("name", &name).holding(members.chain([itself]))
}

fn is_package_url(element: Element) -> bool {
    element.get("filename").is_some_and(|name| name.trim().starts_with("package://"))
}

/// The `<collision>` or the `<visual>` that holds a shape.
fn holder_of<'a>(shape: &Collision<'a>) -> Element<'a> {
    shape.element.parent().parent()
}

fn replacements(
    shape: &Collision,
    text: &str,
    stand_ins: &StandIns,
    prefix: &str,
) -> Vec<Replacement> {
    let in_place =
        |inner: Xml| Replacement { origin: None, geometry: xml! { geometry }.holding([inner]) };
    let replace = |stand_in: &StandIn| match stand_in {
        StandIn::Mesh(_, path) => vec![in_place(convex_mesh(&prefixed(prefix, path)))],
        StandIn::Primitive(it) => {
            let pieces = it.moved(&shape.pose).without_capsule();
            pieces
                .iter()
                .map(shape_of)
                .map(|[origin, geometry]| Replacement { origin: Some(origin), geometry })
                .collect()
        }
    };
    match stand_ins.of(shape.element) {
        Some(own) => own.iter().flat_map(replace).collect(),
        None => vec![in_place(Xml::verbatim(&text[shape.element.range()]))],
    }
}

/// Repeats the `<collision>` of `shape` for each of `replacements`, numbered if it has a name.
fn copies_of(
    text: &str,
    shape: &Collision,
    replacements: impl Iterator<Item = Replacement>,
) -> Edit {
    let (collision, geometry) = (holder_of(shape), shape.element.parent().range());
    let name_end = collision.range_of("name").map(|name| name.end);
    let copy = |(number, replacement): (usize, Replacement)| {
        let mut edits = Vec::from_iter(name_end.map(|end| (end..end, format!("_{number}"))));
        let origin = replacement.origin.map(|it| it.to_string());
        let old_origins = collision.all("origin").filter(|_| origin.is_some());
        edits.extend(old_origins.map(|it| (it.range(), String::new())));
        edits.push((
            geometry.clone(),
            format!("{}{}", origin.unwrap_or_default(), replacement.geometry),
        ));
        edited(text, collision.range(), edits)
    };
    let copies: Vec<String> = replacements.enumerate().map(copy).collect();
    (collision.range(), copies.join(&collision.new_line(text)))
}
