"""Times the command against h5py and NumPy, and against yt, on files of 2 GiB in the page cache.

    python3 against_numpy.py BLOCKFOLD [--rounds N] [--gib G] [--jobs JOB...]

The jobs are `stats`, a mass-weighted `profile` of p / rho against radius, and the same on a `refined` mesh,
which needs yt. The command is timed from its start to its exit. The rivals are timed without Python's start
or imports.
"""

import importlib
import json
import math
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import ModuleType

import h5py
import numpy as np
from measuring import make_parser, peak_megabytes
from numpy.typing import NDArray

Array = NDArray[np.float64]
Results = dict[str, float]

SIDE = 16
ROW = SIDE**3
SLAB_ROWS = (4, 8, 16, 32, 64, 256, 1024)
GAS_SIDE = 32
SLAB_BLOCKS = (1, 2, 4, 16)
SHELLS = 64
JOBS = ["stats", "profile", "refined"]


def fill(dataset: h5py.Dataset, lead: tuple[int, ...], rows: int) -> None:
    """A wave with noise, of mixed sign."""
    generator = np.random.default_rng(1)
    for first in range(0, rows, 256):
        phase = np.arange(first * ROW, (first + 256) * ROW) * 1e-3
        values = 0.5 + np.sin(phase) + generator.normal(0, 0.1, phase.size)
        dataset[(*lead, slice(first, first + 256))] = values.reshape(256, SIDE, SIDE, SIDE)


def write_dataset(path: Path, rows: int) -> None:
    with h5py.File(path, "w") as file:
        fill(file.create_dataset("u", (rows, SIDE, SIDE, SIDE), "f8"), (), rows)


