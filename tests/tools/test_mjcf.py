"""MJCF robots and their copies, against MuJoCo itself."""

import importlib.metadata
import json
import subprocess
from pathlib import Path

import mujoco
import numpy as np
import pytest
import trimesh
from conftest import BINARY
from PIL import Image
from scipy.spatial.transform import Rotation

ENDINGS = {0: ["_tx", "_ty", "_tz", "_qw", "_qx", "_qy", "_qz"], 1: ["_qw", "_qx", "_qy", "_qz"], 2: [""], 3: [""]}
KEPT = ["body_mass", "body_inertia", "body_ipos", "body_pos", "jnt_range", "actuator_gear", "actuator_trnid", "tex_data", "key_qpos"]


def published(package, folder):
    root = Path(str(importlib.metadata.distribution(package).locate_file(folder)))
    return sorted(root.rglob("*.xml"))


PUBLISHED = [
    *published("robosuite", "robosuite/models/assets/robots"),
    *published("robosuite", "robosuite/models/assets/grippers"),
    *published("gymnasium-robotics", "gymnasium_robotics/envs/assets"),
]

ARM = """<mujoco model="arm">
  <compiler eulerseq="zYx" meshdir="parts" texturedir="images"/>
  <default>
    <joint damping="1" range="-80 80"/>
    <mesh scale="0.1 0.1 0.1"/>
    <default class="limb">
      <geom type="capsule" size="0.03 0.1" friction="0.7" euler="0 20 0"/>
      <default class="shell"><geom type="mesh" condim="4"/></default>
    </default>
    <default class="look"><geom type="mesh" contype="0" conaffinity="0" group="2" material="wood"/></default>
  </default>
  <asset>
    <mesh file="ell.stl"/>
    <mesh name="turned" file="ell.stl" refpos="1 1 0" refquat="1 0 1 0" scale="0.05 -0.1 0.07"/>
    <mesh name="tip" vertex="0 0 0  1 0 0  0 1 0  0 0 1"/>
    <texture name="wood" type="2d" file="wood.png"/>
    <material name="wood" texture="wood"/>
  </asset>
  <worldbody>
    <geom name="floor" type="plane" size="1 1 1" pos="0 0 -0.2"/>
    <body name="base" childclass="limb" axisangle="1 1 0 30">
      <geom name="foot" class="shell" mesh="ell" mass="2"/>
      <body name="upper" pos="0 0 0.3" euler="10 20 30">
        <joint name="pan" pos="0 0.05 0" ref="20"/>
        <joint name="lift" type="slide" axis="1 0 1" range="-0.2 0.2" ref="0.05"/>
        <joint name="roll" axis="1 0 0" pos="0.02 0 0"/>
        <geom fromto="0 0 0 0.2 0.1 0"/>
        <geom name="pad" type="box" size="0.04 0.05 0.06" contype="2" conaffinity="2" quat="1 1 0 0"/>
        <frame pos="0.2 0 0" xyaxes="0 1 0 -1 0 1">
          <include file="sub/hand.xml"/>
        </frame>
      </body>
    </body>
    <body name="ball" pos="0.3 0 0.2" zaxis="0 1 1">
      <freejoint name="loose"/><geom type="ellipsoid" size="0.1 0.06 0.08" conaffinity="3"/>
    </body>
    <body name="target" mocap="true" pos="0 0.2 0.2"><geom type="cylinder" size="0.05 0.1"/></body>
  </worldbody>
  <contact><exclude body1="base" body2="upper"/><pair name="grip" geom1="palm" geom2="pad"/></contact>
  <actuator><motor joint="pan" gear="3"/></actuator>
  <sensor><framepos objtype="geom" objname="palm"/><contact geom1="foot" geom2="floor"/></sensor>
</mujoco>"""
HAND = """<mujocoinclude>
  <body name="hand">
    <joint name="wrist" type="ball" range="0 90" pos="0 0 0.05"/>
    <geom name="palm" class="shell" mesh="turned" density="700"/>
    <geom class="look" mesh="ell" pos="0 0 0.1"/>
    <body pos="0.1 0 0"><joint limited="false"/><geom type="mesh" mesh="tip"/></body>
  </body>
</mujocoinclude>"""


@pytest.fixture
def arm(hullwright):
    for name, text in ("arm.xml", ARM), ("sub/hand.xml", HAND), ("images/none", ""), ("parts/none", ""):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    hullwright("convert", "ell@1", "-o", "parts/ell.stl")
    Image.new("RGB", (4, 4), "brown").save("images/wood.png")
    return Path("arm.xml")


