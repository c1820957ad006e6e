"""The readers of other codes' meshes."""

import math

import h5py
import layouts
import numpy as np
import pytest
from command import output, refused, run, stats, strict_json
from layouts import CARTESIAN, CYLINDRICAL, SPHERICAL, Mesh, athena, flash, parthenon

FLAT = Mesh((8, 6, 1), (4, 2, 1))


@pytest.mark.parametrize(
    ("write", "options", "measures", "names"),
    [
        (athena, {}, CARTESIAN, "x y z"),
        (athena, {"coordinates": "cylindrical"}, CYLINDRICAL, "r phi z"),
        (athena, {"coordinates": "spherical_polar", "ghosts": 2}, SPHERICAL, "r theta phi"),
        (parthenon, {"ghosts": 1}, CARTESIAN, "x y z"),
        (parthenon, {"versioned": False}, CARTESIAN, "x y z"),
        (parthenon, {"coordinates": "UniformCylindrical"}, CYLINDRICAL, "r z phi"),
        (flash, {"width": 128}, CARTESIAN, "x y z"),
        (flash, {"geometry": "polar"}, CYLINDRICAL, "r phi z"),
        (flash, {"geometry": "spherical"}, SPHERICAL, "r theta phi"),
    ],
)
def test_takes_the_interiors_of_leaves(write, options, measures, names):
    mesh = Mesh()
    write("a", mesh, **options)
    values, volumes = mesh.values(), mesh.volumes(measures)
    result = stats("a")["dens"]
    assert (result["count"], result["sum"], result["max"]) == (
        values.size,
        math.fsum(values.flat),
        values.max(),
    )
    right = [
        volumes.sum(),
        mesh.integral(measures),
        np.average(values, weights=volumes),
        np.sqrt((values**2 * volumes).sum()),
        values.mean(),
    ]
    assert [
        result[key] for key in ("volume", "integral", "volume_mean", "volume_l2", "mean")
    ] == pytest.approx(right, 1e-13)
    assert list(result["argmin_position"]) == names.split()
    assert layouts.density(*result["argmin_position"].values()) == pytest.approx(values.min(), 1e-14)
    level = result["argmin_level"] - (write is flash)
    for axis, position in enumerate(result["argmin_position"].values()):
        width = (layouts.UPPER[axis] - layouts.LOWER[axis]) / (mesh.root[axis] << level)
        assert position == pytest.approx(layouts.LOWER[axis] + (result["argmin"][2 - axis] + 0.5) * width)
    listed = strict_json(output("list a --json"))
    assert [listed[key] for key in ("time", "step", "blocks", "levels")] == [0.25, 7, 19, 2]


@pytest.mark.parametrize("mesh", [Mesh(), FLAT])
@pytest.mark.parametrize("write", [athena, parthenon])
def test_ghosts_change_nothing(write, mesh):
    write("a", mesh)
    write("b", mesh, ghosts=2)
    for line in ("stats {}", "stats {} --json", "profile {} --along y", "histogram {} --csv"):
        assert output(line.format("a")) == output(line.format("b"))
    assert stats("a")["dens"]["integral"] == pytest.approx(mesh.integral(CARTESIAN), 1e-13)


def test_fields_go_by_the_files_own_names():
    total = math.fsum(Mesh().values().flat)
    athena("a", Mesh())
    assert {name: round(result["sum"] / total, 6) for name, result in stats("a").items()} == {
        "dens": 1,
        "Etot": 2,
        "Bcc1": -1,
    }
    refused("stats a etot", "a: has no field etot; did you mean Etot?")
    refused("stats a cons", "that dataset's first field is dens")
    refused("stats a Levels", "--plain reads the dataset")
    assert stats("a cons --plain")["cons"]["count"] == 2 * Mesh().values().size
    flash("a", Mesh())
    assert list(stats("a")) == ["dens", "B"]
    for versioned in (True, False):
        parthenon("a", Mesh(), versioned=versioned)
        results = stats("a")
        assert [round(results[name]["sum"] / total, 9) for name in ("dens", "Etot", "u_1_0", "u_1_1")] == [
            1,
            2,
            3,
            4,
        ]
        assert results["tracer_0"]["sum"] == math.fsum(Mesh().values()[::3].flat)
        assert stats("a dens --where 'tracer_0!=0'")["dens"] == results["tracer_0"]


