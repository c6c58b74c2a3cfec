"""Usage: check_tracers.py N TIME < OUTPUT

Carries the sample's tracers through the exact flow, by the classical Runge-Kutta method, and
compares the share that crosses.
"""

import sys

import numpy as np


def velocity(points, time):
    x, y = points
    sway = 0.25 * np.sin(2 * np.pi * time / 10)
    phase, slope = np.pi * (sway * x * x + (1 - 2 * sway) * x), 2 * sway * x + 1 - 2 * sway
    u, v = -np.sin(phase) * np.cos(np.pi * y), np.cos(phase) * np.sin(np.pi * y) * slope
    return 0.1 * np.pi * np.array([u, v])


rows, end_time, steps = 5 * int(sys.argv[1]), float(sys.argv[2]), 50
start = (np.mgrid[: 2 * rows, :rows] + 0.5) / rows
points, dt = start, end_time / steps
for time in np.arange(steps) * dt:
    first = velocity(points, time)
    second = velocity(points + dt / 2 * first, time + dt / 2)
    third = velocity(points + dt / 2 * second, time + dt / 2)
    fourth = velocity(points + dt * third, time + dt)
    points = points + dt / 6 * (first + 2 * (second + third) + fourth)

expected = np.mean((points[0] < 1) != (start[0] < 1))
found = float(sys.stdin.read().split()[1])
print(f"crossed {found}, against {expected}")
sys.exit(not (expected > 0.05 and abs(found / expected - 1) < 0.01))
