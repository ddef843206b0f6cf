//! Point clouds and voxels, against one sphere or one box at a time.

use hullwright::{Mesh, Model, Point, Pose, Query, Random, Vector};

use crate::support::program::{Sandbox, number, rows};
use crate::support::{assert_close, brute, shapes};

#[test]
fn a_cloud_answers_as_its_nearest_ball_does() {
    let (mut random, mut query) = (Random::new(1), Query::new());
    let others = [
        Model::new(&shapes::built_in("cup")),
        Model::new(&shapes::divided_cube(3)),
        Model::cylinder(0.7, 1.0).unwrap(),
        Model::capsule(0.4, 1.0).unwrap(),
        Model::points(&[Point::origin(), Point::new(0.5, 0.0, 0.0)], 0.1).unwrap(),
    ];
    for trial in 0..200 {
        let (count, radius) = (1 + random.below(60), [0.0, 0.05][trial % 2]);
        let points =
            Vec::from_iter((0..count).map(|_| Point::from(shapes::offset(&mut random) * 2.0)));
        let (cloud, ball) =
            (Model::points(&points, radius).unwrap(), Model::sphere(radius).unwrap());
        let other = others[trial % 5].at(shapes::pose(&mut random, 2.0));
        let expected = brute::least(
            points.iter().map(|&p| query.distance(ball.at(Pose::from(p)), other).distance),
        );
        assert_close(query.distance(&cloud, other).distance, expected, 1e-9);
        assert_close(query.distance(other, &cloud).distance, expected, 1e-9);
        assert_eq!(query.intersects(&cloud, other), expected == 0.0, "trial {trial}");
        assert_eq!(
            query.depth(&cloud, other).depth > 0.0,
            points.iter().any(|&p| query.depth(ball.at(Pose::from(p)), other).depth > 0.0),
            "trial {trial}"
        );
    }
}

#[test]
fn a_ray_from_inside_a_cloud_passes_through_its_buried_surfaces() {
    let cloud =
        Model::points(&[0.0, 0.1, 0.35, 2.0].map(|x| Point::new(x, 0.0, 0.0)), 0.2).unwrap();
    for (from, expected) in [(0.0, 0.55), (-1.0, 0.8), (1.0, 0.8)] {
        let hit = Query::new().cast_ray(&cloud, &Point::new(from, 0.0, 0.0), &Vector::x());
        assert_close(hit.unwrap().distance, expected, 1e-12);
    }
}

#[test]
fn voxels_are_the_union_of_their_boxes() {
    let (mut random, mut query, cell) = (Random::new(2), Query::new(), Vector::new(1.0, 0.5, 2.0));
    let (voxel, probe) = (Model::cuboid(cell).unwrap(), Model::sphere(0.01).unwrap());
    for trial in 0..20 {
        let occupied = Vec::from_iter((0..120).map(|k| k == 0 || random.below(10) < 3 + trial % 7));
        let mesh = Mesh::from_voxels(&occupied, [4, 5, 6], cell, Point::origin()).unwrap();
        let (model, taken) = (Model::new(&mesh), (0..120).filter(|&k| occupied[k]));
        let middle =
            |k: usize| {
                Pose::from(cell.component_mul(&Vector::from(
                    [k / 30, k / 6 % 5, k % 6].map(|it| it as f64 + 0.5),
                )))
            };
        for place in (0..120).map(middle) {
            let expected = brute::least(
                taken
                    .clone()
                    .map(|k| query.distance(voxel.at(middle(k)), probe.at(place)).distance),
            );
            assert_close(query.distance(&model, probe.at(place)).distance, expected, 1e-9);
        }
    }
}

#[test]
fn a_cloud_is_read_as_people_save_it() {
    let sandbox = Sandbox::new();
    let header = "ply\nformat ascii 1.0\nelement vertex 2\nproperty float x\nproperty float y\nproperty float z\nend_header\n";
    let distance = |arguments: &str| {
        number(&rows(&sandbox.run(&format!("query distance sphere:1 {arguments}")))[0], "distance")
    };
    for (name, text) in [
        ("a.ply", &*format!("{header}9 9 9\n2.5 0 0\n")),
        ("b.xyz", "# scan\r\n9 9 9 255 0 0\r\n2.5\t0\t0 0 0 0\r\n"),
        ("c.XYZ", "//X,Y,Z\n9,9,9\n2.5,0,0"),
        ("d.txt", "9;9;9\n2,5;0;0"),
        ("e.csv", "id,Z,Y,X\n1,9,9,9\n2,0,0,2.5"),
    ] {
        sandbox.write(name, text);
        assert_close(distance(&format!("points:0.25:{name}")), 1.25, 1e-12);
        assert_close(distance(&format!("points:0.25:{name} --scale-b 2")), 3.75, 1e-12);
        assert_close(distance(&format!("voxels:1:{name}")), 1.0, 1e-12);
    }
    sandbox.write("short.xyz", "1 2 3\n1 2");
    sandbox.refuses("query distance sphere:1 points:0:short.xyz", &["short.xyz", "line 2"]);
    sandbox.refuses("query distance sphere:1 points:a.ply", &["points:RADIUS:FILE"]);
    sandbox.refuses("query distance sphere:1 voxels:1e-6:a.ply", &["at most"]);
}
