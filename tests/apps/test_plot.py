"""blockfold-plot."""

import importlib
import json
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
from runs import PROGRAMS, field, history, run, snapshots


@pytest.fixture
def draw(monkeypatch):
    """Gives the figure for a command line."""
    run("sedov", "a", "mesh.cells=12,10,8 mesh.block=5,7,3 problem.radius=0.15 time.steps=20 output.every=3")
    monkeypatch.syspath_prepend(PROGRAMS / "blockfold-plot")
    parse = importlib.import_module("blockfold_plot.main").parse

    def figure(line):
        monkeypatch.setattr(sys, "argv", ["blockfold-plot", *line.split()])
        arguments = parse()
        return arguments.draw(arguments)

    return figure


def test_draws_the_files_own_numbers(draw):
    (snapshot,) = snapshots("a")
    density = field(snapshot, "density")
    line = draw("history a/history.csv mass density_max").axes[1].lines[0]
    assert np.array_equal(line.get_data(), [history("a")["time"], history("a")["density_max"]])
    line = draw(f"profile {snapshot} density --along y").axes[0].lines[0]
    assert line.get_ydata() == pytest.approx(density.mean((0, 2)))

    plane = np.zeros((8, 12))
    for patch in draw(f"slice {snapshot} density --at y=0.12").axes[0].collections:
        corners = np.rint(patch.get_coordinates() / [0.5 / 12, 0.5 / 8]).astype(int)
        (i, k), (end_i, end_k) = corners[0, 0], corners[-1, -1]
        plane[k:end_k, i:end_i] = patch.get_array().reshape(end_k - k, end_i - i)
    assert np.array_equal(plane, density[:, 2])


def image(figure, panel=0):
    (mesh,) = figure.axes[panel].collections
    rows, columns, _ = mesh.get_coordinates().shape
    return np.ma.filled(mesh.get_array(), np.nan).reshape(rows - 1, columns - 1)


def test_projects_fields_and_expressions(draw):
    (snapshot,) = snapshots("a")
    density, pressure = field(snapshot, "density"), field(snapshot, "pressure")
    assert image(draw(f"project {snapshot} density --along x")) == pytest.approx(density.mean(2) * 0.5)
    by_mass = image(draw(f"project {snapshot} pressure/density --weight density*volume"))
    assert by_mass == pytest.approx(pressure.sum(0) / density.sum(0))
    line = draw(f"profile {snapshot} pressure/density --along z --weight density*volume").axes[0].lines[0]
    assert line.get_ydata() == pytest.approx(pressure.sum((1, 2)) / density.sum((1, 2)))


def test_draws_results_from_a_run_the_command_or_a_text(draw):
    run("sedov", "b", "mesh.cells=12,10,8 problem.radius=0.15 time.steps=4 output.snapshot_every=2")
    files = " ".join(map(str, snapshots("b")))
    Path("text").write_text(
        "top = argmax(density)\nhash = fingerprint(density)\n"
        "`a/b` = max(density, by = cells(z))\nmap = max(density, by = [cells(y), cells(x)])"
    )
    words = [PROGRAMS / "blockfold", "eval", *snapshots("b"), "-f", "text", "--json", "-o", "all.hdf5"]
    Path("all.json").write_bytes(subprocess.check_output(words))
    densities = np.array([field(path, "density") for path in snapshots("b")])
    for line in ("results all.json", "results all.hdf5", f"eval {files} -f text"):
        figure = draw(line)
        numbers, curves, _ = figure.axes
        assert np.array_equal(numbers.lines[0].get_ydata(), densities.max((1, 2, 3)))
        assert np.array_equal([curve.get_ydata() for curve in curves.lines], densities.max((2, 3)))
        assert curves.get_ylabel() == "a/b"
        assert np.array_equal(image(figure, 2), densities[-1].max(0))

    figure = draw("results b/tables_00000004.hdf5 b/tables_00000002.hdf5 column phase")
    assert image(figure) == pytest.approx(densities[-1].mean(0) * 0.5**3 / 120)
    assert (figure.axes[1].get_xlabel(), figure.axes[1].get_xscale()) == ("density", "log")


@pytest.mark.parametrize("layout", ["athena", "parthenon", "flash"])
def test_slices_and_projects_a_refined_mesh(draw, monkeypatch, layout):
    monkeypatch.syspath_prepend(Path(__file__).parent.parent / "command")
    layouts = importlib.import_module("layouts")
    mesh = layouts.Mesh()
    getattr(layouts, layout)("mesh.h5", mesh)
    fine = np.zeros((8, 12, 16))
    for block, values in zip(mesh.blocks(), mesh.values(), strict=True):
        cells = np.kron(values, np.ones((2 - block.level,) * 3))
        corner = np.array(block.location[::-1]) * cells.shape
        fine[tuple(map(slice, corner, corner + cells.shape))] = cells
    listing = subprocess.check_output([PROGRAMS / "blockfold", "list", "mesh.h5", "--json"])
    name = next(iter(json.loads(listing)["fields"]))
    assert image(draw(f"slice mesh.h5 {name} --at z=0.1")) == pytest.approx(fine[1])
    coarse = fine[:, 0].reshape(4, 2, 8, 2).mean((1, 3))
    assert image(draw(f"slice mesh.h5 {name} --at y=0.25 --level 0")) == pytest.approx(coarse)
    assert image(draw(f"project mesh.h5 {name} --along x")) == pytest.approx(fine.mean(2) * 2)


