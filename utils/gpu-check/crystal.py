"""The input of samples/particle/lj.cpp, written where it is needed: a million atoms take 80 MB."""

import itertools
import math
import random
from pathlib import Path

DENSITY, TEMPERATURE = 0.8442, 1.44
BASIS = ((0, 0, 0), (0.5, 0.5, 0), (0.5, 0, 0.5), (0, 0.5, 0.5))

# A made-up funcfl file for the same crystal: the embedding energy, the charge and the density.
STEPS = [i / 100 for i in range(100)]
TABLES = [x * (x - 2) for x in STEPS], [(1 - x) * (1 - x) for x in STEPS], [1 - x for x in STEPS]
POTENTIAL = "A soft metal\n0 50\n100 0.1 100 0.02 1.9\n" + "".join(
    f"{value:.6f}\n" for table in TABLES for value in table
)


def write_crystal(path: Path, cells: int) -> None:
    """A LAMMPS data file of a warm face-centred crystal, with `cells` unit cells along a side."""
    spacing, atoms = (4 / DENSITY) ** (1 / 3), 4 * cells**3
    sites = itertools.product(range(cells), range(cells), range(cells), BASIS)
    uniform, fastest = random.Random(1).uniform, math.sqrt(3 * TEMPERATURE)
    with path.open("w") as file:
        file.write(f"A crystal\n\n{atoms} atoms\n1 atom types\n\n")
        file.writelines(f"0 {cells * spacing:.8f} {axis}lo {axis}hi\n" for axis in "xyz")
        file.write("\nMasses\n\n1 1\n\nAtoms # atomic\n\n")
        for atom, (z, y, x, (dx, dy, dz)) in enumerate(sites, start=1):
            position = (f"{spacing * along:.8f}" for along in (x + dx, y + dy, z + dz))
            print(atom, 1, *position, file=file)
        file.write("\nVelocities\n\n")
        for atom in range(1, atoms + 1):
            print(atom, *(f"{uniform(-fastest, fastest):.8f}" for _ in "xyz"), file=file)
