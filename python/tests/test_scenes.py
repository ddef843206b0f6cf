import copy
import pickle
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas
import pytest
from conftest import ARM, assert_same, random_poses, rows, run

import hullwright as hw

SETUP = [ARM / "arm.urdf", "--srdf", ARM / "arm.srdf", "--obstacles", ARM / "cell.csv"]
LINKS = {"link_a": "link_a", "link_b": "link_b"}


def test_a_scene_finds_what_all_pairs_would(ell):
    scene, poses = hw.Scene(), random_poses(12, reach=3)
    for number in range(12):
        scene.add(f"body {number}", ell)
    scene.set_poses(poses)
    gaps = {(f"body {i}", f"body {j}"): hw.distance(ell, ell, poses[j], pose_a=poses[i]).distance for i, j in combinations(range(12), 2)}
    assert scene.intersecting_pairs() == [pair for pair, gap in gaps.items() if gap == 0] != []
    near = scene.pairs_within(0.5)
    assert dict(zip(zip(near.a, near.b), near.distance)) == pytest.approx({pair: gap for pair, gap in gaps.items() if gap <= 0.5})
    assert scene.nearest_bodies().distance == pytest.approx(
        [min(gap for pair, gap in gaps.items() if name in pair) for name in scene.names]
    )


def test_bodies_come_and_go_and_are_ignored(cube):
    scene = hw.Scene()
    for name, x, group in ("a", 0, "fixed"), ("b", 0.75, "fixed"), ("c", 1.5, None):
        scene.add(name, cube, [x, 0, 0], group=group)
    fits = scene.fits()
    assert (fits.depth.tolist(), fits.overlap_volume.tolist()) == (pytest.approx([0.25] * 2), pytest.approx([0.25] * 2))
    scene.ignore_groups("fixed", "fixed")
    assert scene.intersecting_pairs() == [("b", "c")]
    scene.ignore("c", "b")
    assert scene.intersecting_pairs() == []
    scene.remove("b")
    scene.add("d", cube, [5, 0, 0])
    assert (scene.names, scene.poses[:, 0].tolist(), "b" in scene) == (["a", "c", "d"], [0, 1.5, 5], False)
    meeting = scene.first_contacts([2, 0, 0], "d")
    assert ({*meeting.a, *meeting.b}, meeting.time.tolist()) == ({"c", "d"}, pytest.approx([2.5 / 3]))
    assert scene.cast_ray([9, 0, 0], [[-1, 0, 0], [1, 0, 0]]).body.tolist() == ["d", None]
    nearest = scene.closest_point([1.5, 0, 2])
    assert (nearest.body, nearest.distance) == ("c", 1.5)


def test_a_scene_file_plays_as_in_the_command():
    Path("fall.csv").write_text('frame,body,model,tz\n0,floor,"box:4,4,1",0\n0,ball,sphere:0.5,3\n1,ball,,1.5\n2,ball,,0\n')
    playback = hw.Playback("fall.csv")
    frames = {frame: (playback.intersecting_pairs(), playback.pairs_within(1), playback.first_contacts()) for frame in playback}
    assert [(frame, *pair) for frame, it in frames.items() for pair in it[0]] == [tuple(row.values()) for row in rows("scene", "fall.csv")]
    assert [near.distance.tolist() for _, near, _ in frames.values()] == [[], [0.5], [0]]
    assert frames[2][2].time == pytest.approx([1 / 3])
    ignoring = hw.Playback("fall.csv", ignore=[("ball", "floor")])
    assert not any(ignoring.intersecting_pairs() for _ in ignoring)


@pytest.mark.parametrize("dimensions", [2, 3])
def test_boxes_overlap_as_by_brute_force(dimensions):
    low = np.random.default_rng(1).random((300, dimensions))
    high = low + 0.1
    expected = np.argwhere(np.triu(((low[:, None] <= high) & (high[:, None] >= low)).all(axis=2), 1))
    np.testing.assert_array_equal(hw.overlapping_boxes(np.stack([low, high], axis=1)), expected)


