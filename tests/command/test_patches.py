"""What AMReX's plotfiles and Chombo's HDF5 share: boxes that differ in size and cover each other."""

import os
import shlex

import h5py
import numpy as np
import pytest
from command import output, refused, run, stats, strict_json
from patch_layouts import BOXES, NAMES, Patches, amrex_hdf5, chombo, plotfile, pluto

MPIRUN = shlex.split(os.environ.get("MPIRUN", ""))
FLAT = 3 * [lambda x: x]
MIXED = ((4, 2, 1), (2, 3, 2))


def results(path, *lines, **options):
    text = " ".join(f"-e {shlex.quote(line)}" for line in lines)
    return strict_json(output(f"eval {path} {text} --json", **options))["results"]


def check(path, mesh, measures=FLAT):
    found = stats(path)
    assert tuple(found) == NAMES
    for component, name in enumerate(NAMES):
        values = mesh.values(component)
        right = {"count": values.size, "sum": values.sum(), "min": values.min(), "max": values.max()}
        assert {key: found[name][key] for key in right} == right
    assert found["rho"]["integral"] == pytest.approx(mesh.integral(measures), 1e-13)


@pytest.mark.parametrize("write", [plotfile, pluto, amrex_hdf5])
@pytest.mark.parametrize(
    "mesh",
    [
        Patches(),
        Patches(2, ((4, 4, 4), (2, 2, 2)), first=(-3, -6, 0)),
        Patches(1, first=(5, 0, 0)),
        Patches(ratios=MIXED, first=(-8, 2, -1)),
        Patches(ratios=()),
    ],
)
def test_covered_cells_do_not_count(write, mesh):
    write("a", mesh)
    check("a", mesh)
    listed = strict_json(output("list a --json"))
    assert (listed["time"], listed["step"], listed["levels"]) == (0.25, 7, len(mesh.levels))
    assert listed["domain"]["x"] == pytest.approx([mesh.lower[0], mesh.upper[0]], 1e-15)
    assert ("counted from the lower corner" in run("stats a").stderr) == any(mesh.first)


@pytest.mark.parametrize(
    ("write", "options"),
    [
        (plotfile, {"dtype": ">f8", "ghosts": 2}),
        (plotfile, {"dtype": "<f4", "ghosts": (1, 2, 0), "version": 2}),
        (plotfile, {"dtype": ">f4", "version": 3}),
        (pluto, {"dtype": ">f4", "ghosts": (1, 0, 2)}),
        (pluto, {"ghosts": 1, "chunks": (100,), "compression": "gzip", "shuffle": True}),
        (amrex_hdf5, {"split": True, "chunks": (64,), "fletcher32": True}),
        (amrex_hdf5, {"split": True, "dtype": "<f4"}),
    ],
)
def test_storage_changes_nothing(write, options):
    write("a", Patches(), **options)
    check("a", Patches())
    plotfile("b", Patches())
    assert run("diff a b").returncode == 0


