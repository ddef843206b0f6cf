//! Proving that no valid patch weighs more than 1, by branch and bound.
//!
//! The search rules a set of faces out only for a reason that holds for every patch around it. So it
//! may take for a patch what is none, which costs some of the bound but never its truth.

use std::collections::BTreeSet;

use super::reach::Reach;
use super::refute::Refuter;
use crate::geom::heap::MinHeap;
use crate::mesh::FaceId;
use crate::patches::Surface;
use crate::patches::grower::Labels;
use crate::patches::piece::Piece;
use crate::patches::surface::Region;
use crate::workers::checkpoint;

/// A patch is too heavy above this. The margin is far more than the rounding of a sum.
const HEAVY: f64 = 1.0 + 1e-6;
/// The search around one face may take this many steps of work. A step is one face of a walk.
const WORK_A_ROOT: usize = 20_000;
/// The cost of each face in a hull, in steps of work.
const HULL_WORK: usize = 60;
/// A search is at most this deep, which bounds the stack.
const MOST_CHOSEN: usize = 256;
/// A face with this many partners gets no weight, as listing them all would be quadratic.
const MOST_PARTNERS: usize = 4096;
/// Only this many of a face's partners, the nearest, are put to the test of a hull.
const MOST_PAIR_HULLS: usize = 600;

/// What came of proving some weights. Faces are known by their places in the region.
#[derive(Default)]
pub(super) struct Priced {
    /// The sum of the weights that were proven.
    pub proven: f64,
    pub heavy_patches: Vec<Vec<u32>>,
    /// The faces around which the search ran out of work.
    pub given_up: Vec<usize>,
}

/// The search ran out of work.
struct GaveUp;

pub(super) struct Pricing<'a> {
    surface: &'a Surface,
    region: &'a Region,
    /// The weight of each face, by its place in the region.
    weights: Vec<f64>,
    /// The sorted faces that each face might share a patch with. A list is empty until it is needed.
    partners: Vec<Vec<FaceId>>,
    /// The faces that the sought patch must hold, the root first.
    chosen: Vec<FaceId>,
    /// The faces of a set that is being walked over, marked with the number of the walk.
    marks: Labels<'a>,
    mark: u32,
    reach: Reach<'a>,
    refuter: Refuter,
    piece: Piece,
    work_limit: usize,
}

impl<'a> Pricing<'a> {
    pub fn new(surface: &'a Surface, region: &'a Region) -> Self {
        let face_count = surface.faces_in(region).len();
        Self {
            surface,
            region,
            weights: vec![0.0; face_count],
            partners: vec![Vec::new(); face_count],
            chosen: Vec::new(),
            marks: Labels::new(surface, region),
            mark: 0,
            reach: Reach::new(surface, region),
            refuter: Refuter::default(),
            piece: Piece::default(),
            work_limit: 0,
        }
    }

    pub fn work(&self) -> usize {
        self.reach.work
    }

    /// Takes weight away until no valid patch is too heavy.
    ///
    /// Each weighted face in turn is the root. It keeps its weight only if no patch around it is too
    /// heavy. Weights only fall, so later searches can then leave that face out.
    pub fn prove(&mut self, weights: Vec<f64>) -> Priced {
        self.weights = weights;
        let mut roots = self.surface.faces_in(self.region).to_vec();
        roots.retain(|&face| self.weight(face) > 0.0);
        roots.sort_by(|&a, &b| self.weight(b).total_cmp(&self.weight(a)));
        roots.iter().for_each(|&root| self.find_partners(root));
        let (mut cleared, mut priced) = (Labels::new(self.surface, self.region), Priced::default());
        for root in roots {
            checkpoint();
            let place = self.place(root);
            match self.finds_heavy_patch_around(root, &cleared) {
                Ok(true) => priced.heavy_patches.push(self.enlarged(&self.chosen.clone())),
                Err(GaveUp) => priced.given_up.push(place),
                Ok(false) => {
                    cleared.set(root, 0);
                    continue;
                }
            }
            self.weights[place] = 0.0;
        }
        Priced { proven: self.weights.iter().sum::<f64>() / (HEAVY * HEAVY), ..priced }
    }

