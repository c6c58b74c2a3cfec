"""Writes the inputs of arrays.cpp with NumPy and h5py, or checks what it wrote."""

import sys
from pathlib import Path

import h5py
import numpy as np

k, j, i = np.indices((5, 7, 11))
BOX = (i + 100 * j + 10_000 * k).astype(float)
PLANE = BOX[0]
VECTORS = PLANE[..., None] + np.arange(3) / 4
TENSORS = PLANE[..., None] + np.arange(4) / 4
ROWS = np.arange(40_000.0)[:, None] + np.arange(3) / 4


def make_packed():
    """Datasets with the attributes of netCDF's conventions."""
    with h5py.File("packed.h5", "w") as file:

        def add(name, numbers, **attributes):
            file.create_dataset(name, data=numbers).attrs.update(attributes)

        halves = (2 * PLANE - 600).astype(np.int16)
        add("scaled", halves, scale_factor=0.5, add_offset=[300.0], _FillValue=np.int16(-32767))
        add("single", halves, scale_factor=np.float32(0.5), add_offset=np.float32(300))
        gap = PLANE == 203
        marked = np.where(gap, -1, 100 * PLANE).astype(np.int16)
        for name, flag in ("unsigned", "true"), ("unsigned too", np.bytes_("True")):
            add(name, marked, _Unsigned=flag, _FillValue=np.int16(-1), scale_factor=0.01)
        add("gaps", np.where(gap, 1e20, PLANE).astype("f4"), missing_value=[-1, 1e20])
        add("plain", PLANE, scale_factor="2", _FillValue=0.0)


def make():
    for name, array in {
        "box": BOX,
        "box_fortran": np.asfortranarray(BOX),
        "box_xzy": BOX.transpose(2, 0, 1).copy(),
        "box_big": BOX.astype(">f8"),
        "box_int": BOX.astype(np.int64),
        "line": PLANE[0],
        "plane_padded": PLANE[None, :, :, None],
        "plane_float": PLANE.astype(np.float32),
        "halves": PLANE / 2,
        "mask": PLANE % 2 == 1,
        "mask_255": (PLANE % 2 * 255).astype(np.uint8),
        "vectors": VECTORS,
        "vectors_first": np.moveaxis(VECTORS, 2, 0).copy(),
        "tensors": np.asfortranarray(TENSORS.reshape(7, 11, 2, 2)),
        "rows": np.asfortranarray(ROWS),
        "complex": PLANE * 1j,
    }.items():
        np.save(f"{name}.npy", array)
    with open("box_3.npy", "wb") as file:
        np.lib.format.write_array(file, BOX, version=(3, 0))
    with open("two.npy", "wb") as file:
        np.save(file, ROWS[:5])
        np.save(file, BOX)
    np.savez("archive.npz", BOX)
    Path("cut.npy").write_bytes(Path("box.npy").read_bytes()[:-1])
    BOX.tofile("box.raw")
    Path("seismic.raw").write_bytes(bytes(13) + PLANE.T.astype(">f4").tobytes())
    with h5py.File("model.h5", "w") as file:
        file["rock/box"] = BOX
        file.create_dataset("packed", data=BOX.astype(">u2"), chunks=(2, 3, 4), compression="gzip")
        file["mask"] = PLANE % 2 == 1
        file["rows"] = ROWS
        file["title"] = "text"
    make_packed()
    with h5py.File("views.h5", "w") as file:
        for name in "model", "lost":
            layout = h5py.VirtualLayout(BOX.shape, float)
            layout[:] = h5py.VirtualSource(f"{name}.h5", "rock/box", BOX.shape)
            file.create_virtual_dataset(name, layout)


def check():
    wanted = {"box": BOX, "line": PLANE[0], "vectors": VECTORS, "rows": ROWS}
    wanted["mask"] = PLANE % 2 == 1
    wanted["float"] = PLANE.astype(np.float32)
    for name, array in wanted.items():
        np.save("wanted.npy", array)
        assert Path(f"{name}_out.npy").read_bytes() == Path("wanted.npy").read_bytes(), name


{"make": make, "check": check}[sys.argv[1]]()
