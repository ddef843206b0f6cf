//! Flat faces, resting planes, keep-outs, regions, primitives and copies, against analytic values.

use std::f64::consts::{PI, TAU};

use hullwright::cover::{Approximation, LocalLimits, PrimitiveShape, Simulator, approximate_with};
use hullwright::*;

use crate::approximate::{assert_promise, cuboid, faces, holds, within};
use crate::support::program::Sandbox;
use crate::support::shapes::{built_in, hull_mesh, mapped, offset, pose, soup};
use crate::support::{assert_close, brute};

fn is_covered(found: &Approximation, p: &Point) -> bool {
    found.hulls.iter().any(|hull| holds(hull, p))
}

fn ring(sides: usize, radius: f64, z: f64) -> impl Iterator<Item = Point> {
    let angle = move |k: usize| TAU * k as f64 / sides as f64;
    (0..sides).map(move |k| Point::new(radius * angle(k).cos(), radius * angle(k).sin(), z))
}

fn prism(sides: usize, radius: f64, half_length: f64) -> Mesh {
    hull_mesh(&Vec::from_iter(ring(sides, radius, -half_length).chain(ring(
        sides,
        radius,
        half_length,
    ))))
}

/// The solid of a ring of (radius, height) pairs, turned about z in so many steps.
fn lathed(profile: &[[f64; 2]], sides: usize) -> Mesh {
    let rings =
        Vec::from_iter(profile.iter().map(|&[radius, z]| Vec::from_iter(ring(sides, radius, z))));
    let quad = |(at, k): (usize, usize)| {
        let (low, high, next) = (&rings[at], &rings[(at + 1) % rings.len()], (k + 1) % sides);
        [[low[k], low[next], high[next]], [low[k], high[next], high[k]]]
    };
    soup(&Vec::from_iter(
        (0..rings.len()).flat_map(|at| (0..sides).map(move |k| (at, k))).flat_map(quad),
    ))
}

/// A tube with a bore of radius 0.2, from z = -0.5 to 0.5.
fn bush() -> Mesh {
    lathed(&[[0.2, -0.5], [0.5, -0.5], [0.5, 0.5], [0.2, 0.5]], 48)
}

fn lipped_table() -> Vec<brute::Triangle> {
    let legs = [[-0.6, -0.4], [-0.6, 0.35], [0.55, -0.4], [0.55, 0.35]];
    let legs = legs.map(|[x, y]| cuboid([x, y, 0.0], [x + 0.05, y + 0.05, 0.72]));
    let top = [
        cuboid([-0.6, -0.4, 0.7], [0.6, 0.4, 0.75]),
        cuboid([0.58, -0.4, 0.74], [0.6, 0.4, 0.762]),
    ];
    [legs.concat(), top.concat()].concat()
}

#[test]
fn a_lip_makes_no_ramp_and_a_shallow_tray_is_not_filled() {
    let tray =
        lathed(&[[0.0, 0.7], [0.62, 0.7], [0.62, 0.76], [0.6, 0.76], [0.6, 0.75], [0.0, 0.75]], 12);
    for (seed, mesh) in [soup(&lipped_table()), tray].into_iter().enumerate() {
        let random = &mut Random::new(seed as u64);
        for place in [Pose::identity(), pose(random, 3.0)] {
            let mesh = mesh.moved(&place).unwrap();
            let above = |random: &mut Random| {
                place
                    * Point::new(
                        0.7 * random.uniform() - 0.35,
                        0.7 * random.uniform() - 0.35,
                        0.7501,
                    )
            };
            let flat = approximate(&mesh, &within(0.01)).unwrap();
            assert!(flat.keeps_flat && (0..2000).all(|_| !is_covered(&flat, &above(random))));
            assert_promise(&faces(&mesh), true, &flat);
            let fewest = approximate(&mesh, &within(0.01).with_keep_flat(false)).unwrap();
            assert!(fewest.hulls.len() < flat.hulls.len() && is_covered(&fewest, &above(random)));
        }
    }
}

#[test]
fn a_count_wins_over_flat_faces_and_says_so() {
    let sandbox = Sandbox::new();
    sandbox.write("table.obj", soup(&lipped_table()).to_obj());
    for limits in ["--max-hulls 5", "--max-hulls 5 --error 1%"] {
        let (said, warning) = sandbox.run_noting(&format!("approximate table.obj {limits}"));
        assert!(said.starts_with("5 hulls") && warning.contains("flat face"), "{said} {warning}");
    }
    let figures = sandbox.json("approximate table.obj --max-hulls 6");
    assert!(figures["keeps_flat"] == true && figures["error_share"].as_f64() < Some(1e-4));
    assert_eq!(sandbox.json("approximate table.obj --fewest")["hulls"], 5);
}

