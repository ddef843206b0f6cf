"""Convex solids for a simulator: a few approximate hulls, or exact cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._base import DEFAULTS, FilePath, Floats, Stored, counted, warn
from ._bodies import Body, Engine, HullsLike, UpAxis, hull_points
from ._display import Page, Viewable
from ._mesh import Hull, Mesh, MeshLike, Source, wrapped
from ._model import ModelLike, core_of


class ConvexSolids(Viewable):
    """Convex solids that stand for a mesh."""

    _file: Path | None = None
    _source: Source | None = None
    _engine: Engine | None = None

    def __init__(
        self, core: _native.Solids, name: str, file: Path | None, source: Source | None = None, engine: Engine | None = None
    ) -> None:
        self._core, self._name, self._file, self._source, self._engine = core, name, file, source, engine

    @cached_property
    def mesh(self) -> Mesh:
        """The mesh that they stand for."""
        return wrapped(self._core.mesh(), self._name, self._file, self._source)

    @cached_property
    def hulls(self) -> list[Hull]:
        """The solids, the largest first."""
        return [Hull(*fields) for fields in self._core.cells()]

    @property
    def error(self) -> float:
        """A proven bound on how far these solids are from the mesh's solid, in the mesh's unit."""
        return self._core.error()

    def to_mjcf(
        self,
        *,
        density: float = DEFAULTS["density"],
        mass: float | None = None,
        free: bool = False,
        link_name: str | None = None,
        up: UpAxis | None = None,
    ) -> str:
        """A whole model for `mujoco.MjModel.from_xml_string`. The arguments are those of `Body` and its `to_mjcf`."""
        return Body(self, density=density, mass=mass).to_mjcf(free=free, link_name=link_name, up=up)

    def save(
        self,
        path: FilePath,
        *,
        density: float = DEFAULTS["density"],
        mass: float | None = None,
        free: bool = False,
        link_name: str | None = None,
        mesh_prefix: str = "",
        mesh_files: bool = False,
        up: UpAxis | None = None,
    ) -> None:
        """Writes a body as MJCF (.xml), .urdf, .sdf or .usda, or the bare solids as .obj, .glb or .svg.

        A path with no extension is a folder, for an OBJ file of each. Hulls for Unreal or Godot make a .glb a whole body.
        The other arguments are for a body, and are those of `Body` and its `save`.
        """
        ending = Path(path).suffix.lower()
        if _native.holds_a_body(path, self._engine):
            Body(self, density=density, mass=mass).save(
                path, free=free, link_name=link_name, mesh_prefix=mesh_prefix, mesh_files=mesh_files, up=up
            )
        elif density != DEFAULTS["density"] or mass is not None or free or link_name is not None or mesh_prefix or mesh_files or up:
            raise ValueError(f"{path}: density, mass, free and the like are for .xml and .urdf, or another format that holds a body")
        elif ending:
            self._core.save_parts(path, self._file)
        else:
            self._core.save_folder(path, self._file)

    def view(self) -> Page:
        """A page that shows the solids in 3D."""
        return Page(self._core.view(self._name))

    def _shown_faces(self) -> int:
        return self.mesh._shown_faces()

    def __len__(self) -> int:
        return len(self.hulls)


class Cells(ConvexSolids):
    """Convex cells that fill a solid and do not overlap. `solid_cells` makes them."""

    def __repr__(self) -> str:
        return f"<Cells of {self._name!r}: {counted(len(self), 'cell')}, error {self.error:.3g}>"


@dataclass(eq=False)
class Primitive(Stored):
    """A shape that a simulator has natively, which stands for a hull."""

    kind: str
    """`"box"`, `"cylinder"`, `"capsule"` or `"sphere"`."""
    sizes: list[float]
    """A box's three sides, a sphere's radius, or else the radius and the length, as `Model` takes them."""
    pose: Floats
    """Its place in the mesh's frame, as a 4 by 4 matrix."""


