"""The test: woven for the GPU, each sample prints and writes what its serial build does."""

import difflib
import hashlib
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from crystal import POTENTIAL, write_crystal
from harness import ROOT
from kit import Command, Kit, RunError, output_of
from soft_matter import write_bed, write_chains

MakeInput = Callable[[Path, bool], None]


def mesh(geometry: str, dimension: int, small_scale: float) -> MakeInput:
    def make(path: Path, small: bool) -> None:
        options = [f"-{dimension}", "-clscale", small_scale if small else 1, "-bin"]
        output_of(["gmsh", "-v", 1, *options, "-format", "msh41", ROOT / geometry, "-o", path])

    return make


def crystal(path: Path, small: bool) -> None:
    write_crystal(path, 4 if small else 12)


def chains(path: Path, small: bool) -> None:
    write_chains(path, 6 if small else 24, 24)


def bed(path: Path, small: bool) -> None:
    write_bed(path, 3 if small else 12, 0.05, 30)


@dataclass(frozen=True)
class Sample:
    sample: str
    # The options for the simulator, and those that keep a real GPU's cores busy at once.
    small: str
    large: str
    # Writes the file that the options call INPUT.
    make_input: MakeInput | None = None
    # The text of the file that they call TABLE.
    table: str | None = None

    def stem(self, kit: Kit) -> str:
        return f"{'small' if kit.small else 'large'}/{self.sample}"

    def record(self, kit: Kit, run: Callable[[Command, Path], str]) -> str:
        """What a run prints, without its timings, and a digest of each file that it writes."""
        with TemporaryDirectory() as name:
            folder = Path(name)
            if self.make_input:
                shutil.copyfile(kit.prepared(f"{self.stem(kit)}.input"), folder / "INPUT")
            if self.table:
                (folder / "TABLE").write_text(self.table)
            text = run((self.small if kit.small else self.large).split(), folder)
            for path in sorted(filter(Path.is_file, folder.rglob("*"))):
                digest = hashlib.sha256(path.read_bytes()).hexdigest()
                text += f"file {path.relative_to(folder)} {digest}\n"
        return re.sub(r"(glups|mlups|seconds) \S+", r"\1 T", text)

    def prepare(self, kit: Kit) -> None:
        if self.make_input:
            self.make_input(kit.path(f"{self.stem(kit)}.input"), kit.small)
        with TemporaryDirectory() as name:
            serial = kit.serial or Path(name, "serial")
            if not kit.serial:
                kit.compile_sample(self.sample, serial, "-O0" if kit.small else "-O2")
            expected = self.record(kit, lambda options, at: output_of([serial, *options], at))
        kit.path(f"{self.stem(kit)}.expected").write_text(expected)
        kit.weave(self.sample)

    def run(self, kit: Kit) -> str:
        expected = kit.prepared(f"{self.stem(kit)}.expected").read_text().splitlines()
        found = self.record(kit, lambda options, at: kit.run_woven(self.sample, options, at))
        lines = [*difflib.unified_diff(expected, found.splitlines(), "serial", "gpu", lineterm="")]
        if lines:
            raise RunError("\n".join(["it differs from the serial build", *lines]))
        return "the serial build's bits"


LAPLACE = "--mesh INPUT --hot inner --cold outer --out u"
EAM = "--input INPUT --potential TABLE --dt 0.01"
SAMPLES = [
    Sample("sgrid/cavity", "--n 15 --block 6 --time 0.02", "--n 96 --time 0.5 --out flow"),
    Sample("sgrid/gray_scott", "--steps 1", "--steps 500"),
    Sample("sgrid/heat", "--n 13 --steps 5", "--n 150 --steps 50"),
    Sample("sgrid/jacobi", "--n 50 --steps 5", "--n 3001 --steps 50"),
    Sample("sgrid/kelvin_helmholtz", "--n 13 --block 5 --time 0.3", "--n 128 --time 10"),
    Sample("sgrid/lbm", "--n 6 --steps 4", "--n 96 --steps 40"),
    Sample("sgrid/listing1", "--n 50 --steps 5", "--n 1001 --steps 50"),
    Sample("sgrid/poisson", "--n 7", "--n 100"),
    Sample("sgrid/sod", "--n 60 --block 25 --out tube", "--n 4001 --out tube"),
    Sample("sgrid/taylor_green", "--n 7 --time 0.3", "--n 128"),
    Sample("sgrid/v_cycle", "--depth 4 --cycles 2", "--depth 10 --cycles 5"),
    Sample("sgrid/wave", "--n 12 --steps 4 --out wave", "--n 130 --steps 20 --out wave"),
    Sample("usgrid/euler", "--mesh INPUT", "--mesh INPUT", mesh("samples/usgrid/tube.geo", 2, 8)),
    Sample(
        "usgrid/heat",
        "--mesh INPUT --time 0.0002 --out u",
        "--mesh INPUT --out u",
        mesh("samples/usgrid/cube.geo", 3, 3),
    ),
    Sample("usgrid/jacobi", "--n 40 --steps 5 --order random", "--n 1001 --order random"),
    Sample("usgrid/laplace", LAPLACE, LAPLACE, mesh("test/dsl/usgrid/Inputs/annulus.geo", 2, 4)),
    Sample("usgrid/quadratic", "--n 3 --meshes 2", "--n 16 --meshes 4"),
    Sample("particle/chain", "--input INPUT --steps 12 --temperature 1", "--input INPUT", chains),
    Sample("particle/chute", "--input INPUT --steps 30", "--input INPUT --steps 500", bed),
    Sample("particle/dam_break", "--n 6 --time 0.1", "--n 48 --time 0.3"),
    Sample("particle/eam", f"{EAM} --steps 6", f"{EAM} --steps 200", crystal, POTENTIAL),
    Sample("particle/lj", "--input INPUT --steps 12", "--input INPUT --steps 200", crystal),
    Sample("particle/pile", "--steps 300", "--steps 6000"),
    Sample("particle/walls", "--n 12 --steps 10", "--n 256 --steps 50"),
    Sample("coupling/tracers", "--n 6 --time 0.5", "--n 100 --time 5"),
    Sample("own_dsl/kuramoto", "--n 200 --steps 5", "--n 200000 --steps 50"),
]
