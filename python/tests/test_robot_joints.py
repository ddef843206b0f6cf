"""A robot's named joint values, its joints of several values, and what its pickles keep."""

import collections
import pickle
from pathlib import Path

import numpy as np
import pandas
import pytest

import hullwright as hw

BALL = '<collision><origin xyz="1 0 0"/><geometry><sphere radius="0.1"/></geometry></collision>'


@pytest.fixture
def crane():
    """A ball on a crank on a slide. Its distance from the wall is 2.9 - slide - cos(turn)."""
    Path("crane.urdf").write_text(f"""<robot name="crane"><link name="base"/><link name="cart"/><link name="ball">{BALL}</link>
        <joint name="slide" type="prismatic"><parent link="base"/><child link="cart"/></joint>
        <joint name="Turn-1" type="continuous"><parent link="cart"/><child link="ball"/><axis xyz="0 0 1"/></joint></robot>""")
    Path("crane.srdf").write_text('<robot><virtual_joint name="drive" type="floating" parent_frame="w" child_link="base"/></robot>')
    robot = hw.Robot("crane.urdf", "crane.srdf")
    robot.add_obstacle("wall", hw.Model.box([2, 20, 20]), [4, 0, 0])
    return robot


def test_named_values_are_read_as_a_files_columns(crane):
    frame = pandas.DataFrame({"note": ["a", "b"], "TURN_1 (deg)": [60, 180], "Slide [mm]": [1000, 0]})
    row = collections.namedtuple("row", "turn_1 slide")
    forms = [frame, dict(frame), frame.to_records(), frame.to_dict("records"), [it for _, it in frame.iterrows()]]
    for joints in [*forms, [row(np.pi / 3, 1), row(np.pi, 0)], pandas.DataFrame([[1, np.pi / 3], [0, np.pi]])]:
        np.testing.assert_allclose(crane.clearance(joints).distance, [1.4, 3.9])
    assert crane.clearance(frame.iloc[0]).distance == pytest.approx(1.4)


@pytest.mark.parametrize(
    "joints, words",
    [
        (pandas.DataFrame({"a": [0], "b": [0]}), "no column is named 'slide'"),
        ({"slide": 0, "SLIDE": 1, "turn_1": 0}, "two columns"),
        ([{"slide (mm)": 0, "turn_1": 0}, [0, 0]], "some of its rows"),
        ({"slide": 0, "turn_1": 0, "drive_tx": 1}, "must be freed"),
        ({"slide": np.ma.array([0.0], mask=[True]), "turn_1": [0]}, "masked"),
        (np.ma.array([0.0, 0.0], mask=[True, False]), "masked"),
    ],
)
def test_named_values_that_do_not_fit_are_refused(crane, joints, words):
    with pytest.raises(ValueError, match=words):
        crane.collides(joints)


def test_a_freed_base_and_a_lock_survive_a_pickle(crane):
    crane.attach("ball", "cup", hw.Model.sphere(0.1), [1.5, 0, 0])
    crane.lock("slide", 0.25)
    crane.free_base()
    copy = pickle.loads(pickle.dumps(crane))
    assert list(copy.joints.name) == [*(f"drive_{end}" for end in ["tx", "ty", "tz", "qx", "qy", "qz", "qw"]), "Turn-1"]
    joints = copy.neutral_joints + [0.5, 0, 0, 0, 0, 0, 0, 0]
    assert copy.clearance(joints).distance == pytest.approx(0.65)
    np.testing.assert_allclose(copy.link_poses(joints)[-2:, :3, 3], [[4, 0, 0], [2.25, 0, 0]])


def test_a_robot_that_tests_nothing_gives_no_verdict(crane):
    crane.ignore("ball", "wall")
    for ask in crane.collides, crane.collisions, crane.clearance, lambda joints: crane.path(joints, joints):
        with pytest.raises(ValueError, match="no pair of links is tested"):
            ask([0, 0])


def test_links_that_collide_in_every_row_are_named(arm):
    arm.test_only([("base", "turret")])
    with pytest.warns(hw.HullwrightWarning, match="every row: base with turret"):
        arm.collides(np.zeros((2, 6)))


def test_a_robot_of_the_first_format_gets_the_pairs_that_it_left_out():
    """A mast is fixed to the base, and a hand to the arm that swings it. The hand holds a cup."""
    robot = pickle.loads((Path(__file__).parent / "format-1-mast.pickle").read_bytes())
    assert {("mast", "hand"), ("base", "cup")} <= set(robot.pairs) and ("base", "arm") not in robot.pairs
    assert robot.path([0], [3]).verdict == "breached"
    np.testing.assert_allclose(robot.link_poses([0])[-2:, :3, 3], [[1, 0, 0.5], [0, 0, 5]])


def test_an_angle_that_looks_like_degrees_is_refused_in_queries_and_locks():
    Path("arm.urdf").write_text(f"""<robot name="arm"><link name="base"/><link name="ball">{BALL}</link>
        <joint name="turn" type="revolute"><parent link="base"/><child link="ball"/><limit lower="-2" upper="2"/></joint></robot>""")
    robot = hw.Robot("arm.urdf")
    robot.add_obstacle("far", hw.Model.sphere(1), [9, 0, 0])
    for values in [35], {"turn": [1, 35]}:
        with pytest.raises(ValueError, match="turn is 35, which is past its limits"):
            robot.collides(values)
    assert not robot.collides({"turn (rad)": 35}) and not robot.collides([3])
    with pytest.raises(ValueError, match="locked at 35 radians"):
        robot.lock("turn", [35])
    with pytest.warns(hw.HullwrightWarning, match="turn is locked at 3.000, past its limits"):
        robot.lock("turn", [3])


def test_a_lock_reads_named_values_by_name(crane):
    crane.lock("drive", pandas.Series({f"drive_{it}": value for it, value in zip("qw qx qy qz tz ty tx".split(), [1, 0, 0, 0, 0, 0, 1])}))
    assert crane.clearance([0, 0]).distance == pytest.approx(0.9)
