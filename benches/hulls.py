#!/usr/bin/env python3
"""Compares approximate hulls with CoACD's, in count, error, added volume and CPU time, on one thread.

CHECKER is a program that takes MESH and HULLS.obj, and prints JSON with the `error` and the `gap`
that it finds by sampling, as shares of the diagonal, and the `added` share of the volume. CoACD, trimesh and whatever CHECKER needs must
be installed.
"""

import argparse
import json
import os
import resource
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import geometric_mean

from program import Row, binary, hullwright, output, print_table

# An exact cover has a ratio of 0, which alone would make a geometric mean 0. It counts as this.
LEAST_RATIO = 0.05

# It runs in a process of its own, as it crashes on some meshes.
COACD = """
import sys, time, coacd, trimesh
coacd.set_log_level("off")
mesh = trimesh.load(sys.argv[1], force="mesh")
start = time.process_time()
hulls = coacd.run_coacd(coacd.Mesh(mesh.vertices, mesh.faces))
print(time.process_time() - start)
first = 1
with open(sys.argv[2], "w") as file:
    for points, faces in hulls:
        print("o hull", *(f"v {x} {y} {z}" for x, y, z in points), sep="\\n", file=file)
        print(*(f"f {a} {b} {c}" for a, b, c in faces + first), sep="\\n", file=file)
        first += len(points)
"""


def cpu_seconds(run: Callable[[], str]) -> tuple[str, float]:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start = spent()
    return run(), spent() - start


def compare(source: Path, checker: Path, scratch: Path) -> Row:
    mesh, hulls = scratch / "mesh.obj", scratch / "hulls.obj"
    hullwright("convert", source, "-o", mesh)

    def checked() -> Row:
        found: Row = json.loads(output(sys.executable, checker, mesh, hulls))
        return found

    def ours(*limit: object) -> Row:
        flags = ["--max-vertices", 256, "--threads", 1, "--json", "-o", hulls]
        text, seconds = cpu_seconds(partial(hullwright, "approximate", mesh, *limit, *flags))
        found: Row = json.loads(text) | {"seconds": seconds}
        sampled = checked()
        if sampled["gap"] > 0 or sampled["error"] > found["error_share"]:
            raise SystemExit(f"{source}: {found} is refuted by {sampled}")
        return found | {"added": sampled["added"]}

    seconds = float(output(sys.executable, "-c", COACD, mesh, hulls))
    theirs = checked() | {"seconds": seconds}
    return {"coacd": theirs, "at error": ours("--error", f"{100 * theirs['error']}%"), "at count": ours("--max-hulls", theirs["hulls"])}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checker", metavar="CHECKER", type=Path)
    parser.add_argument("meshes", metavar="MESH", type=Path, nargs="+")
    options = parser.parse_args()
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    binary()
    rows, ratios = [], []
    with tempfile.TemporaryDirectory() as scratch:
        for mesh in options.meshes:
            print(mesh, file=sys.stderr)
            theirs, at_error, at_count = compare(mesh, options.checker, Path(scratch)).values()
            errors = [100 * theirs["error"], 100 * at_count["error_share"]]
            added = [100 * theirs["added"], 100 * at_error["added"]]
            seconds = [theirs["seconds"], at_error["seconds"], at_count["seconds"]]
            rows.append([mesh.stem, theirs["hulls"], at_error["hulls"], *added, *errors, *seconds])
            ratios.append(
                [
                    at_error["hulls"] / theirs["hulls"],
                    max(added[1] / added[0], LEAST_RATIO),
                    max(errors[1] / errors[0], LEAST_RATIO),
                    theirs["seconds"] / at_error["seconds"],
                    theirs["seconds"] / at_count["seconds"],
                ]
            )
    print_table(
        [
            "Mesh",
            "CoACD's hulls",
            "Ours, at its error",
            "Its added volume, %",
            "Ours, at its error",
            "Its error, %",
            "Ours, at its count",
            "Its seconds",
            "Ours, at its error",
            "At its count",
        ],
        rows,
    )
    print_table(
        ["Hulls", "Added volume", "Error", "Times faster at its error", "At its count"],
        [[geometric_mean(column) for column in zip(*ratios)]],
    )


if __name__ == "__main__":
    main()
