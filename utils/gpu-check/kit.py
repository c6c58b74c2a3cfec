"""A folder of built programs and their inputs, which needs only Python and a driver to run."""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from harness import ROOT

Command = Sequence[object]

# Those that must be the other machine's own: the C library, and MPI, which must match mpirun.
NOT_CARRIED = re.compile(r"lib(c|m|mvec|dl|rt|pthread|resolv|mpi|open-\w+)\.so")
# So that one program that hangs, or is very slow, leaves time for the others.
LONGEST_RUN_SECONDS = 120
# The paper's listing loops over blocks itself. All kernels of the other samples must be lifted.
ON_THE_HOST = {"sgrid/listing1"}


class RunError(Exception):
    """A case has failed, for the given reason."""


def output_of(command: Command, folder: Path | None = None, seconds: float | None = None) -> str:
    """What `command` prints. Its errors and the compiler's remarks go to ours."""
    words = list(map(str, command))
    try:
        return subprocess.check_output(words, cwd=folder, timeout=seconds, encoding="utf-8")
    except subprocess.CalledProcessError as error:
        raise RunError(f"{shlex.join(words)} ended with status {error.returncode}") from None
    except (OSError, subprocess.TimeoutExpired) as error:
        raise RunError(error) from None


@dataclass
class Kit:
    folder: Path
    build: Path
    ranks: int
    small: bool
    # A serial build of the one sample that is checked, if there is one already.
    serial: Path | None = None
    built: set[Path] = field(default_factory=set)

    def path(self, name: str) -> Path:
        """For a file of the kit, whose folder is made if need be."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def prepared(self, name: str) -> Path:
        if not (self.folder / name).exists():
            raise RunError(f"the kit lacks {name}; pack it with the options that it is run with")
        return self.folder / name

    @property
    def aspects(self) -> str:
        return "gpu" if self.ranks == 1 else "mpi,gpu"

    def compile_sample(self, sample: str, program: Path, *flags: str) -> str:
        """Returns the compiler's remarks."""
        source = ROOT / f"samples/{sample}.cpp"
        command = [f"{self.build}/bin/hpcweave-c++", *flags, str(source), "-o", str(program)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
        if done.returncode != 0:
            raise RunError(f"it does not build\n{done.stderr}")
        return done.stderr

    def weave(self, sample: str) -> None:
        program = self.path(f"bin/{self.aspects}/{sample}")
        if program in self.built:
            return
        flags = [f"--aspects={self.aspects}", "-O1" if self.small else "-O2", "-s"]
        remarks = self.compile_sample(sample, program, *flags)
        if ("runs on the host" in remarks) != (sample in ON_THE_HOST):
            raise RunError(f"its kernels are not where they should be\n{remarks}")
        self.built.add(program)

    def woven(self, sample: str) -> Path:
        return self.prepared(f"bin/{self.aspects}/{sample}")

    def compile_baseline(self, name: str, *flags: str) -> None:
        program = self.path(f"bin/cuda/{name}")
        source = ROOT / f"utils/benchmarks/baselines/cuda/{name}.cu"
        # Code for an H100, and PTX for the driver to compile on any other GPU.
        targets = [
            "-gencode=arch=compute_90,code=sm_90",
            "-gencode=arch=compute_75,code=compute_75",
        ]
        if program not in self.built:
            output_of(["nvcc", "-std=c++20", "-O2", *targets, *flags, source, "-o", program])
        self.built.add(program)

    def run_woven(self, sample: str, arguments: Command, folder: Path | None = None) -> str:
        mpirun = ["mpirun", "--oversubscribe", "--bind-to", "none", "-n", self.ranks]
        command = self.command(self.woven(sample), arguments)
        return output_of(mpirun * (self.ranks > 1) + command, folder, LONGEST_RUN_SECONDS)

    def run_baseline(self, name: str, arguments: Command) -> str:
        command = self.command(self.prepared(f"bin/cuda/{name}"), arguments)
        return output_of(command, None, LONGEST_RUN_SECONDS)

    def command(self, program: Path, arguments: Command) -> list[object]:
        folders = filter(None, [os.environ.get("LD_LIBRARY_PATH"), str(self.folder / "lib")])
        setting = f"LD_LIBRARY_PATH={':'.join(folders)}"
        return ["env", setting, program, *arguments]

    def add_libraries(self) -> None:
        listing = "".join(output_of(["ldd", program]) for program in self.built)
        for name, path in set(re.findall(r"(\S+) => (/.*) \(0x", listing)):
            if not NOT_CARRIED.match(name):
                shutil.copyfile(path, self.path(f"lib/{name}"))

    def mebibytes(self) -> float:
        return sum(path.stat().st_size for path in self.folder.rglob("*")) / 2**20
