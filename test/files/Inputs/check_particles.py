"""Has LAMMPS and ASE write files, and compares what ./print reads with what they hold."""

import re
import subprocess
from pathlib import Path

import ase.build
import ase.io
import numpy as np

BOX = [-1, 0, 2, 9, 0, 0, 1.5, 8, 0, -1, 0.5, 6]
# The name in a Snapshot, and in a dump.
COLUMNS = {
    "ids": "id",
    "types": "type",
    "positions": "x y z",
    "velocities": "vx vy vz",
    "masses": "mass",
    "image": "ix iy iz",
}
CHARGE = ({"charge": "q"}, "set type 1 charge -0.5\nset type 2 charge 0.25")
MOLECULE = ({"molecule": "mol"}, "set type 1 mol 7\nset type 2 mol 4")
MASS = ({}, "mass 1 1.5\nmass 2 4")
SPHERE = (
    {"diameter": "diameter", "angular_velocity": "omegax omegay omegaz"},
    "set type 1 diameter 0.5 density 2.5 omega 1 2 3\nset type 2 diameter 1.25 density 3",
)
DIPOLE = ({"dipole": "mux muy muz"}, "set group all dipole/random 1 0.7")
ELLIPSOID = (
    {"angular_momentum": "angmomx angmomy angmomz"},
    "set type 1 shape 1 2 0.5 angmom 1 2 3\nset group all density 2",
)
TRIANGLE = ({}, "set type 1 tri 0.8\nset group all density 2")
PROPERTIES = (
    {"molecule": "mol", "d_age": "d_age", "i_flag": "i_flag"},
    "fix 1 all property/atom mol\nfix more all property/atom i_flag d_age\n"
    "set type 1 mol 3 d_age 0.5 i_flag 6",
)
TOPOLOGY = (
    {},
    "pair_style zero 3\npair_coeff * *\n"
    "bond_style harmonic\nbond_coeff * 30 1.5\ncreate_bonds single/bond 2 1 2\n"
    "angle_style zero\nangle_coeff *\ncreate_bonds single/angle 1 1 2 3\n"
    "dihedral_style zero\ndihedral_coeff *\ncreate_bonds single/dihedral 1 1 2 3 4\n"
    "improper_style zero\nimproper_coeff *\ncreate_bonds single/improper 1 4 2 3 1",
)
ROOM = " ".join(
    f"{kind}/types 2 extra/{kind}/per/atom 2" for kind in ("bond", "angle", "dihedral", "improper")
)
STYLES = {
    "atomic": [MASS, PROPERTIES],
    "charge": [MASS, CHARGE],
    "molecular": [MASS, MOLECULE],
    "full": [MASS, MOLECULE, CHARGE, TOPOLOGY],
    "sphere": [SPHERE],
    "dipole": [MASS, CHARGE, DIPOLE],
    "ellipsoid": [ELLIPSOID],
    "tri": [MOLECULE, TRIANGLE],
    "hybrid charge atomic": [MASS, CHARGE],
    "hybrid sphere dipole bond": [MASS, SPHERE, CHARGE, DIPOLE, MOLECULE],
}


def read(*arguments: str) -> dict[str, list[str]]:
    lines = subprocess.check_output(["./print", *arguments], text=True).splitlines()
    return {name: words.split() for name, words in (line.split(":", 1) for line in lines)}


def expect(found: dict[str, list[str]], values: dict, tolerance: float = 1e-12) -> None:
    for name, wanted in values.items():
        np.testing.assert_allclose(
            np.array(found[name], float), np.ravel(wanted), 0, tolerance, err_msg=name
        )


