"""Approximate hulls, in MuJoCo, PyBullet and Pinocchio, and against libigl's winding numbers."""

import json
from pathlib import Path
from xml.etree import ElementTree

import igl
import mujoco
import numpy as np
import pinocchio
import pybullet
import pytest
import trimesh
from conftest import ROOT
from scipy.optimize import linprog
from scipy.spatial import ConvexHull

QUICK = ["--effort", 0.1, "--json"]


def load(name):
    return trimesh.load(ROOT / f"models/{name}.obj", process=False)


def test_a_ball_rests_on_the_floor_of_the_cup(hullwright):
    error = json.loads(hullwright("approximate", "cup", "--error", "2%", "-o", "cup.xml", *QUICK))["error"]
    cup, radius = load("cup"), 0.1
    spec = mujoco.MjSpec.from_file("cup.xml")
    ball = spec.worldbody.add_body(pos=[0, 0, cup.bounds[1, 2]])
    ball.add_freejoint()
    ball.add_geom(size=[radius, 0, 0], condim=6, friction=[1, 0.02, 0.02])
    model = spec.compile()
    data = mujoco.MjData(model)
    mujoco.mj_step(model, data, nstep=4000)
    floor = cup.vertices[np.linalg.norm(cup.vertices[:, :2], axis=1) < 1e-9, 2].max()
    assert np.linalg.norm(data.qvel[:3]) < 0.01
    assert data.qpos[2] - radius == pytest.approx(floor + error / 2, abs=error)


@pytest.mark.parametrize("file", ["a&b.xml", "a&b.urdf"])
def test_a_free_body_has_the_solids_own_mass_and_inertia(hullwright, file):
    hullwright("approximate", "torus", "--error", "4%", "--mass", 2, "--free", "--link-name", "<ring>", "-o", file, *QUICK)
    model, torus = mujoco.MjModel.from_xml_path(file), load("torus")
    body = model.body("<ring>")
    assert model.nq == 7 and body.mass[0] == pytest.approx(2)
    assert sorted(body.inertia) == pytest.approx(sorted(2 * torus.principal_inertia_components / torus.volume), rel=1e-6)


