"""What the checkpoint and profile aspects cost."""

import os
import re
import signal
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from harness import Bench, Figure, Job, benchmark
from workloads import WORKLOADS

# Long enough for a cost that is paid once to count for little, as in a real run.
STEPS = {"SGrid": 150, "CaseC": 100, "Particle": 60}
JACOBI = "samples/sgrid/jacobi.cpp"


@benchmark(aspect=("checkpoint", "profile"), workload=tuple(STEPS), layout=("1x1", "2x1"))
def overhead(bench: Bench, aspect: str, workload: str, layout: str) -> Iterator[Figure]:
    work, steps = WORKLOADS[workload], STEPS[workload]
    settings = {"HPCWEAVE_CHECKPOINT": str(bench.folder / "never-written.h5")}
    programs = (bench.build(work.source, each) for each in (f"mpi,omp,{aspect}", "mpi,omp"))
    jobs = (Job(work.command(each, work.side, steps), layout, settings) for each in programs)
    pairs = zip(*bench.alternate(*jobs, agree_on=work.result), strict=True)
    cost = median(work.seconds(a, work.side) / work.seconds(b, work.side) for a, b in pairs)
    yield Figure("extra time", 100 * (cost - 1), "%", at_most=2)


@benchmark(aspect=("checkpoint", "profile"), layout=("1x1", "2x1"))
def step_cost(bench: Bench, aspect: str, layout: str) -> Iterator[Figure]:
    """On a grid so small that the cost stands out from the noise. It has eight blocks."""
    side, steps = 182, 50_000
    settings = {"HPCWEAVE_CHECKPOINT": str(bench.folder / "never-written.h5")}
    programs = (bench.build(JACOBI, each) for each in (f"mpi,omp,{aspect}", "mpi,omp"))
    jobs = (Job([each, "--n", side, "--steps", steps], layout, settings) for each in programs)
    pairs = zip(*bench.alternate(*jobs), strict=True)
    extra = median(1 / a.number("glups") - 1 / b.number("glups") for a, b in pairs)
    yield Figure("extra time of a step", extra * side * side / 1000, "µs")


def touch_free_memory() -> None:
    """A virtual machine is slow to fill pages that have long been free, whoever writes to them."""
    pages = b"x" * (2 << 30)
    del pages


def plain_write(path: Path, size: int) -> float:
    touch_free_memory()
    block = os.urandom(1 << 20)
    start = time.perf_counter()
    with path.open("wb", buffering=0) as file:
        for _ in range(size // len(block)):
            file.write(block)
        os.fsync(file.fileno())
    seconds = time.perf_counter() - start
    path.unlink()
    return seconds


def stop_and_save(bench: Bench, job: Job) -> tuple[int, float]:
    """The bytes and seconds that `job` reports once it is signalled in mid-run."""
    command, environment = bench.launcher(job)
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
        time.sleep(5)
        touch_free_memory()
        process.send_signal(signal.SIGUSR1)
        size, seconds = re.findall(r"\((\d+) bytes, (\S+) s\)", process.communicate()[1])[0]
    return int(size), float(seconds)


@benchmark(layout=("1x1", "2x1"))
def save(bench: Bench, layout: str) -> Iterator[Figure]:
    path = bench.folder / "saved.h5"
    command = [bench.build(JACOBI, "mpi,omp,checkpoint"), "--n", 8192, "--steps", 10**4]
    ratios = []
    for _ in range(bench.pairs):
        path.unlink(missing_ok=True)
        size, seconds = stop_and_save(
            bench, Job(command, layout, {"HPCWEAVE_CHECKPOINT": str(path)})
        )
        path.unlink()
        ratios.append(seconds / plain_write(path, size))
    yield Figure("time for 512 MiB against write and fsync", median(ratios), at_most=2)
