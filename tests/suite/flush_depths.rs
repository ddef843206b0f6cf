//! The depth of parts with flush faces: unions of boxes on one grid, against exact answers.

use std::array::from_fn;

use hullwright::query::Depth;
use hullwright::{DepthOptions, Fit, Mesh, MeshOptions, Model, Point, Pose, Query, Random, Vector};

use crate::support::assert_close;
use crate::support::cubes::{Cube, mesh_of};
use crate::support::shapes::{mapped, pose};

/// The cells along each axis of the grid.
const CELLS: usize = 3;

/// A box of the grid, by its first cell and the cell past its last.
type Block = [Cube; 2];

fn cells_of([low, high]: Block) -> impl Iterator<Item = Cube> {
    let along = move |axis: usize| low[axis]..high[axis];
    along(0).flat_map(move |x| along(1).flat_map(move |y| along(2).map(move |z| [x, y, z])))
}

fn cells_in(blocks: &[Block]) -> Vec<Cube> {
    let mut cells: Vec<Cube> = blocks.iter().copied().flat_map(cells_of).collect();
    cells.sort_unstable();
    cells.dedup();
    cells
}

/// One mesh with a closed shell for each block.
fn shells_of(blocks: &[Block], place: impl Fn(&Point) -> Point) -> Mesh {
    let (cube, mut corners, mut faces) = (mesh_of(&[[0; 3]]), Vec::new(), Vec::new());
    for block in blocks {
        faces.extend(cube.triangles().iter().map(|face| face.map(|v| v + corners.len() as u32)));
        let corner = |p: &Point| Point::from(from_fn(|k| f64::from(block[p[k] as usize][k])));
        corners.extend(cube.positions().iter().map(|p| place(&corner(p))));
    }
    Mesh::from_polygons(&corners, &faces, &MeshOptions::default()).unwrap()
}

/// Two unions of blocks, and where the planes of their grid lie along each axis.
#[derive(Debug)]
struct Layout {
    planes: [[f64; CELLS + 1]; 3],
    blocks: [Vec<Block>; 2],
}

impl Layout {
    fn random(random: &mut Random) -> Self {
        let widths = [[1.0; 4], [1.0, 1.0, 0.1, 2.0], [1.0, 0.02, 0.02, 0.5]];
        let planes = from_fn(|_| {
            let (widths, mut at) = (widths[random.below(3)], 0.0);
            from_fn(|_| {
                let next = at + widths[random.below(4)];
                std::mem::replace(&mut at, next)
            })
        });
        let boxes = |random: &mut Random| -> Vec<Block> {
            let block = |random: &mut Random| {
                let low: Cube = from_fn(|_| random.below(CELLS) as i32);
                [low, low.map(|low| low + 1 + random.below(CELLS - low as usize) as i32)]
            };
            (0..=random.below(4)).map(|_| block(random)).collect()
        };
        let single = |cell: Cube| [cell, cell.map(|x| x + 1)];
        let extent: Cube = from_fn(|_| (CELLS - random.below(2)) as i32);
        let all = || cells_of([[0; 3], extent]);
        let a = match random.below(3) {
            0 => all().filter(|_| random.below(2) == 0).map(single).collect(),
            _ => boxes(random),
        };
        let taken = cells_in(&a);
        let b = match random.below(4) {
            0 | 1 => boxes(random),
            // B fills most of the room that A leaves, and perhaps one cell of A too.
            strays => {
                let free = all().filter(|cell| !taken.contains(cell) && random.below(4) > 0);
                let mut cells: Vec<Cube> = free.collect();
                cells.extend(taken.get(random.below(taken.len() + 1)).filter(|_| strays == 3));
                cells.into_iter().map(single).collect()
            }
        };
        let mut blocks = [a, b];
        blocks.rotate_left(random.below(2));
        if blocks.iter().any(Vec::is_empty) {
            Self::random(random)
        } else {
            Self { planes, blocks }
        }
    }

    fn point(&self, on_grid: &Point) -> Point {
        Point::from(from_fn(|k| self.planes[k][on_grid[k] as usize]))
    }

