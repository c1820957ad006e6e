"""Volumes on deep levels, and in a code's own geometry."""

import math
import shutil
from dataclasses import dataclass
from pathlib import Path

import h5py
import layouts
import numpy as np
import pytest
from command import output, plain, refused, rows, run, stats
from layouts import CARTESIAN, CYLINDRICAL, SPHERICAL, Block, Mesh, athena, flash, parthenon


@dataclass
class Deep(Mesh):
    """Refined again and again around one point, with x1 growing by `ratio` from cell to cell."""

    root: tuple = (16, 8, 1)
    size: tuple = (4, 4, 1)
    depth: int = 30
    point: float = 0.7
    ratio: float = 1

    def blocks(self, parents=False):
        blocks = [Block(0, (x, y, 0)) for y in range(2) for x in range(4)]
        for level in range(self.depth):
            x, y = int(self.point * 4 * 2**level), int(0.6 * 2 * 2**level)
            next(b for b in blocks if (b.level, b.location) == (level, (x, y, 0))).leaf = False
            blocks += [Block(level + 1, (2 * x + i, 2 * y + j, 0)) for j in range(2) for i in range(2)]
        return [block for block in blocks if block.leaf or parents]

    def faces(self, block, axis, ghosts=0):
        faces = super().faces(block, axis, ghosts)
        if axis > 0 or self.ratio == 1:
            return faces
        return 0.5 + 2 * (self.ratio ** (16 * (faces - 0.5) / 2) - 1) / (self.ratio**16 - 1)

    def values(self, ghosts=0, parents=False):
        """The level of each cell."""
        shape = (1, 4 + 2 * ghosts, 4 + 2 * ghosts)
        return np.array([np.full(shape, float(block.level)) for block in self.blocks(parents)])


def finest(mesh):
    return stats(f"a dens --where 'dens=={mesh.depth}'")["dens"]


def to_floats(*names):
    with h5py.File("a", "r+") as file:
        for name in names:
            place = file if name in file else file.attrs
            place[name] = np.float32(place.pop(name)[()])


