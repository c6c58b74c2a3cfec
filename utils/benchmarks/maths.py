"""The maths functions in kernels."""

from collections.abc import Iterator

from harness import NATIVE, Bench, Figure, Job, benchmark, typical


@benchmark(target=("native", "baseline"))
def functions(bench: Bench, target: str) -> Iterator[Figure]:
    flags = NATIVE if target == "native" else ("-O2",)
    program = bench.build("utils/benchmarks/programs/maths.cpp", flags=flags)
    (runs,) = bench.alternate(Job([program]), agree_on=None)
    for name in ("exp", "log", "sin", "cos", "expf", "logf", "sinf", "cosf"):
        yield Figure(f"speed of {name} against glibc's", typical(runs, name), at_least=1)
