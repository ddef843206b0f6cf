"""Meshes and primitives, ready for queries."""

import os
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._base import DEFAULTS, FilePath, Floats
from ._display import Page, Viewable
from ._mesh import Mesh, MeshLike, wrapped
from ._patches import Decomposition, decomposition_of


class Model(Viewable):
    """A shape with the hierarchy that makes its queries quick. Build it once: it never changes, and threads may share it.

    Only `mesh` affects a distance or a verdict. The other arguments affect speed. With none of them, what a
    kind of query needs is built when it is first asked.

    Args:
        mesh: A mesh, or a `Decomposition` whose patches the hierarchy keeps together.
        split: Where the hierarchy is cut.
        leaves: Which convex hulls may settle a query before it reaches the triangles.
        threads: The number of threads that build it. The default is one for each core.
    """

    name: str
    """The model's name in pages."""
    _file: Path | None = None
    _plain: Mesh | None = None

    def __init__(
        self,
        mesh: MeshLike | Decomposition,
        *,
        split: Literal["compact", "median", "midpoint", "mean", "gap", "waterfall"] = DEFAULTS["split"],
        leaves: Literal["auto", "pieces", "triangles"] = DEFAULTS["leaves"],
        threads: int | None = None,
    ) -> None:
        source, patches = (mesh.mesh, mesh._core) if isinstance(mesh, Decomposition) else (Mesh.of(mesh), None)
        self.name, self._file = source.name, source._file
        if (patches, split, leaves, threads) == (None, DEFAULTS["split"], DEFAULTS["leaves"], None):
            self._plain = source
        else:
            self._core = _native.Model.of_mesh(source._core, patches, split, leaves, threads)

    @cached_property
    def _core(self) -> _native.Model:
        """A model with the default settings builds its hulls only now, as points and rays need none."""
        assert self._plain is not None
        return self._plain._model

    @cached_property
    def _point_model(self) -> _native.PointModel:
        return _native.PointModel.of_model(self._core) if self._plain is None else self._plain._point_model

    def __getstate__(self) -> tuple[int, dict[str, Any]]:
        format, kept = super().__getstate__()
        return format, {name: value for name, value in kept.items() if name != "_plain"} | {"_core": self._core}

    @staticmethod
    def sphere(radius: float) -> "Model":
        """An exact, solid ball about the origin."""
        return model_of(_native.Model.capsule(radius, 0.0), "sphere")

    @staticmethod
    def capsule(radius: float, length: float) -> "Model":
        """All points within `radius` of a segment, which is centred on the origin and runs along z."""
        return model_of(_native.Model.capsule(radius, length), "capsule")

    @staticmethod
    def cylinder(radius: float, length: float) -> "Model":
        """An exact, solid cylinder, which is centred on the origin and runs along z."""
        return model_of(_native.Model.cylinder(radius, length), "cylinder")

    @staticmethod
    def box(size: ArrayLike) -> "Model":
        """A solid box centred on the origin, with these three full lengths of side."""
        return model_of(_native.Model.cuboid(size), "box")

    @staticmethod
    def points(points: ArrayLike | FilePath, radius: float = 0.0) -> "Model":
        """A point cloud, as a solid ball about each point. A face's number is that of its point.

        The points are an array of shape (n, 3), or a PLY, XYZ, CSV or .npy file.
        """
        given = _native.load_points(points) if isinstance(points, str | os.PathLike) else points
        return model_of(_native.Model.points(given, radius), "points")

    @staticmethod
    def voxels(occupied: ArrayLike, cell: ArrayLike, origin: ArrayLike = (0, 0, 0)) -> "Model":
        """The solid voxels of a grid, where `occupied[i, j, k]` runs from `origin + cell * (i, j, k)` to one `cell` further."""
        flags = np.ascontiguousarray(occupied)
        if flags.ndim != 3 or not np.isin(flags, (0, 1)).all():
            raise ValueError("occupied must be a 3D array of True and False, such as probability > 0.5")
        return Model(wrapped(_native.Mesh.of_voxels(flags.astype(bool), np.broadcast_to(cell, 3), origin), "voxels"))

    @cached_property
    def mesh(self) -> Mesh:
        """The mesh that face and vertex numbers refer to. For a round primitive this is only its axis: see `faceted`."""
        return wrapped(self._core.mesh(), self.name, self._file)

    @cached_property
    def pieces(self) -> Decomposition:
        """The patches that `contacts` uses: those that the model was given, or else the default ones."""
        return decomposition_of(self._core.patches(), self.name, DEFAULTS["tolerance"])

    @property
    def bounds(self) -> Floats:
        """The lowest and the highest corner of the bounding box, in the model's own frame."""
        return np.array(self._core.bounds())

    @property
    def nbytes(self) -> int:
        """The bytes of memory that the model holds, including its mesh."""
        return self._core.memory_bytes()

    def faceted(self, segments: int = DEFAULTS["segments"]) -> Mesh:
        """The model's surface as a mesh. A round primitive gets `segments` sides, rounded up to a multiple of 4 and at most 1,024."""
        return wrapped(self._core.faceted(segments), self.name, self._file)

    def view(self) -> Page:
        """A page that shows the model in 3D, with its hierarchy."""
        return Page(self._core.view(self.name))

    def _shown_faces(self) -> int:
        return self.mesh._shown_faces()

    def __repr__(self) -> str:
        size = " x ".join(f"{side:.4g}" for side in np.ptp(self.bounds, axis=0))
        return f"<Model {self.name!r}: {size}>"


ModelLike: TypeAlias = Model | MeshLike


def model_of(core: _native.Model, name: str) -> Model:
    model = Model.__new__(Model)
    model._core, model.name = core, name
    return model


def as_model(shape: ModelLike) -> Model:
    if isinstance(shape, Model):
        return shape
    mesh = Mesh.of(shape)
    return model_of(mesh._model, mesh.name)


def core_of(shape: ModelLike) -> _native.Model:
    """Returns the native model. A `Mesh` keeps its model, but any other kind of mesh is built anew for each call."""
    # Testing the exact type avoids the slow `isinstance` of an abstract base class.
    return shape._core if type(shape) is Model else as_model(shape)._core
