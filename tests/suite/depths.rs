//! Penetration depth, against formulas and explicit Minkowski differences.

use std::f64::consts::{FRAC_PI_2, SQRT_2, TAU};

use hullwright::model::Leaves;
use hullwright::nalgebra::UnitQuaternion;
use hullwright::query::{Depth, InstructionSet};
use hullwright::{
    Coherence, ConvexHull, DepthOptions, Fit, Mesh, Model, ModelOptions, Point, Pose, Query,
    QueryOptions, Random, Vector,
};

use crate::support::assert_close;
use crate::support::cubes::{Cube, Differences, mesh_of};
use crate::support::program::{number, pose_in, rows};
use crate::support::shapes::{built_in, case, hull_mesh, mapped, offset, pose, soup};

const ELL: [Cube; 3] = [[0, 0, 0], [1, 0, 0], [0, 1, 0]];
const CUP: [Cube; 5] = [[0, 0, 0], [1, 0, 0], [2, 0, 0], [0, 1, 0], [2, 1, 0]];
const ROD: [Cube; 2] = [[0, 0, 0], [0, 1, 0]];

fn within(error: f64) -> DepthOptions {
    DepthOptions::default().with_relative_error(Some(error))
}

fn after(place: &Pose, found: &Depth) -> Pose {
    Pose::from(found.translation) * place
}

/// The points are on both surfaces once B has moved.
fn assert_touch_after(a: &Model, b: &Model, place: &Pose, found: &Depth) {
    let mut query = Query::new();
    assert_close((found.point_a - found.point_b).norm(), 0.0, 1e-6);
    assert_close(query.point_distance(a, &found.point_a).distance, 0.0, 1e-6);
    assert_close(
        query.point_distance(b.at(after(place, found)), &found.point_b).distance,
        0.0,
        1e-6,
    );
    assert_close(found.normal.norm(), 1.0, 1e-9);
    assert_eq!(found.signed_distance, -found.depth);
}

#[test]
fn the_hard_cases_have_their_analytic_depths() {
    for row in rows(include_str!("../cases/contact/depths.csv")) {
        let (place, depth) = (pose_in(&row, ""), number(&row, "depth"));
        for leaves in [Leaves::Auto, Leaves::Triangles] {
            let [a, b] = ["mesh_a", "mesh_b"].map(|side| {
                let mesh = case(&format!("contact/{}", row[side]));
                Model::with_options(&mesh, &ModelOptions::default().with_leaves(leaves))
            });
            let mut query = Query::new();
            for found in [query.depth(&a, b.at(place)), query.depth(b.at(place), &a)] {
                let (name, relation) =
                    (&row["name"], if depth > 0.0 { Fit::Overlapping } else { Fit::Touching });
                assert_eq!(found.relation, relation, "{name}");
                assert!(
                    (found.depth - depth).abs() <= 1e-7 * depth,
                    "{name} with {leaves}: {found:?}"
                );
                assert!(found.lower_bound <= depth * (1.0 + 1e-12), "{name}: {found:?}");
            }
        }
    }
}

#[test]
fn convex_depth_is_the_nearest_side_of_the_minkowski_difference() {
    let (mut random, mut query) = (Random::new(1), Query::new());
    for count in (4..44).step_by(2) {
        let [p, q] = [(); 2]
            .map(|()| (0..count).map(|_| offset(&mut random).into()).collect::<Vec<Point>>());
        let ([a, b], place) =
            ([&p, &q].map(|points| Model::new(&hull_mesh(points))), pose(&mut random, 0.6));
        let differences: Vec<Point> =
            p.iter().flat_map(|p| q.iter().map(move |q| (p - place * q).into())).collect();
        let height = |side: &[u32; 3]| {
            let [u, v, w] = side.map(|corner| differences[corner as usize]);
            (v - u).cross(&(w - u)).normalize().dot(&u.coords)
        };
        let depth =
            ConvexHull::new(&differences).triangles().iter().map(height).fold(f64::MAX, f64::min);
        let found = query.depth(&a, b.at(place));
        assert_close(found.depth, depth.max(0.0), 1e-12);
        assert_close(found.lower_bound, depth.max(0.0), 1e-9);
        if depth > 0.0 {
            assert_touch_after(&a, &b, &place, &found);
        } else {
            assert_eq!(found.signed_distance, query.distance(&a, b.at(place)).distance);
        }
    }
}

