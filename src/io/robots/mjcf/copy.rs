//! The changes that turn an MJCF model into its copy with hulls.
//!
//! A geom that hulls replace stays in the copy, and only stops colliding. So its body keeps the mass and
//! the inertia that MuJoCo derives from it, and whatever names it still finds it. The hulls have no mass.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use super::defaults::MAIN;
use super::{Geom, Mjcf, Role};
use crate::geom::{Pose, Vector};
use crate::io::Problem;
use crate::io::exports::mjcf::{HIDDEN_GROUP, mesh_asset, with_shape};
use crate::io::robots::stand_ins::{StandIn, StandIns};
use crate::io::text::quoted;
use crate::io::writing::place::relative;
use crate::io::xml::Element;
use crate::io::xml::edits::{Edit, edited};
use crate::io::xml::writer::{Xml, spaced, xml};
use crate::suggest;

/// A hull takes these attributes from the geom that it replaces. They say how it behaves in a contact.
pub(super) const CONTACT_ATTRIBUTES: [&str; 11] = [
    "adhesion",
    "condim",
    "friction",
    "gap",
    "margin",
    "priority",
    "solimp",
    "solmix",
    "solref",
    "surfacevel",
    "user",
];
/// A hull's mesh undoes each of these if the model's defaults set it.
const PLAIN_MESH: [(&str, &str); 3] =
    [("refpos", "0 0 0"), ("refquat", "1 0 0 0"), ("maxhullvert", "-1")];

/// The names that a copy makes up.
struct NewNames {
    taken: HashSet<String>,
    /// The name and the file of each hull's mesh, by its number.
    meshes: BTreeMap<usize, (String, String)>,
    /// The geoms that collide for each of the model's own, by its number, if they are not just itself.
    heirs: BTreeMap<usize, Vec<String>>,
}

impl NewNames {
    fn like(&mut self, wanted: &str) -> String {
        suggest::numbered(wanted).find(|name| self.taken.insert(name.clone())).unwrap_or_default()
    }
}

