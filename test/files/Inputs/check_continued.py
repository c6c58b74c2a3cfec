"""Checks that the earlier frames and the later ones of continued.cpp's series all open."""

import numpy as np
from viewers import READERS, arrays, frames, middles

for name in "plane", "triangle":
    for reader in READERS:
        times = []
        # That reader never had the values of the release's planes.
        excused = 2 if name == "plane" and reader is READERS[0] else 0
        for time, [piece] in frames(name, reader, excused=excused):
            print(name, reader.__name__, time, flush=True)
            times.append(time)
            if time < excused:
                continue
            wanted = middles(piece) @ [1, 10, 0] + 100 * time
            np.testing.assert_allclose(arrays(piece.GetCellData())["u"], wanted)
        assert times == [0, 1, 2, 3]
