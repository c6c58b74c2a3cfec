"""Multigrid: poisson against hypre and AMReX, and its iterations on harder problems.

It needs Debian's libhypre-dev, and AMREX_PREFIX set to an AMReX for three dimensions with OpenMP.
"""

import math
import os
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from harness import ROOT, Bench, Figure, Job, SkipError, benchmark, threads_only, typical

BASELINES = ROOT / "utils/benchmarks/baselines"
HYPRE = Path("/usr/include/hypre")


def hypre(bench: Bench) -> Path:
    if not HYPRE.is_dir():
        raise SkipError("hypre is not installed")
    flags = ["-DOMPI_SKIP_MPICXX", "-O2", f"-I{HYPRE}", "-Wl,--no-as-needed", "-lHYPRE"]
    return bench.compile(["mpicxx", *flags], BASELINES / "poisson_hypre.cpp", [])


def amrex(bench: Bench) -> Path:
    prefix = os.environ.get("AMREX_PREFIX")
    if not prefix:
        raise SkipError("AMREX_PREFIX is not set")
    flags = ["-std=c++17", "-O3", "-march=native", "-fopenmp", "-DAMREX_SPACEDIM=3"]
    paths = [f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib"]
    compiler = ["g++", *flags, *paths, "-Wl,--no-as-needed", "-lamrex_3d"]
    return bench.compile(compiler, BASELINES / "poisson_amrex.cpp", [])


@benchmark(n=(100, 128, 256), layout=("1x1", "2x1"))
def poisson(bench: Bench, n: int, layout: str) -> Iterator[Figure]:
    peers = Job([hypre(bench), n], layout), Job([amrex(bench), n], threads_only(layout))
    program = bench.build("samples/sgrid/poisson.cpp", "mpi,omp")
    ours, by_hypre, by_amrex = bench.alternate(
        Job([program, "--n", n], layout), *peers, agree_on=None
    )
    means = [run.number("mean") for run in ours + by_hypre + by_amrex]
    if not math.isclose(min(means), max(means), rel_tol=1e-9):
        raise SystemExit(f"the programs disagree on the mean: {means}")

    seconds = ([run.number("seconds") for run in runs] for runs in (ours, by_hypre, by_amrex))
    speed = median(min(others) / own for own, *others in zip(*seconds, strict=True))
    yield Figure("set-up and solve", typical(ours, "seconds"), "s")
    yield Figure("speed against the faster of hypre and AMReX", speed, at_least=2)
    memory = int(layout[0]) * typical(ours, "mebibytes") / typical(by_amrex, "mebibytes")
    yield Figure("memory of all ranks against AMReX", memory, at_most=1)


@benchmark()
def iterations(bench: Bench) -> Iterator[Figure]:
    run = bench.run(Job([bench.build("utils/benchmarks/programs/hard_poisson.cpp")]))
    for line in run.output.splitlines():
        label, count = line.split(": ")
        yield Figure(label, int(count), "iterations")
