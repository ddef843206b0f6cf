"""Convex decomposition and exact proximity queries on meshes.

    import hullwright as hw

    cup = hw.Mesh.load("cup")                        # a file, a built-in model, or hw.Mesh(vertices, faces)
    hulls = hw.approximate(cup, max_hulls=12).hulls  # each has .vertices and .faces
    a, b = hw.Model(cup), hw.Model.sphere(0.1)
    hw.distance(a, b, [0, 0, 2]).distance            # or many poses, in the shape (n, 7) or (n, 4, 4)

Anything with `.vertices` and `.faces` serves as a mesh. Long calls release the GIL and stop on Ctrl-C. Bad input
raises `ValueError`, and a file that cannot be opened the fitting `OSError`.
"""

from . import _native
from ._answers import Contacts, Depth, FirstContact, Proximity, SurfacePoint
from ._base import HullwrightWarning
from ._bodies import Body
from ._bsp import Bsp, Impact, Portals, Spans, Transition, VisibleFaces, difference, intersection, overlap_volume, union
from ._display import Page, Table
from ._maps import ClassMap, Obstacles, Regions, Terrain, load_heights, terrain
from ._mesh import Defects, Edges, HasFaces, Hull, Mesh, MeshLike, Shells, convex_hull
from ._model import Model, ModelLike
from ._partition import Nodes, PartitionTree
from ._patches import ALGORITHMS, Decomposition, Faults, Heuristic, decompose
from ._points import DistanceField, Hausdorff, SignedDistance, cast_ray, closest_point, contains, distance_field, hausdorff, signed_distance
from ._poses import load_poses, make_poses, pose_matrices
from ._queries import contacts, depth, distance, first_contact, intersects, view, within
from ._robot import Clearance, Collisions, Joints, NearLinks, PathVerdict, Plan, Robot
from ._scene import BodyPoint, Fits, MeetingPairs, NearPairs, Pairs, Playback, Scene, overlapping_boxes
from ._solids import Approximation, Cells, Certificate, Primitive, approximate, approximate_urdf, certify, solid_cells
from ._spheres import Spheres, approximate_spheres, approximate_urdf_spheres, certify_spheres
from ._studies import Results, experiment, trials

__version__ = _native.VERSION

__all__ = [
    "ALGORITHMS",
    "Approximation",
    "Body",
    "BodyPoint",
    "Bsp",
    "Cells",
    "Certificate",
    "ClassMap",
    "Clearance",
    "Collisions",
    "Contacts",
    "Decomposition",
    "Defects",
    "Depth",
    "DistanceField",
    "Edges",
    "Faults",
    "FirstContact",
    "Fits",
    "HasFaces",
    "Hausdorff",
    "Heuristic",
    "Hull",
    "HullwrightWarning",
    "Impact",
    "Joints",
    "MeetingPairs",
    "Mesh",
    "MeshLike",
    "Model",
    "ModelLike",
    "NearLinks",
    "NearPairs",
    "Nodes",
    "Obstacles",
    "Page",
    "Pairs",
    "PartitionTree",
    "PathVerdict",
    "Plan",
    "Playback",
    "Portals",
    "Primitive",
    "Proximity",
    "Regions",
    "Results",
    "Robot",
    "Scene",
    "Shells",
    "SignedDistance",
    "Spans",
    "Spheres",
    "SurfacePoint",
    "Table",
    "Terrain",
    "Transition",
    "VisibleFaces",
    "approximate",
    "approximate_spheres",
    "approximate_urdf",
    "approximate_urdf_spheres",
    "cast_ray",
    "certify",
    "certify_spheres",
    "closest_point",
    "contacts",
    "contains",
    "convex_hull",
    "decompose",
    "depth",
    "difference",
    "distance",
    "distance_field",
    "experiment",
    "first_contact",
    "hausdorff",
    "intersection",
    "intersects",
    "load_heights",
    "load_poses",
    "make_poses",
    "overlap_volume",
    "overlapping_boxes",
    "pose_matrices",
    "signed_distance",
    "solid_cells",
    "terrain",
    "trials",
    "union",
    "view",
    "within",
]

# Pickles and help then name the package, and not a private module that may be renamed.
for _name in __all__:
    if callable(globals()[_name]):
        globals()[_name].__module__ = __name__
