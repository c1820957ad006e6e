"""Legacy VTK files, from Idefix, from Athena++, and as VTK itself writes them."""

import math
import os
import shlex
from pathlib import Path

import numpy as np
import pytest
from binary_layouts import (
    athena_vtk,
    cartesian_points,
    coordinates,
    dimensions,
    idefix,
    scalars,
    values_between,
    vtk,
)
from command import output, refused, run, stats, strict_json
from layouts import CARTESIAN, CYLINDRICAL, SPHERICAL, Mesh, athena, length

MPIRUN = shlex.split(os.environ.get("MPIRUN", ""))
BLOCK = "a.block{}.out1.00000.vtk"
RADII = np.geomspace(0.5, 4, 8)
POLAR = np.linspace(0, np.pi, 6)
TURN = np.linspace(0, 2 * np.pi, 7)
HEIGHTS = np.array([-1, 0, 0.25, 2])
FLAT = np.array([0.5])


def integral(lines, measures):
    factors = [np.diff(m(line)) if len(line) > 1 else [1] for line, m in zip(lines, measures, strict=True)]
    return np.einsum("kji,i,j,k", values_between(lines).astype("f8"), *factors)


@pytest.mark.parametrize("native", [True, False])
@pytest.mark.parametrize(
    ("geometry", "lines", "measures", "missing"),
    [
        ("cartesian", (RADII, POLAR, HEIGHTS), CARTESIAN, 1),
        ("cartesian", (RADII, FLAT, FLAT), CARTESIAN, 1),
        ("cylindrical", (RADII, HEIGHTS, FLAT), CYLINDRICAL, 2 * np.pi),
        ("polar", (RADII, TURN, HEIGHTS), CYLINDRICAL, 1),
        ("polar", (RADII - 0.5, TURN - np.pi, FLAT), CYLINDRICAL, 1),
        ("polar", (RADII, TURN[[0, -1]], HEIGHTS), CYLINDRICAL, 1),
        ("spherical", (RADII, POLAR, TURN), SPHERICAL, 1),
        ("spherical", (RADII, POLAR[-2:], TURN / 4), SPHERICAL, 1),
        ("spherical", (RADII, POLAR, FLAT), SPHERICAL, 2 * np.pi),
    ],
)
def test_idefix_in_each_geometry(geometry, lines, measures, missing, native):
    idefix("a", geometry, lines, native=native)
    result = stats("a")
    assert result["VX1"]["sum"] == -math.fsum(values_between(lines).flat)
    assert result["RHO"]["integral"] == pytest.approx(missing * integral(lines, measures), 2e-6)
    listed = strict_json(output("list a --json"))
    assert (listed["geometry"], listed["time"]) == (geometry, 0.25)
    ends = [line[[0, -1]] for line in lines if len(line) > 1]
    assert np.allclose(list(listed["domain"].values()), ends, atol=1e-6)


@pytest.mark.parametrize(
    ("geometry", "option"), [("polar", "cylindrical"), ("cylindrical", "cylindrical_rz")]
)
def test_a_geometry_that_is_not_named_must_be_given(geometry, option):
    lines = (RADII, TURN, TURN)
    idefix("a", geometry, lines, named=False)
    assert "integral" not in stats("a")["RHO"]
    assert "--geometry can say" in run("stats a").stderr
    assert stats(f"a --geometry {option}")["RHO"]["integral"] == pytest.approx(integral(lines, CYLINDRICAL))


def test_idefixs_slices_have_no_volumes():
    lines = (RADII, FLAT, HEIGHTS)
    idefix("a", "polar", lines, native=False)
    idefix("slice1.0000.vtk", "cartesian", (RADII, HEIGHTS, FLAT))
    assert "integral" not in stats("a")["RHO"].keys() | stats("slice1.0000.vtk")["RHO"].keys()
    assert stats("a phi")["phi"]["mean"] == pytest.approx(0.5)
    assert stats("a --trust-volumes")["RHO"]["integral"] == pytest.approx(integral(lines, CYLINDRICAL))


