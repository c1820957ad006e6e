"""Each word of the command line is taken as it was typed."""

import h5py
import numpy as np
import pytest
from command import plain, refused, rows, stats


def test_numbers_are_decimal():
    plain("a.h5", {"u": np.arange(4.0)})
    assert [len(rows(f"histogram a.h5 --bins {bins}")) for bins in ("010", "09")] == [10, 9]
    refused("histogram a.h5 --bins 2.5", "--bins 2.5: expected a whole number")
    refused("diff a.h5 a.h5 --atol ''", "--atol")


def test_a_field_is_not_taken_for_a_file():
    plain("run1.h5", {"rho": [1], "copy.h5": [2], "other": [3]})
    plain("rho", {"rho": [4]})
    assert list(stats("run1.h5 rho copy.h5")) == ["rho", "copy.h5"]
    assert [(row["file"], row["sum"]) for row in rows("stats run1.h5 ./rho rho")] == [
        ("run1.h5", "1"),
        ("./rho", "4"),
    ]


def test_brackets_and_commas_are_part_of_a_name():
    plain("a.h5", {name: [1] for name in ("[a,b]", "a", "b", "++", "list")})
    assert list(stats("a.h5 '[a,b]' ++ list")) == ["[a,b]", "++", "list"]
    assert list(stats("a.h5 -f '[a,b]'")) == ["[a,b]"]


@pytest.mark.parametrize(
    ("stored", "packing", "typed"),
    [
        (np.array([0.2, 0.3, 0.4], "f2"), {}, "0.3"),
        (np.array([2e-6, 3e-6, 4e-6], "f2"), {}, "3e-6"),
        (np.array([2e-40, 3e-40, 4e-40], "f4"), {}, "3e-40"),
        (np.array(["0.2", "0.3", "0.4"], np.longdouble), {}, "0.3"),
        (np.array([2, 3, 4], "i2"), {"scale_factor": 0.1}, "0.3"),
        (
            np.array([2, 3, 4], "i2"),
            {"scale_factor": np.float32(0.01), "add_offset": np.float32(273.15)},
            "273.18",
        ),
        (np.array([2, 3, 4], "f8"), {"scale_factor": 0.1}, "0.3"),
        (np.array([0.2, 0.3, 0.4], "f4"), {"scale_factor": 1e9}, "3e8"),
    ],
)
def test_a_condition_meets_the_value_that_was_written(stored, packing, typed):
    plain("a.h5", {"u": stored})
    with h5py.File("a.h5", "r+") as file:
        file["u"].attrs.update(packing)
    counts = [stats(f"a.h5 --where 'u{sign}{typed}'")["u"]["count"] for sign in ("==", "<=", ">=", "<", ">")]
    assert counts == [1, 2, 2, 1, 1]


def test_a_condition_between_two_values_meets_neither():
    plain("a.h5", {"u": np.array([3, 4], "i2"), "zero": np.zeros(2, "f4")})
    with h5py.File("a.h5", "r+") as file:
        file["u"].attrs["scale_factor"] = 0.1
    for condition, count in [("u==0.31", 0), ("u>=0.31", 1), ("zero>=1e-60", 0)]:
        assert stats(f"a.h5 u --where '{condition}'")["u"]["count"] == count
