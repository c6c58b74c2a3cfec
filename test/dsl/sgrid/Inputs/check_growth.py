"""Compares the growth rates that kelvin_helmholtz.cpp prints, at n and 2n, with linear theory.

A wave of wavenumber k and speed c = i rate / k on the layer U = tanh(y) has a pressure p(y) with

    p'' = 2 U' / (U - c) p' + k^2 (1 - M^2 (U - c)^2) p,

and p' = 0 at the walls. By symmetry p' / p is imaginary at y = 0, which fixes the rate.
"""

import math
import sys

MACH, WAVENUMBER = 0.5, 0.4
WALL = math.pi / WAVENUMBER


def mismatch(rate: float, steps: int = 2000) -> float:
    """The real part of g = p' / p at y = 0, by the midpoint rule from the wall."""

    def slope(y: float, g: complex) -> complex:
        relative = math.tanh(y) - 1j * rate / WAVENUMBER
        shear = 1 / math.cosh(y) ** 2
        return 2 * shear / relative * g - g * g + WAVENUMBER**2 * (1 - (MACH * relative) ** 2)

    g, h = 0j, WALL / steps
    for step in range(steps):
        y = step * h - WALL
        g += h * slope(y + h / 2, g + h / 2 * slope(y, g))
    return g.real


def linear_rate() -> float:
    low, high = 0.05, 0.3
    for _ in range(20):
        middle = (low + high) / 2
        low, high = (middle, high) if mismatch(middle) * mismatch(low) > 0 else (low, middle)
    return low


exact = linear_rate()
coarse, fine = (abs(float(line.split()[1]) / exact - 1) for line in sys.stdin)
print(f"theory gives {exact:.5f}; the errors are {coarse:.4f} and {fine:.4f}")
sys.exit(not (fine < 0.005 and coarse > 4 * fine))