def add_tree(mesh):
    blocks = mesh.blocks(parents=True)
    numbers = {(block.level, block.location[:2]): number + 1 for number, block in enumerate(blocks)}
    table = []
    for block in blocks:
        level, (x, y, _) = block.level, block.location
        children = [(level + 1, (2 * x + i, 2 * y + j)) for j in range(2) for i in range(2)]
        table.append([-1] * 4 + [numbers.get(key, -1) for key in [(level - 1, (x // 2, y // 2)), *children]])
    with h5py.File("a", "r+") as file:
        file["gid"] = np.array(table, "i4")


@pytest.fixture(autouse=True)
def bounds_that_floats_round(monkeypatch):
    monkeypatch.setattr(layouts, "UPPER", (2.5, 1.35, 0.75))


@pytest.mark.parametrize("depth", [12, 20, 30])
@pytest.mark.parametrize("has_tree", [True, False])
def test_flash_with_float_boxes(depth, has_tree):
    mesh = Deep(depth=depth)
    flash("a", mesh)
    to_floats("bounding box")
    if has_tree:
        add_tree(mesh)
    result = finest(mesh)
    assert result["count"] == 64
    assert result["volume"] == pytest.approx(2.2 / 8 / 4 ** (depth - 1), rel=2e-7, abs=0)
    assert stats("a dens")["dens"]["volume"] == pytest.approx(2.2, rel=2e-7)
    if has_tree:
        assert result["argmin"] == [8 * int(share * 2**depth) for share in (0.6, 1.4)]


@pytest.mark.parametrize("point", [0.7, 0])
@pytest.mark.parametrize("ratio", [1, 1.07])
def test_athena_with_float_faces(point, ratio):
    mesh = Deep(depth=24, point=point, ratio=ratio)
    athena("a", mesh, ghosts=2, coordinates="cylindrical")
    with h5py.File("a", "r+") as file:
        file.attrs["RootGridX1"] = [0.5, 2.5, ratio]
    to_floats("x1f", "x2f", "x3f", "RootGridX1", "RootGridX2", "RootGridX3")
    right = mesh.volumes(CYLINDRICAL)[mesh.values() == 24].sum()
    assert [finest(mesh)[key] for key in ("count", "volume")] == [64, pytest.approx(right, rel=1e-6, abs=0)]


@pytest.mark.parametrize("write", [athena, parthenon])
def test_doubles_keep_their_precision_too(write):
    mesh = Deep(depth=40)
    write("a", mesh)
    assert finest(mesh)["volume"] == pytest.approx(2.2 * 0.75 / 8 / 4**39, rel=1e-15, abs=0)


def test_faces_that_follow_no_rule_must_be_precise():
    for depth, is_known in [(3, True), (16, False)]:
        mesh = Deep(depth=depth, ratio=1.07)
        athena("a", mesh)
        with h5py.File("a", "r+") as file:
            file.attrs["RootGridX1"] = [0.5, 2.5, -1]
        to_floats("x1f")
        result = run("stats a dens --json")
        assert ('"volume"' in result.stdout, "too few digits" in result.stderr) == (is_known, not is_known)


def own_geometry(mesh, params, deck=""):
    parthenon("a", mesh)
    with h5py.File("a", "r+") as file:
        file.create_group("Params").attrs.update(params)
        file.create_group("Input").attrs["File"] = f"#--- PAR_DUMP ---\n<parthenon/job>\nbase = x\n{deck}"


@pytest.mark.parametrize(
    ("params", "deck", "measures", "names"),
    [
        ({"artemis/coord_sys": "spherical"}, "", SPHERICAL, "r theta phi"),
        ({"artemis/coord_sys": "cylindrical"}, "", CYLINDRICAL, "r phi z"),
        ({"artemis/coord_sys": "axisymmetric"}, "", CYLINDRICAL, "r z phi"),
        (
            {"artemis/coord_sys": "cylindrical"},
            "<artemis>\nradial_spacing = logarithmic  # a comment\n",
            (lambda x: np.exp(2 * x) / 2, *CARTESIAN[1:]),
            "r phi z",
        ),
        ({"geometry/geometry_name": "Minkowski"}, "", CARTESIAN, "x y z"),
        ({}, "<coordinates>\nbase = cartesian_minkowski\ntransform = null\n", CARTESIAN, "x y z"),
    ],
)
def test_a_parthenon_code_has_its_own_geometry(params, deck, measures, names):
    own_geometry(Mesh(), params, deck)
    result = stats("a dens")["dens"]
    assert result["integral"] == pytest.approx(Mesh().integral(measures), 1e-13)
    assert list(result["argmax_position"]) == names.split()


def test_an_angle_that_artemis_ignores_has_its_full_range():
    own_geometry(Mesh((8, 1, 1), (4, 1, 1)), {"artemis/coord_sys": "spherical"})
    assert stats("a dens")["dens"]["volume"] == pytest.approx(4 * math.pi / 3 * (2.5**3 - 0.5**3), 1e-14)


@pytest.mark.parametrize(
    ("params", "deck"),
    [
        ({"geometry/geometry_name": "FMKS"}, ""),
        ({"artemis/coord_sys": "toroidal"}, ""),
        ({}, "<coordinates>\nbase = spherical_ks\ntransform = fmks\n"),
    ],
)
def test_an_unknown_metric_has_no_volumes_until_the_user_says(params, deck):
    own_geometry(Mesh(), params, deck)
    result = run("stats a dens --json")
    assert ("volume" in result.stdout, "--geometry can say" in result.stderr) == (False, True)
    assert stats("a --geometry spherical")["dens"]["integral"] == pytest.approx(Mesh().integral(SPHERICAL))


@pytest.mark.parametrize("write", [athena, parthenon, flash])
def test_the_users_geometry_comes_first(write):
    write("a", Mesh())
    result = stats("a --geometry cylindrical_rz")["dens"]
    assert result["integral"] == pytest.approx(Mesh().integral(CYLINDRICAL), 1e-13)
    assert "geometry: spherical\n" in output("list a --geometry spherical")
    refused("stats a --geometry round", "expected cartesian")
    plain("b", {"u": [1]})
    refused("stats b --geometry cartesian", "b: has no coordinates for --geometry")


def test_the_users_geometry_applies_to_a_snapshot():
    shutil.copyfile(Path(__file__).parent.parent / "data/snapshots/version1.h5", "a")
    assert "geometry: cartesian\n" not in output("list a")
    assert "geometry: cartesian\n" in output("list a --geometry cartesian")


def scaled(monkeypatch, length, value):
    monkeypatch.setattr(layouts, "LOWER", (0, 0, 0))
    monkeypatch.setattr(layouts, "UPPER", (length,) * 3)
    monkeypatch.setattr(layouts, "density", lambda x, y, z: np.full(x.shape, 1.0))
    athena("a", Mesh())
    with h5py.File("a", "r+") as file:
        file["cons"][0] = value


@pytest.mark.parametrize(("length", "value"), [(1e20, 1e300), (1e-20, 1e-300)])
def test_a_mean_survives_an_integral_that_is_out_of_range(monkeypatch, length, value):
    scaled(monkeypatch, length, value)
    right = pytest.approx(value, rel=1e-14, abs=0)
    assert stats("a dens")["dens"]["volume_mean"] == right
    assert [float(row["volume_mean"]) for row in rows("profile a dens --along x --bins 2")] == [right] * 2


@pytest.mark.parametrize("length", [1e200, 1e-200])
def test_lengths_whose_squares_are_out_of_range(monkeypatch, length):
    scaled(monkeypatch, 1, 1)
    right = [row["count"] for row in rows("profile a dens --along radius --bins 3")]
    scaled(monkeypatch, length, 1)
    assert [row["count"] for row in rows("profile a dens --along radius --bins 3")] == right
    result = run("stats a dens --json")
    assert ("volume" in result.stdout, "beyond the range of a double" in result.stderr) == (False, True)


def test_blocks_of_one_sign_and_of_both():
    """Whole tiles of even volumes, in which a sign or an earlier extreme can save work."""
    mesh = Mesh((48, 24, 24), (16, 8, 8), refined=False)
    athena("a", mesh)
    values = np.random.default_rng(3).normal(size=mesh.values().shape)
    values[::3], values[1::3] = abs(values[::3]), -abs(values[1::3])
    # The first position of each tie is in the later block.
    values[0, 7, 0, 0] = values[1, 0, 0, 0] = -9
    values[0, 7, 0, 1] = values[1, 0, 0, 1] = 9
    with h5py.File("a", "r+") as file:
        file["cons"][0], file["cons"][1] = values, values
        file["cons"][1, -1, 3, 3, 3] = np.nan
    results = stats("a dens Etot")
    cells, volume = values.ravel(), 1.65 / values.size
    result = results["dens"]
    assert (result["sum"], result["l1"]) == (math.fsum(cells), math.fsum(abs(cells)))
    assert (result["argmin"], result["argmax"]) == ([0, 0, 16], [0, 0, 17])
    right = [
        1.65,
        math.fsum(cells * volume),
        math.fsum(abs(cells) * volume),
        math.sqrt(cells @ cells * volume),
    ]
    keys = ("volume", "integral", "volume_l1", "volume_l2")
    assert [result[key] for key in keys] == pytest.approx(right, 1e-13)
    assert (results["Etot"]["min"], results["Etot"]["max"], results["Etot"]["nan"]) == ("NaN", "NaN", 1)
