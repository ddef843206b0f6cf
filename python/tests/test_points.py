"""Signed distances and fields, against libigl, and NumPy's files."""

import pickle

import igl
import numpy as np
import pytest
from conftest import rows, run

import hullwright as hw

POINTS = np.random.default_rng(1).uniform(-1.2, 1.2, (3000, 3))


def test_signed_distances_are_libigls_and_need_no_hulls():
    mesh = hw.Mesh.load("gear")
    model = hw.Model(mesh)
    found = hw.signed_distance(model, POINTS)
    vertices, faces = np.array(mesh.vertices), np.array(mesh.faces)
    inside = igl.winding_number(vertices, faces, POINTS) > 0.5
    expected = np.sqrt(igl.point_mesh_squared_distance(POINTS, vertices, faces)[0])
    assert found.distance == pytest.approx(np.where(inside, -expected, expected), abs=1e-13)
    assert np.array_equal(hw.contains(model, POINTS, threads=1), inside) and "_core" not in vars(model)
    assert np.array_equal(hw.signed_distance(pickle.loads(pickle.dumps(model)), POINTS, threads=1).distance, found.distance)


@pytest.mark.parametrize("array", [POINTS, POINTS.astype("f4"), np.asfortranarray(POINTS), np.c_[POINTS, POINTS]])
def test_the_command_reads_numpys_files(array):
    np.save("points.npy", array)
    printed = rows("query", "points", "gear", "points.npy")
    assert np.array_equal([row["distance"] for row in printed], hw.signed_distance("gear", array[:, :3]).distance)


def test_numpy_reads_the_commands_field():
    run("field", "torus", "--size", 40, "--band", 0.2, "-o", "field.npy")
    assert np.array_equal(np.load("field.npy"), hw.distance_field("torus", 40, band=0.2, threads=1).values)


def test_a_hausdorff_distance_is_no_less_than_that_of_any_vertex():
    coarse, fine = hw.Mesh.load("torus"), hw.Mesh.load("torus@4")
    found = hw.hausdorff(fine, coarse, one_way=True)
    assert found.upper_bound >= np.abs(hw.signed_distance(coarse, fine.vertices).distance).max() > 0.99 * found.lower_bound
