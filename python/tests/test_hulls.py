"""Keep-outs, regions and primitives, which the library's own tests check in depth."""

import pickle

import numpy as np
import pytest

import hullwright as hw


def test_a_keep_out_and_a_region_each_open_the_hole_of_a_ring():
    shaft, wide = hw.Model.cylinder(0.62, 2), hw.Model.cylinder(0.7, 2)
    ball = hw.Model.sphere(0.62), hw.make_poses([[0, 0, 2], [0, 0, -2]])
    for limits in [{}, {"keep_out": [shaft]}, {"keep_out": [ball]}, {"regions": [(wide, 0.01)]}, {"regions": [(wide, [0, 0, 0], "0.3%")]}]:
        found = hw.approximate("torus", error="10%", **limits)
        assert hw.intersects(found.to_mesh(), hw.Model.cylinder(0.619, 2)) == (not limits)
    with pytest.raises(ValueError, match="cuts the solid at"):
        hw.approximate("torus", keep_out=[wide])
    with pytest.raises(TypeError, match="are lists"):
        hw.approximate("torus", keep_out=shaft)


def test_primitives_outlast_a_pickle():
    found = hw.approximate(hw.Model.box([1, 2, 3]).mesh.moved([5, 0, 0]), primitives=True)
    for copy in found, pickle.loads(pickle.dumps(found)):
        (box,) = copy.primitives
        assert copy.keeps_flat and box.kind == "box" and 'type="box"' in copy.to_mjcf()
        assert np.abs(box.pose[:3, :3] @ box.sizes) == pytest.approx([1, 2, 3], abs=1e-4)
        assert box.pose[:3, 3] == pytest.approx([5, 0, 0])
