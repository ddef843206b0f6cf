"""A solid's partition tree, and booleans."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._base import DEFAULTS, Floats, Indices, PerRow, Stored, counted, warn
from ._display import Answer, Listing
from ._mesh import Mesh, MeshLike, wrapped


@dataclass(eq=False, repr=False)
class Transition(Answer):
    """Where a ray first passes between empty space and the solid."""

    steps: PerRow
    """The distance to `point`, in lengths of the direction. It is infinite if the ray meets no surface."""
    point: Floats
    """The point where the ray crosses the surface."""
    is_entering: PerRow
    """Whether the ray goes into the solid there."""


@dataclass(eq=False, repr=False)
class Spans(Listing):
    """The leaves that lines run through, in order along each."""

    row: Indices
    """The row of the line."""
    leaf: Indices
    """The number of the leaf."""
    is_solid: NDArray[np.bool_]
    """Whether the leaf is solid."""
    start: Floats
    """Where the line enters the leaf, in lengths of the direction. It may be infinite."""
    end: Floats
    """Where the line leaves the leaf. It may be infinite."""


@dataclass(eq=False, repr=False)
class Impact(Answer):
    """Where a moving box is stopped."""

    hits: PerRow
    """Whether the box is stopped."""
    share: PerRow
    """The share of the way that the box travels, from 0 to 1."""
    normal: Floats
    """The unit normal of the surface that stops the box. It is zero if the box starts in the solid."""


@dataclass(eq=False, repr=False)
class Portals(Listing):
    """The portals: the convex polygons that two empty leaves share."""

    front: Indices
    """The leaf in front of the portal."""
    back: Indices
    """The leaf behind the portal."""
    area: Floats
    """The portal's area."""
    middle: Floats
    """The mean of the portal's corners."""
    normal: Floats
    """The unit vector toward the front leaf."""


@dataclass(eq=False, repr=False)
class VisibleFaces(Listing):
    """The faces that may be seen, from back to front for each eye."""

    row: Indices
    """The row of the eye."""
    face: Indices
    """The number of the face."""


class Bsp(Stored):
    """A closed mesh's space, cut exactly into convex leaves that are each all solid or all empty.

    Args:
        mesh: A closed mesh.
        splitter: How planes are picked: "balanced", "random", "axis" or "reflex". It changes no answer.
        seed: The same seed gives the same tree.
        max_cells: The build gives up at this many leaves.
        threads: The number of threads that build it. The default is one for each core.
    """

    mesh: Mesh
    """The solid's mesh."""

    def __init__(
        self,
        mesh: MeshLike,
        *,
        splitter: str = DEFAULTS["splitter"],
        seed: int = DEFAULTS["seed"],
        max_cells: int = DEFAULTS["max_cells"],
        threads: int | None = None,
    ) -> None:
        self.mesh, self._tree = Mesh.of(mesh), (splitter, seed, max_cells)
        self._core = self._built(threads)
        warn(self.mesh._core.thin_wall_notices(self.mesh.name))

    def _built(self, threads: int | None) -> _native.Bsp:
        splitter, seed, max_cells = self._tree
        return _native.Bsp.of_mesh(self.mesh._core, _native.BspOptions(splitter=splitter, seed=seed, max_cells=max_cells), threads)

    @cached_property
    def _core(self) -> _native.Bsp:
        """A tree that comes from a pickle is built again when it is first needed."""
        return self._built(None)

    @property
    def leaves(self) -> int:
        """The number of leaves."""
        return self._core.leaf_count()

    @property
    def depth(self) -> int:
        """The most planes on the way to a leaf."""
        return self._core.depth()

    @cached_property
    def volume(self) -> float:
        """The solid's volume. Where shells overlap, it counts once."""
        return self._core.volume()

    def classify(self, points: ArrayLike) -> PerRow:
        """Says exactly whether each point is "inside", "on_surface" or "outside"."""
        return self._core.classify(points)

    def line_of_sight(self, starts: ArrayLike, ends: ArrayLike) -> PerRow:
        """Whether each segment runs neither through the solid nor along its surface."""
        return self._core.line_of_sight(starts, ends)

    def cast_ray(self, origins: ArrayLike, directions: ArrayLike) -> Transition:
        """Finds where each ray first enters the solid. For a ray that starts inside, it finds where the ray first leaves."""
        return Transition(*self._core.cast_ray(origins, directions))

    def stab(self, origins: ArrayLike, directions: ArrayLike) -> Spans:
        """The leaves along each whole line."""
        return Spans(*self._core.stab(origins, directions))

    def sweep_box(self, size: ArrayLike, starts: ArrayLike, ends: ArrayLike) -> Impact:
        """Moves an axis-aligned box, with these full lengths of side, until it would enter the solid. It may slide along a face."""
        return Impact(*self._core.sweep_box(size, starts, ends))

    def back_to_front(self, eye: ArrayLike) -> list[tuple[int, Floats]]:
        """The faces as convex polygons, ordered so that none hides a later one. Each comes with the face that it is cut from."""
        return self._core.back_to_front(eye)

    def portals(self) -> Portals:
        """Every portal between two empty leaves."""
        return Portals(*self._core.portals())

    def visible(self, eyes: ArrayLike, *, budget: int = DEFAULTS["portal_budget"]) -> VisibleFaces:
        """The potentially visible set of each eye, which leaves out no face that can be seen. Give many eyes in one call.

        A leaf whose lines need more than `budget` tries on portals gets a larger set, which is as safe.
        """
        fields, warnings = self._core.visible(eyes, budget)
        warn(warnings)
        return VisibleFaces(*fields)

    def __repr__(self) -> str:
        return f"<Bsp of {self.mesh.name!r}: {counted(self.leaves, 'leaf', 'leaves')}, depth {self.depth}>"


def operand_of(solid: Bsp | MeshLike) -> _native.Operand:
    return (solid.mesh if isinstance(solid, Bsp) else Mesh.of(solid))._operand


def combine(operation: str, a: Bsp | MeshLike, b: Bsp | MeshLike, flush: float | None) -> Mesh | None:
    core = operand_of(a).combine(operation, operand_of(b), flush)
    return None if core is None else wrapped(core, operation)


def union(a: Bsp | MeshLike, b: Bsp | MeshLike, *, flush: float | None = None) -> Mesh | None:
    """The closed surface of what is in either solid, or None if that has no volume. To place one, use `Mesh.moved`.

    Faces within `flush` of each other count as flush, and leave no skin. The default is what the rounding of
    the two meshes can explain.
    """
    return combine("union", a, b, flush)


def intersection(a: Bsp | MeshLike, b: Bsp | MeshLike, *, flush: float | None = None) -> Mesh | None:
    """The closed surface of what is in both solids. The arguments are those of `union`."""
    return combine("intersection", a, b, flush)


def difference(a: Bsp | MeshLike, b: Bsp | MeshLike, *, flush: float | None = None) -> Mesh | None:
    """The closed surface of what is in `a` and not in `b`. The arguments are those of `union`."""
    return combine("difference", a, b, flush)


def overlap_volume(a: Bsp | MeshLike, b: Bsp | MeshLike) -> float:
    """The volume that two closed meshes share."""
    return operand_of(a).overlap_volume(operand_of(b))
