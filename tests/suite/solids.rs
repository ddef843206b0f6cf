//! BSP trees, booleans and solid cells, against brute force and analytic volumes.

use hullwright::mesh::DefectKind;
use hullwright::solid::BspOptions;
use hullwright::{
    Bsp, CellOptions, ConvexHull, Location, Mesh, Model, Operation, Point, Pose, Query, Random,
    SolidCells, SolidError, Vector,
};

use crate::support::program::{Sandbox, number, rows};
use crate::support::{brute, shapes};

/// Lumps and a ring, under every splitter.
fn trees() -> impl Iterator<Item = (Mesh, Bsp, Random)> {
    ["balanced", "balanced:1:8", "random", "axis", "reflex"].into_iter().zip(0..).flat_map(
        |(splitter, seed)| {
            let (mut random, mut options) = (Random::new(seed), BspOptions::default());
            (options.splitter, options.seed) = (splitter.parse().unwrap(), seed);
            [shapes::lump(&mut random, 40), shapes::built_in("gear")].map(|mesh| {
                let tree = Bsp::with_options(&mesh, &options).unwrap();
                (mesh, tree, random.clone())
            })
        },
    )
}

fn point(random: &mut Random) -> Point {
    Point::from(shapes::offset(random).component_mul(&Vector::new(1.3, 1.3, 0.8)))
}

fn cuboid(min: [f64; 3], size: [f64; 3]) -> Mesh {
    shapes::mapped(&shapes::divided_cube(1), |p| {
        Point::from([0, 1, 2].map(|k| min[k] + size[k] * (p[k] + 1.0) / 2.0))
    })
}

#[test]
fn points_and_lines_match_brute_force() {
    for (mesh, tree, mut random) in trees() {
        let surface = brute::triangles(&mesh, &Pose::identity());
        assert!((tree.volume() / mesh.volume() - 1.0).abs() < 1e-12);
        assert!(mesh.positions().iter().all(|p| tree.classify(p) == Location::OnSurface));
        for _ in 0..100 {
            let (from, to) = (point(&mut random), point(&mut random));
            let (is_inside, way) = (brute::encloses(&surface, &from), to - from);
            assert_eq!(
                tree.classify(&from),
                if is_inside { Location::Inside } else { Location::Outside }
            );

            let crossings = brute::crossings(&surface, &from, &way);
            let first = crossings.iter().copied().find(|&steps| steps > 0.0);
            let found = tree.first_transition(&from, &way);
            assert_eq!(found.map(|found| found.is_entering), first.map(|_| !is_inside));
            assert!(
                found.zip(first).is_none_or(|(found, steps)| (found.steps - steps).abs() < 1e-9)
            );
            assert_eq!(
                tree.has_line_of_sight(&from, &to),
                !is_inside && first.is_none_or(|steps| steps > 1.0)
            );

            let spans = tree.stab(&from, &way);
            assert!(spans.windows(2).all(|pair| pair[0].to == pair[1].from));
            let wide = spans
                .iter()
                .filter(|span| (1e-6..1e3).contains(&(span.to - span.from)) && span.to.abs() < 1e3);
            assert!(
                wide.into_iter()
                    .all(|span| tree.leaves_at(&(from + way * (span.from + span.to) / 2.0))
                        == [span.leaf])
            );
            let solid: f64 = spans
                .iter()
                .filter(|span| tree.is_solid(span.leaf))
                .map(|span| span.to - span.from)
                .sum();
            assert!(
                (solid - crossings.chunks(2).map(|ends| ends[1] - ends[0]).sum::<f64>()).abs()
                    < 1e-9
            );
        }
    }
}

#[test]
fn no_fragment_hides_a_later_one() {
    for (mesh, tree, mut random) in trees() {
        let eye = point(&mut random) * 3.0;
        let fan = |(_, corners): &(_, &[Point])| {
            corners[1..].windows(2).map(|ends| [corners[0], ends[0], ends[1]]).collect::<Vec<_>>()
        };
        let fans: Vec<_> = tree.back_to_front(&eye).iter().map(fan).collect();
        let area: f64 =
            fans.concat().iter().map(|[a, b, c]| (b - a).cross(&(c - a)).norm() / 2.0).sum();
        assert!((area / mesh.area() - 1.0).abs() < 1e-9);
        for _ in 0..30 {
            let way = point(&mut random) * 0.5 - eye;
            let depths: Vec<f64> = fans
                .iter()
                .flat_map(|fan| brute::crossings(fan, &eye, &way))
                .filter(|&steps| steps > 0.0)
                .collect();
            assert!(depths.windows(2).all(|pair| pair[0] >= pair[1] - 1e-9), "{depths:?}");
        }
    }
}