class Approximation(ConvexSolids):
    """Convex hulls that cover all of a solid, and may overlap. `approximate` makes them."""

    @property
    def error_share(self) -> float:
        """The error as a share of the mesh's diagonal."""
        return self._core.figures()[0]

    @property
    def solid_volume(self) -> float:
        """The solid's own volume. It is 0 for a thin wall."""
        return self._core.figures()[1]

    @property
    def added_volume(self) -> float:
        """The volume that the hulls have outside the solid, from samples."""
        return self._core.figures()[2]

    @property
    def spans_holes(self) -> bool:
        """Whether holes in the mesh were spanned to give it an inside, and so are covered too."""
        return self._core.figures()[3]

    @property
    def keeps_flat(self) -> bool:
        """Whether the hulls are proven to keep the large flat faces, and the planes that the body can rest on."""
        return self._core.figures()[4]

    @cached_property
    def primitives(self) -> list[Primitive | None]:
        """For each hull, the primitive that a simulator gets in its place, or None."""
        return [None if it is None else Primitive(it[0], it[1], np.array(it[2])) for it in self._core.primitives()]

    def to_mesh(self) -> Mesh:
        """The hulls as one mesh of convex shells, whose `Model` has the quickest queries."""
        return wrapped(self._core.to_mesh(), self._name, self._file)

    def __repr__(self) -> str:
        error = f"error {self.error:.3g} ({self.error_share:.2%} of the diagonal)"
        return f"<Approximation of {self._name!r}: {counted(len(self), 'hull')}, {error}>"


def approximate(
    mesh: MeshLike,
    *,
    error: float | str | None = None,
    max_hulls: int | None = None,
    max_vertices: int | None = None,
    engine: Engine | None = None,
    effort: float = DEFAULTS["hull_effort"],
    seed: int = DEFAULTS["seed"],
    surface: bool = False,
    keep_flat: bool = True,
    primitives: bool = False,
    keep_out: Sequence[ModelLike | tuple[ModelLike, ArrayLike]] = (),
    regions: Sequence[tuple[ModelLike, float | str] | tuple[ModelLike, ArrayLike, float | str]] = (),
    threads: int | None = None,
) -> Approximation:
    """Covers a solid with few convex hulls, and proves how far they swell beyond it.

    Args:
        mesh: The mesh, which need not be closed or clean. A wide-open mesh is a thin wall, unless it is `filled`.
        error: How far a hull may be from the solid: a length, or a share of the diagonal such as "2%".
            With no `max_hulls`, the default is "1%".
        max_hulls: The most hulls. Alone, it asks for the least error with this count. With `error`, the count wins.
        max_vertices: The most vertices of each hull, from 8 up. The default is the engine's limit, or else 64.
        engine: A physics engine, whose limits the hulls keep to.
        effort: Scales the work that the search may do.
        seed: The same seed gives the same hulls, on any number of threads.
        surface: Treats the mesh as a thin wall, with no inside.
        keep_flat: Keeps hulls from rising above large flat faces, and from crossing the planes that the body can rest on.
            Without it there may be fewer hulls, and a shallow hollow may be filled.
        primitives: Uses a box, a cylinder, a capsule or a sphere for each hull where one is within the error.
        keep_out: A list of shapes that no hull may enter. Each is a shape, or a tuple of a shape and its pose. With several
            poses, the shape is swept from each to the next.
        regions: A list of places with an error of their own. Each is `(shape, error)` or `(shape, pose, error)`, and stands
            for the shape's convex hull.
        threads: The default is one for each core.
    """
    mesh = Mesh.of(mesh)
    options = _native.HullOptions(
        error=error,
        max_hulls=max_hulls,
        max_vertices=max_vertices,
        engine=engine,
        effort=effort,
        seed=seed,
        surface=surface,
        keep_flat=keep_flat,
        primitives=primitives,
    )
    if not (isinstance(keep_out, list | tuple) and isinstance(regions, list | tuple)):
        raise TypeError("keep_out and regions are lists, such as keep_out=[(peg, pose)] and regions=[(box, pose, 0.001)]")
    keep_outs = [(core_of(it[0]), it[1]) if isinstance(it, tuple) else (core_of(it), np.eye(4)) for it in keep_out]
    zones = [(core_of(it[0]), it[1], it[2]) if len(it) == 3 else (core_of(it[0]), np.eye(4), it[1]) for it in regions]
    core, warnings = _native.Solids.approximate(mesh._core, mesh.name, options, keep_outs, zones, threads)
    warn(warnings)
    return Approximation(core, mesh.name, mesh._file, mesh._source, engine)


