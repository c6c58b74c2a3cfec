"""The maths functions in kernels."""

from collections.abc import Iterator

from harness import NATIVE, Bench, Figure, Job, benchmark, typical

TARGETS = {"native": NATIVE, "avx2": ("-O3", "-march=x86-64-v3"), "baseline": ("-O2",)}


@benchmark(target=tuple(TARGETS))
def functions(bench: Bench, target: str) -> Iterator[Figure]:
    program = bench.build("utils/benchmarks/programs/maths.cpp", flags=TARGETS[target])
    (runs,) = bench.alternate(Job([program]), agree_on=None)
    for name in ("exp", "log", "sin", "cos", "expf", "logf", "sinf", "cosf"):
        yield Figure(f"speed of {name} against glibc's", typical(runs, name), at_least=1)
