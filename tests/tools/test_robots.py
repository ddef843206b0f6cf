"""Real robots beside Pinocchio, and their motions in the viewer."""

import json
import subprocess
import sys
from pathlib import Path

import mujoco
import numpy as np
import pytest
from conftest import ROOT
from playwright.sync_api import expect
from test_viewer import NAME, ONE_WIDTH, canvas, covered, cut_off, extent, settle

sys.path.append(str(ROOT / "benches"))
from robots import HOME, ROBOTS, Peer, pin

ARM = ROOT / "models/arm"
LONG_NAMES = ["left_gripper_inner_finger_pad_with_its_force_sensor_link", "conveyor_guard_rail_on_the_far_side"]
URDFS = sorted(HOME.rglob("*.urdf"))


@pytest.mark.parametrize("urdf", URDFS, ids=[urdf.stem for urdf in URDFS])
def test_links_and_shapes_are_where_pinocchio_puts_them(hullwright, urdf):
    try:
        peer = Peer(urdf, 1)
    except ValueError:
        with pytest.raises(subprocess.CalledProcessError, match="status 1"):
            hullwright("robot", "inspect", urdf)
        return
    robot = json.loads(hullwright("robot", "inspect", urdf, "--joints", peer.write_joints(Path()), "--json"))
    state = pin.GeometryData(peer.shapes)
    pin.framesForwardKinematics(peer.model, peer.data, peer.vectors[0])
    pin.updateGeometryPlacements(peer.model, peer.data, peer.shapes, state)
    for link in robot["links"]:
        frame, pose = peer.model.getFrameId(link["name"], pin.BODY), pin.XYZQUATToSE3(link["pose"])
        assert np.abs(pose.homogeneous - peer.data.oMf[frame].homogeneous).max() < 1e-12, link["name"]
        expected = [state.oMg[k].homogeneous for k, it in enumerate(peer.shapes.geometryObjects) if it.parentFrame == frame]
        found = [(pose * pin.XYZQUATToSE3(shape["pose"])).homogeneous for shape in link["shapes"]]
        np.testing.assert_allclose(found, expected, atol=1e-12, err_msg=link["name"])


@pytest.mark.parametrize("name, count", [("panda", 60), ("ur5", 60), ("talos", 6), ("romeo", 10)])
def test_verdicts_and_clearances_are_pinocchios(hullwright, name, count):
    urdf, srdf = (HOME / path for path in ROBOTS[name])
    peer = Peer(urdf, count)
    flags = [urdf, "--pairs", peer.choose_pairs(srdf, Path()), "--joints", peer.write_joints(Path()), "--surface", "--json"]
    collide, clearance = (json.loads(hullwright("robot", command, *flags)) for command in ("collide", "clearance"))
    assert [row["collides"] for row in collide] == [peer.collides(q) for q in peer.vectors]
    assert [row["clearance"] for row in clearance] == pytest.approx([peer.clearance(q) for q in peer.vectors], abs=2e-5)


