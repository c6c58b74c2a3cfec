"""Jacobi on a structured grid, in the paper's spelling and the modern one, against grid_tuned."""

from collections.abc import Iterator

from harness import LAYOUTS, Bench, Figure, Job, benchmark, ratio, typical

SAMPLES = ("listing1", "jacobi")
STEPS = {64: 200_000, 512: 4000, 4096: 128}


def jobs(ours: object, tuned: object, n: int, layout: str) -> tuple[Job, Job]:
    return Job([ours, "--n", n, "--steps", STEPS[n]], layout), Job([tuned, n, STEPS[n]], layout)


@benchmark(sample=SAMPLES, n=(512, 4096), layout=LAYOUTS)
def speed(bench: Bench, sample: str, n: int, layout: str) -> Iterator[Figure]:
    programs = bench.build(f"samples/sgrid/{sample}.cpp", "mpi,omp"), bench.baseline("grid_tuned")
    ours, tuned = bench.alternate(*jobs(*programs, n, layout))
    yield Figure("rate", typical(ours, "glups"), "GLUP/s")
    goal = 1 if n > 512 or sample == "listing1" else 0.8
    yield Figure("speed against grid_tuned", ratio(ours, tuned, "glups"), at_least=goal)
    if n > 512:
        yield Figure("peak memory of a rank", ratio(ours, tuned, "mebibytes"), at_most=1.15)


@benchmark(sample=SAMPLES, n=(512, 4096))
def plain_o2(bench: Bench, sample: str, n: int) -> Iterator[Figure]:
    ours = bench.build(f"samples/sgrid/{sample}.cpp", "mpi,omp", ["-O2"])
    runs = bench.alternate(*jobs(ours, bench.baseline("grid_tuned", ["-O2"]), n, "1x1"))
    yield Figure("speed against grid_tuned", ratio(runs[0], runs[1], "glups"), at_least=0.8)


@benchmark(layout=LAYOUTS)
def step_overhead(bench: Bench, layout: str) -> Iterator[Figure]:
    programs = bench.build("samples/sgrid/jacobi.cpp", "mpi,omp"), bench.baseline("grid_tuned")
    ours, tuned = (
        64 * 64 / typical(runs, "glups") / 1000
        for runs in bench.alternate(*jobs(*programs, 64, layout))
    )
    limit = 2 if layout == "1x1" else 10
    yield Figure("extra time of a 64 x 64 step", ours - tuned, "µs", at_most=limit)


@benchmark()
def reading_cells(bench: Bench) -> Iterator[Figure]:
    """Without steps, listing1 spends its time on reading every cell in Finalize."""
    serial, woven = (bench.build("samples/sgrid/listing1.cpp", each) for each in (None, "mpi,omp"))
    jobs = [
        Job([program, "--n", n, "--steps", 0], layout)
        for program, layout in ((woven, "2x1"), (serial, "1x1"))
        for n in (4096, 1)
    ]
    full, empty, serial_full, serial_empty = (
        typical(runs, "wall") for runs in bench.alternate(*jobs, agree_on=None)
    )
    slowdown = (full - empty) / (serial_full - serial_empty)
    yield Figure("time on 2 ranks against serial", slowdown, at_most=5)
