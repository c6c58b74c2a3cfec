"""Arrays of reductions: histograms and profiles."""

from collections.abc import Iterator

from harness import Bench, Figure, Job, benchmark, typical


@benchmark()
def grid_arrays(bench: Bench) -> Iterator[Figure]:
    program = bench.build("utils/benchmarks/programs/diagnostics.cpp", "mpi,omp")
    (runs,) = bench.alternate(Job([program]), agree_on=None)
    yield Figure("time of 64 bins against a plain loop", typical(runs, "histogram"), at_most=1.5)
    for axis in "xyz":
        yield Figure(f"the same for means along {axis}", typical(runs, axis), at_most=1.5)


@benchmark()
def pair_distances(bench: Bench) -> Iterator[Figure]:
    program = bench.build("utils/benchmarks/programs/pair_distances.cpp", "mpi,omp")
    (runs,) = bench.alternate(Job([program]), agree_on=None)
    yield Figure("time of g(r) against counting the pairs", typical(runs, "counting"), at_most=1.5)
    yield Figure("the same against a sum of the distances", typical(runs, "summing"), at_most=1.5)
