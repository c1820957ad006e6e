"""A run that is stopped or killed goes on to the bytes of an unbroken one."""

import os
import resource
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from runs import MOST_RANKS, SMALL, attempt, refused, run, snapshots, words

EACH_STEP = "output.checkpoint_seconds=1e-9"


@contextmanager
def endless(deck, settings=""):
    """A run in the folder `a` that has printed three rows, and the settings that shape its history."""
    lasting = f"{SMALL[deck]} time.steps=1e9" + (" time.end=1e9" if deck != "heat3d" else "")
    with subprocess.Popen(
        words(deck, "a", f"{lasting} {settings}"), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            for _ in range(5):
                process.stdout.readline()
            yield process, lasting
        finally:
            process.kill()


def check_it_goes_on(deck, settings, restart):
    rest = f"{settings} time.steps={int(snapshots('a')[-1].stem.split('_')[1]) + 10}"
    assert run(deck, "a", rest, f"--restart {restart}") == run(deck, "whole", rest)
    assert sorted(os.listdir("a")) == sorted(os.listdir("whole"))


@pytest.mark.parametrize("name", ["INT", "TERM", "HUP", "USR1", "USR2", "ALRM", "XCPU"])
def test_a_signal_writes_a_checkpoint_first(name):
    number = signal.Signals[f"SIG{name}"]
    deck = "kelvin_helmholtz" if name == "TERM" else "heat3d"
    # The run would inherit an ignored SIGHUP if the tests ran under nohup.
    hangup = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    with endless(deck) as (process, settings):
        signal.signal(signal.SIGHUP, hangup)
        refused("a is in use by a run that is still going", deck, "a", SMALL[deck], "--overwrite")
        process.send_signal(number)
        errors = process.communicate(timeout=60)[1]
    (checkpoint,) = snapshots("a")
    assert process.returncode == 128 + number
    assert f"--restart {checkpoint}" in errors
    check_it_goes_on(deck, settings, checkpoint)


def test_a_closed_pipe_writes_a_checkpoint_too():
    with endless("heat3d") as (process, _):
        process.stdout.close()
        assert process.wait(60) == 1
    assert len(snapshots("a")) == 1


@pytest.mark.parametrize("deck", ["heat3d", "sedov"])
def test_a_kill_at_any_moment_leaves_a_checkpoint(deck):
    with endless(deck, EACH_STEP) as (process, settings):
        process.kill()
    assert 1 <= len(snapshots("a")) <= 2
    check_it_goes_on(deck, settings, "a")


def test_checkpoints_change_no_output_and_prune_no_snapshot():
    settings = f"{SMALL['sedov']} output.snapshot_every=7"
    right = run("sedov", "whole", settings)
    os.mkdir("a")
    for folder in ("a", "whole"):
        Path(folder, "checkpoint_00000003.h5.mine").touch()
    # The ranks' clocks pass this time in different steps.
    assert (
        run(
            "sedov",
            "a",
            f"{settings} output.checkpoint_seconds=0.002 mesh.block=5,5,5",
            ranks=min(3, MOST_RANKS),
        )
        == right
    )
    assert sorted(os.listdir("a")) == sorted(os.listdir("whole"))


def test_the_old_checkpoint_stays_if_the_new_one_fails():
    with endless("heat3d") as (process, settings):
        process.terminate()
        process.communicate(timeout=60)
    (checkpoint,) = snapshots("a")
    before = checkpoint.read_bytes(), sorted(os.listdir("a"))
    os.remove("a/history.csv")
    result = subprocess.run(
        words("heat3d", "a", f"{settings} time.steps={int(checkpoint.stem[11:]) + 1}", "--restart a"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192)),
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert (result.returncode, result.stderr.endswith("File too large\n")) == (1, True), result.stderr
    assert (checkpoint.read_bytes(), sorted(os.listdir("a"))) == before


def test_only_the_runs_own_checkpoints_are_pruned():
    with endless("heat3d") as (process, settings):
        process.terminate()
        process.communicate(timeout=60)
    (checkpoint,) = snapshots("a")
    rest = f"{settings} {EACH_STEP} time.steps={int(checkpoint.stem[11:]) + 3}"
    refused(f"{checkpoint} is from another run", "heat3d", "a", rest)
    assert attempt("heat3d", "b", rest, "--restart a").returncode == 0
    assert snapshots("a") == [checkpoint]
    os.mkdir("empty")
    refused("empty has no snapshot or checkpoint", "heat3d", "c", rest, "--restart empty")
