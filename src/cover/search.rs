//! Sharing out the chunks among few clusters, none of whose hulls enters an obstacle.
//!
//! To do with one cluster less, its chunks go into a pool. Each joins a neighbour if it can, and
//! otherwise pushes its way in where that ejects the least. A chunk weighs more each time that it
//! has to push, so the awkward ones settle and the easy ones move on. This is the ejection pool
//! with which Nagata and Bräysy (2009) empty a route of a vehicle fleet.

use std::sync::Arc;

use super::balls::EmptyBalls;
use super::chunk_tree::{ChunkId, ChunkTree};
use super::cluster::{Cluster, Members, Obstacles, Separator};
use super::goal::Goal;
use crate::random::Random;
use crate::workers::checkpoint;

/// A chunk tries to join this many clusters, which may be the next number of its sizes away.
const NEIGHBOURS: usize = 6;
const REACH: f64 = 4.0;
/// The weight of a chunk that has never pushed. Each push adds 1.
const FIRST_WEIGHT: f64 = 0.3;
/// A chunk may eject this many times its own weight.
const DEAREST_PUSH: f64 = 3.0;
/// An attempt is given up once the pool holds this many chunks more than three times its smallest size.
const SPARE_CHUNKS: usize = 30;
/// No push ejects more chunks than this.
const MOST_EJECTED: usize = 12;
/// No chunk is cut finer than this share of the error, unless it enters a keep-out.
const FINEST: f64 = 0.25;
/// Among clusters that touch a chunk, or chunks of equal weight, the distance between centres counts this much.
const TIE_BREAK: f64 = 0.1;

/// The list is cheap to copy, so that a failed attempt can be undone.
pub(super) type Clusters = Vec<Arc<Cluster>>;

pub(super) struct CoverSearch<'a> {
    pub chunks: ChunkTree<'a>,
    pub obstacles: Obstacles<'a>,
    pub clusters: Clusters,
    /// Chunks up to this size are moved whole.
    grain: f64,
    /// So are chunks up to this share of their cluster's size.
    fineness: f64,
    pub random: Random,
    /// The blocks scanned so far. Budgets count these and not time, which would make results differ between runs.
    pub work: u64,
    /// The chunks that are in no cluster.
    pool: Vec<ChunkId>,
    /// How often each chunk has had to push in this attempt.
    pushes: Vec<u32>,
}

/// A cluster as it would be after a push.
struct Push {
    members: Members,
    separators: Vec<(usize, Separator)>,
    ejected: Vec<ChunkId>,
    cost: f64,
}

impl<'a> CoverSearch<'a> {
    /// A search with no cluster yet, and all the chunks in its pool.
    pub fn new(goal: &'a Goal, chunks: ChunkTree<'a>, error: f64, seed: u64) -> Self {
        Self {
            pool: (0..chunks.count() as ChunkId).collect(),
            chunks,
            obstacles: Obstacles { goal, balls: EmptyBalls::default(), error },
            clusters: Vec::new(),
            grain: f64::INFINITY,
            fineness: 1.0,
            random: Random::new(seed),
            work: 0,
            pushes: Vec::new(),
        }
    }

    /// From now on, chunks are cut down to this share of a cluster's size. There must be a cluster.
    pub fn refine_to(&mut self, fineness: f64) {
        let mut sizes: Vec<f64> =
            self.clusters.iter().map(|cluster| cluster.bounds.diagonal()).collect();
        sizes.sort_by(f64::total_cmp);
        (self.fineness, self.grain) =
            (fineness, (fineness * sizes[sizes.len() * 2 / 3]).max(self.obstacles.error));
    }

    /// Empties the pool, opening a cluster for each chunk that fits in none. It stops past `most` clusters.
    pub fn insert_all(&mut self, most: usize) {
        while self.clusters.len() <= most
            && let Some(id) = self.pool.pop()
        {
            checkpoint();
            if self.neighbours(id).into_iter().any(|host| self.join(host, id)) {
                continue;
            }
            let mut alone = Cluster::of(&[id], &self.chunks, &self.obstacles);
            let blocking = alone.separators.iter_mut().find_map(|separator| {
                let turned = separator.turned(&alone.members, &self.obstacles, 0.0, &mut self.work);
                turned.map(|turned| *separator = turned).err().map(|_| *separator)
            });
            let (Obstacles { goal, error, .. }, chunk) = (&self.obstacles, &self.chunks[id]);
            let finest = |separator: Separator| match separator.is_of_a_ball() {
                true => FINEST * goal.least_error_in(&chunk.bounds, *error),
                false => goal.search_gap(),
            };
            if blocking.is_none_or(|separator| chunk.size <= finest(separator)) {
                self.clusters.push(alone.into());
            } else {
                self.pool.extend(self.chunks.halves(id, self.obstacles.error));
            }
        }
    }

