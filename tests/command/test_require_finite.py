"""`stats --require-finite`."""

import os
import shlex

import numpy as np
import pytest
from command import output, plain, run

MPIRUN = shlex.split(os.environ.get("MPIRUN", ""))


@pytest.fixture(autouse=True)
def _files(folder):
    plain("good.h5", {"u": [1.0, 2], "v": [3, 0]})
    plain("bad.h5", {"u": np.append(np.ones(100000), [-np.inf, np.nan, np.nan]), "v": [3, 0]})


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("good.h5", 0),
        ("bad.h5", 1),
        ("good.h5 bad.h5 good.h5 --json", 1),
        ("bad.h5 --keys fingerprint", 1),
        ("bad.h5 v", 0),
        ("good.h5 1/v", 1),
        ("bad.h5 u --index 0=:100000", 0),
        ("bad.h5 u --skip-nan", 1),
        ("bad.h5 absent.h5", 2),
    ],
)
def test_prints_the_same_with_a_status(line, status):
    result = run(f"stats {line} --require-finite")
    assert (result.returncode, result.stdout) == (status, run(f"stats {line}").stdout)


def test_names_the_field_whichever_rank_has_the_cell():
    result = run("stats bad.h5 --require-finite", launcher=[*MPIRUN, "3"] if MPIRUN else [], threads=1)
    assert (result.returncode, result.stdout) == (1, output("stats bad.h5"))
    assert result.stderr.count("bad.h5: u is not finite: of its 100003 cells, 2 are NaN and 1 infinite") == 1
