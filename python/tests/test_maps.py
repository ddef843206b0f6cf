import pickle
from pathlib import Path

import numpy as np
import pytest
from conftest import rows

import hullwright as hw

HEIGHTS = np.add.outer(np.sin(np.arange(9) / 3), np.cos(np.arange(14) / 4))


def test_terrain_is_within_its_error_of_every_sample():
    ground = hw.terrain(HEIGHTS, 0.2, cell=0.5, height_scale=2, base=-9)
    assert 0 < ground.error <= 0.2 and ground.ground_faces < 8 * 13 and not ground.mesh.defects()
    down, across = np.indices(HEIGHTS.shape)[:, 1:-1, 1:-1].reshape(2, -1)
    hits = hw.cast_ray(ground, np.column_stack([across / 2, (8 - down) / 2, np.full(len(down), 9)]), [0, 0, -1])
    assert abs(hits.point[:, 2] - 2 * HEIGHTS[down, across]).max() <= ground.error + 1e-12


def test_a_masked_sample_is_a_hole_and_an_infinite_one_an_error():
    heights = np.zeros((5, 5), np.int16)
    heights[2, 2] = -9999
    ground = hw.terrain(np.ma.masked_equal(heights, -9999), 0)
    assert ground.missing_samples == 1 and hw.cast_ray(ground, [2, 2, 1], [0, 0, -1]).distance == np.inf
    with pytest.raises(ValueError, match="column 2 of row 2"):
        hw.terrain(np.where(heights, np.inf, 0), 0)
    with pytest.raises(ValueError, match=r"heights must have the shape \(rows, columns\)"):
        hw.terrain(heights[0], 0)


def test_terrain_from_a_file_is_the_commands():
    np.savetxt("heights.csv", HEIGHTS, delimiter=",", fmt="%.17g")
    np.testing.assert_array_equal(hw.load_heights("heights.csv"), HEIGHTS)
    printed = rows("terrain", "heights.csv", "--error", 0.1, "--cell", 2, "--base", -5, "-o", "ground.obj")
    ground, theirs = hw.terrain("heights.csv", 0.1, cell=2, base=-5), hw.Mesh.load("ground.obj")
    assert (ground.error, ground.ground_faces) == (printed["error"], printed["ground_triangles"])
    np.testing.assert_array_equal(ground.vertices[ground.faces], theirs.vertices[theirs.faces])


def test_a_maps_regions_and_obstacles_cover_its_pixels():
    classes = np.where(HEIGHTS > 0.8, 7, 3)
    np.savetxt("map.csv", classes, delimiter=",", fmt="%d")
    loaded, painted = hw.ClassMap.load("map.csv"), np.zeros_like(classes)
    for label, row, column, height, width in zip(*loaded.regions().table().values()):
        painted[row : row + height, column : column + width] += int(loaded.names[label])
    np.testing.assert_array_equal(painted, classes)
    assert len(loaded.regions(0.7)) < len(loaded.regions()) < classes.size

    walls = hw.ClassMap(classes == 7, cell=0.5, origin=(10, 0)).obstacles(1, height=2)
    np.testing.assert_array_equal(walls.size, loaded.obstacles("7", height=2).size * [0.5, 0.5, 1])
    down, across = np.indices(classes.shape).reshape(2, -1)
    centres = np.column_stack([10.25 + across / 2, 4.25 - down / 2, np.ones(classes.size)])
    holders = sum(hw.contains(hw.Model.box(size), centres, pose=pose) for size, pose in zip(walls.size, walls.pose))
    np.testing.assert_array_equal(holders, classes.ravel() == 7)


def test_solid_classes_come_in_any_collection():
    classes = hw.ClassMap([[0, 1], [2, 0]])
    assert [len(classes.obstacles(solid)) for solid in ([1, 2], {1, 2}, np.array([1, 2]), True, [])] == [2, 2, 2, 1, 0]
    for bad in None, np.nan, -1:
        with pytest.raises(ValueError, match="solid"):
            classes.obstacles(bad)


def test_a_class_that_is_a_number_goes_by_its_value():
    values = np.array([[-1, 1, 1], [100, 100, 100]])
    np.savetxt("map.csv", values, delimiter=",", fmt="%d")
    loaded, ranked = hw.ClassMap.load("map.csv"), hw.ClassMap([[0, 1, 1], [2, 2, 2]])
    ranked.names = ["-1", "1", "100"]
    for classes in loaded, pickle.loads(pickle.dumps(loaded)), pickle.loads(pickle.dumps(ranked)):
        np.testing.assert_array_equal(classes.labels, values)
        assert set(classes.regions().label) == {-1, 1, 100}
        assert [classes.obstacles(it).size.prod() for it in (-1, 1, 100, "100", [100, 50])] == [1, 2, 3, 3, 3]
        with pytest.raises(ValueError, match="no class named 2"):
            classes.obstacles(2)


def test_a_map_keeps_the_cell_size_of_its_file():
    Path("map.pgm").write_text("P2 3 2 255  1 1 7  1 9 7")
    Path("map.wld").write_text("10 0 0 -30 500 900")
    assert hw.terrain("map.pgm", 0).vertices.max(0).tolist() == [20, 30, 9]
    assert hw.terrain("map.pgm", 0, cell=(2, 3), no_data=7).vertices.max(0).tolist() == [2, 3, 9]
    assert hw.terrain(hw.load_heights("map.pgm"), 0, no_data=7).vertices.max(0).tolist() == [1, 1, 9]
    assert hw.ClassMap.load("map.pgm").obstacles(9).size.tolist() == [[10, 30, 1]]

    Path("map.wld").write_text("0.0003 0 0 -0.0003 7 45")
    with pytest.raises(ValueError, match="degrees"):
        hw.terrain("map.pgm", 0)
    with pytest.raises(ValueError, match="degrees"):
        hw.ClassMap.load("map.pgm").obstacles(9)
    assert hw.ClassMap.load("map.pgm", cell=2).obstacles(9).size.tolist() == [[2, 2, 1]]
