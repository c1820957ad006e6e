"""Times `stats` on each format against HDF5 of the same cells, on files of 2 GiB in the page cache.

    python3 formats.py BLOCKFOLD [--rounds N] [--gib G] [--formats NAME...]

The two are run in turn, and each is timed from its start to its exit. The times are medians.
"""

import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import format_writers as writers
import patch_writers
from measuring import make_parser, peak_megabytes


class Format(NamedTuple):
    write: Callable[[Path, writers.Cells], Path]
    # Of a block, or None for one block.
    side: int | None
    dtype: str = "f4"
    # What it takes to have volumes, so that both do the same work.
    options: tuple[str, ...] = ()


FORMATS = {
    "athenak": Format(writers.write_athenak, 32),
    "athenak-small-blocks": Format(writers.write_athenak, 8),
    "athenak-ranks": Format(partial(writers.write_athenak, ranks=1024), 32),
    "amrex": Format(patch_writers.write_plotfile, 32, "f8"),
    "amrex-small-blocks": Format(patch_writers.write_plotfile, 8, "f8"),
    "chombo": Format(patch_writers.write_chombo, 32, "f8"),
    "chombo-small-blocks": Format(patch_writers.write_chombo, 8, "f8"),
    "idefix-vtk": Format(writers.write_idefix, None, options=("--geometry", "cartesian")),
    "athena-vtk": Format(writers.write_athena_vtk, 32, options=("--geometry", "cartesian")),
    # The fields are named, because the coordinates are variables too.
    "netcdf-classic": Format(
        partial(writers.write_netcdf, kind="NETCDF3_64BIT_OFFSET"), None, options=writers.NAMES
    ),
    "netcdf-4": Format(partial(writers.write_netcdf, kind="NETCDF4"), None, options=writers.NAMES),
}


def sums(words: list[str]) -> list[tuple[int, float]]:
    fields = json.loads(subprocess.run(words, check=True, capture_output=True).stdout)["fields"]
    return sorted((field["count"], field["sum"]) for field in fields.values())


def seconds(words: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(words, check=True, capture_output=True)
    return time.perf_counter() - start


def race(blockfold: str, name: str, gib: float, rounds: int) -> None:
    form = FORMATS[name]
    cells = writers.Cells.of(gib, form.side, form.dtype)
    with tempfile.TemporaryDirectory() as folder:
        own = [blockfold, "stats", "--json", str(form.write(Path(folder), cells)), *form.options]
        hdf5 = [blockfold, "stats", "--json", str(writers.write_hdf5(Path(folder), cells))]
        if sums(own) != sums(hdf5):
            raise SystemExit(f"{name}: the sums differ from those of HDF5")
        times = [(seconds(own), seconds(hdf5)) for _ in range(rounds)]
        ours, theirs = map(statistics.median, zip(*times, strict=True))
        peaks = f"{peak_megabytes(own):7.0f} {peak_megabytes(hdf5):7.0f}"
        print(f"{name:24} {ours:7.3f} {theirs:7.3f} {ours / theirs:6.2f} {peaks}", flush=True)


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=list(FORMATS))
    arguments = parser.parse_args()
    print(f"{'format':24} {'s':>7} {'HDF5 s':>7} {'ratio':>6} {'MB':>7} {'HDF5 MB':>7}")
    for name in arguments.formats:
        race(arguments.blockfold, name, arguments.gib, arguments.rounds)


if __name__ == "__main__":
    main()
