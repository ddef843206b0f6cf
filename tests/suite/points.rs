//! Points, rays, fields and Hausdorff distances, against every triangle in turn and analytic values.

use hullwright::points::{FieldOptions, HausdorffOptions, hausdorff};
use hullwright::{Mesh, Model, Point, PointModel, Pose, Query, Random, Vector};

use crate::approximate::cuboid;
use crate::support::program::{Sandbox, number, rows};
use crate::support::{assert_close, brute, shapes};

/// Two blocks that overlap, and a third that is flush with the second. Together they run from 0 to 5 along x.
fn bar() -> Mesh {
    shapes::soup(
        &[[0.0, 2.0], [1.0, 4.0], [4.0, 5.0]]
            .map(|[from, to]| cuboid([from, -1.0, -1.0], [to, 1.0, 1.0]))
            .concat(),
    )
}

#[test]
fn distances_signs_and_rays_agree_with_every_triangle_in_turn() {
    let mut random = Random::new(1);
    for trial in 0..12 {
        let mesh = [
            shapes::built_in("cup"),
            shapes::built_in("gear"),
            shapes::divided_cube(4),
            shapes::lump(&mut random, 40),
        ][trial % 4]
            .clone();
        let (scale, pose) = (
            [1.0, 1e-6, 1e9][trial % 3],
            if trial < 4 { Pose::identity() } else { shapes::pose(&mut random, 1e3) },
        );
        let mesh = shapes::mapped(&mesh, |p| pose * p * scale);
        let (model, triangles, close) =
            (PointModel::new(&mesh), brute::triangles(&mesh, &Pose::identity()), 1e-11 * scale);
        let general = Model::new(&mesh);
        for step in 0..600 {
            let corner = triangles[random.below(triangles.len())][0];
            let p = corner
                + shapes::offset(&mut random) * mesh.diagonal() * [0.3, 1e-4, 0.3, 20.0][step % 4];
            let (found, is_inside) = (model.signed_distance(&p), brute::encloses(&triangles, &p));
            let distance =
                brute::least(triangles.iter().map(|it| brute::point_to_triangle(&p, it)));
            assert_close(found.distance, if is_inside { -distance } else { distance }, close);
            assert!((found.point + found.gradient * found.distance - p).norm() <= close);
            assert!(
                brute::point_to_triangle(&found.point, &triangles[found.face.index()]) <= close
            );
            assert!(
                model.contains(&p) == is_inside
                    && model.contains(&corner)
                    && model.signed_distance(&corner).distance == 0.0
            );
            let way = shapes::offset(&mut random).normalize();
            let first = brute::least(
                brute::crossings(&triangles, &p, &way).into_iter().filter(|&it| it > 0.0),
            );
            assert_close(
                model.cast_ray(&p, &way).map_or(-1.0, |it| it.distance),
                if first.is_finite() { first } else { -1.0 },
                1e3 * close,
            );
            // A ray through a vertex or along an axis must slip through no edge.
            for way in [corner - p, Vector::ith(step % 3, 1.0)] {
                let hits = [model.cast_ray(&p, &way), Query::new().cast_ray(&general, &p, &way)];
                let [own, other] = hits.map(|hit| hit.map_or(-1.0, |it| it.distance));
                assert_close(own, other, 1e3 * close);
            }
        }
    }
}

#[test]
fn overlapping_and_flush_shells_have_no_inner_walls() {
    let (mut random, block) =
        (Random::new(2), PointModel::of(&Model::cuboid(Vector::new(5.0, 2.0, 2.0)).unwrap()));
    for pose in [Pose::identity(), shapes::pose(&mut random, 3.0)] {
        let (model, block) = (
            PointModel::new(&bar().moved(&pose).unwrap()),
            block.at(pose * Pose::translation(2.5, 0.0, 0.0)),
        );
        for step in 0..200 {
            let p = pose
                * (Point::new(f64::from(step % 6), 0.0, 0.0)
                    + shapes::offset(&mut random) * f64::from(step / 6 % 2));
            assert_close(
                model.signed_distance(&p).distance,
                block.signed_distance(&p).distance,
                1e-12,
            );
        }
        let along = |model: &PointModel| {
            model
                .cast_ray(&(pose * Point::new(0.5, 0.1, 0.2)), &(pose * Vector::x()))
                .unwrap()
                .distance
        };
        assert_close(along(&model), 4.5, 1e-12);
        assert_close(along(&model.with_surface(true)), 0.5, 1e-12);
    }
}

#[test]
fn a_thin_wall_counts_only_where_it_stands_out_of_the_solid() {
    let sheet = [[-5.0, -5.0, 5.0], [45.0, -5.0, 5.0], [-5.0, 45.0, 5.0]].map(Point::from);
    let model =
        PointModel::new(&shapes::soup(&[&cuboid([0.0; 3], [10.0; 3])[..], &[sheet]].concat()));
    let field =
        model.distance_field(&FieldOptions::default().with_size(11).with_padding(0.0)).unwrap();
    for (step, expected) in [0.0, 0.0, -5.0, 0.0, 0.0].into_iter().enumerate() {
        assert_close(
            model.signed_distance(&Point::new(5.0 * step as f64 - 5.0, 5.0, 5.0)).distance,
            expected,
            1e-12,
        );
        assert_close(field.values[(step * 11 + 2) * 3 + 1], expected, 1e-12);
    }
}

