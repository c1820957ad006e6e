"""`eval`: its results, its forms of output and its refusals."""

import math
import os
import shlex
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from command import output, plain, refused, rows, run, strict_json
from layouts import CARTESIAN, LOWER, SPHERICAL, UPPER, Mesh, athena, flash, parthenon

MPIRUN = shlex.split(os.environ.get("MPIRUN", ""))


def results(files, *lines, **options):
    text = " ".join(f"-e {shlex.quote(line)}" for line in lines)
    return strict_json(output(f"eval {files} {text} --json", **options))["results"]


def datasets(path):
    found = {}
    with h5py.File(path) as file:
        file.visititems(
            lambda name, item: found.update(
                {name: item[()].tobytes()} if isinstance(item, h5py.Dataset) else {}
            )
        )
    return found


@pytest.mark.parametrize("write", [athena, parthenon, flash])
def test_every_format_gives_the_same_results(write):
    mesh = Mesh()
    write("a", mesh)
    found = results(
        "a",
        "mass = integral(dens)",
        "fine = count(where = level == 1)",
        "late = 4 * time + max(radius(0.5, 0, 0) - radius(0.5, 0, 0))",
        "least = argmin(dens)",
        "column = integral(dens, by = [cells(y, level = 1), cells(x, level = 1)])",
    )
    assert found["mass"] == pytest.approx(mesh.integral(CARTESIAN), 1e-15)
    assert (found["fine"], found["late"], found["least"]["value"]) == (8 * 16, 1, mesh.values().min())

    right = np.zeros((12, 16))
    for block, masses in zip(mesh.blocks(), mesh.values() * mesh.volumes(CARTESIAN), strict=True):
        parts = 2 - block.level
        part = np.kron(masses.sum(0), np.ones((parts, parts))) / parts**2
        j, i = np.multiply(block.location[1::-1], part.shape)
        right[j : j + part.shape[0], i : i + part.shape[1]] += part
    assert np.array(found["column"]["values"]) == pytest.approx(right, 1e-14)
    assert found["column"]["edges"][1] == pytest.approx(np.linspace(LOWER[0], UPPER[0], 17), 1e-15)


def test_cells_follow_faces_that_obey_no_rule():
    mesh = Mesh()
    athena("a", mesh, coordinates="spherical_polar")
    with h5py.File("a", "r+") as file:
        file["x1f"][:] = file["x1f"][:] ** 1.5
        file.attrs["RootGridX1"] = [LOWER[0] ** 1.5, UPPER[0] ** 1.5, 1]
    found = results(
        "a", "shells = integral(1, by = cells(r))", "fine = integral(1, by = cells(r, level = 1))"
    )
    faces = np.linspace(LOWER[0], UPPER[0], 9) ** 1.5
    angle = (SPHERICAL[1](UPPER[1]) - SPHERICAL[1](LOWER[1])) * UPPER[2]
    assert found["shells"]["edges"] == [list(faces)]
    assert found["shells"]["values"] == pytest.approx(np.diff(faces**3) / 3 * angle, 1e-13)
    assert found["fine"]["values"] == pytest.approx(
        np.diff(np.power(found["fine"]["edges"][0], 3)) / 3 * angle, 1e-13
    )


@pytest.mark.parametrize("sample", ["sample", "small_blocks", "stretched"])
def test_a_snapshot_gives_the_bits_of_its_run(samples, sample):
    right = datasets(f"{sample}.run.h5")
    assert {"mass/values", "peak/index", "hash/words", "shells/entries"} < right.keys()
    for options in [
        {"threads": 1},
        {"threads": 3},
        {"launcher": [*MPIRUN, "3"] if MPIRUN else [], "threads": 1},
    ]:
        assert output(f"eval {sample}.h5 -f {sample}.txt -o out.h5", **options) == ""
        assert datasets("out.h5") == right
        os.remove("out.h5")


def test_each_reduction_leaves_out_only_what_its_own_fields_lack():
    plain("a.nc", {"u": [1.0, -9, 4, 8], "v": [10.0, 20, -9, 80], "w": [1.0, 1, 1, 1]})
    with h5py.File("a.nc", "r+") as file:
        file["u"].attrs["_FillValue"] = file["v"].attrs["_FillValue"] = -9.0
    lines = [
        "a = sum(u)",
        "b = sum(v)",
        "both = u + v",
        "c = sum(both)",
        "d = sum(w * sum(u)) + b",
        "n = count()",
    ]
    found = results("a.nc", *lines, "t = sum(w, by = bins(v, 1, 0, 100))")
    assert (found["t"]["values"], found.pop("t")["nan"]) == ([3], 0)
    assert found == {"a": 13, "b": 110, "c": 99, "d": 162, "n": 4}

    mesh = Mesh()
    parthenon("b", mesh)
    right = {"all": math.fsum(mesh.values().flat), "sparse": math.fsum(mesh.values()[::3].flat)}
    assert results("b", "all = sum(dens)", "sparse = sum(tracer_0)") == right