def write_rows(model, rows):
    names = [(model.joint(at).name or f"joint_{at}") + end for at in range(model.njnt) for end in ENDINGS[model.jnt_type[at]]]
    np.savetxt("q.csv", rows, delimiter=",", header=",".join(names), comments="")
    return ["--joints", "q.csv"] if names else []


def random_rows(model, count):
    rows = model.qpos0 + np.random.default_rng(1).uniform(-0.6, 0.6, (count, model.nq)) * [
        np.random.default_rng(2).uniform(0.2, 1, model.nq)
    ]
    for row in rows:
        mujoco.mj_normalizeQuat(model, row)
    return rows


def at(model, qpos):
    data = mujoco.MjData(model)
    data.qpos = qpos
    mujoco.mj_kinematics(model, data)
    mujoco.mj_collision(model, data)
    return data


def assert_same_poses(hullwright, path, model):
    moved = random_rows(model, 1)
    for qpos, flags in (model.qpos0, []), (moved[0], write_rows(model, moved)):
        links, data = json.loads(hullwright("robot", "inspect", path, "--json", "-q", *flags))["links"], at(model, qpos)
        for number, link in enumerate(links[: model.nbody]):
            assert link["name"] == (model.body(number).name or f"body_{number}")
            assert link["pose"][:3] == pytest.approx(data.xpos[number], abs=1e-6)
            assert Rotation.from_quat(link["pose"][3:]).as_matrix().ravel() == pytest.approx(data.xmat[number], abs=1e-6)


def touching_bodies(model, data, deeper_than=0.0):
    return {frozenset(model.geom_bodyid[it.geom]) for it in data.contact if it.dist < -deeper_than}


def assert_faithful_copy(hullwright, path, model, *flags):
    covered = json.loads(hullwright("robot", "approximate", path, "-o", "out/copy.xml", "--json", "-q", *flags))
    copy = mujoco.MjModel.from_xml_path("out/copy.xml")
    for field in KEPT:
        assert np.allclose(getattr(copy, field), getattr(model, field), rtol=1e-6, atol=1e-12), field
    readings = []
    for one in model, copy:
        data = mujoco.MjData(one)
        one.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_CONSTRAINT
        mujoco.mj_forward(one, data)
        one.opt.disableflags ^= mujoco.mjtDisableBit.mjDSBL_CONSTRAINT
        readings.append(data.sensordata)
    assert readings[1] == pytest.approx(readings[0], abs=1e-6)
    colliding = copy.geom_dataid[(copy.geom_type == mujoco.mjtGeom.mjGEOM_MESH) & (copy.geom_contype + copy.geom_conaffinity > 0)]
    assert all(copy.mesh(mesh).name.startswith("hull_") for mesh in colliding)
    return copy, max([it["error"] for it in covered], default=0)


