"""`stats` and `list` on plain datasets."""

import math
import os
import pty
import shlex
import subprocess
from fractions import Fraction

import h5py
import numpy as np
import pytest
from command import output, plain, refused, rows, run, stats, strict_json
from layouts import CARTESIAN, Mesh, athena


def test_gives_every_key():
    plain("a.h5", {"group/rho": np.array([1, 5, -3, 5], ">i2").reshape(2, 1, 2)})
    right = {"count": 4, "min": -3, "max": 5, "sum": 8, "mean": 2, "std": math.sqrt(11), "l1": 14}
    right |= {"l2": math.sqrt(60), "nan": 0, "inf": 0, "argmin": [1, 0, 0], "argmax": [0, 0, 1]}
    assert stats("a.h5") == stats("a.h5 /group/rho") == {"group/rho": right}
    assert output("stats a.h5") == (
        "field      count  min  max  sum  mean         std  l1          l2  nan  inf   argmin   argmax\n"
        "group/rho      4   -3    5    8     2  3.31662479  14  7.74596669    0    0  (1,0,0)  (0,0,1)\n"
    )
    assert stats("a.h5 --keys max,count") == {"group/rho": {"max": 5, "count": 4}}


NEEDS_LZF = pytest.mark.skipif(os.environ.get("HAS_LZF") == "0", reason="built without liblzf")
STORAGES = [
    {},
    {"chunks": (7, 11, 13)},
    {"chunks": (50, 40, 60), "compression": "gzip"},
    {"chunks": (16, 5, 64), "compression": "gzip", "shuffle": True},
    {"chunks": (50, 40, 60), "shuffle": True, "fletcher32": True},
    pytest.param({"chunks": (16, 5, 64), "compression": "lzf", "shuffle": True}, marks=NEEDS_LZF),
    pytest.param({"chunks": (50, 40, 60), "compression": "lzf", "fletcher32": True}, marks=NEEDS_LZF),
]


@pytest.mark.parametrize("storage", STORAGES)
def test_is_exact_for_every_type_and_storage(storage):
    random = np.random.default_rng(1)
    shape = (53, 41, 67)
    fields = {kind: random.normal(3, 100, shape).astype(kind) for kind in ("<f8", ">f8", "<f4", ">f4", "<f2")}
    fields |= {
        kind: random.integers(-100, 100, shape).astype(kind)
        for kind in ("i1", "u1", ">i2", "u2", "i4", ">u4", ">i8", "?")
    }
    plain("a.h5", fields, **storage)
    results = stats("a.h5")
    for name, stored in fields.items():
        values = stored.astype(float)
        result = results[name]
        assert (result["count"], result["min"], result["max"]) == (values.size, values.min(), values.max()), (
            name
        )
        assert (result["sum"], result["l1"]) == (math.fsum(values.flat), math.fsum(abs(values).flat)), name
        assert result["argmin"] == list(np.unravel_index(values.argmin(), shape)), name
        assert result["argmax"] == list(np.unravel_index(values.argmax(), shape)), name
        assert [result["mean"], result["std"], result["l2"]] == pytest.approx(
            [values.mean(), values.std(), np.linalg.norm(values)], 1e-12
        )
    assert output("stats a.h5 --json", threads=1) == output("stats a.h5 --json", threads=3)


@pytest.mark.parametrize("binades", [0, 20, 21, 23, 46, 47, 49, 72, 75, 600])
@pytest.mark.parametrize("scale", [1, 2.0**-250, 2.0**249])
def test_is_exact_however_widely_the_values_spread(binades, scale):
    """The large values cancel, so that the least bit of any of the others shows."""
    random = np.random.default_rng(binades)
    mesh = Mesh((32, 16, 8), (16, 16, 8), refined=False)
    values = random.uniform(1, 2, 2048) * 2.0 ** -random.integers(0, binades + 1, 2048) * scale
    values = np.concatenate([values, np.where(values > 2.0 ** (1 - binades) * scale, -values, 0)])
    athena("a", mesh)
    with h5py.File("a", "r+") as file:
        file["cons"][0] = values.reshape(2, 8, 16, 16)
    result = stats("a dens")["dens"]
    products = values * mesh.volumes(CARTESIAN).ravel()
    right = [math.fsum(terms) for terms in (values, abs(values), products, abs(products))]
    assert [result[key] for key in ("sum", "l1", "integral", "volume_l1")] == right
    right = [math.sqrt(math.fsum(terms)) for terms in (values**2, values * products)]
    assert [result["l2"], result["volume_l2"]] == pytest.approx(right, rel=1e-15, abs=0)


