"""The command as it is built without netCDF's library."""

import os
from pathlib import Path

import h5py
import pytest
from command import output, plain, refused, stats


@pytest.fixture(autouse=True)
def program(monkeypatch):
    if "WITHOUT_NETCDF" not in os.environ:
        pytest.skip("this build has no such command")
    monkeypatch.setenv("BLOCKFOLD", os.environ["WITHOUT_NETCDF"])


@pytest.mark.parametrize("version", [b"\x01", b"\x02", b"\x05"])
def test_a_classic_file_is_told_how_to_build(version):
    Path("a").write_bytes(b"CDF" + version + bytes(60))
    refused("stats a", "a: is a classic netCDF file")
    refused("list a", "-DBLOCKFOLD_WITH_NETCDF=ON")


def test_netcdf4_is_plain_hdf5():
    plain("a", {"u": [1.0, 9.969209968386869e36, 2]})
    with h5py.File("a", "r+") as file:
        file.attrs["_NCProperties"] = "version=2,netcdf=4.9.0"
    assert output("list a").startswith("format: plain HDF5\n")
    assert stats("a")["u"]["sum"] == 3