#[test]
fn primitives_have_the_depths_of_their_formulas() {
    let (ball, capsule) = (Model::sphere(0.5).unwrap(), Model::capsule(0.25, 2.0).unwrap());
    let (can, floor) =
        (Model::cylinder(0.5, 4.0).unwrap(), Model::cuboid(Vector::new(20.0, 20.0, 2.0)).unwrap());
    let at = |x, z, tilt: f64| Pose::new(Vector::new(x, 0.0, z), Vector::x() * tilt);
    let frame = pose(&mut Random::new(2), 3.0);
    for (a, b, place, depth) in [
        (&ball, &ball, at(0.3, 0.4, 1.0), 0.5),
        (&ball, &ball, at(0.0, 0.0, 0.0), 1.0),
        (&capsule, &capsule, at(0.0, 0.0, FRAC_PI_2), 0.5),
        (&capsule, &capsule, at(0.0, 0.5, 0.0), 0.5),
        (&floor, &ball, at(1.0, 0.25, 0.0), 1.25),
        (&floor, &capsule, at(1.0, 1.0, 1.0), 0.25 + 1f64.cos()),
        (&floor, &can, at(1.0, 2.0, 0.5), 2.0 * 0.5f64.cos() + 0.5 * 0.5f64.sin() - 1.0),
        (&can, &ball, at(0.2, 0.1, 0.0), 0.8),
        (&can, &ball, at(0.8, 2.3, 0.0), 0.5 - 0.3 * SQRT_2),
        (&can, &can, at(0.0, 1.0, 0.0), 1.0),
        (&can, &can, at(0.7, 0.0, 1.0), 0.3),
    ] {
        let found = Query::new().depth(a.at(frame), b.at(frame * place));
        assert_close(found.depth, depth, 1e-9);
        assert!((depth - 1e-4..=depth + 1e-12).contains(&found.lower_bound), "{found:?}");
        assert_close((found.point_a - found.point_b).norm(), 0.0, 1e-6);
        assert_eq!(
            Query::new().depth(a.at(frame), b.at(after(&(frame * place), &found))).relation,
            Fit::Touching
        );
    }
}

/// Every other pose is on a grid, where faces are coplanar and fits are exact.
fn cube_poses(count: usize) -> impl Iterator<Item = (&'static [Cube], &'static [Cube], Pose)> {
    let mut random = Random::new(3);
    (0..count).map(move |round| {
        let (a, b): (&[Cube], &[Cube]) =
            [(&CUP[..], &ROD[..]), (&ELL, &ELL), (&CUP, &ELL)][round % 3];
        let mut place = Pose::translation(1.0, 0.5, 0.0) * pose(&mut random, 1.0);
        if round % 2 == 0 {
            let turn = Vector::ith(random.below(3), FRAC_PI_2 * random.below(4) as f64);
            place = Pose::new(place.translation.vector.map(|x| (4.0 * x).round() / 4.0), turn);
        }
        (a, b, place)
    })
}

#[test]
fn the_bounds_hold_the_depth_of_solids_made_of_cubes() {
    let (mut queries, mut misses) = (InstructionSet::available().into_iter().cycle(), 0);
    for (cubes_a, cubes_b, place) in cube_poses(120) {
        let mut query = Query::with_options(&QueryOptions::default().with_simd(queries.next()));
        let [a, b] = [cubes_a, cubes_b].map(|cubes| Model::new(&mesh_of(cubes)));
        let differences = Differences::new(cubes_a, cubes_b, &place);
        let (quick, exact) =
            (query.depth(&a, b.at(place)), query.depth_with(&a, b.at(place), &within(0.0)));
        let depth = differences.depth(quick.depth + 1e-6);
        for found in [quick, exact] {
            assert!(differences.is_free(&found.translation), "{place}: {found:?}");
            assert!(found.lower_bound <= depth + 1e-9, "{place}: {found:?} over {depth}");
            assert_eq!(found.relation == Fit::Overlapping, depth > 1e-9, "{place}");
            if found.relation != Fit::Apart {
                assert_touch_after(&a, &b, &place, &found);
            }
        }
        assert!(exact.depth - exact.lower_bound <= 1e-8, "{place}: {exact:?} for {depth}");
        misses += usize::from(quick.depth > depth + 1e-8);
    }
    assert!(misses <= 3, "{misses} moves were not the shortest");
}

