//! Which closed shells are cavities, and of which others.
//!
//! Shells are judged from the largest down. Each takes what surrounds it from one shell that holds
//! it, so a nest of thousands costs about one test a shell.

use std::cell::OnceCell;

use super::shell_search::{ClosedSet, Winding};
use crate::geom::tolerance::EMPTY_VOLUME;
use crate::geom::{Bounds, BoxTree, MassProperties, Point, Triangle, Vector, Windings, triangle};

/// How many faces of a shell are asked whether it is inside another that it does not cross. They
/// disagree only where the two touch.
const NESTING_SAMPLES: usize = 9;

pub(super) struct ClosedShell {
    pub faces: Vec<u32>,
    /// The volume by the faces' present winding, which is negative if they look inward.
    pub signed_volume: f64,
    /// Whether the input winds the shell to look outward, or None if it winds it both ways equally.
    is_outward: Option<bool>,
    bounds: Bounds,
    face_tree: OnceCell<BoxTree>,
}

impl ClosedShell {
    pub fn new(ClosedSet { faces, winding }: ClosedSet, corners: impl Fn(u32) -> Triangle) -> Self {
        let triangles = || faces.iter().map(|&face| corners(face));
        let bounds = Bounds::around(triangles().flatten());
        let signed_volume = MassProperties::volume_of(triangles(), &bounds.centre());
        let is_outward = (winding != Winding::Both)
            .then_some((winding == Winding::AsInput) == (signed_volume > 0.0));
        Self { faces, signed_volume, is_outward, bounds, face_tree: OnceCell::new() }
    }

    pub fn has_volume(&self, corners: impl Fn(u32) -> Triangle) -> bool {
        let area: f64 = self.faces.iter().map(|&face| triangle::area(&corners(face))).sum();
        self.signed_volume.abs() > EMPTY_VOLUME * area * self.bounds.diagonal()
    }

    /// The shell's box as a point in six dimensions. A box that encloses another is no less along any of
    /// the six axes.
    fn extent(&self) -> nalgebra::Point<f64, 6> {
        let Bounds { min, max } = self.bounds;
        [-min.x, -min.y, -min.z, max.x, max.y, max.z].into()
    }

    /// Whether `inner` lies wholly inside this shell. They may touch, and rounding may then have put it `slack` outside.
    fn holds(&self, inner: &Self, corners: impl Fn(u32) -> Triangle, slack: f64) -> bool {
        let own = |item: u32| corners(self.faces[item as usize]);
        let tree = self.face_tree.get_or_init(|| {
            BoxTree::new(self.faces.iter().map(|&face| Bounds::around(corners(face))))
        });
        let is_inside = |p: &&Point| {
            !Windings::default().shells_around(p, tree, |item| Some((0, own(item)))).is_empty()
        };
        let crosses = |face: Triangle| {
            let bounds = Bounds::around(face);
            tree.find(|b| b.overlaps(&bounds), |item| triangle::cross_properly(&face, &own(item)))
                .is_some()
        };
        // The centres are sorted, so that the order of the faces does not choose the samples.
        let mut centres: Vec<Point> =
            inner.faces.iter().map(|&face| triangle::centroid(&corners(face))).collect();
        let slant = |p: &Point| p.coords.dot(&Vector::from(super::bodies::SLANT));
        centres.sort_unstable_by(|p, q| slant(p).total_cmp(&slant(q)));
        let samples = centres.iter().step_by(centres.len().div_ceil(NESTING_SAMPLES));
        let faces = || inner.faces.iter().map(|&face| corners(face));
        let is_clear = |face: Triangle| {
            let sunk = sunk(&face, slack, inner.signed_volume.signum());
            !crosses(sunk) && is_inside(&&triangle::centroid(&sunk))
        };
        2 * samples.clone().filter(is_inside).count() > samples.len()
            && (!faces().any(crosses) || faces().all(is_clear))
    }
}

/// A face with its edges drawn in by `depth`, and moved as far into its shell, which it looks out of if `outward` is 1.
fn sunk(face @ [a, b, c]: &Triangle, depth: f64, outward: f64) -> Triangle {
    let (normal, centre) = ((b - a).cross(&(c - a)), triangle::centroid(face));
    // The centroid is a third of the least height from the longest edge.
    let kept = (1.0 - 3.0 * depth * triangle::longest_edge(face) / normal.norm()).max(0.0);
    let step = normal.try_normalize(0.0).unwrap_or_default() * (outward * depth);
    face.map(|p| centre + (p - centre) * kept - step)
}

/// A set of material shells, as the first link of a list that other sets may share.
type ShellSet = Option<u32>;

#[derive(Clone, Copy, Debug)]
struct SetLink {
    shell: u32,
    rest: ShellSet,
    /// Whether the set from here on has a shell that is wound inward, outward, or both ways.
    windings: [bool; 3],
}

/// For each closed shell that is a cavity, the material shells that it hollows.
#[derive(Clone, Debug, Default)]
pub(super) struct Cavities {
    hosts: Vec<ShellSet>,
    links: Vec<SetLink>,
}

