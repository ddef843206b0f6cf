"""Maps of heights and of classes."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._base import DEFAULTS, FilePath, Floats, Indices, Stored, as_array, counted, indices, read_only, warn
from ._display import Listing, Page, Viewable
from ._mesh import Mesh


@dataclass(eq=False, repr=False)
class Terrain(Viewable):
    """The triangles of a height map. Any function that takes a mesh takes a terrain."""

    vertices: Floats
    """The mesh's vertices. Each vertex of the ground is a sample of the map."""
    faces: Indices
    """The ground's triangles, which face up, followed by those of any walls and underside."""
    ground_faces: int
    """How many of `faces` belong to the ground."""
    error: float
    """A proven bound on the height error at every sample under the mesh. It is at most the error that was asked for."""
    missing_samples: int
    """How many samples have no data."""
    stray_samples: int
    """How many samples have data but are left out, because too few of their neighbours have data to make a triangle."""

    @cached_property
    def mesh(self) -> Mesh:
        """The same triangles, to save or to query."""
        return Mesh(self.vertices, self.faces, name="terrain")

    def view(self) -> Page:
        """A page that shows the terrain in 3D."""
        return self.mesh.view()

    def _shown_faces(self) -> int:
        return len(self.faces)

    def __repr__(self) -> str:
        return f"<Terrain: {counted(len(self.faces), 'face')}, error {self.error:.3g}>"


def terrain(
    heights: ArrayLike | FilePath,
    error: float,
    *,
    cell: float | tuple[float, float] | None = None,
    no_data: float | None = None,
    height_scale: float = DEFAULTS["height_scale"],
    base: float | None = None,
    thin: bool = DEFAULTS["thin"],
    single_precision: bool = False,
) -> Terrain:
    """Meshes a height map with no cracks, and within `error` of every sample.

    Args:
        heights: The samples in rows, as in an image: the first column lies along x = 0, and the last row along y = 0.
            A sample that is NaN or masked makes a hole. A path is read as by `load_heights`, and keeps its cell size.
        error: The most that the mesh may be above or below a sample, after scaling.
        cell: The distance between neighbouring samples, or those along x and y. The default is the file's, or else 1.
        no_data: A stored value that makes a hole.
        height_scale: Multiplies every height.
        base: Closes the mesh into a solid, with a flat underside at this height.
        thin: Removes the vertices that the error does not need. Without it, the mesh is made sooner but has about twice as many.
        single_precision: Keeps the bound true once the vertices are rounded to `float32`, as in STL and GLB.
    """
    source: ArrayLike | _native.HeightMap
    if isinstance(heights, str | os.PathLike):
        source = _height_map(heights, no_data)
    elif isinstance(heights, np.ma.MaskedArray) or no_data is not None:
        masked: np.ma.MaskedArray[Any, Any] = np.ma.asarray(heights)
        source = np.where(np.ma.getmaskarray(masked) | (masked.data == no_data), np.nan, masked.data)
    else:
        source = heights
    sides = None if cell is None else _sides(cell)
    options = _native.TerrainOptions(
        error=error, cell=sides, height_scale=height_scale, base=base, thin=thin, single_precision=single_precision
    )
    fields, warnings = _native.mesh_terrain(source, os.fspath(heights) if isinstance(heights, str | os.PathLike) else "heights", options)
    warn(warnings)
    made = Terrain(*fields)
    made.vertices, made.faces = read_only(made.vertices), read_only(made.faces)
    return made


def _sides(cell: float | tuple[float, float]) -> tuple[float, float]:
    sides = as_array("cell", cell)
    if sides.shape not in ((), (2,)):
        raise ValueError(f"cell must be one length or two, not {cell!r}")
    x, y = np.broadcast_to(sides, 2)
    return x, y


def _height_map(path: FilePath, no_data: float | None) -> _native.HeightMap:
    loaded = _native.HeightMap(path, no_data)
    warn(loaded.warnings(), path)
    return loaded


def load_heights(path: FilePath, *, no_data: float | None = None) -> Floats:
    """Reads a grey image, or a grid of numbers as text. A sample with no data, or with the value `no_data`, is NaN.

    An array has no cell size. To mesh a file with its own, give `terrain` the path.
    """
    return _height_map(path, no_data).heights()


@dataclass(eq=False, repr=False)
class Regions(Listing):
    """The leaves of a region quadtree, in pixels from the top left. Those at the map's edge may be cut short."""

    label: Indices
    """The commonest class in the leaf."""
    row: Indices
    """The leaf's first row."""
    column: Indices
    """The leaf's first column."""
    height: Indices
    """How many rows the leaf has."""
    width: Indices
    """How many columns the leaf has."""


