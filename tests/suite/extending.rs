//! Adding to a result folder: more trials, and methods that have changed.

use serde_json::{Value, json};

use crate::experiments::untimed;
use crate::support::program::{Sandbox, number, rows};

const COUNTS: &str = "models = ['ell@1', 'bracket']
algorithms = ['swift-bfs', 'compact']
solid = true";
const TIMES: &str = "models = ['ell@1', 'bracket']
algorithms = ['triangles', 'compact']
queries = 'distance'
poses = 2
repeats = 2";

fn study(sandbox: &Sandbox, keys: &str, trials: usize) {
    sandbox.write("x.toml", format!("{keys}\ntrials = {trials}"));
}

fn edit_manifest(sandbox: &Sandbox, folder: &str, edit: impl Fn(&mut Value)) {
    let path = format!("{folder}/manifest.json");
    let mut manifest = serde_json::from_str(&sandbox.read(&path)).unwrap();
    edit(&mut manifest);
    sandbox.write(&path, manifest.to_string());
}

#[test]
fn raising_trials_keeps_the_work_and_gives_the_result_of_one_run() {
    let boxes = "broad_phases = 'octree'\nboxes = [4, 8]\nrepeats = 1";
    for keys in [COUNTS, TIMES, boxes] {
        let (sandbox, mut journal) = (Sandbox::new(), String::new());
        for trials in [1, 2, 4, 4] {
            study(&sandbox, keys, trials);
            sandbox.run("run x.toml -o raised");
            assert!(sandbox.read("raised/journal.jsonl").starts_with(&journal));
            journal = sandbox.read("raised/journal.jsonl");
        }
        sandbox.run("run x.toml -o once");
        assert_eq!(untimed(&sandbox, "raised/x.csv"), untimed(&sandbox, "once/x.csv"));
        sandbox.run("report raised");
        study(&sandbox, keys, 3);
        sandbox.refuses("run x.toml -o raised", &["4 trials", "not lowered"]);
    }
}

#[test]
fn shards_are_raised_together() {
    let sandbox = Sandbox::new();
    let run = |trials, part, folder| {
        study(&sandbox, TIMES, trials);
        sandbox.run(&format!("run x.toml --shard {part}/2 -o {folder}"));
    };
    [(1, "one"), (2, "two"), (2, "astray")].into_iter().for_each(|(part, to)| run(1, part, to));
    sandbox.run("merge one two -o merged");
    run(2, 2, "astray");
    run(3, 1, "one");
    sandbox.refuses("merge two one -o merged", &["unfinished", "2/2"]);
    sandbox.refuses("merge one astray -o merged", &["astray", "[1, 2]", "[1, 3]"]);
    run(3, 1, "merged");
    sandbox.refuses("report merged", &["unfinished"]);
    run(3, 2, "two");
    sandbox.run("merge two one -o merged");
    sandbox.run("run x.toml -o once");
    assert_eq!(untimed(&sandbox, "merged/x.csv"), untimed(&sandbox, "once/x.csv"));
}

#[test]
fn counts_of_another_revision_are_not_added_to() {
    let sandbox = Sandbox::new();
    study(&sandbox, COUNTS, 1);
    sandbox.run("run x.toml --shard 2/2 -o two");
    sandbox.run("run x.toml --shard 1/2 -o one");
    edit_manifest(&sandbox, "one", |it| it["experiments"][0]["revisions"]["compact"] = json!(99));
    sandbox.refuses("run x.toml -o one", &["compact", "another revision"]);
    sandbox.refuses("merge one two -o merged", &["compact", "another revision"]);

    // Its first job is of swift-bfs, which is still good.
    let first = format!("{}\n", sandbox.read("one/journal-1-of-2.jsonl").lines().next().unwrap());
    sandbox.write("one/journal-1-of-2.jsonl", first);
    sandbox.run("run x.toml --shard 1/2 -o one");
    sandbox.run("merge one two -o merged");
}

#[test]
fn hulls_and_maps_of_an_earlier_revision_are_reported_but_not_added_to() {
    let hulls = "models = 'ell@1'\nerrors = '30%'";
    for (method, keys) in [("hulls", hulls), ("maps", "maps = 'hills@17'\nheight_errors = 1")] {
        let sandbox = Sandbox::new();
        study(&sandbox, keys, 1);
        sandbox.run("run x.toml -o old");
        sandbox.run("run x.toml -o new");
        edit_manifest(&sandbox, "old", |it| it["experiments"][0]["revisions"][method] = json!(0));
        let journal = sandbox.read("old/journal.jsonl");
        study(&sandbox, keys, 2);
        sandbox.run("run x.toml -o new");
        sandbox.refuses("run x.toml -o old", &[method, "another revision"]);
        sandbox.refuses("merge old new -o merged", &[method, "another revision"]);
        assert_eq!(sandbox.read("old/journal.jsonl"), journal);
        sandbox.run("report old");
    }
}

#[test]
fn another_version_may_add_to_counts_but_not_to_timings() {
    let sandbox = Sandbox::new();
    for (keys, folder) in [(COUNTS, "counts"), (TIMES, "times")] {
        study(&sandbox, keys, 1);
        sandbox.run(&format!("run x.toml -o {folder}"));
        edit_manifest(&sandbox, folder, |manifest| manifest["version"] = json!("0.0.1"));
    }
    sandbox.refuses("run x.toml -o times", &["timings", "another version"]);
    study(&sandbox, COUNTS, 2);
    sandbox.run("run x.toml -o counts");
    assert_eq!(rows(&sandbox.read("counts/x.csv")).len(), 2 * 3 * 2);
}

/// No answer is right or wrong here: the figures only show when a method has changed.
#[test]
fn a_method_gives_the_same_pieces_until_its_revision_is_raised() {
    let known = [
        ("compact", "algorithms = 'compact'", 0, 749),
        ("parallel", "algorithms = 'parallel'", 0, 235),
        ("fewest", "algorithms = 'fewest'\nefforts = 0.01", 1, 218),
        ("face-cutoff", "algorithms = 'face-cutoff'", 0, 281),
        ("area-cutoff", "algorithms = 'area-cutoff'", 0, 273),
        ("refine", "algorithms = 'swift-bfs'\nrefine = true", 0, 219),
        ("solid", "algorithms = []\nsolid = true", 1, 446),
    ];
    let sandbox = Sandbox::new();
    let found = known.map(|(method, keys, ..)| {
        study(&sandbox, &format!("models = ['spoon', 'gear']\n{keys}"), 2);
        sandbox.run(&format!("run x.toml -o {method}"));
        let read = |file| sandbox.read(&format!("{method}/{file}"));
        let manifest: Value = serde_json::from_str(&read("manifest.json")).unwrap();
        let revision = manifest["experiments"][0]["revisions"][method].as_u64().unwrap_or(0);
        let pieces: f64 = rows(&read("x.csv")).iter().map(|row| number(row, "pieces")).sum();
        (method, keys, revision, pieces as usize)
    });
    assert_eq!(found, known, "raise the revision in src/experiment/revisions.rs, and here");
}