#[test]
fn round_primitives_have_their_analytic_distances() {
    let (cylinder, capsule) =
        (Model::cylinder(1.0, 4.0).unwrap(), Model::capsule(1.0, 4.0).unwrap());
    for (model, p, distance, gradient) in [
        (&cylinder, [0.75, 0.0, 0.0], -0.25, [1.0, 0.0, 0.0]),
        (&cylinder, [0.0, 0.1, 2.0], 0.0, [0.0, 0.0, 1.0]),
        (&cylinder, [4.0, 0.0, 6.0], 5.0, [0.6, 0.0, 0.8]),
        (&capsule, [0.0, 0.0, -2.5], -0.5, [0.0, 0.0, -1.0]),
    ] {
        let found = PointModel::of(model).signed_distance(&p.into());
        assert_close(found.distance, distance, 1e-12);
        assert!((found.gradient - Vector::from(gradient)).norm() < 1e-6, "{found:?}");
    }
}

#[test]
fn each_value_of_a_field_is_the_signed_distance_there() {
    let cube = brute::triangles(&shapes::divided_cube(8), &Pose::identity());
    let meshes = [
        shapes::built_in("gear"),
        shapes::built_in("cup"),
        bar(),
        shapes::soup(&cube[1..]),
        shapes::soup(&cube[..128]),
    ];
    for model in
        meshes.iter().map(PointModel::new).chain([PointModel::of(&Model::sphere(1.0).unwrap())])
    {
        // With no padding, whole planes of the grid lie on the faces of the blocks.
        for (size, padding, band) in
            [(37, 0.05, f64::INFINITY), (21, 0.0, f64::INFINITY), (33, 0.3, 0.01), (2, 0.0, 1.0)]
        {
            let field = model
                .distance_field(
                    &FieldOptions::default().with_size(size).with_padding(padding).with_band(band),
                )
                .unwrap();
            let [_, rows, columns] = field.counts;
            assert_eq!(field.counts.into_iter().max(), Some(size));
            for (at, &value) in field.values.iter().enumerate() {
                let place = Vector::from(
                    [at / columns / rows, at / columns % rows, at % columns].map(|it| it as f64),
                );
                assert_close(
                    value,
                    model
                        .signed_distance(&(field.origin + place * field.cell))
                        .distance
                        .clamp(-band, band),
                    1e-12,
                );
            }
        }
    }
}

#[test]
fn a_hausdorff_distance_is_found_inside_a_face() {
    let closed = cuboid([-1.0; 3], [1.0; 3]);
    let open = Vec::from_iter(closed.iter().copied().filter(|it| it.iter().any(|p| p.z < 1.0)));
    let (closed, open, options) =
        (shapes::soup(&closed), shapes::soup(&open), HausdorffOptions::default());
    // The middle of the lid is 1 from the walls, though each of its corners is on them.
    let found = hausdorff(&open, &closed, &options);
    assert!(
        (0.9999..=1.0).contains(&found.lower_bound) && (1.0..1.0002).contains(&found.upper_bound),
        "{found:?}"
    );
    assert!(!found.is_from_first && (found.points[1] - Point::new(0.0, 0.0, 1.0)).norm() < 1e-3);
    assert!(hausdorff(&open, &closed, &options.with_one_way(true)).upper_bound < 1e-5);
    let pose = shapes::pose(&mut Random::new(3), 5.0);
    let [coarse, fine] = [3, 7].map(|steps| shapes::divided_cube(steps).moved(&pose).unwrap());
    assert!(hausdorff(&coarse, &fine, &options).upper_bound < 1e-5);
}

#[test]
fn the_commands_stream_rows_and_name_a_bad_one() {
    let sandbox = Sandbox::new();
    sandbox.write("line.xyz", String::from_iter((0..20_000).map(|step| format!("{step} 0 0\n"))));
    let (table, summary) = sandbox.run_noting("query points sphere:2 line.xyz --pose 1,0,0");
    assert!(
        rows(&table)
            .iter()
            .zip(0..)
            .all(|(row, x)| number(row, "distance") == (f64::from(x) - 1.0).abs() - 2.0)
    );
    assert!(
        summary.contains("20000 points, 3 inside") && summary.contains("at point 19999"),
        "{summary}"
    );
    sandbox.write("rays.csv", "x,y,z,dx,dy,dz\n0,0,5,0,0,-9\n0,0,5,0,0,1");
    assert_eq!(
        sandbox.run("query rays sphere:2 rays.csv"),
        "ray,distance,px,py,pz,face\n0,3.0,0.0,0.0,2.0,0\n1,,,,,\n"
    );
    sandbox.write("bad.csv", "x,y,z,dx,dy,dz\n0,0,5,0,0,0");
    sandbox.refuses("query rays gear bad.csv -o hits.csv", &["bad.csv", "row 0", "zero"]);
    sandbox.refuses("query points gear line.xyz -o line.xyz", &["line.xyz"]);
    for gap in ["1.5,,2,9", "1\t\t2\t9", "\t1\t2\t9"] {
        sandbox.write("gap.txt", gap);
        sandbox.refuses("query points gear gap.txt", &["line 1"]);
    }
    sandbox.refuses("query points gear line.xyz -o found.npy", &[".csv"]);
    sandbox.refuses("field gear --size 100000 -o f.npy", &["at most"]);
}
