"""Many moving bodies."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from . import _native
from ._answers import Depth, FirstContact, Proximity, SurfacePoint
from ._base import DEFAULTS, FilePath, Floats, Indices, PerRow, Texts, counted, warn
from ._display import Listing, Page, Viewable
from ._mesh import announced
from ._model import Model, ModelLike, as_model


@dataclass(eq=False, repr=False)
class Pairs(Listing):
    """Pairs of bodies."""

    a: Texts
    """The name of the first body."""
    b: Texts
    """The name of the second body."""


@dataclass(eq=False, repr=False)
class NearPairs(Proximity, Pairs):
    """Pairs of bodies, by the names `a` and `b`, each with the fields of a `Proximity`."""


@dataclass(eq=False, repr=False)
class Fits(Depth, Pairs):
    """Pairs of bodies, by the names `a` and `b`, each with the fields of a `Depth`. The thickest overlaps come first."""

    overlap_volume: Floats
    """The volume that the bodies share. It is NaN if they overlap and one has no inside."""
    thickness: Floats
    """The diameter of the largest ball that was found in both bodies. It is NaN where the volume is."""
    place: Floats
    """The centre of that ball, or NaN if there is none."""


@dataclass(eq=False, repr=False)
class MeetingPairs(FirstContact, Pairs):
    """Pairs of bodies, by the names `a` and `b`, each with the fields of a `FirstContact`."""


@dataclass(eq=False, repr=False)
class BodyPoint(SurfacePoint):
    """A place on one of a scene's bodies."""

    body: PerRow
    """The body's name, or None if no body was found."""


class PairQueries:
    """The queries that a scene and a scene file share."""

    @property
    def _bodies_now(self) -> _native.Scene | _native.Playback:
        raise NotImplementedError

    def intersecting_pairs(self) -> list[tuple[str, str]]:
        """The names of the bodies that share a point."""
        return self._bodies_now.intersecting_pairs()

    def pairs_within(self, distance: float) -> NearPairs:
        """The pairs that are at most `distance` apart, with their closest points."""
        return NearPairs(*self._bodies_now.pairs_within(distance))

    def nearest_bodies(self) -> NearPairs:
        """Each body, with the nearest other that it is tested against."""
        return NearPairs(*self._bodies_now.nearest_bodies())

    def fits(
        self,
        within: float | None = None,
        *,
        touch: float | None = None,
        rel_error: float | None = None,
        budget: int = DEFAULTS["depth_budget"],
    ) -> Fits:
        """The pairs that overlap, touch, or are at most `within` apart, as in the check of an assembly.

        By default, `within` is a hundredth of the smaller body's diagonal. The other arguments are those of `depth`.
        """
        return Fits(*self._bodies_now.fits(within, touch, rel_error, budget))


