"""Plans, sensor data and spheres."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from conftest import ARM, ROOT, run

import hullwright as hw


def test_a_plan_is_the_commands_on_any_number_of_threads(arm):
    start, goal = arm.load_joints(ARM / "ends.csv")
    files = [ARM / "arm.urdf", "--srdf", ARM / "arm.srdf", "--obstacles", ARM / "cell.csv", "--joints", ARM / "ends.csv"]
    run("robot", "plan", *files, "--seed", 7, "-o", "path.csv")
    plans = [arm.plan(start, goal, seed=7, threads=1), *arm.plan([start, start], goal, seed=7, threads=2)]
    assert all(it.solved and np.array_equal(it.path, arm.load_joints("path.csv")) for it in plans)
    failed = arm.plan(start, goal, budget=0)
    assert (failed.solved, failed.path.shape, "0 moves" in failed.reason) == (False, (0, 6), True)


def test_the_nearest_of_the_pairs_within_a_margin_gives_the_clearance(arm):
    rows = arm.random_joints(50)
    near, least = (arm.pairs_within(rows, 2.0, signed=True), arm.clearance(rows, signed=True))
    assert near.distance.reshape(50, -1).min(axis=1) == pytest.approx(least.distance, abs=1e-9)


def test_a_changed_cell_with_a_cloud_and_voxels_survives_a_pickle(arm):
    other = hw.Robot(ARM / "arm.urdf", ARM / "arm.srdf")
    other.set_base([0, 0.7, 0])
    cell = hw.Robot.cell({"a": arm, "b": other})
    cell.add_obstacle("scan", hw.Model.points(np.random.default_rng(1).uniform(0.5, 1, (100, 3)), 0.01))
    cell.add_obstacle("map", hw.Model.voxels(np.ones((2, 3, 4)), 0.1, [-0.8, 0, 0]))
    cell.remove("bench")
    cell.move("screen", [0, -0.5, 0.5])
    cell.pick_up("b/hand", "cup", cell.neutral_joints)
    rows, loaded = cell.random_joints(50), pickle.loads(pickle.dumps(cell))
    assert loaded.pairs == cell.pairs and np.array_equal(loaded.clearance(rows).distance, cell.clearance(rows).distance)
    assert "<canvas" in cell.view().html


def test_spheres_are_certified():
    found = hw.approximate_spheres("torus", max_spheres=12)
    assert found.centres.shape == (12, 3) and hw.certify_spheres("torus", found.centres, found.radii).uncovered is None
    assert hw.certify_spheres("torus", found.centres, found.radii - 0.01).gap == pytest.approx(0.01, abs=0.002)
    links = hw.approximate_urdf_spheres(ARM / "arm.urdf", "copy.urdf", srdf=ARM / "arm.srdf", max_spheres=60)
    assert sum(len(it.radii) for it in links.values()) == 60
    assert set(hw.Robot("copy.urdf").pairs) <= set(hw.Robot(ARM / "arm.urdf", ARM / "arm.srdf").pairs)


def test_ompl_plans_with_proven_moves():
    files = [ARM / name for name in ("arm.urdf", "arm.srdf", "cell.csv", "ends.csv")]
    done = subprocess.run([sys.executable, ROOT / "python/examples/ompl_moves.py", *files], check=True, capture_output=True, text=True)
    assert "every move is proven: True" in done.stdout
