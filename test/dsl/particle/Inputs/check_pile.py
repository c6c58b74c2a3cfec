"""Reads the files of samples/particle/pile.cpp after 4,000 steps with other people's readers."""

import h5py
from ase.io import read
from numpy.testing import assert_array_equal
from PIL import Image

frames = read("pile.xyz", index=":")
assert [(len(atoms), atoms.info["time"]) for atoms in frames] == [(40, 10), (80, 20)]
atoms = frames[1]
assert_array_equal(atoms.cell.lengths(), [60, 25, 1])
assert not atoms.pbc.any()
assert_array_equal(atoms.arrays["id"], range(1, 81))

with h5py.File("pile.frames/000001.h5") as frame:
    assert_array_equal(frame["particles.points"][:, :2], atoms.positions[:, :2])
    assert_array_equal(frame["particles/velocity"][:, :2], atoms.arrays["velocity"][:, :2])
    for name in ("id", "radius"):
        assert_array_equal(frame[f"particles/{name}"], atoms.arrays[name])

picture = Image.open("pile.png")
scale, white = picture.width / 60, (255, 255, 255)
assert picture.getpixel((0, 0)) == white
for x, y, _ in atoms.positions:
    assert picture.getpixel((int(x * scale), picture.height - 1 - int(y * scale))) != white
