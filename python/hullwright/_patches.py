"""Convex surface patches, by a built-in algorithm or by a heuristic of your own."""

import re
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._base import DEFAULTS, FilePath, Floats, Indices, Stored, Texts, counted, indices, read_only, warn
from ._display import Listing, Page, Viewable
from ._mesh import Hull, Mesh, MeshLike, wrapped

ALGORITHMS: tuple[str, ...] = tuple(_native.algorithms())

SeedOrder: TypeAlias = ArrayLike | Callable[[Mesh, np.random.Generator], ArrayLike]


@dataclass(eq=False)
class Heuristic(Stored):
    """Your own way to cut patches. Whatever it says, the result is a valid decomposition.

    `decompose` and `trials` also take a bare `order`, with these defaults.
    """

    order: SeedOrder
    """A list of face numbers. Each patch starts from the first face that is still free. Faces left out come last, at random.

    It may also be a function `order(mesh, rng)` that gives the list, and is called for each trial, on several threads. If it
    takes all its randomness from the NumPy generator `rng`, the same seed gives the same pieces.
    """
    _: KW_ONLY
    name: str | None = None
    """The heuristic's name in tables, made of letters, digits, - and _. The default is the function's name."""
    growth: Literal["breadth-first", "depth-first", "smallest-first"] = "breadth-first"
    """The order in which a patch tries the faces around it."""
    max_faces: int | None = None
    """The most faces that a patch may have."""
    refine: bool = False
    """Whether to merge neighbours and even out sizes at the end."""
    effort: float = 0.0
    """How hard to search for fewer pieces afterwards. The algorithm "fewest" has an effort of 1."""

    def _label(self) -> str:
        own = getattr(self.order, "__name__", "")
        return self.name or (own if re.fullmatch(r"[\w-]+", own, re.ASCII) else "heuristic")

    def _method(self, known: list[Mesh], name: str) -> _native.Method:
        """Makes the native method. For a mesh in `known`, the user's function gets the user's own `Mesh` object."""
        meshes = {mesh._core.address(): mesh for mesh in known}

        def priorities(core: _native.Mesh, seed: int) -> Floats:
            mesh = meshes.setdefault(core.address(), wrapped(core, "mesh"))
            given = self.order(mesh, np.random.default_rng(seed)) if callable(self.order) else self.order
            if np.ndim(given) != 1:
                found = "None" if given is None else f"of shape {np.shape(given)}"
                raise ValueError(f"the order of {name} must be a list of face numbers, but is {found}")
            order = indices(f"the order of {name}", given, len(mesh.faces))
            ranks = np.zeros(len(mesh.faces))
            np.maximum.at(ranks, order, np.arange(len(order), 0.0, -1))
            return ranks

        return _native.Method.heuristic(name, priorities, self.growth, self.max_faces, self.refine, self.effort)


@dataclass(eq=False, repr=False)
class Faults(Listing):
    """The first fault of each invalid piece. It is false for a valid decomposition."""

    piece: Indices
    """The piece at fault."""
    face: Indices
    """A face where the fault shows."""
    rule: Texts
    """The rule that is broken: "disconnected", "crosses_reflex_edge", "dented" or "entered"."""


