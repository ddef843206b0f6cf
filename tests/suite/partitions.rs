//! Partition trees, against the definitions and against Borůvka's algorithm.

use std::collections::BTreeSet;

use hullwright::model::SplitRule;
use hullwright::segment::RegionId;
use hullwright::{
    GraphError, Grid, Mesh, Model, ModelOptions, PartitionTree, Point, Query, Random,
};

use crate::support::shapes::{built_in, case, lump, mapped, pose};

type Edge = (u32, u32, f64);

/// With loops, parallel edges and, where it is sparse, many components. Few `levels` give ties.
fn random_graph(random: &mut Random, levels: usize) -> (usize, Vec<Edge>) {
    let count = 1 + random.below(60);
    let edges = random.below(3 * count);
    let edge = |_| {
        let [a, b] = [(); 2].map(|()| random.below(count) as u32);
        (a, b, random.below(levels) as f64 - 1.0)
    };
    (count, (0..edges).map(edge).collect())
}

fn tree_of(count: usize, edges: &[Edge]) -> PartitionTree {
    PartitionTree::new(count, edges.iter().copied()).unwrap()
}

/// Each element's label, counted from the layer's first region.
fn labels(tree: &PartitionTree, layer: usize) -> Vec<u32> {
    let first = tree.layer(layer).next().unwrap();
    tree.labels(layer).map(|region| region.0 - first.0).collect()
}

fn all_labels(tree: &PartitionTree) -> Vec<Vec<u32>> {
    (0..tree.layer_count()).map(|layer| labels(tree, layer)).collect()
}

/// The components that `edges` make, numbered in the order of their first vertices.
fn components(count: usize, edges: &[Edge]) -> Vec<u32> {
    let mut least: Vec<u32> = (0..count as u32).collect();
    for &(a, b, _) in edges {
        let [a, b] = [a, b].map(|end| least[end as usize]);
        least.iter_mut().filter(|own| **own == a.max(b)).for_each(|own| *own = a.min(b));
    }
    let names: BTreeSet<u32> = least.iter().copied().collect();
    least.iter().map(|own| names.range(..own).count() as u32).collect()
}

fn between(labels: &[u32], edges: &[Edge]) -> Vec<Edge> {
    let moved = edges.iter().map(|&(a, b, w)| (labels[a as usize], labels[b as usize], w));
    moved.filter(|(a, b, _)| a != b).collect()
}

fn lowest_at(vertex: u32, edges: &[Edge]) -> f64 {
    let own = edges.iter().filter(|&&(a, b, _)| a == vertex || b == vertex);
    own.map(|edge| edge.2).fold(f64::INFINITY, f64::min)
}

#[test]
fn with_distinct_weights_each_layer_is_a_round_of_boruvka() {
    for seed in 0..200 {
        let (count, edges) = random_graph(&mut Random::new(seed), 1 << 30);
        let tree = tree_of(count, &edges);
        let (mut expected, mut layers): (Vec<u32>, _) = ((0..count as u32).collect(), Vec::new());
        loop {
            let regions = *expected.iter().max().unwrap() as usize + 1;
            let borders = between(&expected, &edges);
            if borders.is_empty() && !layers.is_empty() {
                layers.extend((regions > 1).then(|| vec![0; count]));
                break;
            }
            let is_lowest =
                |&(a, b, w): &Edge| w == lowest_at(a, &borders) || w == lowest_at(b, &borders);
            let chosen: Vec<Edge> = borders.iter().copied().filter(is_lowest).collect();
            let merged = components(regions, &chosen);
            expected.iter_mut().for_each(|label| *label = merged[*label as usize]);
            layers.push(expected.clone());
        }
        assert_eq!(all_labels(&tree), layers, "seed {seed}");
    }
}

