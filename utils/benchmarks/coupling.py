"""Particles without a cutoff against a plain loop, and particle-in-cell against a tuned code."""

from collections.abc import Iterator

from harness import Bench, Figure, Job, benchmark, ratio, typical

PROGRAMS = "utils/benchmarks/programs"
# The square of the side is just over 10^7.
CELLS, SIDE, STEPS = 512, 3163, 30


@benchmark(side=(316, 1000, SIDE))
def push(bench: Bench, side: int) -> Iterator[Figure]:
    program, plain = bench.build(f"{PROGRAMS}/push.cpp", "mpi,omp"), bench.baseline("push_plain")
    steps = 200_000_000 // side**2
    jobs = Job([program, "--side", side, "--steps", steps]), Job([plain, side, steps])
    ours, theirs = bench.alternate(*jobs, agree_on="energy")
    yield Figure("time a particle", typical(ours, "nanoseconds"), "ns")
    yield Figure("time against a plain loop", ratio(ours, theirs, "nanoseconds"), at_most=1.5)


@benchmark()
def pic(bench: Bench) -> Iterator[Figure]:
    program = bench.build(f"{PROGRAMS}/pic.cpp", "mpi,omp")
    ours = [program, "--n", CELLS, "--side", SIDE, "--steps", STEPS]
    tuned = [bench.baseline("pic_tuned"), CELLS, SIDE, STEPS]
    jobs = Job(tuned), Job(ours), Job(ours, "2x1"), Job(tuned, "1x2"), Job(ours, "1x2")
    tuned_one, one, ranks, tuned_two, threads = bench.alternate(*jobs, agree_on="energy")
    yield Figure("time a particle and step, 1x1", typical(one, "nanoseconds"), "ns")
    for layout, theirs, runs in (
        ("1x1", tuned_one, one),
        ("1x2", tuned_two, threads),
        ("2x1", tuned_two, ranks),
    ):
        speed = ratio(theirs, runs, "nanoseconds")
        yield Figure(f"speed against pic_tuned, {layout}", speed, at_least=1)
    yield Figure("speed on two ranks against one", ratio(one, ranks, "nanoseconds"), at_least=1.7)
