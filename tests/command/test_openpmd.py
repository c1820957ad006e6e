"""openPMD's units, constant components and azimuthal modes."""

import h5py
import numpy as np
from command import output, refused, run, stats, strict_json

E = "data/40/meshes/E"


def openpmd(path, unit=1e9, constant=5.0, spacing=1.0, geometry="cartesian"):
    with h5py.File(path, "w") as file:
        file.attrs.update(openPMD=np.bytes_("1.1.0"), basePath=np.bytes_("/data/%T/"))
        file.create_group("data/40").attrs.update(time=2.0, timeUnitSI=0.25)
        record = file.create_group(E)
        record.attrs.update(geometry=np.bytes_(geometry), gridSpacing=[spacing] * 3)
        record["x"] = np.arange(12.0).reshape(3, 2, 2) * 1e9 / unit
        record["x"].attrs["unitSI"] = unit
        record.create_group("y").attrs.update(value=constant, shape=np.array([3, 2, 2], "u8"), unitSI=2.0)
        file.create_group("data/40/particles/e/id").attrs.update(
            value=np.uint64(2**63 + 1), shape=np.array([50000], "u8"), unitSI=1.0
        )


def test_values_are_in_si_and_constants_are_fields():
    openpmd("a")
    assert {name: (result["count"], result["sum"]) for name, result in stats("a").items()} == {
        f"{E}/x": (12, 66e9),
        f"{E}/y": (12, 120),
        "data/40/particles/e/id": (50000, 50000 * (2**63 + 1)),
    }
    assert stats(f"a {E}/y --where '{E}/x>=9e9'")[f"{E}/y"]["sum"] == 30
    assert stats("a --plain")[f"{E}/x"]["sum"] == 66
    listed = strict_json(output("list a --json"))
    assert [listed[key] for key in ("format", "time", "step")] == ["openPMD", 0.5, 40]


def test_diff_sees_units_constants_and_the_grid():
    openpmd("a")
    for change, status in [({"unit": 1.0}, 0), ({"constant": 7.0}, 1), ({"spacing": 2.0}, 1)]:
        openpmd("b", **change)
        assert run("diff a b").returncode == status, change
    openpmd("b")
    with h5py.File("b", "r+") as file:
        file[f"{E}/x"].attrs["unitSI"] = 1.0
    assert run("diff a b").returncode == 1


def test_azimuthal_modes_are_not_pooled():
    openpmd("a", geometry="thetaMode")
    results = stats("a")
    assert [results[f"{E}/x_{mode}"]["sum"] for mode in ("m0", "m1_real", "m1_imag")] == [6e9, 22e9, 38e9]
    assert results[f"{E}/y_m1_imag"]["sum"] == 40
    refused(f"stats a {E}/x", "holds several azimuthal modes")