/// The drop of water principle: a basin has one minimum, and a way down to it from each vertex.
fn check_watershed(basins: &[u32], edges: &[Edge], seed: u64) {
    let lowest: Vec<f64> = (0..basins.len() as u32).map(|at| lowest_at(at, edges)).collect();
    let ways = edges.iter().flat_map(|&(a, b, w)| [(a, b, w), (b, a, w)]);
    let down: Vec<Edge> = ways.filter(|&(from, _, w)| w == lowest[from as usize]).collect();
    let (flat, steep): (Vec<Edge>, Vec<Edge>) =
        down.iter().partition(|&&(_, to, w)| w == lowest[to as usize]);
    let plateaus = components(basins.len(), &flat);
    let drained: BTreeSet<u32> = steep.iter().map(|edge| plateaus[edge.0 as usize]).collect();
    let mut arrives: Vec<bool> = plateaus.iter().map(|own| !drained.contains(own)).collect();
    let minima: BTreeSet<_> =
        (0..basins.len()).filter(|&at| arrives[at]).map(|at| (plateaus[at], basins[at])).collect();
    let distinct = |labels: &[u32]| labels.iter().collect::<BTreeSet<_>>().len();
    let expected = distinct(&plateaus) - drained.len();
    assert_eq!([minima.len(), distinct(basins)], [expected; 2], "seed {seed}");
    for _ in basins {
        for (from, to) in down.iter().map(|&(from, to, _)| (from as usize, to as usize)) {
            arrives[from] |= arrives[to] && basins[from] == basins[to];
        }
    }
    assert!(arrives.iter().all(|&arrives| arrives), "seed {seed}");
}

#[test]
fn with_ties_each_layer_is_a_watershed_whatever_the_order_of_the_edges() {
    for seed in 0..200 {
        let random = &mut Random::new(seed);
        let (count, mut edges) = random_graph(random, 2 + seed as usize % 12);
        let tree = tree_of(count, &edges);
        let mut below: Vec<u32> = (0..count as u32).collect();
        for (layer, above) in all_labels(&tree).into_iter().enumerate() {
            let borders = between(&below, &edges);
            let mut basins = vec![0; *below.iter().max().unwrap() as usize + 1];
            below.iter().zip(&above).for_each(|(&child, &own)| basins[child as usize] = own);
            if layer == 0 || !borders.is_empty() {
                check_watershed(&basins, &borders, seed);
            }
            for (region, label) in tree.layer(layer).zip(0..) {
                assert_eq!(tree.pass(region), lowest_at(label, &between(&above, &edges)));
            }
            below = above;
        }
        edges.sort_by_cached_key(|_| random.below(1000));
        edges.iter_mut().step_by(2).for_each(|(a, b, _)| std::mem::swap(a, b));
        assert_eq!(all_labels(&tree_of(count, &edges)), all_labels(&tree), "seed {seed}");
    }
}

#[test]
fn a_plateau_is_shared_between_its_outlets() {
    let weights = [0.0, 5.0, 5.0, 5.0, 5.0, 5.0, 5.0, -1.0];
    let edges: Vec<Edge> = weights.into_iter().zip(0..).map(|(w, at)| (at, at + 1, w)).collect();
    assert_eq!(labels(&tree_of(9, &edges), 0), [0, 0, 0, 0, 0, 1, 1, 1, 1]);
}

