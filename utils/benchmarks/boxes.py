"""EAM against LAMMPS, and the cost of open sides, mixed sizes, and boxes that lean or change."""

import math
import re
import shutil
import subprocess
from collections.abc import Iterator
from statistics import median

from harness import LAYOUTS, Bench, Figure, Job, Run, SkipError, benchmark, typical
from particle import INPUTS, loop_time

POTENTIAL = "/usr/share/lammps/potentials/Cu_u3.eam"


def lammps(steps: int, data: str) -> list[str]:
    """The settings of LAMMPS's own benchmark: 32,000 atoms of copper."""
    if shutil.which("lmp") is None:
        raise SkipError("LAMMPS is not installed")
    command = ["lmp", "-sf", "opt", "-log", "none", "-in", str(INPUTS / "metal.in")]
    for name, value in {"cells": 20, "delay": 5, "steps": steps, "data": data}.items():
        command += ["-var", name, str(value)]
    return command


def check_energy(ours: Run, theirs: Run) -> None:
    expected = float(re.findall(r"^ *100 (.*)", theirs.output, re.MULTILINE)[0].split()[1])
    if not math.isclose(ours.number("epair"), expected, rel_tol=1e-8):
        raise SystemExit(f"at step 100 eam has {ours.number('epair')}, and LAMMPS {expected}")


@benchmark(layout=LAYOUTS)
def eam(bench: Bench, layout: str) -> Iterator[Figure]:
    program = bench.build("samples/particle/eam.cpp", "mpi,omp")
    data = bench.folder / "copper.data"
    if not data.exists():
        subprocess.run([*lammps(0, str(data)), "-screen", "none"], check=True)
    cores = math.prod(map(int, layout.split("x")))
    ours, theirs = bench.alternate(
        Job([program, "--input", data, "--potential", POTENTIAL], layout),
        Job(lammps(100, "metal.data"), f"{cores}x1"),
        agree_on=None,
    )
    check_energy(ours[0], theirs[0])
    speed = median(loop_time(b) / a.number("seconds") for a, b in zip(ours, theirs, strict=True))
    yield Figure("rate", 3.2 / typical(ours, "seconds"), "million atom-steps/s")
    yield Figure("speed against LAMMPS", speed, at_least=1.5)


def runs_of(bench: Bench, mode: str, layout: str = "1x1") -> list[Run]:
    program = bench.build("utils/benchmarks/programs/boxes.cpp", "mpi,omp")
    return bench.alternate(Job([program, mode], layout), agree_on=None)[0]


@benchmark(layout=LAYOUTS)
def open_sides(bench: Bench, layout: str) -> Iterator[Figure]:
    runs = runs_of(bench, "open", layout)
    for case, text in {"flown": "a box's worth, far away", "spilt": "around a tiny box"}.items():
        for dimensions in (2, 3):
            name = f"time against inside: {text}, in {dimensions} dimensions"
            yield Figure(name, typical(runs, f"{case}{dimensions}"))


@benchmark()
def sizes(bench: Bench) -> Iterator[Figure]:
    runs = runs_of(bench, "sizes")
    yield Figure("time against equal grains: a few five times as wide", typical(runs, "five"))
    yield Figure("ten times as wide", typical(runs, "ten"))
    yield Figure("five times, with one cutoff for all", typical(runs, "largest"))


@benchmark()
def shapes(bench: Bench) -> Iterator[Figure]:
    runs = runs_of(bench, "shapes")
    for case in ("triclinic", "squeezed", "sheared"):
        yield Figure(f"time against a fixed cube: {case}", typical(runs, case))
