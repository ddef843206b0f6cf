//! The quadtree, the octree and scenes, against brute force.

use std::array::from_fn;
use std::collections::BTreeMap;
use std::sync::Arc;

use hullwright::scene::{ItemId, TreeOptions};
use hullwright::{Bounds, Mesh, Model, Orthtree, Playback, Point, Pose, Random, Scene, SceneError};

use crate::support::program::{Row, Sandbox, number, rows};
use crate::support::{assert_close, brute, shapes};

type Corners<const D: usize> = [[f64; D]; 2];

/// On a coarse grid, so that items often coincide, touch and lie on the borders of cells.
fn corners<const D: usize>(random: &mut Random) -> Corners<D> {
    let reach = [8.0, 8.0, 8.0, 1e6][random.below(4)];
    let min: [f64; D] = from_fn(|_| (reach * (2.0 * random.uniform() - 1.0)).round());
    let longest = [0, 0, 2, 3, 3, 3, 40][random.below(7)];
    match random.below(100) {
        0 => [[f64::NEG_INFINITY; D], min],
        _ => [min, min.map(|x| x + random.below(longest + 1) as f64 / 2.0)],
    }
}

fn gap<const D: usize>([a_min, a_max]: &Corners<D>, [b_min, b_max]: &Corners<D>) -> f64 {
    (0..D)
        .map(|k| (a_min[k] - b_max[k]).max(b_min[k] - a_max[k]).max(0.0).powi(2))
        .sum::<f64>()
        .sqrt()
}

fn check_tree<const D: usize>(capacity: usize, min_cell_size: f64) {
    let (random, mut options) = (&mut Random::new(capacity as u64), TreeOptions::default());
    (options.capacity, options.min_cell_size) = (capacity, min_cell_size);
    let (mut tree, mut known) = (Orthtree::<D>::new(&options), BTreeMap::new());
    let bounds = |[min, max]: Corners<D>| Bounds::new(min, max).unwrap();
    for round in 0..30 {
        for _ in 0..60 {
            let (new, old) =
                (corners(random), known.keys().copied().nth(random.below(known.len())));
            match (random.below(5), old) {
                (0, Some(id)) => assert_eq!(tree.remove(id), known.remove(&id).map(bounds)),
                (1, Some(id)) => {
                    assert_eq!(tree.move_item(id, bounds(new)), known.insert(id, new).map(bounds))
                }
                _ => assert!(known.insert(tree.insert(bounds(new)), new).is_none()),
            }
        }
        if round % 4 == 3 {
            known.values_mut().step_by(2).for_each(|item| *item = corners(random));
            tree.move_items(
                &known.iter().map(|(&id, &item)| (id, bounds(item))).collect::<Vec<_>>(),
            );
        }
        let within = |range: Corners<D>, reach: f64| -> Vec<ItemId> {
            known.iter().filter(|(_, item)| gap(item, &range) <= reach).map(|(&id, _)| id).collect()
        };
        let (range, point) = (corners(random), corners(random)[1]);
        assert_eq!(tree.len(), known.len());
        assert_eq!(tree.in_box(&bounds(range)), within(range, 0.0));
        assert_eq!(tree.at_point(point), within([point; 2], 0.0));
        assert_eq!(tree.in_ball(point, 3.0), within([point; 2], 3.0));

        let mut ranked: Vec<_> =
            known.iter().map(|(&id, item)| (id, gap(item, &[point; 2]))).collect();
        ranked.sort_by(|a, b| a.1.total_cmp(&b.1));
        assert_eq!(tree.nearest(point).collect::<Vec<_>>(), ranked);

        let mut pairs = tree.overlapping_pairs();
        pairs.sort();
        let later = |(&a, &item): (&ItemId, &Corners<D>)| {
            within(item, 0.0).into_iter().filter(move |&b| a < b).map(move |b| [a, b])
        };
        assert_eq!(pairs, known.iter().flat_map(later).collect::<Vec<_>>());
    }
}

#[test]
fn trees_of_boxes_match_brute_force() {
    for (capacity, min_cell_size) in
        [(0, 0.0), (1, 0.0), (4, 1.5), (48, 0.0), (256, 0.0), (700, 0.0)]
    {
        check_tree::<2>(capacity, min_cell_size);
        check_tree::<3>(capacity, min_cell_size);
    }
}

