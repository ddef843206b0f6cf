//! The interference report, against overlaps whose sizes are known.

use std::sync::Arc;

use hullwright::{DepthOptions, Fit, Model, Point, Pose, Query, Random, Scene, Vector};

use crate::support::program::{Sandbox, number, rows};
use crate::support::{assert_close, shapes};

fn thickness(a: Model, b: Model, poses: [Pose; 2]) -> (f64, Point) {
    let mut scene = Scene::default();
    [a, b]
        .into_iter()
        .zip(poses)
        .for_each(|(model, pose)| _ = scene.add(model.into(), pose).unwrap());
    let found = scene.fits(None, &DepthOptions::default())[0].1.interference.unwrap();
    (found.thickness, found.place)
}

#[test]
fn the_thickness_is_that_of_the_largest_ball_in_both() {
    let random = &mut Random::new(1);
    let cuboid = |x, y, z| Model::cuboid(Vector::new(x, y, z)).unwrap();
    for _ in 0..20 {
        let (frame, depth) =
            (shapes::pose(random, 50.0), 10f64.powf(-4.0 * random.uniform()) / 2.0);
        let at = |z: f64| [frame, frame * Pose::translation(0.0, 0.0, z)];
        assert_close(
            thickness(cuboid(9.0, 9.0, 2.0), cuboid(1.0, 2.0, 2.0), at(2.0 - depth)).0 / depth,
            1.0,
            1e-6,
        );
        let (lens, place) =
            thickness(Model::sphere(1.0).unwrap(), Model::sphere(2.0).unwrap(), at(3.0 - depth));
        assert_close(lens / depth, 1.0, 1e-4);
        assert_close((frame.inverse() * place).z, 1.0 - depth / 2.0, 0.01 * depth);
        assert_close(
            thickness(cuboid(9.0, 9.0, 9.0), cuboid(1.0, depth, 2.0), at(1.0)).0 / depth,
            1.0,
            1e-6,
        );
        // An edge that is sunk by `depth` shares a prism whose section is half a square.
        let tilted = Pose::new(
            Vector::z() * (1.0 + 2f64.sqrt() - depth),
            Vector::x() * std::f64::consts::FRAC_PI_4,
        );
        let wedge =
            thickness(cuboid(9.0, 9.0, 2.0), cuboid(2.0, 2.0, 2.0), [frame, frame * tilted]).0;
        assert_close(wedge / depth, 2.0 * (2f64.sqrt() - 1.0), 1e-4);
    }
}

#[test]
fn a_sunk_block_ranks_above_a_tight_pin() {
    let sandbox = Sandbox::new();
    sandbox.run("bsp difference box:20,20,10 box:4,4,12 -o bored.obj");
    sandbox.write(
        "fit.csv",
        "body,model,tx,tz\nblock,bored.obj,0,0\npin,box:4.002 4.002 6,0,2\ncube,box:4 4 4,7,6\n",
    );
    let (table, summary) = sandbox.run_noting("scene fit.csv --fit");
    let found = rows(&table);
    assert_eq!([&found[0]["b"], &found[1]["b"]], ["cube", "pin"]);
    assert_close(number(&found[0], "thickness"), 1.0, 1e-8);
    assert_close(number(&found[0], "overlap_z"), 4.5, 1e-8);
    assert!((0.001 - 1e-9..0.0012).contains(&number(&found[1], "thickness")));
    assert_close(number(&found[1], "depth"), 6.0, 1e-6);
    assert!(
        summary.contains("2 overlapping") && summary.contains("1.000, between block and cube"),
        "{summary}"
    );

    sandbox.run("view fit.csv --fit -o fit.html");
    assert!(
        sandbox
            .read("fit.html")
            .contains("1. block and cube overlap, 1.000 thick, with a volume of 16.00")
    );
}

#[test]
fn like_pairs_get_the_answers_that_each_would_alone() {
    let (random, mut scene) = (&mut Random::new(2), Scene::default());
    let models = [shapes::built_in("bracket"), shapes::lump(random, 30)]
        .map(|mesh| Arc::new(Model::new(&mesh)));
    let (offset, mut ids) = (shapes::pose(random, 0.2), Vec::new());
    for copy in 0..6 {
        let frame = Pose::translation(20.0 * f64::from(copy), 0.0, 0.0) * shapes::pose(random, 1.0);
        // The last pair is unlike the rest, though only just.
        let nudge = Pose::translation(if copy == 5 { 1e-6 } else { 0.0 }, 0.0, 0.0);
        ids.push(
            [(0, frame), (1, frame * nudge * offset)]
                .map(|(k, pose)| scene.add(models[k].clone(), pose).unwrap()),
        );
    }
    let fits = scene.fits(None, &DepthOptions::default());
    let volume = |pair| fits.iter().find(|it| it.0 == pair).unwrap().1.overlap_volume.unwrap();
    assert!(
        fits.len() == 6 && volume(ids[0]) == volume(ids[4]) && volume(ids[0]) != volume(ids[5])
    );
    for ([a, b], fit) in &fits {
        let (mut query, posed) = (Query::new(), [a, b].map(|&id| scene.posed(id).unwrap()));
        let freed = models[1].at(Pose::from(fit.depth.translation) * scene.pose(*b).unwrap());
        assert_ne!(query.depth(posed[0], freed).relation, Fit::Overlapping);
        let ball = fit.interference.unwrap();
        for id in [a, b] {
            let points =
                hullwright::PointModel::of(scene.model(*id).unwrap()).at(scene.pose(*id).unwrap());
            assert!(points.signed_distance(&ball.place).distance <= 1e-9 - ball.thickness / 2.0);
        }
    }
}

#[test]
fn a_floor_and_a_roof_make_no_other_pair_close() {
    let (mut scene, cube) =
        (Scene::default(), Arc::new(Model::cuboid(Vector::repeat(0.5)).unwrap()));
    for height in [-0.75, 500.0] {
        scene
            .add(
                Model::cuboid(Vector::new(1e4, 1e4, 1.0)).unwrap().into(),
                Pose::translation(0.0, 0.0, height),
            )
            .unwrap();
    }
    for n in 0..5000 {
        scene
            .add(cube.clone(), Pose::translation(f64::from(n % 50), f64::from(n / 50), 0.0))
            .unwrap();
    }
    let fits = scene.fits(None, &DepthOptions::default());
    assert!(fits.len() == 5000 && fits.iter().all(|(_, fit)| fit.depth.relation == Fit::Touching));
}
