# ruff: noqa: F821
"""Configures lit, which defines `config` and `lit_config`."""

import os
import shutil
import sys

import lit.formats

config.name = "hpcweave"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".cpp", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = f"{config.source_root}/test"
config.test_exec_root = f"{config.build_root}/test"

config.environment.update(
    PATH=f"{config.build_root}/bin:{config.llvm_root}/bin:{os.environ['PATH']}",
    HOME=config.test_exec_root,
    PYTHONDONTWRITEBYTECODE="1",
    # Tests run more tasks than there are cores, so waiting must not spin.
    OMP_WAIT_POLICY="passive",
    OMPI_MCA_mpi_yield_when_idle="1",
    # Shared memory alone, which spares each launch a search for network adapters.
    OMPI_MCA_pml="ob1",
    OMPI_MCA_btl="self,vader",
    # Likewise for graphics cards and other devices.
    HWLOC_COMPONENTS="-linuxio",
    HWLOC_PLUGINS_PATH="/nonexistent",
)
if os.geteuid() == 0:
    config.environment.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")

# Where NVIDIA's assembler is present, no kernel may spill either.
gpu_checks = "--small" if shutil.which("ptxas") else "test --small"

config.substitutions += [
    # %same-on-gpu SAMPLE [--serial PROGRAM] leaves its own program in %t.kit/bin/gpu/SAMPLE.
    (
        "%same-on-gpu",
        f"%simulate-gpu %root/utils/check-gpu {gpu_checks} --build %build --kit %t.kit --only",
    ),
    ("%same-as-lammps", f"{sys.executable} %root/test/Inputs/same-as-lammps"),
    # The lines after this one are left out of CI, for the time that they take.
    ("%rest-if-thorough", "true" if os.environ.get("HPCWEAVE_THOROUGH") else "exit 0"),
    ("%never-waits", "%simulate-gpu %root/test/Inputs/never-waits"),
    ("%cxx", f"{config.cxx} -std=c++20"),
    ("%clangxx", f"{config.llvm_root}/bin/clang++ -std=c++20"),
    ("%mpirun", "mpirun --oversubscribe --bind-to none"),
    ("%layouts", f"{config.source_root}/test/Inputs/layouts"),
    ("%simulate-gpu", f"{config.source_root}/utils/simulate-gpu {config.build_root}"),
    ("%python", sys.executable),
    ("%root", config.source_root),
    ("%build", config.build_root),
]
# lit applies its own %s after these, so longer names that start alike are safe.
config.substitutions.append(("%samples", f"{config.source_root}/samples"))
