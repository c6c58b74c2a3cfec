"""Compares the coherence on standard input with that of a plain loop."""

import cmath
import math

n = 1000
phases = [0.05 * (node * node % 101) for node in range(n)]
for _ in range(100):
    phases = [
        phase
        + 0.05
        * (0.1 * (node % 7) + sum(math.sin(phases[(3 * node + k) % n] - phase) for k in (1, 2, 3)))
        for node, phase in enumerate(phases)
    ]
coherence = abs(sum(cmath.exp(1j * phase) for phase in phases)) / n
assert math.isclose(float(input().split()[1]), coherence, rel_tol=1e-10), coherence
