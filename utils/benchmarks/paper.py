"""The paper's evaluation (Figs. 6 to 12, Tables I and II), on the cores of this machine."""

import importlib.util
import math
import os
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import median

from harness import ROOT, Bench, Figure, Job, SkipError, benchmark, ratio
from workloads import PAPERS, WORKLOADS

BUILDS = {"unwoven": None, "NOP": "", "mpi": "mpi", "omp": "omp", "mpi,omp": "mpi,omp"}
CORES = len(os.sched_getaffinity(0))
POWERS = [2**power for power in range(CORES.bit_length())]
# Ranks alone, threads alone, and every split of all the cores.
LAYOUTS = sorted(
    {f"{r}x{t}" for r in POWERS for t in POWERS if 1 in (r, t) or r * t == POWERS[-1]},
    key=lambda layout: math.prod(map(int, layout.split("x"))),
)


@benchmark(workload=[*PAPERS, "CaseC-without-MMAT", "CaseR-without-MMAT"])
def overhead(bench: Bench, workload: str) -> Iterator[Figure]:
    """Time on one task against the hand-written program, at the paper's smaller size."""
    work = WORKLOADS[workload]
    side = work.side // 2
    builds = [name for name in BUILDS if name != "mpi,omp"]
    jobs = [Job(work.command(bench.build(work.source, BUILDS[name]), side)) for name in builds]
    by_hand = Job(work.baseline_command(bench.baseline(work.baseline), side))
    *ours, theirs = bench.alternate(*jobs, by_hand, agree_on=work.result)
    for name, runs in zip(builds, ours, strict=True):
        pairs = zip(runs, theirs, strict=True)
        yield Figure(name, median(work.seconds(a, side) / work.seconds(b, side) for a, b in pairs))


@benchmark(workload=PAPERS)
def strong_scaling(bench: Bench, workload: str) -> Iterator[Figure]:
    """Speed-up over one task."""
    work = WORKLOADS[workload]
    command = work.command(bench.build(work.source, "mpi,omp"), work.side)
    runs = bench.alternate(*(Job(command, layout) for layout in LAYOUTS), agree_on=work.result)
    times = [median(work.seconds(run, work.side) for run in each) for each in runs]
    for layout, time in zip(LAYOUTS, times, strict=True):
        yield Figure(layout, times[0] / time)


@benchmark(workload=PAPERS)
def weak_scaling(bench: Bench, workload: str) -> Iterator[Figure]:
    """A task's rate against that of one task alone."""
    work = WORKLOADS[workload]
    program = bench.build(work.source, "mpi,omp")
    tasks = [math.prod(map(int, layout.split("x"))) for layout in LAYOUTS]
    sides = [round(work.side / 2 * math.sqrt(count)) for count in tasks]
    jobs = [Job(work.command(program, n), layout) for n, layout in zip(sides, LAYOUTS, strict=True)]
    runs = bench.alternate(*jobs, agree_on=None)
    times = [median(work.seconds(r, n) for r in each) for n, each in zip(sides, runs, strict=True)]
    for layout, time in zip(LAYOUTS, times, strict=True):
        yield Figure(layout, 100 * times[0] / time, "%")


def code_lines(paths: Iterable[Path]) -> int:
    """Without blank lines and comments."""
    sources = [path for path in paths if path.suffix in (".cpp", ".hpp", ".ah")]
    lines = (line.strip() for path in sources for line in path.read_text().splitlines())
    return sum(bool(line) and not line.startswith("//") for line in lines)


@benchmark(workload=("SGrid", "CaseC", "Particle"))
def footprint(bench: Bench, workload: str) -> Iterator[Figure]:
    """Memory at an eighth of the side (a quarter for particles), stripped size, and lines."""
    work = WORKLOADS[workload]
    side = 128 if workload == "Particle" else 512
    commands = {name: work.command(bench.build(work.source, BUILDS[name]), side) for name in BUILDS}
    commands["hand-written"] = work.baseline_command(bench.baseline(work.baseline), side)
    for name, command in commands.items():
        yield Figure(f"peak memory, {name}", bench.run(Job(command)).mebibytes, "MiB")
        stripped = bench.folder / "stripped"
        subprocess.run(["strip", "-o", stripped, str(command[0])], check=True)
        yield Figure(f"binary, {name}", stripped.stat().st_size / 1000, "kB")
    parts = {
        "platform": [p for part in ("runtime", "aspects") for p in (ROOT / part).rglob("*")],
        "DSL": list((ROOT / "dsl" / Path(work.source).parent.name).rglob("*")),
        "application": [ROOT / work.source],
        "hand-written": [ROOT / f"utils/benchmarks/baselines/{work.baseline}.cpp"],
    }
    for name, paths in parts.items():
        yield Figure(f"code, {name}", code_lines(paths), "lines")


@benchmark(layout=("1x1", "1x2"))
def devito(bench: Bench, layout: str) -> Iterator[Figure]:
    """Devito's compiler reorders the sum, so its result is compared to rounding."""
    if importlib.util.find_spec("devito") is None:
        raise SkipError("Devito is not installed")
    side, steps = 4096, 128
    peer = Job(
        [sys.executable, ROOT / "utils/benchmarks/baselines/grid_devito.py", side, steps], layout
    )
    programs = {
        name: bench.build("samples/sgrid/jacobi.cpp", name) for name in ("mpi,omp", "mpi,omp,tile")
    }
    jobs = [Job([program, "--n", side, "--steps", steps], layout) for program in programs.values()]
    *ours, theirs = bench.alternate(*jobs, peer, agree_on=None)
    if not all(run.number("error") < 1e-12 for run in theirs):
        raise SystemExit("Devito's result is not that of the workload")
    for name, runs in zip(programs, ours, strict=True):
        yield Figure(f"speed against Devito, {name}", ratio(runs, theirs, "glups"))
