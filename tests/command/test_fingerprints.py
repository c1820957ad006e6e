"""`stats --fingerprint` against the documented format, and `locate` on logs that are made from that."""

import os
import shlex
from pathlib import Path

import numpy as np
import pytest
from command import output, plain, refused, rows, run, stats, strict_json
from fingerprint_format import cells_of, fingerprint
from layouts import Mesh, athena

MPIRUN = shlex.split(os.environ.get("MPIRUN", ""))
RANDOM = np.random.default_rng(17)


def fingerprints(line):
    return {name: row.get("fingerprint") for name, row in stats(f"{line} --keys fingerprint").items()}


def test_each_type_and_rank_gives_the_documented_hash():
    fields = {
        "doubles": RANDOM.normal(size=(3, 5, 37)),
        "floats": RANDOM.normal(size=(9, 4)).astype(">f4"),
        "special": np.array([0.0, -0.0, np.nan, -np.nan, np.inf, 5e-324]),
        "bytes": RANDOM.integers(-128, 128, (2, 1, 2, 1, 2, 1, 2, 3), np.int8),
        "unsigned": np.array([2**64 - 1, 2**53 + 1], np.uint64),
    }
    plain("a.h5", fields | {"nine_axes": np.ones((1,) * 9)})
    expected = {name: fingerprint(cells_of(values)) for name, values in fields.items()}
    assert fingerprints("a.h5") == expected | {"nine_axes": None}


def test_chunks_threads_and_ranks_change_nothing():
    values = RANDOM.normal(size=(30, 40, 60))
    plain("a.h5", {"u": values}, chunks=(7, 33, 16), compression="gzip")
    expected = f"\nu,{fingerprint(cells_of(values))}\n"
    for options in [{"threads": 1}, {"threads": 3}, {"launcher": [*MPIRUN, "3"] if MPIRUN else []}]:
        assert output("stats a.h5 --keys fingerprint --csv", **options).endswith(expected)


def test_a_mesh_counts_levels_and_global_indices_but_no_ghosts():
    mesh = Mesh()
    athena("a.athdf", mesh, ghosts=2)
    cells = []
    for block, values in zip(mesh.blocks(), mesh.values(2)[:, 2:-2, 2:-2, 2:-2], strict=True):
        cells += cells_of(values, np.multiply(block.location, mesh.size)[::-1], block.level)
    assert fingerprints("a.athdf dens") == {"dens": fingerprint(cells)}
    assert fingerprints("a.athdf dens --where 'dens>6'") == {
        "dens": fingerprint([cell for cell in cells if cell[2] > 6])
    }


def test_it_must_be_asked_for():
    plain("a.h5", {"u": [1.5, 2.5]})
    for keys in ["", "--keys all", "--keys sum"]:
        without = stats(f"a.h5 {keys}")["u"]
        assert "fingerprint" not in without
        assert stats(f"a.h5 {keys} --fingerprint")["u"] == without | {
            "fingerprint": fingerprint(cells_of([1.5, 2.5]))
        }


def write_log(path, steps, changes=(), names="u,v"):
    """From step 4 on, `changes` has the field and the index of each cell that is different."""
    lines = [f"step,{names}"]
    for step in steps:
        fields = np.arange(24.0).reshape(2, 3, 4) + step
        for field, index in changes if step >= 4 else []:
            fields[field][index] *= -1
        lines.append(",".join([str(step), *(fingerprint(cells_of(one, (-5, 100), 2)) for one in fields)]))
    Path(path).write_text("\n".join(lines) + "\n")


def test_locate_takes_the_first_shared_step_that_differs():
    write_log("a.csv", range(0, 20, 2), [(0, (1, 1)), (0, (1, 2)), (1, (2, 3))])
    write_log("b.csv", range(0, 20, 3))
    result = run("locate a.csv b.csv --json")
    assert result.returncode == 1
    assert strict_json(result.stdout) == [
        {"step": 6, "field": "u", "cells": "several", "level": None, "index": None, "last_agreed": 0},
        {"step": 6, "field": "v", "cells": "one", "level": 2, "index": [-3, 103], "last_agreed": 0},
    ]


def test_locate_passes_over_a_row_that_was_cut_short():
    write_log("a.csv", range(5), [(0, (0, 0))])
    write_log("b.csv", range(9))
    Path("a.csv").write_text(Path("a.csv").read_text()[:-20])
    assert rows("locate a.csv b.csv") == []
    assert "4 in all, up to step 3" in run("locate a.csv b.csv").stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "a.csv: No such file"),
        ("", "a.csv: is not a log of fingerprints"),
        ("step,u,w\n", "a.csv: has other fields than b.csv"),
        ("step,u,v\n", "a.csv: has no step in common with b.csv"),
        ("step,u,v\n0,1.5,2.5\n", "a.csv:2: u is not a fingerprint"),
        ("step,u,v\n0\n", "a.csv:2: the row does not have the header's columns"),
        ("step,u,v\nx,,\n", "a.csv:2: the steps must be whole numbers"),
        ("step,u,v\n0,{0},{0}\n".format(fingerprint(cells_of([1]))), "u has another number of axes in b.csv"),
    ],
)
def test_locate_refuses_a_bad_log(text, cause):
    write_log("b.csv", range(3))
    if text is not None:
        Path("a.csv").write_text(text)
    refused("locate a.csv b.csv", cause)