#[test]
fn a_swept_box_stops_at_its_first_touch() {
    for (mesh, tree, mut random) in trees() {
        let (model, mut query) = (Model::new(&mesh), Query::new());
        for _ in 0..30 {
            let size = shapes::offset(&mut random).abs() * 0.4;
            let (from, mut to, cuboid) =
                (point(&mut random) * 1.2, point(&mut random), Model::cuboid(size).unwrap());
            // Ways along one or two axes have speeds of exactly zero.
            (0..3).filter(|_| random.below(3) == 0).for_each(|axis| to[axis] = from[axis]);
            let mut gap = |share: f64| {
                query.distance(&model, cuboid.at(from.lerp(&to, share).coords.into())).distance
            };
            let share = tree.sweep_box(&size, &from, &to).map(|impact| impact.share);
            assert!(share.is_none_or(|share| gap(share) < 1e-9));
            assert!(
                share == Some(0.0)
                    || (0..100)
                        .all(|step| gap(share.unwrap_or(1.0) * f64::from(step) / 100.0) > 0.0)
            );
        }
    }
    let floor = Bsp::new(&cuboid([-5.0, -5.0, -1.0], [10.0, 10.0, 1.0])).unwrap();
    assert_eq!(
        floor.sweep_box(
            &Vector::repeat(1.0),
            &Point::new(-9.0, 0.0, 0.5),
            &Point::new(9.0, 0.0, 0.5)
        ),
        None
    );
}

/// Returns the volume that the two share.
fn check_booleans(a: &Mesh, b: &Mesh) -> f64 {
    let [one, other] = [a, b].map(|mesh| Bsp::new(mesh).unwrap());
    let [union, common, rest] = [Operation::Union, Operation::Intersection, Operation::Difference]
        .map(|operation| {
            let result = one.combine(operation, &other).unwrap();
            result
                .inspect(|mesh| {
                    assert_eq!(mesh.inspect().count(DefectKind::BoundaryEdges), 0, "{operation:?}")
                })
                .map_or(0.0, |mesh| mesh.volume())
        });
    let overlap = one.overlap_volume(&other).unwrap();
    for (left, right) in
        [(union + common, a.volume() + b.volume()), (rest + common, a.volume()), (overlap, common)]
    {
        assert!((left - right).abs() < 1e-10, "{left} against {right}");
    }
    overlap
}

#[test]
fn booleans_of_aligned_and_touching_boxes_have_analytic_volumes() {
    let random = &mut Random::new(1);
    for _ in 0..150 {
        let [a, b] = [(); 2]
            .map(|()| [0.0, 1.0].map(|least| [(); 3].map(|()| least + random.below(3) as f64)));
        let shared =
            |k: usize| ((a[0][k] + a[1][k]).min(b[0][k] + b[1][k]) - a[0][k].max(b[0][k])).max(0.0);
        let overlap = check_booleans(&cuboid(a[0], a[1]), &cuboid(b[0], b[1]));
        assert!((overlap - (0..3).map(shared).product::<f64>()).abs() < 1e-12);
    }
}

#[test]
fn booleans_of_posed_solids_are_closed_and_add_up() {
    let random = &mut Random::new(2);
    for _ in 0..8 {
        let (a, b) = (shapes::lump(random, 25), shapes::lump(random, 25));
        assert!(check_booleans(&a, &b.moved(&shapes::pose(random, 0.4)).unwrap()) > 0.0);
        assert!((check_booleans(&a, &a) - a.volume()).abs() < 1e-12);
    }
    for _ in 0..8 {
        // Faces that were flush before rounding.
        let turn = shapes::pose(random, 1.0);
        let [a, b] = [0.0, 0.5].map(|x| cuboid([x, 0.0, 0.0], [1.0; 3]).moved(&turn).unwrap());
        assert!((check_booleans(&a, &b) - 0.5).abs() < 1e-12);
    }
}

#[test]
fn a_boolean_of_turned_flat_faces_is_one_clean_shell() {
    let (gear, random) = (shapes::built_in("gear"), &mut Random::new(3));
    let turned = Bsp::new(&gear.moved(&shapes::pose(random, 0.2)).unwrap()).unwrap();
    let union = Bsp::new(&gear).unwrap().combine(Operation::Union, &turned).unwrap().unwrap();
    let found = union.inspect();
    assert_eq!(
        [DefectKind::BoundaryEdges, DefectKind::NonManifoldEdges].map(|kind| found.count(kind)),
        [0; 2]
    );
    assert_eq!(union.shells().len(), 1);
}