def approximate_urdf(
    urdf: FilePath,
    copy: FilePath,
    *,
    package_paths: Sequence[FilePath] = (),
    gltf_up: UpAxis = DEFAULTS["gltf_up"],
    allow_damage: bool = False,
    from_visual: bool = False,
    mesh_prefix: str | None = None,
    error: float | str | None = None,
    max_hulls: int | None = None,
    max_vertices: int | None = None,
    engine: Engine | None = None,
    effort: float = DEFAULTS["hull_effort"],
    seed: int = DEFAULTS["seed"],
    surface: bool = False,
    keep_flat: bool = True,
    primitives: bool = False,
    threads: int | None = None,
) -> list[Approximation]:
    """Writes a `copy` of a URDF or an MJCF file in which hulls stand for each collision mesh, and returns them.

    `package_paths`, `gltf_up`, `allow_damage` and `from_visual` are those of `Robot`. `mesh_prefix` is the URL of a URDF copy's
    folder, such as "package://arm/urdf". The other arguments are those of `approximate`.
    """
    reading = _native.RobotOptions(
        package_paths=package_paths, gltf_up=gltf_up, allow_damage=allow_damage, from_visual=from_visual, mesh_prefix=mesh_prefix
    )
    options = _native.HullOptions(
        error=error,
        max_hulls=max_hulls,
        max_vertices=max_vertices,
        engine=engine,
        effort=effort,
        seed=seed,
        surface=surface,
        keep_flat=keep_flat,
        primitives=primitives,
    )
    covered = _native.approximate_urdf(urdf, copy, reading, options, threads)
    warn(sentence for _, _, warnings in covered for sentence in warnings)
    return [Approximation(core, path.stem, path) for path, core, _ in covered]


def solid_cells(
    mesh: MeshLike,
    *,
    tolerance: float = DEFAULTS["tolerance"],
    splitter: str = DEFAULTS["cell_splitter"],
    seed: int = DEFAULTS["seed"],
    max_cells: int = DEFAULTS["max_cells"],
    threads: int | None = None,
) -> Cells:
    """Cuts a closed mesh into convex cells that fill it. Holes and cavities stay open.

    `tolerance` is the share by which their volume may differ from the solid's, and 0 is exact. The other
    arguments are those of `Bsp`.
    """
    mesh = Mesh.of(mesh)
    core = _native.Solids.cut(mesh._core, tolerance, _native.BspOptions(splitter=splitter, seed=seed, max_cells=max_cells), threads)
    warn(mesh._core.thin_wall_notices(mesh.name))
    return Cells(core, mesh.name, mesh._file, mesh._source)


@dataclass(eq=False)
class Certificate(Stored):
    """Proven bounds on how well some hulls stand for a solid, in the mesh's unit."""

    error: float
    """The greater of `swell` and `gap`."""
    swell: float
    """No point of a hull is farther than this from the solid."""
    gap: float
    """No point of the solid is farther than this from the hulls."""
    uncovered: Floats | None
    """The worst point of the solid that the hulls were found to miss, or None."""


def certify(
    mesh: MeshLike,
    hulls: HullsLike,
    *,
    surface: bool = False,
    threads: int | None = None,
) -> Certificate:
    """Checks any tool's hulls against a solid, or against its `surface` alone.

    Each of `hulls` is a mesh or an array of points. They may also be a file with an object for each, or a
    folder with a file for each.
    """
    points = hull_points(hulls)
    mesh = Mesh.of(mesh)
    error, swell, gap, uncovered = _native.certify_hulls(mesh._core, points, surface, threads)
    if not surface:
        warn(mesh._core.thin_wall_notices(mesh.name))
    return Certificate(error, swell, gap, None if uncovered is None else np.array(uncovered))