@dataclass(eq=False, repr=False)
class Obstacles(Listing):
    """Upright boxes that stand on z = 0."""

    size: Floats
    """The lengths of the box's sides, as `Model.box` takes them."""
    pose: Floats
    """The pose of the box's centre."""


class ClassMap(Stored):
    """A map of classes on the plane z = 0, such as a robot's occupancy map.

    Args:
        labels: A whole number for each pixel, in rows as in an image. Booleans serve as 0 and 1.
        cell: The side of a pixel, or its sides along x and y.
        origin: Where the bottom left corner lies.
        yaw: How far the map is turned about that corner, in radians.
    """

    labels: Indices
    """Each pixel's class. A class that is a number, such as a grey level, has that number as its label."""
    names: dict[int, str]
    """For a map from a file, what each label stands for: a number, a colour such as "#1f78b4", or "occupied"."""

    _unknown_cell: str | None = None

    def __init__(
        self, labels: ArrayLike, *, cell: float | tuple[float, float] = 1.0, origin: tuple[float, float] = (0.0, 0.0), yaw: float = 0.0
    ) -> None:
        array = as_array("labels", labels)
        if array.ndim != 2:
            raise ValueError(f"labels must have the shape (rows, columns), not {array.shape}")
        self.labels = read_only(indices("labels", array + 0 if array.dtype == bool else array).astype(np.int64))
        self.names, self._place = {}, (cell, origin, yaw)

    @staticmethod
    def load(path: FilePath, *, cell: float | tuple[float, float] | None = None) -> "ClassMap":
        """Reads an image, a grid of whole numbers as text, or the .yaml file of a ROS occupancy map. `cell` overrides the file's."""
        labels, names, (own_cell, (x, y), yaw), warnings = _native.load_classes(path)
        warn(warnings, path)
        sides = own_cell if cell is None else cell
        made = ClassMap(labels, cell=1.0 if isinstance(sides, str) else sides, origin=(x, y), yaw=yaw)
        if isinstance(sides, str):
            made._unknown_cell = f"{path}: {sides}"
        made._label_by_value(names)
        return made

    def _label_by_value(self, names: list[str]) -> None:
        """Replaces labels that index `names` by each class's own number. Other classes get labels above all those numbers."""
        numbers = {name: int(name) for name in names if name.lstrip("-").isdecimal()}
        spare = count(max(numbers.values(), default=-1) + 1)
        self.names = {numbers[name] if name in numbers else next(spare): name for name in names}
        if names:
            self.labels = read_only(np.array(list(self.names), dtype=np.int64)[self.labels])

    def __setstate__(self, state: tuple[int, dict[str, Any]]) -> None:
        super().__setstate__(state)
        # A pickle whose names are a list has each class's rank as its label.
        if isinstance(names := state[1]["names"], list):
            self._label_by_value(names)

    def regions(self, purity: float = 1.0) -> Regions:
        """Splits the map into quarters until one class has the share `purity` of each square. With 1, nothing is lost."""
        return Regions(*_native.quadtree(self.labels, purity))

    def obstacles(self, solid: int | np.integer[Any] | str | Iterable[int | np.integer[Any] | str], height: float = 1.0) -> Obstacles:
        """Boxes that cover exactly the pixels of the `solid` classes, by number or by name. A straight wall is one box.

        A map from a file must have at least one of those classes.
        """
        if self._unknown_cell:
            raise ValueError(self._unknown_cell)
        chosen: list[Any] = list(solid) if isinstance(solid, Iterable) and not isinstance(solid, str) else [solid]
        numbers = as_array("solid", [it for it in chosen if not isinstance(it, str)])
        if numbers.dtype.kind not in "biuf" or not np.all(numbers % 1 == 0):
            raise ValueError(f"solid must be whole numbers or names, not {solid!r}")
        labels, names = [int(it) for it in numbers], [it.strip().lower() for it in chosen if isinstance(it, str)]
        known = {name: label for label, name in self.names.items()}
        labels = [label for label in labels if str(label) in known] if known else indices("solid", labels).tolist()
        unknown = [name for name in names if name not in known]
        if unknown or (chosen and not labels and not names):
            raise ValueError(f"the map has no class named {(unknown or chosen)[0]!r}; its names start with {list(known)[:8]}")
        is_solid = np.isin(self.labels, labels + [known[name] for name in names])
        cell, origin, yaw = self._place
        return Obstacles(*_native.map_obstacles(is_solid, _sides(cell), origin, yaw, height))

    def __repr__(self) -> str:
        rows, columns = self.labels.shape
        return f"<ClassMap: {columns} x {rows} pixels, {counted(len(np.unique(self.labels)), 'class', 'classes')}>"