#[test]
fn stacked_plates_match_brute_force() {
    let random = &mut Random::new(1);
    let plate = |n: usize| -> Corners<3> {
        let (axis, level) = (n % 2, (n / 2) as f64 / 4096.0);
        let min: [f64; 3] = from_fn(|k| if k == axis { level } else { 2.0 + random.uniform() });
        [min, from_fn(|k| min[k] + if k == axis { random.below(3) as f64 / 4096.0 } else { 50.0 })]
    };
    let (plates, mut tree) = (Vec::from_iter((0..5000).map(plate)), Orthtree::<3>::default());
    plates.iter().for_each(|&[min, max]| _ = tree.insert(Bounds::new(min, max).unwrap()));
    let mut pairs: Vec<_> =
        tree.overlapping_pairs().iter().map(|pair| pair.map(ItemId::index)).collect();
    pairs.sort();
    let all = (0..5000).flat_map(|a| (a + 1..5000).map(move |b| [a, b]));
    let expected: Vec<_> = all.filter(|&[a, b]| gap(&plates[a], &plates[b]) == 0.0).collect();
    assert!(expected.len() > 1000 && pairs == expected);
}

#[test]
fn scenes_match_brute_force() {
    let random = &mut Random::new(3);
    let meshes: Vec<Mesh> = (0..3).map(|_| shapes::lump(random, 14)).collect();
    let models: Vec<_> = meshes.iter().map(|mesh| Arc::new(Model::new(mesh))).collect();
    let mut scene = Scene::default();
    let ids: Vec<ItemId> =
        (0..30).map(|n| scene.add(models[n % 3].clone(), Pose::identity()).unwrap()).collect();
    ids[..6].iter().for_each(|&id| scene.set_group(id, Some(7)).unwrap());
    scene.ignore_groups(7, 7);
    scene.ignore_pair(ids[11], ids[10]).unwrap();
    let is_watched =
        |a: usize, b: usize| a != b && a.max(b) >= 6 && [a.min(b), a.max(b)] != [10, 11];

    for _ in 0..4 {
        let poses: Vec<_> = ids.iter().map(|&id| (id, shapes::pose(random, 2.5))).collect();
        scene.set_poses(&poses).unwrap();
        let bodies: Vec<_> = poses
            .iter()
            .map(|(id, pose)| brute::triangles(&meshes[id.index() % 3], pose))
            .collect();
        let gaps: Vec<Vec<f64>> = bodies
            .iter()
            .map(|a| bodies.iter().map(|b| brute::solid_distance(a, b)).collect())
            .collect();
        let pairs = |reach: f64| -> Vec<_> {
            let all = (0..30).flat_map(|a| (a..30).map(move |b| (a, b)));
            all.filter(|&(a, b)| is_watched(a, b) && gaps[a][b] <= reach)
                .map(|(a, b)| [ids[a], ids[b]])
                .collect()
        };
        assert!(!pairs(1e-12).is_empty());
        assert_eq!(scene.intersecting_pairs(), pairs(1e-12));
        let near = scene.pairs_within(0.4);
        assert_eq!(near.iter().map(|(pair, _)| *pair).collect::<Vec<_>>(), pairs(0.4));
        assert!(
            near.iter()
                .all(|([a, b], found)| (found.distance - gaps[a.index()][b.index()]).abs() < 1e-12)
        );

        let nearest = scene.nearest_bodies();
        for (a, &id) in ids.iter().enumerate() {
            let least = brute::least((0..30).filter(|&b| is_watched(a, b)).map(|b| gaps[a][b]));
            assert!((scene.nearest_body(id).unwrap().unwrap().1.distance - least).abs() < 1e-12);

            let ([own, other], near) = nearest[a];
            assert!(own == id && is_watched(a, other.index()));
            assert!(
                (near.distance - least).abs() < 1e-12 && gaps[a][other.index()] - least < 1e-12
            );

            let (from, way) = (Point::from(shapes::offset(random) * 4.0), shapes::offset(random));
            let to_body = |body: &Vec<_>| match brute::encloses(body, &from) {
                true => 0.0,
                false => brute::least(
                    body.iter().map(|triangle| brute::point_to_triangle(&from, triangle)),
                ),
            };
            assert!(
                (scene.nearest_to_point(&from).unwrap().1.distance
                    - brute::least(bodies.iter().map(to_body)))
                .abs()
                    < 1e-12
            );
            let expected = brute::crossings(&bodies.concat(), &from, &way.normalize())
                .into_iter()
                .find(|&steps| steps > 0.0);
            let hit = scene.cast_ray(&from, &way).map(|(_, hit)| hit);
            assert_eq!(hit.is_some(), expected.is_some());
            assert!(
                hit.zip(expected).is_none_or(|(hit, steps)| (hit.distance - steps).abs() < 1e-9)
            );
        }
    }
    scene.remove(ids[0]).unwrap();
    assert_eq!(scene.pose(ids[0]), Err(SceneError::NoSuchBody(ids[0])));
    let refused = scene.set_poses(&[(ids[1], Pose::translation(f64::NAN, 0.0, 0.0))]);
    assert!(matches!(refused, Err(SceneError::BadPose(_))));
}

