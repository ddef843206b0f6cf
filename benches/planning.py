#!/usr/bin/env python3
"""Times proven moves and plans beside VAMP's recorded figures, and beside OMPL with Pinocchio, on one thread.

FOLDER has `planning/`, with the problems and VAMP's figures, and `peers/planning.py`, which judges paths and is the yardstick
that scales those figures to this machine. It needs the `hullwright` package from a release build, and `pip install pin ompl`.
"""

import argparse
import csv
import importlib
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import mean, median
from typing import Any

import numpy as np
from numpy.typing import NDArray
from program import Row, print_table

import hullwright as hw

# They come without types.
base: Any = importlib.import_module("ompl.base")
geometric: Any = importlib.import_module("ompl.geometric")
Array = NDArray[np.float64]

# OMPL samples a move as VAMP does, and is given this many seconds for a problem.
SAMPLES_A_RADIAN = 32
OMPL_SECONDS = 10.0


def microseconds(run: Callable[[], object], passes: int = 5) -> float:
    def once() -> float:
        start = time.perf_counter()
        run()
        return time.perf_counter() - start

    return 1e6 * min(once() for _ in range(passes))


def enter(robot: hw.Robot, own_links: int, problem: Row) -> None:
    for name in robot.links[own_links:]:
        robot.remove(name)
    for it in problem["obstacles"]:
        robot.add_obstacle(it["name"], hw.Model.box(it["size"]) if it["shape"] == "box" else hw.Model.cylinder(*it["size"]), it["pose"])


def ompl_plan(arm: Any, start: Array, goal: Array) -> None:
    """Plans and shortens with RRT-Connect, in the scene that `arm` has entered."""
    count = len(start)
    space, bounds = base.RealVectorStateSpace(count), base.RealVectorBounds(count)
    for number, (low, high) in enumerate(zip(*arm.limits)):
        bounds.setLow(number, low - 1e-6)
        bounds.setHigh(number, high + 1e-6)
    space.setBounds(bounds)
    setup = geometric.SimpleSetup(space)
    setup.setStateValidityChecker(lambda state: not arm.collides(np.array(state[0:count])))
    setup.getSpaceInformation().setStateValidityCheckingResolution(1 / SAMPLES_A_RADIAN / space.getMaximumExtent())
    setup.setPlanner(geometric.RRTConnect(setup.getSpaceInformation()))
    ends = [space.allocState(), space.allocState()]
    ends[0][0:count], ends[1][0:count] = start.tolist(), goal.tolist()
    setup.setStartAndGoalStates(*ends)
    setup.solve(OMPL_SECONDS)
    if setup.haveExactSolutionPath():
        setup.simplifySolution()


def compare(peer: Any, folder: Path, vamp: Row, judged: int) -> list[object]:
    arm, robot = (peer.Arm(folder), hw.Robot(folder / "robot.urdf", folder / "robot.srdf"))
    own_links, scales = (len(robot.links), [peer.yardstick(folder) / float(vamp["yardstick_us"])])
    moves, paths, theirs, ours, lengths = [], [], [], [], []
    for problem in peer.sample(folder):
        enter(robot, own_links, problem)
        _, starts, ends = arm.workload(problem)
        moves.append(microseconds(partial(robot.path_is_clear, starts, ends, threads=1)) / len(starts))
        paths.append(microseconds(partial(robot.path, starts, ends, threads=1)) / len(starts))
        theirs.append(microseconds(partial(ompl_plan, arm, *ends_of(arm, problem)), passes=1))
    for number, problem in enumerate(peer.problems(folder)):
        enter(robot, own_links, problem)
        plan = partial(robot.plan, *ends_of(arm, problem), threads=1)
        ours.append(microseconds(plan, passes=1))
        if (found := plan()).solved:
            lengths.append(float(np.linalg.norm(np.diff(found.path, axis=0), axis=1).sum()))
            arm.enter(problem)
            if not robot.path(found.path[:-1], found.path[1:]).clear.all() or (number % judged == 0 and arm.hits_along(found.path)):
                raise SystemExit(f"the path for {problem['name']} is refuted")
    scale = mean([*scales, peer.yardstick(folder) / float(vamp["yardstick_us"])])
    ratios = (mean(moves) / (scale * float(vamp["edge_us"])), median(ours) / (scale * float(vamp["plan_us"])))
    figures = [mean(moves), ratios[0], mean(paths), median(ours), ratios[1], median(theirs) / median(ours[::25])]
    return [folder.name, *figures, f"{len(lengths)} of {len(ours)}", mean(lengths) / float(vamp["length"])]


def ends_of(arm: Any, problem: Row) -> list[Array]:
    return [np.array([problem[end][name] for name in arm.names]) for end in ("start", "goal")]


def world_figures(folder: Path) -> list[float]:
    """A move among 100 and among 1,000 small boxes around the robot, moving one of them, and making a cloud of 50,000 points."""
    robot, random = (hw.Robot(folder / "robot.urdf", folder / "robot.srdf"), np.random.default_rng(1))
    box, figures = hw.Model.box([0.03] * 3), []
    starts = robot.random_joints(400)
    starts = starts[~robot.collides(starts)]
    ways = random.normal(size=starts.shape)
    ends = starts + ways / np.linalg.norm(ways, axis=1, keepdims=True)
    places = random.uniform(-1.5, 1.5, (2000, 3))
    for number, place in enumerate(places[np.linalg.norm(places[:, :2], axis=1) > 0.4][:1000], start=1):
        robot.add_obstacle(str(number), box, place)
        if number in (100, 1000):
            figures.append(microseconds(partial(robot.path_is_clear, starts, ends, threads=1)) / len(starts))
    cloud = partial(hw.Model.points, random.uniform(-1, 1, (50_000, 3)), 0.01)
    return [*figures, microseconds(partial(robot.move, "1", [1.0, 1.0, 1.0]), passes=100), microseconds(cloud)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", metavar="FOLDER", type=Path)
    parser.add_argument("--judge-every", type=int, default=1, metavar="N", help="Pinocchio samples one path in so many")
    given = parser.parse_args()
    sys.path.insert(0, str(given.folder / "peers"))
    peer, util, home = (importlib.import_module("planning"), importlib.import_module("ompl.util"), given.folder / "planning")
    util.setLogLevel(util.LogLevel.LOG_ERROR)
    recorded = list(csv.DictReader((home / "vamp.csv").read_text().splitlines()))
    header = ["Robot", "Move, µs", "Times VAMP's", "`path`, µs", "Plan, µs", "Times VAMP's", "Times faster than OMPL", "Solved", "Length"]
    print_table(header, [compare(peer, home / row["robot"], row, given.judge_every) for row in recorded])
    header = ["Robot", "A move among 100 boxes, µs", "Among 1,000", "Moving one", "Making a cloud"]
    print_table(header, [[row["robot"], *world_figures(home / row["robot"])] for row in recorded])


if __name__ == "__main__":
    main()
