//! First contacts, against formulas and against distances at many times along the way.

use std::f64::consts::{FRAC_PI_2, PI, TAU};
use std::sync::Arc;

use hullwright::query::{InstructionSet, MotionHit};
use hullwright::scene::BodyId;
use hullwright::*;

use crate::support::shapes::{self, built_in};
use crate::support::{assert_close, brute};

#[track_caller]
fn hit(found: FirstContact) -> MotionHit {
    match found {
        FirstContact::Hit(hit) => hit,
        other => panic!("{other:?} is no hit"),
    }
}

/// Checks that it is a hit, and just before `time`.
#[track_caller]
fn hit_at(found: FirstContact, time: f64) -> MotionHit {
    let found = hit(found);
    assert!(time - 1e-7 < found.time && found.time <= time, "{} for {time}", found.time);
    found
}

fn promised_gap(a: &Model, b: &Model) -> f64 {
    let diagonal = |model: &Model| {
        (Vector::from(model.bounds().max()) - Vector::from(model.bounds().min())).norm()
    };
    1e-7 * (diagonal(a) + diagonal(b))
}

/// The pose at `time`, by nalgebra's interpolation.
fn between([start, end]: &[Pose; 2], time: f64) -> Pose {
    start.lerp_slerp(end, time)
}

fn turned(x: f64, y: f64, z: f64, about_z: f64) -> Pose {
    Pose::new(Vector::new(x, y, z), Vector::z() * about_z)
}

fn askew() -> Pose {
    Pose::new(Vector::new(3.0, 1.0, 2.0), Vector::new(0.3, 0.7, -0.4))
}

/// The side of a prism along z, whose corners are at `radius`.
fn sleeve(sides: usize, radius: f64, half_length: f64) -> Model {
    let at = |k: usize, end: f64| {
        let angle = TAU * (k % sides) as f64 / sides as f64;
        Point::new(radius * angle.cos(), radius * angle.sin(), end * half_length)
    };
    let side = |k| {
        [[at(k, -1.0), at(k + 1, -1.0), at(k + 1, 1.0)], [at(k, -1.0), at(k + 1, 1.0), at(k, 1.0)]]
    };
    Model::new(&shapes::soup(&(0..sides).flat_map(side).collect::<Vec<_>>()))
}

/// Checks that the motion is clear, and gives the steps that it took.
#[track_caller]
fn steps_to_clear<'a>(a: impl Into<Moving<'a>>, b: impl Into<Moving<'a>>) -> u64 {
    let mut query = Query::new();
    assert_eq!(query.first_contact(a, b), FirstContact::Clear);
    query.work().node_pairs + query.work().face_pairs
}

#[test]
fn two_moving_lumps_agree_with_dense_sampling_by_brute_force() {
    let (mut random, mut hits) = (Random::new(1), 0);
    let sets = InstructionSet::available();
    for trial in 0..36 {
        let meshes = [(); 2].map(|_| shapes::lump(&mut random, 10));
        let [a, b] = meshes.each_ref().map(Model::new);
        let ways = [0.5, 2.5].map(|reach| [(); 2].map(|_| shapes::pose(&mut random, reach)));
        let placed =
            |side: usize, time| brute::triangles(&meshes[side], &between(&ways[side], time));
        let gap = |time| brute::solid_distance(&placed(0, time), &placed(1, time));
        let options = QueryOptions::default().with_simd(Some(sets[trial % sets.len()]));
        let found = Query::with_options(&options)
            .first_contact(a.moving(ways[0][0], ways[0][1]), b.moving(ways[1][0], ways[1][1]));
        let end = found.time().unwrap_or(1.0);
        assert!(
            end == 0.0 || (0..=24).all(|k| gap(end * f64::from(k) / 24.0) > 1e-13),
            "trial {trial}"
        );
        if found != FirstContact::Clear {
            let (found, allowed) = (hit(found), promised_gap(&a, &b));
            assert!(gap(found.time) <= allowed, "trial {trial}");
            assert!((found.point_a - found.point_b).norm() <= allowed);
            for (side, point, face) in
                [(0, found.point_a, found.face_a), (1, found.point_b, found.face_b)]
            {
                let off_face = brute::point_to_triangle(&point, &placed(side, end)[face.index()]);
                assert!(end == 0.0 || off_face < 1e-12, "trial {trial}");
            }
            hits += usize::from(end > 0.0);
        }
    }
    assert!((8..30).contains(&hits), "{hits}");
}

