"""Randomized trials and whole experiments."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, TypeAlias

import numpy as np

from . import _native
from ._base import DEFAULTS, FilePath, Stored, warn
from ._display import Page, Table, table_of_json
from ._mesh import Mesh, MeshLike
from ._patches import Heuristic, SeedOrder

Algorithm: TypeAlias = str | Heuristic | SeedOrder


@dataclass(eq=False, repr=False)
class Results(Stored):
    """What an experiment measured. Its tables are those of a result folder, and one that does not apply is empty."""

    trials: Table
    """A row for each measurement. `decompose` with a row's `seed` repeats it."""
    summary: Table
    """A row for each model and variant: means, their 95% intervals, and the ratio to the control."""
    pooled: Table
    """Each variant over all models."""
    comparisons: Table
    """A test of each pair of variants, with Holm's correction."""
    predictors: Table
    """How well each figure of a decomposition predicts the time of its queries."""
    text: str
    """The tables as the command line prints them."""
    report: Page
    """The report, with its plots. Jupyter shows it."""
    growth: Table
    """The exponent with which each time grows with the size of the model."""

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return self.report._repr_html_()


def results_of(tables: list[tuple[str, str]], text: str, report: str, warnings: list[str]) -> Results:
    warn(warnings)
    trials, summary, pooled, comparisons, predictors, growth = (
        table_of_json(dict(tables).get(name, "[]")) for name in ("trials", "summary", "pooled", "comparisons", "predictors", "growth")
    )
    return Results(trials, summary, pooled, comparisons, predictors, text, Page(report), growth)


def plain(value: object) -> object:
    """Converts a key's value to the built-in types that the library takes."""
    match value:
        case np.ndarray() | np.generic():
            return plain(value.tolist())
        case os.PathLike():
            return os.fspath(value)
        case str() | int() | float():
            return value
        case Mapping():
            return {str(plain(name)): plain(entry) for name, entry in value.items()}
        case Iterable():
            return [plain(entry) for entry in value]
    raise TypeError(f"a key of an experiment takes numbers, names or lists of them, not a {type(value).__name__}")


def unused(name: str, taken: Collection[str]) -> str:
    return next(choice for copy in count(1) if (choice := name if copy == 1 else f"{name}-{copy}") not in taken)


def listed_meshes(meshes: Any) -> tuple[list[str], dict[str, Mesh]]:
    """Returns the names for the key `models`, and the meshes among them that are in memory."""
    if isinstance(meshes, Mapping):
        return list(meshes), {name: Mesh.of(mesh) for name, mesh in meshes.items()}
    is_one = isinstance(meshes, str) or hasattr(meshes, "faces") or not isinstance(meshes, Iterable)
    sources = [os.fspath(it) if isinstance(it, str | os.PathLike) else Mesh.of(it) for it in ([meshes] if is_one else meshes)]
    names: list[str] = []
    for source in sources:
        names.append(source if isinstance(source, str) else unused(source.name, names + [it for it in sources if isinstance(it, str)]))
    return names, {name: source for name, source in zip(names, sources) if isinstance(source, Mesh)}


def listed_algorithms(algorithms: Any) -> tuple[list[str], dict[str, Heuristic]]:
    """Returns the names of the built-in algorithms, and the user's own heuristics by name."""
    if isinstance(algorithms, Mapping):
        algorithms = [replace(it, name=name) if isinstance(it, Heuristic) else Heuristic(it, name=name) for name, it in algorithms.items()]
    elif isinstance(algorithms, np.ndarray) and algorithms.dtype.kind in "UO":
        algorithms = algorithms.tolist()
    elif isinstance(algorithms, set | frozenset):
        raise TypeError("give the algorithms as a list, since the first is the control")
    is_list = isinstance(algorithms, Sequence) and not isinstance(algorithms, str)
    is_many = is_list and not any(isinstance(it, int | np.integer) for it in algorithms)
    built_in, own = [], dict[str, Heuristic]()
    for algorithm in algorithms if is_many else [algorithms]:
        if isinstance(algorithm, str):
            built_in.append(algorithm)
        else:
            heuristic = algorithm if isinstance(algorithm, Heuristic) else Heuristic(algorithm)
            own[unused(heuristic._label(), own)] = heuristic
    return built_in, own


def trials(
    meshes: MeshLike | Sequence[Any] | Iterable[MeshLike] | Mapping[str, MeshLike],
    algorithms: Algorithm | Sequence[Any] | Mapping[str, Heuristic | SeedOrder] | None = None,
    n: int = DEFAULTS["trials"],
    *,
    seed: int = DEFAULTS["seed"],
    output: FilePath | None = None,
    threads: int | None = None,
    **keys: Any,
) -> Results:
    """Decomposes each mesh many times with each algorithm, and compares them.

    Args:
        meshes: One mesh, a list, or a dict by name. If you give a `Mesh`, a heuristic receives that same object.
        algorithms: Names from `ALGORITHMS`, and heuristics of your own as `decompose` takes them. A dict names them.
            The default is "compact".
        n: The trials for each mesh and algorithm.
        seed: Each trial's seed derives from it, and is the same for every algorithm.
        output: A folder for the tables and the report. Work is saved as it goes, and the same call resumes it.
            The folder recognises a heuristic by its pieces for eight seeds. After an edit that seldom changes
            the pieces, use a new folder.
        threads: The default is one for each core.
        **keys: Any other key of an experiment file, such as `tolerances=[0, 1e-3]`, `control="swift-bfs"`,
            or `queries="distance"` to time queries on the pieces.
    """
    if repeated := {"models", "trials"} & keys.keys():
        raise TypeError(f"give the meshes and n as arguments, and not as the key {repeated.pop()!r}")
    names, given = listed_meshes(meshes)
    if not isinstance(partner := keys.get("partner"), str | os.PathLike | None):
        keys["partner"] = unused("partner", names)
        given[keys["partner"]] = Mesh.of(partner)
    built_in, own = (None, {}) if algorithms is None else listed_algorithms(algorithms)
    if own:
        warn(f"{key} is for the built-in algorithms; a Heuristic has settings of its own" for key in ("refine", "efforts") if key in keys)
    keys |= {"models": names, "algorithms": built_in, "trials": n, "seed": seed}
    values = {key: plain(value) for key, value in keys.items() if value is not None}
    methods = [heuristic._method(list(given.values()), name) for name, heuristic in own.items()]
    return results_of(*_native.study(None, values, [(name, mesh._core) for name, mesh in given.items()], methods, output, threads))


def experiment(
    file: FilePath,
    output: FilePath | None = None,
    *,
    heuristics: Sequence[Heuristic | SeedOrder] = (),
    threads: int | None = None,
) -> Results:
    """Runs an experiment file, as `hullwright run` does.

    Args:
        file: The TOML file.
        output: A folder for the tables and the report. Work is saved as it goes, and the same call resumes it.
        heuristics: Your own heuristics, to run beside the file's algorithms.
        threads: The default is one for each core.
    """
    built_in, own = listed_algorithms(heuristics)
    if built_in:
        raise ValueError(f"{built_in[0]!r} is no heuristic; name a built-in algorithm in the file")
    return results_of(*_native.study(file, {}, [], [it._method([], name) for name, it in own.items()], output, threads))
