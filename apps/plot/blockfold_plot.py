#!/usr/bin/env python3
"""Draws a run's history, the results of diagnostics, or a profile, slice or projection of a file, to PNG."""

import argparse
import contextlib
import csv
import difflib
import json
import math
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote

try:
    import h5py
    import numpy as np
    from matplotlib import colormaps
    from matplotlib.axes import Axes
    from matplotlib.colors import LogNorm, Normalize
    from matplotlib.figure import Figure
except ImportError as missing:
    sys.exit(f"blockfold-plot: needs h5py and matplotlib: {missing}")

EXAMPLES = """examples:
  blockfold-plot history output/history.csv mass energy -o history.png
  blockfold-plot results output/tables_*.hdf5 shells phase
  blockfold-plot eval out.00010.athdf -e 'shells = mean(rho, by = bins(radius, 64, 0, 1))'
  blockfold-plot profile output/snapshot_00000100.h5 density --along radius -o profile.png
  blockfold-plot slice output/snapshot_00000100.h5 'pressure / density' --at z=0.5 -o slice.png
  blockfold-plot project out.00010.athdf rho --along y --log"""

# A finer level than this would add nothing that the picture can show.
MOST_PIXELS = 1024
MOST_BINS = 4096
MOST_IN_LEGEND = 8
LENGTHS = {"x", "y", "z", "r"}


class BadInputError(Exception):
    """What follows the name of the file."""


class CommandError(Exception):
    """All that the blockfold command said when it failed."""


def check_known(kind: str, name: str, known: Iterable[str]) -> None:
    if name not in known:
        nearest = difflib.get_close_matches(name, known, 1)
        raise BadInputError(f"has no {kind} {name}" + (f"; did you mean {nearest[0]}?" if nearest else ""))


# Results, as the library writes them and as the command prints them.


@dataclass
class Grouping:
    key: str
    kind: str
    edges: Any


@dataclass
class Result:
    """A table, or with no groupings a number."""

    groupings: list[Grouping]
    values: Any


@dataclass
class Evaluation:
    time: float | None
    source: str
    results: dict[str, Result] = field(default_factory=dict)

    @property
    def label(self) -> str:
        return Path(self.source).name if self.time is None else f"t = {self.time:.4g}"


def text_of(attribute: bytes | str) -> str:
    return attribute.decode(errors="replace") if isinstance(attribute, bytes) else attribute


def from_hdf5(group: h5py.Group, path: str) -> Evaluation:
    evaluation = Evaluation(group.attrs.get("time"), text_of(group.attrs.get("source", path)))
    for link, result in group.items():
        if "values" in result:
            all_edges = [result[name] for name in ("edges0", "edges1") if name in result]
            groupings = [Grouping(text_of(e.attrs["key"]), text_of(e.attrs["kind"]), e[:]) for e in all_edges]
            evaluation.results[unquote(link)] = Result(groupings, result["values"][()])
    return evaluation


def numbers_in(values: Any) -> Any:
    """A place stands for its value. Raises ValueError for a fingerprint."""
    if isinstance(values, list):
        return [numbers_in(value) for value in values]
    return float(values["value"] if isinstance(values, dict) else values)


def from_json(printed: dict[str, Any], path: str) -> Evaluation:
    evaluation = Evaluation(
        numbers_in(printed["time"]) if "time" in printed else None, printed.get("file", path)
    )
    for name, result in printed["results"].items():
        is_table = isinstance(result, dict) and "edges" in result
        try:
            values = np.array(numbers_in(result["values"] if is_table else result))
        except ValueError:
            continue
        axes = zip(result["keys"], result["kinds"], result["edges"], strict=True) if is_table else []
        groupings = [Grouping(key, kind, np.array(edges, float)) for key, kind, edges in axes]
        evaluation.results[name] = Result(groupings, values)
    return evaluation


def read_results(path: str) -> list[Evaluation]:
    """Fingerprints are left out."""
    if h5py.is_hdf5(path):
        with h5py.File(path) as file:
            content = text_of(file.attrs.get("blockfold_diagnostics", ""))
            if not content:
                raise BadInputError("has no results of diagnostics; to evaluate some on it, use eval")
            groups = [file[str(index)] for index in range(len(file))] if content == "series" else [file]
            return [from_hdf5(group, path) for group in groups]
    try:
        printed = json.loads(sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes())
        return [from_json(one, path) for one in (printed if isinstance(printed, list) else [printed])]
    except (ValueError, KeyError, TypeError):
        raise BadInputError("is not the HDF5 or JSON output of diagnostics; for CSV, use history") from None


