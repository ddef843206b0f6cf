//! Approximate hulls and their certificates, against brute force and analytic values.

use hullwright::cover::{Approximation, Simulator, certify_hulls_within};
use hullwright::geom::ConvexSolid;
use hullwright::*;

use crate::support::program::{Sandbox, number, rows};
use crate::support::shapes::{built_in, divided_cube, hull_mesh, lump, mapped, offset, pose, soup};
use crate::support::{assert_close, brute};

pub fn within(share: f64) -> ApproximateOptions {
    ApproximateOptions::default().with_error(Some(ErrorLimit::Share(share)))
}

pub fn faces(mesh: &Mesh) -> Vec<brute::Triangle> {
    brute::triangles(mesh, &Pose::identity())
}

pub fn cuboid(min: [f64; 3], max: [f64; 3]) -> Vec<brute::Triangle> {
    faces(&mapped(&divided_cube(1), |p| {
        Vector::from_fn(|k, _| if p[k] < 0.0 { min[k] } else { max[k] }).into()
    }))
}

fn corners(faces: &[brute::Triangle]) -> Vec<Point> {
    faces.as_flattened().to_vec()
}

pub fn holds(hull: &ConvexSolid, p: &Point) -> bool {
    hull.triangles.iter().all(|corners| {
        let [a, b, c] = corners.map(|vertex| hull.positions[vertex as usize]);
        (b - a).cross(&(c - a)).dot(&(p - a)) <= 0.0
    })
}

/// A random blend of a few of `points`, which is often on an edge or a face.
fn blend(points: &[Point], random: &mut Random) -> Point {
    let start = points[random.below(points.len())];
    (0..random.below(4))
        .fold(start, |p, _| p + (points[random.below(points.len())] - p) * random.uniform())
}

/// Samples both halves of the promise, and returns the greatest swell that it met.
#[track_caller]
pub fn assert_promise(solid: &[brute::Triangle], has_inside: bool, found: &Approximation) -> f64 {
    let (random, all) = (&mut Random::new(1), corners(solid));
    let is_inside = |p: &Point| has_inside && brute::encloses(solid, p);
    // Each hull's worst point so far, with its distance.
    let mut peaks = Vec::from_iter(found.hulls.iter().map(|hull| (hull.positions[0], 0.0)));
    for _ in 0..1500 {
        let (on_face, anywhere) =
            (blend(&solid[random.below(solid.len())], random), blend(&all, random));
        for p in [Some(on_face), is_inside(&anywhere).then_some(anywhere)].into_iter().flatten() {
            assert!(found.hulls.iter().any(|hull| holds(hull, &p)), "{p} is bare");
        }
        let hull = random.below(found.hulls.len());
        let (peak, far) = (peaks[hull].0, blend(&found.hulls[hull].positions, random));
        for p in [far, peak + (far - peak) * random.uniform().powi(2)] {
            let distance = brute::least(solid.iter().map(|it| brute::point_to_triangle(&p, it)));
            if distance > peaks[hull].1 && !is_inside(&p) {
                peaks[hull] = (p, distance);
            }
        }
    }
    let worst = peaks.iter().map(|peak| peak.1).fold(0.0, f64::max);
    assert!(worst <= found.error, "{worst} is over {}", found.error);
    worst
}

/// The greatest distance from the solid on a fine grid over the hulls' faces. Random samples miss a narrow peak.
fn swell_on_a_grid(mesh: &Mesh, found: &Approximation) -> f64 {
    let model = hullwright::PointModel::new(mesh);
    let shares =
        || (0..=40).flat_map(|i| (0..=40 - i).map(move |j| [i, j].map(|it| f64::from(it) / 40.0)));
    let faces = found.hulls.iter().flat_map(|hull| {
        hull.triangles.iter().map(|it| it.map(|vertex| hull.positions[vertex as usize]))
    });
    let points =
        faces.flat_map(|[a, b, c]| shares().map(move |[s, t]| a + (b - a) * s + (c - a) * t));
    points.map(|p| model.signed_distance(&p).distance).fold(0.0, f64::max)
}

