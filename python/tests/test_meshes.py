from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import trimesh
from conftest import ARM, ELL, ROOT, rows, run
from scipy.spatial import ConvexHull

import hullwright as hw

CORNERS = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]
FACES = [[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]]


def test_a_mesh_has_the_figures_that_trimesh_finds():
    theirs = trimesh.creation.annulus(0.5, 1, 2, sections=12)
    mesh = hw.Mesh.of(theirs)
    np.testing.assert_array_equal(mesh.vertices[mesh.faces], theirs.triangles)
    np.testing.assert_allclose(mesh.face_areas, theirs.area_faces)
    np.testing.assert_array_equal(mesh.bounds, theirs.bounds)
    assert (mesh.area, mesh.volume, mesh.diagonal) == pytest.approx((theirs.area, theirs.volume, theirs.scale))
    assert not mesh.defects() and mesh.shells().kind.tolist() == ["material"]
    reflex = (~theirs.face_adjacency_convex).sum()
    assert (mesh.edges().kind == "reflex").sum() == 2 * reflex > 0
    joined = {(face, other) for face, others in enumerate(mesh.edges().neighbour) for other in others if other > face}
    assert joined == set(map(tuple, np.sort(theirs.face_adjacency[theirs.face_adjacency_convex])))


@pytest.mark.parametrize("form", [list, np.float32, np.int16, np.asfortranarray, lambda it: np.repeat(it, 2, axis=1)[:, ::2]])
def test_any_array_serves(form):
    assert hw.Mesh(form(CORNERS), form(FACES)).volume == pytest.approx(1 / 6)


