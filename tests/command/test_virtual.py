"""A virtual dataset is read whole or refused."""

import os
import resource

import h5py
import numpy as np
import pytest
from command import plain, refused, run, stats, strict_json


def join(path, sources, cells=2):
    layout = h5py.VirtualLayout((len(sources), cells), "f8")
    for row, source in enumerate(sources):
        layout[row] = h5py.VirtualSource(source, "u", (cells,))
    with h5py.File(path, "w") as file:
        file.create_virtual_dataset("u", layout)


def series(path, patterns):
    """Rows of two cells, which come from the patterns in turn."""
    properties = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    space = h5py.h5s.create_simple((0, 2), (h5py.h5s.UNLIMITED, 2))
    for first, pattern in enumerate(patterns):
        space.select_hyperslab((first, 0), (h5py.h5s.UNLIMITED, 1), (len(patterns), 1), (1, 2))
        properties.set_virtual(space, pattern, b"u", h5py.h5s.create_simple((2,)))
    with h5py.File(path, "w") as file:
        h5py.h5d.create(file.id, b"u", h5py.h5t.NATIVE_DOUBLE, space, properties)


@pytest.mark.parametrize("command", ["stats a.h5", "diff a.h5 b.h5"])
def test_more_sources_than_open_files(command):
    for name in "ab":
        for number in range(100):
            plain(f"{name}{number}.h5", {"u": [1.0, 5 if (name, number) == ("b", 99) else 1]})
        join(f"{name}.h5", [f"{name}{number}.h5" for number in range(100)])

    def limited(hard):
        return run(
            f"{command} --json", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, hard))
        )

    result = strict_json(limited(512).stdout)["fields"]["u"]
    assert (result["count"], result["l1"]) == (200, 200 if command.startswith("stats") else 4)
    result = limited(64)
    assert (result.returncode, '"count"' in result.stdout) == (2, False)
    assert "raise the limit with `ulimit -n`" in result.stderr


def test_sources_are_found_where_hdf5_finds_them(monkeypatch):
    os.mkdir("run")
    plain("run/part.h5", {"u": [1.0, 2]})
    plain("run/50%.h5", {"u": [3.0, 4]})
    join("run/all.h5", ["part.h5", "/moved/away/part.h5", "50%%.h5"])
    os.symlink("run/all.h5", "link.h5")
    assert stats("link.h5")["u"]["sum"] == 13
    os.replace("run/all.h5", "all.h5")
    refused("stats all.h5", "all.h5: its virtual dataset needs part.h5: No such file")
    for prefix in ("elsewhere:run", "${ORIGIN}/run"):
        monkeypatch.setenv("HDF5_VDS_PREFIX", prefix)
        assert stats("all.h5")["u"]["sum"] == 13


def test_a_numbered_series_has_no_gaps():
    series("a.h5", [b"even%b.h5", b"odd%b.h5"])
    refused("stats a.h5", "needs even0.h5: No such file")
    for number in range(6):
        plain(f"{'odd' if number % 2 else 'even'}{number // 2}.h5", {"u": [number, 1.0]})
    assert [stats("a.h5")["u"][key] for key in ("count", "sum")] == [12, 21]
    os.remove("odd1.h5")
    refused("stats a.h5", "needs odd1.h5: No such file")
    os.remove("even1.h5")
    refused("stats a.h5", "needs even1.h5: No such file")


def test_a_source_must_have_its_whole_part():
    plain("part.h5", {"u": np.ones(3)}, maxshape=(None,))
    join("a.h5", ["part.h5"], cells=4)
    refused("stats a.h5", "needs part.h5: u is 3, and has 3 cells for a part of 4")
    layout = h5py.VirtualLayout((2,), "f8")
    layout[:] = h5py.VirtualSource("part.h5", "u", (4,))[2:]
    with h5py.File("a.h5", "w") as file:
        file.create_virtual_dataset("u", layout)
    refused("stats a.h5", "has 1 cells for a part of 2")


def test_sources_that_grow_must_keep_up():
    layout = h5py.VirtualLayout((2, 1), "f8", maxshape=(2, None))
    for row in range(2):
        plain(f"{row}.h5", {"u": np.ones(3)}, maxshape=(None,))
        source = h5py.VirtualSource(f"{row}.h5", "u", (1,), maxshape=(None,))
        layout[row, : h5py.h5s.UNLIMITED] = source[: h5py.h5s.UNLIMITED]
    with h5py.File("a.h5", "w") as file:
        file.create_virtual_dataset("u", layout)
    assert stats("a.h5")["u"]["sum"] == 6
    plain("1.h5", {"u": np.ones(2)}, maxshape=(None,))
    refused("stats a.h5", "needs 1.h5: u is 2, and has 2 cells for a part of 3")
