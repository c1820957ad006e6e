"""The diagnostics of a deck: columns of the history, and tables beside each snapshot."""

import csv
import json
import math
import os
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from runs import INPUTS, MOST_RANKS, PROGRAMS, SMALL, attempt, field, history, refused, run, snapshots

MORE = """
mass = integral(density)
hottest = argmax(pressure / density)
nowhere = argmin(density, where = density < 0)
dense = count(where = density > mean(density))
`a, "b"` = median(pressure) * time
hash = fingerprint(energy)
"""
SEDOV = SMALL["sedov"]


def sample_text(name):
    return (INPUTS / f"{name}.toml").read_text().split("'''")[1]


def deck_with(text, name="sedov"):
    Path("deck.toml").write_text((INPUTS / f"{name}.toml").read_text().replace(sample_text(name), text))
    return "deck.toml"


def rows(folder):
    with open(f"{folder}/history.csv") as file:
        return list(csv.DictReader(file))


def tables(folder):
    return {path.name: path.read_bytes() for path in sorted(Path(folder).glob("tables_*"))}


def test_columns_and_tables_have_numpys_values():
    run(deck_with(sample_text("sedov") + MORE), "a", f"{SEDOV} mesh.block=5,7,3")
    density, pressure = (field(snapshots("a")[-1], name) for name in ("density", "pressure"))
    row = rows("a")[-1]
    assert row["diagnostics.mass"] == row["mass"]
    assert float(row["hottest"]) == (pressure / density).max()
    cell = np.unravel_index((pressure / density).argmax(), density.shape)
    assert tuple(int(row[f"hottest_{axis}"]) for axis in "kji") == cell
    assert row["nowhere_i"] == "nan"
    assert int(row["dense"]) == (density > math.fsum(density.flat) / density.size).sum()
    assert float(row['a, "b"']) == np.median(pressure) * float(row["time"])
    assert "shells" not in row
    with h5py.File("a/tables_00000020.hdf5") as file:
        assert file["column/values"][:] == pytest.approx(density.sum(0) * 0.5**3 / density.size, rel=1e-14)
        assert file["phase/entries"][:].sum() == pytest.approx(float(row["mass"]), rel=1e-14)


@pytest.mark.skipif(not (PROGRAMS / "blockfold").exists(), reason="built without the command")
@pytest.mark.parametrize("name", ["sedov", "kelvin_helmholtz"])
def test_eval_prints_the_bits_that_the_run_did(name):
    text = sample_text(name) + MORE
    settings = f"{SMALL[name]} mesh.block=5,7,3 output.snapshot_every=12"
    run(deck_with(text, name), "a", settings, threads=2, ranks=min(2, MOST_RANKS))
    by_step = {int(row["step"]): row for row in rows("a")}
    assert list(tables("a")) == [f"tables_{step:08}.hdf5" for step in (0, 12, 20)]
    for step in (12, 20):
        words = [PROGRAMS / "blockfold", "eval", f"a/snapshot_{step:08}.h5", "-e", text]
        printed = json.loads(subprocess.check_output([*words, "--json", "-o", "again.hdf5"]))["results"]
        assert Path("again.hdf5").read_bytes() == tables("a")[f"tables_{step:08}.hdf5"]
        row = by_step[step] | {"mass": by_step[step]["diagnostics.mass"]}
        assert printed.pop("hash") == row["hash"]
        assert printed["hottest"]["index"] == [int(row[f"hottest_{axis}"]) for axis in "kji"]
        for key, result in printed.items():
            if isinstance(result, dict) and "edges" in result:
                continue
            value = result["value"] if isinstance(result, dict) else result
            assert float(value).hex() == float(row[key]).hex(), key


def test_they_are_the_same_on_any_split_and_after_a_restart():
    deck = deck_with(sample_text("sedov") + MORE.replace("argm", "m"))
    settings = f"{SEDOV} output.snapshot_every=8"
    right = run(deck, "whole", settings)
    run(deck, "a", f"{settings} mesh.block=5,7,3 time.steps=8", threads=3)
    assert run(deck, "a", f"{settings} mesh.block=6,5,4", "--restart a", ranks=min(3, MOST_RANKS)) == right
    assert tables("a") == tables("whole")


def test_both_engines_give_the_same():
    text = "peak=argmax(temperature)\\nspread=std(temperature)\\nlayers=integral(temperature,by=cells(z))"
    settings = f'{SMALL["heat3d"]} output.diagnostics="{text}"'
    assert run("heat3d", "a", settings) == run("heat3d", "b", settings, "--team-engine")
    assert tables("a") == tables("b") != {}
    assert list(history("a")["peak_j"]) == list(history("a")["max_j"])


