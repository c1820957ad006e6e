"""`profile` and `histogram`."""

import math

import numpy as np
import pytest
from command import output, plain, refused, rows, strict_json
from layouts import CARTESIAN, SPHERICAL, Mesh, athena


def column(table, key):
    return [float(row[key]) for row in table]


def middles(mesh):
    return np.swapaxes([mesh.middles(block) for block in mesh.blocks()], 0, 1)


def expect_profile(table, keys, values, volumes):
    assert sum(column(table, "count")) == values.size
    for row in table:
        chosen = (keys >= float(row["lower"])) & (keys < float(row["upper"]))
        assert (int(row["count"]), float(row["max"])) == (chosen.sum(), values[chosen].max())
        right = [
            values[chosen].mean(),
            volumes[chosen].sum(),
            np.average(values[chosen], weights=volumes[chosen]),
        ]
        assert [float(row[key]) for key in ("mean", "volume", "volume_mean")] == pytest.approx(right, 1e-13)


def test_profile_along_a_coordinate_has_a_bin_for_each_coarse_cell():
    mesh = Mesh()
    athena("a", mesh, coordinates="spherical_polar")
    table = rows("profile a dens --along r")
    assert column(table, "lower") == list(np.arange(0.5, 2.5, 0.25))
    expect_profile(table, middles(mesh)[0], mesh.values(), mesh.volumes(SPHERICAL))
    assert rows("profile a dens --along radius") == table
    refused("profile a dens --along radius --centre 1", "the centre must be the origin")
    refused("profile a dens --along x", "dens has no axis x, only phi, theta, r")


@pytest.mark.parametrize("mesh", [Mesh(), Mesh((8, 6, 1), (4, 2, 1))])
def test_profile_along_a_radius(mesh):
    athena("a", mesh)
    x, y, z = middles(mesh)
    radii = np.sqrt((x - 1) ** 2 + (y - 0.5) ** 2 + (z**2 if mesh.root[2] > 1 else 0))
    expect_profile(
        rows("profile a dens --along radius --centre 1,0.5 --bins 3"),
        radii,
        mesh.values(),
        mesh.volumes(CARTESIAN),
    )


def test_profile_of_a_plain_array_is_drawn():
    plain("a.h5", {"u": [[1, 3], [4, 4], [np.nan, 6]]})
    assert output("profile a.h5 --along 0 --skip-nan") == (
        "u\n"
        "lower  upper  count  mean  plot\n"
        "    0      1      2     2  |*\n"
        "    1      2      2     4  |                *\n"
        "    2      3      1     6  |                               *\n"
    )


def test_a_logarithmic_profile_reaches_the_finest_cells():
    athena("a", Mesh())
    line = "profile a dens --along radius --log --centre"
    assert sum(column(rows(f"{line} 0.5,0.25,0"), "count")) == Mesh().values().size
    table = rows(f"{line} 0.56,0.29,0.04")
    assert (column(table, "lower")[0], column(table, "count")[0]) == (0, 1)
    assert sum(column(table, "count")) == Mesh().values().size


def test_a_profile_keeps_every_digit_of_integers():
    plain("a.h5", {"u": [[2**62 + 1, 2**62 + 2]]})
    assert [int(rows("profile a.h5 --along 0")[0][key]) for key in ("min", "max")] == [2**62 + 1, 2**62 + 2]
    plain("a.h5", {"u": [[2**62 + 1, -(2**62)]]})
    assert column(rows("profile a.h5 --along 0"), "mean") == [0.5]


def test_histogram_counts_and_weighs():
    mesh = Mesh()
    athena("a", mesh)
    table = rows("histogram a dens --bins 7")
    assert column(table, "count") == list(np.histogram(mesh.values(), 7)[0])
    assert column(table, "volume") == pytest.approx(
        np.histogram(mesh.values(), 7, weights=mesh.volumes(CARTESIAN))[0]
    )


def test_histogram_loses_no_cell():
    plain(
        "a.h5",
        {
            "u": [-1, 0, 1, 10, 10, 100, np.inf, np.nan],
            "same": [2.0, 2.0],
            "none": np.zeros(0),
            "vast": [-1e308, 1e308],
        },
    )
    table = rows("histogram a.h5 u --log --bins 2")
    assert column(table, "count") == [2, 1, 3, 1, 1]
    assert column(table, "lower")[:4] == [-math.inf, 1, 10, 100]
    assert column(rows("histogram a.h5 u --range 0: --bins 2"), "upper")[:3] == [0, 50, 100]
    assert [sum(column(rows(f"histogram a.h5 {name}"), "count")) for name in ("same", "none", "vast")] == [
        2,
        0,
        2,
    ]
    assert output("histogram a.h5 same --bins 1").endswith(" 2  |" + "#" * 32 + "\n")
    plain("b.h5", {"u": [5e-324, 1e-323]})
    assert sum(column(rows("histogram b.h5"), "count")) == 2
    refused("histogram a.h5 u --log --range 0:1", "--log needs a --range above 0")
    refused("histogram a.h5 u --bins 0", "--bins")


def test_a_profile_loses_no_cell():
    plain("a.h5", {"u": [1.0, 2, 3, 4, 5, 9]})
    line = "profile a.h5 --along 0 --range 1:3.5 --bins 2"
    table = rows(line)
    assert (column(table, "lower"), column(table, "upper")[-1]) == ([-math.inf, 1, 2.25, 3.5], math.inf)
    assert (column(table, "count"), column(table, "mean")) == ([1, 2, 1, 2], [1, 2.5, 4, 7])
    bins = strict_json(output(f"{line} --json"))["fields"]["u"]
    assert (bins[0]["lower"], bins[-1]["upper"], bins[-1]["max"]) == ("-Infinity", "Infinity", 9)
    assert output(line).splitlines()[-1].split() == ["3.5", "inf", "2", "7", "|"]
    assert column(rows("profile a.h5 --along 0 --range :3.5 --bins 1"), "count") == [4, 2]
