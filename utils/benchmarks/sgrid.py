"""Structured grids beyond Jacobi: a wide stencil, an array as the element, sums, and launches."""

from collections.abc import Iterator

from harness import LAYOUTS, Bench, Figure, Job, benchmark, ratio, threads_only, typical


@benchmark(layout=LAYOUTS)
def wave(bench: Bench, layout: str) -> Iterator[Figure]:
    # Long enough that making room for the ghost rings, in the first two steps, counts for little.
    n, steps = 256, 128
    ours, tuned = bench.alternate(
        Job([bench.build("samples/sgrid/wave.cpp", "mpi,omp"), "--n", n, "--steps", steps], layout),
        Job([bench.baseline_with_our_maths("wave_tuned"), n, steps], threads_only(layout)),
    )
    yield Figure("rate at 256³", typical(ours, "glups"), "GLUP/s")
    yield Figure("speed against wave_tuned", ratio(ours, tuned, "glups"), at_least=1.1)


@benchmark(layout=LAYOUTS, aspects=("mpi,omp", "mpi,omp,tile"))
def lbm(bench: Bench, layout: str, aspects: str) -> Iterator[Figure]:
    n, steps = 96, 40
    ours, tuned = bench.alternate(
        Job([bench.build("samples/sgrid/lbm.cpp", aspects), "--n", n, "--steps", steps], layout),
        Job([bench.baseline_with_our_maths("lbm_tuned"), n, steps], threads_only(layout)),
    )
    goal = 1.5 if "tile" in aspects else 1
    yield Figure("rate at 96³", typical(ours, "mlups"), "MLUP/s")
    yield Figure("speed against lbm_tuned", ratio(ours, tuned, "mlups"), at_least=goal)


@benchmark(layout=LAYOUTS)
def kernel_sum(bench: Bench, layout: str) -> Iterator[Figure]:
    program = bench.build("utils/benchmarks/programs/jacobi_sum.cpp", "mpi,omp")
    plain, summing = bench.alternate(Job([program], layout), Job([program, "--sum"], layout))
    yield Figure("time with a sum, at n = 4096", ratio(plain, summing, "glups"), at_most=1.3)


@benchmark(aspects=(None, "mpi,omp"))
def launch_cost(bench: Bench, aspects: str | None) -> Iterator[Figure]:
    program = bench.build("utils/benchmarks/programs/launch_cost.cpp", aspects)
    (runs,) = bench.alternate(Job([program]), agree_on=None)
    extra = typical(runs, "launch") - typical(runs, "plain")
    yield Figure("a launch on 16 x 16 cells, beyond plain loops", extra, "µs", at_most=1)


@benchmark(layout=LAYOUTS)
def lines(bench: Bench, layout: str) -> Iterator[Figure]:
    program = bench.build("utils/benchmarks/programs/lines.cpp", "mpi,omp")
    (runs,) = bench.alternate(Job([program], layout), agree_on=None)
    for size, cases in (("1024²", ("x2", "y2")), ("256³", ("x3", "y3", "z3"))):
        for case in cases:
            label = f"solves along {case[0]} at {size}, against plain loops on one core"
            yield Figure(label, typical(runs, case), at_least=1)
    yield Figure("time of six faces against a sweep", typical(runs, "faces"), at_most=0.2)