const ARM: &str = "frame,body,model,group,ignore,tx,ty,tz,qx,qy,qz,qw
0,base,\"box:2,2,2\",arm,,0,0,0,0,0,0,1
0,link,sphere:1,arm,base,1.5,0,0,0,0,0,1
0,=ball,sphere:0.5,,,6,0,0,0,0,0,1
2,=ball,,,,1,0,0,0,0,0,1
1,=ball,,,,3.25,0,0,0,0,0,1
";

#[test]
fn a_scene_file_plays_frame_by_frame() {
    let sandbox = Sandbox::new();
    sandbox.write("arm.csv", ARM);
    assert_eq!(sandbox.run("scene arm.csv"), "frame,a,b\n2,base,'=ball\n2,link,'=ball\n");
    assert_eq!(sandbox.run("scene arm.csv --ignore arm,=ball"), "frame,a,b\n");
    assert_eq!(sandbox.json("scene arm.csv --within 0.3")[0]["distance"], 0.25);
    let hits = rows(&sandbox.run("scene arm.csv --from=10,0,0 --direction=-2,0,0"));
    assert_eq!(
        hits.iter().map(|hit| number(hit, "distance")).collect::<Vec<_>>(),
        [3.5, 6.25, 7.5]
    );
    assert_eq!(rows(&sandbox.run("scene arm.csv --nearest")).len(), 9);

    sandbox.refuses("scene arm.csv --ignore arm,bas", &["'bas'", "Did you mean 'base'"]);
    for (old, new, words) in [
        ("arm,base", "arm,bse", ["line 3", "bse"]),
        ("2,=ball,,", "2,=ball,gear,", ["line 5", "cannot change"]),
        ("2,=ball", "1,=ball", ["line 6", "two rows"]),
        ("2,=ball", "2,=Ball", ["line 5", "Did you mean '=ball'"]),
        ("sphere:1", "gone.obj", ["line 3", "gone.obj"]),
    ] {
        sandbox.write("bad.csv", ARM.replace(old, new));
        sandbox.refuses("scene bad.csv", &words);
    }
}

/// Each answer's bodies and distance.
fn answers(sandbox: &Sandbox, arguments: &str) -> Vec<String> {
    let show = |row: &Row| format!("{} {} {:.6}", row["a"], row["b"], number(row, "distance"));
    rows(&sandbox.run(arguments)).iter().map(show).collect()
}

