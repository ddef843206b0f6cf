//! `terrain` and `regions` as a user runs them, and the files that they read.

use hullwright::io::HeightMap;
use hullwright::{Grid, Mesh};

use crate::images::png_of;
use crate::support::assert_close;
use crate::support::program::{Sandbox, number, rows};
use crate::terrain::measure;

fn column(csv: &str, name: &str) -> Vec<String> {
    rows(csv).iter().map(|row| row[name].clone()).collect()
}

#[test]
fn the_bound_holds_for_each_file_as_it_is_written() {
    let sandbox = Sandbox::new();
    let stored = HeightMap::load("hills@60", None).unwrap().heights.map(|&z| 50_000 + z as u32);
    sandbox.write("hills.png", png_of(&stored));
    let heights = stored.map(|&z| f64::from(z) * 0.01);
    for file in ["ground.obj", "ground.stl", "ground.glb"] {
        let figures = sandbox
            .json(&format!("terrain hills.png --error 1 --cell 0.3 --height-scale 0.01 -o {file}"));
        let mesh = Mesh::load(sandbox.path(file)).unwrap();
        let (error, covered) = measure(&heights, 0.3, mesh.positions(), mesh.triangles());
        let bound = figures["error"].as_f64().unwrap();
        assert!(0.9 < error && error <= bound && bound <= 1.0, "{file}: {error} {bound}");
        assert_eq!((covered, &figures["triangles"]), (3600, &mesh.face_count().into()), "{file}");
    }
    sandbox
        .refuses("terrain hills.png --error 0 --height-scale 0.01 -o ground.stl", &["f32", "OBJ"]);
    sandbox.refuses("terrain hills.png --error 1 --base 1e6", &["hills.png", "lowest"]);
    sandbox.write("colour.ppm", "P3 2 1 255 1 2 3 4 5 6");
    sandbox.refuses("terrain colour.ppm --error 1", &["colour.ppm", "grey"]);
}

#[test]
fn a_terrain_with_a_base_is_ground_for_the_other_commands() {
    let sandbox = Sandbox::new();
    sandbox.write("mesa.csv", "2,2,2,2,2,2\n2,5,5,2,2,2\n2,5,5,2,-9999,2\n2,2,2,2,2,2\n");
    let (_, notes) = sandbox.run_noting("terrain mesa.csv --error 0");
    assert!(notes.contains("-9999 is taken to mean no data"), "{notes}");
    sandbox.run("terrain mesa.csv --error 0 --no-data -9999 --base 0 -o ground.obj");
    let distance = sandbox.run("query distance ground.obj sphere:1 --pose=1.5,1.5,8,0,0,0,1");
    assert_close(number(&rows(&distance)[0], "distance"), 2.0, 1e-12);
    let scene = "body,model,tx,ty,tz\nground,ground.obj,0,0,0\nburied,sphere:0.1,1.5,1.5,3\nin_well,sphere:0.1,4,1,1\n";
    sandbox.write("scene.csv", scene);
    assert_eq!(column(&sandbox.run("scene scene.csv"), "b"), ["buried"]);
    sandbox.run("approximate ground.obj --error 20% -o hulls.obj");
    assert!(!hullwright::io::load_hulls(sandbox.path("hulls.obj")).unwrap().is_empty());
}

