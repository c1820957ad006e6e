"""One line that names the file and the cause."""

import os
import zlib
from pathlib import Path

import h5py
import numpy as np
from command import plain, refused, rows, run, stats


def test_files_that_cannot_be_opened():
    Path("text.h5").write_text("not HDF5")
    Path("empty.h5").touch()
    os.mkfifo("pipe")
    plain("cut.h5", {"u": np.zeros(1000)})
    os.truncate("cut.h5", 3000)
    for command in ("list", "stats", "histogram"):
        refused(f"{command} none.h5", "none.h5: No such file")
        refused(f"{command} text.h5", "text.h5: is not an HDF5 file")
        refused(f"{command} empty.h5", "empty.h5: is not an HDF5 file")
        refused(f"{command} .", ".: is a folder")
        refused(f"{command} pipe", "pipe: is a pipe or a device")
        refused(f"{command} cut.h5", "cut.h5: cannot be opened: truncated file")


def test_a_file_that_is_being_written():
    with h5py.File("a.h5", "w") as file:
        file.flush()
        refused("stats a.h5", "a.h5: is locked by a program that is writing it")


def test_a_bad_command_line():
    refused("stat a.h5", "there is no command stat; did you mean stats?")
    plain("a.h5", {"density": [1]})
    refused("stats a.h5 densty", "a.h5: has no field densty; did you mean density?")
    refused("stats a.h5 --keys meen", "did you mean mean?")
    for option in (
        "--region 0",
        "--region 0=2:1",
        "--index 0=-1",
        "--index 0=0.5",
        "--where density",
        "--where '>1'",
        "--where 'density>x'",
    ):
        refused(f"stats a.h5 {option}", "expected ")
    refused("stats a.h5 --jsno", "--jsno")
    refused("profile a.h5", "--along is required")
    with open("/dev/full", "w") as full:
        result = run("stats a.h5", stdout=full)
    assert (result.returncode, result.stderr) == (2, "blockfold: cannot write to standard output\n")


def test_a_missing_filter():
    with h5py.File("a.h5", "w") as file:
        dataset = file.create_dataset(
            "u", (4,), "f8", chunks=(4,), compression=300, allow_unknown_filter=True
        )
        dataset.id.write_direct_chunk((0,), bytes(32))
    refused("stats a.h5", "a.h5: cannot read u: this HDF5 lacks filter 300")


def test_damaged_chunks():
    for stored in (b"not gzip", zlib.compress(bytes(8)), zlib.compress(bytes(800))):
        plain("a.h5", {"u": np.ones(8)}, chunks=(4,), compression="gzip")
        with h5py.File("a.h5", "r+") as file:
            file["u"].id.write_direct_chunk((4,), stored)
        refused("stats a.h5", "a.h5: u has a damaged chunk")


def test_link_cycles():
    with h5py.File("a.h5", "w") as file:
        file["group/u"] = [1]
        file["group/again"] = file["group"]
        file["first"] = h5py.SoftLink("/second")
        file["second"] = h5py.SoftLink("/first")
        file["outside"] = h5py.ExternalLink("a.h5", "/outside")
    assert list(stats("a.h5")) == ["group/u"]
    for name in ("first", "outside"):
        refused(f"stats a.h5 {name}", f"a.h5: cannot open {name}: too many links")


def test_absurd_sizes():
    with h5py.File("a.h5", "w") as file:
        file.create_dataset("vast", (2**25, 2**25), "f8", chunks=(8, 8))
        file.create_dataset("wraps", (2**32, 2**32, 2), "f8", chunks=(8, 8, 1))
    for line in (
        "stats a.h5 vast",
        "stats a.h5 wraps",
        "profile a.h5 wraps --along 0",
        "diff a.h5 a.h5 vast",
    ):
        refused(line, "the limit is 1 GiB and 10,000 times the file's size")
    assert [row["cells"] for row in rows("list a.h5")] == [str(2**50), ""]
