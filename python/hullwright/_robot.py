"""Robots from URDF files."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._base import DEFAULTS, FilePath, Floats, Indices, PerRow, Stored, Texts, counted, warn
from ._display import Answer, Listing, Page, Viewable
from ._model import ModelLike, core_of


@dataclass(eq=False, repr=False)
class Joints(Listing):
    """A robot's joint values, in order. A planar, floating or spherical joint has several."""

    name: Texts
    """The joint's name, with an ending such as "_x" if it has several values."""
    kind: Texts
    """The joint's kind: "revolute", "continuous", "prismatic", "planar", "floating" or "spherical"."""
    limits: Floats
    """The least and the greatest value, which may be infinite. Queries answer past them too, unless an angle looks like degrees."""


@dataclass(eq=False, repr=False)
class Collisions(Listing):
    """The pairs of links that touch or overlap."""

    row: Indices
    """The row of the joint values."""
    link_a: Texts
    """The name of the first link."""
    link_b: Texts
    """The name of the second link."""


@dataclass(eq=False, repr=False)
class Clearance(Answer):
    """A robot's nearest pair of links. Each field has a row for each row of joint values, unless there was one."""

    distance: PerRow
    """The distance between the links. In a collision it is 0, or minus the depth if `signed` was set."""
    link_a: PerRow
    """The name of the first link."""
    link_b: PerRow
    """The name of the second link."""
    point_a: Floats
    """The first link's closest point, in the world."""
    point_b: Floats
    """The second link's closest point, in the world."""
    normal: Floats
    """The unit vector along which the second link would gain clearance fastest, or zero if no small move gains any."""
    gradient: Floats
    """The derivative of the distance by each joint value."""


@dataclass(eq=False, repr=False)
class PathVerdict(Answer):
    """Whether a motion keeps its margin. Each field has a row for each motion, unless there was one."""

    clear: PerRow
    """Whether the motion is proven to keep its margin."""
    verdict: PerRow
    """The verdict: "clear", "breached", or "unproven" where a pair runs too near the margin to tell."""
    fraction: PerRow
    """How far along the motion first fails, from 0 to 1. It is NaN for a clear motion."""
    link_a: PerRow
    """The name of the first link at fault, or None."""
    link_b: PerRow
    """The name of the second link at fault, or None."""
    distance: PerRow
    """The distance between those links at `fraction`."""


@dataclass(eq=False, repr=False)
class NearLinks(Listing):
    """The pairs of links that are within a margin. The fields after the first are those of `Clearance`."""

    row: Indices
    """The row of the joint values."""
    distance: Floats
    """The distance between the links."""
    link_a: Texts
    """The name of the first link."""
    link_b: Texts
    """The name of the second link."""
    point_a: Floats
    """The first link's closest point, in the world."""
    point_b: Floats
    """The second link's closest point, in the world."""
    normal: Floats
    """The unit vector along which the second link would gain clearance fastest."""
    gradient: Floats
    """The derivative of the distance by each joint value."""


@dataclass(eq=False)
class Plan(Stored):
    """A path whose every move is proven, or the reason that there is none."""

    solved: bool
    """Whether a path was found."""
    path: Floats
    """The waypoints, from the start to the goal, in the shape (n, joints). There are none if it is not solved."""
    reason: str | None
    """Why it is not solved, or None."""


