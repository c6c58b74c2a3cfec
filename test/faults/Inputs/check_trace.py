"""Checks what trace.c has printed of a run that saves once, and writes the given files."""

import mmap
import sys
from collections import defaultdict
from pathlib import Path

calls = [line.split() for line in sys.stdin]
commit = next(
    i for i, call in enumerate(calls) if call[1] == "rename" and call[2].endswith("run.h5")
)
synced = {path for _, name, path, *_ in calls[:commit] if name == "sync"}
for name in sys.argv[1:]:
    assert {str(Path(name).resolve()), str(Path(name).resolve().parent)} <= synced, name

writers = defaultdict(set)
for process, name, path, first, end in calls[:commit]:
    if name == "write" and "run.h5.partial" in path:
        for page in range(int(first) // mmap.PAGESIZE, (int(end) - 1) // mmap.PAGESIZE + 1):
            writers[page].add(process)
assert all(len(processes) == 1 for processes in writers.values()), writers
print(len(set().union(*writers.values())), "ranks write")