/// A motion that is clear is asked again for a gap just over its least, which only a graze reaches.
#[test]
fn every_kind_of_shape_is_caught_in_time_even_in_a_graze() {
    let models = [
        Model::sphere(0.5).unwrap(),
        Model::capsule(0.2, 1.5).unwrap(),
        Model::capsule(0.0, 2.0).unwrap(),
        Model::cylinder(0.5, 1.0).unwrap(),
        Model::cylinder(1.0, 0.0).unwrap(),
        Model::cuboid(Vector::new(2.0, 1.0, 0.1)).unwrap(),
        Model::new(&built_in("spoon")),
    ];
    let (mut random, mut query, mut grazes) = (Random::new(2), Query::new(), 0);
    for trial in 0..4 * models.len().pow(2) {
        let (a, b) = (&models[trial % models.len()], &models[trial / models.len() % models.len()]);
        let mut ways = [0.5, 1.5].map(|reach| [(); 2].map(|_| shapes::pose(&mut random, reach)));
        if trial % 3 < 2 {
            ways[trial % 3][1].rotation = ways[trial % 3][0].rotation;
        }
        let (moving_a, moving_b) =
            (a.moving(ways[0][0], ways[0][1]), b.moving(ways[1][0], ways[1][1]));
        let mut sampler = Query::new();
        let mut gap = |time| {
            sampler.distance(a.at(between(&ways[0], time)), b.at(between(&ways[1], time))).distance
        };
        let mut within = 0.0;
        loop {
            let options = MotionOptions::default().with_within(within);
            let found = query.first_contact_with(moving_a, moving_b, &options);
            let end = found.time().unwrap_or(1.0);
            let least = brute::least((0..=16).map(|k| gap(end * f64::from(k) / 16.0)));
            assert!(end == 0.0 || least > within, "trial {trial} is late");
            if found != FirstContact::Clear {
                assert!(
                    gap(hit(found).time) <= within + promised_gap(a, b),
                    "trial {trial} is early"
                );
                assert_close(hit(found).normal.norm(), 1.0, 1e-12);
                break;
            }
            assert_eq!(within, 0.0, "trial {trial} missed a graze");
            (within, grazes) = (least + 1e-10, grazes + 1);
        }
    }
    assert!(grazes > 20, "{grazes}");
}

#[test]
fn a_bullet_meets_a_thin_wall_at_any_scale_and_place() {
    for (scale, away) in [(1.0, 0.0), (1e-9, 0.0), (1e12, 0.0), (1.0, 1e6)] {
        let wall = Model::cuboid(Vector::new(2.0, 2.0, 1e-4) * scale).unwrap();
        let bullet = Model::cuboid(Vector::repeat(0.01 * scale)).unwrap();
        let [start, end] = [370.0, -630.0].map(|z| turned(away + 0.3 * scale, 0.0, z * scale, 0.0));
        let found = Query::new()
            .first_contact(wall.at(turned(away, 0.0, 0.0, 0.0)), bullet.moving(start, end));
        let found = hit_at(found, (370.0 - 0.005 - 5e-5) / 1000.0);
        assert_close((found.normal - Vector::z()).norm(), 0.0, 1e-9);
        assert_close(found.point_a.z, 5e-5 * scale, 1e-9 * scale);
    }
}