def test_joints_of_several_values_move_as_pinocchios(hullwright):
    """Pinocchio gives the places, the gradient by central differences, and the turn of each quaternion along a path."""
    ball = '<collision><origin xyz="0.3 0.1 0.2"/><geometry><sphere radius="0.1"/></geometry></collision>'
    kinds = {"drive": "planar", "fly": "floating", "swivel": "spherical"}
    parts = ['<link name="l0"/><link name="l1"/><link name="l2"/>', f'<link name="l3">{ball}</link>']
    model, origin = pin.Model(), pin.SE3(pin.rpy.rpyToMatrix(0.3, -0.2, 0.5), np.array([0.1, 0.2, 0.3]))
    for k, (name, joint) in enumerate(zip(kinds, [pin.JointModelPlanar(), pin.JointModelFreeFlyer(), pin.JointModelSpherical()])):
        model.addJoint(k, joint, origin, name)
        place = '<origin xyz="0.1 0.2 0.3" rpy="0.3 -0.2 0.5"/><axis xyz="0 0 1"/>'
        parts.append(f'<joint name="{name}" type="{kinds[name]}"><parent link="l{k}"/><child link="l{k + 1}"/>{place}</joint>')
    Path("r.urdf").write_text(f'<robot name="r">{"".join(parts)}</robot>')
    Path("wall.csv").write_text("body,model,tx\nwall,box:20 40 40,11\n")
    names, data, quaternions = json.loads(hullwright("robot", "inspect", "r.urdf", "--json"))["columns"], model.createData(), [6, 10]

    def clearance(row):
        pin.forwardKinematics(model, data, pin.normalize(model, np.r_[row[:2], np.cos(row[2]), np.sin(row[2]), row[3:]]))
        return 0.9 - data.oMi[3].act(np.array([0.3, 0.1, 0.2]))[0]

    def between(start, end, share):
        row = start + share * (end - start)
        for at in quaternions:
            row[at : at + 4] = (
                pin.Quaternion(start[at : at + 4]).normalized().slerp(share, pin.Quaternion(end[at : at + 4]).normalized()).coeffs()
            )
        return row

    rows = np.array([row for row in np.random.default_rng(1).uniform(-1, 1, (200, 14)) if 0.01 < clearance(row) < 0.5])
    np.savetxt("q.csv", rows, delimiter=",", header=",".join(names), comments="", fmt="%.17g")
    flags = ["r.urdf", "--obstacles", "wall.csv", "--joints", "q.csv", "--json"]
    for row, found in zip(rows, json.loads(hullwright("robot", "clearance", *flags, "--gradient")), strict=True):
        slopes = [(clearance(row + step) - clearance(row - step)) / 2e-6 for step in 1e-6 * np.eye(14)]
        assert [found["clearance"], *(found[f"d_{name}"] for name in names)] == pytest.approx([clearance(row), *slopes], abs=1e-7)
    moves = json.loads(hullwright("robot", "path", *flags))
    assert {move["verdict"] for move in moves} == {"clear", "breached"}
    for start, end, move in zip(rows[:-1], rows[1:], moves, strict=True):
        last = move["fraction"] or 1
        assert min(clearance(between(start, end, share)) for share in np.linspace(0, last - 1e-5, 200)) > 0
        assert move["verdict"] == "clear" or clearance(between(start, end, last)) == pytest.approx(0, abs=1e-6)


def test_a_sampled_srdf_frees_most_of_tiagos_poses(hullwright):
    """Its hand stays open, as its fingers hit each other in most random poses."""
    urdf = HOME / "tiago_description/robots/tiago.urdf"
    hullwright("robot", "pairs", urdf, "--samples", 300, "-o", "tiago.srdf")
    peer = Peer(urdf, 50)
    locks = [f"--lock={name}" for name in peer.rows[0] if name.startswith("hand_")]
    rows = hullwright("robot", "collide", urdf, "--srdf", "tiago.srdf", "--joints", peer.write_joints(Path()), *locks, "--json")
    assert 25 < sum(not row["collides"] for row in json.loads(rows)) < 50


def test_mujoco_and_pinocchio_load_a_copy_with_hulls(hullwright):
    fingers = json.loads(hullwright("robot", "approximate", ARM / "arm.urdf", "--error", "3%", "-o", "out/arm.urdf", "--json"))
    hulls, model = sum(mesh["hulls"] for mesh in fingers), mujoco.MjModel.from_xml_path("out/arm.urdf")
    shapes = pin.buildGeomFromUrdf(pin.buildModelFromUrdf("out/arm.urdf"), "out/arm.urdf", pin.COLLISION, package_dirs=["out"])
    primitives = 8
    assert (model.njnt, model.nmesh, model.ngeom, shapes.ngeoms) == (7, hulls, hulls + primitives, hulls + primitives)
    assert hulls > len(fingers) == 2


def test_a_robot_plays_with_its_closest_pair_and_a_plot(hullwright, visit):
    flags = [ARM / "arm.urdf", "--srdf", ARM / "arm.srdf", "--obstacles", ARM / "cell.csv", "--joints", ARM / "path.csv"]
    first = json.loads(hullwright("robot", "clearance", *flags, "--json"))[0]
    hullwright("view", *flags, "-o", "arm.html")
    page = visit("arm.html")
    before = canvas(page)
    expect(page.locator("#gap")).to_have_text(f"Row 0: clearance {first['clearance']:.4g}, between {first['link_a']} and {first['link_b']}")
    assert page.locator(".panel circle").count() == 2
    # Just before half way, a finger is in the screen.
    page.click("#plot svg", position={"x": 0.485 * page.locator("#plot svg").bounding_box()["width"], "y": 20})
    expect(page.locator("#gap")).to_contain_text("and screen collide")
    assert (canvas(page) != before).any()
    hits, cursor = (page.locator(name).bounding_box() for name in ("#hits", "#cursor"))
    assert hits["x"] < cursor["x"] < hits["x"] + hits["width"] < 0.7 * page.viewport_size["width"]


