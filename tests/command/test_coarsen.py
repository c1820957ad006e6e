"""`diff --coarsen`. The oracle paints both files onto one fine raster, and groups its cells."""

import math
import os
import shlex
from dataclasses import dataclass

import h5py
import numpy as np
import pytest
from command import plain, run, strict_json
from layouts import CARTESIAN, CYLINDRICAL, LOWER, SPHERICAL, UPPER, Block, Mesh, athena, flash, parthenon
from patch_layouts import NAMES, Patches, plotfile, pluto

MPIRUN = shlex.split(os.environ.get("MPIRUN", ""))
NORMS = ("count", "linf", "volume_l1", "volume_l2", "mean", "rms")


def coarsened(line, field="dens", status=1):
    result = run(f"diff --json --coarsen {line} {field}")
    assert (result.returncode, result.stderr) == (status, "")
    return strict_json(result.stdout)["fields"][field]


def not_compared(line, cause):
    result = run(f"diff {line}")
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert cause in result.stderr
    return result.stderr


@dataclass
class Raster:
    """For each of its cells: the value of the file's cell there, and how wide that is along each axis."""

    values: np.ndarray
    widths: np.ndarray

    @classmethod
    def paint(cls, shape, patches):
        """Each patch is its cells across the domain, its first index and its values. Later ones cover."""
        raster = cls(np.full(shape, np.nan), np.zeros((len(shape), *shape), int))
        for cells, first, values in patches:
            widths = np.floor_divide(shape, cells)
            box = tuple(
                slice(f * w, (f + n) * w) for f, n, w in zip(first, values.shape, widths, strict=True)
            )
            raster.values[box] = np.kron(values, np.ones(widths))
            for axis, width in enumerate(widths):
                raster.widths[axis][box] = width
        return raster


