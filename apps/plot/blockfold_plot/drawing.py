"""Makes figures of numbers and tables."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, StrMethodFormatter

from .errors import BadInputError, check_known
from .evaluations import Evaluation, Grouping, Result

MOST_IN_LEGEND = 8
# An image whose values differ by less than this share is drawn as uniform, and not as its roundings.
ROUNDING = 1e-12
LENGTHS = {"x", "y", "z", "r"}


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
    if greatest - least < ROUNDING * abs(greatest):
        least, greatest = least - 0.1 * abs(least), greatest + 0.1 * abs(greatest)
    log = log or (is_phase_plot and 0 < 100 * least < greatest)
    image = axes.pcolormesh(
        across.edges, up.edges, values, norm=(LogNorm if log else Normalize)(least, greatest)
    )
    axes.set(xlabel=literal(across.key), ylabel=literal(up.key), xscale=scale_of(across), yscale=scale_of(up))
    shape = np.ptp(up.edges) / np.ptp(across.edges)
    if up.kind == across.kind == "cells" and {up.key, across.key} <= LENGTHS and 1 / 8 <= shape <= 8:
        axes.set_aspect("equal")
    bar = axes.figure.colorbar(image, cax=axes.inset_axes((1.03, 0, 0.04, 1)), label=literal(name))
    if log and 8 * least < greatest < 100 * least:
        # Powers of ten alone might give one label.
        bar.locator, bar.formatter = LogLocator(subs=(1, 2, 5)), StrMethodFormatter("{x:g}")
        bar.minorticks_off()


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
        draw_result(figure.add_subplot(rows, columns, number), name, having, log and bool((values > 0).any()))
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
