"""Each kind of body, loaded in the program that it is for."""

import json
import shutil
from pathlib import Path

import mujoco
import numpy as np
import pinocchio
import pybullet
import pytest
import trimesh
from PIL import Image
from pxr import Usd, UsdGeom, UsdPhysics, UsdShade
from pydrake.geometry import Convex, Role, SceneGraph
from pydrake.multibody.parsing import Parser
from pydrake.multibody.plant import MultibodyPlant
from scipy.spatial.transform import Rotation

RED, BLUE = (250, 0, 0), (0, 0, 250)
SIDES = np.array([0.1, 0.2, 0.4])


def crate(folder, image="skin.png"):
    """Writes a box whose texture is red above z = 0 and blue below, with a green floor of a second material."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.array([[RED] * 16] * 8 + [[BLUE] * 16] * 8, dtype=np.uint8)).save(f"{folder}/{image}")
    Path(f"{folder}/crate.mtl").write_text(f"newmtl skin\nKd 0 0 0\nmap_Kd {image}\nnewmtl felt\nKd 0 0.5 0\n")
    box = trimesh.creation.box(SIDES)
    lines = ["mtllib crate.mtl", *(f"v {x} {y} {z}\nvt 0.5 {0.5 + 2 * z}" for x, y, z in box.vertices)]
    for face, normal in zip(box.faces + 1, box.face_normals):
        lines += ["usemtl felt" if normal[2] < -0.5 else "usemtl skin", "f " + " ".join(f"{k}/{k}" for k in face)]
    Path(f"{folder}/crate.obj").write_text("\n".join(lines))
    return f"{folder}/crate.obj"


def assert_red_above(heights, uvs, image):
    """The texture coordinates start at the image's upper left."""
    pixels = np.asarray(image)[..., :3]
    found = pixels[(uvs[:, 1] * len(pixels)).astype(int), (uvs[:, 0] * pixels.shape[1]).astype(int)]
    assert found.astype(float) == pytest.approx(np.where(heights[:, None] > 0, RED, BLUE), abs=12)


def assert_mujoco_shows_a_crate(model, name):
    data, geom = mujoco.MjData(model), model.geom(f"{name}_visual")
    mujoco.mj_kinematics(model, data)
    mesh, texture = model.mesh(geom.dataid[0]), model.tex(model.mat_texid[geom.matid[0], 1])
    faces = slice(mesh.faceadr[0], mesh.faceadr[0] + mesh.facenum[0])
    corners = model.mesh_vert[mesh.vertadr[0] + model.mesh_face[faces].ravel()] @ data.geom(geom.id).xmat.reshape(3, 3).T
    uvs = model.mesh_texcoord[model.mesh_texcoordadr[mesh.id] + model.mesh_facetexcoord[faces].ravel()]
    assert_red_above(corners[:, 2], uvs, texture.data)
    assert np.ptp(corners, axis=0) / np.ptp(corners[:, 0]) == pytest.approx([1, 2, 4], rel=1e-5)


@pytest.mark.parametrize("flags", [[], ["--mesh-files"]], ids=["inline", "files"])
@pytest.mark.parametrize("image", ["skin.png", "my skin.jpg", "skin.tga"])
def test_mujoco_gets_each_material_even_beside_a_robot_with_its_own_settings(hullwright, flags, image):
    for name in "a", "b":
        shutil.move(crate("in", image), f"in/{name}.obj")
        hullwright("approximate", f"in/{name}.obj", "-o", f"out/{name}.xml", "--free", *flags)
    robot = '<compiler assetdir="other"/><default><mesh scale="2 2 2"/><geom contype="0"/><default class="visual"/></default>'
    Path("scene.xml").write_text(f'<mujoco>{robot}<include file="out/a.xml"/><include file="out/b.xml"/></mujoco>')
    model = mujoco.MjModel.from_xml_path(str(Path("scene.xml").resolve()))
    assert_mujoco_shows_a_crate(model, "b")
    assert model.geom("a_visual2").rgba == pytest.approx([0, 0.5, 0, 1]) and model.geom("a_0").contype == 1
    assert sorted(model.geom("a_0").size) == pytest.approx(SIDES / 2, rel=1e-3)