def test_the_deviation_survives_a_large_mean():
    values = 1 + np.random.default_rng(4).integers(0, 4, 5000) * 2.0**-52
    plain("a.h5", {"u": values})
    assert stats("a.h5")["u"]["std"] == pytest.approx((values - 1).std(), rel=1e-14, abs=0)


def test_reads_unwritten_chunks_user_blocks_and_other_files():
    np.arange(4.0).tofile("raw.bin")
    plain("part.h5", {"u": np.arange(6.0)})
    with h5py.File("a.h5", "w", userblock_size=512) as file:
        file["after"] = np.arange(5.0)
        file.create_dataset("holes", (10, 10), "f8", chunks=(5, 5), fillvalue=2)[0, 0] = 3
        file.create_dataset("never", (10,), "f8")
        file.create_dataset("outside", (4,), "f8", external=[("raw.bin", 0, 32)])
        file["linked"] = h5py.ExternalLink("part.h5", "u")
        layout = h5py.VirtualLayout((6,), "f8")
        layout[:] = h5py.VirtualSource("part.h5", "u", (6,))
        file.create_virtual_dataset("virtual", layout)
    sums = {name: result["sum"] for name, result in (stats("a.h5") | stats("a.h5 linked")).items()}
    assert sums == {"after": 10, "holes": 201, "never": 0, "outside": 6, "virtual": 15, "linked": 15}
    assert "linked is a link to another file" in run("stats a.h5").stderr
    with h5py.File("top.h5", "w") as file:
        for name, source in [("nested", ("a.h5", "virtual")), ("itself", (".", "itself"))]:
            layout = h5py.VirtualLayout((6,), "f8")
            layout[:] = h5py.VirtualSource(*source, (6,))
            file.create_virtual_dataset(name, layout)
    assert stats("top.h5 nested")["nested"]["sum"] == 15
    refused("stats top.h5 itself", "itself is made of itself")
    os.remove("part.h5")
    refused("stats top.h5 nested", "top.h5: its virtual dataset needs part.h5")
    os.truncate("raw.bin", 8)
    refused("stats a.h5 virtual", "a.h5: its virtual dataset needs part.h5: No such file")
    refused("stats a.h5 outside", "a.h5: outside has its values in raw.bin, which is missing or too short")


def test_reads_a_file_that_is_being_written_for_readers():
    with h5py.File("a.h5", "w", libver=("v110", "v110")) as file:
        dataset = file.create_dataset("u", data=[1.0, 2], maxshape=(None,), chunks=(2,), compression="gzip")
        file.swmr_mode = True
        assert stats("a.h5")["u"]["sum"] == 3
        dataset.resize((3,))
        dataset[2] = 4
        dataset.flush()
        assert stats("a.h5")["u"]["sum"] == 7


def test_long_doubles_keep_every_digit():
    step = np.finfo(np.longdouble).eps
    plain("a.h5", {"u": 1 + step * np.array([1, 3, 0, 0]), "v": [[1 + step, -1]]})
    results = stats("a.h5")
    assert [results["u"][key] for key in ("argmin", "argmax")] == [[2], [1]]
    assert results["u"]["std"] == pytest.approx(math.sqrt(1.5) * float(step), rel=1e-15, abs=0)
    assert results["v"]["sum"] == step
    assert float(rows("profile a.h5 v --along 0")[0]["mean"]) == step / 2