def test_an_open_sheet_loads_in_mujoco_as_its_own_look(hullwright):
    Path("sheet.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    hullwright("approximate", "sheet.obj", "--surface", "--free", "-o", "sheet.xml")
    model = mujoco.MjModel.from_xml_path("sheet.xml")
    assert [model.geom(name).contype[0] for name in ["sheet_visual", "sheet_0"]] == [0, 1]


def test_pybullet_loads_a_urdf_with_every_hull(hullwright):
    found = json.loads(hullwright("approximate", "bracket", "--error", "3%", "--density", 2700, "-o", "bracket.urdf", *QUICK))
    client = pybullet.connect(pybullet.DIRECT)
    body = pybullet.loadURDF("bracket.urdf", physicsClientId=client)
    assert len(pybullet.getCollisionShapeData(body, -1, client)) == found["hulls"]
    assert pybullet.getDynamicsInfo(body, -1, client)[0] == pytest.approx(2700 * load("bracket").volume)
    pybullet.disconnect(client)

    hullwright("approximate", "bracket", "--error", "3%", "--mesh-prefix", "package://arm/meshes", "-o", "bracket.urdf", *QUICK)
    paths = [mesh.get("filename") for mesh in ElementTree.parse("bracket.urdf").iter("mesh")]
    assert len(paths) == found["hulls"] + 1 and all(Path(path.removeprefix("package://arm/meshes/")).is_file() for path in paths)
    assert all(path.startswith("package://") for path in paths)


@pytest.mark.parametrize("flags", [["spoon"], ["cup", "--surface"]], ids=" ".join)
def test_hulls_keep_to_the_limits_of_physx(hullwright, flags):
    hullwright("approximate", *flags, "--engine", "physx", "--error", "3%", "-o", "hulls.glb", *QUICK)
    for part in trimesh.load("hulls.glb", process=False).geometry.values():
        planes = ConvexHull(part.vertices).equations
        inner_radius = -linprog([0, 0, 0, -1], np.c_[planes[:, :3], np.ones(len(planes))], -planes[:, 3], bounds=(None, None)).fun
        assert len(planes) <= 64 and np.linalg.norm(part.extents) / 2 < 100 * inner_radius


def test_the_inside_of_a_mesh_with_holes_is_libigls(hullwright):
    torus = load("torus")
    points, faces = np.array(torus.vertices), np.array(torus.faces[np.arange(len(torus.faces)) % 50 > 0])
    trimesh.Trimesh(points, faces).export("open.obj", digits=17)
    found = json.loads(hullwright("approximate", "open.obj", "--error", "2%", "-o", "hulls.glb", *QUICK))
    low, high = torus.bounds
    samples = np.random.default_rng(1).uniform(low, high, (60_000, 3))
    inside, covered = np.abs(igl.winding_number(points, faces, samples)) > 0.5, np.zeros(len(samples), bool)
    for part in trimesh.load("hulls.glb", process=False).geometry.values():
        planes = ConvexHull(part.vertices).equations
        covered |= (samples @ planes[:, :3].T + planes[:, 3] <= 0).all(1)
    assert found["spans_holes"] and covered[inside].all()
    volumes = np.array([inside.mean(), (covered & ~inside).mean()]) * np.prod(high - low)
    assert [found["volume"], found["added_volume"]] == pytest.approx(volumes, abs=0.02 * volumes[0])


@pytest.mark.parametrize("flags", [[], ["--free"]], ids=["fixed", "free"])
def test_pinocchio_loads_a_urdf_with_every_hull(hullwright, flags):
    found = json.loads(hullwright("approximate", "spoon", "--error", "3%", "--mass", 0.05, *flags, "-o", "spoon.urdf", *QUICK))
    model, collision, visual = pinocchio.buildModelsFromUrdf("spoon.urdf", ".")
    assert (collision.ngeoms, visual.ngeoms, model.nq) == (found["hulls"], 1, 7 * len(flags))
    assert sum(inertia.mass for inertia in model.inertias) == pytest.approx(0.05)


def test_a_peg_falls_down_a_bore_that_is_kept_out(hullwright):
    trimesh.creation.annulus(0.0101, 0.04, 0.05, sections=64).export("bush.obj", digits=17)
    hullwright("approximate", "bush.obj", "--keep-out", "cylinder:0.01003,0.06", "-o", "bush.xml")
    spec = mujoco.MjSpec.from_file("bush.xml")
    peg = spec.worldbody.add_body(pos=[0, 0, 0.066])
    peg.add_freejoint()
    peg.add_geom(type=mujoco.mjtGeom.mjGEOM_CYLINDER, size=[0.01, 0.04, 0])
    model = spec.compile()
    data = mujoco.MjData(model)
    mujoco.mj_step(model, data, nstep=150)
    assert data.qpos[2] < -0.1


@pytest.mark.parametrize("file", ["parts.xml", "parts.urdf", "copy.urdf"])
def test_simulators_get_primitives_where_the_shapes_are(hullwright, file):
    shapes = [
        trimesh.creation.box([0.1, 0.2, 0.6]),
        trimesh.creation.cylinder(0.1, 0.5),
        trimesh.creation.capsule(0.4, 0.1),
        trimesh.creation.icosphere(3, 0.2),
    ]
    for at, (shape, angles) in enumerate(zip(shapes, [(0, np.pi / 2, 0), (0, np.pi / 2, 1), (1, 2, 3), (0, 0, 0)])):
        shape.apply_transform(trimesh.transformations.compose_matrix(angles=angles, translate=[at, 0, 0]))
    whole = trimesh.util.concatenate(shapes)
    whole.export("shapes.obj", digits=17)
    if file == "copy.urdf":
        collision = '<collision><origin xyz="0 0 1" rpy="0.5 0 0"/><geometry><mesh filename="shapes.obj"/></geometry></collision>'
        Path("robot.urdf").write_text(f'<robot name="r"><link name="l">{collision}</link></robot>')
        hullwright("robot", "approximate", "robot.urdf", "--primitives", "--error", 0.01, "-o", file)
        whole.apply_transform(trimesh.transformations.compose_matrix(angles=[0.5, 0, 0], translate=[0, 0, 1]))
    else:
        hullwright("approximate", "shapes.obj", "--primitives", "--error", 0.01, "-o", file)
    spec = mujoco.MjSpec.from_file(file)
    spec.compiler.discardvisual = False
    probe = spec.worldbody.add_body(mocap=True)
    probe.add_geom(name="probe", size=[1e-4, 0, 0], contype=0, conaffinity=0)
    model = spec.compile()
    data, solid = mujoco.MjData(model), np.flatnonzero(model.geom_contype)
    assert len(solid) == (4 if file == "parts.xml" else 6) and mujoco.mjtGeom.mjGEOM_MESH not in model.geom_type[solid]
    for vertex, normal in zip(whole.vertices[::7], whole.vertex_normals[::7]):
        for step, is_in in [(0, True), (0.02, False)]:
            data.mocap_pos[0] = vertex + step * normal
            mujoco.mj_kinematics(model, data)
            nearest = min(mujoco.mj_geomDistance(model, data, model.geom("probe").id, geom, 1, None) for geom in solid)
            assert (nearest <= 0) == is_in
    if file.endswith(".urdf"):
        assert pinocchio.buildModelsFromUrdf(file, ".")[1].ngeoms == 6
