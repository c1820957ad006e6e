"""`diff`."""

import math
import shutil
import signal

import h5py
import numpy as np
import pytest
from command import plain, refused, run, strict_json
from layouts import Mesh, athena, flash, parthenon


def diff(line, status):
    result = run(f"diff --json {line}")
    report = strict_json(result.stdout)
    assert (result.returncode, report["agree"]) == (status, status == 0), result.stderr
    return report["fields"]


def test_gives_norms_the_place_and_a_status():
    plain("a", {"u": [[1.0, 2], [103, np.nan]], "v": [np.inf]})
    plain("b", {"u": [[1.0, 6], [100, np.nan]], "v": [np.inf]})
    assert diff("a b", 1)["u"] == {"count": 4, "beyond": 2, "l1": 7, "l2": 5, "linf": 4, "argmax": [0, 1]}
    for options, status in [
        ("v", 0),
        ("--atol 4", 0),
        ("--atol 3.9", 1),
        ("--rtol 0.7", 0),
        ("--rtol 0.5", 1),
        ("u --index 1=0 --rtol 0.03", 0),
    ]:
        diff(f"a b {options}", status)
    diff("b a --rtol 0.7", 1)
    refused("diff a none", "none: No such file")
    refused("diff a b --atol -1", "at least 0")


def test_no_tolerance_hides_a_nan_an_infinity_or_a_fill_value():
    plain("a", {"nan": [1.0, np.nan], "inf": [1.0, 1], "fill": [1, 2]})
    plain("b", {"nan": [1.0, 1], "inf": [1.0, np.inf], "fill": [1, 2]})
    with h5py.File("b", "r+") as file:
        file["fill"].attrs["_FillValue"] = 2
    assert [(r["beyond"], r["argmax"]) for r in diff("a b --atol 1e300 --rtol 1", 1).values()] == [
        (1, [1])
    ] * 3


def test_integers_keep_every_digit():
    plain("a", {"u": [2**62 + 1, 2**63 - 1]})
    plain("b", {"u": [2**62, -(2**63)]})
    assert [diff("a b", 1)["u"][key] for key in ("beyond", "l1", "linf")] == [2, 2**64, 2**64 - 1]


def test_an_integer_differs_from_the_double_that_it_rounds_to():
    plain("a", {"u": [2**62 + 1]})
    plain("b", {"u": [2.0**62]})
    assert diff("a b", 1)["u"]["linf"] == diff("b a", 1)["u"]["linf"] == 1


def test_what_was_not_compared_does_not_agree():
    parthenon("a", Mesh())
    refused("diff a a --region x=50:60", "choose no cell of dens")
    plain("b", {"u": [1]})
    with h5py.File("b", "r+") as file:
        file["v"] = h5py.ExternalLink("a", "tracer")
    diff("b b", 1)
    plain("b", {"u": [1], "bytes": np.void(b"opaque")})
    diff("b b", 1)
    diff("b b u", 0)


def ragged(last):
    return {"data": np.array([np.ones(1), np.array([2.0, last])], object), "dtype": h5py.vlen_dtype("f8")}


KINDS = {
    "complex": lambda last: {"data": [1j, 2 + last * 1j]},
    "record": lambda last: {"data": np.array([(b"a", 1, 2), (b"b", 2, last)], "S3,>f4,i2")},
    "nested": lambda last: {"data": np.array([((1, [2, last]),)], [("in", [("a", "u1"), ("b", "f8", 2)])])},
    "enum": lambda last: {"data": [4, last], "dtype": h5py.enum_dtype({"four": 4, "seven": 7})},
    "list": ragged,
    "chunks": lambda last: {"data": np.append(np.zeros(200000), last * 1j), "compression": "gzip"},
}


@pytest.mark.parametrize("kind", KINDS)
def test_compares_the_numbers_in_any_type(kind):
    for path, last in (("a", 4), ("b", 7)):
        with h5py.File(path, "w") as file:
            file["time"], file["title"] = 1.0, path
            file.create_dataset("psi", **KINDS[kind](last))
    for line in ("a b", "a b psi"):
        assert [diff(line, 1)["psi"][key] for key in ("beyond", "linf")] == [1, 3]
    diff("a a", 0)
    diff("a b --atol 3", 0)


def test_records_must_have_the_same_members_and_lists_the_same_lengths():
    plain("a", {"u": np.array([(1, 2)], [("x", "f8"), ("y", "i4")])})
    plain("b", {"u": np.array([(2, 1)], [("y", "f4"), ("x", "i8")])})
    diff("a b", 0)
    plain("b", {"u": np.array([(1, 2, 3)], [("x", "f8"), ("y", "i4"), ("z", "i4")])})
    diff("a b", 1)
    for path, length in (("a", 2), ("b", 3)):
        with h5py.File(path, "w") as file:
            file.create_dataset("u", (1,), h5py.vlen_dtype("f8"))[0] = np.ones(length)
    diff("a b", 1)


def test_a_long_double_keeps_every_digit():
    one = np.longdouble(1)
    step = np.finfo(one).eps
    plain("a", {"u": [one, one + step], "v": [np.finfo(one).max], "w": [np.finfo(one).tiny]})
    plain("b", {"u": [one, one], "v": [np.finfo(one).max / 2], "w": [0 * one]})
    results = diff("a b", 1)
    assert ([result["beyond"] for result in results.values()], results["u"]["linf"]) == ([1, 1, 1], step)
    diff("a b u --index 0=0", 0)


def test_a_difference_may_be_beyond_a_double():
    plain("a", {"u": [1e308]})
    plain("b", {"u": [-1e308]})
    diff("a b --rtol 1", 1)
    if np.finfo(np.longdouble).max > np.finfo(float).max:
        diff("a b --rtol 2.5", 0)


