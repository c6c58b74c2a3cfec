"""Opens series with VTK's two XDMF readers."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline
from vtkmodules.vtkIOXdmf2 import vtkXdmfReader
from vtkmodules.vtkIOXdmf3 import vtkXdmf3Reader

READERS = [vtkXdmfReader, vtkXdmf3Reader]


def pieces_of(data: Any) -> list[Any]:
    if data is None:
        return []
    if data.IsA("vtkMultiBlockDataSet"):
        return [p for i in range(data.GetNumberOfBlocks()) for p in pieces_of(data.GetBlock(i))]
    if data.IsA("vtkMultiPieceDataSet"):
        return [p for i in range(data.GetNumberOfPieces()) for p in pieces_of(data.GetPiece(i))]
    return [data]


def frames(name: str, make_reader: Any, *, excused: int = 0) -> Iterator[tuple[float, list[Any]]]:
    """The time and the pieces of each frame. Those before the time `excused` may have errors."""
    reader = make_reader()
    errors: list[str] = []
    reader.AddObserver("ErrorEvent", lambda _, event: errors.append(event))
    reader.SetFileName(str(Path(f"{name}.xdmf").resolve()))
    reader.UpdateInformation()
    for time in reader.GetOutputInformation(0).Get(vtkStreamingDemandDrivenPipeline.TIME_STEPS()):
        reader.UpdateTimeStep(time)
        if excused and time < excused:
            errors.clear()
        assert not errors, f"{make_reader.__name__} fails on {name} at the time {time}"
        yield time, pieces_of(reader.GetOutputDataObject(0))


def arrays(data: Any) -> dict[str, np.ndarray]:
    count = data.GetNumberOfArrays()
    return {data.GetArrayName(i): vtk_to_numpy(data.GetArray(i)) for i in range(count)}


def points(piece: Any) -> np.ndarray:
    return np.array([piece.GetPoint(i) for i in range(piece.GetNumberOfPoints())])


def middles(piece: Any) -> np.ndarray:
    """The mean of each cell's corners."""
    cells = (piece.GetCell(i) for i in range(piece.GetNumberOfCells()))
    return np.array([vtk_to_numpy(cell.GetPoints().GetData()).mean(axis=0) for cell in cells])