def test_integers_keep_every_digit():
    fields = {
        "signed": np.array([2**63 - 1, 2**63 - 2, 2**63 - 3, 2**63 - 1]),
        "unsigned": np.array([2**64 - 1, 2**64 - 3], "u8"),
    }
    fields["least"] = np.array([-(2**63), -(2**63), 1])
    plain("a.h5", fields)
    for name, result in stats("a.h5").items():
        values = fields[name].tolist()
        mean = Fraction(sum(values), len(values))
        assert [result[key] for key in ("min", "max", "sum", "l1")] == [
            min(values),
            max(values),
            sum(values),
            sum(map(abs, values)),
        ]
        assert result["std"] == pytest.approx(
            math.sqrt(sum((v - mean) ** 2 for v in values) / len(values)), 1e-15
        )
        assert result["argmin"] == [values.index(min(values))]
    assert str(2**65 - 4) in output("stats a.h5 unsigned")
    assert stats(f"a.h5 signed --where 'signed=={2**63 - 2}'")["signed"]["count"] == 1


def test_stays_valid_json_at_the_edges():
    fields = {"scalar": 7.0, "empty": np.zeros((3, 0)), "null": h5py.Empty("f8"), "zeros": [0.0, -0.0]}
    fields |= {
        "bad": [1, np.nan, np.inf, -np.inf, np.nan],
        "huge": [1e300, -1e300],
        "tiny": [1e-300, -1e-300],
    }
    plain("a.h5", fields)
    results = stats("a.h5")
    assert (results["scalar"]["sum"], results["scalar"]["argmax"]) == (7, [])
    for name in ("empty", "null"):
        assert [results[name][key] for key in ("count", "sum", "max", "mean", "argmax")] == [
            0,
            0,
            "-Infinity",
            "NaN",
            None,
        ]
    assert [results["bad"][key] for key in ("nan", "inf", "min", "argmin")] == [2, 2, "NaN", [1]]
    assert (math.copysign(1, results["zeros"]["min"]), results["zeros"]["argmin"]) == (-1, [1])
    assert [results["huge"]["std"], results["tiny"]["std"]] == pytest.approx(
        [1e300, 1e-300], rel=1e-15, abs=0
    )
    skipped = stats("a.h5 bad --skip-nan")["bad"]
    assert [skipped[key] for key in ("count", "nan", "max", "argmax")] == [3, 0, "Infinity", [2]]


def test_applies_netcdf_packing():
    with h5py.File("a.nc", "w") as file:
        file["packed"] = np.array([-1, -2, 4, 7], "i2")
        file["packed"].attrs.update(
            _FillValue=np.int16(-1), missing_value=[7, 8], _Unsigned="true", scale_factor=0.5, add_offset=1
        )
        file["holes"] = np.array([np.nan, 1e20, 2], "f4")
        file["holes"].attrs.update(_FillValue=np.float32("nan"), missing_value=1e20)
        file["odd"] = [1]
        file["odd"].attrs["scale_factor"] = "half"
    results = stats("a.nc packed holes")
    assert [results["packed"][key] for key in ("count", "min", "max", "argmin")] == [2, 3, 32768, [2]]
    assert [results["holes"][key] for key in ("count", "sum", "nan")] == [1, 2, 0]
    refused(
        "stats a.nc odd", "odd cannot be unpacked: the attribute scale_factor of odd does not hold numbers"
    )


def test_selects_cells():
    u, v = np.random.default_rng(2).random((2, 40, 50, 30))
    plain("a.h5", {"u": u, "v": v, "short": [1.0]})
    for options, chosen in [
        ("--index 0=3", u[3]),
        ("--index 1=10:20,2=:4", u[:, 10:20, :4]),
        ("--region 0=1.5:4 --region 0=:3", u[2]),
        ("--where 'v>0.5' --where 'u <= 0.25'", u[(v > 0.5) & (u <= 0.25)]),
        ("--where 'v<0'", u[:0]),
    ]:
        result = stats(f"a.h5 u {options}")["u"]
        assert (result["count"], result["sum"]) == (chosen.size, math.fsum(chosen.flat)), options
        assert chosen.size == 0 or u[tuple(result["argmax"])] == chosen.max()
    refused("stats a.h5 u --index 0=40", "u has 40 cells along axis 0")
    refused("stats a.h5 u --region x=0:1", "u has no axis x, only 0, 1, 2")
    refused("stats a.h5 u --where 'short>0'", "short has other cells than u")


