//! An assembly's page: its parts, and over them the solids in which they overlap.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::Player;
use crate::digits::significant;
use crate::geom::Pose;
use crate::model::Model;
use crate::scene::{BodyId, PairFit, Scene};
use crate::solid::Operation;

/// The palette's blues, green and grey, which leave the warm colour to the overlaps.
const PART_COLOURS: [usize; 4] = [0, 2, 4, 7];
const VERMILION: usize = 5;

impl Player {
    /// Shows an assembly as it stands, with each overlap among `fits` as a body of its own. The first frame has all of
    /// them, and each later one has one.
    pub fn of_overlaps(
        title: String,
        scene: &Scene,
        name: &dyn Fn(BodyId) -> String,
        fits: &mut dyn Iterator<Item = ([&str; 2], PairFit)>,
    ) -> Self {
        let (mut player, mut shapes) = (Self::default(), HashMap::<_, (usize, Vec<_>)>::new());
        for body in scene.bodies() {
            let (Ok(model), Ok(pose)) = (scene.model(body), scene.pose(body)) else { continue };
            // The shapes of one body join one after another.
            let (owner, own) = shapes.entry(name(body)).or_insert_with(|| {
                player.bodies.push(name(body));
                (player.bodies.len() - 1, Vec::new())
            });
            own.push(body);
            player.add_still(model, PART_COLOURS[*owner % PART_COLOURS.len()], pose);
        }
        let overlaps = Vec::from_iter(fits.filter(|(_, fit)| fit.depth.depth > 0.0));
        let names = HashSet::<&str>::from_iter(overlaps.iter().flat_map(|(names, _)| *names));
        let operand = |name| (name, scene.operand_of(shapes[name].1.iter().copied()));
        let operands: HashMap<_, _> = names.into_par_iter().map(operand).collect();
        let shared = |([a, b], _): &([&str; 2], PairFit)| {
            let found = operands[a].as_ref()?.combine_within(
                Operation::Intersection,
                operands[b].as_ref()?,
                0.0,
            );
            Some(Arc::new(Model::new(&found.ok()??)))
        };
        let solids: Vec<_> = overlaps.par_iter().map(shared).collect();

        let mut frames = vec![(overlaps_label(overlaps.len()), None)];
        player.first_overlap = Some(player.bodies.len());
        for ((names @ [a, b], fit), solid) in overlaps.iter().zip(solids) {
            player.bodies.push(format!("The overlap of {a} and {b}"));
            solid.iter().for_each(|model| player.add_still(model, VERMILION, Pose::identity()));
            let place = fit.interference.map_or(fit.depth.point_a, |it| it.place);
            let pair = names.map(|name| shapes[name].0);
            frames.push((overlap_label(frames.len(), *names, fit), Some((pair, [place; 2], 0.0))));
        }
        (player.title, player.frames) = (title, frames);
        player
    }
}

fn overlaps_label(count: usize) -> String {
    match count {
        0 => "No parts overlap.".into(),
        1 => "One pair of parts overlaps, where it is orange. Step on for its figures.".into(),
        _ => format!(
            "{count} pairs of parts overlap, where it is orange. Step through them, from the thickest down."
        ),
    }
}

fn overlap_label(rank: usize, [a, b]: [&str; 2], fit: &PairFit) -> String {
    let figure = |value: f64| significant(value, 4);
    let size = fit.interference.zip(fit.overlap_volume);
    let size = size.map(|(it, volume)| {
        format!(", {} thick, with a volume of {}", figure(it.thickness), figure(volume))
    });
    format!(
        "{rank}. {a} and {b} overlap{}. A move of {} frees the second.",
        size.unwrap_or_default(),
        figure(fit.depth.depth)
    )
}