    /// Tries to do without one cluster. If that fails, all is as it was.
    pub fn remove_cluster(&mut self, target: usize, patience: usize) -> bool {
        let before = self.clusters.clone();
        let (target, grain) = (self.clusters.swap_remove(target), self.grain);
        self.pool.extend(target.members.ids());
        self.grain = grain.max(self.fineness * target.bounds.diagonal());
        let is_done = self.settle(patience);
        self.grain = grain;
        if !is_done {
            self.undo(before);
        }
        is_done
    }

    pub fn undo(&mut self, before: Clusters) {
        self.clusters = before;
        self.pool.clear();
    }

    /// Whether every chunk has a cluster.
    pub fn is_settled(&self) -> bool {
        self.pool.is_empty()
    }

    /// Ejects whatever keeps a cluster from clearing the balls, as they and the error now are.
    pub fn eject_conflicts(&mut self, host: usize) {
        self.pushes.clear();
        Arc::make_mut(&mut self.clusters[host]).reset_separators(&self.obstacles);
        let grain = self.grain;
        self.grain = grain.max(self.fineness * self.clusters[host].bounds.diagonal());
        let all = (0..self.clusters[host].separators.len()).collect();
        let push = self.make_room(host, None, all, f64::INFINITY).expect("any cost is allowed");
        self.grain = grain;
        self.apply(host, push);
    }

    /// Tries to empty the pool with no new cluster, until so many pushes have brought no progress.
    pub fn settle(&mut self, patience: usize) -> bool {
        self.clusters.retain(|cluster| !cluster.members.is_empty());
        self.pushes.clear();
        let (mut least, mut idle, mut stuck) = (usize::MAX, 0, Vec::new());
        while idle <= patience {
            checkpoint();
            let (id, may_push) = match self.pool.pop() {
                Some(id) => (id, false),
                None if stuck.is_empty() => break,
                None => {
                    (least, idle) =
                        if stuck.len() < least { (stuck.len(), 0) } else { (least, idle + 1) };
                    if stuck.len() > 3 * least + SPARE_CHUNKS {
                        break;
                    }
                    (stuck.swap_remove(self.random.below(stuck.len())), true)
                }
            };
            let hosts = self.neighbours(id);
            if hosts.iter().any(|&host| self.join(host, id)) {
                continue;
            } else if self.chunks[id].size > self.grain {
                self.pool.extend(self.chunks.halves(id, self.obstacles.error));
            } else if !may_push || !self.push(&hosts, id) {
                stuck.push(id);
            }
        }
        self.pool.extend(stuck);
        // A cluster that has not changed is still shared with the list kept for an undo, and is skipped.
        self.clusters
            .iter_mut()
            .filter_map(Arc::get_mut)
            .for_each(|cluster| cluster.merge_halves(&self.chunks));
        self.pool.is_empty()
    }

    /// The clusters that a chunk might join, nearest first.
    fn neighbours(&mut self, id: ChunkId) -> Vec<usize> {
        self.work += 2 * self.clusters.len() as u64;
        let chunk = &self.chunks[id];
        let reach = REACH * (chunk.size + self.obstacles.error);
        let rank = |(place, cluster): (usize, &Arc<Cluster>)| {
            let gap = cluster.bounds.distance(&chunk.bounds);
            let off_centre = (cluster.bounds.centre() - chunk.bounds.centre()).norm();
            (gap <= reach && !cluster.is_full).then_some((gap + TIE_BREAK * off_centre, place))
        };
        let mut near: Vec<(f64, usize)> =
            self.clusters.iter().enumerate().filter_map(rank).collect();
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        near.into_iter().take(NEIGHBOURS).map(|(_, place)| place).collect()
    }

