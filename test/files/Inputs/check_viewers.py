"""Checks that each value that viewers.cpp writes is that of the place where a reader has it."""

from pathlib import Path
from typing import Any

import meshio
import numpy as np
from viewers import READERS, arrays, frames, middles, points
from vtkmodules.vtkCommonCore import vtkVersion
from vtkmodules.vtkCommonDataModel import VTK_WEDGE
from vtkmodules.vtkFiltersVerdict import vtkCellSizeFilter

WIDTHS = {"two": 2, "three": 3, "nodal three": 3, "nine": 9}
INTEGERS = {f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)}
ON_MESH = {"double", "two", "nodal", "nodal three", *(f"five[{i}]" for i in range(5))}
ON_GRID = ON_MESH | INTEGERS | {"float", "three", "nine", *(f"six 100%[{i}]" for i in range(6))}
IN_PARTS = {"double", "across"}
ON_BALLS = {"id", "position", "double", "three"}

GRIDS = {"line": 3, "plane": 6, "strip": 3, "box": 24, "slab": 3}
MESHES = ["solids", "mirrored", "polygons", "lines"]
PARTICLES = {
    "discs": (ON_BALLS - {"three"} | {"two"}, [0, 1]),
    "balls": (ON_BALLS, [0, 1]),
    "same_time": (ON_BALLS, [0, 0, 1, 1]),
    "close_times": (ON_BALLS, [0.3, 0.3]),
    "tiny_times": (ON_BALLS, [0, 1e-12, 2e-12]),
}


def check_values(fields: dict[str, np.ndarray], places: np.ndarray, frame: int) -> set[str]:
    first = places @ [4, 8, 16][: places.shape[1]] + frame
    for name, values in fields.items():
        found = values.reshape(len(places), -1)
        wanted = first[:, None] + np.arange(WIDTHS.get(name, 1))
        if name.endswith("]"):
            wanted += int(name[-2])
        elif name == "id":
            wanted = np.arange(len(places))[:, None] + 1
        elif name == "position":
            wanted = places[:, : found.shape[1]]
        # The Xdmf2 reader gives a vector of two a third component of zero.
        if name == "two" and found.shape[1] == 3:
            wanted = np.pad(wanted, [(0, 0), (0, 1)])
        np.testing.assert_allclose(found, wanted, atol=1e-12, err_msg=name)
    return set(fields)


def check_volumes(piece: Any, is_for_old_vtk: bool = False) -> None:
    """The four kinds of solid fill a box of volume 4, and none is inside out."""
    sizes = vtkCellSizeFilter()
    sizes.SetInputData(piece)
    sizes.Update()
    volumes = arrays(sizes.GetOutput().GetCellData())["Volume"]
    types = np.array([piece.GetCellType(i) for i in range(len(volumes))])
    # No order of a wedge's nodes is right both before VTK 9.7 and since.
    is_old_vtk = (vtkVersion.GetVTKMajorVersion(), vtkVersion.GetVTKMinorVersion()) < (9, 7)
    if is_old_vtk != is_for_old_vtk:
        volumes = np.where(types == VTK_WEDGE, -volumes, volumes)
    assert len(set(types)) == 4 and volumes.min() > 0 and np.isclose(volumes.sum(), 4)


def check_in_vtk(name: str, names: set[str], times: list[float]) -> None:
    for reader in READERS:
        print(name, reader.__name__, flush=True)
        found_times = []
        for frame, (time, pieces) in enumerate(frames(name, reader)):
            found = set()
            for piece in pieces:
                found |= check_values(arrays(piece.GetCellData()), middles(piece), frame)
                found |= check_values(arrays(piece.GetPointData()), points(piece), frame)
            assert found == names, found ^ names
            if name in GRIDS:
                assert pieces[0].GetNumberOfCells() == GRIDS[name]
            if name in ("solids", "mirrored"):
                check_volumes(pieces[0])
            found_times.append(time)
        np.testing.assert_allclose(found_times, times, rtol=0, atol=1e-14)


def check_mesh(places: Any, cells: Any, on_points: Any, on_cells: Any, frame: int) -> set[str]:
    centres = np.concatenate([places[block.data].mean(axis=1) for block in cells])
    joined = {name: np.concatenate(blocks) for name, blocks in on_cells.items()}
    return check_values(on_points, places, frame) | check_values(joined, centres, frame)


def check_in_meshio(name: str, names: set[str], count: int) -> None:
    print(name, "meshio", flush=True)
    for frame in range(count):
        found = set()
        for path in Path(f"{name}.meshio").glob(f"{frame:06}.*.xdmf"):
            mesh = meshio.read(path)
            found |= check_mesh(mesh.points, mesh.cells, mesh.point_data, mesh.cell_data, frame)
        assert found == names, found ^ names
    if names == IN_PARTS:
        return
    with meshio.xdmf.TimeSeriesReader(f"{name}.xdmf") as series:
        places, cells = series.read_points_cells()
        assert series.num_steps == count
        for frame in range(count):
            _, on_points, on_cells = series.read_data(frame)
            places = on_points.get("position", places)
            assert check_mesh(places, cells, on_points, on_cells, frame) == names


for name in GRIDS:
    check_in_vtk(name, ON_GRID, [0, 1])
    check_in_vtk(f"{name}_staggered", IN_PARTS, [0, 1])
check_in_vtk("changing", {"double"}, [0, 1, 2])
for mesh in MESHES:
    for name, names in {mesh: ON_MESH, f"{mesh}_parts": IN_PARTS}.items():
        check_in_vtk(name, names, [0, 1])
        check_in_meshio(name, names, 2)
for name, (names, times) in PARTICLES.items():
    check_in_vtk(name, names, times)
    check_in_meshio(name, names, len(times))
for reader in READERS:
    for _, pieces in frames("old_prisms", reader):
        check_volumes(pieces[0], is_for_old_vtk=True)
    for name in ("discs_inflow", "balls_inflow"):
        counts = [piece.GetNumberOfPoints() for _, [piece] in frames(name, reader)]
        assert counts == [0, 1, 2], counts
assert len(meshio.read("balls_inflow.meshio/000000.particles.xdmf").points) == 0
with meshio.xdmf.TimeSeriesReader("balls_inflow.xdmf") as inflow:
    inflow.read_points_cells()
    assert [len(inflow.read_data(frame)[1].get("position", [])) for frame in range(3)] == [0, 1, 2]
