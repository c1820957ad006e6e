"""What the apps share: the same bytes on any split, restarts, and their output."""

import json
import math
import os
import shutil
import subprocess
from pathlib import Path

import h5py
import pytest
from runs import INPUTS, MOST_RANKS, PROGRAMS, SMALL, attempt, history, refused, run, snapshots


@pytest.mark.parametrize("deck", ["sedov", "kelvin_helmholtz"])
def test_the_history_is_the_same_on_any_split(deck):
    right = run(deck, "a", SMALL[deck])
    assert right.count(b"\n") == 9
    for threads, ranks, block in [(3, 1, "5,7,3"), (1, 2, "1,4,8"), (2, 3, "6,5,4"), (1, 4, "12,9,8")]:
        settings = f"{SMALL[deck]} mesh.block={block}"
        assert run(deck, block, settings, threads=threads, ranks=min(ranks, MOST_RANKS)) == right, block


@pytest.mark.parametrize("deck", ["heat3d", "sedov"])
def test_a_restart_ends_in_the_same_bytes(deck):
    right = run(deck, "whole", SMALL[deck])
    # It ends on a step that has no row in the whole run, and has an earlier snapshot on one that has.
    run(
        deck,
        "a",
        f"{SMALL[deck]} time.steps=7 output.snapshot_every=6 mesh.block=5,5,5",
        ranks=min(2, MOST_RANKS),
    )
    with open("a/history.csv", "a") as file:
        file.write("1")
    for folder, step, ranks in [("b", 7, 3), ("a", 7, 1), ("a", 6, 1), ("a", 20, 1)]:
        settings = f"{SMALL[deck]} mesh.block=4,10,3"
        options = f"--restart a/snapshot_{step:08}.h5" + (" --overwrite" if step == 6 else "")
        assert run(deck, folder, settings, options, ranks=min(ranks, MOST_RANKS)) == right


def test_a_restart_loses_nothing_unasked():
    whole = run("sod", "a", "output.snapshot_every=100")
    os.symlink("a/snapshot_00000100.h5", "link.h5")
    shutil.copy("link.h5", "copy.h5")
    refused("a/snapshot_00000200.h5 is later than the restart", "sod", "a", "", "--restart link.h5")
    refused("copy.h5 has no history beside it", "sod", "a", "", "--restart copy.h5 --overwrite")
    Path("a/history.csv").write_bytes(whole.replace(b"\n", b"\r\n"))
    for name in (
        "snapshot_00000351.h5.tmp12",
        "snapshot_00000351.h5.xdmf.tmp3",
        "checkpoint_00000007.h5.tmp0",
    ):
        Path("a", name).touch()
    assert run("sod", "a", "", "--restart link.h5 --overwrite") == whole
    assert [path.name[14:] for path in sorted(Path("a").glob("snap*[!f]"))] == ["000.h5", "100.h5", "350.h5"]
    assert not list(Path("a").glob("*.tmp*"))


@pytest.mark.parametrize("ranks", sorted({1, min(2, MOST_RANKS)}))
def test_a_run_goes_past_its_first_end_as_if_unbroken(ranks):
    right = run("sod", "whole", "output.every=1 time.end=0.03")
    run("sod", "a", "output.every=1 time.end=0.01")
    for end in (0.02, 0.02, 0.03):
        before = {path: path.read_bytes() for path in snapshots("a")}
        rows = run(
            "sod", "a", f"output.every=1 output.snapshot_every=1 time.end={end}", "--restart a", ranks=ranks
        )
        assert history("a")["time"][-1] == end
        assert {path: path.read_bytes() for path in before} == before
    assert rows == right
    assert snapshots("a")[-1].read_bytes() == snapshots("whole")[-1].read_bytes()
    refused("would be replaced", "sod", "a", "time.end=0.0300001", "--restart a")


def test_a_restart_takes_an_edited_snapshot_as_it_is():
    run("sod", "a", "time.end=0.01")
    with h5py.File(snapshots("a")[-1], "r+") as file:
        file["fields/density"][0, 0, 0, 0] = 2
    run("sod", "b", "output.every=1 time.end=0.02", "--restart a")
    assert history("b")["density_max"][history("b")["time"] == 0.01].tolist() == [2]


@pytest.mark.parametrize("name", ["density", "momentum_x", "momentum_z", "energy"])
def test_a_nan_is_never_taken_for_a_time_step(name):
    run("sod", "a", "time.steps=1")
    with h5py.File(snapshots("a")[-1], "r+") as file:
        file["fields"][name][2, 0, 0, 5] = math.nan
    refused("has NaN or infinity in block 2", "sod", "a", "", "--restart a")


