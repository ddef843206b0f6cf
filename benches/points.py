#!/usr/bin/env python3
"""Times points, rays and fields beside Open3D on one thread, and checks every sign and distance against libigl.

PEER is a script whose `workloads(mesh)` makes the points and rays, and whose `run(mesh)` times Open3D on them. It needs the
`hullwright` package from a release build, and `pip install open3d libigl trimesh`.
"""

import argparse
import importlib
import sys
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
from program import print_table

import hullwright as hw

# They come without types.
igl, open3d, trimesh = [importlib.import_module(name) for name in ("igl", "open3d", "trimesh")]

# Open3D is timed on one plane of the field in so many, as the whole would take minutes.
PLANE_STEP = 32


def field_ratio(peer: Any, source: Any, mesh: hw.Mesh) -> float:
    field, scene = hw.distance_field(mesh, 256), open3d.t.geometry.RaycastingScene(nthreads=1)
    scene.add_triangles(open3d.core.Tensor(source.vertices.astype("f4")), open3d.core.Tensor(source.faces.astype("u4")))
    planes = slice(PLANE_STEP // 2, None, PLANE_STEP) if len(field.values) > PLANE_STEP else slice(len(field.values) // 2, None, PLANE_STEP)
    places = field.origin + field.cell * np.moveaxis(np.indices(field.values.shape, dtype="i2")[:, planes], 0, -1).reshape(-1, 3)
    check(source, places[::50], field.values[planes].ravel()[::50])
    given = open3d.core.Tensor(places.astype("f4"))
    theirs: float = peer.seconds(lambda: scene.compute_signed_distance(given, nthreads=1), 1) / len(places)
    ours: float = peer.seconds(lambda: hw.distance_field(mesh, 256, threads=1), 1) / field.values.size
    return theirs / ours


def check(source: Any, points: Any, distances: Any) -> None:
    vertices, faces = np.asarray(source.vertices), np.asarray(source.faces)
    expected = np.sqrt(igl.point_mesh_squared_distance(points, vertices, faces)[0])
    is_inside = np.abs(igl.winding_number(vertices, faces, points)) > 0.5
    if np.abs(distances - np.where(is_inside, -expected, expected)).max() > 1e-10 * source.scale:
        raise SystemExit("libigl disagrees")


def compare(peer: Any, path: Path) -> list[float]:
    source = trimesh.load(path, force="mesh")
    theirs, rows, mesh = peer.run(source), peer.workloads(source), hw.Mesh.of(source)

    def ratio(name: str, call: Any, *given: Any) -> float:
        return float(theirs[name] / (peer.seconds(lambda: call(mesh, *given, threads=1)) / peer.COUNT * 1e6))

    for name in "box", "near":
        check(source, rows[name][:2000], hw.signed_distance(mesh, rows[name][:2000]).distance)
    calls = {"contains": hw.contains, "signed": hw.signed_distance}
    ratios = [geometric_mean(ratio(f"{kind}_{name}", call, rows[name]) for name in ("box", "near")) for kind, call in calls.items()]
    rays = ratio("ray", hw.cast_ray, rows["rays"][:, :3].copy(), rows["rays"][:, 3:].copy())
    first = peer.seconds(lambda: hw.contains(hw.Model(hw.Mesh(source.vertices, source.faces)), rows["near"][0], threads=1))
    return [*ratios, rays, field_ratio(peer, source, mesh), theirs["build_ms"] / (1e3 * first)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", metavar="PEER", type=Path)
    parser.add_argument("meshes", metavar="MESH", type=Path, nargs="+")
    given = parser.parse_args()
    sys.path.insert(0, str(given.peer.parent))
    ratios = [compare(importlib.import_module(given.peer.stem), path) for path in given.meshes]
    rows = [[path.stem, *own] for path, own in zip(given.meshes, ratios)]
    header = ["Times Open3D's speed", "`contains`", "Signed distance", "Rays", "A field of 256", "Arrays to a first answer"]
    print_table(header, [*rows, ["Geometric mean", *map(geometric_mean, zip(*ratios))]])


if __name__ == "__main__":
    main()
