"""Statistics against SciPy, and the scripts that start shards and print the findings."""

import csv
import importlib
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import BINARY, ROOT
from scipy import stats


def table(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def assert_corrected_alike(row, columns, sample, back):
    """The row has the t test of `sample`, and its interval has the correction that its p-value has."""
    low, high, p, corrected = (float(row[name]) for name in columns)
    test = stats.ttest_1samp(sample, 0)
    assert p == pytest.approx(test.pvalue) and p <= corrected
    assert (low > back(0) or high < back(0)) == (corrected < 0.05)
    if corrected < 1:
        assert [low, high] == pytest.approx(back(test.confidence_interval(1 - 0.05 * p / corrected)))


def holm(p_values):
    order = np.argsort(p_values)
    return np.minimum(np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1)), 1)[np.argsort(order)]


def test_intervals_and_tests_equal_scipys(hullwright):
    hullwright("trials", "torus", "-a", "swift-dfs,swift-bfs,swift-cresting,compact", "-n", 25, "-o", ".")
    trials, comparisons = table("trials.csv"), table("comparisons.csv")

    def sample(algorithm, figure):
        return np.array([float(row[figure]) for row in trials if row["algorithm"] == algorithm])

    for row in table("summary.csv"):
        sizes = sample(row["algorithm"], "size_sd")
        assert float(row["size_sd_ci95"]) == pytest.approx(stats.t.ppf(0.975, 24) * stats.sem(sizes))
    assert len(comparisons) == 12
    for row in comparisons:
        a, b = (sample(row[side], row["figure"]) for side in "ab")
        if row["figure"] == "pieces":
            assert_corrected_alike(row, ["ratio_low", "ratio_high", "p", "p_holm"], np.log(a / b), np.exp)
        else:
            assert_corrected_alike(row, ["low", "high", "p", "p_holm"], a - b, np.array)
    for family in [comparisons[:3], comparisons[3:6]]:
        assert [float(row["p_holm"]) for row in family] == pytest.approx(holm([float(row["p"]) for row in family]))


def test_growth_equals_scipys(hullwright):
    Path("x.toml").write_text("models = ['box@1', 'box@2', 'box@3', 'box@4']\nqueries = 'distance'\ntrials = 2\nposes = 3")
    hullwright("run", "x.toml", "-o", ".")
    fit = stats.linregress(*np.log([[float(row[name]) for row in table("x-summary.csv")] for name in ["triangles", "mean_us"]]))
    exponent, high, p, corrected = (float(table("x-growth.csv")[0][name]) for name in ["exponent", "high", "p", "p_holm"])
    assert [exponent, p] == pytest.approx([fit.slope, fit.pvalue])
    assert corrected == 1 or high == pytest.approx(fit.slope + fit.stderr * stats.t.isf(0.025 * p / corrected, 2))


def test_ratios_and_predictors_equal_scipys(hullwright):
    algorithms, models = ["compact", "triangles", "swift-bfs", "face-cutoff"], ["spoon", "gear", "bracket"]
    keys = f"{models=}\n{algorithms=}\nqueries = 'distance'\ntrials = 4\nposes = 3"
    Path("x.toml").write_text(keys)
    hullwright("run", "x.toml", "-o", ".")
    passes = table("x.csv")

    def samples(model, algorithm, figure="mean_us"):
        own = [float(row[figure]) for row in passes if (row["model"], row["algorithm"]) == (model, algorithm)]
        return np.median(np.reshape(own, (4, 3)), axis=1)

    def check(row, columns, over, a, b):
        logs = np.log([samples(model, a) / samples(model, b) for model in over])
        units = logs[0] if len(over) == 1 else logs.mean(axis=1)
        assert float(row["ratio"]) == pytest.approx(np.exp(units.mean()))
        assert_corrected_alike(row, columns, units, np.exp)

    ratio = ["ratio_low", "ratio_high", "ratio_p", "ratio_p_holm"]
    summary, pooled, comparisons = (table(f"x-{name}.csv") for name in ["summary", "pooled", "comparisons"])
    assert (len(summary), len(pooled), len(comparisons)) == (12, 20, 18)
    for row in summary + pooled:
        name = row.get("variant") or row["contender"]
        assert row["control"] == "triangles"
        if name == "triangles":
            assert [row[column] for column in ratio] == ["1.0", "1.0", "", ""]
        else:
            check(row, ratio, [row["model"]] if row["model"] else models, name, "triangles")
    for row in comparisons:
        check(row, ["low", "high", "p", "p_holm"], [row["model"]], row["a"], row["b"])

    def correlation(model):
        pieces = [samples(model, name, "pieces").mean() for name in algorithms]
        return stats.spearmanr(pieces, [stats.gmean(samples(model, name)) for name in algorithms]).statistic

    predictors = {row["property"]: row for row in table("x-predictors.csv")}
    assert float(predictors["pieces"]["spearman_mean"]) == pytest.approx(np.mean([correlation(model) for model in models]))
    for row in predictors.values():
        # Models that all agree give no interval.
        low, high = float(row["spearman_low"] or -1), float(row["spearman_high"] or 1)
        assert -1 <= low <= float(row["spearman_mean"]) <= high <= 1 and low < high


