//! What an experiment concludes, and the times and tests that it rests on.

use crate::support::assert_close;
use crate::support::program::{Sandbox, number, rows};

/// Runs an experiment into `out`, and returns what is printed after its question.
fn answer(sandbox: &Sandbox, keys: &str) -> String {
    sandbox.write("x.toml", keys);
    _ = std::fs::remove_dir_all(sandbox.path("out"));
    sandbox.run("run x.toml -o out").split_once("?\n").unwrap().1.into()
}

#[test]
fn every_kind_of_experiment_states_its_question_and_opens_with_a_verdict() {
    let sandbox = Sandbox::new();
    let twins = "models = 'ell@1'\nalgorithms = 'triangles'\ntolerances = [1e-6, 1e-7]";
    let cases = [
        (twins, "No. Of these 2 algorithms, all are shown to be within 5% of the control"),
        (&format!("{twins}\ntrials = 1"), "Can't tell. Of these 2 algorithms, none"),
        ("models = 'ell@1'", "Can't tell. Only compact was run"),
        (
            "models = 'ell@1'\nerrors = ['50%', '1%']\ntrials = 2",
            "Yes. Of these 2 settings, 1 differs",
        ),
        ("maps = 'hills@17'\nheight_errors = [1, 200]\ntrials = 1", "Yes. Over these 2 values"),
        ("maps = 'lakes@16'\npurities = 1\ntrials = 1", "Can't tell. Only one value"),
        (
            "models = 'ell@1'\ntree_queries = 'locate'\nposes = 5",
            "Can't tell. That takes three models",
        ),
    ];
    for (keys, opening) in cases {
        let answer = answer(&sandbox, keys);
        assert!(answer.starts_with(opening), "{keys}: {answer}");
    }
}

#[test]
fn contenders_that_do_not_vary_differ_with_no_p() {
    let sandbox = Sandbox::new();
    let answer =
        answer(&sandbox, "models = 'ell@1'\nalgorithms = ['triangles', 'fewest']\ntrials = 2");
    assert!(answer.starts_with("Yes.") && answer.contains("nothing to test"), "{answer}");
    assert!(answer.contains("bound of 2, fewest is optimal, and the control is"), "{answer}");
    assert_eq!(rows(&sandbox.read("out/x-summary.csv"))[1]["ratio_p"], "");
    assert_eq!(rows(&sandbox.read("out/x-comparisons.csv"))[0]["p_holm"], "");
}

#[test]
fn a_comparison_has_one_test_in_every_file() {
    let sandbox = Sandbox::new();
    let keys = "models = 'spoon'\nalgorithms = ['swift-dfs', 'swift-bfs', 'compact']\ntrials = 4";
    answer(&sandbox, keys);
    let [summary, pooled, pairs] = ["summary", "pooled", "comparisons"]
        .map(|table| rows(&sandbox.read(&format!("out/x-{table}.csv"))));
    for at in [1, 2] {
        let (own, pair) = (&summary[at], &pairs[at - 1]);
        assert_eq!([&own["ratio_p_holm"]; 2], [&pooled[at]["ratio_p_holm"], &pair["p_holm"]]);
        assert_close(number(own, "ratio_low") * number(pair, "ratio_high"), 1.0, 1e-12);
        let bound = number(own, "lower_bound");
        assert_close(number(own, "ratio_to_bound") * bound, number(own, "pieces_mean"), 1e-9);
    }
    for pair in pairs {
        let excludes_0 = number(&pair, "low") * number(&pair, "high") > 0.0;
        assert_eq!(excludes_0, number(&pair, "p_holm") < 0.05, "{pair:?}");
    }
}

#[test]
fn growth_is_an_exponent_with_an_interval_for_each_workload() {
    let sandbox = Sandbox::new();
    let keys = "models = ['torus@1', 'torus@2', 'torus@3']\nqueries = 'intersect'\n\
        workloads = ['far', 'near']\ntrials = 2\nposes = 5";
    let answer = answer(&sandbox, keys);
    assert!(["far", "near"].iter().all(|it| answer.contains(&format!("] in the workload {it}"))));
    let growth = rows(&sandbox.read("out/x-growth.csv"));
    assert_eq!(Vec::from_iter(growth.iter().map(|row| &row["workload"])), ["far", "near", ""]);
    assert!(growth.iter().all(|row| number(row, "low") < number(row, "exponent")));
}