def test_prints_a_table_csv_and_json():
    plain("a.h5", {"u": [[1.0, 2], [3, 14]]})
    line = "eval a.h5 -e 'n = count(by = bins(u, 2, 0, 4))' -e 'v = u / 2'"
    line += " -e 'total = sum(v)' -e 'top = argmax(u)'"
    assert output(line) == (
        "total  10\ntop    14  x=1,y=1\n\nu from   to  n\n     0    2  1\n     2    4  2\n     4  inf  1\n"
    )
    assert output(f"{line} --csv").splitlines() == [
        "lower,upper,n,total,top,top_position",
        ",,,10,14,x=1 y=1",
        "0,2,1,,,",
        "2,4,2,,,",
        "4,inf,1,,,",
    ]
    table = {
        "keys": ["u"],
        "kinds": ["bins"],
        "edges": [[0, 2, 4]],
        "values": [1, 2],
        "under": 0,
        "over": 1,
        "nan": 0,
    }
    top = {"value": 14, "index": [1, 1], "level": 0, "block": 0, "position": {"x": 1, "y": 1}}
    assert strict_json(output(f"{line} --json")) == {"results": {"n": table, "total": 10, "top": top}}


def test_a_table_of_two_keys_loses_no_cell():
    a, b = np.random.default_rng(5).choice([-1, 0.5, 1.5, 2.5, 9, np.nan], (2, 500))
    plain("a.h5", {"a": a, "b": b})
    table = results("a.h5", "n = count(by = [bins(a, 2, 0, 2), bins(b, 3, 0, 3)])")["n"]
    first = [a == 0.5, a == 1.5, a < 0, a > 2, np.isnan(a)]
    second = [b == 0.5, b == 1.5, b == 2.5, b < 0, b > 3, np.isnan(b)]
    right = np.array([[(p & q).sum() for q in second] for p in first])
    assert (table["values"], table["corners"]) == (right[:2, :3].tolist(), right[2:, 3:].tolist())
    for side, key in enumerate(["under", "over", "nan"]):
        assert table[key] == [right[2 + side, :3].tolist(), right[:2, 3 + side].tolist()]


def test_many_files_make_a_history_and_a_bad_one_costs_only_its_row():
    for number in range(3):
        athena(f"{number}.athdf", Mesh())
        with h5py.File(f"{number}.athdf", "r+") as file:
            file.attrs["Time"] = number
    line = "eval 0.athdf 1.athdf 2.athdf -e 'n = time * count()' --index x=0"
    count = 6 * 4 - 4 + 4 * 8
    assert rows(line) == [{"file": f"{n}.athdf", "time": str(n), "n": str(n * count)} for n in range(3)]
    assert output(line).splitlines()[:2] == ["file     time    n", "0.athdf     0    0"]
    os.truncate("1.athdf", 1000)
    result = run(f"{line} --json -o out.h5")
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert [(each["file"], each["time"]) for each in strict_json(result.stdout)] == [
        ("0.athdf", 0),
        ("2.athdf", 2),
    ]
    with h5py.File("out.h5") as file:
        assert (file["1"].attrs["source"], file["1/n/values"][()]) == ("2.athdf", 2 * count)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_text_from_windows_gives_the_same_results(encoding):
    plain("a.h5", {"ρ": [1.0, 2, 3]})
    Path("text").write_bytes("# Dichte ρ\r\nsquare =\t`ρ`**2 \r\n\r\ntotal = sum(square)".encode(encoding))
    assert results("a.h5 -f text", "half = total / 2") == {"total": 14, "half": 7}


def test_bad_text_is_shown_with_a_caret():
    plain("a.h5", {"density": [1.0], "other": [1.0, 2], "title": "text"})
    Path("text").write_text("# Mass\nm = sum(densty)\n")
    result = run("eval a.h5 -f text")
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.splitlines() == [
        "blockfold: a.h5: line 2 of text: unknown name densty; did you mean density?",
        "  m = sum(densty)",
        "          ^",
    ]
    assert run("eval none.h5 -e 'm = sum(density'").stderr.endswith("^\n")
    assert "a plain array has no geometry" in run("eval a.h5 -e 'm = integral(density)'").stderr
    assert "write a number in its place\n" in run("eval a.h5 -e 'm = time * sum(density)'").stderr
    for options, cause in [
        ("", "eval needs definitions"),
        ("-f none", "none: No such file"),
        ("-f .", ".: Is a directory"),
        ("-e 'twice = 2 * density'", "the text has no reduction"),
        ("-e 'm = sum(density + other)'", "other has other cells than density"),
        ("-e 'm = sum(title)'", "title is not numeric"),
        ("-e 'n = count()'", "has fields of several shapes"),
        ("-e 'm = sum(density)' -o ./a.h5", "it would replace a file that is read"),
    ]:
        refused(f"eval a.h5 {options}", cause)


def test_large_chunks_of_many_fields_take_little_memory():
    values = np.ones(2**23)
    plain("a.h5", dict.fromkeys("abc", values), chunks=(2**21,), compression="gzip", compression_opts=1)
    words = [os.environ["BLOCKFOLD"], "eval", "a.h5", "-e", "total = sum(a + b + c)"]
    peak = 0
    with subprocess.Popen(
        words, env=os.environ | {"OMP_NUM_THREADS": "16"}, stdout=subprocess.PIPE
    ) as process:
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text().splitlines()
            peak = max([peak, *(int(line.split()[1]) for line in status if line.startswith("VmHWM"))])
        assert process.stdout.read().split() == [b"total", str(3 * values.size).encode()]
    assert 0 < peak * 1024 < 256e6
