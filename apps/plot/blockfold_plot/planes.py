"""The commands slice and project."""

import argparse
import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from .command import Cells
from .drawing import draw_plane
from .errors import BadInputError, check_known

# A finer level than this would add nothing that the picture can show.
MOST_PIXELS = 1024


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


def cut(cells: Cells, axis: str, faces: list[Any], place: float) -> tuple[list[str], str]:
    """Any option that spares the reading of most cells, and a condition for those that hold the place."""
    if not faces[0][0] <= place <= faces[0][-1]:
        raise BadInputError(f"has {axis} from {faces[0][0]:g} to {faces[0][-1]:g}, so not {place:g}")
    layers = []
    for level in cells.levels:
        index = np.searchsorted(faces[level][1:-1], place, side="right")
        layers.append((level, float(faces[level][index]), float(faces[level][index + 1])))
    region = f"--region={cells.axes.index(axis)}={layers[0][1]!r}:{layers[0][2]!r}"
    options = [] if cells.may_reduce else [region]
    if options and len(layers) == 1:
        return options, "1"
    if axis in cells.listing["fields"]:
        raise BadInputError(f"has a field {axis}, which hides the coordinate that this slice needs")
    tests = [f"{axis} >= {lower!r} and {axis} < {upper!r}" for _, lower, upper in layers]
    if len(layers) > 1:
        tests = [f"level == {level} and {test}" for level, test in zip(cells.levels, tests, strict=True)]
    return options, f"({' or '.join(tests)})"


def slice_of(arguments: argparse.Namespace) -> Figure:
    places = {}
    for at in arguments.at:
        axis, _, number = at.partition("=")
        try:
            places[axis] = float(number)
        except ValueError:
            raise BadInputError(f"--at expects AXIS=X, as in z=0.5, not {at}") from None
    cells = Cells(arguments, arguments.field)
    faces = cells.faces_by_axis()
    plane = choose_plane(faces, places)
    options, conditions, remarks = [], ["1"], []
    for axis in (axis for axis in faces if axis not in plane):
        middle = (faces[axis][0][0] + faces[axis][0][-1]) / 2
        place = places.get(axis, middle if cells.is_mesh else middle // 1)
        sparing, condition = cut(cells, axis, faces[axis], place)
        options += sparing
        conditions.append(condition)
        if len(faces[axis][-1]) > 2:
            remarks.append(f"{axis} = {place:g}")
    level = choose_level(cells, [faces[axis] for axis in plane], arguments.level)
    # On the finest level a pixel has one cell. On a coarser one its cells count by their share of it.
    reduction = f"max({cells.name}"
    if level < cells.levels[-1]:
        counts = {n: math.prod(len(faces[axis][n]) - 1 for axis in plane) for n in cells.levels}
        shares = " + ".join(
            f"(level == {n}) / {count // counts[cells.levels[0]]}" for n, count in counts.items()
        )
        reduction = f"mean({cells.name}, weight = {shares}"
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
    # An integral on a curved mesh would show mostly how its volumes vary.
    has_volumes = cells.has_volumes()
    is_curved = has_volumes and (cells.is_netcdf or set(cells.axes) != set("xyz"))
    weight = arguments.weight or ("volume" if is_curved else None)
    if weight:
        image = cells.image(f"mean({cells.name}, weight = {cells.expression(weight)}", plane, level)
        name = f"mean of {arguments.field} by {weight}"
    elif has_volumes:
        image = cells.image(f"integral({cells.name}", plane, level)
        table = image.results["image"]
        table.values /= np.outer(*(np.diff(grouping.edges) for grouping in table.groupings))
        name = f"∫ {arguments.field} d{along}"
    else:
        image = cells.image(f"sum({cells.name}", plane, level)
        name = f"sum of {arguments.field}"
    return draw_plane(image, name, [f"along {along}"], arguments.log)