def check_lammps(style: str, parts: list[tuple[dict[str, str], str]]) -> None:
    name = style.split()[0]
    columns = COLUMNS | {key: value for names, _ in parts for key, value in names.items()}
    script = [
        f"atom_style {style}\natom_modify map array sort 0 0",
        "region box prism -1 8 0 8 2 8 1.5 -1 0.5",
        f"create_box 2 box {ROOM + ' extra/special/per/atom 9' if TOPOLOGY in parts else ''}",
        *(f"create_atoms {2 - i % 2} single {2 + i / 3} {3 + i / 7} {4 + i / 9}" for i in range(5)),
        *(commands for _, commands in parts),
        "set atom 2 image 1 0 -2\nvelocity all create 2 1",
        f"write_data {name}.data",
        f"write_dump all custom {name}.dump {' '.join(columns.values())} modify format float %.17g",
        f"write_dump all atom {name}.scaled\nwrite_dump all xyz {name}.xyz",
        f"reset_timestep 50\nwrite_dump all atom {name}.scaled modify append yes",
    ]
    lmp = ["lmp", "-log", "none", "-screen", "lammps.log"]
    subprocess.run(lmp, input="\n".join(script) + "\n", text=True, check=True)

    table = np.loadtxt(f"{name}.dump", skiprows=9)
    ends = np.cumsum([len(names.split()) for names in columns.values()])
    truth = dict(zip(columns, np.split(table, ends[:-1], axis=1), strict=True)) | {"box": BOX}
    expect(read(f"{name}.data", "0", style), truth)
    expect(read(f"{name}.data"), truth)
    bare = re.sub(r"Atoms #.*", "Atoms", Path(f"{name}.data").read_text())
    Path("bare.data").write_text(bare.rstrip() if name == "charge" else bare)
    if style == "hybrid charge atomic":
        refusal = subprocess.run(["./print", "bare.data"], capture_output=True, text=True)
        assert "may be of style 'charge' or 'hybrid charge'" in refusal.stderr
    else:
        expect(read("bare.data"), truth)
    expect(read(f"{name}.dump"), {key: truth[key] for key in [*COLUMNS, "box"]})
    rounded = {key: truth[key] for key in ("types", "positions")}
    expect(read(f"{name}.scaled", "1"), rounded | {"info timestep": 50}, 1e-4)
    expect(read(f"{name}.xyz"), rounded, 1e-4)


def check_ase() -> None:
    atoms = ase.build.bulk("NaCl", "rocksalt", a=5.6) * (2, 1, 1)
    atoms.set_velocities(np.random.default_rng(1).normal(size=(4, 3)))
    atoms.set_initial_charges([1, -1, 1, -1])
    atoms.info["energy"] = -3.5
    heavy = atoms.copy()
    heavy.set_masses([2, 3, 2, 3])
    ase.io.write("ase.xyz.gz", [atoms, heavy])
    ase.io.write("vec.xyz", [atoms, atoms], vec_cell=True, columns=["symbols", "positions"])
    ase.io.write("ase.data", atoms, format="lammps-data", atom_style="charge")
    for frame, written in enumerate([atoms, heavy]):
        found = read("ase.xyz.gz", str(frame))
        placed = {"positions": atoms.positions, "box": [[0, 0, 0], *atoms.cell]}
        moving = {"velocities": written.get_velocities(), "masses": written.get_masses()}
        expect(found, placed | moving | {"info energy": -3.5, "types": [1, 2, 1, 2]}, 1e-7)
        assert found["species"] == ["Na", "Cl"]
        expect(read("vec.xyz", str(frame)), placed, 1e-7)
    expect(read("ase.data"), {"charge": [1, -1, 1, -1]})


for style, parts in STYLES.items():
    print(style, flush=True)
    check_lammps(style, parts)
expect(
    read("full.data"),
    {
        "bonds": [2, 1, 2],
        "angles": [1, 1, 2, 3],
        "dihedrals": [1, 1, 2, 3, 4],
        "impropers": [1, 4, 2, 3, 1],
        "Bond Coeffs": [1, 30, 1.5, 2, 30, 1.5],
    },
)
check_ase()