#[test]
fn a_margin_may_change_without_new_trials() {
    let sandbox = Sandbox::new();
    let keys = "models = 'spoon'\nalgorithms = ['swift-dfs', 'swift-bfs']\ntrials = 3";
    let answer = answer(&sandbox, &format!("{keys}\nmargin = 0.001"));
    assert!(answer.starts_with("Can't tell") && answer.contains("trials would tell"), "{answer}");
    let journal = sandbox.read("out/journal.jsonl");
    sandbox.write("x.toml", format!("{keys}\nmargin = 0.5"));
    assert!(sandbox.run("run x.toml -o out").contains("?\nNo. "));
    assert_eq!(sandbox.read("out/journal.jsonl"), journal);
}

#[test]
fn plots_are_files_that_follow_the_results() {
    let sandbox = Sandbox::new();
    let plot = "out/plot-trials-piece-count-on-gear.svg";
    sandbox.write("out/plot-mine.svg", "mine");
    sandbox.run("trials gear -a triangles -n 2 -o out");
    let drawn = sandbox.read(plot);
    assert!(drawn.starts_with("<svg xmlns") && sandbox.read("out/report.html").contains(&drawn));
    sandbox.write(plot, "edited");
    sandbox.refuses("trials gear -a triangles -n 3 -o out", &["would replace"]);
    sandbox.write(plot, drawn);
    sandbox.run("trials bracket -a triangles -n 2 -o out");
    assert!(!sandbox.path(plot).exists() && sandbox.read("out/plot-mine.svg") == "mine");
}

#[test]
fn a_table_of_14_rows_is_one_table_in_latex() {
    let sandbox = Sandbox::new();
    let keys = "models = 'ell@1'\nalgorithms = ['triangles', 'compact', 'swift-dfs', \
        'swift-cresting', 'face-cutoff', 'parallel', 'fewest']\ntrials = 2";
    for more in
        ["refine = [false, true]", "queries = 'distance'\nposes = 2\nleaves = ['auto', 'pieces']"]
    {
        answer(&sandbox, &format!("{keys}\n{more}"));
        assert!(!sandbox.read("out/tables.tex").contains("(continued)"), "{more}");
    }
    assert!(sandbox.read("out/report.html").contains("<dt>pieces as leaves:</dt>"));
}

#[cfg(target_os = "linux")]
#[test]
fn times_leave_out_waiting() {
    use hullwright::{Mesh, Plan, Random, Strategy, Surface};

    struct Sleeper;
    impl Strategy for Sleeper {
        fn name(&self) -> String {
            "sleeper".into()
        }

        fn plan<'a>(&'a self, _: &'a Surface, _: &mut Random) -> Plan<'a> {
            std::thread::sleep(std::time::Duration::from_millis(300));
            Plan::seeded_by(|face| face.index() as f64)
        }
    }
    let surface = Surface::new(&Mesh::built_in("bracket").unwrap(), 1e-6).unwrap();
    for trial in hullwright::trials(&surface, &Sleeper, 2, 1) {
        assert!(trial.seconds > 0.0 && trial.seconds < 0.3, "{}", trial.seconds);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_studys_spoon_is_shown_beside_its_published_figures() {
    let sandbox = Sandbox::new();
    let spoon = concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/models/spoon.obj");
    sandbox.write("any.obj", std::fs::read(spoon).unwrap());
    let printed = sandbox.run("trials any.obj --scale 10 -n 2");
    assert!(printed.contains("any is the study's spoon") && printed.contains("80.60"), "{printed}");
}

#[test]
fn two_trials_seldom_tell_equal_algorithms_apart() {
    // Over 1,000 trials, both of these make 72.85 pieces of the spoon.
    let sandbox = Sandbox::new();
    let run = |seed| {
        sandbox.run(&format!("trials spoon -a swift-bfs,forward-cresting -n 2 --seed {seed}"))
    };
    let false_yeses = (1..=40).map(run).filter(|text| text.contains("\nYes.")).count();
    assert!(false_yeses <= 2, "{false_yeses}");
}
