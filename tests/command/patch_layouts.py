"""Writers of AMReX's plotfiles and Chombo's HDF5, and the right answers for their meshes of patches.

Everything that has a number for each axis has x first, as in the files.
"""

import math
from dataclasses import dataclass, field
from pathlib import Path

import h5py
import numpy as np

NAMES = ("rho", "Y(H2)")

# On each level, as (first cell, end). The boxes differ in size; some are covered in part and one wholly.
BOXES = [
    [((0, 0, 0), (2, 6, 4)), ((2, 0, 0), (4, 6, 4)), ((4, 0, 0), (8, 6, 4))],
    [((1, 0, 0), (4, 6, 4)), ((4, 1, 1), (6, 3, 3))],
    [((2, 1, 1), (3, 3, 2)), ((3, 1, 1), (5, 2, 3))],
]


@dataclass
class Patches:
    """The boxes are in cells of the root level, from the domain's corner."""

    rank: int = 3
    ratios: tuple = ((2, 2, 2), (2, 2, 2))
    root: tuple = (8, 6, 4)
    first: tuple = (0, 0, 0)
    lower: tuple = (0.5, 0.25, 0.0)
    upper: tuple = (2.5, 1.25, 0.75)
    root_boxes: list = field(default_factory=lambda: BOXES)

    @property
    def levels(self):
        return range(len(self.ratios) + 1)

    def scale(self, level):
        return np.prod([(1, 1, 1), *self.ratios[:level]], axis=0)[: self.rank]

    def cells(self, level):
        return self.root[: self.rank] * self.scale(level)

    def widths(self, level):
        return np.subtract(self.upper, self.lower)[: self.rank] / self.cells(level)

    def indices(self, level, box):
        """The first and the last cell, as the file numbers them."""
        begin, end = (np.add(corner, self.first)[: self.rank] * self.scale(level) for corner in box)
        return begin.astype(int), end.astype(int) - 1

    def domain(self, level):
        return self.indices(level, ((0, 0, 0), self.root))

    def boxes(self, level):
        return [self.indices(level, box) for box in self.root_boxes[level]]

    def field(self, level, component):
        """On the whole of a level. A float holds the values exactly."""
        draw = np.random.default_rng([level, component])
        return draw.integers(1, 4096, self.cells(level)[::-1]) / 64

    def slices(self, level, box):
        origin = self.domain(level)[0]
        return tuple(map(slice, box[0] - origin, box[1] + 1 - origin))[::-1]

    def stored(self, level, ghosts=0):
        """For each box, its components with their ghosts."""
        fields = np.array([self.field(level, component) for component in range(len(NAMES))])
        pad = [(0, 0), *((width, width) for width in np.broadcast_to(ghosts, self.rank)[::-1])]
        for box in self.boxes(level):
            values = fields[(slice(None), *self.slices(level, box))]
            yield np.pad(values, pad, constant_values=1e9) if np.any(ghosts) else values

    def counted(self, level):
        """Which cells of a whole level count."""
        mask = np.zeros(self.cells(level)[::-1], bool)
        for box in self.boxes(level):
            mask[self.slices(level, box)] = True
        for box in self.root_boxes[level + 1] if level < self.levels[-1] else []:
            mask[self.slices(level, self.indices(level, box))] = False
        return mask

    def values(self, component=0):
        return np.concatenate([self.field(level, component)[self.counted(level)] for level in self.levels])

    def volumes(self, level, measures):
        """From an antiderivative for each axis."""
        volumes = np.ones(())
        for axis, cells in enumerate(self.cells(level)):
            faces = np.linspace(self.lower[axis], self.upper[axis], cells + 1)
            volumes = np.multiply.outer(np.diff(measures[axis](faces)), volumes)
        return volumes

    def masses(self, measures):
        """The first component times the volume, on the cells of the finest level."""
        finest = self.levels[-1]
        values = sum(
            np.kron(
                self.field(level, 0) * self.counted(level),
                np.ones((self.scale(finest) // self.scale(level))[::-1]),
            )
            for level in self.levels
        )
        return values * self.volumes(finest, measures)

    def integral(self, measures):
        return math.fsum(self.masses(measures).flat)


def spaced(numbers):
    return " ".join(f"{number:.17g}" for number in numbers) + " "


def box_text(box):
    return "(" + " ".join(f"({','.join(map(str, corner))})" for corner in (*box, 0 * box[0])) + ")"


def real_format(dtype):
    size = np.dtype(dtype).itemsize
    bits = "64 11 52 0 1 12 0 1023" if size == 8 else "32 8 23 0 1 9 0 127"
    order = range(1, size + 1) if dtype[0] == ">" else range(size, 0, -1)
    return f"((8, ({bits})),({size}, ({' '.join(map(str, order))})))"


def multifab(folder, mesh, level, dtype, ghosts, version):
    """The boxes take turns among two files, in which they lie in reverse order."""
    boxes = mesh.boxes(level)
    files = [bytearray(), bytearray()]
    places = []
    for number, (box, values) in reversed(
        list(enumerate(zip(boxes, mesh.stored(level, ghosts), strict=True)))
    ):
        places.append(f"FabOnDisk: Cell_D_{number % 2:05} {len(files[number % 2])}")
        if version == 1:
            grown = box_text((box[0] - ghosts, box[1] + ghosts))
            files[number % 2] += f"FAB {real_format(dtype)}{grown} {len(NAMES)}\n".encode()
        files[number % 2] += values.astype(dtype).tobytes()
    folder.mkdir(parents=True)
    for number, contents in enumerate(files):
        (folder / f"Cell_D_{number:05}").write_bytes(contents)
    width = ghosts if np.isscalar(ghosts) else f"({','.join(map(str, ghosts))})"
    lines = [version, 1, len(NAMES), width, f"({len(boxes)} 0", *map(box_text, boxes), ")"]
    lines += [len(boxes), *places[::-1], ""]
    if version in (1, 3):
        lines += 2 * [f"{len(boxes)},{len(NAMES)}", *len(boxes) * [len(NAMES) * "1.0e+00,"], ""]
    if version > 1:
        lines.append(real_format(dtype))
    (folder / "Cell_H").write_text("".join(f"{line}\n" for line in lines))


def plotfile(path, mesh, system=0, dtype="<f8", ghosts=0, version=1, names=NAMES):
    """Only the odd levels have the ghosts."""
    rank, levels = mesh.rank, mesh.levels
    lines = ["HyperCLaw-V1.1", len(names), *names, rank, 0.25, levels[-1]]
    lines += [spaced(mesh.lower[:rank]), spaced(mesh.upper[:rank]), spaced(ratio[0] for ratio in mesh.ratios)]
    lines += [
        " ".join(box_text(mesh.domain(level)) for level in levels),
        spaced(7 << level for level in levels),
    ]
    lines += [*(spaced(mesh.widths(level)) for level in levels), system, 0]
    for level in levels:
        lines += [f"{level} {len(mesh.root_boxes[level])} 0.25", 7 << level]
        corners = np.array(mesh.root_boxes[level])[..., :rank] * mesh.widths(0) + mesh.lower[:rank]
        lines += [*map(spaced, corners.transpose(0, 2, 1).reshape(-1, 2).tolist()), f"Level_{level}/Cell"]
        multifab(Path(path, f"Level_{level}"), mesh, level, dtype, ghosts if level % 2 else 0, version)
    Path(path, "Header").write_text("".join(f"{line}\n" for line in lines))


def records(prefixes, rows, rank):
    """With padding, as PLUTO's have."""
    names = [prefix + letter for prefix in prefixes for letter in "ijk"[:rank]]
    dtype = np.dtype({"names": names, "formats": len(names) * ["i4"], "itemsize": 4 * len(names) + 4})
    return np.array([tuple(np.ravel(row)) for row in rows], dtype)


def chombo(path, mesh, dtype="<f8", ghosts=0, split=False, **storage):
    """Its cells are cubes, and index 0 is at 0. Only the odd levels have the ghosts."""
    with h5py.File(path, "w") as file:
        file.create_group("Chombo_global").attrs["SpaceDim"] = np.int32(mesh.rank)
        file.attrs.update(num_levels=len(mesh.levels), num_components=len(NAMES), time=0.25, iteration=7)
        file.attrs.update({f"component_{number}": np.bytes_(name) for number, name in enumerate(NAMES)})
        for level in mesh.levels:
            group = file.create_group(f"level_{level}")
            group.attrs.update(dx=mesh.widths(level)[0], ref_ratio=[*mesh.ratios, (1,)][level][0])
            group.attrs["prob_domain"] = records(["lo_", "hi_"], [mesh.domain(level)], mesh.rank)[0]
            group["boxes"] = records(["lo_", "hi_"], mesh.boxes(level), mesh.rank)
            widths = np.broadcast_to(ghosts if level % 2 else 0, mesh.rank)
            group.create_group("data_attributes").attrs.update(
                outputGhost=records(["intvect"], [widths], mesh.rank)[0],
                ghost=records(["intvect"], [widths + 1], mesh.rank)[0],
            )
            stored = list(mesh.stored(level, widths))
            for number, part in enumerate(range(len(NAMES)) if split else [slice(None)]):
                values = np.concatenate([box[part].ravel() for box in stored]).astype(dtype)
                group.create_dataset(f"data:datatype={number}", data=values, **storage)
            group["data:offsets=0"] = np.cumsum([0, *(box[part].size for box in stored)])


def pluto(path, mesh, geometry=1, logr=False, **options):
    """With `logr` the mesh's x is the logarithm of the radius."""
    chombo(path, mesh, **options)
    with h5py.File(path, "r+") as file:
        for level in mesh.levels:
            attributes, widths = file[f"level_{level}"].attrs, mesh.widths(level)
            attributes.update(geometry=geometry, logr=int(logr))
            origin = mesh.lower[: mesh.rank] - mesh.domain(level)[0] * widths
            attributes["domBeg1"] = np.exp(origin[0]) if logr else origin[0]
            for axis in range(1, mesh.rank):
                attributes[f"domBeg{axis + 1}"] = origin[axis]
                attributes[f"g_x{axis + 1}stretch"] = widths[axis] / widths[0]


def amrex_hdf5(path, mesh, system=0, **options):
    chombo(path, mesh, **options)
    with h5py.File(path, "r+") as file:
        file.attrs["coordinate_system"] = [system]
        del file.attrs["iteration"]
        for level in mesh.levels:
            group = file[f"level_{level}"]
            del group["data_attributes"]
            group.attrs.update(Vec_dx=mesh.widths(level), ngrow=[2], steps=[7 << level])
            group.attrs.update(prob_lo=mesh.lower[: mesh.rank], prob_hi=mesh.upper[: mesh.rank])
            group["boxcenter"] = records([""], np.zeros((len(group["boxes"]), mesh.rank), int), mesh.rank)
