#!/usr/bin/env python3
"""Asks whether a mesh's natural parts help to build its hierarchy, or to cover it with hulls.

It needs the Python package: pip install .
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

import numpy as np
from program import Row, print_table, timed

import hullwright as hw

ERROR = 0.02
MOST_PARTS = [4, 16]
ROUNDS = 3


def split_ratios(mesh: Path) -> list[float]:
    """Times and node pairs with the waterfall rule, as multiples of the default rule's."""

    def fastest(rule: str, workload: str, query: str) -> Row:
        options = ["--split", rule, "--workload", workload, "--query", query, "-n", 300]
        return min((timed(mesh, mesh, *options)[query] for _ in range(ROUNDS)), key=lambda row: float(row["mean_us"]))

    def ratios(query: str, *figures: str) -> Iterator[float]:
        pairs = [[fastest(rule, workload, query) for rule in ("waterfall", "compact")] for workload in ("near", "mixed")]
        return (geometric_mean(own[figure] / usual[figure] for own, usual in pairs) for figure in figures)

    return [*ratios("distance", "mean_us", "node_pairs", "build_ms"), *ratios("intersect", "mean_us")]


def hull_counts(path: Path) -> list[object]:
    """Each part is open, so it is filled first. The hulls of all are then checked against the whole."""
    mesh = hw.Mesh.load(path)
    tree, error = hw.PartitionTree.of_mesh(mesh), ERROR * mesh.diagonal
    row: list[object] = [len(hw.approximate(mesh, error=error).hulls)]
    for most in MOST_PARTS:
        labels = tree.labels(int(np.argmax(np.bincount(tree.nodes.layer) <= most)))
        parts = [hw.Mesh(mesh.vertices, mesh.faces[labels == part]).filled() for part in np.unique(labels)]
        hulls = [hull for part in parts for hull in hw.approximate(part, error=error).hulls]
        row += [len(parts), len(hulls), 100 * hw.certify(mesh, hulls).error / mesh.diagonal]
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("meshes", metavar="MESH", type=Path, nargs="+")
    meshes = parser.parse_args().meshes
    ratios = {mesh.stem: split_ratios(mesh) for mesh in meshes}
    ratios["Geometric mean"] = list(map(geometric_mean, zip(*ratios.values())))
    print_table(["Mesh", "Distance", "Node pairs", "Build", "Intersect"], ([name, *row] for name, row in ratios.items()))
    header = ["Mesh", "Hulls of the whole", *["Parts", "Their hulls", "Error %"] * len(MOST_PARTS)]
    print_table(header, ([mesh.stem, *hull_counts(mesh)] for mesh in meshes))


if __name__ == "__main__":
    main()
