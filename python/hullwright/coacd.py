"""CoACD's interface, with Hullwright's hulls. Write `from hullwright import coacd` in place of `import coacd`.

CoACD scales a mesh until the longest side of its box is 2, and measures its threshold there. So the error
here is the threshold times half of that side, or the threshold itself with `real_metric`. It is proven, where
CoACD's is sampled.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _mesh
from ._solids import approximate

__all__ = ["Mesh", "run_coacd", "set_log_level"]


class Mesh:
    """Vertices in the shape (n, 3), and the indices of each triangle's corners."""

    def __init__(self, vertices: ArrayLike = (), indices: ArrayLike = ()) -> None:
        self.vertices: NDArray[np.float64] = np.ascontiguousarray(vertices, dtype=np.float64)
        self.indices: NDArray[np.int32] = np.ascontiguousarray(indices, dtype=np.int32)


def set_log_level(level: str) -> None:
    """Does nothing, since Hullwright keeps no log."""


def run_coacd(
    mesh: Mesh,
    threshold: float = 0.05,
    max_convex_hull: int = -1,
    preprocess_mode: str = "auto",
    preprocess_resolution: int = 50,
    resolution: int = 2000,
    mcts_nodes: int = 20,
    mcts_iterations: int = 150,
    mcts_max_depth: int = 3,
    pca: int = False,
    merge: bool = True,
    decimate: bool = False,
    max_ch_vertex: int = 256,
    extrude: bool = False,
    extrude_margin: float = 0.01,
    apx_mode: str = "ch",
    seed: int = 0,
    real_metric: bool = False,
) -> list[list[NDArray[Any]]]:
    """Covers the mesh with convex hulls, and gives `[vertices, indices]` for each.

    `threshold`, `max_convex_hull`, `max_ch_vertex`, `seed` and `real_metric` count. The others steer CoACD's own
    repair and search, and have no effect. Hulls here overlap by themselves, so they need no `extrude`.
    """
    if apx_mode != "ch":
        raise ValueError(f"apx_mode must be 'ch', not {apx_mode!r}; hullwright.approximate(mesh, primitives=True) finds boxes")
    own = _mesh.Mesh(mesh.vertices, mesh.indices)
    error = threshold if real_metric else threshold * float(np.ptp(own.vertices, axis=0).max()) / 2
    most = max_convex_hull if max_convex_hull > 0 else None
    found = approximate(own, error=error, max_hulls=most, max_vertices=max_ch_vertex, seed=seed)
    return [[hull.vertices, hull.faces.astype(np.int32)] for hull in found.hulls]