    fn finds_heavy_patch_around(&mut self, root: FaceId, cleared: &Labels) -> Result<bool, GaveUp> {
        (self.chosen, self.work_limit) = (vec![root], self.work() + WORK_A_ROOT);
        let partners = self.partners_of(root).ok_or(GaveUp)?.to_vec();
        let allowed = self.narrowed(&partners, |face| cleared.get(face).is_none());
        self.finds_heavy_patch(allowed.ok_or(GaveUp)?)
    }

    fn partners_of(&self, face: FaceId) -> Option<&[FaceId]> {
        Some(&self.partners[self.place(face)][..]).filter(|it| is_listed(it))
    }

    /// Lists the reach of `face`, where a pair that its hull refutes counts as a clash too.
    fn find_partners(&mut self, face: FaceId) {
        let (surface, region) = (self.surface, self.region);
        if !self.partners[self.place(face)].is_empty() {
            return;
        }
        checkpoint();
        let mut hulls = 0;
        let is_partner = |other| match &self.partners[surface.place_in(region, other)] {
            known if is_listed(known) => known.binary_search(&face).is_ok(),
            _ => {
                !surface.clash(face, other)
                    && !surface.reflex_neighbours(face).any(|it| it == other)
                    && {
                        hulls += 1;
                        hulls > MOST_PAIR_HULLS || !self.refuter.refutes(surface, &[face, other])
                    }
            }
        };
        let mut partners = self.reach.walk(&[face], MOST_PARTNERS, is_partner).to_vec();
        partners.sort_unstable();
        self.reach.work += 2 * HULL_WORK * hulls.min(MOST_PAIR_HULLS);
        self.partners[surface.place_in(region, face)] = partners;
    }

    /// Seeks a heavy patch that holds the chosen faces and lies among the `allowed`, and leaves it as
    /// the chosen. Each pass tries one more face in the patch, and then bars it.
    fn finds_heavy_patch(&mut self, mut allowed: Vec<FaceId>) -> Result<bool, GaveUp> {
        let is_heavy = self.load(&self.chosen) > HEAVY;
        self.reach.work += allowed.len();
        if self.work() > self.work_limit || self.chosen.len() > MOST_CHOSEN {
            return if is_heavy { Ok(true) } else { Err(GaveUp) };
        }
        if !self.may_be_heavy(&allowed) || is_heavy && self.is_refuted() {
            return Ok(false);
        }
        loop {
            let next = if is_heavy { self.connector(&allowed) } else { self.heaviest(&allowed) };
            let Some(next) = next else { return Ok(is_heavy) };
            self.chosen.push(next);
            let kept: Vec<FaceId> =
                allowed.iter().copied().filter(|&f| self.may_share(next, f)).collect();
            if let Some(narrowed) = self.narrowed(&kept, |_| true)
                && self.finds_heavy_patch(narrowed)?
            {
                return Ok(true);
            }
            self.chosen.pop();
            match self.narrowed(&allowed, |face| face != next) {
                Some(rest) if self.may_be_heavy(&rest) => allowed = rest,
                _ => return Ok(false),
            }
        }
    }

    fn may_share(&self, a: FaceId, b: FaceId) -> bool {
        let listed = |face, other| Some(self.partners_of(face)?.binary_search(&other).is_ok());
        listed(a, b).or_else(|| listed(b, a)).unwrap_or_else(|| !self.surface.clash(a, b))
    }

    /// A patch holds at most one face of a set whose faces all clash. So the weights are dealt out among
    /// such sets, and each set counts once.
    fn may_be_heavy(&mut self, allowed: &[FaceId]) -> bool {
        if self.load(allowed) <= HEAVY {
            return false;
        }
        let weighted = allowed.iter().map(|&face| (face, self.weight(face)));
        let mut left: Vec<_> = weighted.filter(|&(_, weight)| weight > 0.0).collect();
        left.sort_unstable_by(|a, b| b.1.total_cmp(&a.1));
        let (mut most, mut clashing) = (0.0, Vec::new());
        while let Some(&(_, share)) = left.first().filter(|_| most <= HEAVY) {
            most += share;
            clashing.clear();
            self.reach.work += left.len() / 2;
            left.retain(|&(face, _)| {
                let joins = clashing.iter().all(|&other| !self.may_share(other, face));
                clashing.extend(joins.then_some(face));
                !joins
            });
        }
        most > HEAVY
    }

