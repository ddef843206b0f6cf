"""Meshes, their defects and their hulls."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._base import DEFAULTS, FilePath, Floats, Indices, Stored, Texts, as_array, counted, indices, read_only, warn
from ._display import Listing, Page, Viewable


class HasFaces(Protocol):
    """Any object that can be used as a mesh, such as a `trimesh.Trimesh` or a `Hull`."""

    @property
    def vertices(self) -> Any:
        """Positions, in the shape (n, 3)."""

    @property
    def faces(self) -> Any:
        """For each face, the indices of its corners."""


MeshLike: TypeAlias = HasFaces | FilePath


@dataclass(eq=False, repr=False)
class Defects(Listing):
    """The kinds of defect that a mesh has. It is false for a clean solid."""

    kind: Texts
    """The kind of defect, such as "boundary_edges", "non_manifold_edges", "self_intersecting_faces" or "flipped_faces"."""
    count: Indices
    """How many edges, vertices or faces have the defect."""
    face: Indices
    """One face that has the defect."""
    point: Floats
    """A point where that face has the defect."""


@dataclass(eq=False, repr=False)
class Shells(Listing):
    """A mesh's connected sets of faces."""

    kind: Texts
    """What the shell bounds: "material" or "cavity". A wide-open shell has no inside, and is a "surface"."""
    first_face: Indices
    """The lowest number among the shell's faces."""
    faces: Indices
    """How many faces the shell has."""
    volume: Floats
    """The volume that the shell encloses. It is negative for a cavity, and 0 for a surface."""


@dataclass(eq=False)
class Edges(Stored):
    """The edges of each face, from each corner to the next. Both arrays have the shape (faces, 3)."""

    kind: Texts
    """The kind of each edge: "convex", "flat", "reflex", "boundary", "non_manifold" or "miswound"."""
    neighbour: Indices
    """The face beyond each convex or flat edge. It is -1 for other edges, since no patch grows over them."""


@dataclass(frozen=True)
class Source:
    """The file that a mesh was read from. Its looks are read only when a body is written."""

    path: Path
    """The file's absolute path."""
    scale: float
    """The scale that the mesh was read with."""
    part: int | None
    """The mesh's place among the file's parts, if it is one."""
    size_and_time: tuple[int, int] | None
    """The file's size and its time of change, when it was read."""

    @staticmethod
    def of(path: FilePath, scale: float, part: int | None = None) -> "Source":
        file = Path(path).absolute()
        return Source(file, scale, part, (file.stat().st_size, file.stat().st_mtime_ns) if file.is_file() else None)

    def has_changed(self) -> bool:
        return self != Source.of(self.path, self.scale, self.part)


def polygons(faces: ArrayLike | Sequence[Sequence[int]], vertex_count: int) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    """Returns the corners of all faces in one array, and the number of corners that each face has."""
    _native.refuse_masked("faces", faces)
    try:
        array = np.asarray(faces)
    except ValueError:
        ragged: Any = faces
        sizes = np.array([len(face) for face in ragged], dtype=np.uint32)
        return indices("faces", np.concatenate(ragged), vertex_count, np.repeat(np.arange(len(sizes)), sizes)), sizes
    if array.size and (array.ndim != 2 or array.shape[1] < 3):
        raise ValueError(f"faces must have the shape (n, 3), or more columns for polygons, not {array.shape}")
    return indices("faces", array, vertex_count).ravel(), np.full(len(array), array.shape[-1], dtype=np.uint32)


