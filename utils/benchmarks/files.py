"""The processor time that reading takes, and that it grows in proportion to the file."""

from collections.abc import Iterator
from statistics import median

from harness import Bench, Figure, Job, benchmark

KINDS = ("msh22", "msh41", "xyz", "data", "dump", "npy", "transposed", "frame", "set")


@benchmark(kind=KINDS)
def reading(bench: Bench, kind: str) -> Iterator[Figure]:
    program = bench.build("utils/benchmarks/programs/read_files.cpp", flags=["-O2"])
    jobs = (Job([program, "--kind", kind, "--n", size]) for size in (2_500_000, 10_000_000))
    few, many = (
        median((run.number("user") + run.number("system")) / run.number("elements") for run in runs)
        for runs in bench.alternate(*jobs, agree_on=None)
    )
    yield Figure("ten million elements", 1e7 * many, "s")
    yield Figure("time for each against 2.5 million", many / few, at_most=2)