# The blockfold command, which does all the reading of cells.


class Command:
    def __init__(self, arguments: argparse.Namespace, files: Sequence[str]) -> None:
        self.files = files
        self.options = [f"--geometry={arguments.geometry}"] if arguments.geometry else []
        self.options += ["--plain"] * arguments.plain + ["--trust-volumes"] * arguments.trust_volumes

    def run(self, *words: str, shows_notes: bool = True) -> bytes:
        program = shutil.which("blockfold", path=Path(__file__).parent) or "blockfold"
        line = [program, *words, *self.options, "--no-mpi", "--", *self.files]
        result = subprocess.run(line, capture_output=True, check=False)
        notes = result.stderr.decode(errors="replace")
        if result.returncode != 0:
            raise CommandError(notes.rstrip() or f"blockfold ended with the status {result.returncode}")
        if shows_notes:
            sys.stderr.write(notes)
        return result.stdout

    def ask(self, *words: str) -> Any:
        return json.loads(self.run(*words, "--json", shows_notes=False))

    def evaluate(self, *words: str) -> list[Evaluation]:
        """An image is too large to go well through JSON."""
        with tempfile.TemporaryDirectory() as folder:
            path = str(Path(folder, "results.hdf5"))
            self.run("eval", *words, "-o", path)
            evaluations = read_results(path)
        if len(self.files) == 1:
            evaluations[0].source = self.files[0]
        return evaluations


class Cells:
    """The coordinates and the levels of a field or an expression, which is `plotted` in a text."""

    def __init__(self, arguments: argparse.Namespace, word: str) -> None:
        self.command = Command(arguments, [arguments.file])
        self.listing = self.command.ask("list")
        self.is_mesh = "geometry" in self.listing
        self.definition = ["-e", f"plotted = {self.expression(word)}"]
        lines = ["-e", "any_cell = argmin(0)"]
        if self.is_mesh:
            lines += ["-e", "coarsest = min(level)", "-e", "finest = max(level)"]
        found = self.command.ask("eval", *self.definition, *lines)["results"]
        if not found["any_cell"]["position"]:
            raise BadInputError(f"{word} has no cells along any axis")
        # In the order of the indices.
        self.axes: list[str] = list(found["any_cell"]["position"])[::-1]
        self.levels = range(int(found.get("coarsest", 0)), int(found.get("finest", 0)) + 1)

    def expression(self, word: str) -> str:
        return "`" + word.replace("`", "``") + "`" if word in self.listing["fields"] else word

    def faces(self, axis: str) -> list[Any]:
        """For each level from 0 to the finest."""
        lines = [f"on_level_{n} = count(by = cells({axis}, level = {n}))" for n in range(self.levels.stop)]
        found = self.command.ask("eval", *self.definition, "-e", "\n".join(lines), "--index=0=0")
        return [np.array(table["edges"][0], float) for table in found["results"].values()]

    def faces_by_axis(self) -> dict[str, list[Any]]:
        """A slice that a code wrote has none along the axis that it cuts."""
        faces = {}
        for number, axis in enumerate(self.axes):
            try:
                faces[axis] = self.faces(axis)
            except CommandError:
                shapes = [one["shape"] for one in self.listing["fields"].values() if "shape" in one]
                if any(len(shape) == len(self.axes) and shape[number] > 1 for shape in shapes):
                    raise
        return faces

    def image(self, reduction: str, plane: Sequence[str], level: int, *options: str) -> Evaluation:
        """`reduction` lacks its last bracket. The one result is `image`."""
        by = ", ".join(f"cells({axis}, level = {level})" for axis in plane)
        return self.command.evaluate(*self.definition, "-e", f"image = {reduction}, by = [{by}])", *options)[
            0
        ]


# Drawing.


def literal(name: str) -> str:
    """Matplotlib would take dollars for mathematics."""
    return name.replace("$", r"\$")


