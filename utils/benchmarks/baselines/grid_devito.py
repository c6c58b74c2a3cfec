"""The Jacobi workload in Devito. Usage: grid_devito.py N STEPS"""

import sys
import time

import numpy as np
from devito import Eq, Grid, Operator, TimeFunction, configuration

n, steps = map(int, sys.argv[1:])
configuration["language"] = "openmp"
configuration["log-level"] = "WARNING"

columns, rows = np.meshgrid(np.arange(n), np.arange(n))
start = 1 + (7 * columns + 13 * rows) % 101 / 101

grid = Grid(shape=(n, n), dtype=np.float64)
u = TimeFunction(name="u", grid=grid, space_order=1)
t, (y, x) = grid.stepping_dim, grid.dimensions
around = u[t, y, x + 1] + u[t, y, x - 1] + u[t, y + 1, x] + u[t, y - 1, x]
operator = Operator(Eq(u.forward, 0.2 * u + 0.2 * around))
operator.apply(time_M=0)

u.data_with_halo[:] = 1
u.data[0] = start
began = time.perf_counter()
operator.apply(time_M=steps - 1)
seconds = time.perf_counter() - began

# A corner, against NumPy on all the cells that can reach it.
corner = 32
expected = start[: corner + steps, : corner + steps]
for _ in range(steps):
    old = np.pad(expected, 1, constant_values=1)
    expected = 0.2 * expected + 0.2 * (
        old[1:-1, 2:] + old[1:-1, :-2] + old[2:, 1:-1] + old[:-2, 1:-1]
    )
error = np.abs(u.data[steps % 2, :corner, :corner] - expected[:corner, :corner]).max()
print(f"glups {n * n * steps / seconds / 1e9:.3f} error {float(error):.1e}")