    /// Adds a chunk to a cluster if that ejects nothing.
    fn join(&mut self, host: usize, id: ChunkId) -> bool {
        let (cluster, chunk) = (Arc::make_mut(&mut self.clusters[host]), &self.chunks[id]);
        cluster.add_separators_for(chunk, &self.obstacles);
        cluster.members.add(id, chunk);
        let mut start = 0;
        self.work += cluster.separators.len() as u64 / 2;
        while let Some(place) = { cluster.separators_crossed_by(chunk, start).next() } {
            match cluster.separators[place].turned(
                &cluster.members,
                &self.obstacles,
                cluster.slack,
                &mut self.work,
            ) {
                Ok(turned) => (cluster.separators[place], start) = (turned, place + 1),
                Err(_) => {
                    cluster.members.remove(id);
                    // This separator is likely to stop the next chunk too, so it is tried first.
                    cluster.separators[..=place].rotate_right(1);
                    return false;
                }
            }
        }
        (cluster.bounds, cluster.checked) = (cluster.bounds.union(&chunk.bounds), None);
        true
    }

    /// Puts a chunk into the one of `hosts` where that ejects the least weight. False if all are too dear.
    fn push(&mut self, hosts: &[usize], id: ChunkId) -> bool {
        self.pushes.resize(self.chunks.count(), 0);
        self.pushes[id as usize] += 1;
        let mut best: Option<(usize, Push)> = None;
        for &host in hosts {
            let in_the_way =
                self.clusters[host].separators_crossed_by(&self.chunks[id], 0).collect();
            let limit = best.as_ref().map_or(DEAREST_PUSH * self.weight(id), |(_, push)| push.cost);
            best =
                self.make_room(host, Some(id), in_the_way, limit).map(|push| (host, push)).or(best);
        }
        let Some((host, push)) = best else { return false };
        self.apply(host, push);
        let cluster = Arc::make_mut(&mut self.clusters[host]);
        (cluster.bounds, cluster.checked) = (cluster.bounds.union(&self.chunks[id].bounds), None);
        true
    }

    fn weight(&self, id: ChunkId) -> f64 {
        FIRST_WEIGHT + f64::from(self.pushes.get(id as usize).copied().unwrap_or(0))
    }

    /// Ejects the lightest chunk of each conflict, until the separators `in_the_way` can all be turned.
    /// None if that weighs as much as `limit`.
    fn make_room(
        &mut self,
        host: usize,
        newcomer: Option<ChunkId>,
        in_the_way: Vec<usize>,
        limit: f64,
    ) -> Option<Push> {
        let cluster = self.clusters[host].clone();
        let mut push = Push {
            members: cluster.members.clone(),
            separators: Vec::new(),
            ejected: Vec::new(),
            cost: 0.0,
        };
        newcomer.inspect(|&id| push.members.add(id, &self.chunks[id]));
        let away_from = newcomer.map_or(cluster.bounds, |id| self.chunks[id].bounds).centre();
        for place in in_the_way {
            loop {
                let at_fault = match cluster.separators[place].turned(
                    &push.members,
                    &self.obstacles,
                    cluster.slack,
                    &mut self.work,
                ) {
                    Ok(turned) => break push.separators.push((place, turned)),
                    Err(at_fault) => at_fault,
                };
                let rank = |&id: &ChunkId| {
                    self.weight(id)
                        - TIE_BREAK * (self.chunks[id].bounds.centre() - away_from).norm()
                };
                let others = at_fault.into_iter().filter(|&id| Some(id) != newcomer);
                let lightest = others.min_by(|a, b| rank(a).total_cmp(&rank(b)))?;
                push.members.remove(lightest);
                if self.chunks[lightest].size > self.grain {
                    for half in self.chunks.halves(lightest, self.obstacles.error) {
                        push.members.add(half, &self.chunks[half]);
                    }
                    continue;
                }
                push.cost += self.weight(lightest);
                push.ejected.push(lightest);
                if push.cost >= limit || newcomer.is_some() && push.ejected.len() > MOST_EJECTED {
                    return None;
                }
            }
        }
        Some(push)
    }

    fn apply(&mut self, host: usize, push: Push) {
        let cluster = Arc::make_mut(&mut self.clusters[host]);
        cluster.members = push.members;
        push.separators
            .into_iter()
            .for_each(|(place, separator)| cluster.separators[place] = separator);
        cluster.checked.take_if(|_| !push.ejected.is_empty());
        self.pool.extend(push.ejected);
    }
}