def test_a_structured_grid_has_volumes_only_if_every_point_fits():
    lines = (RADII, np.arange(9.0), HEIGHTS)
    points = cartesian_points("cartesian", lines)
    values = values_between(lines)

    def write():
        grid = ["DATASET STRUCTURED_GRID", dimensions(lines), f"POINTS {points.size // 3} float", points]
        vtk("a", "", *grid, f"CELL_DATA {values.size}", *scalars("u", values))

    write()
    assert stats("a")["u"]["integral"] == pytest.approx(integral(lines, CARTESIAN))
    refused("stats a --geometry spherical", "has no coordinates for --geometry")
    points[2, 5, 3, 1] += 0.01
    write()
    result = stats("a --trust-volumes")["u"]
    assert result["sum"] == math.fsum(values.flat)
    assert "integral" not in result


def test_an_azimuth_that_runs_backwards_gives_no_volumes():
    idefix("a", "polar", (RADII, TURN[::-1] / 4, FLAT), native=False)
    assert "its points contradict its GEOMETRY" in run("stats a").stderr
    idefix("a", "cartesian", (RADII, TURN[::-1], FLAT))
    assert "its coordinates decrease" in run("stats a").stderr


def test_every_kind_of_array():
    numbers = np.arange(54)
    vtk(
        "a",
        "vtk output",
        *["DATASET STRUCTURED_POINTS", "DIMENSIONS 4 3 1", "SPACING 0.5 2 1", "ORIGIN 1 0 0", "CELL_DATA 6"],
        *["scalars two%20words double 2", "LOOKUP_TABLE own", numbers[:12].astype(">f8")],
        *["LOOKUP_TABLE own 2", np.zeros(8, "u1"), "METADATA", "INFORMATION 0", ""],
        *["VECTORS v short", (-numbers[:18]).astype(">i2"), "TENSORS t float", numbers],
        *["FIELD FieldData 1", "id 1 6 vtktypeint64", (numbers[:6] + 2**60).astype(">i8")],
        *["POINT_DATA 12", "COLOR_SCALARS grey 1", numbers[:12].astype("u1")],
    )
    result = stats("a")
    assert {name: field["sum"] for name, field in result.items()} == {
        **{f"two words_{n}": numbers[n:12:2].sum() for n in range(2)},
        **{f"v_{name}": -numbers[n:18:3].sum() for n, name in enumerate("xyz")},
        **{f"t_{n}": numbers[n::9].sum() for n in range(9)},
        "id": 6 * 2**60 + 15,
        "grey": 66,
    }
    assert stats("a v_y --region x=1.5:2")["v_y"]["integral"] == -4 - 13
    assert "integral" not in result["grey"]


def test_vectors_that_are_longer_than_one_read():
    values = np.arange(3 * 70000).reshape(-1, 3)
    vtk(
        "a",
        "",
        "DATASET STRUCTURED_POINTS",
        "DIMENSIONS 351 201 1",
        "CELL_DATA 70000",
        "VECTORS v double",
        values.astype(">f8"),
    )
    assert [field["sum"] for field in stats("a").values()] == list(values.sum(0))


@pytest.mark.parametrize("mesh", [Mesh((16, 12, 8), (4, 4, 4)), Mesh((8, 6, 1), (4, 2, 1))])
def test_any_block_of_athena_gives_the_whole(mesh):
    athena_vtk(mesh)
    athena_vtk(mesh, ghosts=2, name="b.block{}.out1.00000.vtk")
    values = mesh.values().astype("f4").astype("f8")
    result = stats(BLOCK.format(3))
    assert [field["sum"] for field in result.values()] == [n * math.fsum(values.flat) for n in (1, 2, -1, 4)]
    assert list(result) == ["dens", "mom1", "mom2", "mom3"]
    assert "integral" not in result["dens"]

    right = stats(BLOCK.format(0) + " --geometry spherical")
    measures = SPHERICAL if mesh.root[2] > 1 else (*SPHERICAL[:2], lambda z: z / 0.75 * 2 * np.pi)
    assert right["dens"]["integral"] == pytest.approx(np.sum(values * mesh.volumes(measures)), 1e-12)
    launcher = [*MPIRUN, "3"] if MPIRUN else []
    text = output("stats b.block1.out1.00000.vtk --geometry spherical --json", launcher=launcher, threads=1)
    assert strict_json(text)["fields"] == right


def test_athenas_blocks_are_placed_as_in_its_hdf5():
    athena_vtk(Mesh())
    athena("b", Mesh())
    assert run(f"diff {BLOCK.format(0)} b dens --rtol 1e-7 --geometry cartesian").returncode == 0
    line = (
        "eval {} --geometry cartesian -e 'v = sum(level, where = dens > 0, by = [cells(y), cells(x)])' --csv"
    )
    assert output(line.format(BLOCK.format(0))) == output(line.format("b"))


