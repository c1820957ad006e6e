"""netCDF files that are cut short, absurd or damaged. CI also runs this under ASan and UBSan."""

import os
import random
from pathlib import Path

import numpy as np
import pytest
from climate import CLASSIC, EARTH, netcdf, write
from command import refused, run_capped, stats

SEEDS = range(int(os.environ.get("DAMAGE_SEEDS", "12")))


@pytest.mark.parametrize("kind", CLASSIC)
@pytest.mark.parametrize("first", ["time", "y"])
def test_a_classic_file_that_is_cut_short(kind, first):
    # Zeros are just what the library would make up.
    write("good", {"u": (f"{first} x", np.ones((3, 900))), "v": (first, np.zeros(3))}, kind)
    good = Path("good").read_bytes()
    assert stats("good")["v"]["count"] == 3
    for length in (4, 30, 64, 100, 5000, len(good) - 9000, len(good) - 1):
        Path("bad").write_bytes(good[:length])
        refused("stats bad", "cut short", run_capped)


def test_room_after_the_header_does_not_hide_a_cut():
    write("a", {"u": ("x", np.ones(50))}, history="long " * 400)
    with netcdf.Dataset("a", "r+") as file:
        file.delncattr("history")
    assert stats("a")["u"]["sum"] == 50
    contents = Path("a").read_bytes()
    Path("a").write_bytes(contents[: contents.rindex(b"\x3f\xf0") + 7])
    refused("stats a", "do not hold all of u, which is 50")


@pytest.mark.parametrize("kind", CLASSIC)
def test_absurd_numbers_in_a_classic_header(kind):
    write("good", {"u": ("time row", np.ones((3, 77)), {"note": "n" * 600})}, kind)
    good = Path("good").read_bytes()
    width = 8 if kind == "NETCDF3_64BIT_DATA" else 4
    for place, number, cause in [
        (4, 2**31 - 1, "do not hold all of u, which is 2147483647 by 77"),
        (8 + width, 2**28, "no room for all its dimensions"),
        (good.index(b"row") + 4, 2**28, "cut short"),
        (good.index(b"row") + 4, 256**width - 1, "cut short"),
        (good.index(b"row") - width, 2**31 - 1, "damaged"),
        (good.index(b"note") + 8, 2**31 - 1, "no room for all an attribute's values"),
        (good.index(b"note") + 4, 12 << 8 * (width - 4), "there is no type 12"),
        (good.index(b"note") - 2 * width, 2**29, "no room for all its attributes"),
        (good.index(b"u\0\0\0") + 4, 2**29, "no room for all a variable's dimensions"),
        (good.index(b"u\0\0\0") - 2 * width, 2**27, "all its variables, of which it declares 134217728"),
    ]:
        Path("bad").write_bytes(good[:place] + number.to_bytes(width, "big") + good[place + width :])
        refused("stats bad", cause, run_capped)
    name = good.index(b"row") - width
    long = good[:name] + (300).to_bytes(width, "big") + b"r" * 300 + good[name + width + 4 :]
    begin = long.index(b"\x3f\xf0")
    Path("bad").write_bytes(long[: begin - 4] + begin.to_bytes(4, "big") + long[begin:])
    refused("stats bad", "a name has more than 256 bytes")


def test_a_long_file_that_declares_too_many_things():
    write("good", {"u": ("x", np.ones(100000), {"note": "n"})})
    good = Path("good").read_bytes()
    for name, count, cause in [
        (b"u\0\0\0", 2**16 + 1, "lists 65537 variables, and the limit is 65536"),
        (b"note", 2**13 + 1, "lists 8193 attributes, and the limit is 8192"),
    ]:
        place = good.index(name) - 8
        Path("bad").write_bytes(good[:place] + count.to_bytes(4, "big") + good[place + 4 :])
        refused("stats bad", cause, run_capped)


def test_absurd_dimensions_in_netcdf4():
    with netcdf.Dataset("a", "w") as file:
        for name, size in (("lat", 2**31), ("x", 2**29)):
            file.createDimension(name, size)
        file.createVariable("lat", "f8", "lat", chunksizes=[1000])
        file.createVariable("u", "f4", ("lat", "x"), chunksizes=[10, 10])
    result = run_capped("stats a u")
    assert (result.returncode, result.stdout) == (2, "")
    assert "a: u is declared as" in result.stderr


@pytest.mark.parametrize("kind", [*CLASSIC, "NETCDF4"])
def test_changed_bytes(kind):
    write("good", EARTH | {"u": ("lat lon", np.ones((7, 12), "i2"), {"cell_measures": "area: tas"})}, kind)
    good = Path("good").read_bytes()
    places = np.flatnonzero(np.frombuffer(good[: 8000 if kind == "NETCDF4" else 1200], "u1")).tolist()
    refusals = 0
    for seed in SEEDS:
        draw = random.Random(seed)
        bad = bytearray(good)
        for place in draw.sample(places, draw.randint(1, 3)):
            bad[place - draw.choice([0, 0, 1, 3])] = draw.choice([0, 1, 127, 255, draw.randrange(256)])
        Path("bad").write_bytes(bad)
        result = run_capped("stats bad --json")
        context = f"seed {seed}: {result.stderr}"
        assert result.returncode in (0, 2), context
        # ASan tells of an allocation that it refuses, where malloc only fails.
        lines = [line for line in result.stderr.splitlines() if "Sanitizer failed to allocate" not in line]
        assert all(line.startswith("blockfold: bad: ") for line in lines), context
        assert kind == "NETCDF4" or "in a fault" not in result.stderr, context
        refusals += result.returncode == 2
    assert refusals > 0
