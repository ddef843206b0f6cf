"""Points and rays against one model, fields, and the Hausdorff distance."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._answers import SurfacePoint
from ._base import DEFAULTS, Floats, PerRow, Stored
from ._display import Answer
from ._mesh import Mesh, MeshLike
from ._model import Model, ModelLike


@dataclass(eq=False, repr=False)
class SignedDistance(Answer):
    """Where points lie beside a model. Each field has a row for each point, unless there was one."""

    distance: PerRow
    """The distance to the surface, which is negative in the material."""
    point: Floats
    """The nearest point of the surface."""
    face: PerRow
    """The face that `point` is on."""
    gradient: Floats
    """The unit vector along which the distance grows fastest. On the surface, it is the face's normal."""


@dataclass(eq=False)
class DistanceField(Stored):
    """Signed distances on a grid of cubes."""

    values: Floats
    """`values[i, j, k]` is the distance at `origin + cell * (i, j, k)`."""
    origin: Floats
    """The place of the first value."""
    cell: float
    """The distance between neighbouring values."""


@dataclass(eq=False)
class Hausdorff(Stored):
    """Proven bounds on how far any point of one surface is from the other."""

    lower_bound: float
    """The distance between `point_a` and `point_b`."""
    upper_bound: float
    """No point is farther."""
    farthest: str
    """Which of the two points is the farthest that was found, "a" or "b". The other is its nearest."""
    point_a: Floats
    """The point on A."""
    point_b: Floats
    """The point on B."""
    face_a: int
    """The face that `point_a` is on."""
    face_b: int
    """The face that `point_b` is on."""


def point_model(shape: ModelLike) -> _native.PointModel:
    return (shape if isinstance(shape, Model) else Mesh.of(shape))._point_model


def contains(
    model: ModelLike, points: ArrayLike, *, pose: ArrayLike | None = None, surface: bool = False, threads: int | None = None
) -> PerRow:
    """Whether each point is on the model or in its material. `points` has the shape (n, 3) or (3,)."""
    return point_model(model).contains(points, (pose, surface, threads))


def signed_distance(
    model: ModelLike, points: ArrayLike, *, pose: ArrayLike | None = None, surface: bool = False, threads: int | None = None
) -> SignedDistance:
    """The distance from each point to the model's surface, which is negative inside. With `surface`, a mesh has no inside."""
    return SignedDistance(*point_model(model).signed_distance(points, (pose, surface, threads)))


def closest_point(
    model: ModelLike, points: ArrayLike, *, pose: ArrayLike | None = None, surface: bool = False, threads: int | None = None
) -> SurfacePoint:
    """The nearest point of the model's surface to each point. From inside, the distance is 0 unless `surface` is set."""
    distance, point, face, _ = point_model(model).signed_distance(points, (pose, surface, threads))
    return SurfacePoint(max(distance, 0.0) if isinstance(distance, float) else distance.clip(min=0.0), point, face)


def cast_ray(
    model: ModelLike,
    origins: ArrayLike,
    directions: ArrayLike,
    *,
    pose: ArrayLike | None = None,
    surface: bool = False,
    threads: int | None = None,
) -> SurfacePoint:
    """The first point of the model's surface along each ray. One origin or one direction may serve all.

    A ray passes through the inner walls of overlapping shells, unless `surface` is set.
    """
    return SurfacePoint(*point_model(model).cast_ray(origins, directions, (pose, surface, threads)))


def distance_field(
    model: ModelLike,
    size: int = DEFAULTS["field_size"],
    *,
    padding: float = DEFAULTS["field_padding"],
    band: float | None = None,
    surface: bool = False,
    threads: int | None = None,
) -> DistanceField:
    """The exact signed distance at each place of a grid around the model.

    Args:
        size: The number of values along the longest side.
        padding: How far the grid reaches past the model's box, as a share of that box's longest side.
        band: Clamps the values to within this distance of 0, which saves the work for all that are farther.
    """
    values, origin, cell = point_model(model).distance_field((size, padding, band), surface, threads)
    return DistanceField(values, np.array(origin), cell)


def hausdorff(
    a: MeshLike, b: MeshLike, *, one_way: bool = False, rel_error: float = DEFAULTS["hausdorff_error"], threads: int | None = None
) -> Hausdorff:
    """The Hausdorff distance between the faces of two meshes, or only from A to B if `one_way`.

    The bounds may differ by the share `rel_error` of the lower one, or else by a millionth of the larger mesh's diagonal.
    """
    return Hausdorff(*_native.hausdorff(Mesh.of(a)._core, Mesh.of(b)._core, one_way, rel_error, threads))
