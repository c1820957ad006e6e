"""Writes files with netCDF's own library. A module that imports this is skipped if the build lacks it."""

import importlib
import os

import numpy as np
import pytest

if os.environ["HAS_NETCDF"] == "0":
    pytest.skip("the command was built without netCDF", allow_module_level=True)
netcdf = importlib.import_module("netCDF4")

CLASSIC = ["NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA"]
KINDS = [*CLASSIC, "NETCDF4_CLASSIC", "NETCDF4"]
RADIUS = 6371000


def write(path, variables, kind="NETCDF3_CLASSIC", **attributes):
    """A variable is its dimensions, its stored values and any attributes. Time is unlimited."""
    with netcdf.Dataset(path, "w", format=kind) as file:
        file.setncatts(attributes)
        for name, (words, given, *rest) in variables.items():
            values, own = np.asarray(given), dict(*rest)
            folder, _, base = name.rpartition("/")
            group = file.createGroup(folder) if folder else file
            for dimension, size in zip(words.split(), values.shape, strict=True):
                if dimension not in file.dimensions and dimension not in group.dimensions:
                    group.createDimension(dimension, None if dimension == "time" else size)
            variable = group.createVariable(
                base,
                values.dtype,
                words.split(),
                fill_value=own.pop("_FillValue", None),
                zlib=values.ndim > 2,
            )
            variable.setncatts(own)
            variable.set_auto_maskandscale(False)
            variable[...] = values


def axis(name, faces, **attributes):
    """A coordinate variable with its bounds."""
    faces = np.asarray(faces, float)
    return {
        name: (name, (faces[1:] + faces[:-1]) / 2, {"bounds": f"{name}_bnds", **attributes}),
        f"{name}_bnds": (f"{name} two", np.stack([faces[:-1], faces[1:]], 1)),
    }


def areas(latitudes, longitudes):
    """Between these faces."""
    bands = np.diff(np.sin(np.radians(latitudes)))
    return RADIUS**2 * np.abs(np.outer(bands, np.diff(np.radians(longitudes))))


def noise(*shape):
    return np.random.default_rng(shape).uniform(200, 300, shape)


# Uneven, and from north to south.
LATITUDES = np.array([90, 70, 35, 20, 0, -10, -50, -90.0])
LONGITUDES = np.linspace(-15, 345, 13)
TAS = noise(3, 7, 12)
EARTH = {
    **axis("time", [0, 31, 59, 90], units="days since 2001-01-01"),
    **axis("lat", LATITUDES, units="degrees_north"),
    **axis("lon", LONGITUDES, units="degrees_east"),
    "tas": ("time lat lon", TAS),
}
