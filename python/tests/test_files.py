"""Files that a save must leave as they are."""

from pathlib import Path

import pytest
from conftest import ELL

import hullwright as hw


@pytest.mark.parametrize(
    ("export", "source"), [("hulls", "hulls/hull_1.obj"), ("body.urdf", "body_cells/cell_1.obj"), ("body.urdf", "body_cells_visual.obj")]
)
def test_an_export_spares_the_file_that_its_mesh_came_from(export, source):
    hw.approximate(ELL, error="5%").save(export)
    before = Path(source).read_bytes()
    for mesh in source, hw.Mesh.load(source).moved([1, 0, 0]):
        with pytest.raises(ValueError, match="is an input"):
            hw.approximate(mesh, error="50%").save(export)
    assert Path(source).read_bytes() == before


def test_a_page_that_cannot_be_written_leaves_the_earlier_one():
    resource = pytest.importorskip("resource")
    Path("page.html").write_text("earlier")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (300, limits[1]))
    try:
        with pytest.raises(OSError, match="page.html"):
            hw.Page("new " * 100).save("page.html")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("page.html", "earlier")]


def test_neither_a_models_hulls_nor_its_page_replace_its_mesh():
    hw.Mesh.load("ell@1").save("mine.obj")
    before, model = Path("mine.obj").read_text(), hw.Model("mine.obj")
    for result in hw.approximate(model.mesh), hw.decompose(model.mesh), model.view():
        with pytest.raises((FileExistsError, ValueError)):
            result.save("mine.obj")
    assert Path("mine.obj").read_text() == before
