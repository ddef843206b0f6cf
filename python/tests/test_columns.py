"""Named columns go by their names, and masked values are refused."""

import numpy as np
import pandas
import pytest

import hullwright as hw

CUBE, BAR = hw.Model.box([1, 1, 1]), hw.Model.box([4, 0.1, 0.1])
TURNED = {"QW": 0.5**0.5, "Qz": 0.5**0.5, " qy": 0.0, "QX": 0.0, "TZ": 0.0, "ty": 0.0, "Tx (m)": 2.0}
MESH = hw.Mesh.load("box@1")


def forms(row):
    frame = pandas.DataFrame([row, row])
    records = frame.to_records(index=False)
    return [row, [row], frame, frame.iloc[0], [frame.iloc[0]], frame.to_dict("list"), records, records[0]]


def test_poses_are_read_by_name_in_any_case():
    matrix = hw.pose_matrices(TURNED)
    entries = {f"M{i}{j}": matrix[i, j] for j in range(4) for i in range(4)}
    frame = pandas.DataFrame([TURNED])
    tuples = list(frame.set_axis("qw qz qy qx tz ty tx".split(), axis=1).itertuples())
    for poses in *forms(TURNED), *forms(entries), tuples, hw.make_poses(frame, frame):
        np.testing.assert_allclose(hw.distance(CUBE, BAR, poses).distance, 2 - 0.5 - 0.05)


def test_points_are_read_by_name():
    for points in forms({"Z": 0.0, "Y": 0.0, "X": 1.5}):
        assert np.all(hw.contains(BAR, points))
        np.testing.assert_allclose(hw.cast_ray(BAR, [-3, 0, 0], points).distance, 1)
    corners = pandas.DataFrame({"z": [0, 0, 3], "y": [0, 2, 0], "x": [1, 0, 0]})
    np.testing.assert_array_equal(hw.Mesh(corners, [[0, 1, 2]]).bounds[1], [1, 2, 3])


def test_named_columns_are_never_read_by_position():
    for poses in forms(dict(zip("x y z w i j k".split(), TURNED.values()))):
        with pytest.raises(ValueError, match="no column is named 'tx'"):
            hw.intersects(CUBE, BAR, poses)
    with pytest.raises(ValueError, match="two columns are named 'tx'"):
        hw.intersects(CUBE, BAR, TURNED | {"TX": 9})
    with pytest.raises(ValueError, match="no column is named 'x'"):
        hw.contains(CUBE, pandas.DataFrame({"north": [0], "east": [0], "up": [0]}))


@pytest.mark.parametrize(
    ("values", "call"),
    [
        ([[9.0, 0, 0, 0, 0, 0, 1]], lambda it: hw.intersects(CUBE, BAR, it)),
        ([[9.0, 0, 0, 0, 0, 0, 1]], lambda it: hw.intersects(CUBE, BAR, list(it))),
        ([9.0], lambda it: hw.intersects(CUBE, BAR, {name: [value] for name, value in TURNED.items()} | {"ty": it})),
        ([9.0, 0, 0], lambda it: hw.contains(CUBE, it)),
        ([9, 0, 0], lambda it: hw.cast_ray(CUBE, [0, 0, 0], it)),
        ([9.0, 0, 0], hw.make_poses),
        ([[[0.0, 0], [1, 1]]], hw.overlapping_boxes),
        (MESH.vertices, lambda it: hw.Mesh(it, MESH.faces)),
        (MESH.faces, lambda it: hw.Mesh(MESH.vertices, it)),
        ([[0, 1]], hw.ClassMap),
        ([1], lambda it: hw.ClassMap([[0, 1]]).obstacles(it)),
        ([1.0], lambda it: hw.PartitionTree(2, [[0, 1]], it)),
    ],
)
def test_masked_values_are_refused(values, call):
    array = np.ma.array(values, mask=False, copy=True)
    call(array)
    array.mask.flat[0] = True
    with pytest.raises(ValueError, match="masked"):
        call(array)
