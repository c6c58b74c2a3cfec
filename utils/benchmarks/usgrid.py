"""Unstructured grids: Jacobi against mesh_tuned, laplace against cg_csr, and loops that add."""

import math
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import psutil
from harness import (
    LAYOUTS,
    NATIVE,
    ROOT,
    Bench,
    Figure,
    Job,
    benchmark,
    ratio,
    threads_only,
    typical,
)

N = 4096
# The baseline takes a second for each step of the random mesh.
STEPS = {"consecutive": 64, "random": 16}
ITERATIONS = 200


@dataclass(frozen=True)
class Shape:
    """A geometry of the tests, and the scale of elements that cuts it into a million."""

    geometry: str
    dimension: int
    scale: float
    hot: str
    cold: str


SHAPES = {
    "triangles": Shape("annulus", 2, 0.066, "inner", "outer"),
    "tetrahedra": Shape("boxes", 3, 0.16, "hot", "cold"),
}


def jacobi_jobs(bench: Bench, order: str, steps: int, layout: str) -> tuple[Job, Job]:
    ours, tuned = bench.build("samples/usgrid/jacobi.cpp", "mpi,omp"), bench.baseline("mesh_tuned")
    return (
        Job([ours, "--n", N, "--steps", steps, "--order", order], layout),
        Job([tuned, order, N, steps], threads_only(layout)),
    )


@benchmark(order=tuple(STEPS), layout=LAYOUTS)
def jacobi(bench: Bench, order: str, layout: str) -> Iterator[Figure]:
    ours, tuned = bench.alternate(*jacobi_jobs(bench, order, STEPS[order], layout))
    yield Figure("rate", typical(ours, "glups"), "GLUP/s")
    least = 25 if order == "random" else 2.3
    yield Figure("speed against mesh_tuned", ratio(ours, tuned, "glups"), at_least=least)
    if order == "random":
        # All but the stepping counts, so also the sample's making of its input.
        updates = N * N / 1e9
        set_up = median(run.wall - STEPS[order] * updates / run.number("glups") for run in ours)
        yield Figure("set-up", set_up, "s")
        step = updates / typical(tuned, "glups")
        yield Figure("set-up in steps of mesh_tuned", set_up / step, "steps", at_most=20)


@benchmark(layout=LAYOUTS)
def fluxes(bench: Bench, layout: str) -> Iterator[Figure]:
    """The plain loops are serial, so on two cores their time is halved."""
    source = "utils/benchmarks/programs/fluxes.cpp"
    woven, serial = bench.build(source, "mpi,omp"), bench.build(source)
    ours, plain = bench.alternate(Job([woven], layout), Job([serial, "--plain"]))
    cores = math.prod(map(int, layout.split("x")))
    yield Figure("speed against plain loops", ratio(plain, ours, "seconds") / cores, at_least=1.2)
    yield Figure("peak memory against them", ratio(ours, plain, "mebibytes"), at_most=1.5)
    jobs = Job([woven], layout), Job([woven, "--shuffled"], layout)
    in_order, shuffled = bench.alternate(*jobs, agree_on=None)
    yield Figure("speed when shuffled", ratio(in_order, shuffled, "seconds"), at_least=0.95)


@benchmark(faces=(1, 1000))
def subset(bench: Bench, faces: int) -> Iterator[Figure]:
    program, steps = bench.build("utils/benchmarks/programs/fluxes.cpp", "mpi,omp"), 2000
    jobs = [Job([program, "--n", n, "--some", faces, "--steps", steps]) for n in (180, 720)]
    small, large = bench.alternate(*jobs, agree_on=None)
    yield Figure("a loop among a million cells", 1e6 * typical(large, "seconds") / steps, "µs")
    yield Figure("time against a sixteenth of the mesh", ratio(large, small, "seconds"), at_most=4)