def write_slide(heights: np.ndarray) -> list[str]:
    """A ball that slides over another, with these clearances. Returns the flags that show it."""
    ball = '<collision><geometry><sphere radius="1"/></geometry></collision>'
    Path("slide.urdf").write_text(
        f'<robot name="slide"><link name="base"/><link name="{LONG_NAMES[0]}">{ball}</link>'
        f'<joint name="lift" type="prismatic"><parent link="base"/><child link="{LONG_NAMES[0]}"/><origin xyz="0 0 2"/>'
        '<axis xyz="0 0 1"/><limit lower="-9" upper="9" effort="1" velocity="1"/></joint></robot>'
    )
    Path("cell.csv").write_text(f"body,model\n{LONG_NAMES[1]},sphere:1\n")
    Path("path.csv").write_text("lift\n" + "".join(f"{height}\n" for height in heights))
    return ["slide.urdf", "--obstacles", "cell.csv", "--joints", "path.csv"]


def test_one_row_in_5000_can_be_reached_and_both_links_are_named(hullwright, visit):
    heights = 2 + np.sin(np.arange(5000) / 300)
    heights[3217] = 0.125
    hullwright("view", *write_slide(heights), "-o", "slide.html")
    page = visit("slide.html")
    least = f"Row 3217: clearance 0.125, between {LONG_NAMES[0]} and {LONG_NAMES[1]}"
    page.get_by_text("Go to least").click()
    expect(page.locator("#gap")).to_have_text(least)
    assert not cut_off(page)
    page.click("#next")
    expect(page.locator("#gap")).to_contain_text("Row 3218:")
    plot = page.locator("#plot svg").bounding_box()
    page.mouse.click(round(plot["x"] + plot["width"] * 3217.5 / 5000), plot["y"] + 10)
    expect(page.locator("#gap")).to_have_text(least)


@ONE_WIDTH
def test_rows_are_told_from_the_frames_between_them_and_each_collision_is_a_jump_away(hullwright, visit):
    hullwright("view", *write_slide(np.array([1, -0.5, 1, 1, -0.5])), "-o", "slide.html")
    page = visit("slide.html")
    settle(page)
    expect(page.locator("figcaption")).to_contain_text("5 rows (ticks) and samples between them")
    assert page.get_attribute("#rows", "d").count("M") == 5
    # There are 50 frames to a row, and the balls meet two thirds of the way down.
    for words in ["Between rows 0 and 1, at 68.0%", "Between rows 3 and 4, at 68.0%", "Between rows 0 and 1, at 68.0%"]:
        page.keyboard.press("l")
        expect(page.locator("#gap")).to_have_text(f"{words}: {LONG_NAMES[0]} and {LONG_NAMES[1]} collide")
    page.fill("#frame", "100")
    expect(page.locator("#gap")).to_contain_text("Row 2: clearance 1,")


@ONE_WIDTH
def test_a_scene_plays_with_bodies_that_join_late(hullwright, visit):
    Path("balls.csv").write_text(f"frame,body,model,tz\n1,a,sphere:1,0\n2,{NAME},sphere:1,5\n3,c,sphere:1,-3\n4,c,,-1\n")
    hullwright("view", "balls.csv", "-o", "balls.html")
    page, heights = visit("balls.html"), []
    for words in ["no pair is tested", f"clearance 3, between a and {NAME}", "clearance 1, between a and c", "a and c collide"]:
        heights.append(np.ptp(extent(covered(canvas(page)))[:, 1]))
        expect(page.locator("#gap")).to_have_text(f"Frame {len(heights)}: {words}")
        page.keyboard.press(".")
    # Each is a ball's diameter, and then so much of the line that they lie on.
    assert (np.array(heights) - heights[0]) / (heights[1] - heights[0]) == pytest.approx([0, 1, 8 / 5, 6 / 5], abs=0.04)
