"""MPI scaling on a simulated cluster, under SimGrid's SMPI.

Every rank's computation really runs, one at a time, and only the network is modelled. All ranks
must fit this machine's memory together, which limits the sizes.
"""

import math
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import median

from harness import NATIVE, ROOT, Bench, Figure, Job, SkipError, benchmark, typical
from workloads import WORKLOADS, Workload

HERE = Path(__file__).parent / "smpi"
NODES = (1, 4, 16, 64, 256)
COLLECTIVES = ("MPI_Iallreduce", "MPI_Ibcast", "MPI_Iallgather", "MPI_Iallgatherv")
WRAPPED = ("on_exit", "MPI_Comm_dup", "MPI_Testall", *COLLECTIVES)
SIMULATION = {
    "smpi/host-speed": "1Gf",
    "smpi/coll-selector": "ompi",
    "smpi/cpu-threshold": "0",
    "smpi/wtime": "0",
    # The links as they are given, without SimGrid's corrections for TCP.
    "network/model": "CM02",
    "network/TCP-gamma": "1e12",
    "network/crosstraffic": "no",
}
# Every node sets up the whole mesh, in turn. A larger one does not fit; more nodes are too slow.
MESH_SIDE, MESH_NODES = 8192, 64
# There every node talks to every other, which is slow to simulate, so it gets smaller meshes.
AS_NUMBERED = "CaseR-as-numbered"
# A step takes a millisecond or so, and a few would show little but the first one's page faults.
WEAK_STEPS = {"SGrid": 48, "CaseC": 200, "CaseR": 200}
GOALS = {"SGrid": 90, "CaseC": 90, "CaseR": 80, "Particle": 90}
SIMULATED = {name: WORKLOADS[name] for name in (*GOALS, AS_NUMBERED)}
# Every node of listing1 reads every cell for the checksum, which takes hours when they take turns.
SIMULATED["SGrid"] = replace(
    WORKLOADS["SGrid"],
    source="utils/benchmarks/programs/jacobi_sum.cpp",
    options=("--block", "256"),
    steps=16,
)


@cache
def build_for_smpi(build_folder: Path, source: str) -> Path:
    if not shutil.which("smpirun"):
        raise SkipError("SimGrid is not installed")
    weaver, folder = build_folder / "bin/hpcweave", build_folder / "benchmarks/smpi"
    program = folder / source.replace("/", "-").removesuffix(".cpp")
    inputs = [*(build_folder / "lib").glob("*.a"), *HERE.iterdir(), ROOT / source]
    if program.exists() and program.stat().st_mtime > max(p.stat().st_mtime for p in inputs):
        return program

    def flags(kind: str) -> list[str]:
        return subprocess.check_output([weaver, kind], text=True).split()

    folder.mkdir(exist_ok=True)
    woven = program.with_suffix(".cpp")
    aspects = f"--aspects={HERE / 'simulated.ah'},mpi"
    subprocess.run([weaver, aspects, ROOT / source, "-o", woven], check=True)
    support = [
        path
        for path in (ROOT / "aspects/mpi/src").glob("*.cpp")
        if path.stem not in ("console", "own_calls", "serial_code")
    ]
    shared = ["-fPIC", "-fno-semantic-interposition"]
    compiler = ["c++", *flags("--cxxflags"), *NATIVE, *shared, "-I/usr/include/smpi"]
    linking = [*(f"-Wl,--wrap={name}" for name in WRAPPED), *flags("--libs"), "-lsimgrid"]
    linking += [f"-Wl,--version-script={HERE / 'exports.map'}", "-Wl,-z,defs"]
    library = folder / "support.o"
    unwoven: list[str | Path] = ["-DHPCWEAVE_NEVER_WOVEN", HERE / "adapter.cpp", *support]
    subprocess.run([*compiler, "-r", *unwoven, "-o", library], check=True)
    subprocess.run([*compiler, "-shared", woven, library, *linking, "-o", program], check=True)
    return program


def simulation(bench: Bench, work: Workload, side: int, nodes: int, *, apart: bool = False) -> Job:
    program = build_for_smpi(bench.build_folder, work.source)
    options = [f"--cfg={name}:{value}" for name, value in SIMULATION.items()]
    smpirun = ["smpirun", "-np", nodes, "-platform", HERE / "cluster.xml", *options]
    settings = {"SIMULATED_APART": "1"} if apart else {}
    return Job([*smpirun, *work.command(program, side)], settings=settings)


@benchmark(workload=tuple(SIMULATED))
def strong_scaling(bench: Bench, workload: str) -> Iterator[Figure]:
    """Speed-up over one node."""
    work = SIMULATED[workload]
    side, counts = (1024, NODES[:-1]) if workload == AS_NUMBERED else (work.side, NODES)
    runs = {nodes: bench.run(simulation(bench, work, side, nodes)) for nodes in counts}
    if len({run.word(work.result) for run in runs.values()}) > 1:
        raise SystemExit(f"{workload} gives other results on other numbers of nodes")
    for nodes, run in runs.items():
        yield Figure(str(nodes), work.seconds(runs[1], side) / work.seconds(run, side))


@benchmark(workload=tuple(SIMULATED), nodes=NODES[1:])
def weak_scaling(bench: Bench, workload: str, nodes: int) -> Iterator[Figure]:
    """Efficiency against as many nodes that each run a job of their own.

    Simulated nodes take turns in one cache, so a single node would have an unfair advantage. The
    share of time spent computing comes from one run alone, so this machine's drift cancels in it.
    """
    is_mesh = workload.startswith("Case")
    if is_mesh and nodes > MESH_NODES:
        raise SkipError("setting up so many whole meshes takes too long")
    work = replace(SIMULATED[workload], steps=WEAK_STEPS.get(workload, SIMULATED[workload].steps))
    share = 256 if workload == AS_NUMBERED else work.side // 2
    if is_mesh:
        share = min(share, MESH_SIDE // math.isqrt(nodes))
    side = share * math.isqrt(nodes)
    jobs = simulation(bench, work, share, nodes, apart=True), simulation(bench, work, side, nodes)
    apart, together = bench.alternate(*jobs, agree_on=None)
    pairs = zip(apart, together, strict=True)
    efficiency = median(work.seconds(a, share) / work.seconds(b, side) for a, b in pairs)
    goal = GOALS.get(workload) if nodes == 64 else None
    yield Figure("efficiency", 100 * efficiency, "%", at_least=goal)
    yield Figure("time spent computing", 100 * typical(together, "computing"), "%")
