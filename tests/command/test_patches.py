"""AMReX's plotfiles and Chombo's HDF5, whose boxes differ in size and cover each other."""

import dataclasses
import itertools
import math
import os
import shlex
from pathlib import Path

import h5py
import numpy as np
import pytest
from command import output, refused, rows, run, run_capped, stats, strict_json
from patch_layouts import BOXES, NAMES, Patches, amrex_hdf5, chombo, plotfile, pluto, records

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


def test_a_plotfile_goes_by_its_folder_or_its_header():
    plotfile("a", Patches())
    right = output("stats a")
    assert output("stats a/") == output("stats a/Header") == output("stats Header", cwd="a") == right
    plotfile("other", Patches())
    assert [row["file"] for row in rows("stats a other rho")] == ["a", "other"]


@pytest.mark.parametrize("version", [1, 3])
def test_headers_as_windows_saves_them(version):
    plotfile("a", Patches(), ghosts=(1, 2, 0), version=version)
    for path in Path("a").glob("**/*H*"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    check("a/", Patches())


@pytest.mark.parametrize("name", ["\ufeffHyperCLaw-V1.1", "OurCode-V2"])
def test_the_format_may_have_any_name(name):
    plotfile("a", Patches())
    replace("a/Header", "HyperCLaw-V1.1", name)
    check("a", Patches())
    check("a/Header", Patches())


def test_a_part_of_a_plotfile():
    plotfile("a", Patches())
    refused("stats a/Level_1", "a/Level_1: is a level of an AMReX plotfile")
    refused("stats a/Level_1/Cell_D_00000", "name the folder that has its Header")
    Path("a/Header").unlink()
    refused("stats a", "a: Header: No such file")


@pytest.mark.parametrize("write", [plotfile, pluto])
def test_a_root_level_with_a_hole_is_remarked_on(write):
    mesh = Patches(ratios=(), root_boxes=[BOXES[0][1:]])
    write("a", mesh)
    check("a", mesh)
    assert "fill only a part of its domain" in run("stats a").stderr
    write("b", Patches())
    assert run("stats b").stderr == ""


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


def test_an_embedded_boundary_is_remarked_on():
    plotfile("a", Patches(), names=("rho", "vfrac"))
    assert "weight by vfrac" in run("stats a rho").stderr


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


def test_regions_indices_and_profiles():
    mesh = Patches(ratios=MIXED, first=(-8, 2, -1))
    plotfile("a", mesh)
    layers = mesh.masses(FLAT).sum((0, 1)).reshape(8, -1).sum(1)
    for choice in ("--index x=3:5", "--region x=1.25:1.75"):
        assert stats(f"a rho {choice}")["rho"]["integral"] == pytest.approx(layers[3:5].sum(), 1e-13)
    found = [float(row["integral"]) for row in rows("profile a rho --along x --bins 8")]
    assert found == pytest.approx(layers, 1e-13)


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


def test_small_boxes_are_not_padded_to_a_large_one():
    """Padded, they would have 2 × 10^9 cells."""
    small = [((i, j, 0), (i + 1, j + 1, 1)) for i, j in itertools.product(range(0, 700, 11), repeat=2)]
    mesh = Patches(2, ((2, 2, 2),), (700, 700, 1), root_boxes=[[((0, 0, 0), (700, 700, 1))], small])
    plotfile("a", mesh)
    assert stats("a rho")["rho"]["sum"] == mesh.values().sum()


def with_boxes(level, *boxes):
    return Patches(root_boxes=[*BOXES[:level], [*BOXES[level], *boxes], *BOXES[level + 1 :]])


@pytest.mark.parametrize("write", [plotfile, pluto])
def test_boxes_that_overlap(write):
    write("a", with_boxes(1, ((5, 2, 2), (7, 4, 4))))
    refused(
        "stats a",
        "a: has boxes that make no mesh: block 4, [2, 6)×[2, 6)×[8, 12) on level 1, overlaps block 5",
    )


def replace(path, old, new):
    contents = Path(path).read_bytes()
    assert old.encode() in contents
    Path(path).write_bytes(contents.replace(old.encode(), new.encode(), 1))


@pytest.mark.parametrize(
    ("member", "old", "new", "cause"),
    [
        ("Header", "V1.1\n2", "V1.1\n99999999999", "for the number of variables"),
        ("Header", "\n2 2 \n", "\n2 4 \n", "contradicts its ratio of 4"),
        ("Header", "(15,11,7)", "(15,12,7)", "is no refinement of (0,0,0) (7,5,3)"),
        ("Header", "2.5 1.25", "2.5 1.5", "but a domain of length 1.25"),
        ("Header", "2.5 1.25", "0.5 1.25", "its ends must be finite and increase"),
        ("Header", "0 3 0.25", "0 3000000000 0.25", "too short for so many"),
        ("Header", "Level_1/Cell", "../b/Level_1/Cell", "outside its folder"),
        ("Level_1/Cell_H", "Cell_D_00001", "../../b/Level_1/Cell_D_00001", "outside its folder"),
        ("Header", "Level_1/Cell", "/Level_1/Cell", "outside its folder"),
        ("Level_1/Cell_H", "Cell_D_00001", "/dev/zero", "outside its folder"),
        ("Level_1/Cell_H", "Cell_D_00001", "Cell_D_00002", "Level_1/Cell_D_00002: "),
        ("Level_1/Cell_H", "Cell_D_00001 0", "Cell_D_00001 99999999999", "ends before byte 99999999999"),
        ("Level_1/Cell_H", "Cell_D_00001 0", "Cell_D_00001 5", "has no FAB at byte 5"),
        ("Level_1/Cell_H", "Cell_D_00001 0", "Cell_D_00000 100", "FABs that overlap at byte 100"),
        ("Level_1/Cell_H", "(2 0", "(3 0", "3 for the number of boxes, but the Header has 2"),
        ("Level_1/Cell_H", "1\n1\n2\n0", "1\n1\n3\n0", "3 for the number of components"),
        (
            "Level_1/Cell_H",
            "1\n1\n2\n0",
            "1\n1\n2\n1",
            "where its level's list has the box (1,-1,-1) (8,12,8)",
        ),
        ("Level_1/Cell_H", "(7,11,7) (0,0,0)", "(8,11,7) (1,0,0)", "values on nodes or faces"),
        ("Level_1/Cell_H", "(7,11,7)", "(1,11,7)", "which has no cells"),
        ("Level_1/Cell_D_00000", "(7,11,7)", "(7,11,6)", "Cell_D_00000: has the box (2,0,0) (7,11,6)"),
        ("Level_1/Cell_D_00000", "1023", "1022", "not IEEE"),
        ("Level_1/Cell_D_00000", "8 7 6 5", "7 8 6 5", "neither big-endian nor little-endian"),
        ("Level_1/Cell_D_00000", "3 2 1)", "3 2 11", "neither big-endian nor little-endian"),
        ("Level_1/Cell_D_00000", "8 7 6 5 4 3 2 1", "1 2 3 4 5 6 7 8", "another format"),
    ],
)
def test_a_plotfile_that_contradicts_itself(member, old, new, cause):
    plotfile("a", Patches())
    plotfile("b", Patches())
    replace(f"a/{member}", old, new)
    refused("stats a", cause, run_capped)


@pytest.mark.parametrize(
    ("box", "cause"),
    [
        ("((-2,0,0) (3,11,7)", "which is not within the domain (0,0,0) (15,11,7)"),
        ("((1,0,0) (6,11,7)", "covers only part of a cell"),
        ("((2,0,0) (1099511627775,1099511627775,1099511627775)", "is cut short"),
    ],
)
def test_a_box_that_does_not_fit(box, cause):
    plotfile("a", Patches(ratios=((2, 2, 2),)), version=2)
    replace("a/Level_1/Cell_H", "((2,0,0) (7,11,7)", box)
    refused("stats a", cause, run_capped)


@pytest.mark.parametrize("member", ["Header", "Level_2/Cell_H", "Level_0/Cell_D_00001"])
def test_a_plotfile_that_is_cut_short(member):
    plotfile("a", Patches())
    contents = Path("a", member).read_bytes()
    for length in (0, 5, 20, 70, len(contents) - 1 if member[-1] != "H" else 90):
        Path("a", member).write_bytes(contents[:length])
        refused("stats a", f"a: {member}: ")


@pytest.mark.parametrize("member", ["Header", "Level_1", "Level_1/Cell_H", "Level_1/Cell_D_00000"])
def test_a_link_cannot_lead_out_of_a_plotfile(member):
    plotfile("a", Patches())
    link = Path("a", member)
    link.symlink_to(link.rename("a/inside").resolve())
    check("a", Patches())
    link.unlink()
    # Its name begins as the folder's does.
    link.symlink_to(Path("a/inside").rename("a2").resolve())
    refused("stats a", "leads outside its folder")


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