    /// For each pair of blocks, the open box of B's moves at which they share a volume.
    fn blocked_moves(&self) -> Vec<[Vector; 2]> {
        let ends = |block: &Block| block.map(|cell| self.point(&cell.map(f64::from).into()));
        let [a, b] = self.blocks.each_ref().map(|blocks| blocks.iter().map(ends));
        a.flat_map(|p| b.clone().map(move |q| [p[0] - q[1], p[1] - q[0]])).collect()
    }
}

fn is_free(blocked: &[[Vector; 2]], shift: &Vector, slack: f64) -> bool {
    blocked.iter().all(|[low, high]| (shift - low).min().min((high - shift).min()) <= slack)
}

/// Each coordinate of the shortest free move is 0, or that of a side of some blocked box.
fn exact_depth(blocked: &[[Vector; 2]]) -> f64 {
    let [xs, ys, zs] = from_fn(|axis| {
        let mut sides: Vec<f64> = blocked.iter().flatten().map(|end| end[axis]).collect();
        sides.push(0.0);
        sides.sort_by(f64::total_cmp);
        sides.dedup();
        sides
    });
    let mut least = f64::INFINITY;
    for (&x, &y) in xs.iter().flat_map(|x| ys.iter().map(move |y| (x, y))) {
        for shift in zs.iter().map(|&z| Vector::new(x, y, z)) {
            if shift.norm() < least && is_free(blocked, &shift, 1e-12) {
                least = shift.norm();
            }
        }
    }
    least
}

/// The shortest move along an axis of the grid that parts the two bounding boxes.
fn parting_length(blocked: &[[Vector; 2]]) -> f64 {
    let along = |axis: usize, end: usize, sign: f64| {
        blocked.iter().map(|ends| sign * ends[end][axis]).fold(0.0, f64::max)
    };
    (0..3).flat_map(|k| [along(k, 0, -1.0), along(k, 1, 1.0)]).fold(f64::INFINITY, f64::min)
}

/// Says what is wrong with the depth of the pair that `seed` makes, if anything is.
fn fault_of(seed: u64, query: &mut Query) -> Option<String> {
    let random = &mut Random::new(seed);
    let layout = Layout::random(random);
    let in_f32: fn(f64) -> f64 = |x| f64::from(x as f32);
    let in_decimals: fn(f64) -> f64 = |x| (x * 1e6).round() / 1e6;
    let on_map = Vector::new(500_000.25, 4_500_000.5, 0.0);
    // Each way of saving comes with how far it may put a face from its place.
    let (offset, round, slack): (_, fn(f64) -> f64, _) = match seed % 6 {
        0 => (Vector::zeros(), |x| x, 1e-8),
        1 => (Vector::zeros(), in_f32, 2e-5),
        2 => (Vector::zeros(), in_decimals, 2e-5),
        3 => (Vector::new(100.0, -70.0, 40.0), in_f32, 2e-4),
        4 => (Vector::new(1000.0, -700.0, 400.0), in_decimals, 2e-5),
        _ => (on_map, |x| x, 1e-5),
    };
    let turn = match random.below(3) {
        0 => Pose::identity(),
        1 => Pose::rotation(Vector::z() * random.uniform()),
        _ => pose(random, 1.0),
    };
    let saved = |p: &Point| (turn * layout.point(p) + offset).map(round);
    let are_welded = [(); 2].map(|()| random.below(2) == 0);
    let [a, b] = from_fn(|side| match (are_welded[side], &layout.blocks[side]) {
        (true, blocks) => Model::new(&mapped(&mesh_of(&cells_in(blocks)), saved)),
        (false, blocks) => Model::new(&shells_of(blocks, saved)),
    });
    let world = if random.below(2) == 0 { Pose::identity() } else { pose(random, 3.0) };
    let found = query.depth(a.at(world), b.at(world));

    let blocked = layout.blocked_moves();
    let depth = exact_depth(&blocked);
    let relation = match () {
        _ if depth > 0.0 => Fit::Overlapping,
        _ if is_free(&blocked, &Vector::zeros(), -1e-12) => Fit::Apart,
        _ => Fit::Touching,
    };
    let shift = (world * turn).inverse() * found.translation;
    let fault = match () {
        _ if found.relation != relation => "the relation is wrong",
        _ if !is_free(&blocked, &shift, slack) => "the move does not free B",
        _ if found.depth > 1.001 * parting_length(&blocked) + slack => "the move is too long",
        _ if found.lower_bound > depth + slack => "the lower bound is false",
        _ => return None,
    };
    let Depth { relation, lower_bound, .. } = found;
    Some(format!(
        "seed {seed}: {fault}: {relation} by {shift:?}, at least {lower_bound}, for a depth of {depth}; \
        welded: {are_welded:?}"
    ))
}