@pytest.mark.parametrize("engine", ["unreal", "godot"])
def test_a_glb_has_y_up_and_named_hulls_and_comes_back_upright(hullwright, engine):
    hullwright("approximate", crate("in", "skin.jpg"), "--engine", engine, "-o", "crate.glb")
    scene = trimesh.load("crate.glb", process=False)
    assert {"unreal": "UCX_crate_00", "godot": "crate_00-convcolonly"}[engine] in scene.graph.nodes
    skin = scene.geometry["crate"]
    assert_red_above(skin.vertices[:, 1], skin.visual.uv * [1, -1] + [0, 1], skin.visual.material.baseColorTexture)
    hullwright("approximate", "crate.glb", "-o", "again.xml")
    assert_mujoco_shows_a_crate(mujoco.MjModel.from_xml_path("again.xml"), "crate")
    hullwright("approximate", "crate.glb", "--up", "z", "-o", "lying.urdf")
    assert trimesh.load("lying_cells/cell_0.obj").extents == pytest.approx(SIDES[[0, 2, 1]], rel=1e-3)


def test_usd_has_colliders_a_mass_and_materials(hullwright):
    hullwright("approximate", crate("in"), "--mass", 2, "--free", "-o", "1 crate@2.usda")
    stage = Usd.Stage.Open("1 crate@2.usda")
    root = stage.GetDefaultPrim()
    assert (UsdGeom.GetStageUpAxis(stage), UsdGeom.GetStageMetersPerUnit(stage)) == ("Z", 1) and root.HasAPI(UsdPhysics.RigidBodyAPI)
    mass, turn = UsdPhysics.MassAPI(root), UsdPhysics.MassAPI(root).GetPrincipalAxesAttr().Get()
    axes = Rotation.from_quat([*turn.imaginary, turn.real]).as_matrix()
    inertia = axes @ np.diag(mass.GetDiagonalInertiaAttr().Get()) @ axes.T
    assert mass.GetMassAttr().Get() == 2 and inertia == pytest.approx(np.diag(sum(SIDES**2) - SIDES**2) / 6, abs=1e-7)
    (hull,) = (prim for prim in stage.Traverse() if prim.HasAPI(UsdPhysics.CollisionAPI))
    assert UsdPhysics.MeshCollisionAPI(hull).GetApproximationAttr().Get() == "convexHull"
    assert np.ptp(UsdGeom.Mesh(hull).GetPointsAttr().Get(), axis=0) == pytest.approx(SIDES, rel=1e-3)
    skin = stage.GetPrimAtPath("/crate/Visuals/crate_visual")
    surface = UsdShade.MaterialBindingAPI(skin).ComputeBoundMaterial()[0].ComputeSurfaceSource()[0]
    file = surface.GetInput("diffuseColor").GetConnectedSource()[0].GetInput("file").Get().resolvedPath
    uvs = np.array(UsdGeom.PrimvarsAPI(skin).GetPrimvar("st").Get()) * [1, -1] + [0, 1]
    assert_red_above(np.array(UsdGeom.Mesh(skin).GetPointsAttr().Get())[:, 2], uvs, Image.open(file))


def test_usd_gets_primitives_where_the_shapes_are(hullwright):
    shapes = [trimesh.creation.box(SIDES), trimesh.creation.capsule(0.4, 0.1), trimesh.creation.cylinder(0.1, 0.5)]
    for at, shape in enumerate(shapes):
        shape.apply_transform(trimesh.transformations.compose_matrix(angles=[np.pi / 2, 0, at * np.pi / 2], translate=[at, 1, 2]))
    trimesh.util.concatenate(shapes).export("shapes.obj")
    hullwright("approximate", "shapes.obj", "--primitives", "--error", 0.01, "-o", "shapes.usda")
    stage = Usd.Stage.Open("shapes.usda")
    found = {prim.GetTypeName(): prim for prim in stage.Traverse() if prim.HasAPI(UsdPhysics.CollisionAPI)}
    for kind, shape in zip(["Cube", "Capsule", "Cylinder"], shapes):
        assert np.array(UsdGeom.Boundable.ComputeExtentFromPlugins(UsdGeom.Boundable(found[kind]), 0)) == pytest.approx(
            np.array(found[kind].GetAttribute("extent").Get())
        )
        box = UsdGeom.Imageable(found[kind]).ComputeWorldBound(0, "guide")
        assert box.ComputeCentroid() == pytest.approx(shape.bounds.mean(0), abs=0.01)
        assert box.GetVolume() == pytest.approx(np.prod(shape.extents), rel=0.05)


