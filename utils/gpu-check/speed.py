"""The benchmark: samples beside hand-written CUDA programs and a copy on the device.

The time of a step is the difference between a long run and a short one. So it leaves out start-up
and the driver's compiling, and does not rely on a program's waiting before it reads its clock.
"""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from crystal import write_crystal
from harness import Figure
from kit import Kit, RunError
from report import table

REPEATS = 3
# Far more than a GPU's caches hold.
COPIED_BYTES = 2**31


def word_after(name: str, output: str) -> str:
    """The last one."""
    words = output.split()[::-1]
    return words[words.index(name) - 1]


@dataclass(frozen=True)
class Size:
    n: int
    few_steps: int
    many_steps: int


def time_step(size: Size, *programs: Callable[[int], str]) -> list[tuple[float, str]]:
    """Runs them in turn. Gives each one's seconds for a step, and the output of its short run."""
    least = [dict.fromkeys((size.many_steps, size.few_steps), math.inf) for _ in programs]
    outputs = [""] * len(programs)
    for _ in range(REPEATS):
        for steps in (size.many_steps, size.few_steps):
            for number, program in enumerate(programs):
                start = time.perf_counter()
                outputs[number] = program(steps)
                least[number][steps] = min(least[number][steps], time.perf_counter() - start)
    extra_steps = size.many_steps - size.few_steps
    return [
        ((seconds[size.many_steps] - seconds[size.few_steps]) / extra_steps, output)
        for seconds, output in zip(least, outputs, strict=True)
    ]


@dataclass(frozen=True)
class Race:
    sample: str
    baseline: str
    size: Size
    # Of cells or atoms, for a given n.
    count: Callable[[int], int]
    # The word of the output on which the two must agree: a checksum, or else to six digits.
    result: str
    against_baseline: float
    # The least that a step must read and write for each cell, where bandwidth is the goal.
    bytes_each: int | None = None
    reads_crystal: bool = False

    def prepare(self, kit: Kit) -> None:
        kit.weave(self.sample)
        # To have our bits, a baseline must not fuse either.
        kit.compile_baseline(self.baseline, f"-fmad={str(self.result != 'checksum').lower()}")
        if self.bytes_each:
            kit.compile_baseline("copy")

    def run(self, kit: Kit) -> str:
        return f"measured\n{table({self.baseline: list(self.figures(kit))})}"

    def figures(self, kit: Kit) -> Iterator[Figure]:
        size = self.size
        with TemporaryDirectory() as folder:
            option, problem = "--n", str(size.n)
            if self.reads_crystal:
                option, problem = "--input", f"{folder}/crystal.data"
                write_crystal(Path(problem), size.n)
            quiet = ["--thermo", 0] * self.reads_crystal
            (ours, our_output), (theirs, their_output) = time_step(
                size,
                lambda n: kit.run_woven(self.sample, [option, problem, "--steps", n, *quiet]),
                lambda n: kit.run_baseline(self.baseline, [problem, n]),
            )
        self.check_agreement(*(word_after(self.result, out) for out in (our_output, their_output)))
        if min(ours, theirs) <= 0:
            raise RunError("more steps took no longer; is something else using this machine?")

        yield Figure("a step", 1e3 * ours, "ms")
        yield Figure("a step of the hand-written program", 1e3 * theirs, "ms")
        yield Figure("rate", 1e-9 * self.count(size.n) / ours, "billion updates/s")
        yield Figure("speed against hand-written", theirs / ours, at_least=self.against_baseline)
        if self.bytes_each:
            output = kit.run_baseline("copy", [COPIED_BYTES])
            copy = float(word_after("gigabytes-per-second", output))
            yield Figure("bandwidth of a copy", copy, "GB/s")
            bandwidth = 1e-9 * self.bytes_each * self.count(size.n) / ours
            yield Figure("bandwidth against a copy", bandwidth / copy, at_least=0.85)

    def check_agreement(self, ours: str, theirs: str) -> None:
        if ours != theirs and (
            self.result == "checksum" or not math.isclose(float(ours), float(theirs), rel_tol=1e-6)
        ):
            raise RunError(f"its {self.result} is {ours}, but the hand-written one is {theirs}")


# On an H100, each long run should step for three to five seconds.
RACES = [
    Race("sgrid/jacobi", "jacobi", Size(16384, 100, 3100), lambda n: n**2, "checksum", 0.95, 16),
    Race("sgrid/wave", "wave", Size(512, 100, 3100), lambda n: n**3, "error", 0.95, 24),
    Race("usgrid/jacobi", "mesh", Size(4096, 100, 20100), lambda n: n**2, "checksum", 0.8),
    Race("particle/lj", "lj", Size(63, 100, 4100), lambda n: 4 * n**3, "temp", 0.8, None, True),
]
