"""The answers to queries. Points and vectors are in the world's frame. A missing number is NaN, and a missing face is -1."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ._base import Floats, Indices, PerRow, Texts
from ._display import Answer, Listing


@dataclass(eq=False, repr=False)
class Proximity(Answer):
    """How near two models are. Each field has a row for each pose, unless there was one pose."""

    distance: PerRow
    """The distance. It is 0 unless the models are apart, and infinite beyond `max_distance`."""
    lower_bound: PerRow
    """The true distance is proven to be at least this. It equals `distance` unless an error was allowed."""
    relation: PerRow
    """How the models lie: "apart", "intersecting", "a_inside_b" or "b_inside_a"."""
    point_a: Floats
    """A's closest point. Unless the models are apart, it is a point that both share."""
    point_b: Floats
    """B's closest point."""
    face_a: PerRow
    """The face that `point_a` is on."""
    face_b: PerRow
    """The face that `point_b` is on."""


@dataclass(eq=False, repr=False)
class Depth(Answer):
    """How deep two models overlap. Each field has a row for each pose, unless there was one pose."""

    depth: PerRow
    """The length of `translation`. It is 0 if the models are apart or touching."""
    lower_bound: PerRow
    """A proven lower bound on the depth: no shorter move frees B."""
    signed_distance: PerRow
    """The distance if the models are apart, and otherwise minus the depth."""
    relation: PerRow
    """How the models lie: "apart", "touching" or "overlapping". It is "undecided" if the budget could not tell the last two apart."""
    translation: Floats
    """The shortest move that was found to free B."""
    point_a: Floats
    """A's point that is closest to B, once B has moved."""
    point_b: Floats
    """B's point that is closest to A, once B has moved."""
    normal: Floats
    """The unit vector from A toward B at those points."""
    face_a: PerRow
    """The face that `point_a` is on."""
    face_b: PerRow
    """The face that `point_b` is on."""


@dataclass(eq=False, repr=False)
class FirstContact(Answer):
    """How a motion ends. Each field has a row for each motion, unless there was one."""

    hits: PerRow
    """Whether the models may meet. It is False only if the whole motion is proven clear."""
    time: PerRow
    """A time from 0 to 1, before which the models do not meet. It is NaN for a clear motion."""
    undecided: PerRow
    """Whether the search gave up at `time`."""
    point_a: Floats
    """The point of contact on A, at that time."""
    point_b: Floats
    """The point of contact on B, at that time."""
    normal: Floats
    """The unit vector from A toward B."""
    face_a: PerRow
    """The face that `point_a` is on."""
    face_b: PerRow
    """The face that `point_b` is on."""


@dataclass(eq=False, repr=False)
class Contacts(Listing):
    """The places where patches of A come closest to patches of B. Rows are sorted by pose, and then by distance."""

    pose: Indices
    """The row of the pose."""
    distance: Floats
    """The distance between the two patches. It is 0 where they touch or cross."""
    depth: Floats
    """How far B must move along the normal for the two patches to part, or minus their distance."""
    point_a: Floats
    """The point on A."""
    point_b: Floats
    """The point on B."""
    normal: Floats
    """The unit vector from A toward B."""
    normal_is_from_face: NDArray[np.bool_]
    """Whether the points coincide, so that the normal comes from the faces around them."""
    face_a: Indices
    """A face of A that holds its point."""
    face_b: Indices
    """A face of B that holds its point."""
    piece_a: Indices
    """The patch of `face_a`, in A's `Model.pieces`."""
    piece_b: Indices
    """The patch of `face_b`, in B's `Model.pieces`."""
    feature_a: Texts
    """The smallest part of A that holds its point: "vertex", "edge" or "face"."""
    feature_b: Texts
    """The smallest part of B that holds its point: "vertex", "edge" or "face"."""
    ids_a: Indices
    """Two numbers that name `feature_a`. An edge has its two vertices, and a vertex or a face has its number and -1."""
    ids_b: Indices
    """Two numbers that name `feature_b`, as `ids_a` does for A."""


@dataclass(eq=False, repr=False)
class SurfacePoint(Answer):
    """A place on a model. Each field has a row for each point or ray, unless there was one."""

    distance: PerRow
    """The distance to `point`. It is 0 from a point in the material, and infinite for a ray that misses."""
    point: Floats
    """The point on the model."""
    face: PerRow
    """The face that `point` is on."""