#[test]
fn a_scene_needs_only_the_columns_that_it_uses() {
    let sandbox = Sandbox::new();
    for (table, distance) in [
        ("body,model\n#1,sphere:1\n#2,sphere:1\n", 0.0),
        ("body,model,group,ty\n#1,sphere:1,,0\n#2,sphere:1,,5\n", 3.0),
        ("body,model,tx,qz,qw\n#1,box:2 8 2,0,1,1\n#2,sphere:1,9,0,1\n", 4.0),
        ("body,model,tx,scale\n#1,box:2 2 2,0,3\n#2,sphere:1,9,\n", 5.0),
        ("body,model,tx,scale\n#1,slab.obj,0,0.001\n#2,slab.obj,9,0.002\n", 8.0),
    ] {
        sandbox.write("slab.obj", "v 0 0 0\nv 1000 0 0\nv 0 1000 0\nf 1 2 3\n");
        let path = sandbox.write("s.csv", table);
        assert_eq!(answers(&sandbox, "scene s.csv --within 9"), [format!("#1 #2 {distance:.6}")]);
        let mut playback = Playback::load(path).unwrap();
        playback.advance();
        assert_close(playback.nearest_bodies()[0].1.distance, distance, 1e-12);
        assert_eq!(playback.warnings(), []);
    }
    assert_eq!(answers(&sandbox, "scene s.csv --within 9 --scale 2"), ["#1 #2 7.000000"]);
    for (columns, cells, word) in [
        ("x,y,z", "1,2,3", "'x'"),
        ("tx,yaw", "1,2", "'yaw'"),
        ("qx,qy,qz", "0,0,1", "qw"),
        ("tx,tx", "1,2", "two columns"),
        ("scale", "0", "positive"),
        ("tzz", "4", "'tzz' is not read"),
        ("tx,angle", "0,90", "'angle' is not read"),
        ("tx,ty,tz,qx,qy,qz,qw,scale_x", "0,0,0,0,0,0,1,2", "'scale_x' is not read"),
    ] {
        sandbox.write("s.csv", format!("body,model,{columns}\na,sphere:1,{cells}\n"));
        sandbox.refuses("scene s.csv", &[word]);
    }
    sandbox.write("s.csv", "frame,time,body,model,Mass (kg)\n0,0.5,a,sphere:1,4\n");
    let (pairs, notes) = sandbox.run_noting("scene s.csv");
    assert!(pairs == "frame,a,b\n" && notes.contains("mass"), "{notes}");
}

#[test]
fn frames_under_another_name_are_not_taken_for_shapes() {
    let sandbox = Sandbox::new();
    let table = |name: &str, [early, late]: [&str; 2], model: &str| {
        let header = format!("{name},body,model,tx,ty,tz,qx,qy,qz,qw");
        let rows = [
            (early, "wall,box:1 4 4,0"),
            (early, "shot,sphere:1,-5"),
            (late, &format!("shot,{model},5")),
        ];
        sandbox.write(
            "s.csv",
            header + &rows.map(|(at, row)| format!("\n{at},{row},0,0,0,0,0,1")).concat(),
        );
    };
    for name in ["time", "t", "step", "frame_id", "zeit"] {
        for (times, model) in
            [(["0", "1"], "sphere:1"), (["0", "0.5"], ""), (["09:00", "09:01"], "sphere:1")]
        {
            table(name, times, model);
            sandbox
                .refuses("scene s.csv --continuous", &["line 4", &format!("'{name}'"), "'frame'"]);
        }
    }
    for (name, cells) in
        [("note_leg", ["1", "2"]), ("part", ["left", "right"]), ("time", ["0", "0"])]
    {
        table(name, cells, "sphere:1");
        assert_eq!(sandbox.run("scene s.csv"), "frame,a,b\n");
    }
}

#[test]
fn a_check_with_no_pair_to_test_does_not_pass() {
    let sandbox = Sandbox::new();
    for (rows, flags) in [
        ("a,cup,\n", ""),
        ("a,cup,\na,gear,\n", "--fit"),
        ("a,cup,\nb,cup,\n", "--ignore a,b"),
        ("a,cup,all\nb,cup,all\nc,cup,all\n", "--ignore all,all --continuous"),
    ] {
        sandbox.write("s.csv", format!("body,model,group\n{rows}"));
        sandbox.refuses(&format!("scene s.csv --check {flags}"), &["nothing was tested"]);
    }
    sandbox.write("s.csv", "body,model,group,tx\na,cup,all,0\nb,cup,all,0\nc,cup,,9\n");
    sandbox.run("scene s.csv --check --ignore all,all");
}

