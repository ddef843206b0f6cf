"""Plans with one of OMPL's planners, whose every move Hullwright proves. It needs `pip install ompl`."""

# OMPL has no types.
# mypy: allow-subclassing-any

import argparse
import importlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

import hullwright as hw

base: Any = importlib.import_module("ompl.base")
geometric: Any = importlib.import_module("ompl.geometric")
Array = NDArray[np.float64]


class ProvenMoves(base.MotionValidator):
    """Takes the place of OMPL's own check, which samples a move."""

    def __init__(self, information: Any, robot: hw.Robot) -> None:
        super().__init__(information)
        self.robot, self.count = robot, len(robot.joints)

    def checkMotion(self, start: Any, end: Any) -> bool:
        return bool(self.robot.path_is_clear(start[0 : self.count], end[0 : self.count]))


def plan(robot: hw.Robot, start: Array, goal: Array, seconds: float) -> Array | None:
    """Each of the robot's joints must have one value. One with no limits gets a turn each way."""
    count = len(start)
    space, bounds = base.RealVectorStateSpace(count), base.RealVectorBounds(count)
    for number, (low, high) in enumerate(np.nan_to_num(robot.joints.limits, neginf=-2 * np.pi, posinf=2 * np.pi)):
        bounds.setLow(number, low)
        bounds.setHigh(number, high)
    space.setBounds(bounds)
    setup = geometric.SimpleSetup(space)
    information = setup.getSpaceInformation()
    setup.setStateValidityChecker(lambda state: not robot.collides(state[0:count]))
    information.setMotionValidator(ProvenMoves(information, robot))
    setup.setPlanner(geometric.RRTConnect(information))
    ends = [space.allocState(), space.allocState()]
    ends[0][0:count], ends[1][0:count] = start.tolist(), goal.tolist()
    setup.setStartAndGoalStates(*ends)
    setup.solve(seconds)
    if not setup.haveExactSolutionPath():
        return None
    return np.array([state[0:count] for state in setup.getSolutionPath().getStates()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "urdf", "srdf", "obstacles", "ends":
        parser.add_argument(name)
    given = parser.parse_args()
    robot = hw.Robot(given.urdf, given.srdf)
    robot.load_obstacles(given.obstacles)
    start, goal = robot.load_joints(given.ends)
    path = plan(robot, start, goal, seconds=10)
    if path is None:
        raise SystemExit("OMPL found no path")
    print(path, f"every move is proven: {robot.path_is_clear(path[:-1], path[1:]).all()}", sep="\n")


if __name__ == "__main__":
    main()
