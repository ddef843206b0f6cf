//! The steps of the general search, each on a cube in an L-shaped prism, where the answers are plain.

use super::configuration_space::{Collision, ConfigurationSpace};
use super::eroded::ErodedPair;
use super::lower_bound::{Effort, LowerBound, Trial};
use super::upper_bound::UpperBound;
use crate::geom::{Pose, Vector};
use crate::mesh::Mesh;
use crate::model::Model;
use crate::query::Query;
use crate::query::pair::Pair;

const THICKNESS: f64 = 1e-9;
/// A cube here is 0.15 into one wall of the notch and 0.05 into the other.
const IN_CORNER: [f64; 3] = [2.1, 2.2, 0.5];
const OUT_OF_CORNER: Vector = Vector::new(0.15, 0.05, 0.0);

/// Runs `ask` with a cube of side 0.5 at `centre`. The L's notch is where x and y are over 2.
fn with_cube_at(centre: [f64; 3], ask: impl FnOnce(&mut ConfigurationSpace)) {
    let outline = [[0.0, 0.0], [4.0, 0.0], [4.0, 2.0], [2.0, 2.0], [2.0, 4.0], [0.0, 4.0]];
    let corners = [-2.0, 2.0].map(|z| outline.map(|[x, y]| [x, y, z].into()));
    let caps = (1..5).flat_map(|k| [[0, k + 1, k], [6, k + 6, k + 7]]);
    let sides =
        (0..6).map(|k| [k, (k + 1) % 6]).flat_map(|[j, k]| [[j, k, k + 6], [j, k + 6, j + 6]]);
    let faces: Vec<[u32; 3]> = caps.chain(sides).collect();
    let ell = Model::new(&Mesh::new(corners.as_flattened(), &faces).unwrap());
    let (cube, mut query) = (Model::cuboid(Vector::repeat(0.5)).unwrap(), Query::new());
    let pair = Pair::new((&ell).into(), cube.at(Pose::from(centre)));
    ask(&mut ConfigurationSpace {
        eroded: ErodedPair::new(&pair, [true; 2], THICKNESS),
        search: &mut query.search,
        windings: &mut query.windings,
        region: &mut query.depths.region,
    });
}

#[test]
fn a_flush_face_is_free_outside_and_nested_inside() {
    with_cube_at([4.25, 1.0, 0.0], |space| {
        assert!(space.is_free(&Vector::zeros()));
        let mut after = |x: f64| space.collision(&(Vector::x() * x), 1);
        assert!(matches!(after(-4.0 * THICKNESS), Some(Collision::Faces(_))));
        assert!(matches!(after(-0.5), Some(Collision::Nested(_))));
    });
}

#[test]
fn a_slide_ends_at_the_first_face_and_passes_along_a_flush_one() {
    with_cube_at([3.0, 2.25, 0.0], |space| {
        let end = space.slide(&Vector::zeros(), &(Vector::x() * -5.0)).unwrap();
        assert!((end.travel - 0.75).abs() < 1e-8, "{end:?}");
        assert!((end.constraint.normal - Vector::x()).norm() < 1e-8, "{end:?}");
        assert!(space.slide(&Vector::zeros(), &(Vector::x() * 5.0)).is_none());
    });
}

#[test]
fn a_descent_from_afar_ends_in_the_corner() {
    with_cube_at(IN_CORNER, |space| {
        let mut upper = UpperBound::default();
        upper.restart(0.0);
        upper.descend(space, Vector::new(1.0, 1.5, 0.7));
        upper.finish(space);
        assert!((upper.best - OUT_OF_CORNER).norm() < 1e-8, "{}", upper.best);
    });
}

#[test]
fn the_lower_bound_rises_to_the_shortest_free_move() {
    with_cube_at(IN_CORNER, |space| {
        let (mut lower, mut last) = (LowerBound::default(), 0.0);
        lower.restart(Vector::zeros());
        let free = (0..1000).find_map(|_| {
            assert!((last..=OUT_OF_CORNER.norm()).contains(&lower.length()));
            last = lower.length();
            let Trial::Free(shift) = lower.step(space, 1.0, Effort::Thorough) else { return None };
            Some(shift)
        });
        assert!((free.unwrap() - OUT_OF_CORNER).norm() < 1e-8, "{free:?}");
    });
}

#[test]
fn a_ball_about_a_buried_cube_holds_no_free_move() {
    with_cube_at([0.75, 1.0, 0.0], |space| {
        let collision = space.collision(&Vector::zeros(), 1).unwrap();
        let radius = space.blocked_radius(&Vector::zeros(), collision, 0.1);
        assert!((0.4..=1.0).contains(&radius), "{radius}");
    });
}
