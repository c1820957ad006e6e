"""A known format with no reader is refused by name, and a part that cannot be read costs only itself."""

import os
import pty
import signal
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from command import plain, refused, run, stats, strict_json
from layouts import Mesh, athena, flash, parthenon


@pytest.mark.parametrize(
    ("group", "name"),
    [
        ("Grid00000012", "Enzo"),
        ("Parameters and Global Attributes", "Carpet"),
        ("VTKHDF", "VTKHDF"),
        ("Info/KeyInfo", "GAMER"),
    ],
)
def test_a_layout_with_no_reader_does_not_pass_for_plain(group, name):
    plain("a", {f"{group}/u": [1, 2]})
    for line in ("stats a", "list a", "histogram a", "diff a a"):
        refused(line, f"a: has the layout of {name}")
    refused("stats a", "--plain takes them")
    assert stats("a --plain")[f"{group}/u"]["sum"] == 3


def test_a_name_that_is_only_like_enzos_is_plain():
    plain("a", {"Grid/u": [1], "GridSpacings/u": [1]})
    assert len(stats("a")) == 2


@pytest.mark.parametrize(
    ("path", "start", "message"),
    [
        ("a/Header", b"CheckPointVersion_1.0\n", "is an AMReX checkpoint, not an HDF5 file; name a plot"),
        ("a", b'<?xml version="1.0"?>\n<VTKFile type="ImageData">', "is a VTK XML file"),
    ],
)
def test_a_file_that_is_not_hdf5_is_named(path, start, message):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_bytes(start)
    refused("stats a", f"a: {message}")


def date_ahead(path, name):
    """Gives a contiguous dataset's layout message a version that is yet to come."""
    with h5py.File(path) as file:
        message = b"\x03\x01" + file[name].id.get_offset().to_bytes(8, "little")
    contents = Path(path).read_bytes()
    assert contents.count(message) == 1
    Path(path).write_bytes(contents.replace(message, b"\x63" + message[1:]))


@pytest.mark.parametrize("line", ["stats a", "histogram a", "profile a --along 0", "diff a a"])
def test_an_unreadable_dataset_costs_only_its_row(line):
    with h5py.File("a", "w") as file:
        for name in ("first", "header", "newer", "packing", "z"):
            file[name] = [1.0, 2]
        file["packing"].attrs["valid_range"] = [1]
        lacking = file.create_dataset("filter", (4,), "f8", compression=300, allow_unknown_filter=True)
        lacking.id.write_direct_chunk((0,), bytes(32))
        header = h5py.h5o.get_info(file["header"].id).addr
    date_ahead("a", "newer")
    with open("a", "r+b") as file:
        file.seek(header)
        file.write(b"\xff" * 8)
    result = run(f"{line} --json")
    report = strict_json(result.stdout)
    assert (result.returncode, list(report["fields"]), report.get("agree", False)) == (
        2,
        ["first", "z"],
        False,
    )
    causes = ["HDF5_PLUGIN_PATH", "cannot open header", "a newer HDF5 wrote it", "needs two numbers"]
    for cause, said in zip(causes, result.stderr.splitlines(), strict=True):
        assert cause in said
    result = run("list a --json")
    assert (result.returncode, len(strict_json(result.stdout)["fields"])) == (2, 6)


@pytest.mark.parametrize(("write", "dataset"), [(athena, "B"), (parthenon, "tracer"), (flash, "B   ")])
def test_an_unreadable_dataset_costs_a_mesh_only_its_rows(write, dataset):
    write("a", Mesh())
    right = stats("a")
    date_ahead("a", dataset)
    result = run("stats a --json")
    assert (result.returncode, strict_json(result.stdout)["fields"]) == (2, dict(list(right.items())[:-1]))


def test_a_crash_costs_only_the_field_that_was_being_read():
    with h5py.File("a.h5", "w") as file:
        file["ballast"] = np.ones(10**7)
        file["title"] = "text"
        file.create_dataset("vast", (2**36,), "f8", chunks=(2**16,))
    plain("b.h5", {"u": [2], "words": "text"})
    reader, terminal = pty.openpty()
    words = [os.environ["BLOCKFOLD"], "stats", "a.h5", "b.h5", "--json"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=terminal) as process:
        shown = b""
        while b"% a.h5: vast" not in shown:
            shown += os.read(reader, 100)
        process.send_signal(signal.SIGSEGV)
        try:
            report = strict_json(process.communicate(timeout=60)[0])
        finally:
            process.kill()
    os.write(terminal, b"END")
    while not shown.endswith(b"END"):
        shown += os.read(reader, 100)
    os.close(terminal)
    os.close(reader)
    assert (process.returncode, [list(entry["fields"]) for entry in report]) == (2, [["ballast"], ["u"]])
    assert [shown.count(said) for said in (b"title is not", b"ended in a fault", b"words is not")] == [1] * 3