#[test]
fn hulls_cover_the_solid_and_keep_within_their_error() {
    for seed in 0..6 {
        let random = &mut Random::new(seed);
        let (scale, place) =
            ([1.0, 1e-6, 1e5][seed as usize % 3], pose(random, [0.0, 1e4][seed as usize % 2]));
        let mesh = mapped(&lump(random, 30), |p| place * p * scale);
        let options =
            within(0.04).with_max_vertices(Some([64, 12][seed as usize / 3])).with_effort(0.1);
        let found = approximate(&mesh, &options).unwrap();
        assert!(found.error <= 0.04 * mesh.diagonal() && found.hulls.len() > 1);
        assert!(found.hulls.iter().all(|hull| Some(hull.positions.len()) <= options.max_vertices));
        assert_promise(&faces(&mesh), true, &found);
        assert!(
            (0.9..=1.0).contains(&(swell_on_a_grid(&mesh, &found) / found.error)),
            "seed {seed}"
        );
        let hulls: Vec<_> = found.hulls.iter().map(|hull| &hull.positions).collect();
        let checked = certify_hulls(&mesh, &hulls, false).unwrap();
        assert!(checked.uncovered.is_none() && checked.gap < 2e-6 * mesh.diagonal());
        assert_close(checked.swell, found.error, 0.05 * found.error);
    }
}

#[test]
fn plain_shapes_take_their_least_counts_however_they_are_turned() {
    let random = &mut Random::new(2);
    let rock = hull_mesh(&(0..200).map(|_| offset(random).into()).collect::<Vec<_>>());
    let bars = [cuboid([-3., -0.5, 0.], [3., 0.5, 1.]), cuboid([-0.5, -3., 0.], [0.5, 3., 1.])];
    let ell = [cuboid([0.; 3], [3., 1., 1.]), cuboid([0., 1., 0.], [1., 3., 1.])];
    for (mesh, count) in
        [(rock, 1), (divided_cube(3), 1), (soup(&ell.concat()), 2), (soup(&bars.concat()), 2)]
    {
        for place in [Pose::identity(), pose(random, 5.0)] {
            assert_eq!(
                approximate(&mesh.moved(&place).unwrap(), &Default::default()).unwrap().hulls.len(),
                count
            );
        }
    }
    let cube = approximate(&divided_cube(3), &Default::default()).unwrap();
    assert!(cube.error_share < 1e-4 && cube.hulls[0].positions.len() == 8, "{cube:?}");
}

#[test]
fn a_cavity_and_a_hole_stay_open() {
    let hollow: Vec<_> =
        cuboid([-0.6; 3], [0.6; 3]).into_iter().map(|[a, b, c]| [a, c, b]).collect();
    for mesh in [soup(&[cuboid([-1.0; 3], [1.0; 3]), hollow].concat()), built_in("torus")] {
        let found = approximate(&mesh, &within(0.03).with_effort(0.1)).unwrap();
        assert!(!Query::new().contains(&Model::new(&found.to_mesh().unwrap()), &Point::origin()));
        assert_close(found.solid_volume, mesh.volume(), 1e-12);
        assert_promise(&faces(&mesh), true, &found);
    }
}

#[test]
fn a_count_is_kept_and_more_hulls_give_less_error() {
    let (torus, mut last) = (built_in("torus"), f64::INFINITY);
    for count in [1, 3, 8] {
        let options = within(1e-3).with_max_hulls(Some(count)).with_effort(0.05);
        let found = approximate(&torus, &options).unwrap();
        assert!(found.hulls.len() <= count && found.error < 0.7 * last && found.exceeds(&options));
        last = found.error;
        assert_promise(&faces(&torus), true, &found);
        if count == 1 {
            // The radius of the hole is 0.65, and the worst point is over its middle.
            assert_close(found.error, 1f64.hypot(0.35) - 0.35, 0.04);
        }
    }
}