def test_stretched_blocks_find_their_levels():
    mesh = Mesh((48, 4, 4), (16, 2, 2))
    athena_vtk(mesh, ghosts=1, stretch=lambda x: np.exp(2 * x))
    listed = strict_json(output(f"list {BLOCK.format(0)} --json"))
    assert listed["blocks_by_level"] == {"0": 11, "1": 8}
    volume = mesh.volumes((lambda x: np.exp(2 * x), length, length)).sum()
    assert stats(BLOCK.format(0) + " --geometry cartesian")["dens"]["volume"] == pytest.approx(volume)


@pytest.mark.parametrize("cut", [(0, 0.9), (2, 0.3)])
def test_a_slice_of_athenas_blocks(cut):
    athena_vtk(Mesh(), cut=cut)
    files = sorted(Path().iterdir())
    result = stats(f"{files[0]} --geometry cartesian")["dens"]
    assert result["count"] == len(files) * 16 // Mesh().size[cut[0]]
    assert "integral" not in result


@pytest.mark.parametrize(("number", "cause"), [(0, "lacks the file of block 0"), (18, "block 18 is missing")])
def test_a_missing_block_is_noticed(number, cause):
    athena_vtk(Mesh())
    os.rename(BLOCK.format(number), "alone")
    refused(f"stats {BLOCK.format(1)}", cause)
    assert stats("alone")["dens"]["count"] == 16


def test_a_block_of_another_time_is_noticed():
    athena_vtk(Mesh())
    path = Path(BLOCK.format(5))
    path.write_bytes(path.read_bytes().replace(b"cycle=7", b"cycle=8"))
    refused(f"stats {BLOCK.format(1)}", f"{path}: has another title")
    path.write_bytes(path.read_bytes().replace(b"Athena++", b"Athena--"))
    refused(f"stats {path}", "has another title")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"BINARY", b"ASCII", "is in ASCII"),
        (b"RECTILINEAR_GRID", b"UNSTRUCTURED_GRID", 'of the kind "UNSTRUCTURED_GRID"'),
        (b"DIMENSIONS 8", b"DIMENSIONS 9", "but its DIMENSIONS make that 9"),
        (b"DIMENSIONS 8", b"DIMENSIONS 99999999999", "must be a whole number from 1 to"),
        (b"CELL_DATA 21", b"CELL_DATA 20", "but its DIMENSIONS make that 21"),
        (b"u float", b"u double", 'without all of the values of "u"'),
        (b"u float", b"u bit", 'of the type "bit"'),
        (b"SCALARS u", b"SCALARS vtkGhostType", "marks ghosts"),
        (b"SCALARS u", b"\x1b[2J", r'has "\x1b[2J" before byte'),
        (b"title", b"t" * 70000, "the limit is 64 KiB"),
    ],
    ids=range(10),
)
def test_what_is_not_read_is_named(old, new, cause):
    lines = (RADII, HEIGHTS, FLAT)
    grid = ["DATASET RECTILINEAR_GRID", dimensions(lines), *coordinates(lines)]
    vtk("a", "title", *grid, "CELL_DATA 21", *scalars("u", np.ones(21)))
    Path("a").write_bytes(Path("a").read_bytes().replace(old, new))
    refused("stats a", cause)


def test_an_absurd_grid_is_refused_before_it_is_allocated():
    side = 2**20
    grid = ["DATASET STRUCTURED_POINTS", dimensions([range(side + 1)] * 3)]
    vtk("a", "", *grid, f"CELL_DATA {side**3}", *scalars("u", np.ones(9)))
    refused("stats a", "a: is cut short")


def test_lines_that_end_as_on_windows():
    values = np.arange(10, 16, dtype=">i4")
    lines = ["DATASET STRUCTURED_POINTS", "DIMENSIONS 4 3 1", "SPACING 2 4 1", "CELL_DATA 6"]
    lines += ["SCALARS u int", "LOOKUP_TABLE default"]
    header = "\r\n".join(["# vtk DataFile Version 3.0", "", "BINARY", *lines, ""])
    Path("a").write_bytes(header.encode() + values.tobytes() + b"\r\n")
    assert stats("a")["u"]["integral"] == 8 * values.sum()