def stepping_mebibytes(bench: Bench, job: Job) -> float:
    """What the largest process holds one to two seconds before the end of a long run."""
    command, environment = bench.launcher(job)
    samples = []
    with psutil.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                samples.append(max(p.memory_info().rss for p in [process, *process.children()]))
            time.sleep(0.1)
    if process.returncode != 0:
        raise SystemExit(f"{' '.join(command)} failed")
    return float(median(samples[-20:-10])) / 2**20


@benchmark(layout=("1x1", "2x1", "4x1"))
def memory(bench: Bench, layout: str) -> Iterator[Figure]:
    ours = stepping_mebibytes(bench, jacobi_jobs(bench, "random", 200, layout)[0])
    tuned = stepping_mebibytes(bench, jacobi_jobs(bench, "random", 6, "1x1")[1])
    yield Figure("memory of a rank while stepping", ours, "MiB")
    yield Figure("against mesh_tuned", ours / tuned, at_most=1.5)


def mesh(bench: Bench, shape: Shape, elements: int) -> Path:
    path = bench.folder / f"{shape.geometry}-{elements}.msh"
    if not path.exists():
        scale = shape.scale * (1e6 / elements) ** (1 / shape.dimension)
        geometry = ROOT / f"test/dsl/usgrid/Inputs/{shape.geometry}.geo"
        flags = ["-v", "1", f"-{shape.dimension}", "-bin", "-clscale", str(scale)]
        subprocess.run(["gmsh", *flags, geometry, "-o", path], check=True)
    return path


def solver(bench: Bench, shape: Shape, elements: int, iterations: int, layout: str) -> Job:
    program = bench.build("samples/usgrid/laplace.cpp", "mpi,omp")
    options = ["--hot", shape.hot, "--cold", shape.cold, "--iterations", iterations]
    return Job([program, "--mesh", mesh(bench, shape, elements), *options], layout)


@benchmark(cells=tuple(SHAPES), layout=LAYOUTS)
def laplace(bench: Bench, cells: str, layout: str) -> Iterator[Figure]:
    shape = SHAPES[cells]
    program = bench.build("utils/benchmarks/baselines/cg_csr.cpp", flags=[*NATIVE, "-fopenmp"])
    csr = [program, mesh(bench, shape, 10**6), shape.hot, shape.cold]

    def jobs(iterations: int) -> list[Job]:
        by_hand = [Job([*csr, iterations, order], threads_only(layout)) for order in ("file", "z")]
        return [solver(bench, shape, 10**6, iterations, layout), *by_hand]

    # Sums are in different orders, and each iteration magnifies that, so only a few are compared.
    energies = [bench.run(job).number("energy") for job in jobs(10)]
    if not math.isclose(min(energies), max(energies), rel_tol=1e-9):
        raise SystemExit(f"the programs disagree on the energy: {energies}")
    ours, as_read, on_curve = bench.alternate(*jobs(ITERATIONS), agree_on=None)
    yield Figure("an iteration", 1000 * typical(ours, "seconds") / ITERATIONS, "ms")
    yield Figure("speed against CSR as read", ratio(as_read, ours, "seconds"), at_least=0.9)
    yield Figure("speed against CSR in Z-order", ratio(on_curve, ours, "seconds"), at_least=1)


@benchmark(cells=tuple(SHAPES))
def growth(bench: Bench, cells: str) -> Iterator[Figure]:
    """Reading, ordering, assembly and the dry runs, for 100,000 elements and for a million."""
    info = bench.build("samples/usgrid/mesh_info.cpp")
    sizes = (10**5, 10**6)
    jobs = [solver(bench, SHAPES[cells], size, 1, "1x1") for size in sizes]
    paths = [mesh(bench, SHAPES[cells], size) for size in sizes]
    few, many = (bench.run(Job([info, "--mesh", path])).number("cells") for path in paths)
    idle, small, large = (
        typical(runs, "wall")
        for runs in bench.alternate(Job([jobs[0].command[0], "--help"]), *jobs, agree_on=None)
    )
    yield Figure("reading and set-up of a million", large - idle, "s")
    each = (large - idle) / many / ((small - idle) / few)
    yield Figure("time for each element against a tenth of the mesh", each, at_most=1.5)