#[test]
fn queries_agree_with_the_labels_as_marks_come_and_go() {
    for seed in 0..60 {
        let random = &mut Random::new(seed);
        let (count, edges) = random_graph(random, 50);
        let mut tree = tree_of(count, &edges);
        let whole: Vec<Vec<u32>> = (tree.regions())
            .map(|region| {
                let labels = tree.labels(tree.layer_of(region)).zip(0..);
                labels.filter(|&(own, _)| own == region).map(|(_, at)| at).collect()
            })
            .collect();
        let layers: Vec<usize> = tree.regions().map(|region| tree.layer_of(region)).collect();
        let is_above = |a: RegionId, b: RegionId| {
            layers[a.index()] > layers[b.index()] && whole[a.index()].contains(&whole[b.index()][0])
        };
        for a in tree.regions() {
            assert!(tree.regions().all(|b| tree.is_ancestor(a, b) == is_above(a, b)));
            assert!(tree.ancestors(a).eq(tree.regions().filter(|&b| is_above(b, a))));
            assert!(tree.children(a).eq(tree.regions().filter(|&b| tree.parent(b) == Some(a))));
        }
        let mut marks = BTreeSet::new();
        for _ in 0..12 {
            let region = RegionId(random.below(whole.len()) as u32);
            if random.below(3) > 0 {
                tree.identify(region);
                marks.insert(region);
            } else {
                tree.unidentify(marks.pop_first().unwrap_or(region));
            }
            let totals = tree.totals(f64::from);
            for region in tree.regions() {
                let below = || marks.iter().filter(|&&mark| is_above(region, mark));
                let taker = |at: &u32| below().find(|mark| whole[mark.index()].contains(at));
                let mut left = whole[region.index()].clone();
                for at in &left {
                    let holder = *taker(at).unwrap_or(&region);
                    assert_eq!(tree.region_at(*at, layers[region.index()]), holder);
                }
                left.retain(|at| taker(at).is_none());
                assert_eq!(tree.size(region), left.len(), "seed {seed}");
                assert_eq!(totals[region.index()], f64::from(left.iter().sum::<u32>()));
                assert_eq!(tree.members(region), left, "seed {seed}");
                assert_eq!(tree.is_identified(region), marks.contains(&region));
            }
        }
    }
}

#[test]
fn bad_graphs_are_refused_and_odd_weights_are_not() {
    let refusal = |count, edge| PartitionTree::new(count, [(0, 1, 0.0), edge]).unwrap_err();
    assert_eq!(refusal(0, (0, 1, 0.0)), GraphError::ElementCount(0));
    assert_eq!(refusal(usize::MAX, (0, 1, 0.0)), GraphError::ElementCount(usize::MAX));
    assert_eq!(refusal(2, (0, 1, f64::NAN)), GraphError::NanWeight(1));
    assert_eq!(
        refusal(2, (2, 1, 0.0)),
        GraphError::NoSuchElement { edge: 1, element: 2, count: 2 }
    );
    let grids = [(2, 3), (3, 2)].map(|(w, h)| Grid::new(w, h, vec![0.0; 6]).unwrap());
    assert_eq!(PartitionTree::of_image(&grids, None).unwrap_err(), GraphError::UnequalGrids);

    let far = f64::INFINITY;
    let tree = tree_of(6, &[(0, 1, -far), (1, 2, far), (2, 3, 0.0), (3, 4, -0.0), (4, 5, far)]);
    assert_eq!(all_labels(&tree), [[0, 0, 1, 1, 1, 1], [0; 6]]);
}

#[test]
fn an_image_is_cut_between_its_colours_and_around_its_holes() {
    let channel = |values: [f64; 12]| Grid::new(6, 2, values.into()).unwrap();
    let red = channel([0., 0., 9., 9., 9., f64::NAN, 0., 0., 9., 9., 9., 9.]);
    let green = channel([0., 0., 0., 1., 1., 1., 0., 0., 0., 1., 1., 1.]);
    let missing = Grid::from_fn(6, 2, |column, row| (column, row) == (0, 1)).unwrap();
    let tree = PartitionTree::of_image(&[red, green], Some(&missing)).unwrap();
    let expected =
        [[0, 0, 1, 2, 2, 3, 4, 0, 1, 2, 2, 2], [0, 0, 0, 0, 0, 1, 2, 0, 0, 0, 0, 0], [0; 12]];
    assert_eq!(all_labels(&tree), expected);
    assert_eq!([0, 1].map(|basin| tree.pass(RegionId(basin))), [9.0, 1.0]);
}

/// Two square pyramids with a waist between them, which is at z = 0.
fn hourglass() -> (Vec<Point>, Vec<[u32; 3]>) {
    let ring = |(radius, z): (f64, f64)| {
        [[1., 0.], [0., 1.], [-1., 0.], [0., -1.]]
            .map(|[x, y]| Point::new(radius * x, radius * y, z))
    };
    let rings = [(0.0, -3.0), (2.0, -1.0), (0.5, 0.0), (1.5, 1.0), (0.0, 2.0)];
    let halves = |at: u32| {
        let next = at / 4 * 4 + (at + 1) % 4;
        [[at, next, next + 4], [at, next + 4, at + 4]]
    };
    // At each tip, four of the faces have a repeated vertex.
    (rings.into_iter().flat_map(ring).collect(), (0..16).flat_map(halves).collect())
}

