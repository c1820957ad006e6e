"""The blockfold command, which does all the reading of cells."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from .errors import BadInputError, CommandError
from .evaluations import Evaluation, read_results

# This file is in a package, in the archive that is the program.
PROGRAMS = Path(__file__).parents[2]


def quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


class Command:
    def __init__(self, arguments: argparse.Namespace, files: Sequence[str]) -> None:
        self.files = files
        self.options = [f"--geometry={arguments.geometry}"] if arguments.geometry else []
        self.options += ["--plain"] * arguments.plain + ["--trust-volumes"] * arguments.trust_volumes

    def run(self, *words: str, shows_notes: bool = True) -> bytes:
        program = shutil.which("blockfold", path=PROGRAMS) or "blockfold"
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
    """The coordinates and the levels of a field or an expression, which a text calls `self.name`."""

    def __init__(self, arguments: argparse.Namespace, word: str) -> None:
        self.command = Command(arguments, [arguments.file])
        self.listing = self.command.ask("list")
        self.is_mesh = "geometry" in self.listing
        self.name = self.unused("plotted")
        self.definition = ["-e", f"{self.name} = {self.expression(word)}"]
        # A reduction, such as mean(...), must see all the cells and not only those that are drawn.
        self.may_reduce = "(" in word and word not in self.listing["fields"]
        any_cell, coarsest, finest = map(self.unused, ("any_cell", "coarsest", "finest"))
        lines = ["-e", f"{any_cell} = argmin(0)"]
        # It has no refinement, but often a coordinate named level.
        self.is_netcdf = self.listing["format"] == "netCDF"
        if self.is_mesh and not self.is_netcdf:
            lines += ["-e", f"{coarsest} = min(level)", "-e", f"{finest} = max(level)"]
        try:
            found = self.command.ask("eval", *self.definition, *lines)["results"]
        except CommandError as error:
            # The user gave no -e.
            raise CommandError(str(error).replace("line 1 of -e number 1: ", "", 1)) from None
        if self.name in found:
            raise BadInputError(f"{word} is a result, and has no value for each cell; use eval")
        if not found[any_cell]["position"]:
            raise BadInputError(f"{word} has no cells along any axis")
        # In the order of the indices.
        self.axes: list[str] = list(found[any_cell]["position"])[::-1]
        self.levels = range(int(found.get(coarsest, 0)), int(found.get(finest, 0)) + 1)

    def unused(self, name: str) -> str:
        """A name for a definition, which no field has."""
        while name in self.listing["fields"]:
            name += "_"
        return name

    def expression(self, word: str) -> str:
        return quoted(word) if word in self.listing["fields"] else word

    def has_volumes(self) -> bool:
        """In netCDF that depends on the field."""
        if not self.is_netcdf:
            return self.is_mesh
        try:
            self.command.ask(
                "eval", *self.definition, "-e", f"{self.unused('total')} = sum(volume)", "--region=0=:-1e308"
            )
        except CommandError:
            return False
        return True

    def faces(self, axis: str) -> list[Any]:
        """For each level from 0 to the finest."""
        names = [self.unused(f"on_level_{n}") for n in range(self.levels.stop)]
        lines = [f"{name} = count(by = cells({quoted(axis)}, level = {n}))" for n, name in enumerate(names)]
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
        by = ", ".join(f"cells({quoted(axis)}, level = {level})" for axis in plane)
        name = self.unused("image")
        (found,) = self.command.evaluate(
            *self.definition, "-e", f"{name} = {reduction}, by = [{by}])", *options
        )
        found.results = {"image": found.results[name]}
        return found