#[test]
fn round_shapes_leave_an_inner_corner_along_its_diagonal() {
    let (ell, mut query) = (Model::new(&mesh_of(&ELL)), Query::new());
    for round in [Model::sphere(0.4), Model::capsule(0.4, 3.0), Model::cylinder(0.4, 3.0)] {
        let (round, place) = (round.unwrap(), Pose::translation(1.37, 1.36, 0.5));
        let found = query.depth_with(&ell, round.at(place), &within(0.01));
        assert_close((found.translation - Vector::new(0.03, 0.04, 0.0)).norm(), 0.0, 1e-7);
        assert!((0.0495..=0.05).contains(&found.lower_bound), "{found:?}");
        assert_close(query.depth(round.at(place), &ell).depth, 0.05, 1e-7);
        assert_eq!(
            query.depth(&ell, round.at(Pose::translation(1.4, 1.4, 0.5))).relation,
            Fit::Touching
        );
    }
    let ball = Model::sphere(0.1).unwrap();
    assert_close(query.depth(&ell, ball.at(Pose::translation(0.5, 0.6, 0.7))).depth, 0.4, 1e-9);
}

#[test]
fn round_shapes_agree_with_their_facets() {
    let (gear, mut random, mut query) =
        (Model::new(&built_in("gear")), Random::new(4), Query::new());
    for round in [Model::sphere(0.3), Model::capsule(0.2, 0.5), Model::cylinder(0.3, 0.5)]
        .map(Result::unwrap)
    {
        let facets = Model::new(&round.faceted(32).unwrap());
        for place in (0..8).map(|_| Pose::translation(0.5, 0.0, 0.0) * pose(&mut random, 0.4)) {
            let [exact, inner] = [&round, &facets].map(|b| query.depth(&gear, b.at(place)));
            assert!(
                inner.lower_bound <= exact.depth && exact.lower_bound <= inner.depth + 0.004,
                "{place}"
            );
            assert_close(exact.depth, inner.depth, 0.01);
            let freed = query.depth(&gear, round.at(after(&place, &exact)));
            assert_eq!(freed.depth, 0.0, "{place}");
        }
    }
}

/// A tube from z = 0 to 3 about a 48-sided bore of radius 1, with a floor below it.
fn socket() -> Mesh {
    lathed(&[[0.0, -1.0], [3.0, -1.0], [3.0, 3.0], [1.0, 3.0], [1.0, 0.0], [0.0, 0.0]])
}

fn peg(radius: f64) -> Mesh {
    lathed(&[[0.0, 0.0], [radius, 0.0], [radius, 5.0], [0.0, 5.0]])
}

fn lathed(profile: &[[f64; 2]]) -> Mesh {
    let at = |[radius, z]: [f64; 2], side: u32| {
        let (sin, cos) = (TAU * f64::from(side % 48) / 48.0).sin_cos();
        Point::new(radius * cos + 0.0, radius * sin + 0.0, z)
    };
    let halves = |ends: &[[f64; 2]], k| {
        let [a, b, c, d] = [at(ends[0], k), at(ends[0], k + 1), at(ends[1], k + 1), at(ends[1], k)];
        [[a, b, c], [a, c, d]].into_iter().filter(|[p, q, r]| p != q && q != r)
    };
    soup(
        &profile
            .windows(2)
            .flat_map(|ends| (0..48).flat_map(move |k| halves(ends, k)))
            .collect::<Vec<_>>(),
    )
}

#[test]
fn an_exact_fit_touches_and_slides_but_a_fat_peg_must_come_out() {
    let frame = Pose::new(Vector::new(1000.0, -700.0, 400.0), Vector::new(0.3, 0.5, -0.2));
    for (is_saved, up, slack) in [(false, Vector::z(), 1e-9), (true, frame * Vector::z(), 1e-3)] {
        let in_f32 = |p: &Point| (frame * p).map(|x| f64::from(x as f32));
        let build =
            |mesh: &Mesh| Model::new(&mapped(mesh, |p| if is_saved { in_f32(p) } else { *p }));
        let (socket, fitting, fat) = (build(&socket()), build(&peg(1.0)), build(&peg(1.005)));
        let mut query = Query::new();
        assert_eq!(query.depth(&socket, &fitting).relation, Fit::Touching);
        let sunk = query.depth(&socket, fitting.at((up * -0.25).into()));
        assert_close((sunk.translation - up * 0.25).norm(), 0.0, slack);
        let jammed = query.depth(&socket, &fat);
        assert_eq!(jammed.relation, Fit::Overlapping);
        assert_close(jammed.depth, 3.0, slack);
        let allowed = DepthOptions::default().with_touch(Some(0.006));
        assert_eq!(query.depth_with(&socket, &fat, &allowed).relation, Fit::Touching);
    }
}

