//! Trials, experiment files and result folders.

use crate::support::assert_close;
use crate::support::program::{Row, Sandbox, number, rows};

const STUDY: &str = r#"
models = ["spoon", "bracket"]
algorithms = ["swift-bfs", "face-cutoff"]
cutoffs = [4, "auto"]
trials = 5
"#;

pub fn untimed(sandbox: &Sandbox, file: &str) -> Vec<Row> {
    let mut found = rows(&sandbox.read(file));
    found.iter_mut().for_each(|row| {
        row.retain(|column, _| !["seconds", "mean_us", "build_ms"].contains(&column.as_str()))
    });
    found
}

fn with_whole_study() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("study.toml", STUDY);
    sandbox.run("run study.toml -o whole");
    sandbox
}

#[test]
fn the_main_job_writes_its_four_experiments() {
    let sandbox = Sandbox::new();
    let printed = sandbox.run("run -o main");
    for name in ["published-table", "cutoff-sweep", "query-time", "scaling"] {
        assert!(
            printed.contains(name) && rows(&sandbox.read(&format!("main/{name}.csv"))).len() > 50,
            "{name}"
        );
    }
    assert_eq!(printed.matches("?\nYes").count(), 4, "{printed}");
    assert!(printed.contains("is not the study's spoon") && printed.contains("cost of evenness"));
    for row in rows(&sandbox.read("main/query-time.csv")) {
        assert_eq!(row["wrong"], if row["variant"] == "triangles" { "" } else { "0" });
    }
}

#[test]
fn a_summary_is_that_of_its_trials_and_a_trial_repeats() {
    let sandbox = Sandbox::new();
    sandbox.run("trials spoon gear -a swift-dfs,reverse-cresting -n 10 --seed 4 -o out");
    let (trials, summary) =
        (rows(&sandbox.read("out/trials.csv")), rows(&sandbox.read("out/summary.csv")));
    assert_eq!(
        (trials.len(), summary.len(), summary[1]["algorithm"].as_str()),
        (40, 4, "reverse-cresting")
    );
    let pieces: Vec<f64> = trials[..10].iter().map(|row| number(row, "pieces")).collect();
    let mean = pieces.iter().sum::<f64>() / 10.0;
    let error = (pieces.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / 90.0).sqrt();
    assert_close(number(&summary[0], "pieces_mean"), mean, 1e-12);
    assert_close(number(&summary[0], "pieces_ci95"), 2.2621571628 * error, 1e-8);

    let again = sandbox
        .json(&format!("decompose spoon -a swift-dfs --seed {} -o p.csv", trials[7]["seed"]));
    assert_eq!(again["pieces"].as_f64(), Some(pieces[7]));
    sandbox.run(
        "trials spoon gear -a swift-dfs,reverse-cresting -n 10 --seed 4 -o single --threads 1",
    );
    assert_eq!(untimed(&sandbox, "single/trials.csv"), untimed(&sandbox, "out/trials.csv"));
    sandbox.refuses("trials spoon missing.obj -o out", &["missing.obj"]);
    assert_eq!(rows(&sandbox.read("out/trials.csv")), trials);
}

#[test]
fn a_run_cut_short_anywhere_resumes_to_the_same_result() {
    let sandbox = with_whole_study();
    let journal = sandbox.read("whole/journal.jsonl");
    for length in [0, 10, journal.find('\n').unwrap() + 1, 9000, journal.len() - 1] {
        sandbox.write("cut/manifest.json", sandbox.read("whole/manifest.json"));
        sandbox.write("cut/journal.jsonl", &journal[..length]);
        sandbox.run("run study.toml -o cut");
        assert_eq!(untimed(&sandbox, "cut/study.csv"), untimed(&sandbox, "whole/study.csv"));
        // Finished jobs are kept, with their timings, and not run again.
        assert!(
            sandbox
                .read("cut/journal.jsonl")
                .starts_with(&journal[..journal[..length].rfind('\n').unwrap_or(0)])
        );
    }
}

