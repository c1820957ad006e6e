"""Chombo's HDF5, which PLUTO and AMReX also write. test_patches.py has what it shares with plotfiles."""

import dataclasses
import math
import os
from pathlib import Path

import h5py
import numpy as np
import pytest
from command import output, refused, run_capped, strict_json
from patch_layouts import BOXES, NAMES, Patches, amrex_hdf5, chombo, pluto, records
from test_patches import FLAT, check, results


def test_chombo_alone_has_cubes_that_begin_at_its_origin():
    mesh = Patches(first=(2, -2, 0), lower=(0.5, -0.5, 0), upper=(2.5, 1, 1))
    chombo("a", mesh)
    check("a", mesh)
    assert strict_json(output("list a --json"))["domain"] == {"x": [0.5, 2.5], "y": [-0.5, 1], "z": [0, 1]}
    vector = np.dtype([(letter, "f8") for letter in "xyz"])
    with h5py.File("a", "r+") as file:
        file.attrs["prob_lo"] = np.array((1, 2, 3), vector)
        for level in mesh.levels:
            file[f"level_{level}"].attrs["vec_dx"] = np.array(tuple(mesh.widths(level) * (1, 2, 4)), vector)
        file["level_0/particles:mass"] = [1.0]
    listed = strict_json(output("list a --json"))
    assert listed["domain"] == {"x": [1.5, 3.5], "y": [1, 4], "z": [3, 7]}
    assert list(listed["fields"]) == [*NAMES, "level_0/particles:mass"]


def test_a_level_that_is_wholly_covered_or_empty():
    mesh = Patches(root_boxes=[BOXES[0], BOXES[0], BOXES[2]])
    pluto("a", mesh)
    with h5py.File("a", "r+") as file:
        file.attrs["num_levels"] = 4
        group = file.create_group("level_3")
        group.attrs.update(file["level_2"].attrs)
        group["boxes"] = records(["lo_", "hi_"], [], 3)
    check("a", mesh)
    found = results("a", "m = integral(rho, by = cells(x))")["m"]["values"]
    assert found == pytest.approx(mesh.masses(FLAT).sum((0, 1)).reshape(8, -1).sum(1), 1e-13)


@pytest.mark.parametrize("way", ["link", "raw", "virtual"])
def test_a_path_cannot_lead_out_of_a_chombo_file(way):
    name = "level_1/data:datatype=0"
    pluto("outside", Patches())
    Path("run").mkdir()
    pluto("run/a", Patches())
    with h5py.File("run/a", "r+") as file:
        values = file.pop(name)[:]
        values.tofile("raw")
        if way == "link":
            file[name] = h5py.ExternalLink("../outside", name)
        elif way == "raw":
            file.create_dataset(name, values.shape, "f8", external=os.path.abspath("raw"))
        else:
            layout = h5py.VirtualLayout(values.shape, "f8")
            layout[:] = h5py.VirtualSource("../outside", name, values.shape)
            file.create_virtual_dataset(name, layout)
    refused("stats run/a", f"run/a: keeps {name} in another file")


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        (
            "level_1/data:offsets=0",
            lambda old: old + (0, 2, 0),
            "for the box (2,0,0) (7,11,7), which needs 1152",
        ),
        ("level_1/data:datatype=0", lambda old: old[:-1], "the file's other metadata make it 1280"),
        ("level_1/data:datatype=0", lambda old: old.astype("f4"), "has another type than level_0/"),
        ("level_1/boxcenter", lambda _: records([""], [(0, 1, 0)], 3), "values on nodes or faces"),
        ("@data_centering", 7, "values on nodes or faces"),
        ("@num_levels", 2, "beyond its num_levels"),
        ("@num_levels", 4, "has no group level_3"),
        ("@num_components", 2**40, "must be from 1 to 65536"),
        ("Chombo_global@SpaceDim", 2, "does not hold boxes of 2 dimensions"),
        ("level_1@Vec_dx", [0.125, 1, 0.09375], "12 cells of width 1 in x2 on level 1"),
        ("level_0@ref_ratio", 4, "contradicts its ratio of 4"),
    ],
)
def test_a_chombo_file_that_contradicts_itself(name, change, cause):
    amrex_hdf5("a", Patches())
    with h5py.File("a", "r+") as file:
        owner, _, attribute = name.partition("@")
        if attribute:
            file[owner or "/"].attrs[attribute] = change
        else:
            file[name] = change(file.pop(name)[:])
    refused("stats a", cause, run_capped)


@pytest.mark.parametrize(("written", "cause"), [(False, "was never written"), (True, "cells long in all")])
def test_a_small_file_that_declares_a_long_box(written, cause):
    mesh = Patches(1, ())
    chombo("a", mesh)
    long = dataclasses.replace(mesh, root=(2**25, 1, 1)).domain(0)
    with h5py.File("a", "r+") as file:
        group = file["level_0"]
        del group["boxes"], group["data:datatype=0"], group["data:offsets=0"]
        group["boxes"] = records(["lo_", "hi_"], [long], 1)
        group.attrs["prob_domain"] = group["boxes"][0]
        group["data:offsets=0"] = [0, 2**26]
        values = group.create_dataset("data:datatype=0", (2**26,), "f8", chunks=(64,))
        if written:
            values[0] = math.pi
    refused("stats a", cause, run_capped)
