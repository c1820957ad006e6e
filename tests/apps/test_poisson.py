"""blockfold-poisson."""

import math

import pytest
from runs import MOST_RANKS, attempt, field, history, refused, run, snapshots


def test_converges_at_second_order():
    run("poisson3d", "coarse", "mesh.cells=20,24,28")
    run("poisson3d", "fine", "mesh.cells=40,48,56")
    coarse, fine = history("coarse"), history("fine")
    assert fine["step"][-1] > 100
    assert fine["residual"][-1] <= 1e-10 * fine["residual"][0]
    for name in ("l1_error", "l2_error", "linf_error"):
        print(name, math.log2(coarse[name][-1] / fine[name][-1]))
        assert math.log2(coarse[name][-1] / fine[name][-1]) == pytest.approx(2, abs=0.1)
    solution = field(snapshots("fine")[-1], "solution")
    assert (solution.max(), math.fsum(solution.flat) / solution.size) == (
        fine["max"][-1],
        pytest.approx(fine["mean"][-1], 3e-16),
    )


def test_the_residuals_are_the_same_on_any_split():
    settings = "mesh.cells=20,14,9 output.every=1"
    right = run("poisson3d", "a", settings)
    assert right.count(b"\n") > 50
    for threads, ranks, block in [(3, 1, "5,7,3"), (1, 2, "1,4,9"), (2, 3, "6,5,4"), (1, 4, "20,9,9")]:
        more = {"threads": threads, "ranks": min(ranks, MOST_RANKS)}
        assert run("poisson3d", block, f"{settings} mesh.block={block}", **more) == right, block


def test_a_restart_ends_in_the_same_bytes():
    settings = "mesh.cells=20,14,9 output.every=1"
    right = run("poisson3d", "whole", settings)
    assert attempt("poisson3d", "a", f"{settings} solver.iterations=17").returncode == 1
    refused("is past the deck's end", "poisson3d", "a", f"{settings} solver.iterations=16", "--restart a")
    assert (
        run("poisson3d", "b", f"{settings} mesh.block=5,7,3", "--restart a", ranks=min(2, MOST_RANKS))
        == right
    )
    assert run("poisson3d", "a", settings, "--restart a") == right


def test_too_few_iterations_are_an_error():
    result = attempt("poisson3d", "a", "mesh.cells=8,8,8 solver.iterations=3")
    assert result.returncode == 1
    assert "above solver.tolerance after 3 iterations" in result.stderr
    refused("solver.tolerance must be from", "poisson3d", "b", "solver.tolerance=1")