@pytest.mark.parametrize("threads", [None, 1])
def test_a_robots_answers_are_the_commands(arm, threads):
    joints = np.vstack([arm.load_joints(ARM / "path.csv"), arm.random_joints(12), [[0, 1.2, 1.3, 0.6, 0, 0.03]]])
    assert ((arm.joints.limits[:, 0] <= joints) & (joints <= arm.joints.limits[:, 1])).all()
    np.savetxt("joints.csv", joints, delimiter=",", header=",".join(arm.joints.name), comments="", fmt="%.17g")

    def printed(*words):
        return rows("robot", *words, *SETUP, "--joints", "joints.csv")

    colliding = [row for row in printed("collide", "--all") if row["collides"]]
    assert_same(arm.collisions(joints, threads=threads), colliding, row="row", **LINKS)
    assert set(np.flatnonzero(arm.collides(joints, threads=threads))) == {row["row"] for row in colliding}
    columns = {"point_a": "ax ay az", "point_b": "bx by bz", "gradient": " ".join("d_" + arm.joints.name)} | LINKS
    assert_same(
        arm.clearance(joints, signed=True, threads=threads), printed("clearance", "--signed", "--gradient"), distance="clearance", **columns
    )
    moves = arm.path(joints[:-1], joints[1:], margin=0.01, threads=threads)
    assert_same(moves, printed("path", "--margin", 0.01), verdict="verdict", fraction="fraction", distance="clearance", **LINKS)
    np.testing.assert_array_equal(moves.clear, moves.verdict == "clear")


def test_a_robots_links_and_pairs_are_the_commands(arm):
    printed = rows("robot", "inspect", *SETUP, "--joints", ARM / "path.csv")["links"]
    assert arm.links == [link["name"] for link in printed]
    found = arm.link_poses(arm.load_joints(ARM / "path.csv"))
    np.testing.assert_allclose(found[0], hw.pose_matrices([link["pose"] for link in printed]), atol=1e-15)
    assert hw.Robot(ARM / "arm.urdf").sample_srdf(20, seed=2) == run("robot", "pairs", ARM / "arm.urdf", "-n", 20, "--seed", 2)


def test_held_parts_obstacles_and_the_base_are_where_they_are_put():
    robot, joints = hw.Robot(ARM / "arm.urdf"), [0.3, 0.4, 1.3, 1.2, 0, 0.03]
    robot.set_base([0, 0, 1])
    robot.attach("left_finger", "ball", hw.Model.sphere(0.01), [0, 0, 0.1])
    robot.add_obstacle("floor", hw.Model.box([9, 9, 1]), [0, 0, -0.5])
    robot.test_only([("ball", "floor")])
    centre = robot.link_poses(joints)[robot.links.index("left_finger")] @ [0, 0, 0.1, 1]
    assert centre[2] > 1 and robot.clearance(joints).distance == pytest.approx(centre[2] - 0.01)
    robot.ignore("floor", "ball")
    assert robot.pairs == []


def test_a_copy_of_a_robot_has_its_own_obstacles(arm, cube):
    links, other = arm.links, copy.copy(arm)
    other.add_obstacle("crate", cube)
    assert (arm.links, other.links) == (links, [*links, "crate"])


def test_named_columns_are_taken_by_name(arm, ell):
    joints, poses = arm.random_joints(3), random_poses(3, reach=9)
    frame = pandas.DataFrame(joints, columns=arm.joints.name).iloc[:, ::-1]
    np.testing.assert_array_equal(arm.clearance(frame).distance, arm.clearance(joints).distance)
    assert arm.clearance(frame.iloc[0]).distance == arm.clearance(dict(frame.iloc[0])).distance == arm.clearance(joints[0]).distance
    with pytest.raises(ValueError, match=f"no column is named '{frame.columns[0]}'"):
        arm.collides(frame.iloc[:, 1:])
    named = pandas.DataFrame(poses, columns="tx ty tz qx qy qz qw".split()).iloc[:, ::-1]
    for given in named, pandas.DataFrame(poses):
        np.testing.assert_array_equal(hw.distance(ell, ell, given).distance, hw.distance(ell, ell, poses).distance)


def test_an_assembly_is_read_reported_and_drawn_out():
    path = Path(__file__).parents[2] / "models" / "bearing.step"
    scene = pickle.loads(pickle.dumps(hw.Scene.load_parts(path, scale=1000)))
    fits = scene.fits()
    assert (fits.b[:2].tolist(), fits.relation[2:].tolist()) == (["pin", "pin (2)"], ["touching"] * 2)
    assert fits.thickness == pytest.approx([0.05, 0.05, 0, 0], abs=0.011)
    assert abs(fits.place[:2, 0]) == pytest.approx([22, 22], abs=3.1)
    assert "2 pairs of parts overlap" in scene.view_overlaps().html

    plate, shaft, pin, *_ = hw.Mesh.load_parts(path, scale=1000, deflection=0.004)
    assert plate.deflection == pytest.approx(0.004)
    assert [hw.first_contact(plate, part, [0, 0, 0], [0, 0, 50], touch=0.01).hits for part in (shaft, pin)] == [False, True]