def expect_norms(first, second, volumes, field="dens"):
    widths = np.maximum(first.widths, second.widths)
    corners = np.ravel_multi_index(np.indices(volumes.shape) // widths * widths, volumes.shape)
    _, groups = np.unique(corners.ravel(), return_inverse=True)
    sizes = np.bincount(groups, volumes.ravel())
    errors = abs(np.bincount(groups, ((first.values - second.values) * volumes).ravel()) / sizes)
    l1, l2, whole = errors @ sizes, math.sqrt(errors**2 @ sizes), sizes.sum()
    right = [sizes.size, errors.max(), l1, l2, l1 / whole, l2 / math.sqrt(whole)]
    for line in ("a b", "b a"):
        result = coarsened(line, field)
        assert [result[key] for key in NORMS] == pytest.approx(right, 1e-10)


@dataclass
class Tree(Mesh):
    """The blocks in `split`, as (level, location), are refined. `stretch` bends the faces along x1."""

    split: tuple = ()
    stretch: float = 1

    def blocks(self, parents=False):
        blocks = Mesh(self.root, self.size, refined=False).blocks()
        halves = [2 if root > 1 else 1 for root in self.root]
        for block in blocks:
            block.leaf = (block.level, block.location) not in self.split
            for step in () if block.leaf else np.ndindex(*halves):
                blocks.append(Block(block.level + 1, tuple(np.multiply(block.location, halves) + step)))
        return [block for block in blocks if block.leaf or parents]

    def bent(self, faces, axis):
        if axis > 0 or self.stretch == 1:
            return faces
        share = (faces - LOWER[0]) / (UPPER[0] - LOWER[0])
        return LOWER[0] + (UPPER[0] - LOWER[0]) * (self.stretch**share - 1) / (self.stretch - 1)

    def faces(self, block, axis, ghosts=0):
        return self.bent(super().faces(block, axis, ghosts), axis)

    def raster(self, shape):
        patches = []
        for block, values in zip(self.blocks(), self.values(), strict=True):
            cells = [root << block.level if root > 1 else 1 for root in self.root]
            patches.append((cells[::-1], np.multiply(block.location, self.size)[::-1], values))
        return Raster.paint(shape, patches)


def expect_trees(first, second, shape, measures=CARTESIAN):
    x, y, z = (
        np.diff(measure(first.bent(np.linspace(LOWER[axis], UPPER[axis], shape[2 - axis] + 1), axis)))
        for axis, measure in enumerate(measures)
    )
    expect_norms(first.raster(shape), second.raster(shape), z[:, None, None] * y[:, None] * x)


CORNER = ((0, (0, 0, 0)), (1, (1, 1, 1)))
FAR = ((0, (1, 2, 1)), (0, (1, 1, 1)))
PAIRS = {
    "twice": (Tree(), Tree((16, 12, 8), (8, 2, 4)), (8, 12, 16)),
    "blocks that cut coarse cells": (Tree(), Tree((24, 30, 4), (4, 3, 2)), (4, 30, 24)),
    "each finer in its place": (Tree(split=CORNER), Tree(split=FAR), (16, 24, 32)),
    "between the levels": (Tree(split=CORNER), Tree((16, 12, 8), (16, 3, 2)), (16, 24, 32)),
    "each finer along its axis": (
        Tree((8, 24, 4), (4, 8, 2), split=CORNER),
        Tree((32, 6, 4), (2, 6, 2)),
        (16, 96, 32),
    ),
}


@pytest.mark.parametrize("pair", PAIRS)
def test_averages_wherever_either_is_finer(pair):
    first, second, shape = PAIRS[pair]
    athena("a", first, ghosts=1)
    parthenon("b", second)
    expect_trees(first, second, shape)


@pytest.mark.parametrize(("name", "measures"), [("cylindrical", CYLINDRICAL), ("spherical_polar", SPHERICAL)])
def test_weighs_curved_and_stretched_cells_by_volume(name, measures):
    first, second = Tree(split=CORNER, stretch=9), Tree((16, 12, 8), (8, 4, 2), split=FAR, stretch=9)
    athena("a", first, coordinates=name)
    athena("b", second, coordinates=name, ghosts=2)
    expect_trees(first, second, (16, 24, 32), measures)


def test_flat_meshes_of_two_ranks_and_faces_of_few_digits():
    first, second = Tree((12, 6, 1), (4, 2, 1), split=CORNER[:1]), Tree((72, 12, 1), (8, 4, 1))
    athena("a", first)
    flash("b", second)
    with h5py.File("b", "r+") as file:
        file["bounding box"] = file.pop("bounding box")[()].astype("f4")
    expect_trees(first, second, (1, 12, 72))


def snapshot(path, cells, ratio, boxes):
    """Of a cylinder, in (phi, r). Each box is a level, its first indices and its ends."""
    levels, begins, ends = map(np.array, zip(*boxes, strict=True))
    stored = np.random.default_rng(ratio).normal(size=(len(boxes), *(ends - begins).max(0) + 2))
    with h5py.File(path, "w") as file:
        file.attrs.update(blockfold_format=1, step=0, time=0.0)
        file["fields/dens"] = stored
        file["fields/dens"].attrs.update(ghosts=[1, 1], on_mesh=1, staggered=[0, 0])
        mesh = file.create_group("mesh")
        mesh.attrs.update(geometry="cylindrical", cells=cells, lower=[0.0, 0], upper=[1.0, 3])
        mesh.attrs.update(even=[1, 1], periodic=[0, 0], refinement=[ratio, ratio])
        mesh["level"], mesh["begin"], mesh["end"] = levels, begins, ends
        for axis in range(2):
            mesh[f"faces{axis}"] = np.zeros((len(boxes), stored.shape[axis + 1] - 1))
    return [
        (np.multiply(cells, ratio**level), begin, values[1:, 1:][tuple(map(slice, end - begin))])
        for level, begin, end, values in zip(levels, begins, ends, stored, strict=True)
    ]


def test_partly_covered_blocks_of_many_sizes():
    roots = [(0, (0, 0), (6, 3)), (0, (0, 3), (6, 10))]
    first = snapshot("a", (6, 10), 2, [*roots, (1, (2, 2), (10, 12)), (2, (6, 8), (12, 22))])
    second = snapshot("b", (6, 10), 4, [(0, (0, 0), (6, 10)), (1, (8, 16), (20, 36)), (1, (0, 0), (4, 8))])
    volumes = np.ones((24, 1)) / 24 * np.diff(np.linspace(0, 3, 41) ** 2 / 2)
    expect_norms(Raster.paint((24, 40), first), Raster.paint((24, 40), second), volumes)


def paint_patches(mesh, shape):
    patches = []
    for level in mesh.levels:
        for box in mesh.boxes(level):
            part = mesh.slices(level, box)
            patches.append((mesh.cells(level)[::-1], [one.start for one in part], mesh.field(level, 0)[part]))
    return Raster.paint(shape, patches)


@pytest.mark.parametrize("is_logarithmic", [False, True])
def test_boxes_with_other_ratios(is_logarithmic):
    first, second = Patches(ratios=((2, 2, 2), (4, 4, 4))), Patches(ratios=((4, 4, 4),))
    measures = CARTESIAN
    if is_logarithmic:
        measures = (lambda x: np.exp(3 * x) / 3, *SPHERICAL[1:])
        pluto("a", first, geometry=4, logr=True)
        pluto("b", second, geometry=4, logr=True)
    else:
        plotfile("a", first, ghosts=1)
        plotfile("b", second, dtype=">f4")
    rasters = [paint_patches(mesh, (32, 48, 64)) for mesh in (first, second)]
    expect_norms(*rasters, first.volumes(2, measures), NAMES[0])


def test_the_ratio_may_change_along_a_line():
    faces = {"a": [0.5, 0.6, 0.8, 1, 1.5, 2.5], "b": [0.5, 1, 1.5, 1.75, 2.4, 2.5]}
    for path, values in (("a", [1.0, 2, 3, 4, 5]), ("b", [2.0, 7, 1, 2, 3])):
        athena(path, Mesh((5, 1, 1), (5, 1, 1), refined=False))
        with h5py.File(path, "r+") as file:
            file["x1f"][0], file["cons"][0, 0, 0, 0] = faces[path], values
    errors, widths = np.array([2.2 - 2, 7 - 4, 5 - 1.85]), np.array([0.5, 0.5, 1])
    result = coarsened("a b")
    assert (result["count"], result["argmax"], result["argmax_position"]["x"]) == (3, [0, 0, 4], 2)
    assert result["mean"] == pytest.approx(errors @ widths / 2)


def block_means(values, shape):
    split = [count for whole, own in zip(values.shape, shape, strict=True) for count in (own, whole // own)]
    return values.reshape(split).mean(tuple(range(1, len(split), 2)))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ((64, 64), (192, 192)),
        ((64, 30), (16, 90)),
        ((3,), (120000,)),
        ((50000,), (100000,)),
        ((2, 3, 4, 5), (6, 3, 2, 10)),
    ],
)
def test_plain_arrays(first, second):
    generator = np.random.default_rng(1)
    a, b = generator.normal(size=first), generator.normal(size=second).astype("f4")
    plain("a", {"u": a})
    plain("b", {"u": b})
    shape = np.minimum(first, second)
    errors = abs(block_means(a, shape) - block_means(b.astype("f8"), shape))
    result = coarsened("b a --atol 0.5", "u")
    assert (result["count"], result["beyond"]) == (errors.size, (errors > 0.5).sum())
    assert result["argmax"] == list(np.unravel_index(errors.argmax(), shape))
    right = [errors.max(), errors.sum(), errors.mean(), math.sqrt((errors**2).mean())]
    assert [result[key] for key in ("linf", "l1", "mean", "rms")] == pytest.approx(right, 1e-12)


def test_an_array_against_a_mesh():
    mesh = Tree(split=CORNER)
    athena("a", mesh)
    plain("b", {"dens": mesh.raster((16, 48, 32)).values})
    result = coarsened("a b", status=0)
    assert (result["count"], result["volume_l1"]) == (mesh.values().size, 0)


def test_the_tolerance_is_relative_to_the_reference():
    plain("a", {"u": [1.0]})
    plain("b", {"u": [3.0, 5]})
    coarsened("a b --rtol 0.75", "u", 0)
    coarsened("b a --rtol 0.75", "u", 1)


@pytest.mark.parametrize(
    ("coarse", "fine", "error"),
    [
        ([0.1, 1e308, 5e-324], np.repeat([0.1, 1e308, 5e-324], 49), 0),
        ([np.nan, np.inf, np.nan, 2], [1, np.nan, 1, np.inf, np.inf, -np.inf, 1, 3], 0),
        ([1.0], [1, np.nan], "NaN"),
        ([2, -9, 4.0], [1, -9, 3, -9, -9, -9, -9, 4, -9], 0),
        ([-9], [-9, 1], "NaN"),
        ([2**62 + 1], [2**62, 2**62 + 3], 0.5),
        ([0.0], [-1e308, 1e308], 0),
    ],
)
def test_values_at_the_edges(coarse, fine, error):
    for path, values in (("a", coarse), ("b", fine)):
        plain(path, {"u": values})
        with h5py.File(path, "r+") as file:
            file["u"].attrs["_FillValue"] = -9
    assert coarsened("a b", "u", int(error != 0))["linf"] == error


def test_bounds_choose_among_the_coarser_cells():
    athena("a", Tree())
    athena("b", Tree((16, 12, 8)))
    assert coarsened("b a --index x=0:3")["count"] == 3 * 6 * 4
    assert coarsened("b a --region x=:0.9")["count"] == 2 * 6 * 4
    athena("a", Tree(split=CORNER))
    not_compared("a b dens --coarsen --index x=0:3", "an index along x could be either's")


def test_threads_ranks_and_chunks_change_no_bit():
    generator = np.random.default_rng(2)
    fine = generator.normal(size=(45, 60, 75))
    plain("a", {"u": generator.normal(size=(15, 30, 25))})
    plain("b", {"u": fine})
    plain("c", {"u": fine}, chunks=(16, 7, 32), compression="gzip")
    athena("d", Tree(split=CORNER), coordinates="cylindrical")
    athena("e", Tree((16, 12, 8), split=FAR), coordinates="cylindrical")
    launcher = [*MPIRUN, "3"] if MPIRUN else []
    for line, other in (("a b", "a c"), ("d e dens", "d e dens")):
        right = run(f"diff {line} --coarsen --csv", threads=1).stdout
        assert "linf" in right
        assert run(f"diff {other} --coarsen --csv", threads=3).stdout == right
        assert run(f"diff {other} --coarsen --csv", threads=1, launcher=launcher).stdout == right


def test_shows_the_order_of_convergence():
    """A value at a cell's middle differs from the cell's mean in the second order."""
    athena("exact", Tree((256, 256, 1), (64, 32, 1)), coordinates="cylindrical")
    results = []
    for cells in (8, 16, 32):
        athena("a", Tree((cells, cells, 1), (4, 4, 1)), coordinates="cylindrical")
        results.append(coarsened("a exact"))
    for norm in ("volume_l1", "volume_l2", "linf"):
        orders = -np.diff(np.log2([result[norm] for result in results]))
        assert orders == pytest.approx([2, 2], abs=0.1)
    assert set(NORMS) < set(run("diff a exact dens --coarsen").stdout.split())


def test_refuses_what_does_not_nest():
    athena("a", Tree())
    athena("b", Tree((16, 12, 8)))
    not_compared("a b dens", "--coarsen averages the finer onto the coarser")
    with h5py.File("b", "r+") as file:
        file["x2f"][:] += 1 / 12
        file.attrs["RootGridX2"] += [1 / 12, 1 / 12, 0]
    not_compared("a b dens --coarsen", "their domains differ in y")
    for mesh in (Tree((12, 6, 4)), Tree((16, 6, 4), stretch=1.001)):
        athena("b", mesh)
        not_compared("a b dens --coarsen", "their cells do not nest along x")
        assert "--coarsen" not in not_compared("a b dens", "their numbers of cells differ")
    athena("b", Tree((16, 12, 8)), coordinates="cylindrical")
    not_compared("a b dens --coarsen", "their geometries differ")
    # Each is finer along an axis, and the levels of one meet within a cell of the other.
    athena("a", Tree((8, 24, 4), split=CORNER))
    athena("b", Tree((32, 6, 4)))
    not_compared("a b dens --coarsen", "their cells do not nest along x")
    parthenon("a", Tree())
    parthenon("b", Tree((16, 12, 8)))
    not_compared("a b tracer_0 --coarsen", "do not cover the same space")
    for shape, cause in (
        ((4, 9), "do not nest along axis 1"),
        ((4,), "numbers of axes"),
        ((0, 6), "no cells"),
    ):
        plain("a", {"u": np.ones((2, 6))})
        plain("b", {"u": np.ones(shape)})
        not_compared("a b --coarsen", cause)


def test_an_average_needs_volumes_that_can_be_trusted():
    athena("a", Tree(), coordinates="kerr-schild")
    athena("b", Tree((16, 12, 8)), coordinates="kerr-schild")
    not_compared("a b dens --coarsen", "an average needs the volumes of b")
    assert coarsened("a b --trust-volumes")["count"] == 8 * 6 * 4