#[test]
fn a_folder_refuses_another_experiment() {
    let sandbox = with_whole_study();
    let before = sandbox.read("whole/study.csv");
    sandbox.write("study.toml", format!("{STUDY}seed = 2"));
    sandbox.refuses("run study.toml -o whole", &["different experiment"]);
    sandbox.refuses("trials gear -o whole", &["another folder"]);
    assert_eq!(sandbox.read("whole/study.csv"), before);
}

#[test]
fn shards_merge_into_the_whole() {
    let sandbox = with_whole_study();
    (1..=3).for_each(|part| {
        _ = sandbox.run(&format!("run study.toml --shard {part}/3 -o part{part}"))
    });
    sandbox.refuses("merge part1 part3 -o merged", &["2/3"]);
    sandbox.run("merge part3 part1 part2 -o merged");
    for file in ["study.csv", "study-summary.csv", "study-comparisons.csv"] {
        assert_eq!(
            untimed(&sandbox, &format!("merged/{file}")),
            untimed(&sandbox, &format!("whole/{file}"))
        );
    }
    sandbox.write("study.toml", format!("{STUDY}seed = 2"));
    sandbox.run("run study.toml --shard 2/3 -o other");
    sandbox.refuses("merge other part1 part3 -o mixed", &["other", "foreign"]);
}

#[test]
fn timings_cross_every_factor() {
    let sandbox = Sandbox::new();
    sandbox.write("in/near.csv", "tx,ty,tz,qx,qy,qz,qw\n3,0,0,0,0,0,1\n");
    sandbox.write("in/ell.obj", sandbox.run("generate ell"));
    let factors = r#"models = "ell.obj"
        algorithms = ["triangles", "compact"]
        splits = ["median", "gap"]
        workloads = ["path", "near.csv"]
        queries = ["distance", "contacts"]
        trials = 2
        repeats = 3
        poses = 10"#;
    sandbox.write("in/speed.toml", factors);
    sandbox.run("run in/speed.toml -o out");
    assert_eq!(rows(&sandbox.read("out/speed.csv")).len(), 2 * 2 * 2 * 2 * 2 * 3);
    let comparisons = rows(&sandbox.read("out/speed-comparisons.csv"));
    assert_eq!(comparisons.len(), 2 * 2 * 6);
    assert!(comparisons.iter().all(|row| number(row, "p_holm") >= number(row, "p")
        && number(row, "low") <= number(row, "ratio")));
}

#[test]
fn each_trial_has_poses_of_its_own_that_its_contenders_share() {
    let sandbox = Sandbox::new();
    // No tolerance changes pieces of one face, so only poses could tell the two apart.
    let twins = "algorithms = 'triangles'\ntolerances = [1e-6, 1e-7]";
    let keys = "models = 'gear'\nqueries = 'distance'\ntrials = 3\nposes = 10\nrepeats = 1";
    sandbox.write("x.toml", format!("{keys}\n{twins}"));
    sandbox.run("run x.toml -o out");
    let passes = rows(&sandbox.read("out/x.csv"));
    let work: Vec<f64> = passes.iter().map(|row| number(row, "node_pairs")).collect();
    assert!(work.len() == 6 && work.chunks(2).all(|twins| twins[0] == twins[1]), "{work:?}");
    assert!(work[0] != work[2] && work[2] != work[4] && work[0] != work[4], "{work:?}");
}

/// The `wrong` column of an experiment's measurements and of its summary, and of its first table.
fn wrong_counts(sandbox: &Sandbox, keys: &str) -> [Vec<String>; 3] {
    sandbox.write("x.toml", format!("{keys}\ntrials = 1\nrepeats = 1"));
    _ = std::fs::remove_dir_all(sandbox.path("out"));
    sandbox.run("run x.toml -o out");
    let column = |file| rows(&sandbox.read(file)).iter().map(|row| row["wrong"].clone()).collect();
    let tables = sandbox.read("out/tables.md");
    let lines = tables.lines().skip_while(|line| !line.starts_with("|-")).skip(1);
    let lines = lines.take_while(|line| !line.is_empty());
    let shown = lines.map(|line| line.rsplit('|').nth(1).unwrap().trim_matches([' ', '*']).into());
    [column("out/x.csv"), column("out/x-summary.csv"), shown.collect()]
}

