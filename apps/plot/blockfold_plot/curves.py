"""The commands history, results, eval and profile."""

import argparse
import contextlib
import csv
import json
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from .command import Cells, Command
from .drawing import check_positive, draw_results, panels
from .errors import BadInputError, CommandError, check_known
from .evaluations import read_results

MOST_BINS = 4096


def history(arguments: argparse.Namespace) -> Figure:
    with open(arguments.file, newline="", encoding="utf-8-sig", errors="replace") as file:
        header, *rows = [row for row in csv.reader(file) if row] or [[]]
    if not rows or not {"step", "time"} & set(header):
        raise BadInputError("is not a history with rows")
    if any(len(row) != len(header) for row in rows):
        raise BadInputError("has a row of another length than its header")
    table = {}
    for name, cells in zip(header, zip(*rows, strict=True), strict=True):
        # A column may hold fingerprints or the names of files.
        with contextlib.suppress(ValueError):
            table[name] = np.array([cell or "nan" for cell in cells], float)
    abscissa = "time" if "time" in table else "step"
    indices = [f"{name[:-2]}_{axis}" for name in header if name.endswith("_j") for axis in "ijk"]
    names = arguments.columns or [name for name in table if name not in ("step", "time", *indices)]
    if not names:
        raise BadInputError("has no columns to draw")
    if arguments.log and not arguments.columns:
        names = [name for name in names if (table[name] > 0).any()] or names
    figure, all_axes = panels(names, abscissa, arguments.log)
    for axes, name in zip(all_axes, names, strict=True):
        check_known("column", name, header)
        if name not in table:
            raise BadInputError(f"{name} is not a column of numbers")
        check_positive(name, table[name], arguments.log)
        axes.plot(table[abscissa], table[name])
    return figure


def results(arguments: argparse.Namespace) -> Figure:
    """A word is a file if there is one, or if it has the first file's extension."""
    first = Path(arguments.file)
    more = [w for w in arguments.words if Path(w).is_file() or (first.suffix and w.endswith(first.suffix))]
    evaluations = []
    for path in [arguments.file, *more]:
        arguments.file = path
        evaluations += read_results(path)
    return draw_results(evaluations, [word for word in arguments.words if word not in more], arguments.log)


def evaluate(arguments: argparse.Namespace) -> Figure:
    words = [word for path in arguments.text_files for word in ("-f", path)]
    words += [word for line in arguments.lines for word in ("-e", line)]
    words += [f"--region={region}" for region in arguments.region]
    evaluations = Command(arguments, [arguments.file, *arguments.more]).evaluate(*words)
    return draw_results(evaluations, arguments.only, arguments.log)


def usual_bins(arguments: argparse.Namespace, listing: dict[str, Any]) -> int | None:
    """Along an axis of a mesh, one for each of the coarsest cells."""
    if arguments.along not in listing.get("domain", {}):
        return None
    try:
        cells = Cells(arguments, arguments.fields[0])
        return min(len(cells.faces(arguments.along)[cells.levels[0]]) - 1, MOST_BINS)
    except CommandError:
        return None


def profile(arguments: argparse.Namespace) -> Figure:
    command = Command(arguments, [arguments.file])
    listing = command.ask("list")
    suffix = Path(arguments.file).suffix
    if suffix and any(name.endswith(suffix) and name not in listing["fields"] for name in arguments.fields):
        raise BadInputError("is one of several files; give one snapshot")
    if arguments.bins is None:
        arguments.bins = usual_bins(arguments, listing)
    keys = ("along", "centre", "bins", "weight")
    words = [f"--{key}={value}" for key in keys if (value := getattr(arguments, key)) is not None]
    words += [f"--field={name}" for name in arguments.fields]
    fields = json.loads(command.run("profile", "--json", *words))["fields"]
    figure, all_axes = panels(list(fields), arguments.along, arguments.log)
    if "time" in listing:
        all_axes[0].set_title(f"t = {float(listing['time']):g}")
    for axes, (name, bins) in zip(all_axes, fields.items(), strict=True):
        full = [row for row in bins if row["count"] > 0]
        middles = [(row["lower"] + row["upper"]) / 2 for row in full]
        means = [
            float(row["mean"] if arguments.weight else row.get("volume_mean", row["mean"])) for row in full
        ]
        check_positive(name, means, arguments.log)
        least, greatest = ([float(row[key]) for row in full] for key in ("min", "max"))
        axes.fill_between(middles, least, greatest, alpha=0.25, linewidth=0)
        axes.plot(middles, means, marker=".", markersize=4, linewidth=1)
    return figure
