"""Polymers and grains against LAMMPS, on the problems of its benchmarks `chain` and `chute`."""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from harness import LAYOUTS, ROOT, Bench, Figure, Job, Run, SkipError, benchmark
from particle import loop_time

INPUTS = ROOT / "test/dsl/particle/Inputs"


def generate(kind: str, path: Path, *arguments: object) -> None:
    script = ROOT / "utils/gpu-check/soft_matter.py"
    subprocess.run([sys.executable, script, kind, path, *map(str, arguments)], check=True)


def lammps(script: str, **variables: object) -> list[str]:
    if shutil.which("lmp") is None:
        raise SkipError("LAMMPS is not installed")
    command = ["lmp", "-sf", "opt", "-log", "none", "-in", str(INPUTS / script)]
    for name, value in variables.items():
        command += ["-var", name, str(value)]
    return command


def check_last_line(ours: Run, theirs: Run) -> None:
    found = re.findall(r"^step 100 (.*)", ours.output, re.MULTILINE)[0].split()[1::2]
    expected = re.findall(r"^ *100 (.*)", theirs.output, re.MULTILINE)[0].split()
    for a, b in zip(map(float, found), map(float, expected), strict=True):
        if abs(a - b) > 1e-8 * max(1, abs(b)):
            raise SystemExit(f"at step 100 the sample has {found}, and LAMMPS {expected}")


def speed(bench: Bench, ours: Job, theirs: list[str], *, agree: bool = True) -> float:
    """Against LAMMPS with a rank on each of as many cores."""
    ranks, threads = map(int, ours.layout.split("x"))
    runs, peers = bench.alternate(ours, Job(theirs, f"{ranks * threads}x1"), agree_on=None)
    if agree:
        check_last_line(runs[0], peers[0])
    return median(loop_time(b) / a.number("seconds") for a, b in zip(runs, peers, strict=True))


@benchmark(layout=LAYOUTS, temperature=(0, 1))
def chain(bench: Bench, layout: str, temperature: int) -> Iterator[Figure]:
    """327 chains of 100 beads: at constant energy, or in a bath, whose random numbers differ."""
    program = bench.build("samples/particle/chain.cpp", "mpi,omp")
    data = bench.folder / "chain.data"
    if not data.exists():
        generate("chains", lattice := bench.folder / "lattice.data", 32, 100)
        melt = lammps("chain.in", lattice=lattice, data=data, melting=1000, steps=0)
        subprocess.run([*melt, "-screen", "none"], check=True)
    ours = Job([program, "--input", data, "--temperature", temperature], layout)
    theirs = lammps("chain.in", lattice=data, melting=0, temperature=temperature)
    ratio = speed(bench, ours, theirs, agree=temperature == 0)
    yield Figure("speed against LAMMPS", ratio, at_least=1.5)


def slide(bench: Bench, layout: str, spread: float) -> Figure:
    program = bench.build("samples/particle/chute.cpp", "mpi,omp")
    data = bench.folder / f"bed-{spread}.data"
    if not data.exists():
        generate("bed", data, 20, spread, 1)
    ratio = speed(bench, Job([program, "--input", data], layout), lammps("chute.in", data=data))
    return Figure("speed against LAMMPS", ratio, at_least=1.3)


@benchmark(layout=LAYOUTS)
def chute(bench: Bench, layout: str) -> Iterator[Figure]:
    """32,000 grains with twelve neighbours each, most of which touch."""
    yield slide(bench, layout, 0)


@benchmark()
def loose_chute(bench: Bench) -> Iterator[Figure]:
    """Their diameters are up to 1% less, so that few touch."""
    yield slide(bench, "1x1", 0.01)