class Mesh(Viewable):
    """A triangle mesh that never changes. Any triangle soup will do.

    Making one joins equal positions and winds each shell to face outward. Faces keep their numbers,
    but vertices may not: see `vertex_map`.

    Args:
        vertices: Positions, in the shape (n, 3).
        faces: The indices of each face's corners. Polygons are cut into triangles, and may differ in size.
        scale: Multiplies every coordinate.
        weld: Joins vertices at most this far apart, after scaling.
        name: The mesh's name in tables, pages and exports.
    """

    name: str
    """The mesh's name in tables, pages and exports."""
    _core: _native.Mesh
    _file: Path | None = None
    _source: Source | None = None

    def __init__(
        self,
        vertices: ArrayLike,
        faces: ArrayLike | Sequence[Sequence[int]],
        *,
        scale: float = DEFAULTS["scale"],
        weld: float = DEFAULTS["weld"],
        name: str = "mesh",
    ) -> None:
        positions = as_array("vertices", vertices, "x y z")
        if positions.ndim != 2 or positions.shape[1] != 3:
            raise ValueError(f"vertices must have the shape (n, 3), not {positions.shape}")
        options = _native.MeshOptions(scale=scale, weld=weld, allow_damage=False)
        self._core, self.name = _native.Mesh.of_polygons(positions, *polygons(faces, len(positions)), options), name
        warn(self._core.notices(name))

    @staticmethod
    def load(
        path: FilePath,
        *,
        scale: float = DEFAULTS["scale"],
        weld: float = DEFAULTS["weld"],
        allow_damage: bool = False,
        deflection: float | None = None,
    ) -> "Mesh":
        """Reads OBJ, STL, PLY, OFF, glTF, GLB, COLLADA, STEP, 3MF, TRI or POLY. COLLADA, STEP and 3MF come in metres.

        Where no such file exists, "spoon", "cup", "torus", "gear" and "bracket" are built-in models,
        and a name such as "sphere@16" is a generated shape.

        A file that may have lost faces is a `ValueError`. `allow_damage` takes those that are left, with a warning.
        The curved faces of a STEP file are cut to within `deflection`, after scaling. The default is 0.01 mm.
        """
        options = _native.MeshOptions(scale=scale, weld=weld, allow_damage=allow_damage, deflection=deflection)
        return announced(_native.Mesh.load(path, options), Path(path).stem, Source.of(path, scale), path)

    @staticmethod
    def load_parts(
        path: FilePath,
        *,
        scale: float = DEFAULTS["scale"],
        weld: float = DEFAULTS["weld"],
        allow_damage: bool = False,
        deflection: float | None = None,
    ) -> "list[Mesh]":
        """The objects of an OBJ, the nodes of a glTF or the solids of a STEP or 3MF file, with their names and in their places."""
        options = _native.MeshOptions(scale=scale, weld=weld, allow_damage=allow_damage, deflection=deflection)
        return [
            announced(core, name, Source.of(path, scale, part), path)
            for part, (name, core) in enumerate(_native.Mesh.load_parts(path, options))
        ]

    @staticmethod
    def from_bytes(
        data: bytes,
        format: str,
        *,
        scale: float = DEFAULTS["scale"],
        weld: float = DEFAULTS["weld"],
        allow_damage: bool = False,
        deflection: float | None = None,
    ) -> "Mesh":
        """Reads a file's contents. `format` is its extension, such as "stl"."""
        options = _native.MeshOptions(scale=scale, weld=weld, allow_damage=allow_damage, deflection=deflection)
        return announced(_native.Mesh.parse(bytes(data), format.removeprefix("."), options), "mesh")

    @staticmethod
    def of(source: MeshLike) -> "Mesh":
        """The mesh of a path, or of anything with `vertices` and `faces`. Every function that takes a mesh calls this."""
        if isinstance(source, Mesh):
            return source
        if isinstance(source, str | os.PathLike):
            return Mesh.load(source)
        if not (hasattr(source, "vertices") and hasattr(source, "faces")):
            raise TypeError(f"a mesh is a path, or has .vertices and .faces, but this is a {type(source).__name__}")
        return Mesh(source.vertices, source.faces)

    @cached_property
    def vertices(self) -> Floats:
        """The distinct positions that faces use, in the shape (n, 3)."""
        return read_only(self._core.vertices())

    @cached_property
    def faces(self) -> Indices:
        """The corners of each triangle, counter-clockwise from outside."""
        return read_only(self._core.faces())

    @cached_property
    def vertex_map(self) -> Indices:
        """For each vertex of the input, its row in `vertices`, or -1 if no face uses it."""
        return read_only(self._core.vertex_map())

    @cached_property
    def source_faces(self) -> Indices:
        """For each triangle, the polygon of the input that it was cut from."""
        return read_only(self._core.source_faces())

    @cached_property
    def face_areas(self) -> Floats:
        """The area of each triangle."""
        return read_only(self._core.face_areas())

    @cached_property
    def _operand(self) -> _native.Operand:
        operand = _native.Operand.of_mesh(self._core)
        warn(self._core.thin_wall_notices(self.name))
        return operand

    @property
    def deflection(self) -> float:
        """How far the faces may be from the curved ones of a STEP file. It is 0 for any other mesh."""
        return self._core.deflection()

    @property
    def area(self) -> float:
        """The area of all faces."""
        return self._core.area()

    @property
    def volume(self) -> float:
        """The volume of the mesh's solid. Cavities do not count, and an overlap of shells counts once."""
        volume, warnings = self._core.volume()
        warn(warnings, self.name)
        return volume

    @property
    def bounds(self) -> Floats:
        """The lowest and the highest corner of the bounding box."""
        return np.array(self._core.bounds())

    @property
    def diagonal(self) -> float:
        """The length of the bounding box's diagonal. Tolerances are shares of this length."""
        return self._core.diagonal()

    def shells(self) -> Shells:
        """Lists the mesh's connected parts, and says which of them bound material."""
        return Shells(*self._core.shells())

    def defects(self) -> Defects:
        """Counts its holes, crossing faces and other defects, with an example of each."""
        kind, count, face, point = self._core.defects()
        return Defects(*(column[count > 0] for column in (kind, count, face, point)))

    def edges(self, tolerance: float = DEFAULTS["tolerance"]) -> Edges:
        """Which edges are reflex, and which faces are neighbours. `tolerance` is a share of the diagonal."""
        if tolerance not in self._edges:
            self._edges[tolerance] = Edges(*(read_only(column.reshape(-1, 3)) for column in self._core.edges(tolerance)))
        return self._edges[tolerance]

    def fewest_possible(self, tolerance: float = DEFAULTS["tolerance"], *, tight: bool = False) -> int:
        """A proven lower bound on the number of convex patches. The `tight` one takes about as long as `fewest`."""
        return self._core.fewest_possible(tolerance, tight)

    def filled(self) -> "Mesh":
        """The mesh with every hole closed by new faces, so that a bowl or a bin is solid to its rim."""
        return wrapped(self._core.filled(), self.name, self._file, self._source)

    def moved(self, pose: ArrayLike) -> "Mesh":
        """A copy of the mesh, moved by `pose`. It has none of the materials and textures of the file."""
        return wrapped(self._core.moved(pose), self.name, self._file)

    def save(self, path: FilePath) -> None:
        """Writes OBJ, STL or GLB, by the extension. Only OBJ keeps full precision."""
        self._core.save(path)

    def view(self) -> Page:
        """A page that shows the mesh in 3D, with its defects and its convex patches."""
        return Page(self._model.view(self.name))

    @cached_property
    def _edges(self) -> dict[float, Edges]:
        return {}

    @cached_property
    def _model(self) -> _native.Model:
        return _native.Model.of_mesh(self._core, None, DEFAULTS["split"], DEFAULTS["leaves"], None)

    @cached_property
    def _point_model(self) -> _native.PointModel:
        return _native.PointModel.of_mesh(self._core)

    def _shown_faces(self) -> int:
        return self._core.counts()[1]

    def __repr__(self) -> str:
        vertices, faces = self._core.counts()
        size = " x ".join(f"{side:.4g}" for side in np.ptp(self.bounds, axis=0))
        return f"<Mesh {self.name!r}: {counted(faces, 'face')}, {counted(vertices, 'vertex', 'vertices')}, {size}>"


