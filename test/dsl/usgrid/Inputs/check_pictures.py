"""Compares what picture.cpp drew with Matplotlib's viridis of the same functions."""

import numpy as np
from matplotlib import colormaps
from PIL import Image


def check(name, width, height, fraction):
    drawn = np.asarray(Image.open(name))[::-1].astype(float)
    assert drawn.shape == (height, width, 3), drawn.shape
    x, y = np.meshgrid((np.arange(width) + 0.5) / height, (np.arange(height) + 0.5) / height)
    expected = 255 * colormaps["viridis"].with_extremes(bad="white")(fraction(x, y))[..., :3]
    # Our map has nine of its colours, with straight lines between them.
    assert np.abs(drawn - expected).max() < 20, name


check("slope.png", 768, 384, lambda x, y: (x + 2 * y) / 4)
check("upper.png", 768, 384, lambda x, y: 1.0 * (y > 0.75))
check("solid.png", 768, 768, lambda x, y: np.where(x + y < 1 + 1e-9, 1.0, np.nan))
