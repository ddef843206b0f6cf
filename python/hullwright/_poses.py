"""Making and reading poses."""

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._base import FilePath, Floats, as_array


def make_poses(translations: ArrayLike, quaternions: ArrayLike = (0, 0, 0, 1)) -> Floats:
    """Makes rows of `tx, ty, tz, qx, qy, qz, qw`. Either argument may be a single row, which is then used in every pose.

    A quaternion has its scalar last, as in SciPy, ROS and Pinocchio. MuJoCo and FCL put it first.
    """
    parts = as_array("translations", translations, "tx ty tz", "x y z"), as_array("quaternions", quaternions, "qx qy qz qw", "x y z w")
    for name, part, width in zip(("translations", "quaternions"), parts, (3, 4)):
        if part.ndim not in (1, 2) or part.shape[-1] != width:
            raise ValueError(f"{name} must have the shape (n, {width}) or ({width},), not {part.shape}")
    poses = np.empty((*np.broadcast_shapes(parts[0].shape[:-1], parts[1].shape[:-1]), 7))
    poses[..., :3], poses[..., 3:] = parts
    return poses


def pose_matrices(poses: ArrayLike) -> Floats:
    """The 4 by 4 matrix of each pose, or of one."""
    return _native.pose_matrices(poses)


def load_poses(path: FilePath) -> Floats:
    """The poses of a table with the columns `tx` to `qw`, or `m00` to `m33`, as an array of shape (n, 7)."""
    return _native.load_poses(path)
