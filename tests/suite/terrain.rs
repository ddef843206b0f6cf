//! Terrain against a plain rasteriser of its own triangles.

use std::collections::HashMap;

use hullwright::maps::TerrainError;
use hullwright::mesh::ShellKind;
use hullwright::{Grid, Point, Random, TerrainOptions, terrain};

use crate::support::assert_close;

fn plan_area([a, b, c]: [Point; 3]) -> f64 {
    (b - a).xy().perp(&(c - a).xy()) / 2.0
}

/// The largest error of the triangles that face up, and how many samples lie under them.
pub fn measure(
    heights: &Grid<f64>,
    cell: f64,
    positions: &[Point],
    triangles: &[[u32; 3]],
) -> (f64, usize) {
    let (mut worst, mut is_covered) = (0.0f64, heights.map(|_| false));
    let all = triangles.iter().map(|corners| corners.map(|at| positions[at as usize]));
    for corners @ [a, b, c] in all.filter(|&corners| plan_area(corners) > 0.0) {
        let [columns, rows] = [0, 1].map(|axis| {
            let ends = corners.map(|p| (p[axis] / cell).round() as usize);
            *ends.iter().min().unwrap()..=*ends.iter().max().unwrap()
        });
        for (x, y) in columns.flat_map(|x| rows.clone().map(move |y| (x, y))) {
            let p = Point::new(x as f64 * cell, y as f64 * cell, 0.0);
            let weights =
                [[p, b, c], [a, p, c], [a, b, p]].map(|it| plan_area(it) / plan_area(corners));
            if weights.iter().all(|&weight| weight > -1e-5) {
                let at = (x, heights.height() - 1 - y);
                let z = weights[0] * a.z + weights[1] * b.z + weights[2] * c.z;
                assert!(!heights[at].is_nan(), "{at:?} has no data, and is covered");
                (worst, is_covered[at]) = (worst.max((z - heights[at]).abs()), true);
            }
        }
    }
    (worst, is_covered.values().iter().filter(|&&is| is).count())
}

/// Waves, a cliff and noise, in whole numbers or not, and with or without gaps.
fn rough_map(seed: u64) -> Grid<f64> {
    let mut random = Random::new(seed);
    let [width, height] = [(); 2].map(|()| 2 + random.below(45));
    let gaps = [0.0, 0.01, 0.3][random.below(3)];
    let sample = |column: usize, row: usize| {
        let [x, y] = [column as f64, row as f64];
        let cliff = if x + 0.4 * y > 25.0 { 30.0 } else { 0.0 };
        let z = 9.0 * (x / 7.0).sin() * (y / 5.0).cos() + cliff + random.uniform();
        let is_lake = gaps > 0.0 && (x - 20.0).hypot(y - 20.0) < 9.0;
        match is_lake || random.uniform() < gaps {
            true => f64::NAN,
            false if seed.is_multiple_of(2) => z.round(),
            false => z,
        }
    };
    Grid::from_fn(width, height, sample).unwrap()
}

/// In cells: the area of the ground, and the length of its border, from the samples alone.
fn expected_plan(heights: &Grid<f64>) -> [f64; 2] {
    let (mut area, mut edges) = (0.0, Vec::new());
    for (x, y) in (1..heights.width()).flat_map(|x| (1..heights.height()).map(move |y| (x, y))) {
        let mut corners = vec![(x - 1, y - 1), (x, y - 1), (x, y), (x - 1, y)];
        corners.retain(|&at| !heights[at].is_nan());
        if corners.len() >= 3 {
            area += (corners.len() - 2) as f64 / 2.0;
            edges
                .extend((0..corners.len()).map(|k| [corners[k], corners[(k + 1) % corners.len()]]));
        }
    }
    let length =
        |[a, b]: [(usize, usize); 2]| (a.0.abs_diff(b.0) as f64).hypot(a.1.abs_diff(b.1) as f64);
    [area, unpaired(edges).map(length).sum()]
}

/// The edges that are not run along as often in each direction.
fn unpaired<T: Copy + Ord + std::hash::Hash>(
    edges: impl IntoIterator<Item = [T; 2]>,
) -> impl Iterator<Item = [T; 2]> {
    let mut balance = HashMap::new();
    for [a, b] in edges {
        *balance.entry([a.min(b), a.max(b)]).or_insert(0) += if a < b { 1 } else { -1 };
    }
    balance.into_iter().filter(|&(_, balance)| balance != 0).map(|(edge, _)| edge)
}

fn edges(triangles: &[[u32; 3]]) -> impl Iterator<Item = [u32; 2]> {
    triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]])
}

