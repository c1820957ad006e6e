"""Coordinates and areas by the CF conventions, against NumPy."""

import math
import os
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from climate import EARTH, LATITUDES, LONGITUDES, RADIUS, TAS, areas, axis, noise, write
from command import output, refused, rows, run, stats, strict_json

AREAS = np.broadcast_to(areas(LATITUDES, LONGITUDES), TAS.shape)
LAT, LON = EARTH["lat"][1], EARTH["lon"][1]
NORTH, EAST = {"units": "degrees_north"}, {"units": "degrees_east"}
SPHERE = 4 * np.pi * RADIUS**2


def near(value):
    return pytest.approx(value, rel=1e-12)


def check(line, values, volumes, name="tas"):
    result = stats(f"a {name} {line}")[name]
    volumes = np.broadcast_to(volumes, values.shape)
    assert (result["count"], result["sum"]) == (values.size, math.fsum(values.flat))
    assert result["volume"] == near(volumes.sum())
    assert result["volume_mean"] == near(np.average(values, weights=volumes))


def evaluate(text):
    return strict_json(output(f"eval a --json -e 'it = {text}'"))["results"]["it"]


def notes(name="tas"):
    return run(f"stats a {name}").stderr


@pytest.mark.parametrize("kind", ["NETCDF3_CLASSIC", "NETCDF4"])
def test_areas_come_from_the_bounds(kind):
    write("a", EARTH, kind)
    check("", TAS, AREAS)
    assert notes("") == ""
    table = dict(zip(*(line.split() for line in output("stats a tas").splitlines()), strict=True))
    assert float(table["volume_mean"]) == pytest.approx(np.average(TAS, weights=AREAS))
    assert "mean" not in table
    result = stats("a tas")["tas"]
    assert result["mean"] == near(TAS.mean())
    _, row, column = np.unravel_index(TAS.argmax(), TAS.shape)
    assert [result["argmax_position"][name] for name in ("lat", "lon")] == [LAT[row], LON[column]]


@pytest.mark.parametrize(
    ("line", "times", "bands", "columns"),
    [
        ("--region lat=-30:27.5", [0, 1, 2], [3, 4, 5], range(12)),
        ("--region lon=-60:60", [0, 1, 2], range(7), [0, 1, 10, 11]),
        ("--region lon=300:420,time=40:,lat=:0", [1, 2], [4, 5, 6], [0, 1, 10, 11]),
        ("--region lon=-90:90,lon=30:330 --index lon=2:,lat=0", [0, 1, 2], [0], [2, 9, 10]),
        ("--where 'lat>50' --where 'lon < 40 and time < 20'", [0], [0, 1], [0, 1]),
    ],
)
def test_cells_are_chosen_by_their_coordinates(line, times, bands, columns):
    write("a", EARTH)
    chosen = np.ix_(times, bands, columns)
    check(line, TAS[chosen], AREAS[chosen])


def test_a_range_is_rounded_as_the_coordinates_were():
    packed = ("y", np.int16([5, 1, 3]), {"scale_factor": 10.0})
    write("a", {"x": ("x", np.float32([0.1, 0.7, 0.9])), "y": packed, "u": ("y x", noise(3, 3))})
    assert stats("a u --region x=0.7:0.9,y=30:")["u"]["sum"] == math.fsum(noise(3, 3)[::2, 1])


def test_text_profiles_and_tables_follow_falling_latitudes():
    write("a", EARTH)
    north = LAT > 0
    assert evaluate("mean(tas, weight = volume, where = lat > 0)") == near(
        np.average(TAS[:, north], weights=AREAS[:, north])
    )
    assert evaluate("sum(time * tas)") == near(TAS.sum((1, 2)) @ EARTH["time"][1])
    table = evaluate("max(tas, by = [cells(lat), cells(lon)])")
    assert table["edges"] == [list(LATITUDES[::-1]), list(LONGITUDES)]
    assert table["values"] == TAS.max(0)[::-1].tolist()
    halves = [float(row["volume_mean"]) for row in rows("profile a tas --along lat --bins 2")]
    assert halves == near([np.average(TAS[:, half], weights=AREAS[:, half]) for half in (~north, north)])