#[test]
fn no_hull_crosses_a_plane_that_the_body_rests_on() {
    let random = &mut Random::new(3);
    // A pebble is cut off flat at each end of z, over a patch that is too small to be a large face.
    let squashed = |p: Vector| Point::new(p.x, 0.8 * p.y, (0.4 * p.z).clamp(-0.399, 0.399));
    let cuts = ring(5, 0.06, 0.399).chain(ring(5, 0.06, -0.399));
    let pebble = hull_mesh(&Vec::from_iter(
        (0..400).map(|_| squashed(offset(random).normalize())).chain(cuts),
    ));
    for (vertices, count) in [(64, None), (12, None), (24, Some(1))] {
        let options = within(0.04).with_max_vertices(Some(vertices)).with_max_hulls(count);
        let found = approximate(&pebble, &options).unwrap();
        let lowest = found.hulls.iter().flat_map(|hull| &hull.positions).map(|p| -p.z.abs());
        assert_close(brute::least(lowest), -0.399, 1e-4);
        assert!(found.hulls.iter().all(|hull| hull.positions.len() <= vertices));
        assert_promise(&faces(&pebble), true, &found);
    }
}

#[test]
fn the_errors_that_are_printed_are_near_the_true_ones() {
    let peg = prism(64, 0.01, 0.04);
    // Every other side of the peg makes a prism whose corners stand out by this much.
    let inner = 0.01 * (PI / 64.0).cos();
    let turned = Pose::rotation(Vector::z() * 3.0 * PI / 64.0);
    let coarse = mapped(&prism(32, inner / (PI / 32.0).cos(), 0.04), |p| turned * p);
    let exact = inner * (1.0 / (PI / 32.0).cos() - 1.0);
    let checked = certify_hulls(&peg, &[coarse.positions()], false).unwrap();
    assert!(
        checked.uncovered.is_none() && (exact..1.05 * exact).contains(&checked.swell),
        "{checked:?}"
    );

    let found = approximate(&peg, &Default::default()).unwrap();
    assert!(found.error < 1.2 * assert_promise(&faces(&peg), true, &found));
}

#[test]
fn simple_shapes_get_simple_hulls() {
    let count = |mesh: &Mesh, options| approximate(mesh, &options).unwrap().hulls.len();
    assert!(count(&prism(64, 0.1, 0.4), within(1e-4)) <= 4);
    assert_eq!(count(&bush(), within(1e-4)), 48);
    let sheet = [[0., 0., 0.], [1., 0., 0.], [1., 1., 0.], [0., 1., 0.]].map(Point::from);
    let sheet = soup(&[[sheet[0], sheet[1], sheet[2]], [sheet[0], sheet[2], sheet[3]]]);
    let tilted = sheet.moved(&pose(&mut Random::new(1), 1.0)).unwrap();
    let found = approximate(&tilted, &Default::default()).unwrap();
    assert_eq!(Vec::from_iter(found.hulls.iter().map(|hull| hull.positions.len())), [8]);
}

#[test]
fn no_hull_enters_a_keep_out_though_it_may_touch_one() {
    let (mesh, at) = (bush(), |z: f64| Pose::translation(0.0, 0.0, z));
    let inner = 0.2 * (PI / 48.0).cos();
    let bolt =
        lathed(&[[0.0, -0.6], [0.198, -0.6], [0.198, 0.5], [0.3, 0.5], [0.3, 0.6], [0.0, 0.6]], 24);
    let cases = [
        (Model::cylinder(0.198, 1.2).unwrap(), vec![at(0.0)], 0.1979),
        (Model::cylinder(inner, 1.2).unwrap(), vec![at(0.0)], inner - 1e-4),
        (Model::sphere(0.198).unwrap(), vec![at(1.0), at(-1.0)], 0.1979),
        (Model::new(&bolt), vec![at(1.0), at(0.0)], 0.196),
    ];
    for (shape, poses, free_radius) in &cases {
        let local = LocalLimits::default().with_keep_out(shape, poses);
        let found = approximate_with(&mesh, &within(0.05), &local).unwrap();
        let hulls = Model::new(&found.to_mesh().unwrap());
        assert!(!Query::new().intersects(&hulls, &Model::cylinder(*free_radius, 1.2).unwrap()));
        assert!(found.hulls.len() <= 48, "{}", found.hulls.len());
        assert_promise(&faces(&mesh), true, &found);
    }
    let local = LocalLimits::default().with_keep_out(&cases[0].0, &[at(0.0)]);
    let too_few = approximate_with(&mesh, &within(0.05).with_max_hulls(Some(5)), &local);
    assert_eq!(too_few.err(), Some(ApproximateError::LocalLimitsUnmet));
}

