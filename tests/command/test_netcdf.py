"""netCDF's conventions, in files that are marked as its library marks them."""

import h5py
import numpy as np
import pytest
from command import plain, refused, rows, stats

# From netcdf.h.
DEFAULT_FILLS = {
    "i2": -32767,
    "u2": 65535,
    "i4": -2147483647,
    "u4": 4294967295,
    "i8": -9223372036854775806,
    "u8": 18446744073709551614,
    "f4": 9.969209968386869e36,
    "f8": 9.969209968386869e36,
}


def kept(values, **attributes):
    plain("a.nc", {"u": values})
    with h5py.File("a.nc", "r+") as file:
        file["u"].attrs.update(attributes)
    return [stats("a.nc")["u"][key] for key in ("count", "sum")]


@pytest.mark.parametrize("mark", ["properties", "fill value", None])
def test_the_default_fill_is_missing_only_in_netcdf(mark):
    with h5py.File("a.nc", "w") as file:
        if mark == "properties":
            file.attrs["_NCProperties"] = np.bytes_("version=2,netcdf=4.9.0")
        for kind, fill in (DEFAULT_FILLS | {"i1": -127, "u1": 255}).items():
            values = np.array([3, fill, 4], kind)
            file.create_dataset(kind, data=values, fillvalue=values[1:2] if mark == "fill value" else None)
        file["own"] = np.array([3, -32767, 4], "i2")
        file["own"].attrs["_FillValue"] = np.int16(3)
    results = stats("a.nc")
    assert {kind: results[kind]["count"] for kind in DEFAULT_FILLS} == dict.fromkeys(
        DEFAULT_FILLS, 2 if mark else 3
    )
    assert [results[name]["sum"] for name in ("i1", "u1", "own")] == [-120, 262, -32763]


def test_cells_outside_the_valid_range_are_missing():
    shorts = np.array([-5, 0, 10, 11], "i2")
    assert kept(shorts, valid_range=np.array([0, 10], "i2"), scale_factor=0.5) == [2, 5]
    assert kept(shorts, valid_min=np.int16(0)) == [3, 21]
    assert kept(shorts, valid_max=10.5) == [3, 5]
    assert kept(shorts, valid_range="0, 10") == [2, 10]
    assert kept([2**62, 2**62 + 1], valid_max=2**62) == [1, 2**62]
    assert kept([1.0, np.inf, 9], valid_max=5, missing_value=1) == [0, 0]
    assert kept(np.array([0.1, 0.2], "f4"), valid_max=0.1) == [1, float(np.float32(0.1))]
    assert kept(np.array([0.1, 2], "f2"), missing_value=0.1) == [1, 2]


def test_the_range_of_unsigned_cells_is_unsigned():
    shorts = np.array([1, -7, -5], "i2")
    assert kept(shorts, _Unsigned="true", valid_range=np.array([0, -6], "i2")) == [2, 65530]
    assert kept(np.array([1, -56, -1], "i1"), valid_range=np.array([0, 250], "i2")) == [2, 201]


@pytest.mark.parametrize("sign", [1, -1])
def test_a_range_with_the_type_of_the_scale_is_unpacked(sign):
    stored = sign * np.array([-1, 0, 3, 4], "i2")
    packing = {"scale_factor": np.float32(sign / 10), "add_offset": np.float32(280)}
    assert kept(stored, valid_range=np.float32([280, 280.3]), **packing) == [2, pytest.approx(560.3)]


def test_a_bare_dimension_is_not_a_field():
    plain("a.nc", {"t": [1.0], "x": np.zeros(3, "f4"), "y": np.zeros(2, "f4"), "_nc4_non_coord_y": [5, 6, 7]})
    with h5py.File("a.nc", "r+") as file:
        file["t"].make_scale("t")
        for name in "xy":
            file[name].make_scale("This is a netCDF dimension but not a netCDF variable.         3")
    assert {name: result["sum"] for name, result in stats("a.nc").items()} == {"t": 1, "y": 18}
    assert {row["field"] for row in rows("list a.nc")} == {"t", "y"}
    refused("stats a.nc x", "x is a netCDF dimension")