impl Mjcf<'_> {
    pub fn edits(
        &self,
        text: &str,
        stand_ins: &StandIns,
        copy: &Path,
    ) -> Result<Vec<Edit>, Problem> {
        let root = self.compiler.root;
        let taken = root.descendants().filter_map(|it| it.get("name")).map(String::from);
        let taken = taken.chain(self.meshes.assets.keys().cloned()).collect();
        let mut names = NewNames { taken, meshes: BTreeMap::new(), heirs: BTreeMap::new() };
        let mut edits = self.path_edits(copy);
        for (number, geom) in self.geoms.iter().enumerate() {
            let element = geom.attributes.element();
            let gives_way = geom.role == Role::Collider && stand_ins.of(element).is_some();
            if geom.role == Role::Replaced || gives_way {
                edits.extend(["contype", "conaffinity"].map(|name| element.set(name, "0")));
            }
            if matches!(geom.role, Role::Promoted(_)) || gives_way {
                edits.push(element.followed_by(text, self.heirs(number, stand_ins, &mut names)?));
            }
        }
        edits.extend(self.pair_edits(text, &mut names)?);
        edits.extend(self.sensor_edits(&names)?);
        let undone = PLAIN_MESH.iter().filter(|(name, _)| self.classes.main_sets("mesh", name));
        let mesh = |(name, file): &(String, String)| {
            undone.clone().fold(mesh_asset(name).with("file", file), |mesh, (key, value)| {
                mesh.with(key, value)
            })
        };
        let sections = [
            ("asset", Vec::from_iter(names.meshes.values().map(mesh))),
            ("contact", self.exclusions(stand_ins)),
        ];
        let sections = sections.into_iter().filter(|it| !it.1.is_empty());
        let added =
            Vec::from_iter(sections.map(|(name, all)| Xml::element(name).listing(all).to_string()));
        edits.extend(
            root.children()
                .last()
                .map(|last| last.followed_by(text, added.iter().flat_map(|it| it.lines()))),
        );
        Ok(edits)
    }

    /// Excludes those of the ignored pairs that MuJoCo would test. It takes only bodies that the file names.
    fn exclusions(&self, stand_ins: &StandIns) -> Vec<Xml> {
        let bodies = self.compiler.root.descendants().filter(|it| it.name() == "body");
        let named: HashSet<&str> = bodies.filter_map(|it| it.get("name")).collect();
        let tested = self
            .pairs()
            .unwrap_or_default()
            .into_iter()
            .map(|pair| pair.map(|link| &*self.links[link].name));
        let tested: HashSet<[&str; 2]> = tested.flat_map(|[a, b]| [[a, b], [b, a]]).collect();
        let pairs = stand_ins.ignored.iter().map(|[a, b]| [&**a, b]);
        let pairs =
            pairs.filter(|pair| tested.contains(pair) && pair.iter().all(|it| named.contains(it)));
        pairs.map(|[a, b]| xml! { exclude, body1: a, body2: b }).collect()
    }

    /// Makes every asset's path lead from the `copy`, and removes the settings that would change one.
    fn path_edits(&self, copy: &Path) -> Vec<Edit> {
        let (root, mut edits) = (self.compiler.root, Vec::new());
        let sections = root.all("asset").chain(root.all("deformable"));
        for asset in sections.flat_map(Element::children) {
            // A cube's texture has attributes such as `fileup`.
            let files = asset
                .attributes()
                .filter(|(key, name)| key.starts_with("file") && !name.is_empty());
            edits.extend(files.map(|(key, name)| {
                asset.set(key, &relative(&self.compiler.path_of(asset, name), copy))
            }));
        }
        let settings = ["meshdir", "texturedir", "assetdir", "strippath"];
        edits.extend(
            root.all("compiler").flat_map(|it| settings.map(|name| it.unset(name))).flatten(),
        );
        edits
    }

    /// Makes the geoms that collide for the one with this number.
    fn heirs(
        &self,
        number: usize,
        stand_ins: &StandIns,
        names: &mut NewNames,
    ) -> Result<Vec<Xml>, Problem> {
        let Geom { attributes, shape, mask, role, body, .. } = &self.geoms[number];
        let donor = match *role {
            Role::Promoted(donor) => donor.map(|it| &self.geoms[it].attributes),
            _ => Some(attributes),
        };
        let base = attributes.element().get("name").unwrap_or(&self.tree.bodies[*body].name);
        let mut own = Vec::new();
        let mut bare = |names: &mut NewNames, pose: Pose| {
            own.push(names.like(&format!("{base}_hull_{}", own.len())));
            let geom =
                xml! { geom, name: own[own.len() - 1], class: donor.map_or(MAIN, |it| it.class) };
            let given = donor.into_iter().flat_map(|it| it.element().attributes());
            let geom = given
                .filter(|(key, _)| CONTACT_ATTRIBUTES.contains(key))
                .fold(geom, |geom, (key, value)| geom.with(key, &value));
            // In older releases of MuJoCo, a class's `euler` would win over a `quat`.
            let axes = [Vector::x(), Vector::y()].map(|axis| pose * axis);
            let geom = geom
                .with("pos", &spaced(&pose.translation.vector))
                .with("xyaxes", &spaced(axes.iter().flatten()));
            // The geom that stays keeps its drag, so a hull must add none.
            let has_drag = donor.map_or(self.classes.main_sets("geom", "fluidshape"), |it| {
                it.get("fluidshape").is_some()
            });
            let geom = if has_drag { geom.with("fluidshape", &"none") } else { geom };
            geom.with("contype", &(mask[0] as i32))
                .with("conaffinity", &(mask[1] as i32))
                .with("mass", &0)
                .with("group", &HIDDEN_GROUP)
        };
        let mut geoms = Vec::new();
        let given = stand_ins.of(attributes.element());
        if given.is_none() {
            geoms.push(
                bare(names, shape.pose).with("type", &shape.kind).with("size", &spaced(shape.size)),
            );
        }
        for stand_in in given.unwrap_or_default() {
            geoms.push(match stand_in {
                StandIn::Primitive(it) => {
                    with_shape(bare(names, it.moved(&shape.pose).pose), it.shape)
                }
                StandIn::Mesh(hull, path) => {
                    if !names.meshes.contains_key(hull) {
                        let name = names.like(&format!("hull_{hull}"));
                        names.meshes.insert(*hull, (name, path.clone()));
                    }
                    bare(names, shape.pose)
                        .with("type", &"mesh")
                        .with("mesh", &names.meshes[hull].0)
                }
            });
        }
        let has_primitive =
            given.is_none_or(|all| all.iter().any(|it| matches!(it, StandIn::Primitive(_))));
        let spoils =
            |it: &&Element| it.get("fromto").is_some() || has_primitive && it.get("mesh").is_some();
        if let Some(default) = donor.iter().flat_map(|it| it.defaults()).find(spoils) {
            return Err(default.problem("gives a 'fromto' or a 'mesh' to a whole class, which would reshape its hulls; move that to each geom"));
        }
        names.heirs.insert(number, own);
        Ok(geoms)
    }

    /// The names of the geoms that collide for the one with this number, unless it still does itself.
    fn names_for(&self, number: usize, names: &NewNames) -> Option<Vec<String>> {
        let heirs = self.colliders_for(number).into_iter().map(|it| names.heirs.get(&it).cloned());
        heirs.collect::<Option<Vec<_>>>().map(|all| all.concat())
    }

    /// Repeats each `<pair>` for the hulls of its geoms. The first copy keeps the pair's name.
    fn pair_edits(&self, text: &str, names: &mut NewNames) -> Result<Vec<Edit>, Problem> {
        let mut edits = Vec::new();
        for (pair, ends) in self.explicit_pairs()? {
            let own = |number: usize| {
                Vec::from_iter(
                    self.geoms[number].attributes.element().get("name").map(String::from),
                )
            };
            let [ones, others] =
                ends.map(|number| self.names_for(number, names).unwrap_or_else(|| own(number)));
            let mut copies = Vec::new();
            for (one, other) in
                ones.iter().flat_map(|a| others.iter().map(move |b| (a, b))).filter(|(a, b)| a != b)
            {
                let renamed = pair
                    .get("name")
                    .filter(|_| !copies.is_empty())
                    .map(|it| pair.set("name", &names.like(&format!("{it}_{}", copies.len()))));
                let changes =
                    [pair.set("geom1", one), pair.set("geom2", other)].into_iter().chain(renamed);
                copies.push(edited(text, pair.range(), changes.collect()));
            }
            edits.push((pair.range(), copies.join(&pair.new_line(text))));
        }
        Ok(edits)
    }

    /// A sensor of a geom's contacts would find none once that stops colliding. It is given the geom's
    /// body instead, if that means the same.
    fn sensor_edits(&self, names: &NewNames) -> Result<Vec<Edit>, Problem> {
        let (sensors, mut edits) =
            (self.compiler.root.all("sensor").flat_map(Element::children), Vec::new());
        for sensor in sensors.filter(|it| matches!(it.name(), "contact" | "tactile")) {
            for (key, name) in sensor.attributes().filter(|(key, _)| key.starts_with("geom")) {
                let Some(&number) =
                    self.numbers.get(name).filter(|&&it| self.names_for(it, names).is_some())
                else {
                    continue;
                };
                let body = self.geoms[number].body;
                let colliders = self.geoms.iter().filter(|it| {
                    it.body == body && matches!(it.role, Role::Collider | Role::Replaced)
                });
                if sensor.name() == "tactile"
                    || colliders.count() > 1
                    || !names.taken.contains(&self.tree.bodies[body].name)
                {
                    let fault = format!(
                        "senses the contacts of {}, which several hulls will share; sense a body or a site instead",
                        quoted(name)
                    );
                    return Err(sensor.problem(fault));
                }
                edits.extend(sensor.unset(key).into_iter().chain([
                    sensor.set(&key.replace("geom", "body"), &self.tree.bodies[body].name),
                ]));
            }
        }
        Ok(edits)
    }
}