class Robot(Viewable):
    """A robot's collision shapes, with any obstacles around it, and the pairs of them that are tested.

    By default every pair is tested, except links that are rigidly joined, or are parent and child. A query on a robot
    with no tested pair is an error.

    Queries take joint values in radians and metres, in the order of `joints`: one row, or many in the shape
    (n, joints). Named columns, as in a DataFrame or a dict, are read as those of a file are: by name, in any letter
    case, and in the unit that a name such as "turn (deg)" gives. Threads may share a robot that none of them changes.

    Args:
        urdf: The robot's URDF or MJCF file.
        srdf: A file that enables and disables pairs, and may declare a virtual joint for `free_base`.
        package_paths: Where `package://` is sought first. Then come the folders above the file, and those of
            `ROS_PACKAGE_PATH` and `AMENT_PREFIX_PATH`.
        gltf_up: The axis that is up in its glTF meshes.
        allow_damage: Takes the faces that are left in a damaged mesh, with a warning.
        from_visual: Takes each link's visual shapes in place of its collision shapes.
        surface: Treats meshes as surfaces, with no inside.
    """

    def __init__(
        self,
        urdf: FilePath,
        srdf: FilePath | None = None,
        *,
        package_paths: Sequence[FilePath] = (),
        gltf_up: Literal["y", "z"] = DEFAULTS["gltf_up"],
        allow_damage: bool = False,
        from_visual: bool = False,
        surface: bool = False,
    ) -> None:
        options = _native.RobotOptions(package_paths=package_paths, gltf_up=gltf_up, allow_damage=allow_damage, from_visual=from_visual)
        self._core = _native.Robot.load(urdf, options, surface)
        if srdf is not None:
            self._core.apply_srdf(srdf)
        warn(self._core.warnings(), urdf)
        warn(self._core.notices())

    @staticmethod
    def cell(robots: Mapping[str, "Robot"]) -> "Robot":
        """Joins robots into one, each at its base. Its links and joints are called "NAME/LINK", and come in this order.

        Each keeps its own pairs, and every link of one is tested against every link of another.
        """
        cell = Robot.__new__(Robot)
        cell._core = _native.Robot.cell([(name, robot._core) for name, robot in robots.items()])
        return cell

    @property
    def name(self) -> str:
        """The robot's name in its file."""
        return self._core.name()

    @property
    def links(self) -> list[str]:
        """The names of the robot's own links, and then those of the held parts and the obstacles."""
        return self._core.links()

    @property
    def joints(self) -> Joints:
        """The values of the joints that move, mimic no other and are not locked."""
        return Joints(*self._core.joints())

    @property
    def neutral_joints(self) -> Floats:
        """The values that leave every joint at its origin: 1 for a quaternion's w, and otherwise 0."""
        return np.array(self._core.neutral_joints())

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """The pairs of links that are tested."""
        return self._core.pairs()

    def set_base(self, pose: ArrayLike) -> None:
        """Puts the root link at `pose` in the world. Obstacles stay where they are."""
        self._core.set_base(pose)

    def free_base(self) -> None:
        """Lets the SRDF's virtual joint move the robot. Its values come first in `joints`."""
        self._core.free_base()

    def lock(self, joint: str, values: ArrayLike = ()) -> None:
        """Holds a joint still, at its origin or else at `values`. The joint is then no longer in `joints`."""
        warn(self._core.lock(joint, values))

    def add_obstacle(self, name: str, model: ModelLike, pose: ArrayLike | None = None) -> None:
        """Adds a body that stands still in the world. It is tested against all links and held parts."""
        self._core.add_obstacle(name, core_of(model), pose)

    def load_obstacles(self, path: FilePath) -> None:
        """Adds the bodies of a scene file that has one frame."""
        warn(self._core.load_obstacles(path))

    def attach(self, link: str, name: str, model: ModelLike, pose: ArrayLike | None = None) -> None:
        """Fixes a part to a link, at `pose` in its frame.

        The part is not tested against that link, what is rigidly joined to it, or the links below it. `ignore` leaves out more.
        """
        self._core.attach(link, name, core_of(model), pose)

    def move(self, name: str, pose: ArrayLike) -> None:
        """Gives an obstacle a new pose in the world, or a held part one in the frame of its link."""
        self._core.move_body(name, pose)

    def remove(self, name: str) -> None:
        """Takes an obstacle or a held part away. The last of `links` takes its place."""
        self._core.remove(name)

    def pick_up(self, link: str, name: str, joints: ArrayLike) -> None:
        """Makes an obstacle a part that `link` holds, just as the two lie at these joint values."""
        self._core.pick_up(link, name, joints)

    def release(self, name: str, joints: ArrayLike) -> None:
        """Lets go of a held part, which becomes an obstacle where it is at these joint values."""
        self._core.release(name, joints)

    def ignore(self, a: str, b: str) -> None:
        """Stops testing a pair of links, held parts or obstacles."""
        self._core.ignore([(a, b)])

    def test_only(self, pairs: Iterable[tuple[str, str]]) -> None:
        """Tests exactly these pairs. A held part or an obstacle that none of them names keeps the pairs that it had."""
        self._core.test_only(list(pairs))

    def load_joints(self, path: FilePath, *, degrees: bool = False) -> Floats:
        """Reads a table with a column for each joint, by name. With `degrees`, its angles are converted."""
        rows, warnings = self._core.load_joints(path, degrees)
        warn(warnings)
        return rows

    def random_joints(self, count: int, *, seed: int = DEFAULTS["seed"]) -> Floats:
        """Draws `count` rows of joint values, uniform within their limits. A length with no limits stays at 0."""
        return self._core.random_joints(count, seed)

    def link_poses(self, joints: ArrayLike) -> Floats:
        """Where each of `links` is in the world, in the shape (links, 4, 4) or (n, links, 4, 4)."""
        return self._core.link_poses(joints)

    def link_jacobians(self, joints: ArrayLike) -> Floats:
        """The Jacobian of each of `links`, in the shape (links, 6, joints) or (n, links, 6, joints).

        Its first three rows are the velocity of the link's origin, and the last three its angular velocity, along the world's axes.
        """
        return self._core.link_jacobians(joints)

    def collides(self, joints: ArrayLike, *, threads: int | None = None) -> PerRow:
        """Whether any tested pair touches or overlaps."""
        found = self._core.collides(joints, threads)
        if isinstance(found, np.ndarray) and len(found) > 1 and found.all():
            warn(self._core.row_notices(joints), self.name)
        return found

    def collisions(self, joints: ArrayLike, *, threads: int | None = None) -> Collisions:
        """Lists all the tested pairs that touch or overlap."""
        return Collisions(*self._core.collisions(joints, threads))

    def clearance(self, joints: ArrayLike, *, signed: bool = False, threads: int | None = None) -> Clearance:
        """The least distance of any pair, exactly, with its gradient. If `signed`, it is minus the depth in a collision."""
        return Clearance(*self._core.clearance(joints, signed, threads))

    def pairs_within(self, joints: ArrayLike, margin: float, *, signed: bool = False, threads: int | None = None) -> NearLinks:
        """Lists every tested pair that is at most `margin` apart, with its distance, its points and its gradient."""
        return NearLinks(*self._core.pairs_within(joints, margin, signed, threads))

    def path(
        self,
        start: ArrayLike,
        end: ArrayLike,
        *,
        margin: float = 0.0,
        self_margin: float | None = None,
        touch: float = 0.0,
        threads: int | None = None,
    ) -> PathVerdict:
        """Proves that every pair stays apart, and `margin` apart, as the joints move at steady rates from `start` to `end`.

        It does not sample, so no obstacle is too thin. For the moves between waypoints, give `rows[:-1]` and `rows[1:]`.

        `self_margin` takes the place of `margin` between the robot's own links and held parts. With a `touch` above 0, a
        link that is that near to an obstacle at either end needs no margin from it, and may overlap it by up to that much.
        """
        return PathVerdict(*self._core.path(start, end, (margin, self_margin, touch), threads))

    def path_is_clear(
        self,
        starts: ArrayLike,
        ends: ArrayLike,
        *,
        margin: float = 0.0,
        self_margin: float | None = None,
        touch: float = 0.0,
        threads: int | None = None,
    ) -> PerRow:
        """Whether each move is proven to be clear. It is quicker than `path`, as it does not seek the first breach."""
        return self._core.path_is_clear(starts, ends, (margin, self_margin, touch), threads)

    def plan(
        self,
        start: ArrayLike,
        goal: ArrayLike,
        *,
        margin: float = 0.0,
        self_margin: float | None = None,
        touch: float = 0.0,
        seed: int = DEFAULTS["seed"],
        budget: int = DEFAULTS["plan_budget"],
        threads: int | None = None,
    ) -> Any:
        """Plans a short path within the joints' limits, and gives a `Plan`. The margins are those of `path`.

        The same `seed` gives the same path. It gives up after trying `budget` moves. With many starts or goals, it gives a
        list of plans, which the `threads` share out.
        """
        is_single, found = self._core.plan(start, goal, (margin, self_margin, touch), (seed, budget), threads)
        plans = [Plan(reason is None, path, reason) for path, reason in found]
        return plans[0] if is_single else plans

    def sample_srdf(self, samples: int = DEFAULTS["samples"], *, seed: int = DEFAULTS["seed"]) -> str:
        """The text of an SRDF that disables each pair that collides at rest, nearly always, or never in `samples` random poses."""
        text, warnings = self._core.sample_srdf(samples, seed)
        warn(warnings, self.name)
        return text

    def view(self, joints: ArrayLike | None = None) -> Page:
        """A page that plays the robot through rows of joint values, with a plot of its clearance. By default every joint is at 0."""
        return Page(self._core.view(self.neutral_joints if joints is None else joints))

    def __copy__(self) -> "Robot":
        """The copy is deep, so that obstacles added to it do not appear in the original."""
        return copy.deepcopy(self)

    def _shown_faces(self) -> int:
        return self._core.face_count()

    def __repr__(self) -> str:
        counts = counted(len(self.joints), "joint"), counted(len(self.links), "link"), counted(len(self.pairs), "pair")
        return f"<Robot {self.name!r}: {', '.join(counts)} tested>"
