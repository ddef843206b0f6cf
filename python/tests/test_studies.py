import json
from pathlib import Path

import numpy as np
import pandas
import pytest
from conftest import run

import hullwright as hw


def shuffled(mesh, rng):
    return rng.permutation(len(mesh.faces))


def assert_holds(table, path):
    theirs = pandas.read_csv(path).drop(columns="seconds", errors="ignore").dropna(axis=1, how="all")
    pandas.testing.assert_frame_equal(pandas.DataFrame(table)[theirs.columns], theirs, check_dtype=False, rtol=1e-13)


def test_tables_are_the_commands(spoon):
    run("trials", "spoon", "-a", "swift-bfs,swift-cresting", "-n", 4, "--seed", 5, "-o", "theirs")
    results = hw.trials(spoon, ["swift-bfs", "swift-cresting"], 4, seed=5)
    for name in "trials", "summary", "comparisons":
        assert_holds(getattr(results, name), f"theirs/{name}.csv")
    assert "swift-cresting" in repr(results) and not results.predictors


def test_an_order_is_followed(spoon):
    # The first face of an order finds all its neighbours free, so it is never left alone.
    for first in np.flatnonzero((spoon.edges().neighbour >= 0).all(axis=1))[:5]:
        pieces = hw.decompose(spoon, hw.Heuristic([first], max_faces=2))
        patch = pieces.patches[pieces.piece[first]]
        assert len(patch) == 2 and set(patch) - {first} < set(spoon.edges().neighbour[first])
    order = np.arange(len(spoon.faces))
    by_seed = [hw.decompose(spoon, order, seed=seed).piece.tolist() for seed in (1, 2)]
    assert by_seed[0] == by_seed[1] != hw.decompose(spoon, order[::-1]).piece.tolist()


def test_own_heuristics_get_the_same_seeds_and_tests(spoon, ell):
    refined = hw.Heuristic(shuffled, name="tidy", growth="depth-first", refine=True)
    results = hw.trials({"ladle": spoon, "ell": ell}, ["swift-bfs", shuffled, refined], 3, control="swift-bfs")
    frame = pandas.DataFrame(results.trials)
    assert frame.groupby(["model", "variant"])["seed"].apply(tuple).nunique() == 1
    assert set(results.comparisons["b"]) == {"shuffled", "tidy"} and len(results.pooled["contender"]) == 3
    for row in frame.query("model == 'ladle' and variant == 'shuffled'").itertuples():
        pieces = hw.decompose(spoon, shuffled, seed=row.seed, threads=1)
        assert len(pieces) == row.pieces and not pieces.faults()


def test_fixed_orders_differ_with_no_p(spoon):
    order = np.argsort(spoon.face_areas, kind="stable")
    results = hw.trials(spoon, {"smallest": order, "largest": order[::-1]}, n=2)
    assert "Yes. " in results.text and "nothing to test" in results.text and "p <" not in results.text


def test_growth_is_a_table():
    results = hw.trials(["box@1", "box@2", "box@3"], n=2, queries="distance", poses=3, repeats=1)
    assert list(results.growth["figure"]) == ["mean_us", "build_ms"]


def test_own_heuristics_are_timed_in_queries(ell):
    results = hw.trials(ell, shuffled, 2, queries="distance", poses=5, repeats=1, partner=ell)
    assert "shuffled" in results.summary["variant"] and (results.trials["mean_us"] > 0).all()


def test_a_folder_resumes_unless_the_heuristic_has_changed(spoon):
    first = hw.trials(spoon, shuffled, 2, output="results")
    more = hw.trials(spoon, shuffled, 3, output="results")
    np.testing.assert_array_equal(more.trials["seconds"][:2], first.trials["seconds"])
    assert_holds(more.summary, "results/summary.csv")
    assert "shuffled" in run("report", "results")
    with pytest.raises(ValueError, match="shuffled has changed"):
        hw.trials(spoon, hw.Heuristic([0, 1, 2], name="shuffled"), 4, output="results")


def test_an_experiment_file_runs_as_in_the_command():
    Path("study.toml").write_text("models = 'spoon'\nalgorithms = 'face-cutoff'\ncutoffs = [4, 8]\ntrials = 2\n")
    run("run", "study.toml", "-o", "theirs")
    assert_holds(hw.experiment("study.toml").trials, "theirs/study.csv")
    assert hw.experiment("study.toml", heuristics=[shuffled]).summary["variant"][-1] == "shuffled"


def test_a_heuristics_own_exception_comes_through(ell):
    with pytest.raises(ZeroDivisionError) as caught:
        hw.trials(ell, lambda mesh, rng: 1 / 0, 5)
    assert caught.traceback[-1].name == "<lambda>"


def test_a_key_with_no_effect_is_warned_of(ell):
    with pytest.warns(hw.HullwrightWarning, match="^cutoffs has no effect"):
        hw.trials(ell, "swift-bfs", 2, cutoffs=np.array([4, 8]))


def test_settings_that_do_nothing_get_a_warning(ell):
    with pytest.warns(hw.HullwrightWarning, match="effort has no effect on 'compact'"):
        hw.decompose(ell, effort=50)
    with pytest.warns(hw.HullwrightWarning, match="refine is for the built-in"):
        results = hw.trials(ell, {"first": [0], "second": hw.Heuristic([1])}, n=2, refine=True)
    assert list(results.summary["variant"]) == ["first", "second"]


def test_a_faulty_key_is_named_with_no_file_or_line(ell):
    with pytest.raises(ValueError, match="^poses: it takes a whole number from 0 up$"):
        hw.trials(ell, poses=-1)
    with pytest.raises(ValueError, match="^within: it must be a number from 0 up$"):
        hw.trials(ell, within=np.nan)
    with pytest.raises(FileNotFoundError, match="^models: missing.obj"):
        hw.trials(Path("missing.obj"))


def test_keys_make_the_same_study_as_a_file():
    Path("trials.toml").write_text("models = ['gear']\ntrials = 2\nscale = { gear = 2 }\ntolerances = [0, 1e-3]\nrefine = false\n")
    run("run", "trials.toml", "-o", "theirs")
    hw.trials("gear", n=2, output="ours", scale={"gear": np.int64(2)}, tolerances=(0, 1e-3), refine=np.False_)
    ours, theirs = (json.loads(Path(folder, "manifest.json").read_text()) for folder in ("ours", "theirs"))
    assert ours["fingerprint"] == theirs["fingerprint"]
