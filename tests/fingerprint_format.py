"""The fingerprint as docs/fingerprints.md defines it, which shares no code with the library."""

import math
import struct

import numpy as np

G = 0xD1342543DE82EF95
H = 0x9E3779B97F4A7C15
M = 0xD2B74406
WRAP = 2**64


def word(value):
    if isinstance(value, int):
        return value % WRAP
    return 0x7FF8000000000000 if math.isnan(value) else int.from_bytes(struct.pack(">d", value), "big")


def stir(x):
    return x ^ (x % 2**32 * M)


def cell_hash(level, index, value):
    key = H * (level + 1) + sum(G**power * i for power, i in enumerate(reversed(index), 1))
    x = stir(word(value) ^ (key % WRAP))
    for _ in range(3):
        upper, lower = divmod(x, 2**32)
        x = stir(lower * 2**32 + upper)
    return x


def cells_of(array, first=0, level=0):
    """`first` is the global index of the array's first cell."""
    array = np.asarray(array)
    return [(level, np.add(at, first).tolist(), array[at].item()) for at in np.ndindex(array.shape)]


def fingerprint(cells):
    """Of a list of (level, index, value) that is not empty."""
    terms = [
        [cell_hash(level, index, value) * n for n in (1, level, *index)] for level, index, value in cells
    ]
    return "-".join(f"{sum(column) % WRAP:016x}" for column in zip(*terms, strict=True))