def wrapped(core: _native.Mesh, name: str, file: Path | None = None, source: Source | None = None) -> Mesh:
    """Wraps a native mesh. No export of it may replace `file`, and `source` has its looks."""
    mesh = Mesh.__new__(Mesh)
    mesh._core, mesh.name, mesh._file, mesh._source = core, name, file, source
    return mesh


def announced(core: _native.Mesh, name: str, source: Source | None = None, path: FilePath | None = None) -> Mesh:
    warn(core.notices(name if path is None else str(path)))
    return wrapped(core, name, None if source is None else source.path, source)


@dataclass(eq=False, repr=False)
class Hull(Viewable):
    """A convex hull, which can be used as a mesh. Its arrays are copies, so changing them does not change what is saved."""

    vertices: Floats
    """The hull's corners, in the shape (n, 3)."""
    faces: Indices
    """The hull's triangles, counter-clockwise from outside. A flat hull has both sides, and a segment has none."""
    volume: float
    """The volume that the hull encloses."""
    neighbours: Sequence[int] = ()
    """For a cell, the cells that share part of a side with it. For an approximate hull, the hulls whose boxes overlap its own."""

    def view(self) -> Page:
        """A page that shows the hull in 3D."""
        return Mesh(self.vertices, self.faces, name="hull").view()

    def _shown_faces(self) -> int:
        return len(self.faces)

    def __repr__(self) -> str:
        return f"<Hull: {counted(len(self.vertices), 'vertex', 'vertices')}, volume {self.volume:.4g}>"


def convex_hull(points: ArrayLike) -> Hull:
    """The exact convex hull of points in the shape (n, 3). The points may lie in one plane, or on one line."""
    return Hull(*_native.convex_hull(points))
