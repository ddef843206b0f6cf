#!/usr/bin/env python3
"""Runs the experiments in experiments/findings, and prints the tables of docs/findings.md.

Finished experiments in DIR are not run again.
"""

import argparse
import csv
import statistics
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from program import ROOT, Row, hullwright, print_table

BASELINE = "swift-cresting"
CONTROL = "triangles"


def geometric_mean(values: Iterable[float]) -> float:
    """Where hulls settle every query of a workload, it has no node pairs at all."""
    values = list(values)
    return statistics.geometric_mean(values) if all(values) else 0.0


def run(name: str, folder: Path, table: str = "summary") -> list[Row]:
    hullwright("run", ROOT / "experiments" / "findings" / f"{name}.toml", "-o", folder / name)
    with open(folder / name / f"{name}-{table}.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    # The table has the time of all trials together, and the experiments differ in their numbers of trials.
    return [row | {"seconds": float(row["seconds"]) / int(row["trials"])} if row.get("seconds") else row for row in rows]


def ratios(rows: list[Row], baseline: list[Row], figure: str) -> list[float]:
    """For each model, the figure as a multiple of the baseline's, over all its workloads."""

    def mean(among: list[Row], model: str) -> float:
        return geometric_mean(float(row[figure]) for row in among if row["model"] == model)

    return [mean(rows, model) / mean(baseline, model) for model in dict.fromkeys(row["model"] for row in rows)]


def with_range(values: list[float]) -> str:
    return f"{geometric_mean(values):.3f} ({min(values):.2f}–{max(values):.2f})"


def grouped(rows: list[Row], *columns: str) -> dict[tuple[str, ...], list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row[column] for column in columns)].append(row)
    return groups


def print_counts(greedy: list[Row], searched: list[Row]) -> None:
    baseline = {row["model"]: float(row["pieces_mean"]) for row in greedy if row["variant"] == BASELINE}
    header = ["Model", "Triangles", f"`{BASELINE}`", "`fewest`", "Lower bound", "Seconds for `fewest`"]
    print_table(
        header,
        (
            [
                row["model"],
                int(row["triangles"]),
                round(baseline[row["model"]]),
                int(row["pieces_min"]),
                int(row["lower_bound"]),
                f"{float(row['seconds']):.1f}",
            ]
            for row in searched
        ),
    )


def print_variants(rows: list[Row]) -> None:
    variants = grouped(rows, "variant")

    def line(name: str, own: list[Row]) -> list[object]:
        unevenness = statistics.fmean(float(row["size_sd_mean"]) / float(row["size_mean"]) for row in own)
        area_unevenness = statistics.fmean(float(row["area_sd_mean"]) / float(row["area_mean"]) for row in own)
        pieces, seconds = (ratios(own, variants[BASELINE,], figure) for figure in ["pieces_mean", "seconds"])
        return [name, with_range(pieces), unevenness, area_unevenness, f"{geometric_mean(seconds):.1f}"]

    header = ["Algorithm", "Pieces", "Unevenness in faces", "In area", "Time to decompose"]
    print_table(header, (line(name, own) for (name,), own in variants.items()))


def print_times(rows: list[Row]) -> None:
    """All are multiples of the control's, with triangles as leaves."""
    groups = grouped(rows, "leaves", "algorithm", "query")

    def against_control(leaves: str, algorithm: str, query: str, figure: str, workload: str = "") -> list[float]:
        keys = [(leaves, algorithm, query), ("triangles", CONTROL, query)]
        own, control = ([row for row in groups[key] if workload in row["workload"]] for key in keys)
        return ratios(own, control, figure)

    def line(leaves: str, algorithm: str) -> list[object]:
        times = [with_range(against_control(leaves, algorithm, query, "mean_us")) for query in ["distance", "intersect"]]
        far = geometric_mean(against_control(leaves, algorithm, "distance", "mean_us", "far"))
        return [leaves, algorithm, *times, far, geometric_mean(against_control(leaves, algorithm, "distance", "node_pairs"))]

    header = ["Leaves", "Algorithm", "Distance", "Intersect", "Distance, `far`", "Node pairs"]
    print_table(header, (line(leaves, name) for leaves, name in grouped(rows, "leaves", "algorithm")))

    def by_model(row: Row) -> list[object]:
        same = [other for other in rows if other["model"] == row["model"] and other["query"] == "distance"]
        times = {key: geometric_mean(float(one["mean_us"]) for one in own) for key, own in grouped(same, "leaves", "algorithm").items()}
        stops = [times["pieces", BASELINE] / times[other] for other in [("triangles", BASELINE), ("triangles", CONTROL)]]
        return [row["model"], int(row["triangles"]) / float(row["pieces"]), *stops]

    header = ["Model", "Faces a piece", f"Stopping at `{BASELINE}`'s pieces: against going on", "Against the control"]
    print_table(header, (by_model(own[0]) for own in grouped(groups["pieces", BASELINE, "distance"], "model").values()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", metavar="DIR", type=Path)
    folder = parser.parse_args().folder
    greedy, searched = run("pieces", folder), run("fewest", folder)
    print_counts(greedy, searched)
    print_variants(greedy + searched)
    print_times(run("speed", folder))
    print_table(
        ["Query", "Property", "Spearman's ρ", "95% interval"],
        (
            [
                row["query"],
                row["property"],
                f"{float(row['spearman_mean']):.2f}",
                " to ".join(f"{float(row[end] or 'nan'):.2f}" for end in ["spearman_low", "spearman_high"]),
            ]
            for row in run("speed", folder, "predictors")
        ),
    )


if __name__ == "__main__":
    main()