#[test]
fn a_grid_is_the_same_however_it_was_saved() {
    let sandbox = Sandbox::new();
    let utf16: Vec<u8> = "\u{feff}1.5\t2\t-3\r\n4\t\t6\r\n7\t8\t9\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let texts = [
        "1.5,2,-3\n4,,6\n7,8,9",
        "\u{feff}1,5;2;−3\r\n4;#N/A;6\r\n7;8;9\r\n;;\r\n",
        "\"1,5\",2,-3,\r4,NaN,6,\r7,8,9,\r",
        "# made by numpy\n1.5e+00 2.0e+00 -3.0e+00\n4 nan 6\n 7  8  9\n\n",
        ",0,1,2\n0,1.5,2,-3\n1,4,,6\n2,7,8,9\n",
        "0,1,2\n1.5,2.0,-3.0\n4.0,,6.0\n7.0,8.0,9.0\n",
        "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",1.5,2,-3\n\"2\",4,NA,6\n\"3\",7,8,9\n",
        "\"V1\" \"V2\" \"V3\"\n\"1\" 1.5 2 -3\n\"2\" 4 NA 6\n\"3\" 7 8 9\n",
        "Survey, 2024\nrow,a,b,c\nnorth,1.5,2,-3\nmiddle,4,,6\nsouth,7,8,9\n",
        "y/x,100,130,160\n60,1.5,2,-3\n30,4,,6\n0,7,8,9\n",
        "ncols 3\nnrows 3\ncellsize 1\nNODATA_value -9999\n1.5 2 -3\n4 -9999 6\n7 8 9\n",
    ];
    for bytes in texts.map(str::as_bytes).into_iter().chain([&utf16[..]]) {
        let heights =
            HeightMap::load(sandbox.write("grid.csv", bytes), None).map(|map| map.heights);
        let expected = Grid::new(3, 3, vec![1.5, 2.0, -3.0, 4.0, f64::NAN, 6.0, 7.0, 8.0, 9.0]);
        assert_eq!(
            format!("{heights:?}"),
            format!("{expected:?}"),
            "{}",
            String::from_utf8_lossy(bytes)
        );
    }
    let gap = HeightMap::load(sandbox.write("gap.tsv", "1\t2\n\t\n3\t4\n"), None).unwrap();
    assert_eq!(gap.heights.height(), 3);
    let points = HeightMap::load(sandbox.write("points.xyz", "0 0 5\n1 0 6\n0 1 7\n1 1 8"), None);
    assert!(points.unwrap().warnings[0].contains("may list x, y and z"));
    for (text, words) in [
        ("1,2,3\n4,5\n6,7,8\n", ["line 2", "2 cells"]),
        ("1,2,3\n4,5,6\n7", ["line 3", "1 cells"]),
        ("1,2,3\n4,five,6\n", ["line 2", "'five'"]),
        ("oops,2,3\n4,5,6\n", ["line 1", "'oops'"]),
        ("1,2\n3,inf\n", ["line 2", "finite"]),
        ("x,y,z\n0,0,1\n1,0,2\n", ["line 1", "list of points"]),
        ("1.5;2\n1,234;2\n", ["line 2", "thousands"]),
        ("ncols 2\nnrows 3\n5 6\n8 9\n", ["line 4", "3 rows of 2 values, but there are 4"]),
        ("ncols 3\nnrows 2\n5 6 7\n8 9\n", ["line 4", "2 rows of 3 values, but there are 5"]),
        ("", ["grid.csv", "no rows"]),
    ] {
        sandbox.write("grid.csv", text);
        sandbox.refuses("terrain grid.csv --error 1", &words);
    }
}

#[test]
fn a_usual_mark_of_no_data_is_a_hole_unless_the_ground_runs_down_to_it() {
    let sandbox = Sandbox::new();
    let holes = |text: &str, no_data| {
        let map = HeightMap::load(sandbox.write("grid.csv", text), no_data).unwrap();
        map.heights.values().iter().filter(|height| height.is_nan()).count()
    };
    assert_eq!(holes("5,-9999\n-32768,-8000", None), 2);
    assert_eq!(holes("5,-9999\n-9990,-8000", None), 0);
    assert_eq!(holes("5,-9999\n-32768,-8000", Some(f64::NAN)), 0);
    assert_eq!(holes("5,-3.4028235e38\n6,7", Some(-3.4e38)), 1);
}