#[test]
fn the_tolerance_parts_touching_from_overlapping() {
    let (ell, mut query) = (Model::new(&mesh_of(&ELL)), Query::new());
    let options = DepthOptions::default().with_touch(Some(0.01));
    let corner_down = UnitQuaternion::rotation_between(&Vector::repeat(1.0), &Vector::z()).unwrap();
    for turn in [UnitQuaternion::identity(), corner_down] {
        for (sunk, relation) in [
            (-0.005, Fit::Apart),
            (0.0, Fit::Touching),
            (0.009, Fit::Touching),
            (0.011, Fit::Overlapping),
        ] {
            let place = Pose::from_parts(Vector::new(0.5, 0.5, 1.0 - sunk).into(), turn);
            let found = query.depth_with(&ell, ell.at(place), &options);
            assert_eq!(found.relation, relation, "{sunk}");
            assert_close(
                found.signed_distance,
                if relation == Fit::Touching { 0.0 } else { -sunk },
                1e-9,
            );
        }
    }
}

#[test]
fn identical_meshes_overlap_unless_the_budget_ends_first() {
    let (torus, mut query) = (Model::new(&built_in("torus")), Query::new());
    let found = query.depth(&torus, &torus);
    assert_eq!(found.relation, Fit::Overlapping);
    assert_close(found.depth, 2.0 * torus.bounds().max()[2], 0.01);
    let hurried = DepthOptions::default().with_touch(Some(0.65)).with_budget(0);
    assert_eq!(query.depth_with(&torus, &torus, &hurried).relation, Fit::Undecided);
}

#[test]
fn an_open_mesh_is_a_thin_wall() {
    let [a, b, c, d] =
        [[-4.0, -4.0], [4.0, -4.0], [4.0, 4.0], [-4.0, 4.0]].map(|[x, y]| Point::new(x, y, 0.0));
    let (sheet, ell, mut query) =
        (Model::new(&soup(&[[a, b, c], [a, c, d]])), Model::new(&mesh_of(&ELL)), Query::new());
    for (z, shift) in [(-0.25, 0.25), (-0.75, -0.25), (0.0, 0.0), (-1.0, 0.0)] {
        assert_close(
            query.depth(&sheet, ell.at(Pose::translation(0.0, 0.0, z))).translation.z,
            shift,
            1e-9,
        );
    }
    assert_eq!(query.depth(&sheet, &sheet).relation, Fit::Touching);
    let upright = Pose::new(Vector::new(0.5, 0.0, 3.5), Vector::x() * FRAC_PI_2);
    assert_close(query.depth(&sheet, sheet.at(upright)).depth, 0.5, 1e-9);
    let (grain, inside) =
        (Model::cuboid(Vector::repeat(0.2)).unwrap(), Pose::translation(0.5, 0.5, 0.7));
    assert_close(query.depth(&ell, grain.at(inside)).depth, 0.4, 1e-9);
    let mut hollow = Query::with_options(&QueryOptions::default().with_surface(true));
    assert_close(hollow.depth(&ell, grain.at(inside)).signed_distance, 0.2, 1e-12);
}

#[test]
fn a_cache_carries_the_move_along_a_path() {
    let (torus, gear) = (Model::new(&built_in("torus")), Model::new(&built_in("gear")));
    let (mut cold, mut warm, mut cache) = (Query::new(), Query::new(), Coherence::default());
    for step in (0..10).map(|step| 0.005 * f64::from(step)) {
        let place = Pose::new(Vector::new(0.9 + step, 0.1, 0.3), Vector::new(0.2, step, 0.0));
        let carried = warm.with_cache(&mut cache, |query| query.depth(&torus, gear.at(place)));
        assert!(
            carried.depth > 0.0 && carried.depth <= 1.01 * cold.depth(&torus, gear.at(place)).depth
        );
        assert!(!Query::new().intersects(&torus, gear.at(after(&place, &carried))));
    }
    assert!(3 * warm.work().node_pairs < 2 * cold.work().node_pairs);
}

#[test]
fn a_contact_is_as_deep_as_its_patch_is_sunk() {
    let (floor, mut query) = (Model::cuboid(Vector::new(20.0, 20.0, 2.0)).unwrap(), Query::new());
    let ball = Model::sphere(0.5).unwrap();
    let shapes = [
        Model::new(&ball.faceted(32).unwrap()),
        Model::cuboid(Vector::repeat(1.0)).unwrap(),
        Model::capsule(0.25, 0.5).unwrap(),
        Model::cylinder(0.5, 1.0).unwrap(),
        ball,
    ];
    for (shape, sunk) in
        shapes.iter().flat_map(|shape| [-0.01, 0.0, 0.02].map(|sunk| (shape, sunk)))
    {
        let contacts =
            query.contacts(&floor, shape.at(Pose::translation(3.0, 1.0, 1.5 - sunk)), 0.015);
        assert_close(
            contacts.iter().map(|contact| contact.depth).fold(f64::MIN, f64::max),
            sunk,
            1e-9,
        );
    }
}