#[test]
fn a_bin_is_a_thin_wall_unless_it_is_filled() {
    let mut open = faces(&divided_cube(2));
    open.retain(|face| face.iter().any(|p| p.z < 1.0));
    let mut dirty: Vec<_> = open.iter().chain(&open[..9]).copied().collect();
    dirty.iter_mut().step_by(5).for_each(|face| face.swap(0, 1));
    for mesh in [soup(&open), soup(&dirty)] {
        let walls = approximate(&mesh, &within(0.03).with_effort(0.1)).unwrap();
        assert_eq!((walls.hulls.len(), walls.solid_volume), (5, 0.0));
        assert_promise(&open, false, &walls);

        let filled = approximate(&mesh.filled(), &within(0.03)).unwrap();
        assert_eq!(filled.hulls.len(), 1);
        assert_close(filled.solid_volume, 8.0, 1e-12);
        assert_promise(&faces(&divided_cube(1)), true, &filled);
    }
}

#[test]
fn a_small_hole_is_spanned_unless_the_mesh_is_taken_as_a_surface() {
    let whole = faces(&divided_cube(4));
    let holed = soup(&whole[1..]);
    let solid = approximate(&holed, &within(0.03)).unwrap();
    assert!(solid.hulls.len() == 1 && solid.spans_holes);
    assert_close(solid.solid_volume, 8.0, 1e-12);
    assert_promise(&whole, true, &solid);

    let walls = approximate(&holed, &within(0.03).with_surface(true).with_effort(0.1)).unwrap();
    assert!(walls.hulls.len() >= 6 && !walls.spans_holes);
    assert_promise(&whole[1..], false, &walls);
}

#[test]
fn overlapping_shells_count_once() {
    let mesh =
        soup(&[cuboid([0.; 3], [2., 1., 1.]), cuboid([1., 0.2, 0.2], [3., 0.8, 0.8])].concat());
    assert_close(approximate(&mesh, &within(0.01)).unwrap().solid_volume, 2.36, 1e-12);
}

#[test]
fn overlapping_bars_get_their_exact_hulls_with_a_tight_bound() {
    for (half_height, seed) in [(0.5, None), (0.4, None), (0.4, Some(1))] {
        let place = seed.map_or(Pose::identity(), |seed| pose(&mut Random::new(seed), 1.0));
        let bars =
            [[1.5, 0.5, 0.5], [0.5, 1.5, half_height]].map(|max| cuboid(max.map(|x| -x), max));
        let mesh = mapped(&soup(&bars.concat()), |p| place * p);
        for options in [ApproximateOptions::default().with_max_hulls(Some(2)), within(1e-4)] {
            let found = approximate(&mesh, &options).unwrap();
            assert!(found.hulls.len() == 2 && found.error_share < 2e-4, "{}", found.error_share);
            assert_promise(&faces(&mesh), true, &found);
        }
    }
}

#[test]
fn sheets_lines_and_points_get_hulls_with_a_volume() {
    let [a, b, c] = [[0., 0., 0.], [1., 2., 0.5], [3., 0., 1.]].map(Point::from);
    for (face, engine) in [[a, b, c], [a, b, b], [b, b, b]]
        .into_iter()
        .flat_map(|face| [None, Some(Simulator::PhysX)].map(|engine| (face, engine)))
    {
        let found = approximate(&soup(&[face]), &within(0.02).with_engine(engine)).unwrap();
        assert!(
            found.error_share <= 0.02 && found.hulls.iter().all(|hull| hull.volume > 0.0),
            "{found:?}"
        );
        assert_promise(&[face], false, &found);
    }
}