    /// The allowed faces that stay and are still connected to the root, if all the chosen are among them.
    fn narrowed(
        &mut self,
        allowed: &[FaceId],
        stays: impl Fn(FaceId) -> bool,
    ) -> Option<Vec<FaceId>> {
        let mark = self.mark(allowed);
        let may_enter = |face| self.marks.get(face) == Some(mark) && stays(face);
        let left = self.reach.walk(&self.chosen[..1], usize::MAX, may_enter).to_vec();
        self.chosen.iter().all(|face| left.contains(face)).then_some(left)
    }

    fn heaviest(&self, allowed: &[FaceId]) -> Option<FaceId> {
        let free = allowed.iter().filter(|&&f| self.weight(f) > 0.0 && !self.chosen.contains(&f));
        free.copied().max_by(|&a, &b| self.weight(a).total_cmp(&self.weight(b)))
    }

    /// The first face on a shortest way from the root's part of the chosen faces to another part.
    fn connector(&mut self, allowed: &[FaceId]) -> Option<FaceId> {
        let chosen = &self.chosen;
        let joined = self.reach.walk(&chosen[..1], usize::MAX, |f| chosen.contains(&f)).to_vec();
        let apart: Vec<FaceId> = chosen.iter().copied().filter(|f| !joined.contains(f)).collect();
        let (surface, mark) = (self.surface, self.mark(allowed));
        let near = self.reach.walk(&apart, usize::MAX, |face| self.marks.get(face) == Some(mark));
        near.iter().copied().find(|&face| surface.neighbours(face).any(|f| joined.contains(&f)))
    }

    /// The places of `patch` and of the faces that can join it, since a larger patch says more of the
    /// weights. Heavier faces join first.
    pub fn enlarged(&mut self, patch: &[FaceId]) -> Vec<u32> {
        let (surface, mut members) = (self.surface, BTreeSet::from_iter(patch.iter().copied()));
        let is_valid = self.reach.walk(&patch[..1], usize::MAX, |f| members.contains(&f)).len()
            == patch.len()
            && self.piece.assemble(surface, patch, |face| members.contains(&face));
        let (mut frontier, mut seen, mut joined) =
            (MinHeap::default(), members.clone(), patch.to_vec());
        loop {
            for next in joined.drain(..).flat_map(|face| surface.neighbours(face)) {
                if seen.insert(next) {
                    frontier.push(-self.weight(next), seen.len(), next);
                }
            }
            let Some((.., next)) = frontier.pop() else { break };
            self.reach.work += HULL_WORK / 2;
            let fits = match is_valid {
                true => self.piece.try_add(surface, next, |face| members.contains(&face)),
                false => {
                    members.len() < MOST_CHOSEN
                        && members.iter().all(|&face| self.may_share(face, next))
                }
            };
            if fits {
                members.insert(next);
                joined.push(next);
            }
        }
        members.iter().map(|&face| self.place(face) as u32).collect()
    }

    /// Pairs have been tried already, in listing the partners.
    fn is_refuted(&mut self) -> bool {
        self.chosen.len() > 2 && {
            self.reach.work += HULL_WORK * self.chosen.len();
            self.refuter.refutes(self.surface, &self.chosen)
        }
    }

    fn mark(&mut self, faces: &[FaceId]) -> u32 {
        self.mark += 1;
        faces.iter().for_each(|&face| self.marks.set(face, self.mark));
        self.mark
    }

    fn load(&self, faces: &[FaceId]) -> f64 {
        faces.iter().map(|&face| self.weight(face)).sum()
    }

    fn weight(&self, face: FaceId) -> f64 {
        self.weights[self.place(face)]
    }

    fn place(&self, face: FaceId) -> usize {
        self.surface.place_in(self.region, face)
    }
}

/// Whether a face's partners have been listed in full.
fn is_listed(partners: &[FaceId]) -> bool {
    (1..MOST_PARTNERS).contains(&partners.len())
}
