"""Checks the JSON and the timeline that report.cpp leaves on two ranks of two threads."""

import json
import sys
from collections import Counter
from pathlib import Path

NAME = 'a "quoted" \\name<&>.cpp'
report, timeline = (json.loads(Path(path).read_text()) for path in sys.argv[1:])

assert (report["version"], report["ranks"]) == (1, 2)
kernels = {kernel["line"]: kernel for kernel in report["kernels"] if kernel["file"] == NAME}
steady, far = kernels[100], kernels[200]
assert (steady["calls"], steady["steps_run_again"]) == (50, 0)
assert (far["calls"], far["steps_run_again"]) == (1, 1)
rows = 50 * 2 * 64 * 8
assert rows <= steady["bytes_sent"] <= 1.25 * rows, steady
assert abs(steady["cells_per_second"] * steady["seconds"] / (50 * 64 * 64) - 1) < 1e-9
assert 0 <= steady["seconds_waiting"] <= steady["seconds"] <= report["seconds"]
assert 1 <= steady["rank_imbalance"] <= 2 and 1 <= steady["thread_imbalance"] <= 2
assert steady["mmat_hits"] == 0 < far["mmat_hits"] and steady["pool_bytes"] >= 32 * 64 * 8

spans = [event for event in timeline["traceEvents"] if event["name"] == f"{NAME}:100"]
tracks = Counter((span["pid"], span["tid"]) for span in spans)
assert tracks[0, 0] == tracks[1, 0] == 50 and len(tracks) == 6, tracks
assert all(span["ph"] == "X" and span["ts"] >= 0 and span["dur"] >= 0 for span in spans)