def test_options_pass_over_datasets_that_they_do_not_fit():
    plain("a.h5", {"group/u": np.full((2, 3), 0.1, "f4"), "time": 1.0})
    for options in ("--index 0=1", "--where 'group/u==0.1'"):
        result = run(f"stats a.h5 {options} --json")
        assert strict_json(result.stdout)["fields"]["group/u"]["count"] > 0
        assert "time is passed over" in result.stderr
    assert len(rows("profile a.h5 --along 1")) == 3
    refused("stats a.h5 --index 2=0", "group/u has no axis 2")
    refused("stats a.h5 u", "did you mean group/u?")
    assert "a plain array has no geometry" in run("stats a.h5 --keys integral").stderr


def test_several_files_give_a_row_each():
    for number in range(3):
        plain(f"{number}.h5", {"u": [number, 0.1], "v": [1]})
    assert [(row["file"], float(row["sum"])) for row in rows("stats 0.h5 1.h5 2.h5 u")] == [
        (f"{n}.h5", n + 0.1) for n in range(3)
    ]
    assert [entry["file"] for entry in strict_json(output("stats 0.h5 1.h5 --json"))] == ["0.h5", "1.h5"]
    os.truncate("1.h5", 1000)
    result = run("stats 0.h5 1.h5 2.h5 -f u")
    assert (result.returncode, result.stdout.count("\n"), result.stderr.count("1.h5: ")) == (2, 3, 1)
    result = run("stats 0.h5 3.h5 2.h5 u")
    assert (result.returncode, result.stdout.count("\n")) == (2, 3)
    assert result.stderr == "blockfold: 3.h5: No such file or directory\n"


def test_names_stay_text():
    names = ['a "b", c', "=1+1", "red\x1b[31m\n", "\u009b2J\u202e", "ρ"]
    plain("a.h5", {name: [1] for name in [*names, b"\xff", b"\xfe"]})
    assert set(stats("a.h5")) == {*names, "\\xff", "\\xfe"}
    assert {'a "b", c', "'=1+1", "red\\x1b[31m\\x0a", "ρ"} < {row["field"] for row in rows("stats a.h5")}
    for line in ("stats a.h5", "list a.h5", "histogram a.h5", "diff a.h5 a.h5"):
        assert output(line).replace("\n", "").isprintable()
    assert run("stats a.h5 " + shlex.quote("red\x1b[32m\n")).stderr[:-1].isprintable()


def test_passes_over_text_unless_it_is_named():
    plain("a.h5", {"rho": np.ones((2, 3), "f4"), "title": "text"})
    result = run("stats a.h5 --json")
    assert list(strict_json(result.stdout)["fields"]) == ["rho"]
    assert result.stderr == "blockfold: a.h5: title is not numeric, and is passed over\n"
    refused("stats a.h5 rho title", "a.h5: title is not numeric")
    assert strict_json(output("list a.h5 --json"))["fields"]["rho"] == {
        "type": "float32",
        "shape": [2, 3],
        "cells": 6,
    }


def test_help_and_version():
    for command in ("", "list", "stats", "profile", "histogram", "diff", "locate"):
        assert "Examples:" in output(f"{command} --help")
    assert "backends: " in output("--version")


def test_streams_in_little_memory_and_shows_progress_on_a_terminal():
    with h5py.File("a.h5", "w") as file:
        file["ballast"] = np.zeros(10**7)
        file.create_dataset("vast", (2**36,), "f8", chunks=(2**16,))
    reader, terminal = pty.openpty()
    with subprocess.Popen([os.environ["BLOCKFOLD"], "stats", "a.h5", "vast"], stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        while shown.count(b"% a.h5: vast") < 5:
            shown += os.read(reader, 100)
        with open(f"/proc/{process.pid}/status") as status:
            peak = next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))
        process.kill()
    os.close(reader)
    assert peak < 128 * 1024
