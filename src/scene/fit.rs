//! An assembly's interference report.
//!
//! The pairs are first ranked, which is quick. The move that frees a deep pair takes a long search, so those are found
//! afterwards, in the order of the report.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::interference::{Interference, Solid};
use super::{BodyId, Octree, Scene};
use crate::geom::tolerance::{LEAST_TOUCH, TOUCH_ROUNDINGS};
use crate::geom::{Pose, Rigid, Vector, require};
use crate::model::{DEFAULT_SEGMENTS, Model, Posed};
use crate::query::{Depth, DepthOptions, Fit, Query};
use crate::solid::{Operand, united};
use crate::workers::{cancellable, once_in_parallel};

/// By default two bodies are close within this share of the smaller one's diagonal.
const CLOSE_SHARE: f64 = 0.01;
/// Two pairs of models are alike if they lie the same to this share of the smaller one's size. It is a hundredth of the
/// least overlap that counts.
const ALIKE_SHARE: f64 = 1e-11;
/// Each thread finds this many moves before their rows are given out.
const ROWS_A_THREAD: usize = 4;

/// How two close bodies fit.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PairFit {
    /// The bodies' relation and signed distance, and the move that frees the second.
    pub depth: Depth,
    /// The volume that they share, with a round primitive taken as 64-sided. It is None if they
    /// overlap and one has no inside.
    pub overlap_volume: Option<f64>,
    /// How thick their overlap is, and where. It is None if they do not overlap, or one has no inside.
    pub interference: Option<Interference>,
}

/// The close shapes of two bodies. A body is named by its first shape.
struct ClosePair {
    bodies: [BodyId; 2],
    shapes: Vec<[BodyId; 2]>,
}

/// What is known of one pair, and so of all that are like it.
struct Measures {
    pair: ClosePair,
    /// The shared volume and its thickness, unless the bodies only touch, or one has no inside.
    overlap: Option<(f64, Interference)>,
    depth: OnceLock<Depth>,
}

struct Survey<'a, F> {
    scene: &'a Scene,
    options: DepthOptions,
    shapes_of: F,
    /// The solid of each model, by its address. It is made when first needed.
    solids: HashMap<usize, OnceLock<Option<Solid>>>,
}

impl Scene {
    /// The pairs that overlap, touch, or are at most `within` apart, the thickest overlap first. By default
    /// that is a hundredth of the smaller body's diagonal. It uses all cores.
    ///
    /// # Panics
    ///
    /// Panics if `within` is NaN, or an option is NaN or negative.
    pub fn fits(&self, within: Option<f64>, options: &DepthOptions) -> Vec<([BodyId; 2], PairFit)> {
        self.ranked_fits(within, options, |body| vec![body], &|_, _| ()).collect()
    }

    /// [`fits`](Self::fits) where several of the scene's bodies are the shapes of one. `shapes_of` lists all the shapes
    /// of a shape's body, and the answer names each body by its first shape.
    pub(super) fn ranked_fits<'a, F: Fn(BodyId) -> Vec<BodyId> + Sync + 'a>(
        &'a self,
        within: Option<f64>,
        options: &DepthOptions,
        shapes_of: F,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> impl ExactSizeIterator<Item = ([BodyId; 2], PairFit)> + use<'a, F> {
        options.assert_valid();
        require::number("a distance", within.unwrap_or_default());
        let solids =
            self.bodies().map(|id| (address(self.shape(id).model), OnceLock::new())).collect();
        let survey = Survey { scene: self, options: *options, shapes_of, solids };
        let (distinct, mut rows) = survey.close_pairs(within);
        let (count, done) = (distinct.len(), AtomicUsize::new(0));
        let measure = |query: &mut Query, pair| {
            let found = survey.measure(query, pair, within);
            progress(done.fetch_add(1, Relaxed) + 1, count);
            found
        };
        let measures: Vec<_> = cancellable(distinct.into_par_iter().with_max_len(1))
            .map_init(|| survey.query(), measure)
            .collect();
        rows.retain(|&(_, number)| measures[number].is_some());
        let of = |number: usize| measures[number].as_ref().expect("the others are gone");
        rows.sort_by(|a, b| {
            of(a.1).rank().partial_cmp(&of(b.1).rank()).unwrap_or(std::cmp::Ordering::Equal)
        });

        let block = ROWS_A_THREAD * rayon::current_num_threads();
        (0..rows.len()).map(move |row| {
            let of = |&(_, number): &([BodyId; 2], usize)| {
                measures[number].as_ref().expect("the others are gone")
            };
            if of(&rows[row]).depth.get().is_none() {
                let mut seen = BTreeSet::new();
                let waiting = rows[row..].iter().take(block).filter(|it| seen.insert(it.1)).map(of);
                let waiting = Vec::from_iter(waiting).into_par_iter().with_max_len(1);
                cancellable(waiting).for_each(|it| _ = survey.depth(&mut survey.query(), it));
            }
            (rows[row].0, survey.fit(of(&rows[row]), rows[row].0))
        })
    }