def test_slices_and_projects_a_plotfile_whose_ratios_differ(draw, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent.parent / "command")
    layouts = importlib.import_module("patch_layouts")
    # The last box covers half of a root cell's width, so that a pixel of level 0 has cells of two levels.
    boxes = [*layouts.BOXES[:2], [((2, 1, 1), (3.5, 3, 2))]]
    mesh = layouts.Patches(ratios=((4, 4, 2), (2, 2, 2)), root_boxes=boxes)
    layouts.plotfile("plt", mesh)
    fine = mesh.masses(3 * [lambda x: x]) / mesh.widths(2).prod()
    assert image(draw("slice plt rho --at z=0.2")) == pytest.approx(fine[4])
    coarse = fine[4].reshape(6, 8, 8, 8).mean((1, 3))
    assert image(draw("slice plt rho --at z=0.2 --level 0")) == pytest.approx(coarse)
    assert image(draw("project plt rho --along x")) == pytest.approx(fine.mean(2) * 2)


def test_slices_and_projects_a_plain_array(draw):
    values = np.arange(120.0).reshape(2, 3, 4, 5)
    with h5py.File("plain.h5", "w") as file:
        file["group/u"], file["x"], file["level"] = values, np.arange(5), np.arange(3)
    assert np.array_equal(image(draw("slice plain.h5 group/u")), values[1, 1])
    assert np.array_equal(image(draw("slice plain.h5 group/u --at axis0=0 --at x=4")), values[0, :, :, 4])
    assert np.array_equal(image(draw("project plain.h5 group/u")), values.sum((0, 1)))


def test_a_reduction_in_a_slice_sees_every_cell(draw):
    (snapshot,) = snapshots("a")
    density = field(snapshot, "density")
    drawn = image(draw(f"slice {snapshot} density/max(density,where=z>0.25) --at z=0.01"))
    assert np.array_equal(drawn, density[0] / density[4:].max())


def test_a_field_may_have_any_name(draw):
    values = np.arange(24.0).reshape(2, 3, 4)
    names = ["image", "plotted", "any_cell", "on_level_0"]
    with h5py.File("plain.h5", "w") as file:
        file.update(dict.fromkeys(names, values))
    assert np.array_equal(image(draw(f"project plain.h5 {'+'.join(names)}")), 4 * values.sum(0))


def test_a_uniform_projection_has_one_colour(draw):
    (mesh,) = draw(f"project {snapshots('a')[0]} 0.7").axes[0].collections
    assert np.ptp(mesh.get_array()) > 0
    assert np.ptp(mesh.norm(mesh.get_array())) < 1e-9


def test_a_history_may_have_fingerprints_and_places(draw):
    Path("h.csv").write_text(
        'step,"a,b",hash,p,p_i,p_j,p_k,e_k\n0,1,00ff-ab,2,0,0,0,5\n1,nan,01ff-cd,3,1,1,1,6\n'
    )
    assert [axes.get_ylabel() for axes in draw("history h.csv").axes] == ["a,b", "p", "e_k"]


def test_writes_a_png_or_one_line(draw, tmp_path):
    def plot(line):
        return subprocess.run(
            [sys.executable, PROGRAMS / "blockfold-plot", *line.split()], capture_output=True, text=True
        )

    (snapshot,) = snapshots("a")
    assert plot(f"slice {snapshot} pressure --log").returncode == 0
    assert (tmp_path / "slice.png").read_bytes().startswith(b"\x89PNG")
    for line, cause in [
        ("history a/history.csv mas", "has no column mas; did you mean mass?"),
        (f"profile {snapshot} densty", "did you mean density?"),
        (f"slice {snapshot} density --at z=2", "has z from 0 to 0.5, so not 2"),
        (f"slice {snapshot} density --at z", "expects AXIS=X"),
        (f"slice {snapshot} mean(density)", "is a result"),
        (f"profile {snapshot} {snapshot} density", "give one snapshot"),
        ("slice none.h5 density", "none.h5: No such file"),
        (f"results {snapshot}", "use eval"),
        ("results a/history.csv", "use history"),
        ("results a/tables_00000020.hdf5 shell", "did you mean shells?"),
        (f"project {snapshot} density --along w", "has no axis w"),
        ("history a/history.csv -o a/history.csv", "ends in .png"),
    ]:
        result = plot(line)
        assert (result.returncode, result.stderr.count("\n")) == (1, 1), result.stderr
        assert cause in result.stderr