#[test]
fn a_turn_is_steady_and_goes_the_shorter_way() {
    let (rod, ball) = (
        Model::new(&shapes::soup(&[[Point::origin(), Point::new(3.0, 0.0, 0.0), Point::origin()]])),
        Model::sphere(1.0).unwrap(),
    );
    let (mut query, ball) = (Query::new(), ball.at(turned(0.0, 2.0, 0.0, 0.0)));
    let swing = |angle| rod.moving(Pose::identity(), turned(0.0, 0.0, 0.0, angle));
    // The tangent from the origin is 30° short of the ball's centre.
    let found = hit_at(query.first_contact(ball, swing(3.0)), PI / 3.0 / 3.0);
    assert_close((found.normal - Vector::new(0.75f64.sqrt(), -0.5, 0.0)).norm(), 0.0, 1e-6);
    hit_at(query.first_contact(swing(3.0 - TAU), ball), PI / 3.0 / 3.0);
    assert_eq!(query.first_contact(ball, swing(3.3)), FirstContact::Clear);
}

#[test]
fn a_pivot_is_what_goes_straight() {
    let (ball, floor) =
        (Model::sphere(0.5).unwrap(), Model::cuboid(Vector::new(9.0, 2.0, 9.0)).unwrap());
    let floor = floor.at(turned(0.0, 2.5, 0.0, 0.0));
    let swing = ball
        .moving(turned(2.0, 0.0, 0.0, 0.0), turned(2.0 * 3f64.cos(), 2.0 * 3f64.sin(), 0.0, 3.0));
    assert_eq!(Query::new().first_contact(floor, swing), FirstContact::Clear);
    hit_at(
        Query::new().first_contact(floor, swing.about(Point::new(-2.0, 0.0, 0.0))),
        PI / 6.0 / 3.0,
    );
}

#[test]
fn models_that_already_meet_give_zero_and_those_that_part_are_clear() {
    let [big, small] = [4.0, 1.0].map(|side| Model::cuboid(Vector::repeat(side)).unwrap());
    let rising = |from| small.moving(turned(0.0, 0.0, from, 0.0), turned(0.0, 0.0, 9.0, 0.0));
    for height in [2.5, 2.4, 1.0] {
        assert_eq!(hit(Query::new().first_contact(&big, rising(height))).time, 0.0);
    }
    assert_eq!(hit(Query::new().first_contact(&big, rising(2.5))).normal, Vector::z());
    // As a surface, the big cube is hollow.
    let hollow = Model::new(big.mesh());
    let mut surfaces = Query::with_options(&QueryOptions::default().with_surface(true));
    hit_at(surfaces.first_contact(&hollow, rising(1.0)), 0.5 / 8.0);

    let landing = small.moving(turned(0.0, 0.0, 9.0, 0.0), turned(0.0, 0.0, 2.5, 1.0));
    let landed = landing.pose_at(hit_at(Query::new().first_contact(&big, landing), 1.0).time);
    steps_to_clear(&big, small.moving(landed, turned(0.0, 0.0, 9.0, 0.0)));
}

#[test]
fn a_slide_does_not_crawl_however_close() {
    let (floor, place) = (Model::new(&shapes::divided_cube(4)), askew());
    let sliders = [
        Model::cuboid(Vector::repeat(0.5)).unwrap(),
        Model::sphere(0.25).unwrap(),
        Model::cylinder(0.4, 0.5).unwrap(),
        Model::capsule(0.1, 0.3).unwrap(),
    ];
    for (slider, gap) in
        sliders.iter().flat_map(|slider| [1e-2, 1e-4, 1e-6].map(|gap| (slider, gap)))
    {
        let slide = |from: f64, to: f64| {
            slider.moving(
                place * turned(-0.5, 0.1, 1.25 + from, 0.0),
                place * turned(0.5, 0.0, 1.25 + to, 3.0),
            )
        };
        let steps = steps_to_clear(floor.at(place), slide(gap, gap))
            .max(steps_to_clear(slide(gap, gap), floor.at(place)));
        assert!(steps < 2000, "{steps} steps at a gap of {gap}");
        let sinking = hit(Query::new().first_contact(floor.at(place), slide(gap, -gap))).time;
        assert!(sinking < 0.5 && (0.5 - sinking) * 2.0 * gap <= promised_gap(&floor, slider));
    }
}

