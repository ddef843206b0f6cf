"""A mesh that may have lost faces is an error, unless damage is allowed."""

import pytest

import hullwright as hw

CUT = b"v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 2 3 4\n" + bytes(8)
URDF = '<robot name="r"><link name="a"><collision><geometry><mesh filename="cut.obj"/></geometry></collision></link></robot>'


@pytest.mark.parametrize(
    "load",
    [
        lambda folder, **options: hw.Mesh.load(folder / "cut.obj", **options),
        lambda folder, **options: hw.Mesh.load_parts(folder / "cut.obj", **options),
        lambda folder, **options: hw.Mesh.from_bytes(CUT, "obj", **options),
        lambda folder, **options: hw.Robot(folder / "r.urdf", **options),
        lambda folder, **options: hw.approximate_urdf(folder / "r.urdf", folder / "copy.urdf", max_hulls=1, error=1.0, **options),
    ],
)
def test_damage_is_an_error_unless_it_is_allowed(tmp_path, load):
    (tmp_path / "cut.obj").write_bytes(CUT)
    (tmp_path / "r.urdf").write_text(URDF)
    with pytest.raises(ValueError, match="zero bytes.*allow_damage=True"):
        load(tmp_path)
    with pytest.warns(UserWarning, match="zero bytes"):
        load(tmp_path, allow_damage=True)