fn assert_no_fault(seeds: std::ops::Range<u64>) {
    let mut query = Query::new();
    let faults: Vec<String> = seeds.filter_map(|seed| fault_of(seed, &mut query)).collect();
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
}

#[test]
fn unions_of_boxes_have_their_exact_relations() {
    assert_no_fault(0..300);
}

#[test]
fn a_buried_cell_of_a_jammed_part_is_found_at_map_coordinates() {
    assert_no_fault(2375..2376);
}

#[test]
#[ignore = "slow"]
fn thousands_of_unions_of_boxes_have_their_exact_relations() {
    assert_no_fault(300..6000);
}

#[test]
fn a_round_pin_as_long_as_its_plate_is_thick_overlaps_it() {
    let ell = mesh_of(&[[0, 0, 0], [1, 0, 0], [0, 1, 0]]);
    let plate = Model::new(&mapped(&ell, |p| Point::new(p.x, p.y, 0.25 * p.z)));
    let (random, mut query) = (&mut Random::new(1), Query::new());
    for pin in [Model::cylinder(0.05, 0.25), Model::capsule(0.05, 0.15), Model::sphere(0.125)] {
        let pin = pin.unwrap();
        for world in [Pose::identity(), pose(random, 3.0), pose(random, 1000.0)] {
            let (plate, pin) =
                (plate.at(world), pin.at(world * Pose::translation(0.5, 0.6, 0.125)));
            for found in [query.depth(plate, pin), query.depth(pin, plate)] {
                assert_eq!(found.relation, Fit::Overlapping);
                assert_close(found.depth, 0.25, 1e-7);
            }
        }
    }
}

#[test]
fn round_map_coordinates_are_exact() {
    let ell = mesh_of(&[[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]);
    for corner in [[500_000.25, 4_500_000.5], [612_345.0, 5_432_101.0], [54_321.1, 123_456.78]] {
        for size in [1.0, 12.25, 300.0] {
            let corner = Vector::new(corner[0], corner[1], 0.0);
            let typed = |p: &Point| (p * size + corner).map(|x| (100.0 * x).round() / 100.0);
            let (model, mut query) = (Model::new(&mapped(&ell, typed)), Query::new());
            assert_eq!(query.depth(&model, &model).relation, Fit::Overlapping);
            let sunk = model.at(Pose::translation(2.0 * size - 1e-3, 0.0, 0.0));
            assert_close(query.depth(&model, sunk).depth, 1e-3, 1e-6);
        }
    }
}

#[test]
fn no_rounding_hides_a_part_that_is_sunk_by_half() {
    let cube = mesh_of(&[[0, 0, 0]]);
    let coarse = |p: &Point| (p * 3.0).map(|x| f64::from((x + 400_000.1) as f32));
    let block = Model::new(&mapped(&cube, coarse));
    let shim = Model::cuboid(Vector::new(1.0, 1.0, 0.05)).unwrap();
    let on_top = Point::from(block.bounds().max()) - Vector::new(1.5, 1.5, 0.0);
    let found = Query::new().depth(&block, shim.at(on_top.into()));
    assert_close(found.depth, 0.025, 1e-6);
}

#[test]
fn options_that_are_no_lengths_give_no_answer() {
    let (cube, usual) = (Model::new(&mesh_of(&[[0, 0, 0]])), DepthOptions::default());
    for bad in [f64::NAN, -1.0].map(Some) {
        for options in [usual.with_touch(bad), usual.with_relative_error(bad)] {
            let ask = || Query::new().depth_with(&cube, &cube, &options);
            assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(ask)).is_err());
        }
    }
}