#[test]
fn cells_fill_a_solid_once_and_leave_its_holes_open() {
    let random = &mut Random::new(5);
    let cases = ["ring.obj", "hollow.obj", "ell_far.obj"].map(shapes::case);
    for mesh in shapes::BUILT_IN
        .map(shapes::built_in)
        .into_iter()
        .chain(cases)
        .chain([shapes::lump(random, 60)])
    {
        let cells = SolidCells::new(&mesh, &CellOptions::default()).unwrap().cells;
        let volume: f64 = cells.iter().map(|cell| ConvexHull::new(&cell.positions).volume()).sum();
        assert!((volume / mesh.volume() - 1.0).abs() < 1e-6);
        let surface = brute::triangles(&mesh, &Pose::identity());
        let hulls: Vec<Vec<_>> = cells
            .iter()
            .map(|cell| {
                cell.triangles.iter().map(|t| t.map(|v| cell.positions[v as usize])).collect()
            })
            .collect();
        for _ in 0..40 {
            let near = surface[random.below(surface.len())][0]
                + shapes::offset(random) * 0.05 * mesh.diagonal();
            assert_eq!(
                hulls.iter().filter(|hull| brute::encloses(hull, &near)).count(),
                usize::from(brute::encloses(&surface, &near))
            );
        }
    }
}

#[test]
fn an_l_shaped_prism_is_two_cells_and_a_box_is_one_however_they_are_turned() {
    let (random, mut options) = (&mut Random::new(6), CellOptions::default());
    for seed in 0..20 {
        let pose = if seed < 5 { Pose::identity() } else { shapes::pose(random, 3.0) };
        options.tree.seed = seed;
        let count = |mesh: Mesh| {
            SolidCells::new(&mesh.moved(&pose).unwrap(), &options).unwrap().cells.len()
        };
        assert_eq!(
            [count(shapes::case("ell.obj")), count(shapes::divided_cube(3))],
            [2, 1],
            "seed {seed}"
        );
    }
}

#[test]
fn an_open_mesh_and_a_spent_budget_are_errors() {
    assert!(matches!(Bsp::new(&shapes::case("sheet.obj")), Err(SolidError::Open { edges: 4, .. })));
    let sandbox = Sandbox::new();
    sandbox
        .refuses("decompose CASES/roof.obj --solid -o cells.obj", &["roof.obj", "open at", "face"]);
    sandbox.refuses("trials CASES/roof.obj --solid", &["roof.obj", "open at"]);
    sandbox.refuses(
        "decompose cup --solid --max-cells 20 -o cells.obj",
        &["budget of 20", "--max-cells"],
    );
    sandbox.refuses("trials cup --solid --max-cells 20", &["cup", "budget of 20"]);
    sandbox.refuses("decompose cup -o cup.urdf", &["--solid"]);
    assert!(!sandbox.path("cells.obj").exists());
}

#[test]
fn solids_are_reachable_from_the_command_line() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.json("decompose CASES/ell.obj --solid -o ell.obj")["pieces"], 2);
    assert_eq!(sandbox.read("ell.obj").lines().filter(|line| line.starts_with("o ")).count(), 2);
    sandbox.run("trials CASES/ell.obj --solid -a triangles -n 3 -o both");
    let summary = rows(&sandbox.read("both/summary.csv"));
    assert_eq!(
        summary
            .iter()
            .map(|row| (&*row["algorithm"], number(row, "pieces_mean")))
            .collect::<Vec<_>>(),
        [("triangles", 20.0), ("solid", 2.0)]
    );

    sandbox.write("cube.stl", shapes::binary_stl(&shapes::divided_cube(1)));
    let ask = |question: &str| sandbox.json(&format!("bsp {question}"))[0].clone();
    assert_eq!(ask("stats cube.stl")["solid_leaves"], 1);
    assert_eq!(ask("locate cube.stl --at=1,0,0")["location"], "surface");
    assert_eq!(ask("ray cube.stl --from=-4,0,0 --direction=2,0,0")["distance"], 3.0);
    assert_eq!(ask("sight cube.stl --from=-4,0,0 --to=0,4,0")["visible"], true);
    assert_eq!(ask("sweep cube.stl --size=2,2,2 --from=0,0,4 --to=0,0,0")["share"], 0.5);
    assert!(
        sandbox.run("bsp stab cube.stl --from=0,0,0 --direction=0,1,0").contains("true,-1.0,1.0")
    );
    assert_eq!(rows(&sandbox.run("bsp order cube.stl --eye=0,0,9")).last().unwrap()["z"], "1.0");
    assert!(
        (ask("overlap cube.stl cube.stl --pose=1,1,1,0,0,0,1")["overlap_volume"].as_f64().unwrap()
            - 1.0)
            .abs()
            < 1e-12
    );
    sandbox.run("bsp difference cube.stl cube.stl --pose=1,1,1,0,0,0,1 -o rest.obj");
    assert!((sandbox.json("inspect rest.obj")["volume"].as_f64().unwrap() - 7.0).abs() < 1e-12);
    sandbox.refuses("bsp difference cube.stl cube.stl", &["no volume"]);
}