#[test]
fn a_spin_in_a_bore_does_not_crawl_however_tight() {
    const SIDES: usize = 128;
    let (pegs, place) = ([sleeve(SIDES, 1.0, 1.5), Model::cylinder(1.0, 3.0).unwrap()], askew());
    let bore_of = |gap: f64| sleeve(SIDES, (1.0 + gap) / (PI / SIDES as f64).cos(), 1.0);
    for (peg, gap) in pegs.iter().flat_map(|peg| [1e-2, 2e-6].map(|gap| (peg, gap))) {
        let (bore, end) = (bore_of(gap), place * turned(0.0, 0.0, 0.2, 3.0));
        let counter = peg.moving(place, place * turned(0.0, 0.0, 0.0, -1.0));
        let steps = steps_to_clear(bore.at(place), peg.moving(place, end))
            .max(steps_to_clear(counter, bore.moving(place, end)));
        assert!(steps < 3000, "{steps} steps at a gap of {gap}");
        // A peg that wanders off the axis must meet the wall once it is a gap away, or soon after.
        let wandering = peg.moving(place, place * turned(2.0 * gap, 0.0, 0.0, 3.0));
        let time = hit(Query::new().first_contact(bore.at(place), wandering)).time;
        assert!(time <= 0.5 + PI / SIDES as f64 / 3.0 * 2.0, "{time}");
        assert!((0.5 - time) * 2.0 * gap <= promised_gap(&bore, peg), "{time}");
    }
    // The corners of a peg that is a little too fat reach the middle of the walls.
    let turning = pegs[0].moving(Pose::identity(), turned(0.0, 0.0, 0.0, FRAC_PI_2));
    let angle = PI / SIDES as f64 - (1.0 - 1e-4f64).acos();
    hit_at(Query::new().first_contact(&bore_of(-1e-4), turning), angle / FRAC_PI_2);
}

#[test]
fn a_ball_turns_freely_in_a_socket_until_it_drifts_into_the_wall() {
    let mut random = Random::new(4);
    let meshes = [(1.06, 700), (1.0, 300)].map(|(radius, count)| {
        let points: Vec<Point> =
            (0..count).map(|_| (shapes::offset(&mut random).normalize() * radius).into()).collect();
        shapes::hull_mesh(&points)
    });
    let [socket, ball] = meshes.each_ref().map(Model::new);
    let mut query = Query::with_options(&QueryOptions::default().with_surface(true));
    let rocking = socket.moving(Pose::identity(), Pose::rotation(Vector::x()));
    let spinning = |drift| ball.moving(Pose::identity(), turned(0.0, drift, 0.0, 3.0));
    assert!(!query.intersects(&socket, &ball));
    let at_rest = query.work().node_pairs;
    assert_eq!(query.first_contact(rocking, spinning(0.0)), FirstContact::Clear);
    let steps = query.work().node_pairs + query.work().face_pairs - at_rest;
    assert!(steps < 10 * at_rest, "{steps} steps, and {at_rest} for one pose");

    let time = hit(query.first_contact(rocking, spinning(0.1))).time;
    let mut gap = |time| query.distance(rocking.at(time), spinning(0.1).at(time)).distance;
    assert!((0..=12).all(|k| gap(time * f64::from(k) / 12.0) > 0.0));
    assert!(gap(time) <= promised_gap(&socket, &ball));
}

#[test]
fn giving_up_gives_a_safe_time_and_never_clear() {
    let (cup, spoon) = (Model::new(&built_in("cup")), Model::new(&built_in("spoon")));
    let plunge = spoon.moving(turned(0.0, 0.0, 3.0, 0.0), turned(0.0, 0.0, -3.0, 2.0));
    let (mut query, mut safe) = (Query::new(), 0.0);
    let time = hit(query.first_contact(&cup, plunge)).time;
    for steps in [0, 2, 8] {
        let found =
            query.first_contact_with(&cup, plunge, &MotionOptions::default().with_max_steps(steps));
        let FirstContact::Undecided { safe_until } = found else { panic!("{found:?}") };
        assert!((safe..=time).contains(&safe_until));
        safe = safe_until;
    }
    assert!(safe > 0.0);
}