def test_a_restart_may_change_the_text():
    run("sedov", "a", f"{SEDOV} time.steps=6 output.diagnostics=`p,`=max(pressure)")
    run("sedov", "a", f"{SEDOV} time.steps=12 output.diagnostics=top=max(density)", "--restart a")
    run("sedov", "a", f"{SEDOV} time.steps=15 output.diagnostics=`p,`=max(pressure)", "--restart a")
    columns = history("a")
    has_top = np.isin(columns["step"], [6, 9])
    assert np.array_equal(columns["top"], np.where(has_top, columns["density_max"], np.nan), equal_nan=True)
    assert np.array_equal(columns["p,"], np.where(has_top, np.nan, columns["pressure_max"]), equal_nan=True)

    run("heat3d", "heat", SMALL["heat3d"])
    os.replace("a/history.csv", "heat/history.csv")
    refused("has other columns", "heat3d", "heat", SMALL["heat3d"], "--restart heat")


def test_tables_follow_the_rules_of_the_folder():
    run("sedov", "a", f"{SEDOV} output.snapshot_every=10")
    before = tables("a")
    os.remove("a/snapshot_00000020.h5")
    os.remove("a/snapshot_00000020.h5.xdmf")
    refused("a/tables_00000020.hdf5 is later than the restart", "sedov", "a", SEDOV, "--restart a")
    # As a kill between a snapshot and its tables leaves them.
    os.rename("a/tables_00000010.hdf5", "a/tables_00000010.hdf5.tmp7")
    run("sedov", "a", f"{SEDOV} output.snapshot_every=10", "--restart a --overwrite")
    assert tables("a") == before
    run("sedov", "a", f"{SEDOV} output.diagnostics=", "--overwrite")
    assert not tables("a")
    assert "kinetic" not in history("a")


def test_a_table_that_cannot_be_made_costs_no_snapshot():
    result = attempt(deck_with("n = count(by = logbins(density, 4, -max(density), 1))"), "a", SEDOV)
    assert (result.returncode, result.stderr.endswith("^\n"), len(snapshots("a"))) == (1, True, 1)


@pytest.mark.parametrize("ranks", sorted({1, min(2, MOST_RANKS)}))
def test_tables_that_can_never_be_made_are_refused_before_the_run(ranks):
    # These need terabytes.
    large = "".join(f"t{n} = sum(density + {n}, by = bins(pressure, 2e8, 0, 1))\n" for n in range(1000))
    for text, cause in [
        (large, "too large for memory"),
        ("n = count(by = bins(density, 2e6, 1, 0))", "increasing, but they are 1 and 0"),
        ("n = count(by = logbins(density, 2e6, 0, 1))", "positive"),
    ]:
        result = attempt(deck_with(text), "a", SEDOV, ranks=ranks)
        assert (result.returncode, result.stdout, os.path.exists("a")) == (1, "", False)
        assert cause in result.stderr


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("line", "column", "cause"),
    [("b = mean(densty)", 9, "did you mean density?"), ("b = mean(density", 8, "is not closed")],
)
def test_bad_text_is_refused_with_its_place(line, column, cause, newline):
    path = Path(deck_with(f"\na = max(density)\n\n{line}\nc = 2 * a\n"))
    lines = path.read_text().splitlines()
    path.write_bytes(newline.join(lines).encode())
    result = attempt(str(path), "a", SEDOV)
    assert (result.returncode, result.stdout, os.path.exists("a")) == (1, "", False)
    message, shown, caret = result.stderr.splitlines()
    assert message.startswith(f"blockfold-euler: line {lines.index(line) + 1} of deck.toml: ")
    assert cause in message
    assert (shown, caret) == (f"  {line}", " " * (2 + column) + "^")


def test_text_whose_lines_are_not_the_decks_is_named_by_its_key():
    text = (INPUTS / "sod.toml").read_text()
    place = f"deck.toml:{text.count(chr(10)) + 1}"
    Path("deck.toml").write_text(text + 'diagnostics = "a = max(density)\\nb = max(c)"\n')
    assert f"line 2 of output.diagnostics at {place}: " in attempt("deck.toml", "a").stderr
    assert "line 1 of --set output.diagnostics: " in attempt("sod", "a", "output.diagnostics=b=c").stderr
    Path("deck.toml").write_text(text + "diagnostics = 3\n")
    refused(f"{place}: output.diagnostics must be a string", "deck.toml", "a")
