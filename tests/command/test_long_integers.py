"""Integers of 64 bits that round to the same double are told apart, however wide a long double is."""

import h5py
import numpy as np
import pytest
from command import plain, run, stats, strict_json

# The middle of three neighbours that are all the same double.
MIDDLES = [
    ("i8", 2**62 + 2049),
    ("i8", 2 - 2**63),
    ("i8", 2**63 - 2),
    ("u8", 2**63 + 2048),
    ("u8", 2**64 - 2),
]
each_middle = pytest.mark.parametrize(("kind", "middle"), MIDDLES)


def neighbours(kind, middle):
    return np.array([middle - 1, middle, middle + 1], kind)


def counts_and_sums(line):
    return {name: (result["count"], result["sum"]) for name, result in stats(line).items()}


def differences(line):
    return strict_json(run(f"diff --json {line}").stdout)["fields"]


@each_middle
def test_only_the_marked_cells_are_missing(kind, middle):
    cells = neighbours(kind, middle)
    attributes = {
        "fill": {"_FillValue": cells[1]},
        "text": {"missing_value": str(middle)},
        "least": {"valid_min": cells[1]},
        "greatest": {"valid_max": cells[1]},
    }
    plain("a", dict.fromkeys(attributes, cells))
    with h5py.File("a", "r+") as file:
        for name, own in attributes.items():
            file[name].attrs.update(own)
    assert counts_and_sums("a") == {
        "fill": (2, 2 * middle),
        "text": (2, 2 * middle),
        "least": (2, 2 * middle + 1),
        "greatest": (2, 2 * middle - 1),
    }


@pytest.mark.parametrize(("kind", "fill"), [("i8", 2 - 2**63), ("u8", 2**64 - 2)])
def test_the_default_fill_of_netcdf(kind, fill):
    cells = neighbours(kind, fill)
    with h5py.File("a", "w") as file:
        file.create_dataset("marked", data=cells, fillvalue=cells[1:2])
        file.create_dataset("other", data=cells, fillvalue=cells[2:])
    assert counts_and_sums("a") == {"marked": (2, 2 * fill), "other": (3, 3 * fill)}


def test_a_fill_of_another_type():
    plain("a", {"unsigned": [-4, -3, -2], "real": neighbours("i8", 2**62), "beyond": [-(2**63), 2**63 - 1]})
    with h5py.File("a", "r+") as file:
        file["unsigned"].attrs.update(_Unsigned="true", _FillValue=-3)
        file["real"].attrs["missing_value"] = 2.0**62
        file["beyond"].attrs["missing_value"] = 2.0**63
    assert counts_and_sums("a") == {"unsigned": (2, 2**65 - 6), "real": (2, 2**63), "beyond": (2, -1)}


@each_middle
def test_a_condition(kind, middle):
    plain("a", {"u": neighbours(kind, middle)})
    for sign, right in (("==", (1, middle)), (">", (1, middle + 1)), ("<=", (2, 2 * middle - 1))):
        assert counts_and_sums(f"a --where 'u{sign}{middle}'")["u"] == right


@each_middle
def test_diff_of_fields_records_and_attributes(kind, middle):
    for path, last in (("a", middle), ("b", middle + 1)):
        cells = np.array([middle, last], kind)
        plain(path, {"u": cells, "records": np.array([(0.5, cell) for cell in cells], f"f4,{kind}")})
        with h5py.File(path, "r+") as file:
            file.attrs["id"] = cells
    assert [(row["beyond"], row["linf"]) for row in differences("a b").values()] == 3 * [(1, 1)]
    assert run("diff a a").returncode == 0


def test_diff_of_integers_against_reals():
    for path, kind in (("a", "i8"), ("b", "f8")):
        cells = neighbours("i8", 2**62).astype(kind)
        plain(path, {"u": cells, "records": np.array([(cell, 7) for cell in cells], f"{kind},i2")})
    for line in ("a b", "b a"):
        assert [(row["beyond"], row["linf"]) for row in differences(line).values()] == 2 * [(2, 1)]


@each_middle
def test_diff_of_averages(kind, middle):
    plain("fine", {"u": np.array([middle - 1, middle + 1, middle + 1, middle + 1], kind)})
    plain("coarse", {"u": np.array([middle, middle], kind)})
    found = differences("fine coarse --coarsen")["u"]
    assert (found["beyond"], found["linf"], found["argmax"]) == (1, 1, [1])