#[test]
fn a_mesh_is_cut_at_its_waist_with_no_part_for_a_collapsed_face() {
    let (positions, triangles) = hourglass();
    let tree = PartitionTree::of_mesh(&Mesh::new(&positions, &triangles).unwrap());
    let halves: Vec<_> = tree.children(tree.root()).collect();
    let members: Vec<_> = halves.iter().map(|&half| tree.members(half)).collect();
    assert_eq!(members, [(0..16).collect::<Vec<u32>>(), (16..32).collect()]);
    let normals = [[1., 1., 1.5], [1., 1., -1.]].map(hullwright::Vector::from);
    assert!((tree.pass(halves[0]) - normals[0].angle(&normals[1]).to_degrees()).abs() <= 0.005);
}

#[test]
fn a_double_sided_mesh_has_the_parts_of_a_plain_one() {
    let plain = built_in("spoon");
    let both_sides = |(&[a, b, c], at): (&[u32; 3], u32)| {
        if at % 3 == 0 { [[a, c, b], [a, b, c]] } else { [[a, b, c], [a, c, b]] }
    };
    let doubled: Vec<_> = plain.triangles().iter().zip(0..).flat_map(both_sides).collect();
    let doubled = PartitionTree::of_mesh(&Mesh::new(plain.positions(), &doubled).unwrap());
    let twice = |labels: Vec<u32>| labels.iter().flat_map(|&label| [label; 2]).collect::<Vec<_>>();
    let expected = all_labels(&PartitionTree::of_mesh(&plain)).into_iter().map(twice);
    assert_eq!(all_labels(&doubled), expected.collect::<Vec<_>>());
}

#[test]
fn faces_are_joined_at_a_non_manifold_edge() {
    let corners = [[0., 0., 0.], [0., 0., 1.], [1., 0., 0.], [0., 1., 0.], [-1., -1., 0.]];
    let fins = Mesh::new(&corners.map(Point::from), &[[0, 1, 2], [0, 1, 3], [0, 1, 4]]).unwrap();
    assert_eq!(all_labels(&PartitionTree::of_mesh(&fins)), [[0; 3]]);
}

#[test]
fn parts_do_not_depend_on_place_or_unit() {
    let random = &mut Random::new(1);
    for mesh in [built_in("bracket"), built_in("cup"), case("hollow.obj"), lump(random, 200)] {
        let place = pose(random, 10.0);
        let moved = mapped(&mesh, |p| place * p * 1e-3);
        let [own, others] = [&mesh, &moved].map(|mesh| all_labels(&PartitionTree::of_mesh(mesh)));
        assert_eq!(own, others);
    }
}

#[test]
fn the_waterfall_split_changes_the_work_and_not_the_distance() {
    let random = &mut Random::new(2);
    let options = ModelOptions::default().with_split(SplitRule::Waterfall);
    for mesh in
        [built_in("spoon"), case("hollow.obj"), case("cube_big_soup.obj"), lump(random, 200)]
    {
        let usual = Model::new(&mesh);
        let by_pieces = Model::with_pieces(&mesh, usual.pieces(), &options).unwrap();
        let by_faces = Model::with_options(&mesh, &options);
        let mut work = [0; 3];
        for _ in 0..10 {
            let (place, mut distances) = (pose(random, mesh.diagonal()), Vec::new());
            for (model, work) in [&usual, &by_faces, &by_pieces].into_iter().zip(&mut work) {
                let mut query = Query::new();
                distances.push(query.distance(model, model.at(place)).distance);
                *work += query.work().node_pairs;
            }
            assert!(distances.iter().all(|it| (it - distances[0]).abs() < 1e-12 * mesh.diagonal()));
        }
        assert!(mesh.face_count() < 100 || work[0] != work[1]);
    }
}