/// What a shell passes on to those that it holds.
#[derive(Default)]
struct Surroundings {
    /// The material just inside the shell.
    material: ShellSet,
    /// The shells whose boxes enclose its box, though they do not hold it.
    bystanders: Vec<u32>,
}

impl Cavities {
    /// Finds the cavities among `shells`, which must be sorted from the largest down. One may reach `slack` out of its host.
    pub fn find(
        shells: &[ClosedShell],
        corners: impl Fn(u32) -> Triangle + Copy,
        slack: f64,
    ) -> Self {
        let is_alike = |shell: &ClosedShell| {
            shell.is_outward.is_some() && shell.is_outward == shells[0].is_outward
        };
        match shells.iter().all(is_alike) {
            true => Self { hosts: vec![None; shells.len()], links: Vec::new() },
            false => Self::with_burials(shells, corners, slack).0,
        }
    }

    /// Finds the cavities, and also says for each shell whether it lies wholly in the material of the
    /// others.
    pub fn with_burials(
        shells: &[ClosedShell],
        corners: impl Fn(u32) -> Triangle + Copy,
        slack: f64,
    ) -> (Self, Vec<bool>) {
        let mut found = Self { hosts: vec![None; shells.len()], links: Vec::new() };
        let mut is_buried = Vec::new();
        let extents = BoxTree::new(shells.iter().map(|shell| Bounds::around([shell.extent()])));
        let least_around = |shell: &ClosedShell| shell.extent().map(|it| it - slack);
        let mut judged: Vec<Surroundings> = Vec::new();
        for (inner, id) in shells.iter().zip(0..) {
            let holds =
                |outer: u32| outer < id && shells[outer as usize].holds(inner, corners, slack);
            let may_enclose = |node: &Bounds<6>| node.max >= least_around(inner);
            // The tree meets small boxes first, so the parent is one of the nearest shells.
            let parent = extents.find(may_enclose, holds);
            let inherited = parent.map(|parent| &judged[parent as usize]);
            let mut unknown = inherited.map_or(Vec::new(), |parent| parent.bystanders.clone());
            let all_enclose_parent = |node: &Bounds<6>| {
                parent.is_some_and(|parent| node.min >= least_around(&shells[parent as usize]))
            };
            extents.for_each(
                |node| may_enclose(node) && !all_enclose_parent(node),
                |other| unknown.push(other),
            );
            let (around, bystanders): (Vec<u32>, _) = unknown
                .into_iter()
                .filter(|&other| other != id)
                .partition(|&outer| parent.is_some() && holds(outer));

            let mut material =
                found.enter(inherited.and_then(|parent| parent.material), &around, shells);
            is_buried.push(material.is_some());
            if found.is_opposed(material, inner.is_outward) {
                found.hosts[id as usize] = material.take();
            } else {
                material = found.with(material, id, shells);
            }
            judged.push(Surroundings { material, bystanders });
        }
        (found, is_buried)
    }

    pub fn shell_count(&self) -> usize {
        self.hosts.len()
    }

    pub fn is_cavity(&self, shell: u32) -> bool {
        self.hosts[shell as usize].is_some()
    }

    /// The material shells that `shell` hollows. There are none unless it is a cavity.
    pub fn hosts(&self, shell: u32) -> impl Iterator<Item = u32> {
        self.members(self.hosts[shell as usize])
    }

    pub fn heap_bytes(&self) -> usize {
        size_of_val(&self.hosts[..]) + size_of_val(&self.links[..])
    }

    fn members(&self, set: ShellSet) -> impl Iterator<Item = u32> {
        let links = std::iter::successors(set, |&link| self.links[link as usize].rest);
        links.map(|link| self.links[link as usize].shell)
    }

    fn windings(&self, set: ShellSet) -> [bool; 3] {
        set.map_or([false; 3], |link| self.links[link as usize].windings)
    }

    fn with(&mut self, rest: ShellSet, shell: u32, shells: &[ClosedShell]) -> ShellSet {
        let mut windings = self.windings(rest);
        windings[shells[shell as usize].is_outward.map_or(2, usize::from)] = true;
        self.links.push(SetLink { shell, rest, windings });
        Some(self.links.len() as u32 - 1)
    }

    /// The material that is left of `set` within the shells `around` as well.
    fn enter(&mut self, mut set: ShellSet, around: &[u32], shells: &[ClosedShell]) -> ShellSet {
        let hollowed: Vec<u32> = around.iter().flat_map(|&shell| self.hosts(shell)).collect();
        let mut added: Vec<u32> =
            around.iter().copied().filter(|&shell| !self.is_cavity(shell)).collect();
        if !hollowed.is_empty() {
            added.extend(self.members(set.take()));
            added.retain(|shell| !hollowed.contains(shell));
        }
        added.into_iter().fold(set, |set, shell| self.with(set, shell, shells))
    }

    /// Whether a shell is wound against some of `material`. In a double-sided export, every shell within material is.
    fn is_opposed(&self, material: ShellSet, is_outward: Option<bool>) -> bool {
        let [has_inward, has_outward, has_both] = self.windings(material);
        is_outward.map_or(
            has_both,
            |is_outward| if is_outward { has_inward } else { has_outward || has_both },
        )
    }
}