#[test]
fn a_keep_out_that_cuts_the_solid_is_an_error_that_says_where() {
    let (mesh, shifted) = (bush(), Pose::translation(0.35, 0.0, 0.0));
    let around =
        soup(&[cuboid([-2.0; 3], [2.0; 3]), cuboid([2.0, -2.0, -2.0], [3.0, 0.0, 0.0])].concat());
    for shape in [Model::sphere(0.2).unwrap(), Model::sphere(0.01).unwrap(), Model::new(&around)] {
        let local = LocalLimits::default().with_keep_out(&shape, &[shifted]);
        let Err(ApproximateError::KeepOutCutsSolid { at, .. }) =
            approximate_with(&mesh, &within(0.05), &local)
        else {
            panic!("it was not refused");
        };
        let mut query = Query::new();
        assert!(query.point_distance(shape.at(shifted), &at.into()).distance < 1e-3);
        assert!(query.point_distance(&Model::new(&mesh), &at.into()).distance < 1e-3);
    }
}

#[test]
fn a_region_has_its_own_error_whether_finer_or_coarser() {
    let (mesh, random) = (bush(), &mut Random::new(4));
    let (half, right) =
        (Model::cuboid(Vector::new(1.0, 2.0, 2.0)).unwrap(), Pose::translation(0.5, 0.0, 0.0));
    let count = |error| approximate(&mesh, &within(error)).unwrap().hulls.len();
    for [left_error, right_error] in [[0.03, 0.002], [0.002, 0.03]] {
        let local =
            LocalLimits::default().with_region(&half, right, ErrorLimit::Share(right_error));
        let found = approximate_with(&mesh, &within(left_error), &local).unwrap();
        assert!(
            (count(0.03) + 1..count(0.002)).contains(&found.hulls.len()),
            "{}",
            found.hulls.len()
        );
        for _ in 0..2000 {
            let (sine, cosine) = (TAU * random.uniform()).sin_cos();
            let radius =
                0.1995 - mesh.diagonal() * if cosine > 0.0 { right_error } else { left_error };
            assert!(!is_covered(
                &found,
                &Point::new(radius * cosine, radius * sine, random.uniform() - 0.5)
            ));
        }
    }
}

#[test]
fn primitives_stand_for_the_shapes_that_they_fit() {
    let place = pose(&mut Random::new(5), 2.0);
    let shapes = |mesh: Mesh| {
        let mesh = mesh.moved(&place).unwrap();
        let found = approximate(&mesh, &within(0.01).with_primitives(true)).unwrap();
        assert_promise(&faces(&mesh), true, &found);
        Vec::from_iter(found.primitives.iter().map(|it| it.map(|it| it.shape)))
    };
    let table = shapes(soup(&lipped_table()[..60]));
    assert!(
        table.len() == 5 && table.iter().all(|it| matches!(it, Some(PrimitiveShape::Box { .. })))
    );
    let models = [Model::sphere(0.3), Model::capsule(0.3, 1.0), Model::cylinder(0.3, 1.0)];
    for (model, name) in models.into_iter().zip(["sphere", "capsule", "cylinder"]) {
        let [Some(shape)] = shapes(model.unwrap().faceted(32).unwrap())[..] else {
            panic!("{name}")
        };
        let (kind, sizes) = shape.kind_and_sizes();
        assert_eq!(kind, name);
        sizes.iter().zip([0.3, 1.0]).for_each(|(size, exact)| assert_close(*size, exact, 0.005));
    }
    assert!(shapes(built_in("torus")).iter().all(Option::is_none));
}

#[test]
fn copies_get_the_same_hulls_and_the_floor_stays_flat() {
    let (spoon, random) = (built_in("spoon"), &mut Random::new(6));
    let (mut all, size) = (cuboid([-1.0, -1.0, -0.1], [5.0, 5.0, 0.0]), spoon.diagonal());
    for k in 0..9 {
        let spot = Vector::new(
            f64::from(k % 3) * 2.0,
            f64::from(k / 3) * 2.0,
            -spoon.bounds().min()[2] / size,
        );
        let place = Pose::new(spot, Vector::z() * TAU * random.uniform());
        all.extend(faces(&mapped(&spoon, |p| place * (p / size))));
    }
    let found = approximate(&soup(&all), &within(0.002)).unwrap();
    let mut volumes = Vec::from_iter(found.hulls[1..].iter().map(|hull| hull.volume));
    volumes.dedup_by(|a, b| (*a / *b - 1.0).abs() < 0.02);
    assert!(
        found.keeps_flat && found.hulls.len() % 9 == 1 && volumes.len() <= found.hulls.len() / 9,
        "{volumes:?}"
    );
    assert_promise(&all, true, &found);
}