#[test]
fn a_certificate_has_the_analytic_swell_and_gap() {
    let ell = soup(&[cuboid([0.; 3], [3., 1., 1.]), cuboid([0., 1., 0.], [1., 3., 1.])].concat());
    let certify = |hulls: &[Vec<Point>]| certify_hulls(&ell, hulls, false).unwrap();
    let assert_bounds = |bound: f64, exact: f64| {
        assert!((exact..1.03 * exact + 1e-4).contains(&bound), "{bound} for {exact}")
    };
    let whole = certify(&[ell.positions().to_vec()]);
    assert_bounds(whole.swell, 1.0);
    assert_bounds(whole.gap, 0.0);

    let (foot, leg) = (corners(&cuboid([0.; 3], [3., 1., 1.])), |from| {
        corners(&cuboid([0., from, 0.], [1., 3., 1.]))
    });
    let exact = certify(&[foot.clone(), leg(1.0)]);
    assert!(exact.uncovered.is_none() && exact.error < 1e-4, "{exact:?}");
    let slit = certify(&[foot, leg(1.2)]);
    assert_bounds(slit.gap, 0.1);
    assert!((1.0..1.2).contains(&slit.uncovered.unwrap().y));

    // Flat hulls on a cube's sides cover its triangles, but not its inside.
    let (cube, sides) = (divided_cube(1), faces(&divided_cube(1)));
    assert_bounds(certify_hulls(&cube, &sides, false).unwrap().gap, 1.0);
    assert!(certify_hulls(&cube, &sides, true).unwrap().error < 1e-4);
    assert_eq!(
        certify_hulls(&cube, &[[Point::new(f64::NAN, 0.0, 0.0)]], false),
        Err(ApproximateError::BadHulls)
    );
}

#[test]
fn the_command_writes_hulls_that_verify_on_any_number_of_threads() {
    let sandbox = Sandbox::new();
    let ask = "approximate spoon --error 3% --effort 0.1";
    let figures = sandbox.json(&format!("{ask} -o one.obj --threads 1"));
    for output in ["hulls.obj", "hulls.glb", "folder/"] {
        sandbox.run(&format!("{ask} -o {output} --threads 3"));
        let checked = sandbox.json(&format!("verify spoon {output} --error 3%"));
        assert_eq!((&checked["hulls"], &checked["covers"]), (&figures["hulls"], &true.into()));
    }
    assert_eq!(sandbox.read("one.obj").replace("one.mtl", "hulls.mtl"), sandbox.read("hulls.obj"));
    sandbox.refuses("approximate spoon --error 9% --link-name world -o body.xml", &["'world'"]);
    sandbox.refuses("verify spoon hulls.obj --error 0.1%", &["not proven"]);
    std::fs::remove_file(sandbox.path("folder/hull_0.obj")).unwrap();
    sandbox.refuses("verify spoon folder", &["do not cover"]);
    let (_, warning) = sandbox.run_noting("approximate spoon --error 0.1% --max-hulls 1");
    assert!(warning.contains("no less was found with --max-hulls 1"), "{warning}");
}

#[test]
fn hulls_made_to_an_error_are_certified_within_it() {
    let cup = built_in("cup");
    for share in [0.03, 0.05, 0.07] {
        let found = approximate(&cup, &within(share).with_effort(0.1)).unwrap();
        let hulls: Vec<_> = found.hulls.iter().map(|hull| &hull.positions).collect();
        let certified = |share| {
            certify_hulls_within(&cup, &hulls, false, ErrorLimit::Share(share)).unwrap().error
        };
        assert!(certified(share) <= share * cup.diagonal(), "{share}");
        assert!(certified(share / 2.0) >= assert_promise(&faces(&cup), true, &found));
    }
}

#[test]
fn one_bad_file_does_not_stop_the_rest() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.obj", "f 1 2 3");
    sandbox.write("in/b.obj", divided_cube(1).to_obj());
    sandbox.run("convert ell@1 -o in/b.stl");
    sandbox.refuses("approximate in --format xml -o out", &["1 of 3", "a.obj: line 1"]);
    assert_eq!(
        ["b", "b_2"]
            .map(|name| sandbox.read(&format!("out/{name}.xml")).matches("<geom name").count()),
        [2, 3]
    );
    sandbox.refuses("approximate in -o in", &["input"]);
    assert_eq!(sandbox.read("in/b.obj"), divided_cube(1).to_obj());
}

