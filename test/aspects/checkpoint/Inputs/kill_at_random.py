"""Kills a program with SIGKILL at 50 seeded moments, and resumes it on another layout each time.

Whenever it gets to its end, its output must be that of a run without a checkpoint.
"""

import os
import random
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

command = sys.argv[1:]
expected = subprocess.check_output(command)
checkpoint = Path("killed.h5")
checkpoint.unlink(missing_ok=True)
moments = random.Random(1)


def start(ranks, threads, every):
    launcher = ["mpirun", "--oversubscribe", "--bind-to", "none", "-n", str(ranks)]
    settings = {
        "OMP_NUM_THREADS": str(threads),
        "HPCWEAVE_CHECKPOINT": str(checkpoint),
        "HPCWEAVE_CHECKPOINT_EVERY": every,
        # What a killed MPI leaves behind stays in the test's folder.
        "OMPI_MCA_btl_vader_backing_directory": str(Path.cwd()),
        "OMPI_MCA_orte_tmpdir_base": str(Path.cwd()),
    }
    return psutil.Popen([*launcher, *command], env=os.environ | settings, stdout=subprocess.PIPE)


def last_save():
    return checkpoint.stat().st_mtime_ns if checkpoint.exists() else None


kills = 0
while kills < 50:
    before = last_save()
    # It does little but save, so most kills hit a save.
    job = start(1 + kills % 3, 1 + kills % 2, "0.001")
    while last_save() == before and job.poll() is None:
        time.sleep(0.001)
    time.sleep(moments.uniform(0, 0.03))
    with suppress(psutil.NoSuchProcess):
        for process in [*job.children(), job]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
    output = job.communicate()[0]
    if job.returncode == 0:
        assert output == expected
        checkpoint.unlink(missing_ok=True)
    else:
        assert job.returncode in (-9, 137), job.returncode
        kills += 1

job = start(2, 1, "1000")
assert job.communicate()[0] == expected and job.returncode == 0