#[test]
fn the_bound_holds_at_every_sample_and_there_are_no_cracks() {
    for seed in 0..120 {
        let (raw, turn) = (rough_map(seed), seed as usize / 2);
        let (cell, scale) = [(1.0, 1.0), (0.1, -0.3), (30.0, 1e4)][turn % 3];
        let options = TerrainOptions::default()
            .with_error([0.0, 0.6, 2.0, 8.0, 100.0][turn % 5] * f64::abs(scale))
            .with_cell(cell)
            .with_height_scale(scale)
            .with_thin(turn % 4 > 0);
        let (ground, heights) = (terrain(&raw, &options).unwrap(), raw.map(|z| z * scale));
        let (error, covered) = measure(&heights, cell, &ground.positions, &ground.triangles);
        assert!(ground.error <= options.error, "seed {seed}");
        assert_close(error, ground.error, 1e-9 * scale.abs());
        let left_out = ground.missing_samples + ground.stray_samples;
        assert_eq!(covered + left_out, heights.values().len(), "seed {seed}");

        // A crack or a T-junction would lengthen the border, and an overlap would add area.
        let at = |vertex: u32| ground.positions[vertex as usize] / cell;
        let areas =
            Vec::from_iter(ground.triangles.iter().map(|corners| plan_area(corners.map(at))));
        let border = unpaired(edges(&ground.triangles)).map(|[a, b]| (at(a) - at(b)).xy().norm());
        let [expected_area, expected_border] = expected_plan(&heights);
        assert!(areas.iter().all(|&area| area > 0.49), "seed {seed}");
        assert_close(areas.iter().sum(), expected_area, 1e-8);
        assert_close(border.sum(), expected_border, 1e-8);
    }
}

#[test]
fn a_base_closes_the_ground_into_a_solid() {
    for seed in 0..40 {
        let options = TerrainOptions::default().with_error(2.0).with_base(Some(-20.0));
        let solid = terrain(&rough_map(seed), &options).unwrap();
        assert_eq!(unpaired(edges(&solid.triangles)).count(), 0, "seed {seed}");
        let prism = |corners: &[u32; 3]| {
            let corners = corners.map(|at| solid.positions[at as usize]);
            plan_area(corners) * (corners.iter().map(|p| p.z).sum::<f64>() / 3.0 + 20.0)
        };
        let volume: f64 = solid.triangles[..solid.ground_triangles].iter().map(prism).sum();
        let mesh = solid.mesh().unwrap();
        assert!(mesh.shells().iter().all(|shell| shell.kind == ShellKind::Material), "seed {seed}");
        assert_close(mesh.volume(), volume, 1e-9 * volume);
    }
}

#[test]
fn a_long_strip_with_oblong_cells_gets_a_base() {
    for (width, height) in [(2, 10_000), (10_000, 2)] {
        let mut options = TerrainOptions::default().with_base(Some(-1.0));
        options.cell = Some([2.0, 3.0]);
        let solid = terrain(&Grid::from_fn(width, height, |_, _| 0.0).unwrap(), &options).unwrap();
        assert_eq!(unpaired(edges(&solid.triangles)).count(), 0);
        assert_close(solid.mesh().unwrap().volume(), 6.0 * 9999.0, 1e-6);
    }
}

#[test]
fn a_plane_of_any_size_takes_two_triangles() {
    for (width, height) in [(2, 2), (65, 65), (100, 37), (3, 200), (130, 258)] {
        let ramp = Grid::from_fn(width, height, |x, y| (3 * x + 7 * y) as f64).unwrap();
        let ground = terrain(&ramp, &TerrainOptions::default()).unwrap();
        assert_eq!((ground.triangles.len(), ground.error), (2, 0.0), "{width} × {height}");
    }
}

#[test]
fn the_bound_survives_rounding_to_f32() {
    let plateau = rough_map(7).map(|z| 8000.0 + z / 300.0);
    let options = TerrainOptions::default().with_cell(0.1).with_single_precision(true);
    let ground = terrain(&plateau, &options.with_error(0.003)).unwrap();
    let stored = Vec::from_iter(ground.positions.iter().map(|p| p.map(|x| f64::from(x as f32))));
    assert!(measure(&plateau, 0.1, &stored, &ground.triangles).0 <= ground.error);
    let too_fine = terrain(&plateau, &options.with_error(1e-4));
    assert!(matches!(too_fine, Err(TerrainError::TooFineForF32(_))));
}

#[test]
fn what_gives_no_terrain_is_refused() {
    let refusal = |width, values: &[f64], options: TerrainOptions| {
        let heights = Grid::new(width, values.len() / width, values.to_vec()).unwrap();
        terrain(&heights, &options).unwrap_err().to_string()
    };
    let (plain, level) = (TerrainOptions::default(), [5.0; 4]);
    assert!(refusal(4, &level, plain).contains("no ground"));
    assert!(refusal(2, &[1.0, f64::NAN, f64::NAN, 1.0], plain).contains("no ground"));
    assert!(refusal(2, &[0.0, 0.0, -3.4e38, 0.0], plain).contains("column 0 of row 1"));
    assert!(refusal(2, &level, plain.with_base(Some(5.0))).contains("below the lowest"));
    assert!(refusal(2, &level, plain.with_error(f64::NAN)).contains("error"));
    assert!(refusal(2, &level, plain.with_cell(0.0)).contains("cell"));
    assert!(refusal(2, &level, plain.with_height_scale(0.0)).contains("scale"));
}
