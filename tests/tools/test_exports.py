"""Exports, opened by trimesh and MuJoCo."""

import json
from xml.etree import ElementTree

import mujoco
import numpy as np
import pytest
import trimesh
from conftest import ROOT


@pytest.mark.parametrize("model", ["spoon", "bracket"])
@pytest.mark.parametrize("kind", ["", "--hulls", "--solid"])
@pytest.mark.parametrize("file", ["two words.obj", "pieces.glb"])
def test_trimesh_finds_every_piece(hullwright, model, kind, file):
    pieces = json.loads(hullwright("decompose", model, *kind.split(), "-o", file, "--json"))["pieces"]
    parts = trimesh.load(file, process=False).geometry.values()
    assert len(parts) == pieces
    facts = json.loads(hullwright("inspect", model, "--json"))
    if not kind:
        assert sum(part.area for part in parts) == pytest.approx(facts["area"], rel=1e-5)
    if kind == "--solid":
        assert sum(part.volume for part in parts) == pytest.approx(facts["volume"], rel=1e-5)


@pytest.mark.parametrize("model", ["spoon", "cup", "gear", "torus", "bracket"])
def test_mujoco_loads_cells_with_the_solids_mass(hullwright, model):
    volume = json.loads(hullwright("inspect", model, "--json"))["volume"]
    for file in ["body.xml", "body.urdf"]:
        hullwright("decompose", model, "--solid", "-o", file)
        spec = mujoco.MjSpec.from_file(file)
        spec.body(f"{model}_body").add_freejoint()
        assert spec.compile().body_mass.sum() == pytest.approx(1000 * volume, rel=1e-4)


@pytest.mark.parametrize("model", ["bracket", "gear"])
@pytest.mark.parametrize("scale", [1e-3, 0.05, 1e3])
@pytest.mark.parametrize("reach", [0, 1e6])
def test_a_urdf_has_trimeshs_inertia(hullwright, model, scale, reach):
    mesh = trimesh.load(ROOT / f"models/{model}.obj", process=False)
    mesh.apply_transform(trimesh.transformations.rotation_matrix(0.9, (3, 5, 7)))
    shift = reach * np.array([1, -2, 0.5])
    mesh.copy().apply_translation(shift).export("part.obj", digits=17)
    hullwright("decompose", "part.obj", "--solid", "--scale", scale, "-o", "part.urdf")
    origin, mass, inertia = ElementTree.parse("part.urdf").find("link/inertial")
    found = np.array([[float(inertia.get("i" + "".join(sorted(i + j)))) for j in "xyz"] for i in "xyz"])
    # trimesh sums about the origin, so it is asked before the move. Cells too small for a simulator are left out.
    close = 2e-3 if scale == 1e-3 else 1e-5
    assert found / (1000 * scale**5) == pytest.approx(mesh.moment_inertia, abs=close * mesh.moment_inertia.max())
    assert float(mass.get("value")) / (1000 * scale**3) == pytest.approx(mesh.volume, rel=close)
    assert np.array(origin.get("xyz").split(), float) / scale - shift == pytest.approx(mesh.center_mass, abs=close)


@pytest.mark.parametrize("file", ["body.xml", "body.urdf"])
@pytest.mark.parametrize(("scale", "is_too_small"), [(4.1e-4, True), (4.2e-4, False)])
def test_the_warning_of_low_inertia_foretells_mujocos_refusal(hullwright, capfd, file, scale, is_too_small):
    hullwright("decompose", "ell@1", "--solid", "--scale", scale, "-o", file)
    assert ("MuJoCo" in capfd.readouterr().err) == is_too_small
    spec = mujoco.MjSpec.from_file(file)
    spec.body("ell@1_body").add_freejoint()
    if is_too_small:
        with pytest.raises(ValueError, match="inertia"):
            spec.compile()
    else:
        assert spec.compile().body_mass.sum() == pytest.approx(3000 * scale**3, rel=1e-4)


def test_mujoco_loads_a_small_part_without_its_smallest_cells(hullwright):
    cells = json.loads(hullwright("decompose", "cup", "--solid", "--scale", 0.001, "-o", "small.xml", "--json"))
    model = mujoco.MjModel.from_xml_path("small.xml")
    assert model.ngeom - 1 < cells["pieces"]
    assert model.body_mass.sum() == pytest.approx(1000 * cells["volume"], rel=1e-3)


@pytest.mark.parametrize("file", ["ring.xml", "ring.urdf"])
@pytest.mark.parametrize("over_the_hole", [True, False])
def test_a_peg_drops_through_a_ring_only_at_its_hole(hullwright, file, over_the_hole):
    hullwright("decompose", ROOT / "models/torus.obj", "--solid", "-o", file)
    spec = mujoco.MjSpec.from_file(file)
    peg = spec.worldbody.add_body(pos=[0, 0, 1])
    peg.add_freejoint()
    # The hole's radius is 0.65.
    peg.add_geom(type=mujoco.mjtGeom.mjGEOM_CYLINDER, size=[0.55 if over_the_hole else 0.9, 0.4, 0])
    model = spec.compile()
    data = mujoco.MjData(model)
    mujoco.mj_step(model, data, nstep=750)
    assert data.qpos[2] < -5 if over_the_hole else data.qpos[2] > 0.5