def test_a_folder_may_begin_with_a_home(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    assert attempt("sod", "~/runs", "time.steps=0").returncode == 0
    refused("~no-such-user, which is no user's home", "sod", "~no-such-user/runs")
    refused("names a variable", "sod", "runs/$USER")
    assert (os.listdir(), os.listdir("home")) == (["home"], ["runs"])


@pytest.mark.skipif(MOST_RANKS == 1, reason="built without MPI")
def test_a_path_may_have_a_colon_under_romio(monkeypatch):
    # MPICH has only ROMIO. Open MPI has it too, under a name that changes with the version.
    monkeypatch.setenv("OMPI_MCA_io", "^ompio")
    run("sod", "a", "time.steps=1")
    run("sod", "12:30", "time.steps=1", ranks=2)
    assert snapshots("12:30")[0].read_bytes() == snapshots("a")[0].read_bytes()


def test_a_restart_that_does_not_suit_the_deck_changes_nothing():
    before = run("sedov", "a", SMALL["sedov"])
    run("heat3d", "b", SMALL["heat3d"])
    for cause, deck, settings, snapshot in [
        ("has a grid of 8×10×12 cells", "sedov", "mesh.cells=12,12,12", "a"),
        ("has another domain than the deck", "sedov", "mesh.upper=1,1,1", "a"),
        ("has another gas.gamma", "sedov", "gas.gamma=1.5", "a"),
        ("is past the deck's end", "sedov", "time.steps=5", "a"),
        ('has no field "density"', "sedov", "", "b"),
        ("No such file", "sedov", "", "c"),
        ("another time step", "heat3d", "time.cfl=0.5", "b"),
        ("a/history.csv is from another run", "heat3d", "", "b"),
    ]:
        refused(cause, deck, "a", f"{SMALL[deck]} {settings}", f"--restart {snapshot}/snapshot_00000020.h5")
    assert Path("a/history.csv").read_bytes() == before


def test_a_new_run_does_not_overwrite_another():
    first = run("sod", "a", "output.snapshot_every=100")
    Path("a/notes.txt").write_text("mine")
    refused("a/history.csv is from another run", "sod", "a", "time.steps=1")
    assert Path("a/history.csv").read_bytes() == first
    os.remove("a/history.csv")
    refused("a/snapshot_00000000.h5 is from another run", "sod", "a", "time.steps=1")
    run("sod", "a", "time.steps=1", "--overwrite")
    assert sorted(os.listdir("a")) == [
        "history.csv",
        "notes.txt",
        "snapshot_00000001.h5",
        "snapshot_00000001.h5.xdmf",
    ]


def test_a_log_has_plain_rows_and_a_summary():
    lines = attempt("sod", "a").stdout.splitlines()
    assert all(line.isprintable() for line in lines)
    assert [int(line.split()[0]) for line in lines[2:-1]] == list(history("a")["step"])
    assert "cell updates a second" in lines[-1]
    assert 0 < float(lines[-1].split("%")[0].split()[-1]) < 100


def test_a_deck_from_windows_gives_the_same_run():
    text = (INPUTS / "sod.toml").read_text().replace("1.0", "1").replace("\n", "\r\n")
    Path("deck.toml").write_bytes(text.encode("utf-8-sig"))
    assert run("deck.toml", "a") == run("sod", "b")


@pytest.mark.skipif(not (PROGRAMS / "blockfold").exists(), reason="built without the command")
def test_stats_agrees_with_the_history_to_the_bit():
    def stats(deck):
        run(deck, deck, f"{SMALL[deck]} mesh.block=5,7,3")
        output = subprocess.check_output([PROGRAMS / "blockfold", "stats", "--json", snapshots(deck)[-1]])
        return json.loads(output)["fields"], {name: values[-1] for name, values in history(deck).items()}

    fields, row = stats("sedov")
    assert fields["density"]["integral"] == row["mass"]
    for name in ("momentum_x", "momentum_y", "momentum_z", "energy"):
        assert fields[name]["integral"] == row[name]
    for name in ("density", "pressure"):
        assert (fields[name]["min"], fields[name]["max"]) == (row[f"{name}_min"], row[f"{name}_max"])
    fields, row = stats("heat3d")
    assert [fields["temperature"][key] for key in ("min", "max", "mean")] == [
        row[key] for key in ("min", "max", "mean")
    ]
    assert fields["temperature"]["argmax"] == [row[f"max_{axis}"] for axis in "kji"]
