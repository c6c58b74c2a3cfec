"""What benchmarks share: building programs, running them in turn, and stating figures.

A benchmark is a function that builds all that it needs, then measures and yields Figures:

    @benchmark(layout=LAYOUTS)
    def jacobi(bench: Bench, layout: str) -> Iterator[Figure]:
        ours = bench.build("samples/sgrid/jacobi.cpp", "mpi,omp")
        tuned = bench.baseline("grid_tuned")
        runs = bench.alternate(Job([ours], layout), Job([tuned, 512, 100], layout))
        yield Figure("speed against grid_tuned", ratio(*runs, "glups"), at_least=1)
"""

import hashlib
import itertools
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parents[2]
NATIVE = ("-O3", "-march=native", "-mprefer-vector-width=512")
# Ranks x threads.
LAYOUTS = ("1x1", "1x2", "2x1")

Command = Sequence[object]


@dataclass(frozen=True)
class Figure:
    label: str
    value: float
    unit: str = "x"
    at_least: float | None = None
    at_most: float | None = None


@dataclass(frozen=True)
class Job:
    command: Command
    layout: str = "1x1"
    settings: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Run:
    output: str
    wall: float
    # The peak of the largest process.
    mebibytes: float
    # Processor time, over all processes.
    cpu: float

    def word(self, name: str) -> str:
        """What the program last printed after `name`."""
        words = self.output.split()[::-1]
        return words[words.index(name) - 1]

    def number(self, name: str) -> float:
        """Likewise, or else `wall`, `mebibytes` or `cpu`."""
        return float(vars(self).get(name) or self.word(name))


def typical(runs: Sequence[Run], name: str) -> float:
    return median(run.number(name) for run in runs)


def ratio(above: Sequence[Run], below: Sequence[Run], name: str) -> float:
    """The median over pairs of runs that were made one after the other."""
    return median(a.number(name) / b.number(name) for a, b in zip(above, below, strict=True))


def threads_only(layout: str) -> str:
    """The layout on which a program without MPI uses as many cores."""
    ranks, threads = map(int, layout.split("x"))
    return f"1x{ranks * threads}"


class SkipError(Exception):
    """The benchmark cannot run here, for the given reason."""


class PreparedError(Exception):
    """The benchmark has built its programs, and was not to go further."""


@dataclass
class Bench:
    build_folder: Path
    pairs: int
    prepare_only: bool

    @cached_property
    def folder(self) -> Path:
        """For programs and inputs, which later runs reuse."""
        folder = self.build_folder / "benchmarks"
        folder.mkdir(exist_ok=True)
        return folder

    def build(
        self, source: str | Path, aspects: str | None = None, flags: Sequence[str] = NATIVE
    ) -> Path:
        """A program on hpcweave: unwoven without `aspects`, and the NOP build with ""."""
        weaving = [] if aspects is None else [f"--aspects={aspects}"]
        product = [self.build_folder / name for name in ("bin", "lib", "include", "share")]
        compiler = self.build_folder / "bin/hpcweave-c++"
        return self.compile([compiler, *weaving, *flags], ROOT / source, product)

    def baseline(self, name: str, flags: Sequence[str] = NATIVE) -> Path:
        """A hand-written program of baselines/ that needs only MPI and OpenMP."""
        source = ROOT / f"utils/benchmarks/baselines/{name}.cpp"
        common = ["-std=c++20", "-ffp-contract=off", "-fopenmp", "-DOMPI_SKIP_MPICXX"]
        return self.compile(["mpicxx", *common, *flags], source, [source.parent])

    def baseline_with_our_maths(self, name: str) -> Path:
        """Likewise, for one whose checksum depends on the last bits of `sin`."""
        wish = self.build_folder / "include/hpcweave/maths.hpp"
        library = self.build_folder / "lib/libhpcweave_maths.a"
        linking = ["-Wl,--whole-archive", str(library), "-Wl,--no-whole-archive"]
        return self.baseline(name, [*NATIVE, "-include", str(wish), *linking])

    def compile(self, compiler: Command, source: Path, folders: Sequence[Path]) -> Path:
        """Does nothing if the program is newer than `source` and all files in `folders`."""
        command = [*map(str, compiler), str(source)]
        program = (
            self.folder / f"{source.stem}-{hashlib.sha1(str(command).encode()).hexdigest():.8}"
        )
        inputs = [source, *(path for folder in folders for path in folder.rglob("*"))]
        newest = max(path.stat().st_mtime for path in inputs if path.is_file())
        if not program.exists() or program.stat().st_mtime < newest:
            subprocess.run([*command, "-o", program], check=True)
        return program

    def launcher(self, job: Job) -> tuple[list[str], dict[str, str]]:
        """The command line and the environment of `job`, for those that watch it as it runs."""
        if self.prepare_only:
            raise PreparedError
        ranks, threads = job.layout.split("x")
        mpirun = ["mpirun", "--oversubscribe", "--bind-to", "none", "-n", ranks]
        command = [*(mpirun if ranks != "1" else []), *map(str, job.command)]
        as_root = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
        return command, {**os.environ, **as_root, "OMP_NUM_THREADS": threads, **job.settings}

    def run(self, job: Job) -> Run:
        command, environment = self.launcher(job)
        with tempfile.NamedTemporaryFile("r") as usage:
            start = time.perf_counter()
            done = subprocess.run(
                ["time", "--quiet", "--format=%M %U %S", f"--output={usage.name}", *command],
                env=environment,
                cwd=self.folder,
                capture_output=True,
                encoding="utf-8",
            )
            wall = time.perf_counter() - start
            if done.returncode != 0:
                raise SystemExit(f"{' '.join(command)} failed:\n{done.stdout}{done.stderr}")
            peak, user, system = map(float, usage.read().split())
            return Run(done.stdout, wall, peak / 1024, user + system)

    def alternate(self, *jobs: Job, agree_on: str | None = "checksum") -> list[list[Run]]:
        """Each job's runs, made in turn. All must print the same word after `agree_on`."""
        rounds = [[self.run(job) for job in jobs] for _ in range(self.pairs)]
        if agree_on:
            results = {run.word(agree_on) for runs in rounds for run in runs}
            if len(results) > 1:
                raise SystemExit(f"the programs disagree on {agree_on}: {sorted(results)}")
        return [list(runs) for runs in zip(*rounds, strict=True)]


Benchmark = Callable[..., Iterator[Figure]]
# By name, such as "sgrid.jacobi n=512 layout=1x2".
CASES: dict[str, Callable[[Bench], Iterator[Figure]]] = {}


def benchmark(**choices: Sequence[object]) -> Callable[[Benchmark], Benchmark]:
    """Registers a case for each combination of the keyword arguments' values."""

    def register(function: Benchmark) -> Benchmark:
        for values in itertools.product(*choices.values()):
            chosen = dict(zip(choices, values, strict=True))
            words = [f"{key}={value}" for key, value in chosen.items()]
            name = " ".join([f"{function.__module__}.{function.__name__}", *words])
            CASES[name] = partial(function, **chosen)
        return function

    return register
