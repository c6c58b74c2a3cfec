"""The particle DSL against LAMMPS and a hand-written twin, and the dam break's balance."""

import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from harness import LAYOUTS, ROOT, Bench, Figure, Job, Run, SkipError, benchmark, ratio, typical

INPUTS = ROOT / "test/dsl/particle/Inputs"
# A cell of the crystal has four atoms, so these give 32,000 and 318,028.
CELLS, MANY_CELLS = 20, 43


def lammps(cells: int, steps: int, data: Path) -> list[str]:
    if shutil.which("lmp") is None:
        raise SkipError("LAMMPS is not installed")
    command = ["lmp", "-sf", "opt", "-log", "none", "-in", str(INPUTS / "melt.in")]
    for name, value in {"cells": cells, "temperature": 1.44, "steps": steps, "data": data}.items():
        command += ["-var", name, str(value)]
    return command


def melt(bench: Bench, program: Path, cells: int, layout: str) -> Job:
    data = bench.folder / f"melt-{cells}.data"
    if not data.exists():
        subprocess.run([*lammps(cells, 0, data), "-screen", "none"], check=True)
    return Job([program, "--input", data, "--steps", 100, "--thermo", 50], layout)


def check_thermodynamics(ours: Run, theirs: Run) -> None:
    found = [ours.number(name) for name in ("temp", "epair", "etotal", "press")]
    expected = re.findall(r"^ *100 (.*)", theirs.output, re.MULTILINE)[0].split()
    if any(abs(a - float(b)) > 1e-8 for a, b in zip(found, expected, strict=True)):
        raise SystemExit(f"at step 100 lj has {found}, and LAMMPS {expected}")


def loop_time(run: Run) -> float:
    return float(re.findall(r"Loop time of (\S+)", run.output)[0])


def against_lammps(bench: Bench, program: Path, layout: str) -> tuple[float, float]:
    """Our rate, and its ratio to that of LAMMPS with a rank on each of as many cores."""
    ranks, threads = map(int, layout.split("x"))
    peer = Job(lammps(CELLS, 100, bench.folder / "melt.data"), f"{ranks * threads}x1")
    ours, theirs = bench.alternate(melt(bench, program, CELLS, layout), peer, agree_on=None)
    check_thermodynamics(ours[0], theirs[0])
    speed = median(loop_time(b) / a.number("seconds") for a, b in zip(ours, theirs, strict=True))
    return 4 * CELLS**3 * 100 / typical(ours, "seconds") / 1e6, speed


@benchmark(layout=LAYOUTS)
def lj(bench: Bench, layout: str) -> Iterator[Figure]:
    rate, speed = against_lammps(bench, bench.build("samples/particle/lj.cpp", "mpi,omp"), layout)
    yield Figure("rate", rate, "million atom-steps/s")
    yield Figure("speed against LAMMPS", speed, at_least=1.25)


@benchmark()
def lj_plain_o2(bench: Bench) -> Iterator[Figure]:
    """Like Debian's LAMMPS, this build runs on any processor of its architecture."""
    program = bench.build("samples/particle/lj.cpp", "mpi,omp", ["-O2"])
    yield Figure("speed against LAMMPS", against_lammps(bench, program, "1x1")[1])


@benchmark()
def lj_growth(bench: Bench) -> Iterator[Figure]:
    program = bench.build("samples/particle/lj.cpp", "mpi,omp")
    jobs = (melt(bench, program, cells, "1x1") for cells in (MANY_CELLS, CELLS))
    many, few = bench.alternate(*jobs, agree_on=None)
    growth = ratio(many, few, "seconds") * (CELLS / MANY_CELLS) ** 3
    yield Figure("time per atom at ten times the atoms", growth, at_most=1.3)


@benchmark(n=(256, 512))
def walls(bench: Bench, n: int) -> Iterator[Figure]:
    program, twin = (
        bench.build("samples/particle/walls.cpp", "mpi,omp"),
        bench.baseline("walls_plain"),
    )
    jobs = Job([program, "--n", n, "--steps", 20]), Job([twin, n, 20])
    ours, theirs = bench.alternate(*jobs, agree_on="kinetic")
    yield Figure("speed against walls_plain", ratio(theirs, ours, "seconds"), at_least=1)


@benchmark()
def dam_break(bench: Bench) -> Iterator[Figure]:
    program = bench.build("samples/particle/dam_break.cpp", f"mpi,{INPUTS / 'pair_balance.ah'}")
    run = bench.run(Job([program], "4x1"))
    yield Figure(
        "busiest rank's pairs over the mean, worst step", run.number("worst"), at_most=1.25
    )
    yield Figure("the same over all steps", run.number("overall"))
