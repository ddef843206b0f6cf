"""What every part of the package shares: its types, its warnings and the form of its pickles."""

import inspect
import os
import warnings
from collections.abc import Iterable
from functools import cached_property
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native

FilePath: TypeAlias = str | os.PathLike[str]
Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.int64]
Texts: TypeAlias = NDArray[np.object_]
# A value of this type is an array for a batch, and a plain value for one input. Shapes are not part of
# an array's type, so it is `Any`, as in NumPy's own functions of that kind.
PerRow: TypeAlias = Any

# Signatures take their defaults from the library, so that they are those of the command line too.
DEFAULTS = _native.defaults()

Array = TypeVar("Array", bound=NDArray[Any])


class HullwrightWarning(UserWarning):
    """Something in the input was passed over or looks mistaken, but the work went on."""


def warn(sentences: Iterable[str], about: object = None) -> None:
    """Issues each distinct warning at the user's own line, however deep in the package it arose."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    for sentence in dict.fromkeys(sentences):
        warnings.warn(sentence if about is None else f"{about}: {sentence}", HullwrightWarning, stacklevel=level)


class Stored:
    """An object whose pickle has the number of its format, and leaves out its cached properties."""

    def __getstate__(self) -> tuple[int, dict[str, Any]]:
        kept = {name: value for name, value in vars(self).items() if not isinstance(getattr(type(self), name, None), cached_property)}
        return _native.FORMAT, kept

    def __setstate__(self, state: tuple[int, dict[str, Any]]) -> None:
        if state[0] != _native.FORMAT:
            raise ValueError(f"this pickle has format {state[0]}, but this release of Hullwright reads format {_native.FORMAT}")
        vars(self).update(state[1])


def read_only(array: Array) -> Array:
    """Protects a copy of native data, since a change to the copy would have no effect."""
    array.flags.writeable = False
    return array


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def as_array(name: str, given: ArrayLike, *layouts: str) -> NDArray[Any]:
    """Refuses masked values. Named columns are picked by the first of `layouts`, such as "x y z", that they fit."""
    if layouts:
        given = _native.named_columns(name, given, [layout.split() for layout in layouts])
    _native.refuse_masked(name, given)
    return np.asarray(given)


def indices(name: str, given: ArrayLike, limit: int = 2**32, rows: Indices | None = None) -> NDArray[np.uint32]:
    """Checks for whole numbers below `limit`. `rows` gives the row to name in an error, in place of the first index."""
    array = as_array(name, given)
    if array.dtype.kind not in "iuf":
        raise ValueError(f"{name} must be whole numbers, not {array.dtype}")
    is_good = (array >= 0) & (array < limit)
    if array.dtype.kind == "f":
        is_good &= array == np.floor(array)
    if not is_good.all():
        place = tuple(np.argwhere(~is_good)[0])
        row = place[0] if rows is None else rows[place]
        raise ValueError(f"{name}, row {row}: {array[place]} is not a whole number from 0 to {limit - 1}")
    return np.array(array, dtype=np.uint32, order="C")
