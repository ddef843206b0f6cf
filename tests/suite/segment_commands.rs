//! `segment`, and partition trees in experiments.

use hullwright::io::Image;
use hullwright::{Decomposition, PartitionTree};

use crate::support::program::{Sandbox, number, rows};
use crate::support::shapes::built_in;

/// Four bands. The first two are alike, and so are the last two.
const BANDS: &str = "P2 8 2 255  0 0 9 9 200 200 205 205  0 0 9 9 200 200 205 205";

fn first_row(sandbox: &Sandbox, name: &str) -> Vec<f64> {
    Image::load(sandbox.path(name)).unwrap().into_grey().values()[..8].into()
}

#[test]
fn an_image_gives_labels_and_a_tree_which_marks_change() {
    let sandbox = Sandbox::new();
    sandbox.write("bands.pgm", BANDS);
    let figures = sandbox.json("segment bands.pgm -o out");
    assert_eq!(figures["layers"][1], serde_json::json!({ "layer": 1, "regions": 2, "largest": 8 }));
    let basins = "node,parent,layer,size\n0,4,0,4\n1,4,0,4\n2,5,0,4\n3,5,0,4\n";
    assert_eq!(sandbox.read("out/tree.csv"), format!("{basins}4,6,1,8\n5,6,1,8\n6,,2,16\n"));
    assert_eq!(first_row(&sandbox, "out/layer-0.png"), [0., 0., 1., 1., 2., 2., 3., 3.]);
    assert_eq!(first_row(&sandbox, "out/layer-1.png"), [4., 4., 4., 4., 5., 5., 5., 5.]);

    sandbox.run("segment bands.pgm -o out --mark 1");
    assert_eq!(sandbox.read("out/tree.csv"), format!("{basins}4,6,1,4\n5,6,1,8\n6,,2,12\n"));
    assert_eq!(first_row(&sandbox, "out/layer-2.png"), [6., 6., 1., 1., 6., 6., 6., 6.]);
}

#[test]
fn a_folder_loses_its_outdated_layers_and_none_of_the_users_files() {
    let sandbox = Sandbox::new();
    sandbox.write("bands.pgm", BANDS);
    sandbox.write("dot.pgm", "P2 1 1 255 7");
    sandbox.run("segment bands.pgm -o out");
    sandbox.write("out/layer-2.png", [0xff, 0xfe]);
    sandbox.refuses("segment bands.pgm -o out", &["layer-2.png", "would replace"]);
    sandbox.refuses("segment out/layer-0.png -o out", &["layer-0.png"]);
    sandbox.run("segment dot.pgm -o out");
    assert_eq!(sandbox.read("out/tree.csv"), "node,parent,layer,size\n0,,0,1\n");
    assert!(!sandbox.path("out/layer-1.png").exists() && sandbox.path("out/layer-2.png").exists());
}

#[test]
fn a_meshs_layers_are_piece_files() {
    let (sandbox, cup) = (Sandbox::new(), built_in("cup"));
    let tree = PartitionTree::of_mesh(&cup);
    let expected = |layer| Decomposition::from_labels(tree.labels(layer).map(|it| it.0.into()));
    let saved = |name: &str| Decomposition::load(sandbox.path(name), &cup).unwrap();
    sandbox.run("segment cup -o out");
    assert_eq!(rows(&sandbox.read("out/tree.csv")).len(), tree.regions().len());
    for layer in 0..tree.layer_count() {
        assert_eq!(saved(&format!("out/layer-{layer}.csv")), expected(layer));
    }
    sandbox.write("parts.csv", sandbox.run("segment cup"));
    assert_eq!(saved("parts.csv"), expected(tree.finest_layer_within(32)));
    let gear = sandbox.json("segment gear -o gear.csv");
    assert!(
        gear["layers"][gear["layer"].as_u64().unwrap() as usize]["regions"].as_u64() > Some(32)
    );
    sandbox.run("segment cup --layer 1 --hulls -o hulls.obj");
    assert_eq!(sandbox.read("hulls.obj").matches("\no ").count(), tree.layer(1).len());
}

#[test]
fn mistakes_are_named() {
    let sandbox = Sandbox::new();
    sandbox.write("bands.pgm", BANDS);
    sandbox.write("short.pgm", &BANDS[..30]);
    sandbox.refuses("segment short.pgm -o out", &["short.pgm", "cut short"]);
    sandbox.refuses("segment bands.pgm", &["bands.pgm", "folder"]);
    sandbox.refuses("segment bands.pgm -o labels.png", &["folder"]);
    sandbox.refuses("segment bands.pgm -o out --mark 7", &["no node 7", "the last is 6"]);
    sandbox.refuses("segment spoon --layer 40", &["no layer 40"]);
    sandbox.refuses("segment spoon -o spoon.urdf", &["approximate"]);
    assert!(!sandbox.path("out").exists());
}

#[test]
fn an_experiment_times_the_trees_of_meshes_and_images() {
    let sandbox = Sandbox::new();
    sandbox.write("bands.pgm", BANDS);
    let queries = "partition_queries = ['build', 'locate', 'ancestor', 'members', 'identify']";
    let keys = "models = 'spoon'\nimages = 'bands.pgm'\ntrials = 2\nrepeats = 1\nposes = 5";
    sandbox.write("x.toml", format!("{keys}\n{queries}"));
    let (_, notes) = sandbox.run_noting("run x.toml -o out");
    assert!(!notes.contains("warning"), "{notes}");
    let passes = rows(&sandbox.read("out/x.csv"));
    assert_eq!(passes.len(), 2 * 2 * 5);
    let figures = ["elements", "pieces", "depth"].map(|column| number(&passes[19], column));
    assert_eq!((&*passes[19]["model"], figures), ("bands", [16.0, 4.0, 3.0]));
    sandbox.run("report out");

    sandbox.write("bands.pgm", BANDS.replace("205", "206"));
    sandbox.refuses("run x.toml -o out", &["out"]);
    sandbox.write("x.toml", keys);
    sandbox.refuses("run x.toml -o other", &["line 2", "partition_queries"]);
}
