"""The cells of format_writers as an AMReX plotfile, and in Chombo's HDF5."""

import math
from pathlib import Path

import h5py
import numpy as np
from format_writers import NAMES, WIDTH, Cells


def corners(cells: Cells) -> list[list[int]]:
    """The first cell of each block, and then its last."""
    first = np.multiply(cells.locations(), cells.size)
    boxes: list[list[int]] = np.hstack([first, first + cells.size - 1]).tolist()
    return boxes


def box_text(box: list[int]) -> str:
    return "(({},{},{}) ({},{},{}) (0,0,0))".format(*box)


def write_plotfile(folder: Path, cells: Cells, files: int = 64) -> Path:
    path = folder / "plt00000"
    (path / "Level_0").mkdir(parents=True)
    boxes = corners(cells)
    real = {
        "f4": "(32 8 23 0 1 9 0 127)),(4, (4 3 2 1)",
        "f8": "(64 11 52 0 1 12 0 1023)),(8, (8 7 6 5 4 3 2 1)",
    }
    fabs = [1, 1, len(NAMES), 0, f"({len(boxes)} 0", *map(box_text, boxes), ")", len(boxes)]
    for number in range(files):
        name = f"Cell_D_{number:05}"
        with (path / "Level_0" / name).open("wb") as file:
            for block in range(len(boxes) * number // files, len(boxes) * (number + 1) // files):
                fabs.append(f"FabOnDisk: {name} {file.tell()}")
                file.write(f"FAB ((8, {real[cells.dtype]})){box_text(boxes[block])} {len(NAMES)}\n".encode())
                for field in range(len(NAMES)):
                    cells.write(file, block, field, "<")
    header = ["HyperCLaw-V1.1", len(NAMES), *NAMES, 3, 0, 0, "0 0 0"]
    header += [" ".join(str(WIDTH * root) for root in cells.root), "", box_text([0, 0, 0, *boxes[-1][3:]]), 0]
    header += [f"{WIDTH} {WIDTH} {WIDTH}", 0, 0, f"0 {len(boxes)} 0", 0]
    header += [f"{WIDTH * box[axis]} {WIDTH * (box[axis + 3] + 1)}" for box in boxes for axis in range(3)]
    for name, lines in (("Level_0/Cell_H", fabs), ("Header", [*header, "Level_0/Cell"])):
        (path / name).write_text("".join(f"{line}\n" for line in lines))
    return path


def write_chombo(folder: Path, cells: Cells) -> Path:
    path = folder / "plt00000.h5"
    box = np.dtype([(end + axis, "i4") for end in ("lo_", "hi_") for axis in "ijk"])
    boxes = corners(cells)
    offsets = np.arange(len(boxes) + 1) * len(NAMES) * math.prod(cells.size)
    with h5py.File(path, "w") as file:
        file.create_group("Chombo_global").attrs["SpaceDim"] = 3
        file.attrs.update(num_levels=1, num_components=len(NAMES))
        file.attrs.update({f"component_{number}": name for number, name in enumerate(NAMES)})
        level = file.create_group("level_0")
        level.attrs.update(dx=WIDTH, prob_domain=np.array((0, 0, 0, *boxes[-1][3:]), box))
        level["boxes"] = np.array(list(map(tuple, boxes)), box)
        level["data:offsets=0"] = offsets
        dataset = level.create_dataset("data:datatype=0", (offsets[-1],), cells.dtype)
        # This gives the dataset its place in the file.
        dataset[0] = 0
        offset = dataset.id.get_offset()
    with path.open("r+b") as stream:
        stream.seek(offset)
        for block in range(len(boxes)):
            for field in range(len(NAMES)):
                cells.write(stream, block, field)
    return path
