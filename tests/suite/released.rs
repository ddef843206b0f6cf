//! Files that the released program wrote, in `tests/released/`, keep opening.

use std::path::Path;

use crate::support::assert_close;
use crate::support::program::{Row, Sandbox, number, rows};

const EXPERIMENTS: [&str; 5] = ["counts", "timings", "bsp", "scenes", "boxes"];
/// The release's tests were unpaired, and its intervals had no correction for many tests.
const TESTS: [&str; 4] = ["low", "high", "p", "p_holm"];

fn with_released_files() -> Sandbox {
    fn copy(from: &Path, to: &Path) {
        std::fs::create_dir_all(to).unwrap();
        for entry in std::fs::read_dir(from).unwrap().map(Result::unwrap) {
            match entry.path().is_dir() {
                true => copy(&entry.path(), &to.join(entry.file_name())),
                false => _ = std::fs::copy(entry.path(), to.join(entry.file_name())).unwrap(),
            }
        }
    }
    let sandbox = Sandbox::new();
    copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released"), &sandbox.path(""));
    sandbox
}

/// The released columns come first, with the same cells but for those in `varying`. Statistics may
/// differ in their last digits from one system's mathematics library to another's.
#[track_caller]
fn assert_same_table(sandbox: &Sandbox, [found, released]: [&str; 2], varying: &[&str]) {
    let [ours, theirs] = [found, released].map(|file| sandbox.read(file));
    let [header, opening] = [&ours, &theirs].map(|it| format!("{},", it.lines().next().unwrap()));
    assert!(header.starts_with(&opening), "{found}: {header}");
    let [ours, theirs]: [Vec<Row>; 2] = [rows(&ours), rows(&theirs)];
    assert_eq!(ours.len(), theirs.len(), "{found}");
    for (ours, theirs) in ours.iter().zip(&theirs) {
        for (column, cell) in theirs.iter().filter(|(name, _)| !varying.contains(&name.as_str())) {
            let numbers = ours[column].parse::<f64>().ok().zip(cell.parse::<f64>().ok());
            let is_close =
                cell.contains('.') && numbers.is_some_and(|(x, y)| (x - y).abs() <= 1e-9 * y.abs());
            assert!(*cell == ours[column] || is_close, "{found}, {column}: {ours:?} {theirs:?}");
        }
    }
}

#[track_caller]
fn assert_same_counts(sandbox: &Sandbox, folder: &str) {
    for file in ["counts.csv", "counts-summary.csv", "counts-comparisons.csv"] {
        let files = [&format!("{folder}/{file}")[..], &format!("counts/{file}")];
        let tests = if file.contains("comparisons") { &TESTS[..] } else { &["seconds"] };
        assert_same_table(sandbox, files, tests);
    }
}

#[test]
fn a_piece_file_verifies() {
    let verdict = with_released_files().json("verify ell.obj pieces.csv");
    assert_eq!((verdict["valid"].as_bool(), verdict["pieces"].as_u64()), (Some(true), Some(2)));
}

#[test]
fn a_folder_reports_the_same_means() {
    let sandbox = with_released_files();
    for name in EXPERIMENTS {
        let tables = format!("{name}/tables.md");
        std::fs::remove_file(sandbox.path(&tables)).unwrap();
        let reported = sandbox.json(&format!("report {name}"));
        let released = rows(&sandbox.read(&format!("{name}/{name}-summary.csv")));
        assert_eq!(reported[name].as_array().unwrap().len(), released.len(), "{name}");
        let figure = if name == "counts" { "pieces_mean" } else { "mean_us" };
        for (at, row) in released.iter().enumerate() {
            assert_close(reported[name][at][figure].as_f64().unwrap(), number(row, figure), 1e-6);
            let label = if name == "scenes" { "model" } else { "variant" };
            assert!(sandbox.read(&tables).contains(&row[label]), "{name}: {row:?}");
        }
        assert!(sandbox.read(&format!("{name}/report.html")).contains("<svg"), "{name}");
    }
}

#[test]
fn a_journal_gives_the_same_measurements_and_analysis() {
    let sandbox = with_released_files();
    for name in EXPERIMENTS {
        sandbox.run(&format!("merge {name} -o merged-{name}"));
        for entry in std::fs::read_dir(sandbox.path(name)).unwrap() {
            let file = entry.unwrap().file_name().into_string().unwrap();
            let [ours, theirs] = [format!("merged-{name}/{file}"), format!("{name}/{file}")];
            // It ranked samples, and it had 0 for "not checked".
            let corrected: &[&str] = match file.rsplit('-').next().unwrap() {
                "comparisons.csv" => &TESTS,
                "predictors.csv" => &["spearman_mean"],
                "summary.csv" => &["wrong"],
                _ => &[],
            };
            if file.ends_with(".csv") {
                assert_same_table(&sandbox, [&ours, &theirs], corrected);
            } else if file.contains(".json") {
                assert_eq!(sandbox.read(&ours), sandbox.read(&theirs), "{ours}");
            }
        }
    }
}

