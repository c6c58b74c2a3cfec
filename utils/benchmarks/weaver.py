"""The time that weaving and whole builds take, against the compilers' own."""

import subprocess
from collections.abc import Iterator
from statistics import median

from harness import ROOT, Bench, Figure, Job, benchmark, ratio, typical

SAMPLES = ("sgrid/listing1", "sgrid/cavity", "usgrid/laplace", "particle/lj")
NO_CACHE = {"HPCWEAVE_BUILD_CACHE": ""}
STANDARD_HEADERS = "algorithm cmath functional map memory mutex sstream variant vector"


@benchmark(sample=SAMPLES)
def time(bench: Bench, sample: str) -> Iterator[Figure]:
    source, output = ROOT / f"samples/{sample}.cpp", bench.folder / "output"
    weaver, wrapper = (bench.build_folder / "bin" / name for name in ("hpcweave", "hpcweave-c++"))
    flags = subprocess.check_output([weaver, "--cxxflags"], text=True).split()
    parse, weave, plain, wrapped = bench.alternate(
        Job(["clang++-19", *flags, "-fsyntax-only", source]),
        Job([weaver, "--aspects=mpi,omp", source, "-o", output], settings=NO_CACHE),
        Job(["c++", *flags, "-O2", "-c", source, "-o", output]),
        Job([wrapper, "--aspects=mpi,omp", "-O2", "-c", source, "-o", output], settings=NO_CACHE),
        agree_on=None,
    )
    yield Figure("weaving against parsing", ratio(weave, parse, "wall"), at_most=2)
    added = median(
        (a.wall - b.wall) / c.wall for a, b, c in zip(wrapped, plain, parse, strict=True)
    )
    yield Figure("what the wrapper adds, against parsing", added, at_most=2.5)


@benchmark(program=("empty", "cavity"))
def build(bench: Bench, program: str) -> Iterator[Figure]:
    """Against a program that only includes standard headers, which no change here can slow."""
    empty, plain = bench.folder / "empty.cpp", bench.folder / "standard.cpp"
    empty.write_text("#include <hpcweave/sgrid.hpp>\nint main() {}\n")
    includes = "".join(f"#include <{name}>\n" for name in STANDARD_HEADERS.split())
    plain.write_text(includes + "int main() {}\n")
    source = empty if program == "empty" else ROOT / f"samples/sgrid/{program}.cpp"
    flags = ["-O3", "-march=native", "-o", bench.folder / "output"]
    command = [bench.build_folder / "bin/hpcweave-c++", "--aspects=mpi,omp", *flags, source]
    cached = Job(command, settings={"HPCWEAVE_BUILD_CACHE": str(bench.folder / "cache")})
    # The second build fills the cache.
    for _ in range(2):
        bench.run(cached)
    later, first, standard = bench.alternate(
        cached,
        Job(command, settings=NO_CACHE),
        Job(["c++", "-std=gnu++20", *flags, plain]),
        agree_on=None,
    )
    yield Figure("a woven build", typical(later, "cpu"), "s")
    yield Figure("against standard headers", ratio(later, standard, "cpu"))
    yield Figure("the same without the cache", ratio(first, standard, "cpu"))


@benchmark()
def growth(bench: Bench) -> Iterator[Figure]:
    aspect = bench.folder / "all.ah"
    pointcut = 'call("% f%(...)") || execution("% f%(...)")'
    aspect.write_text(f"aspect All {{ advice {pointcut} : before() {{}} }};")
    jobs = []
    for points in (2, 2500, 10_000):
        source = bench.folder / f"points-{points}.cpp"
        functions = (f"int f{i + 1}(int n) {{ return f{i}(n); }}\n" for i in range(points // 2))
        source.write_text("int f0(int);\n" + "".join(functions))
        weaver = bench.build_folder / "bin/hpcweave"
        jobs.append(Job([weaver, f"--aspects={aspect}", source, "-o", bench.folder / "output"]))
    idle, few, many = (
        median(run.wall for run in runs) for runs in bench.alternate(*jobs, agree_on=None)
    )
    yield Figure("10,000 join points", many, "s")
    yield Figure("time for each against 2,500", (many - idle) / (few - idle) / 4, at_most=1.3)