class Decomposition(Viewable):
    """A mesh's faces, sorted into patches. Pieces are numbered in the order of their first faces.

    Args:
        mesh: The mesh.
        labels: A whole number for each face. Faces with equal labels form a patch, valid or not: see `faults`.
        tolerance: The tolerance that `faults` uses, as a share of the diagonal.
    """

    tolerance: float
    """How far from convex a patch may be, as a share of the mesh's diagonal."""
    _core: _native.Patches
    _name: str
    _file: Path | None = None

    def __init__(self, mesh: MeshLike, labels: ArrayLike, *, tolerance: float = DEFAULTS["tolerance"]) -> None:
        if np.ndim(labels) != 1:
            raise ValueError(f"labels must have the shape (faces,), not {np.shape(labels)}")
        mesh = Mesh.of(mesh)
        self._core, self._name, self.tolerance = _native.Patches.of_labels(mesh._core, indices("labels", labels)), mesh.name, tolerance
        self._file = mesh._file

    @staticmethod
    def load(path: FilePath, mesh: MeshLike, *, tolerance: float = DEFAULTS["tolerance"]) -> "Decomposition":
        """Reads a table with the columns `face` and `piece`."""
        mesh = Mesh.of(mesh)
        return decomposition_of(_native.Patches.load(path, mesh._core), mesh.name, tolerance, mesh._file)

    @cached_property
    def mesh(self) -> Mesh:
        """The mesh that it covers."""
        return wrapped(self._core.mesh(), self._name, self._file)

    @cached_property
    def piece(self) -> Indices:
        """The piece that each face is in."""
        return read_only(self._core.labels())

    @cached_property
    def patches(self) -> list[Indices]:
        """The faces of each piece."""
        return np.split(np.argsort(self.piece, kind="stable"), np.cumsum(np.bincount(self.piece))[:-1])

    @cached_property
    def hulls(self) -> list[Hull]:
        """The convex hull of each piece. They bound the surface, and do not fill the solid: for that, see `approximate`."""
        return [Hull(*fields) for fields in self._core.hulls()]

    def faults(self) -> Faults:
        """Checks that each patch is connected and convex, and that no other face enters its hull."""
        return Faults(*self._core.faults(self.tolerance))

    def save(self, path: FilePath, *, hulls: bool = False) -> None:
        """Writes a table (.csv), or the coloured patches or their `hulls` (.obj, .glb or .svg)."""
        if Path(path).suffix.lower() not in (".csv", ""):
            self._core.save_parts(path, self._file, hulls)
        elif hulls:
            raise ValueError(f"{path}: hulls are saved as .obj, .glb or .svg")
        else:
            self._core.save_table(path, self._file)

    def view(self) -> Page:
        """A page that shows the pieces in 3D, with their hulls and their hierarchy."""
        return Page(_native.Model.of_mesh(self.mesh._core, self._core, DEFAULTS["split"], DEFAULTS["leaves"], None).view(self._name))

    def _shown_faces(self) -> int:
        return self.mesh._shown_faces()

    def __len__(self) -> int:
        return self._core.count()

    def __repr__(self) -> str:
        return f"<Decomposition of {self._name!r}: {counted(len(self.piece), 'face')} in {counted(len(self), 'piece')}>"


def decomposition_of(core: _native.Patches, name: str, tolerance: float, file: Path | None = None) -> Decomposition:
    made = Decomposition.__new__(Decomposition)
    made._core, made._name, made.tolerance, made._file = core, name, tolerance, file
    return made


def decompose(
    mesh: MeshLike,
    algorithm: str | Heuristic | SeedOrder = DEFAULTS["algorithm"],
    *,
    seed: int = DEFAULTS["seed"],
    tolerance: float = DEFAULTS["tolerance"],
    cutoff: float | Literal["auto"] | None = None,
    random_flood: bool = False,
    refine: bool = False,
    effort: float = DEFAULTS["patch_effort"],
    threads: int | None = None,
) -> Decomposition:
    """Cuts a mesh's surface into valid convex patches.

    Args:
        mesh: The mesh.
        algorithm: One of `ALGORITHMS`, a `Heuristic`, or the `order` of one.
        seed: The same seed gives the same pieces, on any number of threads.
        tolerance: How far from convex a patch may be, as a share of the diagonal. 0 is exact.
        cutoff: The most faces of a patch under "face-cutoff", or its share of the area under "area-cutoff".
        random_flood: Whether the floods seed their trial run at random.
        refine: Whether to merge neighbours and even out sizes at the end.
        effort: Scales the work that "fewest" may do.
        threads: The default is one for each core.
    """
    mesh = Mesh.of(mesh)
    if isinstance(algorithm, str):
        method, warnings = _native.Method.built_in(algorithm, cutoff, random_flood, refine, effort)
        warn(warnings)
    elif cutoff is not None or random_flood or refine or effort != DEFAULTS["patch_effort"]:
        raise ValueError("cutoff, random_flood, refine and effort are for the built-in algorithms; a Heuristic has settings of its own")
    else:
        own = algorithm if isinstance(algorithm, Heuristic) else Heuristic(algorithm)
        method = own._method([mesh], own._label())
    pieces = method.decompose(mesh._core, tolerance, seed, threads)
    warn(mesh._core.rounding_notices(mesh.name, tolerance))
    return decomposition_of(pieces, mesh.name, tolerance, mesh._file)
