"""The apps' logs of fingerprints, and what the command makes of them."""

import csv
import json
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from fingerprint_format import cells_of, fingerprint
from runs import MOST_RANKS, PROGRAMS, SMALL, field, refused, run, snapshots

EACH_STEP = "output.fingerprint_every=1"


def command(*words):
    result = subprocess.run([PROGRAMS / "blockfold", *words, "--json"], capture_output=True, timeout=120)
    return result.returncode, json.loads(result.stdout)


def log(folder):
    with open(f"{folder}/fingerprints.csv") as file:
        return {int(row.pop("step")): row for row in csv.DictReader(file)}


def flip_lowest_bit(path, name, cell):
    with h5py.File(path, "r+") as file:
        begins, ends = file["mesh/begin"][:], file["mesh/end"][:]
        (block,) = np.flatnonzero(((begins <= cell) & (cell < ends)).all(axis=1))
        stored = file["fields"][name]
        place = (block, *(cell - begins[block] + stored.attrs["ghosts"]))
        stored[place] = (stored[place].view(np.uint64) ^ np.uint64(1)).view(np.float64)


def test_a_flipped_bit_on_four_ranks_is_traced_to_its_cell():
    deck = "kelvin_helmholtz"
    settings = f"mesh.cells=16,12,1 {EACH_STEP} time.steps=12"
    run(deck, "one", settings)
    run(deck, "four", f"{settings} mesh.block=5,4,1 time.steps=7", ranks=MOST_RANKS)
    assert command("locate", "four", "one") == (0, [])

    # This momentum is too small for its last bit to change the pressure, which a restart checks.
    flip_lowest_bit("four/snapshot_00000007.h5", "momentum_y", np.array([0, 9, 13]))
    run(deck, "four", f"{settings} mesh.block=5,4,1", "--restart four", ranks=MOST_RANKS)
    assert command("locate", "four/fingerprints.csv", "one/fingerprints.csv") == (
        1,
        [
            {
                "step": 7,
                "field": "momentum_y",
                "cells": "one",
                "level": 0,
                "index": [0, 9, 13],
                "last_agreed": 6,
            }
        ],
    )


@pytest.mark.parametrize("deck", ["heat3d", "sedov"])
def test_the_log_the_command_and_the_format_agree(deck):
    run(deck, "a", f"{SMALL[deck]} output.fingerprint_every=8 mesh.block=5,4,3", threads=2)
    assert list(log("a")) == [0, 8, 16, 20]
    (last,) = snapshots("a")
    fields = command("stats", last, "--fingerprint")[1]["fields"]
    assert log("a")[20] == {name: row["fingerprint"] for name, row in fields.items()}
    assert log("a")[20] == {name: fingerprint(cells_of(field(last, name))) for name in fields}


def test_a_restart_ends_in_the_log_of_an_unbroken_run():
    settings = f"{SMALL['heat3d']} output.fingerprint_every=3"
    run("heat3d", "whole", settings)
    run("heat3d", "a", f"{settings} time.steps=10")
    run("heat3d", "b", settings, "--restart a")
    run("heat3d", "a", settings, "--restart a")
    assert log("a") == log("b") == log("whole")


def test_a_log_never_outlives_its_run():
    settings = f"{SMALL['heat3d']} output.snapshot_every=10"
    run("heat3d", "a", f"{settings} {EACH_STEP}")
    run("heat3d", "a", settings, "--restart a/snapshot_00000010.h5 --overwrite")
    assert list(log("a")) == list(range(10))
    for path in Path("a").iterdir():
        if path.name != "fingerprints.csv":
            path.unlink()
    refused("fingerprints.csv is from another run", "heat3d", "a", settings)
    run("heat3d", "a", settings, "--overwrite")
    assert not Path("a/fingerprints.csv").exists()