@pytest.mark.parametrize("output", [["ell.urdf"], ["ell.sdf", "--free"], ["ell.sdf"], ["ell.xml", "--mesh-files"]], ids=" ".join)
def test_drake_gets_convex_hulls_a_visual_and_the_inertia(hullwright, output):
    found = json.loads(hullwright("approximate", "ell@1", "--scale", 0.1, "--json", "-o", *output))
    plant, graph = MultibodyPlant(0.001), SceneGraph()
    plant.RegisterAsSourceForSceneGraph(graph)
    Parser(plant).AddModels(output[0])
    plant.Finalize()
    body, inspector = plant.GetBodyByName("ell@1_body"), graph.model_inspector()
    hulls = [inspector.GetShape(it) for it in plant.GetCollisionGeometriesForBody(body)]
    # MJCF has no way to mark a mesh as convex.
    assert len(hulls) == found["hulls"] and all(isinstance(hull, Convex) != output[0].endswith("xml") for hull in hulls)
    assert inspector.NumGeometriesWithRole(Role.kIllustration) >= 1
    assert body.default_mass() == pytest.approx(3) and body.default_com() == pytest.approx([1 / 12, 1 / 12, 0.05])
    if output[0].endswith("sdf"):
        assert plant.num_positions() == (7 if "--free" in output else 0)


def test_a_free_textured_body_falls_in_pybullet_and_loads_in_pinocchio(hullwright):
    hullwright("approximate", crate("in"), "--engine", "bullet", "--free", "-o", "crate.urdf")
    client = pybullet.connect(pybullet.DIRECT)
    pybullet.setGravity(0, 0, -9.8, client)
    body = pybullet.loadURDF("crate.urdf", [0, 0, 1], physicsClientId=client)
    view = pybullet.computeViewMatrix([1, 0, 1], [0, 0, 1], [0, 0, 1]), pybullet.computeProjectionMatrixFOV(30, 1, 0.1, 10)
    picture = np.reshape(pybullet.getCameraImage(32, 32, *view, physicsClientId=client)[2], (32, 32, 4))
    assert [picture[row, 16, :3].argmax() for row in (8, 24)] == [0, 2]
    for _ in range(120):
        pybullet.stepSimulation(client)
    assert pybullet.getBasePositionAndOrientation(body, client)[0][2] == pytest.approx(1 - 9.8 / 8, abs=0.1)
    pybullet.disconnect(client)
    assert [model.ngeoms for model in pinocchio.buildModelsFromUrdf("crate.urdf", ".")[1:]] == [1, 2]


def test_a_folder_of_scans_becomes_a_scene_in_which_all_stand_still(hullwright):
    for name in "one", "two", "deep/three":
        crate(f"scans/{name}")
    Path("objects.csv").write_text("name;mass (g);scale\none;250;\ndeep/three/crate.obj;;0,5\n")
    hullwright("approximate", "scans", "--objects", "objects.csv", "--free", "-o", "out/scene.xml")
    model = mujoco.MjModel.from_xml_path("out/scene.xml")
    masses = [model.body(f"{name}_crate_body").mass[0] for name in ("one", "two", "deep_three")]
    assert masses == pytest.approx([0.25, 8, 1])
    assert_mujoco_shows_a_crate(model, "deep_three_crate")
    data = mujoco.MjData(model)
    mujoco.mj_step(model, data, nstep=500)
    assert data.qpos == pytest.approx(model.qpos0, abs=0.002) and {it.geom1 for it in data.contact} == {model.geom("floor").id}


@pytest.mark.parametrize("setting", ['<compiler meshdir="meshes" strippath="true"/>', "", '<option gravity="0 0 0"/>'])
def test_mujoco_loads_the_copy_of_a_urdf_with_its_own_settings(hullwright, setting):
    Path("meshes").mkdir()
    hullwright("convert", "ell@1", "-o", "meshes/ell.obj")
    name = "package://elsewhere/ell.obj" if "meshdir" in setting else "meshes/ell.obj"
    link = f'<link name="a"><collision><geometry><mesh filename="{name}"/></geometry></collision></link>'
    Path("arm.urdf").write_text(f'<robot name="r"><mujoco>{setting}</mujoco>{link}</robot>')
    hullwright("robot", "approximate", "arm.urdf", "-o", "out/arm.urdf")
    assert mujoco.MjModel.from_xml_path("out/arm.urdf").nmesh == 2