def panels(names: Sequence[str], abscissa: str, log: bool) -> tuple[Figure, list[Axes]]:
    """One above another, or in two columns if there are many."""
    columns = 2 if len(names) > 4 else 1
    rows = -(-len(names) // columns)
    figure = Figure(figsize=(6 * columns, 1.4 + 2 * rows), layout="constrained")
    all_axes = [figure.add_subplot(rows, columns, index + 1) for index in range(len(names))]
    for axes, name in zip(all_axes, names, strict=True):
        axes.set(ylabel=literal(name), yscale="log" if log else "linear")
        axes.grid(alpha=0.3)
    for axes in all_axes[-columns:]:
        axes.set_xlabel(abscissa)
    return figure, all_axes


def check_positive(name: str, values: Iterable[float], log: bool) -> None:
    if log and not any(value > 0 for value in values):
        raise BadInputError(f"{name} has no value above 0 for --log")


def finite(values: Any) -> Any:
    """An empty bin may hold an infinity."""
    return np.where(np.isfinite(values), values, np.nan)


def scale_of(grouping: Grouping) -> str:
    return "log" if grouping.kind == "logbins" else "linear"


def draw_image(axes: Axes, name: str, table: Result, log: bool) -> None:
    """The first grouping goes up, and the second across."""
    up, across = table.groupings
    values = finite(table.values)
    is_phase_plot = "cells" not in (up.kind, across.kind)
    if log or is_phase_plot:
        values[values <= 0 if log else values == 0] = np.nan
    shown = values[~np.isnan(values)]
    least, greatest = (shown.min(), shown.max()) if shown.size else (1, 1)
    log = log or (is_phase_plot and 0 < 1e3 * least < greatest)
    image = axes.pcolormesh(
        across.edges, up.edges, values, norm=(LogNorm if log else Normalize)(least, greatest)
    )
    axes.set(xlabel=literal(across.key), ylabel=literal(up.key), xscale=scale_of(across), yscale=scale_of(up))
    shape = np.ptp(up.edges) / np.ptp(across.edges)
    if up.kind == across.kind == "cells" and {up.key, across.key} <= LENGTHS and 1 / 8 <= shape <= 8:
        axes.set_aspect("equal")
    axes.figure.colorbar(image, cax=axes.inset_axes((1.03, 0, 0.04, 1)), label=literal(name))


def draw_curves(axes: Axes, name: str, evaluations: Sequence[Evaluation]) -> None:
    colours = colormaps["viridis"](np.linspace(0.85, 0, len(evaluations)))
    stride = math.ceil(len(evaluations) / MOST_IN_LEGEND)
    for number, (evaluation, colour) in enumerate(zip(evaluations, colours, strict=True)):
        table = evaluation.results[name]
        (grouping,) = table.groupings
        lower, upper = grouping.edges[:-1], grouping.edges[1:]
        middles = np.sqrt(lower) * np.sqrt(upper) if grouping.kind == "logbins" else (lower + upper) / 2
        (line,) = axes.plot(middles, finite(table.values), marker=".", markersize=4, linewidth=1)
        if len(evaluations) > 1:
            line.set_color(colour)
        if (len(evaluations) - 1 - number) % stride == 0:
            line.set_label(literal(evaluation.label))
        axes.set(xlabel=literal(grouping.key), xscale=scale_of(grouping))
    if len(evaluations) > 1:
        axes.legend(fontsize="small")


def draw_result(axes: Axes, name: str, evaluations: Sequence[Evaluation], log: bool) -> None:
    last = evaluations[-1]
    rank = len(last.results[name].groupings)
    if rank == 2 or len(evaluations) == 1:
        axes.set_title(literal(last.label))
    if rank == 2:
        return draw_image(axes, name, last.results[name], log)
    axes.set(ylabel=literal(name), yscale="log" if log else "linear")
    axes.grid(alpha=0.3)
    if rank == 1:
        return draw_curves(axes, name, evaluations)
    times = [one.time for one in evaluations if one.time is not None]
    has_times = len(times) == len(evaluations)
    values = finite([one.results[name].values for one in evaluations])
    axes.plot(times if has_times else range(len(values)), values, marker=".")
    axes.set_xlabel("time" if has_times else "file")


def draw_results(evaluations: list[Evaluation], wanted: Sequence[str], log: bool) -> Figure:
    if all(one.time is not None for one in evaluations):
        evaluations.sort(key=lambda one: one.time or 0)
    latest = {name: result for one in evaluations for name, result in one.results.items()}
    for name in wanted:
        check_known("number or table", name, latest)
    names = list(wanted) or sorted(latest, key=lambda name: len(latest[name].groupings))
    if not names:
        raise BadInputError("has no number or table to draw")
    # One point makes no curve, so such numbers are listed instead.
    listed = [name for name in names if len(evaluations) == 1 and not latest[name].groupings]
    drawn = [name for name in names if name not in listed]
    count = len(drawn) + bool(listed)
    columns = math.ceil(math.sqrt(count))
    rows = math.ceil(count / columns)
    figure = Figure(figsize=(5.6 * columns, 4.4 * rows), layout="constrained")
    for number, name in enumerate(drawn, 1):
        rank = len(latest[name].groupings)
        having = [
            one for one in evaluations if name in one.results and len(one.results[name].groupings) == rank
        ]
        values = np.concatenate(
            [one.results[name].values.ravel() for one in having[-1 if rank == 2 else 0 :]]
        )
        check_positive(name, values, log and bool(wanted))
        draw_result(figure.add_subplot(rows, columns, number), name, having, log and (values > 0).any())
    if listed:
        axes = figure.add_subplot(rows, columns, count, title=literal(evaluations[0].label))
        lines = "\n".join(f"{literal(name)} = {float(latest[name].values):.9g}" for name in listed)
        axes.text(
            0.1, 0.95, lines, verticalalignment="top", linespacing=1.6, fontsize=min(11, 170 / len(listed))
        )
        axes.set_axis_off()
    return figure


def draw_plane(evaluation: Evaluation, name: str, remarks: Sequence[str], log: bool) -> Figure:
    table = evaluation.results["image"]
    if not (np.isfinite(table.values) & ((table.values > 0) | (not log))).any():
        raise BadInputError(f"{name} has no value in this plane that can be drawn")
    figure = Figure(figsize=(6, 4.8), layout="constrained")
    draw_image(figure.add_subplot(title=literal(", ".join([evaluation.label, *remarks]))), name, table, log)
    return figure


# The commands.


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


def choose_plane(faces: dict[str, list[Any]], named: Iterable[str]) -> list[str]:
    """The last two axes that are not named, with those of one cell left out first."""
    for axis in named:
        check_known("axis", axis, faces)
    free = [axis for axis in faces if axis not in named]
    if len(free) < 2:
        raise BadInputError(
            f"has only the axes {', '.join(reversed(faces))}, and a picture needs two to be left"
        )
    plane = sorted(free, key=lambda axis: len(faces[axis][0]) > 2)[-2:]
    return [axis for axis in free if axis in plane]


def choose_level(cells: Cells, plane: Iterable[list[Any]], given: int | None) -> int:
    if given is not None:
        return given
    sizes = [max(map(len, faces)) - 1 for faces in zip(*plane, strict=True)]
    return max((level for level in cells.levels if sizes[level] <= MOST_PIXELS), default=cells.levels[0])


def cut(cells: Cells, axis: str, faces: list[Any], place: float) -> tuple[str, str]:
    """An option that spares the reading of most cells, and a condition for those that hold the place."""
    if not faces[0][0] <= place <= faces[0][-1]:
        raise BadInputError(f"has {axis} from {faces[0][0]:g} to {faces[0][-1]:g}, so not {place:g}")
    layers = []
    for level in cells.levels:
        index = np.searchsorted(faces[level][1:-1], place, side="right")
        layers.append((level, float(faces[level][index]), float(faces[level][index + 1])))
    option = f"--region={cells.axes.index(axis)}={layers[0][1]!r}:{layers[0][2]!r}"
    tests = [f"level == {n} and {axis} >= {lower!r} and {axis} < {upper!r}" for n, lower, upper in layers]
    return option, f"({' or '.join(tests)})" if len(layers) > 1 else "1"


def slice_of(arguments: argparse.Namespace) -> Figure:
    places = {}
    for at in arguments.at:
        axis, _, number = at.partition("=")
        if not number:
            raise BadInputError(f"--at expects AXIS=X, as in z=0.5, not {at}")
        places[axis] = float(number)
    cells = Cells(arguments, arguments.field)
    faces = cells.faces_by_axis()
    plane = choose_plane(faces, places)
    options, conditions, remarks = [], ["1"], []
    for axis in (axis for axis in faces if axis not in plane):
        middle = (faces[axis][0][0] + faces[axis][0][-1]) / 2
        place = places.get(axis, middle if cells.is_mesh else middle // 1)
        option, condition = cut(cells, axis, faces[axis], place)
        options.append(option)
        conditions.append(condition)
        if len(faces[axis][-1]) > 2:
            remarks.append(f"{axis} = {place:g}")
    level = choose_level(cells, [faces[axis] for axis in plane], arguments.level)
    # On the finest level a pixel has one cell. On a coarser one its cells count by their share of it.
    reduction = "max(plotted"
    if level < cells.levels[-1]:
        ratio = math.prod((len(faces[axis][1]) - 1) // (len(faces[axis][0]) - 1) for axis in plane)
        reduction = f"mean(plotted, weight = {ratio}^(-level)"
    image = cells.image(f"{reduction}, where = {' and '.join(conditions)}", plane, level, *options)
    return draw_plane(image, arguments.field, remarks, arguments.log)


def project(arguments: argparse.Namespace) -> Figure:
    cells = Cells(arguments, arguments.field)
    faces = cells.faces_by_axis()
    plane = choose_plane(faces, [arguments.along] if arguments.along else [])
    along = ", ".join(axis for axis in cells.axes if axis not in plane)
    if not along:
        raise BadInputError("has two axes, and so no third to project along; use slice")
    level = choose_level(cells, [faces[axis] for axis in plane], arguments.level)
    if arguments.weight:
        image = cells.image(f"mean(plotted, weight = {cells.expression(arguments.weight)}", plane, level)
        name = f"mean of {arguments.field} by {arguments.weight}"
    elif cells.is_mesh:
        image = cells.image("integral(plotted", plane, level)
        table = image.results["image"]
        table.values /= np.outer(*(np.diff(grouping.edges) for grouping in table.groupings))
        measure = f"d{along}" if set(cells.axes) == set("xyz") else f"dV / (d{plane[1]} d{plane[0]})"
        name = f"∫ {arguments.field} {measure}"
    else:
        image = cells.image("sum(plotted", plane, level)
        name = f"sum of {arguments.field}"
    return draw_plane(image, name, [f"along {along}"], arguments.log)


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "blockfold-plot",
        description=__doc__,
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    commands = parser.add_subparsers(required=True, dest="command")

    def add(name: str, draw: object, summary: str, reads_cells: bool = True) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=summary, description=summary)
        command.set_defaults(draw=draw)
        command.add_argument("file")
        command.add_argument(
            "-o", "--output", default=f"{name}.png", help="the PNG file (default: %(default)s)"
        )
        command.add_argument("--log", action="store_true", help="draw the values on a logarithmic scale")
        if reads_cells:
            reading = command.add_argument_group("options of the blockfold command")
            reading.add_argument("--geometry")
            reading.add_argument("--plain", action="store_true")
            reading.add_argument("--trust-volumes", action="store_true")
        return command

    def add_plane(name: str, draw: object, summary: str) -> argparse.ArgumentParser:
        command = add(name, draw, summary)
        command.add_argument("field", help="a field or an expression")
        command.add_argument(
            "--level", type=int, help=f"of the pixels (default: the finest, up to {MOST_PIXELS} a side)"
        )
        return command

    command = add("history", history, "Columns of a CSV file against the time", reads_cells=False)
    command.add_argument("columns", nargs="*")
    command = add("results", results, "A run's tables, or the output of blockfold eval", reads_cells=False)
    command.add_argument(
        "words", nargs="*", metavar="FILE_OR_NAME", help="more files, and the results to draw"
    )
    command = add("eval", evaluate, "The results of a text of diagnostics on files")
    command.add_argument("more", nargs="*", metavar="file")
    command.add_argument("-e", dest="lines", action="append", default=[], metavar="LINE")
    command.add_argument("-f", dest="text_files", action="append", default=[], metavar="TEXT_FILE")
    command.add_argument("--only", action="append", default=[], metavar="NAME", help="a result to draw")
    command.add_argument("--region", action="append", default=[], metavar="AXIS=LOWER:UPPER")
    command = add("profile", profile, "The mean and the range of fields along a coordinate or a radius")
    command.add_argument("fields", nargs="+", help="fields or expressions")
    command.add_argument("--along", default="x", help="an axis, or radius (default: x)")
    command.add_argument("--centre", metavar="X,Y,Z", help="where the radius is 0")
    command.add_argument("--bins", type=int)
    command.add_argument("--weight", help="of the mean (default: volume)")
    command = add_plane("slice", slice_of, "A field in one plane")
    command.add_argument(
        "--at", action="append", default=[], metavar="AXIS=X", help="the plane (default: the middle of z)"
    )
    command = add_plane("project", project, "The integral of a field along an axis")
    command.add_argument("--along", metavar="AXIS", help="(default: z)")
    command.add_argument("--weight", help="draw the mean with this weight, such as 'density * volume'")
    return parser.parse_args()


def main() -> None:
    arguments = parse()
    try:
        if Path(arguments.output).suffix.lower() != ".png":
            sys.exit(f"blockfold-plot: {arguments.output}: the output needs a name that ends in .png")
        arguments.draw(arguments).savefig(arguments.output, dpi=100)
    except CommandError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"blockfold-plot: {error.filename or arguments.file}: {error.strerror or error}")
    except (BadInputError, ValueError, KeyError, csv.Error) as error:
        sys.exit(f"blockfold-plot: {arguments.file}: {error}")


if __name__ == "__main__":
    main()