#[test]
fn a_body_may_have_several_shapes() {
    let sandbox = Sandbox::new();
    let table = "frame,body,model,tx,ty,qz,qw
0,bell,sphere:1,0,0,0,1
0,ball,sphere:1,0,7,0,1
0,bell,sphere:2,2,0,0,1
1,bell,,0,0,1,1
2,bell,sphere:2,0,6,0,1
2,bell,sphere:1,0,5.5,0,1
3,bell,,0,0,0,1
";
    sandbox.write("s.csv", table);
    let gaps = [53f64.sqrt() - 3.0, 2.0, 0.0, 3.5];
    let within = gaps.map(|gap| format!("bell ball {gap:.6}"));
    assert_eq!(answers(&sandbox, "scene s.csv --within 9"), within);
    let both = gaps.map(|gap| ["bell ball", "ball bell"].map(|pair| format!("{pair} {gap:.6}")));
    assert_eq!(answers(&sandbox, "scene s.csv --nearest"), both.concat());
    assert_eq!(sandbox.run("scene s.csv"), "frame,a,b\n2,bell,ball\n");
    assert!(answers(&sandbox, "scene s.csv --nearest --ignore ball,bell").is_empty());
    for (old, new, words) in [
        ("1,bell,,", "1,bell,sphere:2,", ["line 5", "2 shapes"]),
        ("2,bell,sphere:2", "2,bell,sphere:3", ["line 6", "cannot change"]),
        ("0,bell,sphere:2", "0,bell,", ["line 4", "two rows"]),
    ] {
        sandbox.write("s.csv", table.replace(old, new));
        sandbox.refuses("scene s.csv", &words);
    }
}

#[test]
fn ignored_groups_and_shapes_match_brute_force() {
    let (sandbox, random) = (Sandbox::new(), &mut Random::new(5));
    // Body n has two balls, is in group n % 5, and ignores one group and one body.
    let rules: Vec<_> = (0..150).map(|_| (random.below(5), random.below(150))).collect();
    let balls: Vec<_> = (0..150).map(|_| [(); 2].map(|()| shapes::offset(random) * 9.0)).collect();
    let mut table = String::from("body,model,group,ignore,tx,ty,tz\n");
    for (n, ((group, body), own)) in rules.iter().zip(&balls).enumerate() {
        for p in own {
            table +=
                &format!("b{n},sphere:0.25,g{},g{group}|b{body},{},{},{}\n", n % 5, p.x, p.y, p.z);
        }
    }
    sandbox.write("s.csv", table);
    let ignores = |a: usize, b: usize| {
        a == b
            || rules[a].0 == b % 5
            || rules[a].1 == b
            || [a % 5, b % 5] == [0, 1]
            || (a, b % 5) == (7, 3)
    };
    let gaps = |a: usize| {
        let gap = |b: usize| {
            let all = balls[a].iter().flat_map(|p| balls[b].map(|q| (p - q).norm() - 0.5));
            (b, brute::least(all).max(0.0))
        };
        (0..150).filter(|&b| !ignores(a, b) && !ignores(b, a)).map(gap).collect::<Vec<_>>()
    };
    let ask =
        |flags| answers(&sandbox, &format!("scene s.csv --ignore g0,g1 --ignore g3,b7 {flags}"));
    let show = |a: usize, (b, gap): (usize, f64)| format!("b{a} b{b} {gap:.6}");
    let nearest = |a| show(a, gaps(a).into_iter().min_by(|x, y| x.1.total_cmp(&y.1)).unwrap());
    assert_eq!(ask("--nearest"), Vec::from_iter((0..150).map(nearest)));
    let close = |a| {
        gaps(a).into_iter().filter(move |&(b, gap)| a < b && gap <= 3.0).map(move |x| show(a, x))
    };
    assert_eq!(ask("--within 3"), Vec::from_iter((0..150).flat_map(close)));
}

#[test]
fn names_with_accents_are_kept_apart_and_together() {
    let sandbox = Sandbox::new();
    let scene = ARM.replacen("=ball", "Tu\u{308}r", 1).replace("=ball", "Tür");
    sandbox.write("arm.csv", &scene);
    assert_eq!(sandbox.run("scene arm.csv"), "frame,a,b\n2,base,Tür\n2,link,Tür\n");
    let latin: Vec<u8> = ARM.replace("=ball", "Tür").chars().map(|c| c as u8).collect();
    sandbox.write("arm.csv", latin);
    sandbox.refuses("scene arm.csv", &["line 4", "UTF-8"]);
}