#[test]
fn a_warm_query_allocates_nothing() {
    let (cup, spoon) = (Model::new(&built_in("cup")), Model::new(&built_in("spoon")));
    let (mut query, plunge) =
        (Query::new(), spoon.moving(turned(0.0, 0.0, 3.0, 0.0), turned(0.0, 0.0, -3.0, 2.0)));
    let first = query.first_contact(&cup, plunge);
    let counts =
        allocation_counter::measure(|| assert_eq!(query.first_contact(&cup, plunge), first));
    assert_eq!(counts.count_total, 0);
}

#[test]
fn a_scene_finds_what_all_its_pairs_do() {
    let (mut random, mut scene) = (Random::new(3), Scene::default());
    // It is far from its origin, so a turn takes it well outside the boxes of its two ends.
    let hammer = shapes::mapped(&shapes::lump(&mut random, 8), |p| p + Vector::x() * 4.0);
    let models = [Model::new(&hammer), Model::capsule(0.3, 3.0).unwrap()].map(Arc::new);
    let ids: Vec<_> = (0..40)
        .map(|k| scene.add(models[k % 2].clone(), shapes::pose(&mut random, 7.0)).unwrap())
        .collect();
    scene.remove(ids[0]).unwrap();
    let mut step = |&id: &BodyId| (id, scene.pose(id).unwrap() * shapes::pose(&mut random, 1.0));
    let ends: Vec<_> = ids[1..30].iter().map(&mut step).collect();
    let moving = |k: usize| {
        let start = scene.pose(ids[k]).unwrap();
        models[k % 2].moving(start, ends.get(k - 1).map_or(start, |&(_, end)| end))
    };
    let options = MotionOptions::default().with_within(0.2);
    let pairs = (1..40).flat_map(|i| (i + 1..40).map(move |j| (i, j)));
    let answer = |(i, j): (usize, usize)| {
        ([ids[i], ids[j]], Query::new().first_contact_with(moving(i), moving(j), &options))
    };
    let expected: Vec<_> = pairs.map(answer).filter(|(_, found)| found.time().is_some()).collect();
    assert!(expected.len() > 10);
    assert_eq!(scene.first_contacts(&ends, &options).unwrap(), expected);
    assert_eq!(
        scene.first_contacts(&[(ids[0], Pose::identity())], &options),
        Err(SceneError::NoSuchBody(ids[0]))
    );
}

#[test]
fn a_half_turn_is_clear_only_if_both_ways_round_are() {
    let (ball, mut query) = (Model::sphere(0.1).unwrap(), Query::new());
    let swing = |angle: f64| {
        let (turn, start) = (Pose::rotation(Vector::z() * angle), Pose::translation(1.0, 0.0, 0.0));
        ball.moving(start, turn * start).about(hullwright::Point::new(-1.0, 0.0, 0.0))
    };
    let meeting = 0.5 - 2.0 * 0.1f64.asin() / std::f64::consts::PI;
    for angle in [-1e-5, 0.0, 1e-5].map(|rounding| std::f64::consts::PI + rounding) {
        for y in [-1.0, 1.0] {
            let post = ball.at(Pose::translation(0.0, y, 0.0));
            let times =
                [query.first_contact(post, swing(angle)), query.first_contact(swing(angle), post)];
            assert!(times.iter().all(|found| (found.time().unwrap() - meeting).abs() < 1e-5));
        }
        assert_eq!(query.first_contact(&ball, swing(angle)), FirstContact::Clear);
    }
    let behind = ball.at(Pose::translation(0.0, -1.0, 0.0));
    assert_eq!(query.first_contact(behind, swing(3.1)), FirstContact::Clear);
}
