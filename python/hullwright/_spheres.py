"""Spheres that cover a mesh or a robot, for a planner."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._base import DEFAULTS, FilePath, Floats, Stored, warn
from ._bodies import UpAxis
from ._mesh import Mesh, MeshLike
from ._solids import Certificate


@dataclass(eq=False)
class Spheres(Stored):
    """Spheres that cover all of a solid, the largest first."""

    centres: Floats
    """Their centres, in the shape (n, 3)."""
    radii: Floats
    """Their radii."""
    error: float
    """Proven: no point of a sphere is farther than this from the solid."""
    error_share: float
    """The error as a share of the mesh's diagonal."""

    def __post_init__(self) -> None:
        self.centres, self.radii = np.array(self.centres), np.array(self.radii)


def approximate_spheres(
    mesh: MeshLike,
    *,
    error: float | str | None = None,
    max_spheres: int | None = None,
    seed: int = DEFAULTS["seed"],
    surface: bool = False,
    threads: int | None = None,
) -> Spheres:
    """Covers a solid with few spheres, and proves how far they swell beyond it.

    The arguments are those of `approximate`, but the default error is "5%".
    """
    mesh = Mesh.of(mesh)
    fields, warnings = _native.approximate_spheres(mesh._core, mesh.name, (error, max_spheres, seed, surface), threads)
    warn(warnings)
    return Spheres(*fields)


def approximate_urdf_spheres(
    urdf: FilePath,
    output: FilePath,
    *,
    srdf: FilePath | None = None,
    error: float | str | None = None,
    max_spheres: int | None = None,
    seed: int = DEFAULTS["seed"],
    package_paths: Sequence[FilePath] = (),
    gltf_up: UpAxis = DEFAULTS["gltf_up"],
    allow_damage: bool = False,
    from_visual: bool = False,
    mesh_prefix: str | None = None,
    threads: int | None = None,
) -> dict[str, Spheres]:
    """Covers each link of a URDF or an MJCF file with spheres, and returns them by the link's name.

    The `output` is a copy of the robot, or a .yml file for cuRobo. It also holds the pairs to ignore, which include those
    that the `srdf` disables. `max_spheres` is for all links together. The other arguments are those of `approximate_urdf`.
    """
    reading = _native.RobotOptions(
        package_paths=package_paths, gltf_up=gltf_up, allow_damage=allow_damage, from_visual=from_visual, mesh_prefix=mesh_prefix
    )
    links, warnings = _native.approximate_urdf_spheres((urdf, srdf, output), reading, (error, max_spheres, seed, False), threads)
    warn(warnings)
    return {link: Spheres(*fields) for link, fields in links}


def certify_spheres(mesh: MeshLike, centres: ArrayLike, radii: ArrayLike, *, surface: bool = False) -> Certificate:
    """Checks any tool's spheres against a solid, or against its `surface` alone."""
    error, swell, gap, uncovered = _native.certify_spheres(Mesh.of(mesh)._core, centres, np.ravel(radii).tolist(), surface)
    return Certificate(error, swell, gap, None if uncovered is None else np.array(uncovered))