#[test]
fn walkers_pass_through_generated_rooms_without_touching_a_wall() {
    let sandbox = Sandbox::new();
    for seed in 0..4 {
        sandbox.run(&format!("rooms --seed {seed} --frames 25 -o level.csv"));
        assert_eq!(
            sandbox.run("scene level.csv --ignore walls,walls --ignore walkers,walkers"),
            "frame,a,b\n"
        );
        assert!(
            sandbox.run("scene level.csv --ignore walls,walls --within 0.21").contains("wall_")
        );

        sandbox.run(&format!("rooms --seed {seed} -o level.obj"));
        let facts = sandbox.json("inspect level.obj");
        assert_eq!(
            [&facts["boundary_edges"], &facts["non_manifold_edges"], &facts["components"]],
            [0, 0, 1]
        );
        let volume = |model: &str| {
            model[4..].split(' ').map(|side| side.parse::<f64>().unwrap()).product::<f64>()
        };
        let walls =
            rows(&sandbox.read("level.csv")).into_iter().filter(|row| row["group"] == "walls");
        assert!(
            (walls.map(|row| volume(&row["model"])).sum::<f64>()
                - facts["volume"].as_f64().unwrap())
            .abs()
                < 1e-6
        );
    }
    assert_eq!(sandbox.run("rooms --seed 3"), sandbox.read("level.obj"));
    assert!(sandbox.run_noting("rooms --min-ratio 5").1.contains("1 room"));
}

#[test]
fn the_boxes_command_searches_two_or_three_dimensions() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "flat.csv",
        "Name;Min X;Min Y;Max X;Max Y\nhall;0;0;4;3\nrug;3,5;1;5;2\nshed;8;0;9;1\n",
    );
    assert_eq!(sandbox.run("boxes flat.csv"), "a,b\nhall,rug\n");
    assert_eq!(sandbox.run("boxes flat.csv --at=4.5,1"), "item\nrug\n");
    assert_eq!(sandbox.run("boxes flat.csv --in-box=5,0,8,1"), "item\nrug\nshed\n");
    sandbox.write("stars.csv", "x,y,z\n0,0,0\n0,3,4\n0,0,9\n");
    assert_eq!(sandbox.run("boxes stars.csv --in-ball=0,0,0,5"), "item\n0\n1\n");
    assert_eq!(sandbox.run("boxes stars.csv --nearest=0,0,8"), "item,distance\n2,1.0\n");
    sandbox.refuses("boxes stars.csv --at=1,2", &["3 numbers"]);
    sandbox.write("bad.csv", "min_x,min_y,max_x,max_y\n0,0,1,1\n2,0,1,1\n");
    sandbox.refuses("boxes bad.csv", &["line 3", "from 2 to 1"]);
}

#[test]
fn experiments_measure_every_tree() {
    let sandbox = Sandbox::new();
    for (name, keys, cells) in [
        ("broad", "broad_phases = ['all-pairs', 'octree', 'quadtree', 'parry']\nboxes = 5000", 8),
        (
            "scene",
            "models = 'gear'\nscene_queries = ['intersecting', 'within', 'nearest', 'ray']\nboxes = 20",
            8,
        ),
        (
            "bsp",
            "models = 'gear'\nsplitters = ['balanced', 'axis']\ntree_queries = ['locate', 'ray', 'stab', 'sight', 'sweep', 'order']",
            12,
        ),
    ] {
        sandbox
            .write(&format!("{name}.toml"), format!("{keys}\ntrials = 1\nrepeats = 1\nposes = 30"));
        sandbox.run(&format!("run {name}.toml -o {name}"));
        let measured = rows(&sandbox.read(&format!("{name}/{name}.csv")));
        assert_eq!(measured.len(), cells);
        for row in &measured {
            let is_checked = name == "broad" && row["variant"] != "all-pairs";
            let wrong = row.get("wrong").map_or("", String::as_str);
            assert_eq!(wrong, if is_checked { "0" } else { "" }, "{row:?}");
            assert!(number(row, "mean_us") > 0.0);
        }
    }
}
