"""Hierarchies of regions, by watershed and waterfall."""

import copy
import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._base import FilePath, Floats, Indices, Stored, as_array, counted, indices, warn
from ._display import Listing
from ._mesh import Mesh, MeshLike


@dataclass(eq=False, repr=False)
class Nodes(Listing):
    """The regions of all layers, from the finest. The root is the last."""

    node: Indices
    """The region's number."""
    parent: Indices
    """The region of the next layer that this one was merged into. The root has -1."""
    layer: Indices
    """The region's layer."""
    size: Indices
    """How many members the region has."""
    lowest_pass: Floats
    """The least weight on the region's border. It is infinite if no edge leaves the region."""


class PartitionTree(Stored):
    """Ever coarser partitions of a graph's vertices. Layer 0 is the watershed, and the last is one root.

    Args:
        elements: The number of vertices.
        edges: The two ends of each edge, in the shape (n, 2).
        weights: A weight for each edge. Borders form along the high weights.
    """

    def __init__(self, elements: int, edges: ArrayLike, weights: ArrayLike) -> None:
        ends, weights = indices("edges", edges), as_array("weights", weights).astype(float)
        if weights.ndim != 1 or (ends.shape != (len(weights), 2) and ends.size + weights.size):
            raise ValueError(f"edges and weights must have the shapes (n, 2) and (n,), not {ends.shape} and {weights.shape}")
        self._grow((elements, ends.reshape(-1, 2), weights), (elements,))

    @staticmethod
    def of_mesh(mesh: MeshLike) -> "PartitionTree":
        """A mesh's natural parts, such as legs and handles, whose borders follow concave creases. The elements are its faces.

        `Decomposition(mesh, tree.labels(layer))` shows and saves a layer.
        """
        mesh = Mesh.of(mesh)
        return PartitionTree.__new__(PartitionTree)._grow(mesh, (len(mesh.faces),))

    @staticmethod
    def of_image(image: ArrayLike | FilePath) -> "PartitionTree":
        """The regions of a file, or of an array of shape (rows, columns) or (rows, columns, channels).

        The elements are its pixels, row after row. Those that are NaN or masked stay apart from the rest.
        """
        if isinstance(image, str | os.PathLike):
            channels, missing, warnings = _native.load_image(image)
            warn(warnings, image)
            pixels = np.dstack(channels)
            if missing is not None:
                pixels[missing] = np.nan
        else:
            pixels = np.ma.array(image, dtype=float, copy=True).filled(np.nan)
        if pixels.ndim not in (2, 3):
            raise ValueError(f"image must have the shape (rows, columns) or (rows, columns, channels), not {pixels.shape}")
        return PartitionTree.__new__(PartitionTree)._grow(list(np.moveaxis(np.atleast_3d(pixels), 2, 0)), pixels.shape[:2])

    def _grow(self, source: Mesh | list[Floats] | tuple[int, Any, Floats], shape: tuple[int, ...]) -> "PartitionTree":
        self._source, self._shape = source, shape
        self._marks: list[int] = []
        _ = self._core  # Bad input is refused now, and not at the first question.
        return self

    @cached_property
    def _core(self) -> _native.PartitionTree:
        if isinstance(self._source, Mesh):
            core = _native.PartitionTree.of_mesh(self._source._core)
        elif isinstance(self._source, list):
            core = _native.PartitionTree.of_image(self._source)
        else:
            core = _native.PartitionTree.of_graph(*self._source)
        return core.identified(self._marks) if self._marks else core

    @cached_property
    def nodes(self) -> Nodes:
        """Every region, with its parent and its size."""
        return Nodes(*self._core.nodes())

    @property
    def layers(self) -> int:
        """The number of layers, the root's included."""
        return int(self.nodes.layer[-1]) + 1

    def labels(self, layer: int) -> Indices:
        """The region of each element in `layer`, or the identified region below it that holds the element.

        For an image, the array has the image's shape.
        """
        return self._core.labels(layer).reshape(self._shape)

    def members(self, node: SupportsIndex) -> Indices:
        """The elements of a region in ascending order, without those of any identified region below it."""
        return self._core.members(node)

    def is_ancestor(self, above: SupportsIndex, below: SupportsIndex) -> bool:
        """Whether `below` was merged into `above`, at one step or several."""
        return self._core.is_ancestor(above, below)

    def with_identified(self, nodes: Iterable[int]) -> "PartitionTree":
        """A copy in which these regions too are identified, which takes their members out of their ancestors."""
        marked, nodes = copy.copy(self), list(nodes)
        marked._core, marked._marks = self._core.identified(nodes), self._marks + nodes
        return marked

    def __repr__(self) -> str:
        regions = ", ".join(f"{count:,}" for count in np.bincount(self.nodes.layer))
        return f"<PartitionTree of {counted(int(np.prod(self._shape)), 'element')}: layers of {regions}>"