class Scene(PairQueries, Viewable):
    """Named bodies, each a model in a pose. An octree finds the close pairs, and exact queries test them on all cores.

    Only one thread at a time may use a scene.

    Args:
        surface: Treats meshes as surfaces, with no inside.
    """

    def __init__(self, *, surface: bool = False) -> None:
        self._surface = surface
        self._bodies: dict[str, tuple[Model, str | None]] = {}
        self._groups: dict[str, int] = {}
        self._ignored_pairs: set[tuple[str, str]] = set()
        self._ignored_groups: set[tuple[str, str]] = set()

    @staticmethod
    def load_parts(
        path: FilePath,
        *,
        scale: float = DEFAULTS["scale"],
        weld: float = DEFAULTS["weld"],
        allow_damage: bool = False,
        deflection: float | None = None,
    ) -> "Scene":
        """An assembly, with a body for each of the parts that `Mesh.load_parts` gives. The copies of a part share one model."""
        options = _native.MeshOptions(scale=scale, weld=weld, allow_damage=allow_damage, deflection=deflection)
        scene, models = Scene(), dict[int, Model]()
        for name, shape, core, pose in _native.Mesh.load_instances(path, options):
            if shape not in models:
                models[shape] = Model(announced(core, name))
            scene.add(name, models[shape], pose)
        return scene

    @cached_property
    def _core(self) -> _native.Scene:
        return _native.Scene.empty(self._surface)

    @property
    def _bodies_now(self) -> _native.Scene:
        return self._core

    def _group(self, name: str) -> int:
        return self._groups.setdefault(name, len(self._groups))

    @property
    def names(self) -> list[str]:
        """The names of the bodies, in the order in which they were added."""
        return list(self._bodies)

    @property
    def poses(self) -> Floats:
        """Where each of `names` is, in the shape (n, 7). It is a copy: see `set_poses`."""
        return self._core.poses(self.names)

    def add(self, name: str, model: ModelLike, pose: ArrayLike | None = None, *, group: str | None = None) -> None:
        """Adds a body. Many bodies may share one `Model`. Its `group` is a name that `ignore_groups` takes."""
        model = as_model(model)
        self._core.add(name, model._core, pose, None if group is None else self._group(group))
        self._bodies[name] = model, group

    def remove(self, name: str) -> None:
        """Removes a body, and forgets the ignored pairs that it was in."""
        self._core.remove(name)
        del self._bodies[name]
        self._ignored_pairs = {pair for pair in self._ignored_pairs if name not in pair}

    def set_poses(self, poses: ArrayLike, names: str | Iterable[str] | None = None) -> None:
        """Moves the bodies with these `names`, or else all. One call for a whole frame costs least."""
        self._core.set_poses(self._chosen(names), poses)

    def ignore(self, a: str, b: str) -> None:
        """Leaves a pair of bodies out of every answer."""
        self._core.ignore_pair(a, b)
        self._ignored_pairs.add((a, b))

    def ignore_groups(self, a: str, b: str) -> None:
        """Leaves out every pair with a body in each group. The two may be the same."""
        self._core.ignore_groups(self._group(a), self._group(b))
        self._ignored_groups.add((a, b))

    def first_contacts(
        self,
        ends: ArrayLike,
        names: str | Iterable[str] | None = None,
        *,
        within: float = 0.0,
        touch: float | None = None,
        max_steps: int = DEFAULTS["max_steps"],
    ) -> MeetingPairs:
        """The pairs that would meet if the bodies with these `names`, or else all, went to the poses `ends`. It moves nothing."""
        return MeetingPairs(*self._core.first_contacts(self._chosen(names), ends, within, touch, max_steps))

    def closest_point(self, points: ArrayLike) -> BodyPoint:
        """The nearest body to each point, and the nearest place on it."""
        return BodyPoint(*self._core.closest_point(points))

    def cast_ray(self, origins: ArrayLike, directions: ArrayLike) -> BodyPoint:
        """The first surface along each ray."""
        return BodyPoint(*self._core.cast_ray(origins, directions))

    def view(self) -> Page:
        """A page that shows the scene in 3D as it stands, and marks the closest pair."""
        return Page(self._core.view())

    def view_overlaps(self, *, touch: float | None = None) -> Page:
        """A page that shows the scene in 3D, and steps through the overlaps that `fits` finds."""
        return Page(self._core.view_overlaps(touch))

    def _chosen(self, names: str | Iterable[str] | None) -> list[str]:
        return self.names if names is None else [names] if isinstance(names, str) else list(names)

    def _shown_faces(self) -> int:
        return sum(model._shown_faces() for model in {model._core: model for model, _ in self._bodies.values()}.values())

    def __getstate__(self) -> tuple[int, dict[str, Any]]:
        format, kept = super().__getstate__()
        return format, kept | {"_poses": self.poses}

    def __setstate__(self, state: tuple[int, dict[str, Any]]) -> None:
        super().__setstate__(state)
        bodies, self._bodies = self._bodies, {}
        for (name, (model, group)), pose in zip(bodies.items(), vars(self).pop("_poses")):
            self.add(name, model, pose, group=group)
        for pair in self._ignored_pairs:
            self.ignore(*pair)
        for pair in self._ignored_groups:
            self.ignore_groups(*pair)

    def __len__(self) -> int:
        return len(self._bodies)

    def __contains__(self, name: object) -> bool:
        return name in self._bodies

    def __repr__(self) -> str:
        return f"<Scene of {counted(len(self), 'body', 'bodies')}>"


class Playback(PairQueries):
    """A scene file, played a frame at a time. Looping over it gives each frame's number, and its queries are about that frame.

    Args:
        path: The file, as `hullwright scene` takes it.
        ignore: Pairs of bodies or groups to leave out, beside those that the file names.
    """

    def __init__(self, path: FilePath, *, ignore: Sequence[tuple[str, str]] = ()) -> None:
        self._core, warnings = _native.Playback.load(path)
        self._path, self._ignored = Path(path).absolute(), list(ignore)
        self._frame: float | None = None
        warn(warnings)
        for a, b in ignore:
            self._core.ignore(a, b)

    @property
    def _bodies_now(self) -> _native.Playback:
        if self._frame is None:
            raise ValueError("no frame has been played yet; loop over the playback, or call next() on it")
        return self._core

    def first_contacts(self, *, within: float = 0.0, touch: float | None = None, max_steps: int = DEFAULTS["max_steps"]) -> MeetingPairs:
        """The pairs that meet on the way from the frame before to this one."""
        return MeetingPairs(*self._bodies_now.first_contacts(within, touch, max_steps))

    def view(self) -> Page:
        """A page that plays the whole file in 3D, with a plot of the least distance."""
        return Page(_native.Playback.view(self._path, self._path.stem, self._ignored))

    def __iter__(self) -> Iterator[float]:
        return self

    def __next__(self) -> float:
        if (frame := self._core.advance()) is None:
            raise StopIteration
        self._frame = frame
        return frame

    def __repr__(self) -> str:
        return f"<Playback of {self._path.name!r}, {'before its first frame' if self._frame is None else f'at frame {self._frame:g}'}>"


def overlapping_boxes(boxes: ArrayLike) -> Indices:
    """Each pair of axis-aligned boxes that share a point, ascending, in the shape (pairs, 2).

    `boxes` has the lowest and the highest corner of each, in the shape (n, 2, 3) or (n, 2, 2).
    """
    return _native.overlapping_boxes(boxes)