@pytest.mark.parametrize(
    ("write", "name"), [(flash, "fcx1"), (parthenon, "dust/SwarmVars/x"), (athena, "extra")]
)
def test_compares_what_a_mesh_file_holds_beside_its_fields(write, name):
    for path, value in (("a", 1.0), ("b", 2.0)):
        write(path, Mesh())
        with h5py.File(path, "r+") as file:
            file[name] = np.full((20, 2, 2, 5), value)
    assert diff("a b", 1)[name]["beyond"] == 400
    diff("a a", 0)
    diff("a b dens", 0)
    assert f"{name} is not among the mesh's fields" in run("stats a").stderr


def test_compares_values_on_faces_as_they_are_stored():
    for path in "abc":
        parthenon(path, Mesh())
        with h5py.File(path, "r+") as file:
            file["u"].attrs["TopologicalLocation"] = "Face"
            file["u"][3, 1, 1, 0, 0, 0] += path == "b"
            file["Locations/z"][:] += path == "c"
    diff("a a", 0)
    assert diff("a b", 1)["u"]["beyond"] == 1
    diff("a c dens", 1)


def test_compares_attributes_and_the_time():
    for path, value in (("a", 1), ("b", 2)):
        plain(path, {"u": [1]})
        with h5py.File(path, "r+") as file:
            file.attrs.update(time=value, same=3, author=path)
    assert list(diff("a b", 1)) == ["u", "@time"]
    diff("a b u", 0)
    shutil.copyfile("a", "b")
    with h5py.File("b", "r+") as file:
        file["u"].attrs["gamma"] = 1.4
    diff("a b", 1)
    for path in "ab":
        athena(path, Mesh())
    with h5py.File("b", "r+") as file:
        file.attrs["Time"] = 0.5
    assert diff("a b", 1)["@time"]["linf"] == 0.25


def test_a_field_that_the_selection_does_not_fit_is_compared_whole():
    plain("a", {"u": [1, 2], "time": 1.0})
    plain("b", {"u": [1, 3], "time": 2.0})
    assert [result["beyond"] for result in diff("a b --index 0=0", 1).values()] == [1, 0]


def test_coordinates_agree_to_their_precision():
    for path in "ab":
        athena(path, Mesh())
    with h5py.File("b", "r+") as file:
        file["x2f"][:] += 1e-7
    diff("a b", 1)
    diff("a b --rtol 1e-6", 0)
    with h5py.File("b", "r+") as file:
        file["x2f"] = file.pop("x2f")[()].astype("f4")
    diff("a b", 0)


def test_threads_that_cannot_start_are_not_a_difference(monkeypatch):
    plain("a", {"u": np.ones(100000)})
    monkeypatch.setenv("OMP_STACKSIZE", "1000000G")
    # A build with no OpenMP needs no such stack, and then the files agree.
    assert run("diff a a", threads=4).returncode in (0, 2, -signal.SIGABRT)


def test_a_flat_mesh_compares_whatever_its_rank():
    athena("a", Mesh((8, 6, 1), (4, 2, 1)))
    flash("b", Mesh((8, 6, 1), (4, 2, 1)))
    assert diff("a b dens", 0)["dens"]["count"] == diff("b a dens", 0)["dens"]["count"] == 72
    athena("a", Mesh((8, 6, 1), (4, 2, 1), refined=False))
    flash("b", Mesh((8, 6, 1), (8, 3, 1), refined=False))
    with h5py.File("b", "r+") as file:
        file["dens"][1, 0, 1, 5] += 1
    assert diff("a b dens", 1)["dens"]["argmax"] == diff("b a dens", 1)["dens"]["argmax"] == [0, 4, 5]


def test_a_uniform_mesh_compares_whatever_its_blocks_or_format():
    athena("a", Mesh((48, 36, 40), (4, 6, 5), refined=False), ghosts=1)
    other = Mesh((48, 36, 40), (16, 4, 40), refined=False)
    for write in (athena, parthenon):
        write("b", other)
        assert diff("a b dens", 0)["dens"]["count"] == diff("b a dens", 0)["dens"]["count"] == 48 * 36 * 40
    flash("b", other)
    with h5py.File("b", "r+") as file:
        file["refine level"][:] = 3
        file["dens"][4, 39, 1, 2] += 0.5
    for line in ("a b dens", "b a dens"):
        result = diff(line, 1)["dens"]
        assert (result["beyond"], result["argmax"], result["linf"]) == (1, [39, 5, 18], pytest.approx(0.5))
        assert result["volume_l2"] == pytest.approx(0.5 * math.sqrt(1.5 / (48 * 36 * 40)))


def test_refined_meshes_compare_without_their_parents():
    athena("a", Mesh())
    flash("b", Mesh())
    assert diff("a b dens", 0)["dens"]["count"] == Mesh().values().size


def test_different_cells_or_fields_do_not_agree():
    def differ(line, cause):
        result = run(f"diff {line}")
        assert result.returncode == 1
        assert cause in result.stderr

    athena("a", Mesh())
    athena("b", Mesh(refined=False))
    differ("a b", "their numbers of cells differ")
    athena("b", Mesh(), coordinates="cylindrical")
    differ("a b", "their geometries differ")
    athena("b", Mesh())
    with h5py.File("b", "r+") as file:
        file["x2f"][:] += 1
    differ("a b", "their coordinates differ in y")
    plain("a", {"u": np.ones((2, 3)), "v": [1]})
    plain("b", {"u": np.ones((3, 2)), "w": [1]})
    for cause in ("their shapes differ", "b: has no field v", "a: has no field w"):
        differ("a b", cause)