#[test]
fn bad_limits_say_what_to_change() {
    let sandbox = Sandbox::new();
    for error in ["0", "-1%", "nan", "1,5%", "two"] {
        sandbox.refuses(&format!("approximate cup --error {error}"), &["--error", "such as"]);
    }
    sandbox.refuses("approximate cup --error 1e-9", &["at least", "--error"]);
    sandbox.refuses("approximate cup --max-hulls 0", &["--max-hulls"]);
    sandbox.refuses("approximate cup --max-vertices 5", &["at least 8", "--max-vertices"]);
    sandbox.refuses("approximate cup --engine mujuco", &["mujoco"]);
    sandbox.refuses("approximate cup -o hulls.stl", &[".obj"]);
    sandbox.refuses("approximate cup spoon -o hulls.obj", &["folder"]);
    sandbox.refuses("approximate cup --mass 0 -o cup.xml", &["--mass"]);
}

#[test]
fn an_experiment_sweeps_the_error_beside_another_tools_hulls() {
    let sandbox = Sandbox::new();
    // Another tool's answer is one hull, which has an error of 1.
    sandbox.write(
        "ell.obj",
        soup(&[cuboid([0.; 3], [3., 1., 1.]), cuboid([0., 1., 0.], [1., 3., 1.])].concat())
            .to_obj(),
    );
    sandbox.write(
        "rival/ell.obj",
        hull_mesh(Mesh::load(sandbox.path("ell.obj")).unwrap().positions()).to_obj(),
    );
    let file = |trials| {
        format!(
            "models = 'ell.obj'\nerrors = ['2%', 2.0]\nhulls = 'rival/{{model}}.obj'\nefforts = 0.1\ntrials = {trials}"
        )
    };
    for trials in [2, 3] {
        sandbox.write("sweep.toml", file(trials));
        sandbox.run("run sweep.toml -o out");
    }
    let page = sandbox.read("out/report.html");
    assert!(page.contains("Hulls against error on ell") && page.contains("the control, rival"));
    sandbox.run("report out");
    assert_eq!(sandbox.read("out/report.html"), page);
    let summary = rows(&sandbox.read("out/sweep-summary.csv"));
    let counts: Vec<_> = summary
        .iter()
        .map(|row| (&*row["asked"], number(row, "hulls_mean"), &*row["trials"]))
        .collect();
    // The apostrophe keeps a spreadsheet from turning 2% into 0.02. Flat faces keep the notch open at any error.
    assert_eq!(counts[..3], [("", 1.0, "3"), ("'2%", 2.0, "3"), ("'2", 2.0, "3")]);
    assert_close(number(&summary[0], "error_share"), 1.0 / 19f64.sqrt(), 0.006);

    sandbox.write("bad.toml", "models = 'cup'\nerrors = '2 percent'");
    sandbox.refuses("run bad.toml -o bad", &["line 2", "such as"]);
}

#[test]
fn a_hull_far_from_the_mesh_is_measured_or_refused() {
    let cube = divided_cube(1);
    for (at, size) in [(1e4, 0.0), (1e4, 1.0), (3e5, 0.0), (1e7, 1.0), (1e17, 0.0), (0.0, 1e17)] {
        let hull: Vec<Point> =
            cube.positions().iter().map(|p| p * size + Vector::x() * at).collect();
        match certify_hulls(&cube, &[hull], false) {
            Ok(found) => assert!(at < 1e6 && found.uncovered.is_some() && found.swell >= at - 1.0),
            Err(error) => {
                assert!(at + size > 1e6 && error == ApproximateError::HullTooFar { hull: 0 })
            }
        }
    }
}

#[test]
fn an_error_that_takes_too_many_hulls_is_refused_before_the_search() {
    let torus = Mesh::named("torus@12", &MeshOptions::default()).unwrap();
    assert_eq!(approximate(&torus, &within(3e-5)).err(), Some(ApproximateError::TooManyHulls));
}