@pytest.mark.parametrize("write", [plotfile, pluto])
@pytest.mark.parametrize("root", [(70, 44, 30), (70000, 2, 1)])
def test_boxes_of_many_pieces_with_ghosts(write, root):
    boxes = [[((0, 0, 0), root)], [((1, 0, 0), (root[0] - 9, root[1] // 2, root[2]))]]
    mesh = Patches(ratios=((2, 1, 1),), root=root, root_boxes=boxes)
    write("a", mesh, ghosts=1)
    check("a", mesh)


@pytest.mark.parametrize("write", [plotfile, pluto])
def test_a_root_level_with_a_hole_is_remarked_on(write):
    mesh = Patches(ratios=(), root_boxes=[BOXES[0][1:]])
    write("a", mesh)
    check("a", mesh)
    assert "fill only a part of its domain" in run("stats a").stderr
    write("b", Patches())
    assert run("stats b").stderr == ""


def disc(r):
    return np.pi * r**2


def ball(r):
    return 4 / 3 * np.pi * r**3


def cone(theta):
    return -np.cos(theta) / 2


def turn(phi):
    return phi / (2 * np.pi)


@pytest.mark.parametrize(
    ("write", "options", "measures"),
    [
        (plotfile, {"system": 1}, [disc, FLAT[0]]),
        (plotfile, {"system": 1}, [disc]),
        (plotfile, {"system": 2}, [ball]),
        (amrex_hdf5, {"system": 2}, [ball, cone]),
        (pluto, {"geometry": 2}, [disc, FLAT[0]]),
        (pluto, {"geometry": 3}, [disc, turn]),
        (pluto, {"geometry": 3, "logr": True}, [lambda x: disc(np.exp(x)), turn, FLAT[0]]),
        (pluto, {"geometry": 4}, [ball, cone, turn]),
        (pluto, {"geometry": 4, "logr": True}, [lambda x: ball(np.exp(x)), cone]),
    ],
)
def test_curvilinear_volumes(write, options, measures):
    mesh = Patches(len(measures), ((4, 4, 4), (2, 2, 2)))
    write("a", mesh, **options)
    check("a", mesh, measures)
    shells = results("a", "m = integral(rho, by = cells(r, level = 2))")["m"]
    assert shells["values"] == pytest.approx(mesh.masses(measures).reshape(-1, 64).sum(0), 1e-12)


@pytest.mark.parametrize(
    ("write", "mesh", "options", "note"),
    [
        (plotfile, Patches(), {"system": 1}, "the coordinates system 1 is not known"),
        (pluto, Patches(2), {"geometry": 9}, "the coordinates system 9 is not known"),
        (pluto, Patches(2), {"logr": True}, "it has logr"),
        (plotfile, Patches(2, lower=(-1, 0, 0)), {"system": 1}, "a radius cannot be negative"),
        (pluto, Patches(2, upper=(1, 360, 1)), {"geometry": 3}, "the azimuth is in radians"),
    ],
)
def test_volumes_that_are_in_doubt_are_left_out(write, mesh, options, note):
    write("a", mesh, **options)
    result = run("stats a --json")
    assert (result.returncode, "integral" in result.stdout) == (0, False)
    assert note in result.stderr
    if "logr" not in options:
        check("a --geometry cartesian", mesh)


def test_a_mapped_mesh_or_an_unnamed_geometry_has_no_volumes():
    plotfile("a", Patches())
    with open("a/Header", "a") as header:
        header.write("1\n3\namrexvec_nu_x\namrexvec_nu_y\namrexvec_nu_z\nLevel_0/Nu_nd\n")
    chombo("b", Patches())
    with h5py.File("b", "r+") as file:
        file.create_group("Expressions").attrs["vector Displacement"] = "{X,Y,Z}-coords(Mesh)"
    chombo("c.2d.hdf5", Patches(2))
    chombo("c.2d.map.hdf5", Patches(2))
    pluto("old", Patches(1), geometry=4)
    with h5py.File("old", "r+") as file:
        del file["level_0"].attrs["geometry"], file["level_0"].attrs["logr"]
    for path in ("a", "b", "c.2d.hdf5", "old"):
        assert "integral" not in stats(path)["rho"]
    check("old --geometry spherical", Patches(1), [ball])


@pytest.mark.parametrize("write", [plotfile, amrex_hdf5])
def test_projections_follow_the_levels_of_the_file(write):
    mesh = Patches(ratios=MIXED, first=(-8, 2, -1))
    write("a", mesh)
    lines = [f"on{n} = integral(rho, by = [cells(y, level = {n}), cells(x, level = {n})])" for n in range(4)]
    lines += ["fine = count(where = level == 2)", "top = argmax(rho, where = level == 1)"]
    found = results("a", *lines, threads=1)
    columns = mesh.masses(FLAT).sum(0)
    for level in mesh.levels:
        nx, ny, _ = mesh.cells(level)
        right = columns.reshape(ny, -1, nx, columns.shape[1] // nx).sum((1, 3))
        assert np.array(found[f"on{level}"]["values"]) == pytest.approx(right, 1e-13)
    assert np.array(found["on3"]["values"]) == pytest.approx(np.kron(columns, np.ones((3, 2))) / 6, 1e-13)
    assert found["fine"] == mesh.counted(2).sum()
    assert mesh.field(1, 0)[tuple(found["top"]["index"])] == mesh.field(1, 0)[mesh.counted(1)].max()
    assert results("a", *lines, launcher=[*MPIRUN, "3"] if MPIRUN else [], threads=2) == found


def test_diff_finds_a_cell_among_other_boxes():
    plotfile("a", Patches())
    recut = [
        [((0, 0, 0), (8, 6, 4))],
        [((1, 0, 0), (4, 2, 4)), ((1, 2, 0), (4, 6, 4)), BOXES[1][1]],
        BOXES[2],
    ]
    pluto("b", Patches(root_boxes=recut), ghosts=1)
    assert run("diff a b").returncode == run("diff b a").returncode == 0
    with h5py.File("b", "r+") as file:
        # The first of these cells is covered.
        file["level_0/data:datatype=0"][[1, 7]] += 3
    for line in ("diff a b rho --json", "diff b a rho --json"):
        found = strict_json(run(line).stdout)["fields"]["rho"]
        assert (found["beyond"], found["linf"], found["argmax"]) == (1, 3, [0, 0, 7])


def with_boxes(level, *boxes):
    return Patches(root_boxes=[*BOXES[:level], [*BOXES[level], *boxes], *BOXES[level + 1 :]])


@pytest.mark.parametrize("write", [plotfile, pluto])
def test_boxes_that_overlap(write):
    write("a", with_boxes(1, ((5, 2, 2), (7, 4, 4))))
    refused(
        "stats a",
        "a: has boxes that make no mesh: block 4, [2, 6)×[2, 6)×[8, 12) on level 1, overlaps block 5",
    )
