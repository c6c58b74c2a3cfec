"""The time that weaving takes, against Clang's parsing of the same file."""

import subprocess
from collections.abc import Iterator
from statistics import median

from harness import ROOT, Bench, Figure, Job, benchmark, ratio

SAMPLES = ("sgrid/listing1", "sgrid/cavity", "usgrid/laplace", "particle/lj")


@benchmark(sample=SAMPLES)
def time(bench: Bench, sample: str) -> Iterator[Figure]:
    source, output = ROOT / f"samples/{sample}.cpp", bench.folder / "output"
    weaver, wrapper = (bench.build_folder / "bin" / name for name in ("hpcweave", "hpcweave-c++"))
    flags = subprocess.check_output([weaver, "--cxxflags"], text=True).split()
    parse, weave, plain, wrapped = bench.alternate(
        Job(["clang++-19", *flags, "-fsyntax-only", source]),
        Job([weaver, "--aspects=mpi,omp", source, "-o", output]),
        Job(["c++", *flags, "-O2", "-c", source, "-o", output]),
        Job([wrapper, "--aspects=mpi,omp", "-O2", "-c", source, "-o", output]),
        agree_on=None,
    )
    yield Figure("weaving against parsing", ratio(weave, parse, "wall"), at_most=2)
    added = median(
        (a.wall - b.wall) / c.wall for a, b, c in zip(wrapped, plain, parse, strict=True)
    )
    yield Figure("what the wrapper adds, against parsing", added, at_most=2.5)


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
