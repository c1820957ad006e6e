"""AMReX's plotfiles. test_patches.py has what they share with Chombo's files."""

import itertools
from pathlib import Path

import pytest
from command import output, refused, rows, run, run_capped, stats
from patch_layouts import Patches, plotfile
from test_patches import FLAT, MIXED, check


def replace(path, old, new):
    contents = Path(path).read_bytes()
    assert old.encode() in contents
    Path(path).write_bytes(contents.replace(old.encode(), new.encode(), 1))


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


def test_an_embedded_boundary_is_remarked_on():
    plotfile("a", Patches(), names=("rho", "vfrac"))
    assert "weight by vfrac" in run("stats a rho").stderr


def test_regions_indices_and_profiles():
    mesh = Patches(ratios=MIXED, first=(-8, 2, -1))
    plotfile("a", mesh)
    layers = mesh.masses(FLAT).sum((0, 1)).reshape(8, -1).sum(1)
    for choice in ("--index x=3:5", "--region x=1.25:1.75"):
        assert stats(f"a rho {choice}")["rho"]["integral"] == pytest.approx(layers[3:5].sum(), 1e-13)
    found = [float(row["integral"]) for row in rows("profile a rho --along x --bins 8")]
    assert found == pytest.approx(layers, 1e-13)


def test_small_boxes_are_not_padded_to_a_large_one():
    """Padded, they would have 2 × 10^9 cells."""
    small = [((i, j, 0), (i + 1, j + 1, 1)) for i, j in itertools.product(range(0, 700, 11), repeat=2)]
    mesh = Patches(2, ((2, 2, 2),), (700, 700, 1), root_boxes=[[((0, 0, 0), (700, 700, 1))], small])
    plotfile("a", mesh)
    assert stats("a rho")["rho"]["sum"] == mesh.values().sum()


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
