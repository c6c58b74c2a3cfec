"""The inputs of samples/particle/chain.cpp and chute.cpp, as LAMMPS data files.

Usage: soft_matter.py chains PATH SIDE LENGTH
       soft_matter.py bed PATH CELLS SPREAD SPEED
"""

import itertools
import random
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

Rows = Sequence[Iterable[object]]


def write_data(path: Path, counts: dict[str, int], box: Sequence[float], **sections: Rows) -> None:
    with path.open("w") as file:
        file.write("Soft matter\n\n")
        file.writelines(f"{count} {name}\n" for name, count in counts.items())
        file.writelines(
            f"0 {side} {axis}lo {axis}hi\n" for axis, side in zip("xyz", box, strict=True)
        )
        for name, rows in sections.items():
            file.write(f"\n{name}\n\n")
            for number, row in enumerate(rows, start=1):
                print(number, *row, file=file)


def write_chains(path: Path, side: int, length: int) -> None:
    """Chains of `length` beads wind through a cubic lattice, at the density of a melt."""
    spacing, uniform = 0.85 ** (-1 / 3), random.Random(1).uniform
    atoms = []
    for bead in range(side**3 // length * length):
        row, x = divmod(bead, side)
        z, y = divmod(row, side)
        site = (side - 1 - x if row % 2 else x, side - 1 - y if z % 2 else y, z)
        atoms.append((bead // length + 1, 1, *(spacing * (along + 0.5) for along in site)))
    bonds = [(1, bead, bead + 1) for bead in range(1, len(atoms)) if bead % length]
    counts = {"atoms": len(atoms), "bonds": len(bonds), "atom types": 1, "bond types": 1}
    speeds = [[uniform(-1.7, 1.7) for _ in "xyz"] for _ in atoms]
    box = [side * spacing] * 3
    write_data(path, counts, box, Masses=[[1]], Atoms=atoms, Velocities=speeds, Bonds=bonds)


def write_bed(path: Path, cells: int, spread: float, speed: float) -> None:
    """Grains just touch on a face-centred lattice, if the `spread` of their diameters lets them.

    The lowest layer is frozen.
    """
    half, uniform = 0.9995 / 2**0.5, random.Random(1).uniform
    atoms, speeds = [], []
    for z, y, x in itertools.product(range(2 * cells), repeat=3):
        if (x + y + z) % 2:
            continue
        position = [half * (along + 0.5) + uniform(-1e-3, 1e-3) for along in (x, y, z)]
        atoms.append((1 if z else 2, 1 - uniform(0, spread), 1, *position))
        speeds.append([uniform(-speed, speed) if z else 0 for _ in range(6)])
    box = [2 * cells * half, 2 * cells * half, 2 * cells * half + 1]
    write_data(path, {"atoms": len(atoms), "atom types": 2}, box, Atoms=atoms, Velocities=speeds)


if __name__ == "__main__":
    kind, name, size, *rest = sys.argv[1:]
    if kind == "chains":
        write_chains(Path(name), int(size), int(rest[0]))
    else:
        write_bed(Path(name), int(size), *map(float, rest))