def test_a_field_is_repeated_along_the_dimensions_that_it_lacks():
    land = np.arange(84, dtype="i4").reshape(7, 12) % 5
    extra = {
        "land": ("lat lon", land, {"_FillValue": 4}),
        "gain": ("time lon", noise(3, 12)),
        "p0": ("", 2.0),
    }
    write("a", EARTH | extra | {"one": ("time lat", noise(3, 7)), "other": ("lat time2", noise(7, 3))})
    kept = np.broadcast_to((land > 1) & (land != 4), TAS.shape)
    check("--where 'land>1'", TAS[kept], AREAS[kept])
    assert evaluate("sum(p0 * gain * tas)") == near((2 * noise(3, 12)[:, None] * TAS).sum())
    assert evaluate("sum(land + 0 * tas)") == 3 * land[land != 4].sum()
    refused("stats a land --weight tas", "tas has other cells than land")
    write("a", {"u": ("x y", noise(3, 3)), "v": ("y x", noise(3, 3))})
    refused("stats a u*v", "v has other cells than u")


@pytest.mark.parametrize(
    ("latitudes", "bands", "longitudes", "sectors"),
    [
        ([90, 30, -30, -90], [90, 60, 0, -60, -90], [0, 120, 240, 360], [0, 60, 180, 300, 360]),
        ([-59.4, -19.9, 19.9, 59.4], [-90, -39.65, 0, 39.65, 90], [180, 270, 0, 90], [0, 90, 180, 270, 360]),
        ([10, 12, 16, 18], [9, 11, 14, 17, 19], [7, 5, 3, 1], [8, 6, 4, 2, 0]),
    ],
)
def test_with_no_bounds_the_cells_meet_halfway(latitudes, bands, longitudes, sectors):
    axes = {
        "lat": ("lat", np.array(latitudes, float), NORTH),
        "lon": ("lon", np.array(longitudes, float), EAST),
    }
    write("a", axes | {"tas": ("lon lat", noise(4, 4))})
    check("", noise(4, 4), areas(bands, sectors).T)
    assert "there are no usable bounds for lon and lat" in notes()


def test_cells_do_not_reach_across_a_gap():
    # Two bands of latitudes, and a region across the first meridian, cut out of a global grid.
    bands, sectors = np.arange(90, -91, -10.0), np.arange(-5, 356, 10.0)
    kept = [0, 1, 2, 14, 15], [0, 1, 2, 34, 35]
    axes = {
        "lat": ("lat", bands[kept[0]] - 5, NORTH),
        "lon": ("lon", sectors[kept[1]] + 5, EAST),
        "tas": ("lat lon", noise(5, 5)),
    }
    write("a", axes)
    check("", noise(5, 5), areas(bands, sectors)[np.ix_(*kept)])
    write("a", axes | {"lon": ("lon", [0.0, 10, 20, 30, 350], EAST)})
    assert "longitudes do not give its cells' widths" in notes()


def test_a_repeated_meridian_counts_once():
    cyclic = np.concatenate([TAS, TAS[..., :1]], -1)
    write("a", EARTH | axis("lon", [*LONGITUDES, 375], **EAST) | {"tas": ("time lat lon", cyclic)})
    result = stats("a tas")["tas"]
    assert (result["volume"], result["integral"]) == near((3 * SPHERE, (TAS * AREAS).sum()))
    assert "there are no usable bounds for lon," in notes()


def test_bounds_may_wrap_but_must_hold_their_coordinates():
    write("a", EARTH | {"lon_bnds": ("lon two", EARTH["lon_bnds"][1] % 360)})
    check("", TAS, AREAS)
    assert notes() == ""
    write("a", EARTH | {"lat_bnds": ("lat two", EARTH["lat_bnds"][1][::-1])})
    assert "there are no usable bounds for lat," in notes()


def test_a_zonal_mean_stands_for_its_band_on_the_files_own_planet():
    mars = {"mars": ("", 0.0, {"earth_radius": RADIUS / 2})}
    write("a", EARTH | mars | {"zonal": ("lat", noise(7), {"grid_mapping": "mars"})})
    check("", noise(7), AREAS[0].sum(1) / 4, "zonal")


def test_longitudes_that_are_not_known_do_not_pass_for_whole_bands():
    bands = axis("lat", LATITUDES, **NORTH)
    for longitudes in ({}, {"lon": ("lon", np.radians(LON), {"units": "radians"})}):
        write("a", bands | longitudes | {"tas": ("time lat lon", TAS)})
        assert "volume" not in stats("a tas")["tas"]
        assert "the axis lon has no coordinates in degrees east" in notes()
    write("a", bands | {"tas": ("time lat member", TAS)})
    check("", TAS, AREAS.sum(2, keepdims=True))