    /// The union of `shapes` in the world's frame. The result is None if one of them has no inside.
    pub(crate) fn operand_of(&self, shapes: impl IntoIterator<Item = BodyId>) -> Option<Operand> {
        let operand = |id| {
            let body = Some(self.shape(id)).filter(|body| self.has_inside(body.model))?;
            Operand::new(&body.model.faceted(DEFAULT_SEGMENTS.into()).ok()?.moved(&body.pose).ok()?)
                .ok()
        };
        united(&shapes.into_iter().map(operand).collect::<Option<Vec<_>>>()?).ok()
    }

    fn has_inside(&self, model: &Model) -> bool {
        model.is_primitive() || !(self.options.surface || model.shape.is_cloud())
    }

    fn shape(&self, id: BodyId) -> Posed<'_> {
        self.posed(id).expect("it is one of the scene's bodies")
    }
}

impl Measures {
    /// Overlaps come first, from the thickest down, and then the rest by their distance.
    fn rank(&self) -> [f64; 2] {
        let distance = self.depth.get().map_or(f64::NEG_INFINITY, |it| it.signed_distance);
        [self.overlap.filter(|_| distance < 0.0).map_or(0.0, |(_, it)| -it.thickness), distance]
    }
}

impl<F: Fn(BodyId) -> Vec<BodyId> + Sync> Survey<'_, F> {
    fn query(&self) -> Query {
        Query::with_options(&self.scene.options)
    }

    /// The pairs whose boxes are close, without those that are like an earlier one. Also lists all of them, each with
    /// the number of the one that it is like.
    fn close_pairs(&self, within: Option<f64>) -> (Vec<ClosePair>, Vec<([BodyId; 2], usize)>) {
        let (scene, mut tree) = (self.scene, Octree::default());
        // A new tree numbers its items in order.
        let ids = Vec::from_iter(scene.bodies());
        for body in ids.iter().map(|&id| scene.shape(id)) {
            tree.insert(
                body.bounds()
                    .grown(reach_of(body, within).min(f64::from(f32::MAX)) / 2.0 + slack_of(body)),
            );
        }
        let mut by_bodies = BTreeMap::<_, Vec<_>>::new();
        for mut shapes in
            tree.overlapping_pairs().into_iter().map(|items| items.map(|item| ids[item.index()]))
        {
            shapes.sort_unstable();
            if scene.is_tested(shapes) {
                by_bodies
                    .entry(shapes.map(|shape| (self.shapes_of)(shape)[0]))
                    .or_default()
                    .push(shapes);
            }
        }
        let (mut distinct, mut rows, mut numbers) = (Vec::new(), Vec::new(), HashMap::new());
        for (bodies, mut shapes) in by_bodies {
            let is_plain = bodies.iter().all(|&body| (self.shapes_of)(body).len() == 1);
            let number = match is_plain {
                true => *numbers
                    .entry(likeness(bodies.map(|id| scene.shape(id))))
                    .or_insert(distinct.len()),
                false => distinct.len(),
            };
            shapes.sort_unstable();
            distinct.extend((number == distinct.len()).then_some(ClosePair { bodies, shapes }));
            rows.push((bodies, number));
        }
        (distinct, rows)
    }

    /// Finds all that ranks a pair, unless its bodies are not close.
    fn measure(
        &self,
        query: &mut Query,
        mut pair: ClosePair,
        within: Option<f64>,
    ) -> Option<Measures> {
        let posed = |shapes: &[BodyId; 2]| shapes.map(|id| self.scene.shape(id));
        let reach = |[a, b]: [Posed; 2]| reach_of(a, within).min(reach_of(b, within));
        pair.shapes.retain(|shapes| {
            let [a, b] = posed(shapes);
            query.within(a, b, reach([a, b]) + slack_of(a) + slack_of(b))
        });
        let farthest = pair.shapes.iter().map(posed).map(reach).reduce(f64::max)?;
        let is_deep = pair
            .shapes
            .iter()
            .map(posed)
            .any(|[a, b]| query.meet_beyond_touch(a, b, &self.options));
        let mut measures = Measures { pair, overlap: None, depth: OnceLock::new() };
        if is_deep {
            measures.overlap = self.overlap(query, &measures.pair);
        }
        if measures.overlap.is_none() {
            let depth = self.depth(query, &measures);
            (depth.signed_distance <= farthest).then_some(())?;
            if !is_deep && self.may_share(&depth) {
                measures.overlap = self.overlap(query, &measures.pair);
            }
        }
        Some(measures)
    }

    fn may_share(&self, found: &Depth) -> bool {
        match found.relation {
            Fit::Apart => false,
            Fit::Touching => self.options.touch.is_some(),
            Fit::Overlapping | Fit::Undecided => true,
        }
    }

    fn overlap(&self, query: &mut Query, pair: &ClosePair) -> Option<(f64, Interference)> {
        let scene = self.scene;
        let gaps = pair.shapes.iter().map(|&[a, b]| query.distance(scene.shape(a), scene.shape(b)));
        let contact = gaps.min_by(|a, b| a.distance.total_cmp(&b.distance))?.point_a;
        let solid = |side: usize| match Vec::from_iter(BTreeSet::from_iter(
            pair.shapes.iter().map(|it| it[side]),
        ))[..]
        {
            [id] => {
                let Posed { model, pose } = scene.shape(id);
                let make = || scene.has_inside(model).then(|| Solid::of(model)).flatten();
                Some((once_in_parallel(&self.solids[&address(model)], make).clone()?, pose))
            }
            ref shapes => Some((
                Solid::of_operand(scene.operand_of(shapes.iter().copied())?),
                Pose::identity(),
            )),
        };
        let ((a, pose_a), (b, pose_b)) = (solid(0)?, solid(1)?);
        Some(Solid::overlap([&a, &b], [pose_a, pose_b], contact))
    }

    /// The depth of a pair's worst shapes, with a move that frees all of them.
    fn depth(&self, query: &mut Query, Measures { pair, depth, .. }: &Measures) -> Depth {
        *once_in_parallel(depth, || {
            let shape = |id| self.scene.shape(id);
            let depths = Vec::from_iter(
                pair.shapes
                    .iter()
                    .map(|&[a, b]| query.depth_with(shape(a), shape(b), &self.options)),
            );
            let worst =
                depths.iter().min_by(|a, b| a.signed_distance.total_cmp(&b.signed_distance));
            let mut worst = *worst.expect("a close pair has close shapes");
            worst.lower_bound = depths.iter().map(|it| it.lower_bound).fold(0.0, f64::max);
            if depths.iter().any(|it| it.relation == Fit::Overlapping) {
                worst.relation = Fit::Overlapping;
            }
            let [a, b] = pair
                .bodies
                .map(|body| Vec::from_iter((self.shapes_of)(body).into_iter().map(shape)));
            let is_settled = worst.depth == 0.0 || a.len() + b.len() == 2;
            if is_settled { worst } else { query.depth_of_bodies([&a, &b], &worst, &self.options) }
        })
    }

    /// The fit of two `bodies`, from the `measures` of a pair like them.
    fn fit(&self, measures: &Measures, bodies: [BodyId; 2]) -> PairFit {
        let mut depth = *measures.depth.get().expect("it has just been found");
        let mut overlap = measures.overlap.filter(|_| self.may_share(&depth));
        if bodies != measures.pair.bodies {
            let [from, to] =
                [measures.pair.bodies[0], bodies[0]].map(|id| self.scene.shape(id).pose);
            let motion = Rigid::new(&(to * from.inverse()));
            depth = depth.moved(&motion);
            overlap.iter_mut().for_each(|(_, it)| it.place = motion.apply(&it.place));
        }
        let overlap_volume =
            if self.may_share(&depth) { overlap.map(|it| it.0) } else { Some(0.0) };
        PairFit {
            depth,
            overlap_volume,
            interference: overlap.map(|it| it.1).filter(|it| it.thickness > 0.0),
        }
    }
}