def test_a_missing_angle_of_flash_has_its_full_range():
    depth = layouts.UPPER[2] - layouts.LOWER[2]
    for geometry, measures, factor in [
        ("cartesian", CARTESIAN, 1),
        ("cylindrical", CYLINDRICAL, 2 * math.pi),
        ("spherical", SPHERICAL, 2 * math.pi),
    ]:
        flash("a", FLAT, geometry)
        assert stats("a")["dens"]["integral"] == pytest.approx(
            FLAT.integral(measures) / depth * factor, 1e-13
        )


def test_selects_by_coordinate_and_by_coarse_index():
    mesh = Mesh()
    athena("a", mesh, ghosts=1)
    x, y, _ = np.swapaxes([mesh.middles(block) for block in mesh.blocks()], 0, 1)
    for options, chosen in [
        ("--region x=0.7:1.6,x2=:0.5", (x >= 0.7) & (x < 1.6) & (y < 0.5)),
        ("--index x=1", (x > 0.75) & (x < 1)),
    ]:
        result = stats(f"a dens {options}")["dens"]
        assert (result["count"], result["sum"]) == (chosen.sum(), math.fsum(mesh.values()[chosen]))
        assert result["volume"] == pytest.approx(mesh.volumes(CARTESIAN)[chosen].sum())


def test_a_tie_goes_to_the_first_position():
    athena("a", Mesh())
    with h5py.File("a", "r+") as file:
        file["cons"][0] = 1
    result = stats("a dens")["dens"]
    assert (result["argmax"], result["argmax_level"], result["argmax_block"]) == ([0, 0, 0], 1, 11)


def expect_no_integral(reason):
    result = run("stats a dens --json")
    field = strict_json(result.stdout)["fields"]["dens"]
    assert not {"volume", "integral", "volume_mean"} & set(field)
    assert result.stderr.count("\n") == 1
    assert reason in result.stderr
    return field


def test_leaves_out_an_integral_that_cannot_be_trusted():
    athena("a", Mesh(), coordinates="kerr-schild")
    expect_no_integral("the metric of the coordinates kerr-schild is not known")
    athena("a", FLAT)
    with h5py.File("a", "r+") as file:
        file.attrs["RootGridSize"] = [8, 6, 4]
    expect_no_integral("a slice or a sum along x3")
    assert stats("a --trust-volumes")["dens"]["integral"] == pytest.approx(FLAT.integral(CARTESIAN), 1e-13)
    flash("a", Mesh(), "polar")
    with h5py.File("a", "r+") as file:
        file["bounding box"][:, 1] *= 180
    expect_no_integral("the azimuth is in radians")
    athena("a", Mesh(), ghosts=2)
    with h5py.File("a", "r+") as file:
        del file["x1f"], file["x2f"], file["x3f"]
    assert expect_no_integral("the file has no coordinates")["sum"] == math.fsum(Mesh().values().flat)


def test_faces_that_coincide_cost_only_the_volumes():
    athena("a", Mesh())
    with h5py.File("a", "r+") as file:
        file["x1f"][:, 1] = file["x1f"][:, 0]
    assert expect_no_integral("faces must be finite and increase")["max"] == Mesh().values().max()


def test_passes_over_what_is_not_a_value_in_a_cell():
    parthenon("a", Mesh())
    with h5py.File("a", "r+") as file:
        file["u"].attrs["TopologicalLocation"] = "Face"
    assert list(stats("a")) == ["tracer_0"]
    refused("stats a dens", "has the location Face")
    athena("a", Mesh())
    with h5py.File("a", "r+") as file:
        file["B"] = file.pop("B")[()].astype("u1")
    refused("stats a Bcc1", "scaled by limits which the file lacks")


@pytest.mark.parametrize("mesh", [Mesh(), FLAT])
@pytest.mark.parametrize("ghosts", [0, 2])
def test_a_fine_variable_of_parthenon_has_twice_the_cells(mesh, ghosts):
    def twice(sizes):
        return tuple(2 * size if root > 1 else 1 for size, root in zip(sizes, mesh.root, strict=True))

    fine = Mesh(twice(mesh.root), twice(mesh.size))
    parthenon("a", mesh, ghosts)
    with h5py.File("a", "r+") as file:
        del file["tracer"], file["SparseInfo"]
        file["tracer"] = fine.values(ghosts)
        file["tracer"].attrs["TopologicalLocation"] = "Cell"
    results = stats("a")
    assert results["tracer_0"]["sum"] == math.fsum(fine.values().flat)
    assert [results[name]["integral"] for name in ("dens", "tracer_0")] == pytest.approx(
        [mesh.integral(CARTESIAN), fine.integral(CARTESIAN)], 1e-13
    )


