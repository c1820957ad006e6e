"""Files that other programs wrote, against expected.json and those codes' own history."""

import json
import math
import os
from pathlib import Path

import pytest
from command import output, run, stats

DATA = Path(os.environ["REFERENCE_DATA"])
EXPECTED = json.loads((DATA / "expected.json").read_text())
MORE_FORMATS = json.loads((DATA / "expected_more_formats.json").read_text())
EXPECTED["athenak/blast.00000.bin"] = MORE_FORMATS["athenak/blast.00000.bin"]
HISTORY = {
    "dens": "mass",
    "Etot": "tot-E",
    "mom1": "1-mom",
    "mom2": "2-mom",
    "mom3": "3-mom",
    "advected_0_0": "total_advected",
}


@pytest.mark.parametrize("name", EXPECTED)
def test_every_entry_holds(name):
    history = EXPECTED[name].get("history", {})
    for field, expected in EXPECTED[name]["fields"].items():
        result = stats(f"'{DATA / name}' {field} {'--trust-volumes' if 'slice' in name else ''}")[field]
        assert ("integral" in result) == ("integral" in expected)
        for key, value in expected.items():
            found = result[{"sum_abs": "l1", "integral_abs": "volume_l1"}.get(key, key)]
            if key in ("count", "min", "max", "sum"):
                assert found == value, (field, key)
            else:
                assert abs(found - value) <= 1e-13 * abs(expected.get(f"{key}_abs", value)), (field, key)
        if HISTORY.get(field) in history:
            assert abs(result["integral"] - history[HISTORY[field]]) <= 1e-13 * expected["integral_abs"]


@pytest.mark.parametrize("name", [name for name in EXPECTED if "_ghost" in name])
def test_ghosts_change_nothing(name):
    both = [f"'{DATA / path}'" for path in (name, name.replace("_ghost", ""))]
    assert output(f"stats --json {both[0]}") == output(f"stats --json {both[1]}")
    assert run(f"diff {both[0]} {both[1]}").returncode == 0


def test_athenaks_ghosts_slice_and_history():
    whole, ghosts, cut = (f"'{DATA}/athenak/blast{kind}.00000.bin'" for kind in ("", "_ghost", "_slice"))
    assert output(f"stats --json {whole}") == output(f"stats --json {ghosts}")
    assert run(f"diff {whole} {ghosts}").returncode == 0
    assert stats(whole)["dens"]["integral"] == pytest.approx(1.0006811021, 1e-8)
    layer = stats(f"{whole} --region z=0.09375:0.125")
    for name, result in stats(f"{cut} --trust-volumes").items():
        assert all(result[key] == layer[name][key] for key in ("count", "sum", "min", "max", "integral"))


def test_idefix():
    """The file is another project's, so it is read only if it has been put among the others."""
    (name,) = (name for name in MORE_FORMATS if name.endswith(".vtk"))
    path = DATA / "idefix" / Path(name).name
    if not path.exists():
        pytest.skip(f"{path} is not there; it is {name}")
    for field, expected in MORE_FORMATS[name]["fields"].items():
        assert expected.items() <= stats(f"'{path}' {field}")[field].items()


@pytest.mark.parametrize("kind", ["slice", "sum"])
def test_a_slice_and_a_sum_have_no_integral(kind):
    result = run(f"stats '{DATA}/athena/cart3d_smr_x3{kind}.athdf' --json")
    assert "integral" not in result.stdout
    assert "a slice or a sum along x3" in result.stderr


@pytest.mark.parametrize("path", sorted((DATA / "plain").iterdir()), ids=lambda path: path.name)
def test_every_plain_file_is_read(path):
    output(f"list '{path}'")
    if path.name.startswith("test_compressed") and os.environ.get("HAS_LZF") == "0":
        assert "lacks filter 32000" in run(f"stats '{path}'").stderr
    else:
        stats(f"'{path}'")


def test_plutos_refined_polar_mesh():
    name = "chombo/pluto_cylinder.0010.hdf5"
    found = stats(f"'{DATA / name}'")
    for field, expected in json.loads((DATA / "expected_more_formats.json").read_text())[name][
        "fields"
    ].items():
        for key, value in expected.items():
            slack = 1e-13 * found[field]["volume_l1"] if key == "integral" else 0
            assert abs(found[field][key] - value) <= slack, (field, key)
    assert found["rho"]["volume"] == pytest.approx(math.pi * (50**2 - 1), 1e-13)


def test_a_climate_models_global_mean():
    name = "netcdf/tas_CanESM2_2007.nc"
    expected = json.loads((DATA / "expected_more_formats.json").read_text())[name]["fields"]["tas"]
    result = stats(f"'{DATA / name}' tas")["tas"]
    assert expected.items() <= result.items()
    assert round(result["mean"], 2) == 279.03
    if os.environ["HAS_NETCDF"] == "1":
        assert round(result["volume_mean"], 2) == 288.13
        table = output(f"stats '{DATA / name}' tas")
        assert "288.13" in table
        assert "279.03" not in table
