"""Each kind of netCDF file, against what netCDF4 reads from it."""

import math
import os
import shlex
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from climate import CLASSIC, EARTH, KINDS, TAS, axis, netcdf, noise, write
from command import output, refused, rows, run, stats

MPIRUN = shlex.split(os.environ.get("MPIRUN", ""))


@pytest.mark.parametrize("kind", KINDS)
def test_every_type_and_packing(kind):
    types = ["i1", "i2", "i4", "f4", "f8"]
    types += ["u1", "u2", "u4", "i8", "u8"] if kind in ("NETCDF3_64BIT_DATA", "NETCDF4") else []
    small = np.arange(-4, 11).reshape(3, 5)
    variables = {code: ("time x", np.abs(small).astype(code)) for code in types}
    variables |= {
        "packed": ("y x", small.astype("i2"), {"scale_factor": 0.25, "add_offset": 3.0, "_FillValue": 2}),
        "limited": (
            "y x",
            small.astype("f4"),
            {"valid_range": np.float32([0, 7]), "missing_value": np.float32(3)},
        ),
        "unsigned": ("y x", small.astype("i2"), {"_Unsigned": "true"}),
        "unwritten": ("y", np.float32([1, netcdf.default_fillvals["f4"], 2])),
        "scalar": ("", 2.5),
        "wide": ("time row column", noise(3, 300, 150)),
        "label": ("y", np.array(["a", "b", "c"], "S1")),
    }
    write("a", variables, kind)
    assert output("list a").startswith("format: netCDF\n")
    results = stats("a")
    assert set(results) == set(variables) - {"label"}
    with netcdf.Dataset("a") as file:
        for name, result in results.items():
            values = np.ma.compressed(file[name][...]).tolist()
            expected = [len(values), min(values), max(values), math.fsum(values)]
            assert [result[key] for key in ("count", "min", "max", "sum")] == expected, name
    assert stats("a wide --index row=7:290,column=140:")["wide"]["sum"] == math.fsum(
        variables["wide"][1][:, 7:290, 140:].flat
    )


def test_kinds_threads_and_ranks_change_no_bit():
    variables = {
        **axis("lat", np.linspace(90, -90, 181), units="degrees_north"),
        "u": ("time lat cell", noise(3, 180, 200), {"cell_measures": "area: area"}),
        "area": ("lat cell", noise(180, 200)),
    }
    write("a", variables)
    write("b", variables, "NETCDF4")
    line = "u --json --region lat=-80:70"
    expected = output(f"stats a {line}", threads=1)
    assert output(f"stats b {line}", threads=3) == expected
    assert output(f"stats a {line}", threads=2, launcher=[*MPIRUN, "3"] if MPIRUN else []) == expected


def test_diff_sees_cells_coordinates_and_attributes_in_any_kind():
    variables = EARTH | {"label": ("two", np.array(["a", "b"], "S1"))}
    write("a", variables, version=[1.0, 2])
    write("b", variables, "NETCDF4", version=[1.0, 2])
    assert run("diff a b").returncode == 0
    write("b", variables, version=[1.0, 3])
    assert "@version" in run("diff a b").stdout
    write("b", variables | axis("time", [400, 431, 459, 490], units="days since 2001-01-01"))
    assert run("diff a b tas").returncode == 0
    assert run("diff a b time").returncode == 1
    write("b", variables | axis("lon", np.linspace(0, 360, 13), units="degrees_east"))
    assert "their coordinates differ in lon" in run("diff a b tas").stderr
    write("a", EARTH | {"u": ("time z lat lon", noise(3, 2, 7, 12))})
    write("b", EARTH | {"u": ("time z lat lon", noise(3, 4, 7, 12))})
    assert "their shapes differ" in run("diff a b u").stderr


def test_a_group_takes_the_nearest_coordinates():
    own = {"sea/x": ("x", [5.0, 6]), "sea/u": ("lat x", noise(7, 2)), "air/deep/tas": EARTH["tas"]}
    write("a", EARTH | own | {"ice/x": ("x", [0.0, 1, 5]), "ice/u": ("x", [1.0, 2, 4])}, "NETCDF4")
    assert stats("a air/deep/tas")["air/deep/tas"] == stats("a tas")["tas"]
    assert stats("a sea/u --region x=5:6,lat=0:")["sea/u"]["sum"] == math.fsum(noise(7, 2)[:4, 0])
    assert stats("a ice/u --region x=5:6")["ice/u"]["sum"] == 4


def test_a_variable_may_have_fewer_records_than_the_file():
    write("a", EARTH | {"late": ("time lat lon", TAS[:2])}, "NETCDF4")
    assert stats("a late --region time=40:")["late"]["sum"] == math.fsum(TAS[1].flat)


@pytest.mark.parametrize("kind", ["NETCDF3_CLASSIC", "NETCDF4"])
def test_a_name_that_the_library_would_rewrite_is_only_a_name(kind):
    write("a", EARTH, kind)
    name = "[log] b\\c#mode=nczarr"
    shutil.copyfile("a", name)
    assert stats(f"'{name}'") == stats("a")


def test_the_time_of_a_single_step_is_the_files():
    write("a", EARTH | axis("time", [4, 6], axis="T") | {"tas": ("time lat lon", TAS[:1])})
    assert rows("stats a tas")[0]["time"] == "5"


def test_plain_and_geometry():
    write("a", EARTH, "NETCDF4")
    assert stats("a tas --plain --region 1=0:2")["tas"]["sum"] == math.fsum(TAS[:, :2].flat)
    refused("stats a --geometry spherical", "has coordinates of its own")
    write("b", {"u": ("x", [7.0])}, "NETCDF4")
    with h5py.File("a", "r+") as file:
        file["other"] = h5py.ExternalLink("b", "u")
    assert "is read as plain HDF5" in run("stats a tas").stderr


@pytest.mark.parametrize("kind", CLASSIC)
def test_a_file_may_be_little_more_than_its_header(kind):
    write("a", {"u": ("x", np.int8([1, 2, 3]))}, kind, history="long " * 1000)
    # The last byte only pads.
    Path("a").write_bytes(Path("a").read_bytes().rstrip(b"\0\x81"))
    assert stats("a")["u"]["sum"] == 6