#[test]
fn released_timings_are_not_added_to() {
    let sandbox = with_released_files();
    let journal = sandbox.read("timings/journal.jsonl");
    sandbox.refuses("run timings.toml -o timings", &["timings", "cannot be mixed"]);
    sandbox.run("run timings.toml -o new");
    sandbox.refuses("merge timings new -o mixed", &["foreign"]);
    assert_eq!(sandbox.read("timings/journal.jsonl"), journal);

    // Its trials shared their poses, and its summary says so.
    assert_eq!(sandbox.json("report timings")["timings"][0]["poses_vary"], false);
    assert_eq!(sandbox.json("report new")["timings"][0]["poses_vary"], true);
}

#[test]
fn shards_merge() {
    let sandbox = with_released_files();
    sandbox.refuses("merge shard-1 -o merged", &["2/2"]);
    sandbox.run("merge shard-2 shard-1 -o merged");
    assert_same_counts(&sandbox, "merged");
}

#[test]
fn an_unfinished_count_resumes() {
    let sandbox = with_released_files();
    let journal = sandbox.read("unfinished/journal.jsonl");
    sandbox.refuses("report unfinished", &["unfinished"]);
    sandbox.run("run counts.toml -o unfinished");
    assert_same_counts(&sandbox, "unfinished");
    let whole_lines = &journal[..journal.rfind('\n').unwrap()];
    assert!(sandbox.read("unfinished/journal.jsonl").starts_with(whole_lines));
}

#[test]
fn a_count_takes_more_trials() {
    let sandbox = with_released_files();
    sandbox.write("counts.toml", sandbox.read("counts.toml").replace("trials = 3", "trials = 5"));
    sandbox.run("run counts.toml -o unfinished");
    sandbox.run("run counts.toml -o new");
    assert_same_table(&sandbox, ["unfinished/counts.csv", "new/counts.csv"], &["seconds"]);

    // The stored trials have wall times, which are kept out of the new table.
    let counts = rows(&sandbox.read("unfinished/counts.csv"));
    assert!(counts[0]["seconds"].is_empty() && number(&counts[4], "seconds") > 0.0);
    assert_eq!(rows(&sandbox.read("unfinished/counts-summary.csv"))[0]["seconds"], "");
    assert!(sandbox.run("report counts").contains(" wall"));
}

#[test]
fn a_finished_folder_is_written_again_but_not_over_the_users_notes() {
    let sandbox = with_released_files();
    for name in EXPERIMENTS {
        sandbox.run(&format!("merge {name}"));
    }
    for file in ["trials/tables.md", "trials/tables.tex", "trials/report.html"] {
        let released = sandbox.read(file);
        sandbox.write(file, format!("{released}\nMy conclusions\n"));
        sandbox.refuses("report trials", &[file, "would replace"]);
        sandbox.write(file, released);
    }
    sandbox.run("report trials");
    sandbox.run("trials ell.obj -a compact -n 3 -o trials");
    assert_eq!(rows(&sandbox.read("trials/trials.csv")).len(), 3);
    assert!(!sandbox.path("trials/comparisons.csv").exists());
}

#[test]
fn exports_are_written_again() {
    let sandbox = with_released_files();
    sandbox.run("decompose gear -o exports/pieces.obj");
    sandbox.write("exports/body_cells/cell_7.obj", sandbox.read("ell.obj"));
    sandbox.run("decompose CASES/cube.obj --solid -o exports/body.urdf");
    assert_eq!(sandbox.json("inspect exports/body_cells/cell_0.obj")["triangles"], 12);
    assert!(!sandbox.path("exports/body_cells/cell_1.obj").exists());
    assert_eq!(sandbox.read("exports/body_cells/cell_7.obj"), sandbox.read("ell.obj"));
}

#[test]
fn an_experiment_file_runs_to_the_same_rows() {
    let sandbox = with_released_files();
    // Times vary, work and memory may improve, and `wrong` is tested with the experiments.
    let varying =
        ["seconds", "mean_us", "build_ms", "node_pairs", "face_pairs", "bytes_a_triangle", "wrong"];
    for name in EXPERIMENTS {
        sandbox.run(&format!("run {name}.toml -o new-{name}"));
        let files = [&format!("new-{name}/{name}.csv")[..], &format!("{name}/{name}.csv")];
        assert_same_table(&sandbox, files, &varying);
    }
}
