from pathlib import Path

import numpy as np
import pytest
from conftest import ARM, ROOT

import hullwright as hw

BALL = hw.Model.sphere(1)
CUBE = hw.Model.box([1, 1, 1]).mesh
ROBOT = hw.Robot(ARM / "arm.urdf")
STILL = np.tile([0.0, 0, 0, 0, 0, 0, 1], (5, 1))


def spoilt(array, row, value):
    copy = np.array(array, dtype=type(value) if np.isscalar(value) else float)
    copy[row] = value
    return copy


REFUSED = {
    r"poses must have the shape .* not \(5, 6\)": lambda: hw.distance(BALL, BALL, np.ones((5, 6))),
    r"make_poses.* not \(3, 3\)": lambda: hw.intersects(BALL, BALL, np.eye(3)),
    r"not \(\)": lambda: hw.intersects(BALL, BALL, 1.0),
    "poses, row 3: .*NaN": lambda: hw.intersects(BALL, BALL, spoilt(STILL, 3, np.nan)),
    "pose_a, row 1: .*inf": lambda: hw.depth(BALL, BALL, pose_a=spoilt(STILL, 1, np.inf)),
    "end, row 4: the quaternion is zero": lambda: hw.first_contact(BALL, BALL, STILL, spoilt(STILL, 4, 0.0)),
    "row 1: the matrix is not rigid": lambda: hw.contacts(BALL, BALL, [np.eye(4), np.diag([2, 2, 2, 1])]),
    "pose_a has 2 rows, but the other arguments have 5": lambda: hw.distance(BALL, BALL, STILL, pose_a=STILL[:2]),
    "poses must be an array of numbers": lambda: hw.distance(BALL, BALL, [[0] * 7, [0] * 6]),
    "distance must be a number from 0 up": lambda: hw.within(BALL, BALL, distance=np.nan),
    "threads must be from 1": lambda: hw.distance(BALL, BALL, threads=0),
    "budget must be a whole number from 0 up": lambda: hw.depth(BALL, BALL, budget=-1),
    "points, row 1": lambda: hw.contains(BALL, [[0, 0, 0], [0, None, 0]]),
    "directions, row 1: a direction cannot be zero": lambda: hw.cast_ray(BALL, [0, 0, 3], [[0, 0, 1], [0, 0, 0]]),
    r"vertices must have the shape \(n, 3\)": lambda: hw.Mesh(CUBE.vertices.T, CUBE.faces),
    "vertices, row 2": lambda: hw.Mesh(spoilt(CUBE.vertices, 2, np.nan), CUBE.faces),
    "faces must have the shape": lambda: hw.Mesh(CUBE.vertices, CUBE.faces.ravel()),
    "faces, row 4: 8 is not a whole number from 0 to 7": lambda: hw.Mesh(CUBE.vertices, spoilt(CUBE.faces, 4, 8)),
    "faces, row 5: -1": lambda: hw.Mesh(CUBE.vertices, spoilt(CUBE.faces, 5, -1)),
    "faces, row 6: 0.5": lambda: hw.Mesh(CUBE.vertices, spoilt(CUBE.faces, 6, 0.5)),
    "faces, row 1: 9": lambda: hw.Mesh(CUBE.vertices, [[0, 1, 2, 3], [0, 1, 9]]),
    "it has no faces": lambda: hw.Mesh(CUBE.vertices, []),
    "scale must be a positive number": lambda: hw.Mesh.load("cup", scale=-1),
    "not the extension of a mesh format": lambda: hw.Mesh.from_bytes(b"", "iges"),
    "a size must be a number from 0": lambda: hw.Model.sphere(-1),
    "Did you mean 'median'": lambda: hw.Model(CUBE, split="medain"),
    "Did you mean 'swift-bfs'": lambda: hw.decompose(CUBE, "swift-bsf"),
    "seed must be a whole number": lambda: hw.decompose(CUBE, seed=-1),
    "the order of heuristic, row 1: 12": lambda: hw.decompose(CUBE, [0, 12]),
    "must be a list of face numbers, but is None": lambda: hw.decompose(CUBE, lambda mesh, rng: None),
    "there are 2 labels, but the mesh has 12 faces": lambda: hw.Decomposition(CUBE, [0, 1]),
    "the most hulls must be from 1": lambda: hw.approximate(CUBE, max_hulls=0),
    "error: it must be a length": lambda: hw.approximate(CUBE, error="small"),
    "hull 1: vertices, row 0": lambda: hw.certify(CUBE, [CUBE, [[np.nan] * 3]]),
    "density must be a number above 0": lambda: hw.solid_cells(CUBE).to_mjcf(density=0),
    "are for .xml and .urdf": lambda: hw.solid_cells(CUBE).save("cells.obj", mass=1),
    "the mesh is wide open": lambda: hw.Bsp(ROOT / "tests/cases/sheet.obj"),
    "the scene has no body 'cup'": lambda: hw.Scene().remove("cup"),
    "there are 5 poses for 0 bodies": lambda: hw.Scene().set_poses(STILL),
    "no frame has been played": lambda: hw.Playback(ARM / "cell.csv").intersecting_pairs(),
    "boxes, row 0": lambda: hw.overlapping_boxes([[[1, 1], [0, 0]]]),
    r"joints must have the shape \(n, 6\) or \(6,\), not \(5,\)": lambda: ROBOT.collides([0] * 5),
    "joints, row 2": lambda: ROBOT.clearance(spoilt(np.zeros((3, 6)), 2, np.nan)),
    "Did you mean 'left_finger'": lambda: ROBOT.attach("left_fingr", "ball", BALL),
    "no pose to show": lambda: ROBOT.view(np.empty((0, 6))),
    "^unknown key 'tolerance'. Did you mean 'tolerances'": lambda: hw.trials(CUBE, tolerance=0),
    "number of trials must be from 1": lambda: hw.trials(CUBE, n=0),
    "scale and weld do not change": lambda: hw.trials(CUBE, scale=2),
    "the name compact is taken": lambda: hw.trials(CUBE, hw.Heuristic([0], name="compact")),
}


@pytest.mark.parametrize("message", REFUSED)
def test_bad_input_is_a_value_error_that_says_where(message):
    with pytest.raises(ValueError, match=message):
        REFUSED[message]()


@pytest.mark.parametrize(
    "read", [hw.Mesh.load, hw.Model, hw.Robot, hw.Playback, hw.load_poses, hw.trials, hw.experiment, ROBOT.load_joints]
)
def test_a_missing_file_is_not_found(read):
    with pytest.raises(FileNotFoundError, match="missing.stl"):
        read(Path("missing.stl"))


def test_a_bad_file_is_refused_by_its_line():
    Path("bad.obj").write_text("v 0 0 0\nv 1 0 zero\n")
    with pytest.raises(ValueError, match="bad.obj: line 2"):
        hw.Mesh.load("bad.obj")


def test_what_is_no_mesh_is_a_type_error():
    with pytest.raises(TypeError, match="has .vertices and .faces, but this is a ndarray"):
        hw.distance(BALL, STILL)


def test_an_answer_cannot_pass_for_a_check():
    with pytest.raises(TypeError, match="test one of its fields: clear"):
        bool(ROBOT.path([0] * 6, [0] * 6))


def test_what_is_made_from_a_mesh_never_replaces_its_file(ell):
    ell.save("ell.obj")
    for made in hw.approximate("ell.obj", max_hulls=2), hw.solid_cells("ell.obj"), hw.decompose("ell.obj"):
        with pytest.raises(ValueError, match="never overwritten"):
            made.save("./ell.obj")
    assert hw.Mesh.load("ell.obj").volume == ell.volume