fn address(model: &Model) -> usize {
    std::ptr::from_ref(model).addr()
}

/// The widest gap at which a body is close to one that is no smaller.
fn reach_of(body: Posed, within: Option<f64>) -> f64 {
    within.unwrap_or(CLOSE_SHARE * body.model.bounds().diagonal()).max(0.0)
}

/// A gap that a body's rounding or its facets explain is a touch, however small the reach is. This bounds that gap.
fn slack_of(body: Posed) -> f64 {
    let mesh = body.model.mesh();
    mesh.deflection()
        + TOUCH_ROUNDINGS * mesh.rounding_step()
        + LEAST_TOUCH * body.bounds().largest_coordinate()
}

/// A key that two pairs share if they have the same models, and those lie alike.
fn likeness([a, b]: [Posed; 2]) -> ([usize; 2], [[u64; 3]; 4]) {
    let (place, bounds) = (Rigid::new(&a.pose).view_of(&Rigid::new(&b.pose)), b.model.bounds());
    let unit = (ALIKE_SHARE * bounds.diagonal().min(a.model.bounds().diagonal()))
        .max(f64::MIN_POSITIVE.sqrt());
    let marks = [Vector::zeros(), Vector::x(), Vector::y(), Vector::z()]
        .map(|way| bounds.centre() + way * bounds.diagonal());
    (
        [a.model, b.model].map(address),
        marks.map(|p| {
            place.apply(&p).coords.data.0[0].map(|x| ((x / unit).round() + 0.0).to_bits())
        }),
    )
}
