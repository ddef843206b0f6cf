"""The manual's code, the docstrings, and what a terminal or Jupyter shows."""

import ast
import doctest
import html
import inspect
import re
import shutil
from pathlib import Path

import pytest
from conftest import ARM, ROOT, run, save_poses

import hullwright as hw


@pytest.mark.parametrize(
    "page", ["README.md", "docs/python.md", "docs/assemblies.md", "docs/assets.md", "docs/planning.md", "docs/points.md"]
)
def test_the_manuals_code_gives_what_it_shows(page):
    shutil.copytree(ROOT / "models", "models")
    failed, tried = doctest.testfile(str(ROOT / page), module_relative=False, encoding="utf-8")
    assert tried > 0 and failed == 0


def test_everything_public_has_a_docstring():
    public = {name: getattr(hw, name) for name in hw.__all__ if callable(getattr(hw, name))}
    for name, kind in list(public.items()):
        owners = [it for it in getattr(kind, "__mro__", []) if it.__module__.startswith("hullwright")]
        public |= {
            f"{name}.{key}": getattr(kind, key)
            for it in owners
            for key, value in vars(it).items()
            if key[0] != "_" and hasattr(value, "__get__")
        }
    assert [name for name, value in public.items() if not inspect.getdoc(value)] == []
    # A field's docstring is only in the source, where editors find it.
    for path in Path(hw.__file__).parent.glob("*.py"):
        for kind in (it for it in ast.parse(path.read_text(encoding="utf-8")).body if isinstance(it, ast.ClassDef)):
            assert ast.get_docstring(kind), kind.name
            for field, after in zip(kind.body, [*kind.body[1:], None]):
                if isinstance(field, ast.AnnAssign) and field.target.id[0] != "_":
                    assert isinstance(after, ast.Expr), f"{kind.name}.{field.target.id}"


def test_a_repr_says_what_matters(cube, ell, arm):
    assert repr(cube) == "<Mesh 'box': 12 faces, 8 vertices, 1 x 1 x 1>"
    assert repr(hw.Model.capsule(1, 2)) == "<Model 'capsule': 2 x 2 x 4>"
    assert repr(hw.decompose(cube)) == "<Decomposition of 'box': 12 faces in 1 piece>"
    assert re.fullmatch(r"<Robot 'arm': 6 joints, \d+ links, \d+ pairs tested>", repr(arm))
    assert "\n  distance: 2.0\n" in repr(hw.distance(cube, cube, [3, 0, 0]))
    many = hw.distance(cube, cube, hw.make_poses([[3, 0, 0]] * 1000))
    assert repr(many).startswith("Proximity, 1,000 rows:\n  distance: [2. 2. ... 2. 2.]\n")
    assert repr(many.table()).endswith("1,000 rows in all") and many._repr_html_().count("<tr>") == 13


def shown_page(value):
    return html.unescape(re.search('srcdoc="([^"]*)"', value._repr_html_())[1])


def test_jupyter_shows_the_viewer(ell, arm):
    scene = hw.Scene()
    assert scene._repr_html_() is None
    scene.add("</script>", ell)
    scene.add("ball", hw.Model.sphere(1), [5, 0, 0])
    hulls = hw.approximate(ell, max_hulls=2)
    for value in ell, hw.Model.sphere(1), hw.decompose(ell), hulls, hulls.hulls[0], hw.solid_cells(ell), scene, arm:
        page = shown_page(value)
        assert page == value.view().html and "<canvas" in page
        assert page.count("</script>") == page.count("<script")
    assert "<table" in shown_page(hw.trials(ell, n=2))


def test_pages_are_the_commands(arm):
    arm.view(arm.load_joints(ARM / "path.csv")[:1]).save("own.html")
    Path("row.csv").write_text("\n".join((ARM / "path.csv").read_text().splitlines()[:2]))
    run("view", ARM / "arm.urdf", "--srdf", ARM / "arm.srdf", "--obstacles", ARM / "cell.csv", "--joints", "row.csv", "-o", "theirs.html")
    assert Path("own.html").read_text(encoding="utf-8") == Path("theirs.html").read_text(encoding="utf-8")
    run("view", ARM / "cell.csv", "-o", "theirs.html")
    assert hw.Playback(ARM / "cell.csv").view().html == Path("theirs.html").read_text(encoding="utf-8")
    poses = hw.make_poses([[0, 0, 1], [0, 0, 2]])
    run("view", "spoon", "spoon", "--poses", save_poses(poses), "-o", "theirs.html")
    frames = re.compile(r'"frames":\[.*')
    assert frames.search(hw.view("spoon", "spoon", poses).html)[0] == frames.search(Path("theirs.html").read_text(encoding="utf-8"))[0]