def test_levels_count_by_their_thickness_if_they_have_bounds():
    levels = axis("level", [1000, 900, 500, 0], units="hPa")
    values = noise(3, 3, 7, 12)
    write("a", EARTH | levels | {"u": ("time level lat lon", values)})
    check("--region level=600:", values[:, :2], AREAS[0] * np.reshape([100, 400], (2, 1, 1)), "u")
    write("a", EARTH | {"level": levels["level"], "u": ("time level lat lon", values)})
    check("", values, AREAS[0], "u")
    assert "each of its levels counts by its area alone" in notes("u")


@pytest.mark.parametrize(("words", "shape"), [("j i", (190, 200)), ("cell", (40000,))])
def test_areas_come_from_a_cell_measure(words, shape):
    area, values = noise(*shape), noise(2, 2, *shape)
    area.flat[5::7] = -1
    variables = axis("depth", [0, 1, 4], positive="down") | {
        "area": (words, area, {"_FillValue": -1}),
        "lat": (words, area - 250, NORTH),
        "size": (f"depth {words}", noise(2, *shape)),
        "tas": (f"time depth {words}", values, {"cell_measures": "area: area", "coordinates": "lat"}),
        "u": (f"time depth {words}", values, {"cell_measures": "area: area volume: size"}),
        "volume": ("", 0.0),
    }
    write("a", variables)
    volumes = np.multiply.outer([1, 3], np.maximum(area, 0))
    check("", values, volumes)
    check("--where 'volume < 1 and lat > 0'", values[..., area > 250], volumes[..., area > 250])
    check("", values, noise(2, *shape), "u")
    assert evaluate("integral(tas)") == near((values * volumes).sum())
    assert sum(float(row["volume"]) for row in rows("histogram a tas")) == near(2 * volumes.sum())
    refused("stats a tas --region lat=0:", "--where takes a condition on the field lat")


def test_a_measure_in_another_file_gives_way_only_to_what_is_right():
    outside = {"cell_measures": "area: areacella"}
    write("a", EARTH | {"tas": ("time lat lon", TAS, outside)})
    check("", TAS, AREAS)
    assert "the cell measure areacella is not in this file" in notes()
    write("a", {"j": ("j", np.arange(7.0)), "tas": ("time j i", TAS, outside)})
    assert "volume" not in stats("a tas")["tas"]
    assert "left out, because the cell measure areacella is not in this file" in notes()


@pytest.mark.parametrize(("units", "scale"), [("degrees", 1), ("radian", np.pi / 180)])
def test_areas_come_from_corners(units, scale):
    # An octant, a lune's upper half with a missing corner, and a face of a cube.
    cube = np.degrees(np.arctan(np.sqrt(0.5)))
    north = np.array([[0, 0, 90, 90], [0, 90, 0, np.nan], [-cube, -cube, cube, cube]])
    east = np.array([[0, 90, 0, 0], [350, 0, 20, np.nan], [-45, 45, 45, -45]])
    variables = {"tas": ("time cell", noise(2, 3), {"coordinates": "longitude latitude"})}
    for name, corners in (("latitude", north), ("longitude", east)):
        variables[name] = ("cell", corners[:, 0] * scale, {"units": units, "bounds": f"{name}s"})
        variables[f"{name}s"] = ("cell corner", corners * scale)
    write("a", variables, "NETCDF4")
    check("", noise(2, 3), SPHERE / np.array([8, 24, 6]))


def test_coordinates_that_cannot_be_used_are_never_taken_for_indices():
    write("a", EARTH | {"lon": ("lon", LON, EAST | {"_FillValue": 30.0})})
    assert "lon has missing values" in notes()
    assert "volume" not in stats("a tas")["tas"]
    assert "has no axis lon" in run("stats a tas --region lon=0:5").stderr
    write("a", {"lat": ("lat", [0.0, 100], NORTH), "tas": ("lat", [1.0, 2])})
    assert "latitudes do not give its cells' widths" in notes()


def test_plots(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "apps/plot")
    monkeypatch.setenv("PATH", str(Path(os.environ["BLOCKFOLD"]).parent), prepend=os.pathsep)
    parse = import_module("blockfold_plot.main").parse

    def image(line):
        monkeypatch.setattr(sys, "argv", ["blockfold-plot", *line.split()])
        arguments = parse()
        (mesh,) = arguments.draw(arguments).axes[0].collections
        return np.ravel(mesh.get_array()).tolist()

    levels = {"level": ("level", [850.0, 500, 10]), "u": ("level lat lon", TAS), "v": ("z y x", TAS)}
    write("a", EARTH | levels)
    assert image("slice a u --at level=800") == list(TAS[0, ::-1].flat)
    assert image("project a tas --along lat") == near(list(np.average(TAS, 1, AREAS).flat))
    assert image("project a v") == near(list(TAS.sum(0).flat))
