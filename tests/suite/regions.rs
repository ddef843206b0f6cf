//! Region quadtrees and obstacles against counts of the pixels themselves.

use std::collections::BTreeMap;

use hullwright::maps::{Class, Rectangle};
use hullwright::{ClassMap, Grid, Point, Random, RegionQuadtree};

use crate::support::assert_close;

/// Bands of three classes, with specks of a fourth.
fn speckled_map(seed: u64) -> Grid<u8> {
    let mut random = Random::new(seed);
    let [width, height] = [(); 2].map(|()| 1 + random.below(70));
    let class = |x: usize, y: usize| match random.below(60) {
        0 => 9,
        _ => ((x * x + 30 * y) / 1100 % 3) as u8,
    };
    Grid::from_fn(width, height, class).unwrap()
}

/// The article's recursion, with a fresh count for each square.
fn plain_leaves(map: &Grid<u8>, purity: f64, [x, y, side]: [usize; 3]) -> Vec<(Rectangle, u8)> {
    let (columns, rows) = (x..map.width().min(x + side), y..map.height().min(y + side));
    let mut counts = BTreeMap::new();
    for pixel in columns.clone().flat_map(|x| rows.clone().map(move |y| (x, y))) {
        *counts.entry(map[pixel]).or_insert(0) += 1;
    }
    let (all, half) = (columns.len() * rows.len(), side / 2);
    match counts.into_iter().rev().max_by_key(|&(_, count)| count) {
        None => Vec::new(),
        Some((class, count)) if count as f64 / all as f64 >= purity => {
            vec![(Rectangle { columns, rows }, class)]
        }
        Some(_) => [[x, y], [x + half, y], [x, y + half], [x + half, y + half]]
            .into_iter()
            .flat_map(|[x, y]| plain_leaves(map, purity, [x, y, half]))
            .collect(),
    }
}

#[test]
fn a_quadtree_stops_at_the_first_square_that_is_pure_enough() {
    for seed in 0..60 {
        let (map, purity) = (speckled_map(seed), [1.0, 0.95, 0.75, 0.5, 0.3][seed as usize % 5]);
        let tree = RegionQuadtree::new(&map, purity).unwrap();
        let side = map.width().max(map.height()).next_power_of_two();
        let leaves = plain_leaves(&map, purity, [0, 0, side]);
        assert_eq!(Vec::from_iter(tree.leaves()), leaves, "seed {seed}");
        let mut wrong = 0;
        for (Rectangle { columns, rows }, class) in &leaves {
            for (x, y) in columns.clone().flat_map(|x| rows.clone().map(move |y| (x, y))) {
                assert_eq!(tree.class_at(x, y), Some(*class), "seed {seed}");
                wrong += usize::from(map[(x, y)] != *class);
            }
        }
        assert_eq!((tree.leaf_count(), tree.misclassified()), (leaves.len(), wrong), "seed {seed}");
        assert_eq!(tree.class_at(map.width(), 0), None);
    }
    for purity in [0.0, 95.0, f64::NAN] {
        assert!(RegionQuadtree::new(&speckled_map(0), purity).is_err());
    }
}

#[test]
fn obstacles_cover_a_class_exactly_wherever_the_map_lies() {
    for seed in 0..6 {
        let mut map = ClassMap::new(speckled_map(seed).map(|&class| Class::Number(class.into())));
        (map.cell, map.origin, map.yaw) = (Ok([0.05, 0.1]), [-12.0, 3.5], seed as f64);
        let boxes = map.obstacles(|class| class == Class::Number(0), 2.0).unwrap();
        let (width, height) = (map.classes.width(), map.classes.height());
        for (column, row) in (0..width).flat_map(|x| (0..height).map(move |y| (x, y))) {
            let [x, y] = [(column as f64 + 0.5) * 0.05, ((height - row) as f64 - 0.5) * 0.1];
            let (sin, cos) = map.yaw.sin_cos();
            let centre = Point::new(-12.0 + cos * x - sin * y, 3.5 + sin * x + cos * y, 1.9);
            assert_eq!(map.pixel_at([centre.x, centre.y]), Ok(Some((column, row))));
            let around = boxes
                .iter()
                .filter(|it| it.pose.inverse_transform_point(&centre).coords.abs() < it.size / 2.0);
            assert_eq!(around.count(), usize::from(map.classes[(column, row)] == Class::Number(0)));
        }
        let pixels =
            map.classes.values().iter().filter(|&&class| class == Class::Number(0)).count();
        assert_close(boxes.iter().map(|it| it.size.product()).sum(), pixels as f64 * 0.01, 1e-9);
    }
}
