"""The tile aspect: against hand-written sweeps, and against the plain path where it cannot help."""

from collections.abc import Iterator

from harness import LAYOUTS, Bench, Figure, Job, benchmark, ratio, threads_only, typical

TILED = "mpi,omp,tile"
UNSUITED = {
    "reduction": ("utils/benchmarks/programs/jacobi_sum.cpp", "--sum"),
    "small": ("samples/sgrid/jacobi.cpp", "--n", 64, "--steps", 200_000),
    "wide": ("samples/sgrid/wave.cpp", "--n", 256, "--steps", 60),
}


@benchmark(layout=LAYOUTS)
def jacobi(bench: Bench, layout: str) -> Iterator[Figure]:
    ours, tuned = bench.alternate(
        Job([bench.build("samples/sgrid/jacobi.cpp", TILED), "--n", 4096, "--steps", 128], layout),
        Job([bench.baseline("grid_tuned"), 4096, 128], layout),
    )
    yield Figure("rate", typical(ours, "glups"), "GLUP/s")
    yield Figure("speed against grid_tuned", ratio(ours, tuned, "glups"), at_least=2.5)
    yield Figure("peak memory of a rank", ratio(ours, tuned, "mebibytes"), at_most=1.25)


@benchmark(layout=LAYOUTS)
def heat(bench: Bench, layout: str) -> Iterator[Figure]:
    n, steps = 384, 48
    ours, tuned = bench.alternate(
        Job([bench.build("samples/sgrid/heat.cpp", TILED), "--n", n, "--steps", steps], layout),
        Job([bench.baseline("heat_tuned"), n, steps], threads_only(layout)),
    )
    yield Figure("rate at 384³", typical(ours, "glups"), "GLUP/s")
    yield Figure("speed against heat_tuned", ratio(ours, tuned, "glups"), at_least=1.4)


@benchmark(case=tuple(UNSUITED))
def unsuited(bench: Bench, case: str) -> Iterator[Figure]:
    source, *options = UNSUITED[case]
    jobs = (Job([bench.build(str(source), each), *options]) for each in ("mpi,omp", TILED))
    plain, tiled = bench.alternate(*jobs)
    yield Figure("time against the plain path", ratio(plain, tiled, "glups"), at_most=1.05)