def write_blocks(path: Path, rows: int) -> None:
    """In the layout of Athena++."""
    counts = (16, 16, rows // 256)
    locations = np.stack(np.unravel_index(np.arange(rows), counts, order="F"), axis=1)
    with h5py.File(path, "w") as file:
        file.attrs.update(Coordinates="cartesian", DatasetNames=["u"], NumVariables=[1], VariableNames=["u"])
        file.attrs.update(
            NumMeshBlocks=rows, MeshBlockSize=[SIDE] * 3, RootGridSize=np.multiply(counts, SIDE)
        )
        file["Levels"] = np.zeros(rows, "i4")
        file["LogicalLocations"] = locations
        for axis, count in enumerate(counts):
            file.attrs[f"RootGridX{axis + 1}"] = [0, 0.3 * count, 1]
            file[f"x{axis + 1}f"] = 0.3 * (locations[:, [axis]] + np.arange(SIDE + 1) / SIDE)
        fill(file.create_dataset("u", (1, rows, SIDE, SIDE, SIDE), "f8"), (0,), rows)


def cell_volumes(file: h5py.File) -> Array | None:
    """One for each block: the rivals may take its cells to be equal."""
    if "x1f" not in file:
        return None
    x, y, z = (np.diff(file[f"x{axis}f"][:, :2])[:, 0] for axis in (1, 2, 3))
    return np.asarray(x * y * z)


def whole_array(path: Path) -> Results:
    with h5py.File(path) as file:
        u = file["u"][...].reshape(-1, ROW)
        volumes = cell_volumes(file)
    results = {"min": u.min(), "max": u.max(), "sum": u.sum(), "mean": u.mean(), "std": u.std()}
    results |= {
        "l1": np.abs(u).sum(),
        "l2": np.linalg.norm(u),
        "nan": np.isnan(u).sum(),
        "inf": np.isinf(u).sum(),
    }
    results |= {"first_min": u.argmin(), "first_max": u.argmax()}
    if volumes is not None:
        results |= {"integral": u.sum(1) @ volumes, "volume_l1": np.abs(u).sum(1) @ volumes}
        results["volume_l2"] = math.sqrt(np.einsum("ij,ij->i", u, u) @ volumes)
    return results


def slab_loop(path: Path, step: int) -> Results:
    """Reuses two buffers, makes each pass once, and looks for NaN only in a slab whose extremes show one."""
    slab, spare = np.empty((2, step, ROW))
    flat, flat_spare = slab.reshape(-1), spare.reshape(-1)
    least, greatest, nans, infinities, spread = (math.inf, 0), (math.inf, 0), 0, 0, 0.0
    with h5py.File(path) as file:
        volumes = cell_volumes(file)
        dataset = file["u"].id
        space, lead = dataset.get_space(), (0,) * (dataset.rank - 4)
        shape = (1,) * len(lead) + (step, SIDE, SIDE, SIDE)
        memory = h5py.h5s.create_simple(shape)
        rows = dataset.shape[-4]
        sums, magnitudes, squares = np.zeros((3, rows))
        for first in range(0, rows, step):
            space.select_hyperslab((*lead, first, 0, 0, 0), shape)
            dataset.read(memory, space, slab)
            low, high = int(flat.argmin()), int(flat.argmax())
            least, greatest = (
                min(least, (flat[low], first * ROW + low)),
                min(greatest, (-flat[high], first * ROW + high)),
            )
            if not math.isfinite(flat[high] - flat[low]):
                nans, infinities = nans + int(np.isnan(flat).sum()), infinities + int(np.isinf(flat).sum())
            part = slice(first, first + step)
            np.einsum("ij->i", slab, out=sums[part])
            np.einsum("ij->i", np.abs(slab, out=spare), out=magnitudes[part])
            np.matmul(slab[:, None], slab[:, :, None], out=squares[part, None, None])
            np.subtract(slab, sums[part].sum() / flat.size, out=spare)
            spread += float(np.einsum("i,i", flat_spare, flat_spare))
    means = sums.reshape(-1, step).sum(1) / flat.size
    results = {
        "min": least[0],
        "max": -greatest[0],
        "sum": sums.sum(),
        "mean": means.mean(),
        "nan": nans,
        "inf": infinities,
    }
    results |= {
        "std": math.sqrt(spread / (rows * ROW) + means.var()),
        "l1": magnitudes.sum(),
        "l2": math.sqrt(squares.sum()),
    }
    if volumes is not None:
        results |= {
            "integral": sums @ volumes,
            "volume_l1": magnitudes @ volumes,
            "volume_l2": math.sqrt(squares @ volumes),
        }
    return results


def write_gas(path: Path, blocks: int, refined: bool) -> None:
    """A ball of dense gas, in the layout of Athena++. A refined mesh is finer near the origin."""
    across = max(2 * round((blocks / (15 / 8 if refined else 1)) ** (1 / 3) / 2), 2)
    counts = (across, across, across if refined else max(blocks // across**2, 1))
    locations = np.stack(np.unravel_index(np.arange(math.prod(counts)), counts, order="F"), axis=1)
    levels = np.zeros(len(locations), "i4")
    if refined:
        coarse = locations[locations.max(1) >= across // 2]
        levels = np.repeat([1, 0], [len(locations), len(coarse)]).astype("i4")
        locations = np.concatenate([locations, coarse])
    shape = (2, len(levels), GAS_SIDE, GAS_SIDE, GAS_SIDE)
    generator = np.random.default_rng(1)
    with h5py.File(path, "w") as file:
        file.attrs.update(
            Coordinates=np.bytes_("cartesian"), NumVariables=[2], MaxLevel=int(refined), Time=0.0
        )
        file.attrs.update(
            DatasetNames=np.array(["prim"], "S21"), VariableNames=np.array(["rho", "press"], "S21")
        )
        file.attrs.update(NumMeshBlocks=len(levels), MeshBlockSize=shape[2:], NumCycles=0)
        file.attrs["RootGridSize"] = np.multiply(counts, GAS_SIDE)
        file["Levels"], file["LogicalLocations"] = levels, locations
        for axis, count in enumerate(counts):
            file.attrs[f"RootGridX{axis + 1}"] = [0, count / across, 1]
            faces = (
                (locations[:, [axis]] + np.arange(GAS_SIDE + 1) / GAS_SIDE) / across / 2.0 ** levels[:, None]
            )
            file[f"x{axis + 1}f"], file[f"x{axis + 1}v"] = faces, (faces[:, 1:] + faces[:, :-1]) / 2
        dataset = file.create_dataset("prim", shape, "f8")
        for first in range(0, len(levels), 32):
            part = slice(first, first + 32)
            radii = radii_of(*(file[f"x{axis}v"][part] for axis in (1, 2, 3)))
            rho = np.exp(-4 * radii + generator.normal(0, 0.1, radii.shape))
            dataset[0, part], dataset[1, part] = rho, rho ** (5 / 3)


def radii_of(x: Array, y: Array, z: Array) -> Array:
    return np.sqrt(z[:, :, None, None] ** 2 + y[:, None, :, None] ** 2 + x[:, None, None, :] ** 2)


def by_shell(means: Array) -> Results:
    return {f"shell {number}": float(mean) for number, mean in enumerate(means)}


def numpy_profile(path: Path, step: int | None) -> Results:
    """On the whole arrays, or `step` blocks at a time. It finds each cell's bin once, without a search."""
    sums = np.zeros((2, SHELLS + 1))
    with h5py.File(path) as file:
        x, y, z = (file[f"x{axis}v"][...] for axis in (1, 2, 3))
        volumes, dataset = cell_volumes(file), file["prim"]
        assert volumes is not None
        for first in range(0, len(x), step or len(x)):
            part = slice(first, first + (step or len(x)))
            rho, pressure = dataset[:, part]
            radii = radii_of(x[part], y[part], z[part]).ravel()
            radii *= SHELLS
            shells = np.minimum(radii, SHELLS, out=radii).astype(np.intp)
            pressure /= rho
            rho *= volumes[part, None, None, None]
            pressure *= rho
            sums += [np.bincount(shells, weights.ravel(), SHELLS + 1) for weights in (pressure, rho)]
    return by_shell(sums[0, :SHELLS] / sums[1, :SHELLS])


def yt_profile(yt: ModuleType, path: Path) -> Results:
    data = yt.load(path, unit_system="code", parameters={"periodicity": (False,) * 3})
    data.add_field(
        ("gas", "ratio"),
        lambda field, data: data["athena_pp", "press"].d / data["athena_pp", "rho"].d,
        sampling_type="local",
        units="",
    )
    cells = data.all_data()
    cells.set_field_parameter("center", data.arr([0, 0, 0], "code_length"))
    radius = ("index", "radius")
    profile = yt.create_profile(
        cells,
        [radius],
        [("gas", "ratio")],
        n_bins=SHELLS,
        extrema={radius: (0, 1)},
        logs={radius: False},
        weight_field=("gas", "mass"),
    )
    return by_shell(profile["gas", "ratio"].d)


def command(words: list[str]) -> Results:
    report = json.loads(subprocess.run(words, check=True, capture_output=True).stdout)
    results: Results = (
        report["fields"]["u"] if "fields" in report else by_shell(report["results"]["t"]["values"])
    )
    return results


def seconds(run: Callable[[], Results], right: Results) -> float:
    start = time.perf_counter()
    results = run()
    elapsed = time.perf_counter() - start
    for key in results.keys() & right.keys():
        if results[key] != right[key] and not math.isclose(results[key], right[key], rel_tol=1e-9):
            raise SystemExit(f"{key} is {results[key]}, but blockfold's is {right[key]}")
    return elapsed


def race(name: str, words: list[str], rivals: dict[str, Callable[[], Results]], rounds: int) -> None:
    right = command(words)
    runs: list[Callable[[], Results]] = [partial(command, words), *rivals.values()]
    times: list[list[float]] = [[] for _ in runs]
    for _ in range(rounds):
        for index in random.sample(range(len(runs)), len(runs)):
            times[index].append(seconds(runs[index], right))
    own, *others = map(statistics.median, times)
    print(f"{name}: {own:.3f} s in {peak_megabytes(words):.0f} MB")
    for rival, other in zip(rivals, others, strict=True):
        print(f"  speed-up over {rival} {other / own:.2f}", flush=True)


def race_stats(program: str, path: Path, rows: int, rounds: int) -> None:
    words = [program, "stats", str(path), "u", "--json"]
    for name, write in (("one dataset", write_dataset), (f"{rows} blocks of {SIDE}^3", write_blocks)):
        write(path, rows)
        step = min(SLAB_ROWS, key=lambda count: seconds(partial(slab_loop, path, count), {}))
        rivals: dict[str, Callable[[], Results]] = {
            "the whole array": partial(whole_array, path),
            f"slabs of {step * ROW * 8 // 1024} KiB": partial(slab_loop, path, step),
        }
        race(f"stats of {name}", words, rivals, rounds)


def race_profile(program: str, path: Path, rows: int, rounds: int, refined: bool) -> None:
    write_gas(path, rows * ROW // (2 * GAS_SIDE**3), refined)
    step = min(SLAB_BLOCKS, key=lambda count: seconds(partial(numpy_profile, path, count), {}))
    rivals: dict[str, Callable[[], Results]] = {
        "the whole arrays": partial(numpy_profile, path, None),
        f"slabs of {step} blocks": partial(numpy_profile, path, step),
    }
    if refined:
        yt = importlib.import_module("yt")
        yt.set_log_level("error")
        rivals["yt"] = partial(yt_profile, yt, path)
    line = f"t = mean(press / rho, weight = rho * volume, by = bins(radius, {SHELLS}, 0, 1))"
    name = f"profile of {path.stat().st_size / 2**30:.2f} GiB on {'two levels' if refined else 'one level'}"
    race(name, [program, "eval", str(path), "-e", line, "--json"], rivals, rounds)


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=JOBS[:2])
    arguments = parser.parse_args()
    rows = max(round(arguments.gib * 32), 1) * 1024
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "data.athdf"
        for job in arguments.jobs:
            if job == "stats":
                race_stats(arguments.blockfold, path, rows, arguments.rounds)
            else:
                race_profile(arguments.blockfold, path, rows, arguments.rounds, job == "refined")


if __name__ == "__main__":
    main()
