"""Large files of the same cells in each format. A writer fills a folder, and returns the path to name."""

import itertools
import math
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

import h5py
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating]
Triple = tuple[int, int, int]

NAMES = ("dens", "mom1", "mom2", "mom3")
# Of a cell. A power of two, so that floats hold the faces exactly.
WIDTH = 2.0**-8
NOISE = 1 << 20


@dataclass(frozen=True)
class Cells:
    """One level of equal blocks, with the fields in NAMES. Triples are in the order x1, x2, x3."""

    size: Triple
    counts: Triple
    dtype: str = "f4"

    @staticmethod
    def of(gib: float, side: int | None, dtype: str = "f4") -> "Cells":
        """In cubes of this side, or with None in one block."""
        layers = gib * 2**30 / (len(NAMES) * np.dtype(dtype).itemsize * 512**2)
        if side is None:
            return Cells((512, 512, max(round(layers), 2)), (1, 1, 1), dtype)
        return Cells((side, side, side), (512 // side, 512 // side, max(round(layers / side), 1)), dtype)

    @property
    def root(self) -> list[int]:
        return [size * count for size, count in zip(self.size, self.counts, strict=True)]

    def locations(self) -> list[Triple]:
        return [(i, j, k) for k, j, i in itertools.product(*map(range, self.counts[::-1]))]

    def faces(self, location: Triple, axis: int) -> Array:
        first = location[axis] * self.size[axis]
        return np.linspace(WIDTH * first, WIDTH * (first + self.size[axis]), self.size[axis] + 1)

    @cached_property
    def noise(self) -> Array:
        values: Array = np.random.default_rng(1).normal(0.5, 1, 2 * NOISE).astype(self.dtype)
        return values

    def slabs(self, block: int, field: int) -> Iterator[Array]:
        """A block's values in the order of storage, a few megabytes at a time."""
        cells = math.prod(self.size)
        for done in range(0, cells, NOISE):
            first = (7919 * (block + done // NOISE) + 104729 * field) % NOISE
            yield self.noise[first : first + min(NOISE, cells - done)]

    def write(self, file: BinaryIO, block: int, field: int, order: str = "=") -> None:
        for slab in self.slabs(block, field):
            file.write(slab.astype(order + self.dtype).tobytes())


def write_hdf5(folder: Path, cells: Cells) -> Path:
    """In the layout of Athena++, contiguous, which is the fastest to read."""
    path = folder / "cells.athdf"
    locations = cells.locations()
    with h5py.File(path, "w") as file:
        file.attrs.update(Coordinates="cartesian", DatasetNames=["u"], VariableNames=NAMES)
        file.attrs.update(NumVariables=[len(NAMES)], NumMeshBlocks=len(locations))
        file.attrs.update(MeshBlockSize=cells.size, RootGridSize=cells.root)
        file["Levels"] = np.zeros(len(locations), "i4")
        file["LogicalLocations"] = locations
        for axis in range(3):
            file.attrs[f"RootGridX{axis + 1}"] = [0, WIDTH * cells.root[axis], 1]
            file[f"x{axis + 1}f"] = [cells.faces(location, axis) for location in locations]
        dataset = file.create_dataset("u", (len(NAMES), len(locations), *cells.size[::-1]), cells.dtype)
        # This gives the dataset its place in the file.
        dataset[0, 0, 0, 0, 0] = 0
        offset = dataset.id.get_offset()
    with path.open("r+b") as stream:
        stream.seek(offset)
        for field, block in itertools.product(range(len(NAMES)), range(len(locations))):
            cells.write(stream, block, field)
    return path


def write_athenak(folder: Path, cells: Cells, ranks: int = 1) -> Path:
    deck = "<mesh>\nnghost = 2\n"
    for axis, root in enumerate(cells.root, 1):
        deck += f"nx{axis} = {root}\nx{axis}min = 0\nx{axis}max = {WIDTH * root}\n"
    deck += "<meshblock>\n" + "".join(f"nx{axis} = {size}\n" for axis, size in enumerate(cells.size, 1))
    header = (
        "Athena binary output version=1.1\nsize of preheader=5\ntime=0\ncycle=0\nsize of location=8\n"
        f"size of variable={np.dtype(cells.dtype).itemsize}\nnumber of variables={len(NAMES)}\n"
        f"variables: {' '.join(NAMES)}\nheader offset={len(deck)}\n{deck}"
    )
    locations = cells.locations()
    indices = [index for size in cells.size for index in (2, size + 1)]
    for rank in range(ranks):
        path = folder / (f"rank_{rank:08}" if ranks > 1 else "") / "cells.bin"
        path.parent.mkdir(exist_ok=True)
        with path.open("wb") as file:
            file.write(header.encode())
            for block in range(len(locations) * rank // ranks, len(locations) * (rank + 1) // ranks):
                ends = [end for axis in range(3) for end in cells.faces(locations[block], axis)[[0, -1]]]
                file.write(struct.pack("=10i6d", *indices, *locations[block], 0, *ends))
                for field in range(len(NAMES)):
                    cells.write(file, block, field)
    return path


def write_vtk_block(path: Path, cells: Cells, block: int, location: Triple, title: str, vector: bool) -> None:
    with path.open("wb") as file:
        file.write(f"# vtk DataFile Version 2.0\n{title}\nBINARY\nDATASET RECTILINEAR_GRID\n".encode())
        file.write(f"DIMENSIONS {' '.join(str(size + 1) for size in cells.size)}".encode())
        for axis, name in enumerate("XYZ"):
            file.write(f"\n{name}_COORDINATES {cells.size[axis] + 1} float\n".encode())
            file.write(cells.faces(location, axis).astype(">f4").tobytes())
        file.write(f"\nCELL_DATA {math.prod(cells.size)}".encode())
        for field, name in enumerate(NAMES[:1] if vector else NAMES):
            file.write(f"\nSCALARS {name} float\nLOOKUP_TABLE default\n".encode())
            cells.write(file, block, field, ">")
        if vector:
            file.write(b"\nVECTORS mom float\n")
            for slabs in zip(*(cells.slabs(block, field) for field in (1, 2, 3)), strict=True):
                file.write(np.stack(slabs, -1).astype(">f4").tobytes())


def write_idefix(folder: Path, cells: Cells) -> Path:
    write_vtk_block(folder / "cells.vtk", cells, 0, (0, 0, 0), "Idefix VTK Data", vector=False)
    return folder / "cells.vtk"


def write_athena_vtk(folder: Path, cells: Cells) -> Path:
    for block, location in enumerate(cells.locations()):
        path = folder / f"cells.block{block}.out1.00000.vtk"
        write_vtk_block(path, cells, block, location, "# Athena++ data at time=0  cycle=0", vector=True)
    return path
