"""Bodies from any hulls, and CoACD's interface."""

import pickle
from pathlib import Path

import mujoco
import numpy as np
import pytest
import trimesh
from PIL import Image

import hullwright as hw
from hullwright import coacd

CUBE = trimesh.creation.box(bounds=[[0, 0, 0], [0.1, 0.1, 0.1]])


def test_overlapping_hulls_weigh_what_their_union_does():
    body = hw.Body([CUBE, CUBE.vertices + [0.05, 0, 0]], density=2000)
    assert body.mass == pytest.approx(3, rel=0.01) and body.centre == pytest.approx([0.075, 0.05, 0.05], abs=1e-3)
    assert np.diag(body.inertia) == pytest.approx(np.array([0.02, 0.0325, 0.0325]) / 4, rel=0.02)
    assert hw.Body([CUBE, CUBE.vertices + [0.1, 0, 0]]).mass == pytest.approx(2, rel=1e-12)


def test_mujoco_gets_the_fields_that_were_set():
    body = hw.Body([CUBE], name="die")
    body.mass = 6
    assert body.inertia == pytest.approx(0.01 * np.eye(3))
    body.centre, body.inertia = [0.01, 0.02, 0.03], [0.3, 0.2, 0.2]
    for field, value in ("inertia", [1, 0.1, 0.1]), ("inertia", [[1, 1, 0], [0, 1, 0], [0, 0, 1]]), ("mass", 0), ("centre", [0, np.nan, 0]):
        with pytest.raises(ValueError, match=field):
            setattr(body, field, value)
    found = mujoco.MjModel.from_xml_string(pickle.loads(pickle.dumps(body)).to_mjcf(free=True)).body("die_body")
    assert [*found.mass, *found.ipos, *found.inertia] == pytest.approx([6, 0.01, 0.02, 0.03, 0.3, 0.2, 0.2])


def test_a_mesh_keeps_the_looks_of_its_file_unless_that_has_changed():
    skin = trimesh.visual.TextureVisuals(uv=CUBE.vertices[:, :2], image=Image.new("RGB", (4, 4), "red"))
    trimesh.Trimesh(CUBE.vertices * [1, 3, 1], CUBE.faces, visual=skin).export("post.glb")
    for mesh in hw.Mesh.load("post.glb", scale=2), hw.Mesh.load_parts("post.glb", scale=2)[0]:
        found = hw.approximate(mesh)
        found.save("post.xml")
        model = mujoco.MjModel.from_xml_path("post.xml")
        assert model.ntex == 1 and model.body_ipos[1] == pytest.approx([0.1, -0.1, 0.3])
        assert model.geom_pos[0] == pytest.approx(model.geom_pos[1], abs=1e-4)
    Path("post.glb").unlink()
    with pytest.warns(hw.HullwrightWarning, match="has changed"):
        found.save("post.xml")
    assert mujoco.MjModel.from_xml_path("post.xml").body_ipos[1] == pytest.approx([0.1, -0.1, 0.3])


@pytest.mark.parametrize(("settings", "error"), [({}, 0.05 * 1.35), ({"threshold": 0.2, "real_metric": True}, 0.2)])
def test_coacds_threshold_becomes_a_proven_error(settings, error):
    ring = hw.Mesh.load("torus")
    coacd.set_log_level("error")
    parts = coacd.run_coacd(coacd.Mesh(ring.vertices, ring.faces), mcts_nodes=5, **settings)
    assert all(vertices.dtype == np.float64 and faces.dtype == np.int32 for vertices, faces in parts)
    assert all(trimesh.Trimesh(*part).is_convex for part in parts)
    checked = hw.certify(ring, parts)
    assert checked.uncovered is None and error / 2 < checked.swell <= 1.02 * error
    assert hw.Body(parts, density=1).mass > ring.volume


def test_far_hulls_are_not_saved_as_obj():
    found = hw.approximate(hw.Mesh(CUBE.vertices + 1e6, CUBE.faces))
    for path in "hulls.obj", "hulls":
        with pytest.raises(ValueError, match="too far from the origin"):
            found.save(path)