@pytest.mark.parametrize("path", PUBLISHED, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_published_models_have_mujocos_poses_and_faithful_copies(hullwright, path):
    try:
        model = mujoco.MjModel.from_xml_path(str(path))
    except ValueError:
        # This is a part of a model, or one that MuJoCo refuses. It may be refused here too, but only with a message.
        assert subprocess.run([BINARY, "robot", "inspect", path], capture_output=True, check=False).returncode in (0, 1)
        return
    assert_same_poses(hullwright, path, model)
    copy, error = assert_faithful_copy(hullwright, path, model, "--error", "4%", "--fewest")
    before = touching_bodies(model, at(model, model.qpos0))
    assert touching_bodies(copy, at(copy, copy.qpos0), 2 * error + 1e-6) <= before


def test_every_kind_of_frame_and_joint_has_mujocos_pose(hullwright, arm):
    assert_same_poses(hullwright, arm, mujoco.MjModel.from_xml_path(str(arm)))


def test_the_same_bodies_collide_as_in_mujoco(hullwright, arm):
    # MuJoCo collides a mesh as its convex hull.
    trimesh.load("parts/ell.stl").convex_hull.export("parts/ell.stl")
    model = mujoco.MjModel.from_xml_path(str(arm))
    rows = random_rows(model, 300)
    ours = [set() for _ in rows]
    for hit in json.loads(hullwright("robot", "collide", arm, "--all", "--json", "-q", *write_rows(model, rows))):
        names = [(hit[side] or "").split("/")[0] for side in ("link_a", "link_b")]
        bodies = [0 if name == "floor" else 4 if name == "body_4" else model.body(name).id for name in names if name]
        ours[hit["row"]] |= {frozenset(bodies)} if bodies else set()
    theirs = [touching_bodies(model, at(model, row)) for row in rows]
    # The ellipsoid's polyhedron may touch where the ellipsoid itself just misses.
    assert all(a >= b for a, b in zip(ours, theirs)) and sum(a != b for a, b in zip(ours, theirs)) <= 3
    assert len(set().union(*theirs)) >= 7


@pytest.mark.parametrize("flags", [[], ["--primitives"]], ids=["hulls", "primitives"])
def test_a_copy_keeps_its_settings_and_its_references_and_collides_as_the_meshes_do(hullwright, arm, flags):
    model = mujoco.MjModel.from_xml_path(str(arm))
    copy, error = assert_faithful_copy(hullwright, arm, model, *flags)
    hull = copy.geom("palm_hull_0")
    assert (hull.condim[0], hull.friction[0], copy.geom("palm").contype[0]) == (4, 0.7, 0)
    assert copy.npair == sum(copy.geom(it).name.startswith("palm_hull") for it in range(copy.ngeom)) > 1 and copy.pair("grip")
    joints = write_rows(model, random_rows(model, 100))
    exact, near = (json.loads(hullwright("robot", "clearance", path, "--json", "-q", *joints)) for path in (arm, "out/copy.xml"))
    assert all(-1e-9 <= a["clearance"] - b["clearance"] <= 2 * error for a, b in zip(exact, near))
    assert sum(row["clearance"] > 0 for row in exact) > 5


def test_visual_meshes_can_take_the_place_of_the_colliders(hullwright, arm):
    copy, _ = assert_faithful_copy(hullwright, arm, mujoco.MjModel.from_xml_path(str(arm)), "--from-visual")
    in_hand = [copy.geom(it) for it in range(copy.ngeom) if copy.geom_bodyid[it] == copy.body("hand").id and copy.geom_contype[it]]
    assert [(it.name, it.condim[0]) for it in in_hand] == [("hand_hull_0", 4), ("hand_hull_1", 4)] and copy.npair == 2
    assert sum(trimesh.Trimesh(points(copy, it)).convex_hull.volume for it in in_hand) == pytest.approx(3e-3, rel=0.4)


def test_markers_pads_and_drag_stay_as_they_were(hullwright):
    trimesh.creation.box([0.1, 0.1, 0.1]).export("block.stl")
    shown = '<geom type="mesh" mesh="block" contype="0" conaffinity="0" group="2"/>'
    Path("swimmer.xml").write_text(
        f"""<mujoco><option density="1000"/><default><geom fluidshape="ellipsoid"/></default>
        <asset><mesh name="block" file="block.stl"/></asset><worldbody><body mocap="true">{shown}</body>
        <body><freejoint/>{shown}<geom size="0.01"/><geom name="pad" size="0.02" friction="2"/></body></worldbody></mujoco>"""
    )
    model = mujoco.MjModel.from_xml_path("swimmer.xml")
    copy, _ = assert_faithful_copy(hullwright, "swimmer.xml", model, "--from-visual")
    assert at(copy, copy.qpos0).ncon == 0 and copy.geom("pad").contype[0] == 1
    ends = [mujoco.MjData(one) for one in (model, copy)]
    for one, data in zip((model, copy), ends):
        data.qvel[0] = 3
        mujoco.mj_step(one, data, 100)
    assert ends[1].qpos == pytest.approx(ends[0].qpos)


def test_spheres_stand_for_every_collider_and_miss_no_contact(hullwright, arm):
    model = mujoco.MjModel.from_xml_path(str(arm))
    copy, _ = assert_faithful_copy(hullwright, arm, model, "--max-spheres", "80")
    colliding = (copy.geom_contype + copy.geom_conaffinity > 0) & (copy.geom_bodyid > 0)
    assert set(copy.geom_type[colliding]) == {int(mujoco.mjtGeom.mjGEOM_SPHERE)}
    on_floor = [[{it for it in touching_bodies(one, at(one, row)) if 0 in it} for one in (model, copy)] for row in random_rows(model, 100)]
    assert all(exact <= swollen for exact, swollen in on_floor) and any(exact for exact, _ in on_floor)


def points(model, geom):
    mesh = model.mesh(geom.dataid[0])
    return model.mesh_vert[mesh.vertadr[0] :][: mesh.vertnum[0]]