def test_the_findings_script_reads_todays_columns(hullwright, monkeypatch, capsys):
    folder = Path("experiments/findings")
    folder.mkdir(parents=True)
    for file in (ROOT / folder).glob("*.toml"):
        keys = re.sub(r"models = \[.*?\]", 'models = ["ell@1", "bracket"]', file.read_text(), flags=re.DOTALL)
        keys = keys.replace("trials = 5", "trials = 2")
        (folder / file.name).write_text(keys + ("poses = 2\nrepeats = 1" if file.stem == "speed" else ""))
    monkeypatch.syspath_prepend(ROOT / "benches")
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    monkeypatch.setattr("program.binary", lambda: BINARY)
    monkeypatch.setattr("findings.ROOT", Path.cwd())
    monkeypatch.setattr("sys.argv", ["findings.py", "out"])
    importlib.import_module("findings").main()

    tables = capsys.readouterr().out.strip().split("\n\n")
    assert len(tables) == 5 and not any("nan" in printed for printed in tables[:4])
    # The script pools the summary's means itself, and must agree with the folder's own ratios.
    pooled = [row for row in table("out/speed/speed-pooled.csv") if not row["model"] and not row["workload"]]
    ratio = next(row["ratio"] for row in pooled if (row["contender"], row["query"]) == ("compact, pieces as leaves", "distance"))
    assert f"| pieces | compact | {float(ratio):.3f} (" in tables[2]


def test_the_parallel_recipe_gives_the_result_of_one_run(hullwright):
    experiment = "a sweep; $HOME.toml"
    Path(experiment).write_text('name = "sweep"\n' + (ROOT / "experiments/cutoff-sweep.toml").read_text())
    hullwright("run", experiment, "-o", "whole")
    subprocess.run([ROOT / "experiments/cluster/parallel.sh", experiment, "in parts", "3"], check=True)
    whole, parts = ([row | {"seconds": ""} for row in table(f"{folder}/sweep.csv")] for folder in ["whole", "in parts"])
    assert whole == parts


def submit(tasks, *arguments, failing=()):
    """Runs the Slurm script with the variables that Slurm gives an array, and returns the exit codes."""
    array = {"MIN": min(tasks), "MAX": max(tasks), "COUNT": len(tasks)}
    codes = set()
    for task in set(tasks) - set(failing):
        variables = {f"SLURM_ARRAY_TASK_{name}": str(value) for name, value in (array | {"ID": task}).items()}
        script = ROOT / "experiments/cluster/slurm.sh"
        codes.add(subprocess.run([script, *arguments], env=os.environ | variables, check=False).returncode)
    return codes


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("failing", [[2], [1, 3], [2, 3]])
def test_resubmitted_slurm_tasks_take_their_own_shards(hullwright, first, failing):
    Path("study.toml").write_text('models = "ell@1"\nqueries = "distance"\nposes = 2\ntrials = 8')
    assert submit(range(first, first + 4), "study.toml", "the folder", failing=failing) == {0}
    assert submit(failing, "study.toml", "the folder") == {0}
    journals = {path.name: len(path.read_text().splitlines()) for path in Path("the folder").glob("journal*")}
    assert journals == {f"journal-{shard}-of-4.jsonl": 2 for shard in [1, 2, 3, 4]}
    hullwright("merge", "the folder")


def test_part_of_a_slurm_array_needs_the_number_of_shards(hullwright):
    Path("study.toml").write_text('models = "ell@1"')
    assert submit([3], "study.toml", "out") == {2}
    assert submit([3], "study.toml", "out", "4") == {0}
    assert Path("out/journal-3-of-4.jsonl").exists()