#[test]
fn wrong_is_empty_without_an_independent_answer() {
    let sandbox = Sandbox::new();
    sandbox.write("ell.obj", sandbox.run("generate ell"));
    // The shape is 2 wide, so the second distance is false.
    sandbox.write("known.csv", "tx,ty,tz,qx,qy,qz,qw,distance\n5,0,0,0,0,0,1,3\n6,0,0,0,0,0,1,3\n");
    let counts = |keys: &str| wrong_counts(&sandbox, keys);
    let queries = "models = 'ell.obj'\nqueries = 'distance'\nposes = 5";
    let unchecked = "Not checked";
    assert_eq!(counts(queries), [[""], [""], [unchecked]]);
    assert_eq!(
        counts(&format!("{queries}\nworkloads = ['near', 'known.csv']")),
        [["", "1"], ["", "1"], [unchecked, "1"]]
    );
    // With no known answer, the control's stands in.
    let every = "['distance', 'intersect', 'tolerance', 'contacts', 'depth']\nworkloads = 'mixed'";
    let two = format!("{queries}\nalgorithms = ['swift-bfs', 'triangles']");
    assert_eq!(counts(&two.replace("'distance'", every))[0], ["0", ""].repeat(5));
    assert_eq!(counts("models = 'ell.obj'\ntree_queries = 'locate'"), [[""], [""], [unchecked]]);
    let boxes = "boxes = 50\nlayouts = 'uniform'\nbroad_phases = ";
    assert_eq!(
        counts(&format!("{boxes}['octree', 'quadtree']")),
        [["", ""], ["", ""], [unchecked; 2]]
    );
    assert_eq!(
        counts(&format!("{boxes}['octree', 'all-pairs']")),
        [["0", ""], ["0", ""], ["0", unchecked]]
    );
}

#[test]
fn each_model_may_have_a_scale() {
    let sandbox = Sandbox::new();
    let ell = sandbox.run("generate ell");
    ["a.obj", "in/b.obj", "c.obj"].iter().for_each(|name| _ = sandbox.write(name, &ell));
    let study = |scale: &str| {
        let models = "models = ['a.obj', 'in/b.obj', 'c.obj']\ntrials = 1";
        sandbox.write("x.toml", format!("{models}\nscale = {{ {scale} }}"));
    };
    study("'a.obj' = 2, b = 0.1");
    let summary = sandbox.json("run x.toml");
    let area = |model: usize| summary["x"][model]["area_mean"].as_f64().unwrap();
    assert_close(area(0) / area(2), 4.0, 1e-9);
    assert_close(area(1) / area(2), 0.01, 1e-9);
    for (scale, cause) in
        [("d = 2", "unknown model 'd'"), ("a = 0", "0"), ("a.obj = 2", "for each")]
    {
        study(scale);
        sandbox.refuses("run x.toml", &["line 3: scale", cause]);
    }
}

#[test]
fn a_fault_is_placed_however_its_key_is_written() {
    let sandbox = Sandbox::new();
    let files: [(&str, &[&str]); 7] = [
        ("models = 'gear'\n\"scale\" = 0", &["line 2", "scale"]),
        ("partner = '''\nscale = 1'''\nscale = 0\nmodels = 'gear'", &["line 3", "scale"]),
        ("# a = b\nmodels = [\n  # c = d\n  1,\n]", &["line 2", "models: it takes a name"]),
        ("models = 'gear'\n[trails]\nx = 1", &["line 2", "Did you mean 'trials'"]),
        ("models = 'gear'\ntrials.x = 1", &["line 2", "trials: it takes a whole number"]),
        ("[commands]\ngood = ['a']\nbad = 'b'", &["line 3", "commands: it takes lists of words"]),
        ("maps = 'hills@9'\npurities = 'high'", &["line 2", "purities: it takes a number, or a"]),
    ];
    for (text, words) in files {
        sandbox.write("study.toml", text);
        sandbox.refuses("run study.toml", words);
    }
}

