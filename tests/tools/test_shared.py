"""Other people's models, and an independent checker of pieces. Skipped without ../shared."""

import json
import runpy

import mujoco
import numpy as np
import pytest
from conftest import ROOT
from scipy.spatial import ConvexHull

SHARED = ROOT.parent / "shared"
pytestmark = pytest.mark.skipif(not SHARED.is_dir(), reason="needs ../shared")
# The largest first, so that no core is left with it at the end.
MODELS = sorted(SHARED.glob("models/*.obj"), key=lambda path: -path.stat().st_size)


def unseen_patches(piece, seen):
    """Labels for the patches that are not yet in `seen`, with every other face on its own."""
    labels = np.arange(len(piece))
    order = np.argsort(piece, kind="stable")
    for faces in np.split(order, np.flatnonzero(np.diff(piece[order])) + 1):
        if faces.tobytes() not in seen:
            seen.add(faces.tobytes())
            labels[faces] = faces[0]
    return labels


@pytest.mark.parametrize("model", MODELS, ids=lambda path: path.stem)
def test_every_algorithm_gives_valid_pieces(hullwright, model):
    checker = runpy.run_path(str(SHARED / "tools/check_pieces.py"))
    points, faces = checker["read_obj"](model)
    is_closed = json.loads(hullwright("inspect", model, "--json"))["boundary_edges"] == 0
    seen = set()
    for algorithm in json.loads(hullwright("algorithms", "--json")):
        # The whole search of `fewest`, with its tight bound, takes minutes on the largest models.
        effort = ["--effort", 0.05] if algorithm["name"] == "fewest" and len(faces) > 5000 else []
        hullwright("decompose", model, "-a", algorithm["name"], *effort, "-o", "pieces.csv")
        hullwright("verify", model, "pieces.csv")
        table = np.sort(np.genfromtxt("pieces.csv", int, delimiter=",", names=True), order="face")
        assert table["face"].tolist() == list(range(len(faces)))
        if is_closed:
            # The checker is slow and judges each patch by itself, and the algorithms share many patches.
            patches = unseen_patches(table["piece"], seen)
            assert checker["problems"](points, faces, patches, 1e-6) == [], algorithm["name"]


@pytest.mark.parametrize("name", ["grate1", "grate2", "cup", "spoon", "torus1"])
def test_the_hulls_of_cells_add_up_to_the_solid(hullwright, name):
    model = SHARED / f"models/{name}.obj"
    hullwright("decompose", model, "--solid", "-o", "cells.obj")
    with open("cells.obj") as file:
        cells = file.read().split("\no ")[1:]
    corners = (np.array([line.split()[1:] for line in cell.splitlines() if line.startswith("v ")], float) for cell in cells)
    volume = json.loads(hullwright("inspect", model, "--json"))["volume"]
    assert sum(ConvexHull(points).volume for points in corners) == pytest.approx(volume, rel=1e-6)
    hullwright("decompose", model, "--solid", "-o", "cells.xml")
    assert mujoco.MjModel.from_xml_path("cells.xml").body_mass.sum() == pytest.approx(1000 * volume, rel=1e-4)
