"""Rigid bodies for a simulator."""

import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._base import DEFAULTS, FilePath, Floats, Stored, read_only, warn
from ._mesh import HasFaces, Mesh, MeshLike

# mypy's stubtest takes an alias of several literals for a union, and fails unless it is one at run time.
Engine: TypeAlias = Literal["mujoco", "physx", "bullet", "jolt"] | Literal["unity", "unreal", "godot"]
UpAxis: TypeAlias = Literal["y"] | Literal["z"]
HullsLike: TypeAlias = Iterable[HasFaces | ArrayLike] | FilePath


def hull_points(hulls: HullsLike) -> list[Any]:
    """The points of each hull. A hull may also be a pair of vertices and faces, as CoACD gives it."""
    if isinstance(hulls, str | os.PathLike):
        return _native.load_hulls(hulls)
    points: list[Any] = [getattr(it, "vertices", it) for it in getattr(hulls, "hulls", hulls)]
    points = [it[0] if isinstance(it, list | tuple) and len(it) == 2 and np.ndim(it[0]) == 2 else it for it in points]
    if not points or any(np.asarray(it).ndim != 2 for it in points):
        raise ValueError("hulls must be a list, with a mesh or an array of shape (n, 3) for each")
    return points


class Body(Stored):
    """Convex hulls that collide as one body, in metres and kilograms.

    Its `mass`, `centre` and `inertia` may be read and set. The inertia follows the mass, until it is set itself.

    Args:
        hulls: What `approximate` or `solid_cells` gives, whose mesh is then the visual and has the mass. Or any hulls, as
            `certify` takes them, whose union then has the mass.
        visual: The mesh to show. One from an OBJ or a glTF file keeps its materials and textures.
        name: The model's name. The default is the visual's, or "body".
        density: The density, in kilograms per cubic metre.
        mass: The mass. It takes the place of the density.
        centre: The centre of mass, in the frame of the hulls.
        inertia: The 3 by 3 inertia about the centre, or its diagonal.
    """

    name: str
    """The model's name, which also starts the names of its geoms."""

    def __init__(
        self,
        hulls: Any,
        visual: MeshLike | None = None,
        *,
        name: str | None = None,
        density: float = DEFAULTS["density"],
        mass: float | None = None,
        centre: ArrayLike | None = None,
        inertia: ArrayLike | None = None,
    ) -> None:
        is_ours = isinstance(getattr(hulls, "_core", None), _native.Solids)
        self._shapes = hulls._core if is_ours else [np.array(it, dtype=float) for it in hull_points(hulls)]
        self._visual: Mesh | None = Mesh.of(visual) if visual is not None else hulls.mesh if is_ours else None
        self._engine: Engine | None = hulls._engine if is_ours else None
        files = [hulls._file if is_ours else hulls, self._visual and self._visual._file]
        self._inputs = [Path(file).absolute() for file in files if isinstance(file, str | os.PathLike)]
        self.name = name or ("body" if self._visual is None else self._visual.name)
        self._given: dict[str, Any] = {"density": density, "mass": mass, "centre": None, "inertia": None}
        self._set(centre=centre, inertia=inertia)

    @property
    def mass(self) -> float:
        """The mass, in kilograms."""
        return self._weighed[0]

    @mass.setter
    def mass(self, mass: float) -> None:
        self._set(mass=mass)

    @property
    def centre(self) -> Floats:
        """The centre of mass, in the frame of the hulls."""
        return read_only(np.array(self._weighed[1]))

    @centre.setter
    def centre(self, centre: ArrayLike) -> None:
        self._set(centre=centre)

    @property
    def inertia(self) -> Floats:
        """The 3 by 3 inertia about the centre and along the axes of the hulls, in kg m²."""
        return read_only(np.array(self._weighed[2]))

    @inertia.setter
    def inertia(self, inertia: ArrayLike) -> None:
        self._set(inertia=inertia)

    def to_mjcf(self, *, free: bool = False, link_name: str | None = None, up: UpAxis | None = None) -> str:
        """A whole model for `mujoco.MjModel.from_xml_string`. A texture needs a file, so only `save` keeps those."""
        source, own_up = self._looks()
        text, warnings = self._core().to_mjcf(self._options(free=free, link_name=link_name, up=up or own_up), source)
        warn(warnings)
        return text

    def save(
        self,
        path: FilePath,
        *,
        free: bool = False,
        link_name: str | None = None,
        mesh_prefix: str = "",
        mesh_files: bool = False,
        up: UpAxis | None = None,
        engine: Engine | None = None,
    ) -> None:
        """Writes MJCF (.xml), .urdf, .sdf or .usda, or .glb for Unreal or Godot.

        Args:
            path: The file. Its meshes and textures go in folders beside it.
            free: Whether the body can fall.
            link_name: The name of the body or link. The default is the model's, with `_body` after it.
            mesh_prefix: What URDF and SDF put before their meshes' paths, such as "package://arm/meshes".
            mesh_files: Gives MJCF a file for each mesh, as Drake needs.
            up: The axis that is up in the hulls. The default is "y" for a visual from a glTF file, and otherwise "z".
            engine: The engine that will load the file. The default is the one that the hulls were made for.
        """
        source, own_up = self._looks()
        options = self._options(
            free=free, link_name=link_name, mesh_prefix=mesh_prefix, mesh_files=mesh_files, up=up or own_up, engine=engine or self._engine
        )
        warn(self._core().save(path, self._inputs, options, source))

    def _core(self) -> _native.Body:
        return _native.Body(self.name, self._shapes, None if self._visual is None else self._visual._core)

    def _options(self, **settings: Any) -> _native.BodyOptions:
        usual: dict[str, Any] = {"free": False, "link_name": None, "mesh_prefix": "", "mesh_files": False, "up": None, "engine": None}
        return _native.BodyOptions(**(usual | self._given | settings))

    @cached_property
    def _weighed(self) -> tuple[float, list[float], list[list[float]]]:
        return self._core().weigh(self._options())

    def _set(self, **values: Any) -> None:
        """Changes nothing unless a body can have the new `values`."""
        for field, shapes in ("centre", [(3,)]), ("inertia", [(3,), (3, 3)]):
            if values.get(field) is not None:
                array = np.asarray(values[field], dtype=float)
                if array.shape not in shapes:
                    raise ValueError(f"{field} must have the shape {shapes[-1]}, not {array.shape}")
                values[field] = (np.diag(array) if field == "inertia" and array.ndim == 1 else array).tolist()
        self._weighed = self._core().weigh(self._options(**values))
        self._given |= values

    def _looks(self) -> tuple[tuple[Path, float, int | None] | None, UpAxis | None]:
        """The file that has the visual's looks or, if that has changed, the axis that was up in it."""
        source = None if self._visual is None else self._visual._source
        if source is None or source.path.suffix.lower() not in (".obj", ".gltf", ".glb"):
            return None, None
        if source.has_changed():
            warn(["it has changed since it was read, so the visual has none of its looks"], source.path)
            return None, "z" if source.path.suffix.lower() == ".obj" else "y"
        return (source.path, source.scale, source.part), None

    def __repr__(self) -> str:
        return f"<Body {self.name!r}: {self.mass:.4g} kg>"