#[test]
fn a_damaged_measurement_is_refused_by_its_line() {
    let sandbox = Sandbox::new();
    sandbox.run("trials gear -a swift-bfs -n 2 -o out");
    let table = sandbox.read("out/trials.csv");
    sandbox.write("out/trials.csv", format!("{}oops\n", table.trim_end()));
    sandbox.refuses("report out", &["trials.csv", "line 3", "oops"]);
}

#[test]
fn the_library_writes_what_the_command_does() {
    let sandbox = with_whole_study();
    let run = |file| hullwright::run_experiment(sandbox.path(file), sandbox.path("called"));
    let finished = run("study.toml").unwrap();
    assert!(finished.warnings.is_empty() && finished.report.is_file());
    assert_eq!(untimed(&sandbox, "called/study.csv"), untimed(&sandbox, "whole/study.csv"));
    sandbox.write("bad.toml", "models = 'gear'\ntrials = 0");
    assert_eq!(run("bad.toml").unwrap_err().line(), Some(2));
}

#[test]
fn a_study_that_is_built_by_keys_is_that_of_the_file()
-> Result<(), hullwright::experiment::StudyError> {
    let sandbox = with_whole_study();
    let builder = hullwright::experiment::StudyBuilder::new()
        .with("name", "study")?
        .with("models", ["spoon", "bracket"])?
        .with("algorithms", ["swift-bfs", "face-cutoff"])?
        .with("cutoffs", [hullwright::experiment::KeyValue::from(4), "auto".into()])?
        .with("trials", 5)?;
    builder.build()?.run(Some(&sandbox.path("built")))?;
    assert_eq!(untimed(&sandbox, "built/study.csv"), untimed(&sandbox, "whole/study.csv"));
    // Folders merge only if their fingerprints are equal.
    sandbox.run("merge whole built -o merged");
    let error = builder.with("trials", 0)?.build().err().unwrap();
    assert_eq!(error.to_string(), "trials: the number of trials must be from 1 to 10000000");
    Ok(())
}

#[test]
fn a_mistyped_file_stops_before_any_work() {
    let sandbox = Sandbox::new();
    let mistakes: [(&str, &str, &[&str]); 10] = [
        ("trials", "trails", &["line 5", "Did you mean 'trials'"]),
        ("swift-bfs", "swift-bsf", &["line 3", "Did you mean"]),
        ("bracket", "bracket.obj", &["line 2", "bracket.obj"]),
        ("trials = 5", "novelty = 1\nformat = 2", &["line 6", "format 1 only"]),
        ("trials = 5", "trials = -1", &["line 5", "trials: it takes a whole number"]),
        ("trials = 5", "random_flood = 'yes'", &["line 5", "true or false, or a list"]),
        ("trials = 5", "margin = 5", &["line 5", "margin", "such as 0.05"]),
        ("trials = 5", "bound = 'tihgt'", &["line 5", "bound", "tight"]),
        ("trials = 5", "scale = 0", &["line 5", "scale"]),
        ("trials = 5", "format = 2", &["line 5", "format"]),
    ];
    for (right, wrong, words) in mistakes {
        sandbox.write("study.toml", STUDY.replace(right, wrong));
        sandbox.refuses("run study.toml -o out", words);
    }
    assert!(!sandbox.path("out").exists());
}

#[test]
fn a_key_with_no_effect_is_pointed_out() {
    let sandbox = Sandbox::new();
    sandbox.write("study.toml", "models = 'gear'\ncutoffs = [8, 16]\nposes = 5\ntrials = 2");
    let warnings = sandbox.run_noting("run study.toml").1;
    assert_eq!(warnings.matches("no effect").count(), 2);
    assert!(warnings.contains("line 2: cutoffs") && warnings.contains("line 3: poses"));
}

#[test]
fn a_name_stays_text_in_a_spreadsheet() {
    let sandbox = Sandbox::new();
    ["=1+2.obj", "1e5.obj"]
        .iter()
        .for_each(|name| _ = sandbox.write(name, sandbox.run("generate ell")));
    sandbox.run("trials =1+2.obj 1e5.obj -a triangles -n 1 -o out");
    let names: Vec<String> =
        rows(&sandbox.read("out/summary.csv")).iter().map(|row| row["model"].clone()).collect();
    assert_eq!(names, ["'=1+2", "'1e5"]);
}
