#!/usr/bin/env python3
"""Times booleans beside manifold3d, and the interference report of ever more parts.

Each MESH is combined with a turned copy of itself. It needs the `hullwright` package from a release build, and
`pip install manifold3d`.
"""

import argparse
import importlib
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
from program import binary, hullwright, print_table

import hullwright as hw

# It comes without types.
manifold3d = importlib.import_module("manifold3d")

PASSES = 5
TURN = np.array([0.2, 0.3, 0.4, 0.71**0.5])


def seconds(run: Callable[[], object]) -> float:
    def once() -> float:
        start = time.perf_counter()
        run()
        return time.perf_counter() - start

    return min(once() for _ in range(PASSES))


def compare(path: Path) -> list[float]:
    """The milliseconds of each engine, for a volume and a union of solids that are ready, and for a union from arrays."""
    mesh = hw.Mesh.load(path)
    centre = mesh.vertices.mean(axis=0)
    centred = mesh.moved(-centre)
    arrays = [(np.array(it.vertices), np.array(it.faces, dtype=np.uint64)) for it in (centred, centred.moved([0, 0, 0, *TURN]))]

    def ours() -> list[hw.Mesh]:
        return [hw.Mesh(*pair) for pair in arrays]

    def theirs() -> list[Any]:
        return [manifold3d.Manifold(manifold3d.Mesh64(*pair)) for pair in arrays]

    def their_union(one: Any, other: Any) -> object:
        return (one + other).to_mesh64()

    (a, b), (p, q) = ours(), theirs()
    union = hw.union(a, b)
    if union is None or not np.allclose([hw.overlap_volume(a, b), union.volume], [(p ^ q).volume(), (p + q).volume()], rtol=1e-6, atol=0):
        raise SystemExit(f"{path}: the volumes differ")
    jobs: list[Callable[[], object]] = [
        lambda: hw.overlap_volume(a, b),
        lambda: (p ^ q).volume(),
        lambda: hw.union(a, b),
        lambda: their_union(p, q),
        lambda: hw.union(*ours()),
        lambda: their_union(*theirs()),
    ]
    return [1000 * seconds(job) for job in jobs]


def report_seconds(count: int, is_regular: bool, scratch: Path) -> float:
    """Gears lie on a floor under a roof, each meshing too deeply with the next. Unless `is_regular`, no two pairs are alike."""
    angles = np.zeros(count) if is_regular else np.random.default_rng(1).uniform(0, np.pi, count)
    rows = [f"g{n},gear,{2.2 * (n % 25)},{3 * (n // 25)},0,0,0,{np.sin(angle)},{np.cos(angle)}" for n, angle in enumerate(angles)]
    walls = ["floor,box:10000 10000 1,0,0,-0.65,0,0,0,1", "roof,box:10000 10000 1,0,0,50,0,0,0,1"]
    scene = scratch / "gears.csv"
    scene.write_text("\n".join(["body,model,tx,ty,tz,qx,qy,qz,qw", *walls, *rows]) + "\n")
    return seconds(lambda: hullwright("scene", "--fit", scene))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("meshes", metavar="MESH", type=Path, nargs="+")
    parser.add_argument("--assemblies", metavar="FILE", type=Path, nargs="*", default=[], help="STEP or 3MF files to report on")
    options = parser.parse_args()
    binary()
    times = {}
    for path in options.meshes:
        try:
            times[path.stem] = compare(path)
        except manifold3d.ManifoldError as error:
            print(f"manifold3d refuses {path}: {error}", file=sys.stderr)
    jobs = ["Shared volume", "Union", "Union, from arrays"]
    print_table(["Mesh", *(name for job in jobs for name in (job, "manifold3d"))], [[name, *row] for name, row in times.items()])
    print_table(jobs, [[geometric_mean(row[2 * job] / row[2 * job + 1] for row in times.values()) for job in range(len(jobs))]])
    with tempfile.TemporaryDirectory() as scratch:
        rows = [[count, *(report_seconds(count, it, Path(scratch)) for it in (True, False))] for count in (50, 500, 5000)]
    print_table(["Gears", "Seconds, all alike", "Seconds, none alike"], rows)
    print_table(["File", "Seconds"], [[path.name, seconds(partial(hullwright, "scene", "--fit", path))] for path in options.assemblies])


if __name__ == "__main__":
    main()