#[test]
fn physx_gets_stout_hulls_that_leave_a_floor_in_place() {
    let physx = |error| within(error).with_engine(Some(Simulator::PhysX));
    let panel = approximate(&soup(&cuboid([0.0; 3], [1.0, 0.6, 0.001])), &physx(0.002)).unwrap();
    assert!((18..=36).contains(&panel.hulls.len()));

    // A wall makes the upper side of this thin floor the one that things lie on.
    let floor =
        soup(&[cuboid([0.0; 3], [1.0, 1.0, 0.001]), cuboid([0.0; 3], [0.05, 1.0, 0.3])].concat());
    let (found, random) = (approximate(&floor, &physx(0.01)).unwrap(), &mut Random::new(7));
    assert!((0..2000).all(|_| !is_covered(
        &found,
        &Point::new(0.07 + random.uniform(), random.uniform(), 0.0011)
    )));
    assert_promise(&faces(&floor), true, &found);

    let cone = hull_mesh(&Vec::from_iter(ring(96, 1.0, 0.0).chain([Point::new(0.0, 0.0, 1.0)])));
    let one = approximate(&cone, &physx(0.01).with_max_hulls(Some(1))).unwrap();
    assert!(one.hulls[0].positions.iter().filter(|p| p.z < 1e-3).count() <= 32);
}

#[test]
fn the_command_takes_keep_outs_and_regions() {
    let sandbox = Sandbox::new();
    sandbox.write("bush.obj", bush().to_obj());
    sandbox.write("way in.csv", "tx,ty,tz,qx,qy,qz,qw\n0,0,2,0,0,0,1\n0,0,-2,0,0,0,1\n");
    let hulls = |flags: &str| {
        sandbox.json(&format!("approximate bush.obj --error 5% {flags}"))["hulls"].as_u64()
    };
    let plain = hulls("");
    assert!(
        hulls("--keep-out cylinder:0.195,1") > plain
            && hulls("--region box:1,1,1=0,0,0.2=0.005") > plain
    );
    assert_eq!(hulls("--keep-out sphere:0.195=0,0,2"), plain);
    let swept = sandbox
        .command("approximate bush.obj --error 5% --json")
        .arg("--keep-out=sphere:0.195=way in.csv")
        .output();
    let swept: serde_json::Value = serde_json::from_slice(&swept.unwrap().stdout).unwrap();
    assert!(swept["hulls"].as_u64() > plain);
    sandbox.refuses(
        "approximate bush.obj --keep-out cylinder:0.21,1",
        &["cuts the solid at", "--keep-out"],
    );
    sandbox.refuses("approximate bush.obj --region box:1,1,1=9,0,0=1%", &["region 0", "--region"]);
    sandbox.refuses("approximate bush.obj --region box:1,1,1=0,0,0", &["must end in an error"]);
}

#[test]
fn a_nearly_convex_body_keeps_its_own_hull_for_mujoco() {
    let ball = shapes::generate("sphere", 6).unwrap();
    let options = ApproximateOptions::default().with_engine(Some(Simulator::MuJoCo));
    let found = approximate(&ball, &options).unwrap();
    assert_eq!((found.hulls.len(), found.hulls[0].positions.len()), (1, ball.positions().len()));
    assert_close(found.hulls[0].volume, ball.volume(), 1e-4 * ball.volume());
    let limited = approximate(&ball, &options.with_max_vertices(Some(64))).unwrap();
    assert!(limited.hulls.iter().all(|hull| hull.positions.len() <= 64));
}

#[test]
fn far_hulls_cover_in_f32_or_are_not_written_as_obj() {
    let sandbox = Sandbox::new();
    let cube = |low: f64| soup(&cuboid([low; 3], [low + 1.0; 3])).to_obj();
    sandbox.write("far.obj", cube(1000.1));
    sandbox.run("approximate far.obj -o hulls.obj");
    let hulls = Mesh::load(sandbox.path("hulls.obj")).unwrap();
    let [min, max] = [hulls.bounds().min(), hulls.bounds().max()].map(|p| f64::from(p[0] as f32));
    assert!(min <= 1000.1 && max >= 1001.1, "{min} to {max}");
    sandbox.write("farther.obj", cube(4_500_000.2));
    sandbox.refuses("approximate farther.obj -o hulls.obj", &["too far from the origin", ".glb"]);
    sandbox.refuses("approximate farther.obj -o hulls/", &["too far from the origin"]);
    sandbox.run("approximate farther.obj -o hulls.glb");
}
