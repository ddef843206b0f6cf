//! The first contacts of a scene's bodies as they move.

use rayon::prelude::*;

use super::{BodyId, Octree, Scene, SceneError};
use crate::geom::Pose;
use crate::query::{FirstContact, MotionOptions, Moving, Query};

impl Scene {
    /// The pairs that would meet if some bodies went from where they are to `ends`, all in the same
    /// time. Each comes with its [first contact](Query::first_contact), which is never `Clear`. It
    /// uses all cores, and moves nothing.
    pub fn first_contacts(
        &self,
        ends: &[(BodyId, Pose)],
        options: &MotionOptions,
    ) -> Result<Vec<([BodyId; 2], FirstContact)>, SceneError> {
        let motion = |&(id, end): &(BodyId, Pose)| {
            let body = self.body(id)?;
            Ok((id, body.model.try_moving(body.pose, end)?))
        };
        let motions = ends.iter().map(motion).collect::<Result<_, SceneError>>()?;
        Ok(self.sweep(motions, options, |query, _, [a, b]| query.first_contact_with(a, b, options)))
    }

    /// Asks about each tested pair whose paths come close. Bodies with no motion stay where they
    /// are.
    pub(super) fn sweep<'a>(
        &'a self,
        motions: Vec<(BodyId, Moving<'a>)>,
        options: &MotionOptions,
        ask: impl Fn(&mut Query, [BodyId; 2], [Moving<'a>; 2]) -> FirstContact + Sync,
    ) -> Vec<([BodyId; 2], FirstContact)> {
        let mut by_index = vec![None; self.bodies.len()];
        motions.into_iter().for_each(|(id, moving)| by_index[id.index()] = Some(moving));
        let way = |id: BodyId| {
            Some((id, by_index[id.index()].or_else(|| Some(self.posed(id).ok()?.into()))?))
        };
        let ways: Vec<(BodyId, Moving)> = self.bodies().filter_map(way).collect();
        // A new tree numbers its items in order.
        let mut tree = Octree::default();
        ways.iter().for_each(|(_, moving)| _ = tree.insert(moving.bounds()));
        let mut pairs = tree.pairs_within(options.gap());
        pairs.par_sort_unstable();
        let answer = |query: &mut Query, items: [BodyId; 2]| {
            let [(a, moving_a), (b, moving_b)] = items.map(|item| ways[item.index()]);
            let found = self.is_tested([a, b]).then(|| ask(query, [a, b], [moving_a, moving_b]))?;
            (found != FirstContact::Clear).then_some(([a, b], found))
        };
        pairs
            .into_par_iter()
            .map_init(|| Query::with_options(&self.options), answer)
            .flatten()
            .collect()
    }
}