@pytest.mark.parametrize("location", [{}, {"TopologicalLocation": "None"}])
def test_a_variable_of_parthenon_that_is_not_on_the_mesh_is_passed_over(location):
    parthenon("a", Mesh())
    with h5py.File("a", "r+") as file:
        del file["tracer"]
        file["tracer"] = np.ones((19, 7))
        file["tracer"].attrs.update(location)
    assert list(stats("a")) == ["dens", "Etot", "u_1_0", "u_1_1"]
    refused("stats a tracer_0", "is not at the cells' centres")


def without_mesh_data(mesh, ghosts):
    athena("a", mesh, ghosts)
    with h5py.File("a", "r+") as file:
        del file["x1f"], file["x2f"], file["x3f"]
        for name in list(file.attrs):
            if name == "Coordinates" or "Mesh" in name or name.startswith("RootGrid"):
                del file.attrs[name]


@pytest.mark.parametrize("ghosts", [0, 2, 3])
@pytest.mark.parametrize("mesh", [Mesh((16, 16, 8), (8, 8, 8)), Mesh((16, 8, 1), (4, 4, 1))])
def test_athena_without_mesh_data(mesh, ghosts):
    without_mesh_data(mesh, ghosts)
    result = expect_no_integral("the file has no coordinates")
    assert (result["count"], result["sum"]) == (mesh.values().size, math.fsum(mesh.values().flat))


def test_cells_that_are_all_equal_are_not_taken_for_ghosts():
    mesh = Mesh((16, 8, 8), (8, 8, 8), refined=False)
    without_mesh_data(mesh, 0)
    with h5py.File("a", "r+") as file:
        file["cons"][0] = 1
    assert stats("a")["dens"]["sum"] == 1024
    assert "nothing in it shows whether ghosts were written" in run("stats a").stderr


def test_athenak_leaves_room_for_the_whole_magnetic_field():
    athena("a", Mesh())
    right = stats("a")
    with h5py.File("a", "r+") as file:
        file["B"] = np.pad(file.pop("B")[()], [(0, 2)] + [(0, 0)] * 4)
    assert stats("a") == right


@pytest.mark.parametrize(
    ("write", "owner", "name", "value", "cause"),
    [
        (athena, "/", "NumMeshBlocks", 18, "Levels is 19, but"),
        (athena, "/", "NumMeshBlocks", 10**12, "declares 1000000000000 blocks, and the limit"),
        (athena, "/", "MeshBlockSize", [4, 2, 3], "x3f is 19×3, but"),
        (athena, "/", "NumVariables", [1, 2], "cons is 2×19×2×2×4, but"),
        (athena, "/", "VariableNames", [b"dens"], "fewer names"),
        (athena, None, "LogicalLocations", np.zeros((19, 3), int), "contradict their faces"),
        (athena, None, "x1f", np.ones((19, 5)), "faces must be finite and increase"),
        (parthenon, "Info", "IncludesGhost", 1, "contradicts a MeshBlockSize"),
        (parthenon, "Info", "NumComponents", [3, 2], "u is 19×2×2×2×2×4, but"),
        (parthenon, None, "SparseInfo", np.ones((18, 1), "u1"), "SparseFields of SparseInfo is missing"),
        (parthenon, "SparseInfo", "SparseFields", "dust", "has SparseInfo for dust"),
        (flash, None, "node type", np.ones(20, int), "blocks that overlap"),
        (flash, None, "B   ", np.ones((20, 2, 2, 5)), "is 20×2×2×5, but"),
    ],
)
def test_refuses_metadata_that_contradicts_the_data(write, owner, name, value, cause):
    write("a", Mesh())
    with h5py.File("a", "r+") as file:
        place = file[owner].attrs if owner else file
        del place[name]
        place[name] = value
    refused("stats a", cause)
