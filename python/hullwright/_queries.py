"""Questions about two models."""

from numpy.typing import ArrayLike

from . import _native
from ._answers import Contacts, Depth, FirstContact, Proximity
from ._base import DEFAULTS, PerRow
from ._display import Page
from ._model import ModelLike, as_model, core_of


def distance(
    a: ModelLike,
    b: ModelLike,
    poses: ArrayLike | None = None,
    *,
    pose_a: ArrayLike | None = None,
    abs_error: float = 0.0,
    rel_error: float = 0.0,
    max_distance: float | None = None,
    surface: bool = False,
    threads: int | None = None,
) -> Proximity:
    """The exact distance between two models, with their closest points.

    Args:
        a: A `Model`. A mesh will do, but only a `Mesh` keeps its model for the next call.
        b: The other model.
        poses: Where B is, in the shape (n, 7) or (n, 4, 4). A row of seven is `tx, ty, tz, qx, qy, qz, qw`.
            One pose, or a translation of three numbers, gives plain values in place of arrays.
        pose_a: Where A is: one pose, or as many as `poses` has.
        abs_error: Stops once `distance` and `lower_bound` differ by at most this.
        rel_error: Stops once those two differ by at most this share of the lower one.
        max_distance: Searches no farther, which is quicker. Beyond it the distance is infinite.
        surface: Treats meshes as surfaces. By default a closed one is solid, so what is inside it meets it.
        threads: The default is one for each core. The answers do not depend on it.
    """
    return Proximity(*_native.distance(core_of(a), core_of(b), pose_a, poses, surface, threads, abs_error, rel_error, max_distance))


def intersects(
    a: ModelLike,
    b: ModelLike,
    poses: ArrayLike | None = None,
    *,
    pose_a: ArrayLike | None = None,
    surface: bool = False,
    threads: int | None = None,
) -> PerRow:
    """Whether two models share a point in each pose. Touching counts. The arguments are those of `distance`."""
    return _native.intersects(core_of(a), core_of(b), pose_a, poses, surface, threads)


def within(
    a: ModelLike,
    b: ModelLike,
    poses: ArrayLike | None = None,
    *,
    distance: float,
    pose_a: ArrayLike | None = None,
    surface: bool = False,
    threads: int | None = None,
) -> PerRow:
    """Whether two models are at most `distance` apart in each pose. It is quicker than measuring."""
    return _native.within(core_of(a), core_of(b), pose_a, poses, surface, threads, distance)


def depth(
    a: ModelLike,
    b: ModelLike,
    poses: ArrayLike | None = None,
    *,
    pose_a: ArrayLike | None = None,
    touch: float | None = None,
    rel_error: float | None = None,
    budget: int = DEFAULTS["depth_budget"],
    surface: bool = False,
    threads: int | None = None,
) -> Depth:
    """Whether two models are apart, touching or overlapping, and the shortest move of B that was found to free it.

    It is exact for convex models, and comes with a lower bound for others. It takes the arguments of `distance`, and these:

    Args:
        touch: Overlap up to this counts as touching. The default is what the meshes' rounding could cause.
        rel_error: Goes on until `depth` and `lower_bound` differ by at most this share of the lower one.
        budget: The most moves to try in reaching `rel_error`.
    """
    return Depth(*_native.depth(core_of(a), core_of(b), pose_a, poses, surface, threads, touch, rel_error, budget))


def contacts(
    a: ModelLike,
    b: ModelLike,
    poses: ArrayLike | None = None,
    *,
    within: float = 0.0,
    pose_a: ArrayLike | None = None,
    surface: bool = False,
    threads: int | None = None,
) -> Contacts:
    """The closest points of each pair of patches that are at most `within` apart.

    Contacts are between surfaces, so a model deep inside another has none. The other arguments are those of `distance`.
    """
    return Contacts(*_native.contacts(core_of(a), core_of(b), pose_a, poses, surface, threads, within))


def first_contact(
    a: ModelLike,
    b: ModelLike,
    start: ArrayLike,
    end: ArrayLike,
    *,
    pose_a: ArrayLike | None = None,
    end_a: ArrayLike | None = None,
    within: float = 0.0,
    touch: float | None = None,
    max_steps: int = DEFAULTS["max_steps"],
    surface: bool = False,
    threads: int | None = None,
) -> FirstContact:
    """When two models first meet, as B goes from the poses `start` to `end`. The time is never late, and no contact is missed.

    A model's origin moves in a straight line, and the model turns about it at a steady rate.
    It takes the arguments of `distance`, and these:

    Args:
        end_a: Where A goes from `pose_a`. By default it stays.
        within: The gap that counts as a hit.
        touch: Lets the models touch, slide and part. They hit once one has gone this far into the other.
        max_steps: Gives up on a motion after about this many steps, with the time that is proven safe.
    """
    return FirstContact(
        *_native.first_contact(core_of(a), core_of(b), pose_a, start, surface, threads, end_a, end, within, touch, max_steps)
    )


def view(a: ModelLike, b: ModelLike, poses: ArrayLike | None = None, *, surface: bool = False) -> Page:
    """A page that plays B through its poses in 3D, with its distance from A or its depth in it."""
    a, b = as_model(a), as_model(b)
    return Page(a._core.view_with(b._core, (a.name, b.name), poses, surface))
