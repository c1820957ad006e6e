"""Runs the PDE apps as a user would, and reads what they leave."""

import csv
import os
import shlex
import subprocess
from pathlib import Path

import h5py
import numpy as np

PROGRAMS = Path(os.environ["PROGRAMS"])
INPUTS = Path(__file__).parent.parent.parent / "inputs"
MPIRUN = shlex.split(os.environ.get("MPIRUN", ""))
MOST_RANKS = 4 if MPIRUN else 1
APPS = {"heat3d": "heat", "poisson3d": "poisson"}
SMALL = {
    "heat3d": "mesh.cells=12,10,8 time.steps=20 output.every=3",
    "sedov": "mesh.cells=12,10,8 problem.radius=0.15 time.steps=20 output.every=3",
    "kelvin_helmholtz": "mesh.cells=12,10,1 time.steps=20 output.every=3",
}


def words(deck, folder, settings="", options="", ranks=1):
    """`deck` is a sample's name or a file, and `settings` has KEY=VALUE for each override."""
    path = deck if deck.endswith(".toml") else INPUTS / f"{deck}.toml"
    overrides = [f"--set={item}" for item in [f"output.directory={folder}", *settings.split()]]
    launcher = [*MPIRUN, str(ranks)] if ranks > 1 else []
    return [*launcher, PROGRAMS / f"blockfold-{APPS.get(deck, 'euler')}", path, *overrides, *options.split()]


def attempt(*arguments, threads=1, **more):
    environment = os.environ | {"OMP_NUM_THREADS": str(threads)}
    return subprocess.run(
        words(*arguments, **more), env=environment, capture_output=True, text=True, timeout=600
    )


def run(deck, folder, *arguments, **more):
    """Returns the bytes of the history."""
    result = attempt(deck, folder, *arguments, **more)
    assert (result.returncode, result.stderr) == (0, "")
    return Path(folder, "history.csv").read_bytes()


def refused(cause, *arguments, **more):
    result = attempt(*arguments, **more)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1), result.stderr
    assert cause in result.stderr


def history(folder):
    with open(f"{folder}/history.csv") as file:
        header, *rows = csv.reader(file)
    return dict(zip(header, np.array(rows, float).T, strict=True))


def snapshots(folder):
    return sorted(Path(folder).glob("*.h5"))


def field(path, name):
    """The whole grid, as (z, y, x)."""
    with h5py.File(path) as file:
        mesh, stored = file["mesh"], file["fields"][name]
        whole = np.full(mesh.attrs["cells"], np.nan)
        for block, begin, end in zip(stored, mesh["begin"], mesh["end"], strict=True):
            ghosts = stored.attrs["ghosts"]
            whole[tuple(map(slice, begin, end))] = block[tuple(map(slice, ghosts, ghosts + end - begin))]
        return whole