#[test]
fn regions_classifies_points_and_draws_its_leaves() {
    let sandbox = Sandbox::new();
    sandbox.write("land.csv", "1,1,2,2\n1,7,2,2\n-1,-1,2,2\n-1,-1,2,2\n");
    sandbox.write("wells.csv", "name,x,y\nspeck,15,25\nsouth,0,0\nfar,45,5\n");
    let classes = |purity| {
        column(
            &sandbox
                .run(&format!("regions land.csv --cell 10 --points wells.csv --purity {purity}")),
            "class",
        )
    };
    assert_eq!([classes(1.0), classes(0.75)], [["7", "-1", ""], ["1", "-1", ""]]);
    let figures = sandbox.json("regions land.csv --purity 0.75");
    assert_eq!(["leaves", "misclassified", "image_bytes"].map(|name| &figures[name]), [4, 1, 16]);
    sandbox.run("regions land.csv --purity 0.75 -o leaves.csv");
    assert_eq!(column(&sandbox.read("leaves.csv"), "class"), ["1", "2", "-1", "2"]);
    sandbox.run("regions land.csv -o land.svg");
    assert_eq!(sandbox.read("land.svg").matches('M').count(), 7);
    sandbox.refuses("regions land.csv --purity 95", &["at most 1"]);
    sandbox.refuses("regions land.csv --obstacles 3", &["it has -1, 1, 2, 7"]);
    sandbox.refuses("regions land.csv -o land.csv", &["input"]);
    sandbox.write("heights.csv", "1,2.5\n");
    sandbox.refuses("regions heights.csv", &["whole number", "2.5"]);
}

#[test]
fn an_occupancy_map_becomes_walls() {
    let sandbox = Sandbox::new();
    sandbox.write("maps/room.pgm", "P2 4 3 255\n0 0 0 0\n0 254 254 205\n0 254 254 205\n");
    let yaml = "image: room.pgm\nresolution: 0.5\norigin: [-1.0, 2, 0.0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n";
    sandbox.write("maps/room.yaml", yaml);
    let walls = sandbox.run("regions maps/room.yaml --obstacles occupied --purity 0.4");
    assert_eq!(column(&walls, "model"), ["box:2 0.5 2", "box:0.5 1 2"]);
    assert_eq!(
        walls,
        sandbox.run("regions maps/room.pgm --obstacles 0..89 --cell 0.5 --origin -1,2")
    );
    let robots = "clear,sphere:0.2,,,0,2.5,1,0,0,0,1\nstuck,sphere:0.2,,,0.6,2.9,1,0,0,0,1\n";
    sandbox.write("scene.csv", walls + robots);
    let hits = sandbox.run("scene scene.csv");
    assert_eq!([column(&hits, "a"), column(&hits, "b")], [["wall_0"], ["stuck"]]);
    let figures = sandbox.json("regions maps/room.yaml");
    assert_eq!([0, 1, 2].map(|class| &figures["classes"][class]["pixels"]), [4, 6, 2]);
    sandbox.write("maps/room.yaml", yaml.replace("0.5", "fine"));
    sandbox.refuses("regions maps/room.yaml", &["line 2", "resolution"]);
}

#[test]
fn an_experiment_measures_what_the_commands_give() {
    let sandbox = Sandbox::new();
    sandbox.write("ground.toml", "maps = 'hills@40'\nheight_errors = [0, 200]\ntrials = 2");
    sandbox.write("land.toml", "maps = ['lakes@40']\npurities = 0.9\ntrials = 2");
    sandbox.run("run ground.toml -o results");
    sandbox.run("run land.toml -o leaves");
    let triangles =
        sandbox.json("terrain hills@40 --error 200 -o ground.obj")["triangles"].to_string();
    assert_eq!(column(&sandbox.read("results/ground-summary.csv"), "count")[2], triangles);
    let leaves = sandbox.json("regions lakes@40 --purity 0.9")["leaves"].to_string();
    assert_eq!(column(&sandbox.read("leaves/land-summary.csv"), "count"), [leaves]);
    let tables = sandbox.read("results/tables.md");
    sandbox.run("report results");
    assert_eq!(sandbox.read("results/tables.md"), tables);
    sandbox.write("bad.toml", "maps = 'lakes@40'\npurities = 95");
    sandbox.refuses("run bad.toml -o other", &["line 2", "purity"]);
}