def test_polygons_may_differ_in_size_and_keep_their_numbers():
    pyramid = hw.Mesh(
        [[9, 9, 9], [0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [0, 0, 3]], [[4, 3, 2, 1], [1, 2, 5], [2, 3, 5], [3, 4, 5], [4, 1, 5]]
    )
    assert pyramid.volume == pytest.approx(1)
    assert pyramid.source_faces.tolist() == [0, 0, 1, 2, 3, 4]
    assert pyramid.vertex_map.tolist() == [-1, 0, 1, 2, 3, 4]
    with pytest.raises(ValueError, match="read-only"):
        pyramid.vertices[0] = 1


def test_defects_are_those_of_inspect():
    path = ROOT / "tests/cases/cube_degenerate.obj"
    printed, found = rows("inspect", path), hw.Mesh.load(path).defects()
    assert dict(zip(found.kind, found.count)) == {kind: printed[kind] for kind in printed["examples"]} != {}
    assert found.face.tolist() == [example["face"] for example in printed["examples"].values()]


def test_files_go_out_and_come_back(ell):
    ell.moved([1, 2, 3]).save("ell.stl")
    np.testing.assert_array_equal(hw.Mesh.load("ell.stl", scale=2).bounds, 2 * (ell.bounds + [1, 2, 3]))
    assert hw.Mesh.from_bytes(Path("ell.stl").read_bytes(), "STL").volume == pytest.approx(ell.volume)
    with pytest.warns(hw.HullwrightWarning, match="under 3 corners") as caught:
        hw.Model(ROOT / "tests/files/two_corner_face.obj")
    assert caught[0].filename == __file__


def test_a_convex_hull_is_scipys():
    points = np.random.default_rng(1).normal(size=(200, 3))
    hull, theirs = hw.convex_hull(points), ConvexHull(points)
    np.testing.assert_array_equal(hull.vertices, points[theirs.vertices])
    assert hull.volume == pytest.approx(theirs.volume) == hw.Mesh.of(hull).volume


@pytest.mark.parametrize(
    ("flags", "settings"), [("-a swift-cresting", {}), ("-a face-cutoff --cutoff 5 --refine", {"cutoff": 5, "refine": True})]
)
def test_patches_are_the_commands(spoon, flags, settings):
    pieces = hw.decompose(spoon, flags.split()[1], seed=7, **settings)
    for name, more in ("a.csv", []), ("b.glb", []), ("c.glb", ["--hulls"]):
        run("decompose", "spoon", *flags.split(), "--seed", 7, "-o", name, *more)
        pieces.save(f"own-{name}", hulls=bool(more))
        assert Path(name).read_bytes() == Path(f"own-{name}").read_bytes()
    np.testing.assert_array_equal(hw.Decomposition.load("a.csv", spoon).piece, pieces.piece)
    assert not pieces.faults() and len(pieces) >= spoon.fewest_possible(tight=True) > spoon.fewest_possible()
    for number, (faces, hull) in enumerate(zip(pieces.patches, pieces.hulls, strict=True)):
        assert (pieces.piece[faces] == number).all()
        assert set(map(tuple, hull.vertices)) <= set(map(tuple, spoon.vertices[spoon.faces[faces].ravel()]))


def test_invalid_patches_are_found(ell):
    assert hw.Decomposition(ell, np.zeros(len(ell.faces), int)).faults().rule.tolist() == ["crosses_reflex_edge"]


def test_hulls_are_the_commands_and_mujoco_loads_them():
    # It is imported here so that the other tests run where it has no wheel.
    import mujoco

    mesh = hw.Mesh.load(ELL, scale=0.1)
    found = hw.approximate(mesh, max_hulls=2, seed=3)
    printed = rows("approximate", ELL, "--scale", 0.1, "--max-hulls", 2, "--seed", 3, "--mass", 2, "--free", "-o", "theirs.xml")
    assert (len(found), found.error, found.error_share) == (printed["hulls"], printed["error"], printed["error_share"])
    assert (found.solid_volume, found.added_volume) == (printed["volume"], printed["added_volume"])
    found.save("own.xml", mass=2, free=True)
    assert Path("own.xml").read_text() == Path("theirs.xml").read_text() == found.to_mjcf(mass=2, free=True)
    assert mujoco.MjModel.from_xml_path("own.xml").body_mass[1] == pytest.approx(2)
    assert hw.contains(found.to_mesh(), mesh.vertices).all()

    for name in "hulls", "hulls.obj":
        found.save(name)
        assert hw.certify(mesh, name).uncovered is None
    assert len(hw.Mesh.load_parts("hulls.obj")) == 2
    lacking = hw.certify(mesh, [found.hulls[0].vertices])
    assert lacking.error == lacking.gap > 0.01 and hw.contains(mesh, lacking.uncovered)


def test_a_missed_error_and_a_wrong_unit_are_warned_of(ell):
    with pytest.warns(hw.HullwrightWarning, match="the error reached"):
        found = hw.approximate(hw.Mesh(ell.vertices, ell.faces, scale=100), error="1%", max_hulls=1)
    with pytest.warns(hw.HullwrightWarning, match="metres"):
        found.save("heavy.urdf")


def test_a_robots_meshes_give_way_to_hulls():
    found = hw.approximate_urdf(ARM / "arm.urdf", "copy.urdf", max_hulls=1)
    assert found and all(len(it) == 1 for it in found)
    assert hw.Robot("copy.urdf").links == hw.Robot(ARM / "arm.urdf").links


def test_cells_fill_the_solid(ell):
    cells = hw.solid_cells(SimpleNamespace(vertices=ell.vertices, faces=ell.faces), tolerance=0)
    assert [cell.neighbours for cell in cells.hulls] == [[1], [0]]
    assert sum(ConvexHull(cell.vertices).volume for cell in cells.hulls) == pytest.approx(ell.volume)
    assert cells.error < 1e-12


def test_booleans_have_their_analytic_volumes(cube):
    other = cube.moved([0.5, 0.5, 0])
    assert [make(cube, hw.Bsp(other)).volume for make in (hw.union, hw.intersection, hw.difference)] == pytest.approx([1.75, 0.25, 0.75])
    assert hw.overlap_volume(cube, other) == pytest.approx(0.25)
    assert hw.difference(cube, cube) is None


def test_a_tree_answers_as_a_cube_must(cube):
    tree = hw.Bsp(cube)
    assert (tree.volume, tree.leaves, tree.depth) == (pytest.approx(1), 7, 6)
    assert tree.classify([[0, 0, 0], [0.5, 0, 0], [1, 0, 0]]).tolist() == ["inside", "on_surface", "outside"]
    assert tree.line_of_sight([-2, 0, 0], [[2, 0, 0], [-2, 5, 0]]).tolist() == [False, True]
    ray = tree.cast_ray([[-2.5, 0, 0], [0, 0, 0], [3, 0, 0]], [2, 0, 0])
    assert ray.steps.tolist() == [1, 0.25, np.inf] and ray.is_entering.tolist() == [True, False, False]
    spans = tree.stab([0, 0, 0], [1, 0, 0])
    assert (spans.start[spans.is_solid].tolist(), spans.end[spans.is_solid].tolist()) == ([-0.5], [0.5])
    impact = tree.sweep_box([1, 1, 1], [0, 0, 3], [0, 0, -1])
    assert impact.hits and impact.share == pytest.approx(0.5) and impact.normal.tolist() == [0, 0, 1]
    assert tree.back_to_front([0, 0, 9])[-1][1][:, 2].tolist() == [0.5] * 3
