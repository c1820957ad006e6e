"""The example of a migration gets the answers that its code had, with the same bits on any ranks."""

import functools
import re
import subprocess

import pytest
from runs import MPIRUN, PROGRAMS


@functools.cache
def output(ranks, scalars):
    program = PROGRAMS.parent / "apps/examples/amr_migration"
    return subprocess.check_output([*MPIRUN, str(ranks), program, str(scalars)], text=True)


def results(ranks, scalars):
    rows = re.findall(r"(.*) before (\S+) after (\S+)", output(ranks, scalars))
    return {name: (float(before), float(after)) for name, before, after in rows}


@pytest.mark.parametrize(("ranks", "scalars"), [(1, 3), (3, 3), (1, 0)])
def test_before_and_after_agree(ranks, scalars):
    found = results(ranks, scalars)
    assert len(found) == 2 * (3 + scalars + 1 + 8 + 2)
    for name, (before, after) in found.items():
        assert after == pytest.approx(before, rel=1e-12, abs=0), name


def test_after_has_the_same_bits_on_one_and_three_ranks():
    one, three = (re.sub(r"before \S+", "", output(ranks, 3)) for ranks in (1, 3))
    assert one == three
    assert one.count("time step is set on level 2") == 2


@pytest.mark.parametrize("run", ["2-D", "3-D"])
def test_the_masses_are_the_integrals(run):
    # The density is linear, so its mean is its value in the middle of the domain.
    mass = 1.8 * 1.4 * 0.7 * (1 + 1.137 * 0.9 + 0.871 * 0.7 + 0.613 * 0.35)
    after = {name: pair[1] for name, pair in results(3, 3).items()}
    assert after[f"{run} history[0]"] == pytest.approx(mass, rel=1e-14)
    assert after[f"{run} history[5]"] == pytest.approx(mass / 4, rel=1e-14)
    assert sum(after[f"{run} histogram[{n}]"] for n in range(8)) == pytest.approx(mass, rel=1e-14)
