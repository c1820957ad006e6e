"""AthenaK's .bin files."""

import math
import os
import resource
import shlex
import shutil
import struct
from pathlib import Path

import numpy as np
import pytest
from binary_layouts import athenak, athenak_header, athenak_ranks
from command import output, refused, run, stats, strict_json
from layouts import CARTESIAN, Block, Mesh, athena, density

MPIRUN = shlex.split(os.environ.get("MPIRUN", ""))
MESHES = [Mesh(), Mesh((8, 6, 1), (4, 2, 1)), Mesh((12, 1, 1), (4, 1, 1))]


@pytest.mark.parametrize("mesh", MESHES)
def test_a_refined_mesh_with_and_without_ghosts(mesh):
    athenak("a", mesh)
    athenak("b", mesh, ghosts=True, real=4)
    values = mesh.values().astype("f4").astype("f8")
    result = stats("a")
    assert (result["dens"]["count"], result["dens"]["sum"]) == (values.size, math.fsum(values.flat))
    assert result["ener"]["integral"] == pytest.approx(2 * np.sum(values * mesh.volumes(CARTESIAN)), 1e-14)
    assert output("stats a --json") == output("stats b --json")
    assert run("diff a b").returncode == 0


def test_every_command_sees_the_cells_of_the_same_mesh_in_hdf5():
    athenak("a", Mesh(), ghosts=True)
    athena("b", Mesh())
    listed = strict_json(output("list a --json"))
    assert (listed["format"], listed["time"], listed["step"]) == ("AthenaK", 0.25, 7)
    assert run("diff a b dens --rtol 1e-7").returncode == 0
    assert run("diff a b dens").returncode == 1
    for line in [
        "stats {} x*y+z --region x=0.7:2 --index z=1 --json",
        "eval {} -e 'v = sum(x, where = dens > 0, by = [cells(y), cells(x)])' --csv",
    ]:
        assert output(line.format("a")) == output(line.format("b"))


@pytest.mark.parametrize("real", [4, 8])
def test_every_header_of_many_small_blocks_is_checked(real):
    mesh = Mesh((48, 32, 20), (4, 2, 2), refined=False)
    athenak("a", mesh, real=real)
    assert stats("a")["ener"]["sum"] == 2 * math.fsum(mesh.values().astype("f4").flat)
    good = Path("a").read_bytes()
    first = len(athenak_header(mesh, real=real))
    starts = range(first, len(good), (len(good) - first) // len(mesh.blocks()))
    # Headers are read 256 KiB at a time from the second on, and these blocks lie around the first such cut.
    cut = 2**18 // starts.step + 1
    for start in (starts[1], starts[cut - 1], starts[cut], starts[cut + 1], starts[-1]):
        Path("a").write_bytes(good[: start + 36] + struct.pack("=i", 31) + good[start + 40 :])
        refused("stats a", f"has a block at byte {start} on level 31")
        Path("a").write_bytes(good[: start + 50])
        refused("stats a", f"is cut short: it needs {start + 40 + 6 * real} bytes or more")


def test_blocks_that_are_larger_than_a_piece():
    mesh = Mesh((96, 40, 20), (48, 40, 20), refined=False)
    athenak("a", mesh, ghosts=True)
    assert stats("a")["ener"]["sum"] == 2 * math.fsum(mesh.values().astype("f4").flat)


@pytest.mark.parametrize(("axis", "place"), [(0, 0.9), (2, 0.3), (2, 0.7)])
def test_a_slice_has_its_own_cells_and_no_volumes(axis, place):
    mesh = Mesh()
    athenak("a", mesh, cut=(axis, place), ghosts=True)
    cells = []
    for block in mesh.blocks():
        middles = np.array(mesh.middles(block))
        cells.append(middles[:, abs(middles[axis] - place) < np.diff(mesh.faces(block, axis))[0] / 2])
    cells = np.concatenate(cells, 1)
    result = stats(f"a dens {'xyz'[axis]}")
    assert result["dens"]["sum"] == math.fsum(density(*cells).astype("f4"))
    assert result["xyz"[axis]]["sum"] == pytest.approx(cells[axis].sum(), 1e-14)
    assert "integral" not in result["dens"]
    assert f"a slice along x{axis + 1}" in run("stats a").stderr


def test_a_coarsened_output():
    athenak("a", Mesh())
    athenak("b", Mesh(), coarsening=2)
    assert stats("a") == stats("b")


def test_a_curved_spacetime_has_volumes_only_on_request():
    athenak("a", Mesh(), deck="<coord>\ngeneral_rel = true\nminkowski = 0")
    athenak("b", Mesh(), deck="<coord>\ngeneral_rel = true\nminkowski = true")
    assert "integral" not in stats("a")["dens"]
    assert stats("a --geometry cartesian") == stats("b")


@pytest.mark.parametrize("cut", [None, (2, 0.7)])
def test_any_ranks_file_or_their_folder_gives_the_whole(cut):
    athenak("whole", Mesh(), cut=cut)
    athenak_ranks("a.bin", Mesh(), 4, cut=cut)
    Path("link").symlink_to("bin/rank_00000001/a.bin")
    right = stats("whole")
    for path in ("bin/rank_00000002/a.bin", "bin", "bin/rank_00000003/", "link"):
        assert stats(path) == right
    assert strict_json(output("stats a.bin --json", cwd="bin/rank_00000000"))["fields"] == right
    launcher = [*MPIRUN, "3"] if MPIRUN else []
    assert strict_json(output("stats bin --json", launcher=launcher, threads=1))["fields"] == right
    athenak_ranks("b.bin", Mesh(), 4)
    refused("stats bin", "bin: holds several outputs; name any rank's file of one, such as bin/rank_0")


@pytest.mark.parametrize("rank", [0, 2, 3])
def test_a_missing_rank_is_noticed(rank):
    athenak_ranks("a.bin", Mesh(), 4)
    shutil.move(f"bin/rank_{rank:08}/a.bin", "alone")
    refused("stats bin/rank_00000001/a.bin", f"or bin/rank_{rank:08}/a.bin is missing")
    refused("stats alone", "alone: has " + str([4, 5, 5, 5][rank]) + " blocks, which do not fill its domain")


def test_the_files_of_another_run_are_noticed():
    athenak_ranks("a.bin", Mesh(), 4)
    athenak_ranks("a.bin", Mesh(), 2)
    refused("stats bin", "blocks that overlap")
    athenak_ranks("a.bin", Mesh(), 2, time=1)
    refused("stats bin", "bin: bin/rank_00000002/a.bin: has another time")


def test_more_files_than_descriptors():
    mesh = Mesh((24, 12, 8), (2, 2, 2))
    athenak_ranks("a.bin", mesh, 200)
    text = output("stats bin --json", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)))
    assert strict_json(text)["fields"]["dens"]["sum"] == math.fsum(mesh.values().astype("f4").flat)


def test_one_block_is_read_only_if_the_run_asked_for_one():
    mesh = Mesh()
    athenak("a", mesh, mesh.blocks()[3:4], deck="<output1>\nfile_type = bin\ngid = 3")
    assert stats("a")["dens"]["sum"] == math.fsum(mesh.values()[3].astype("f4").flat)
    assert "one block of the mesh" in run("stats a").stderr
    athenak("a", mesh, mesh.blocks()[3:4], deck="<output1>\nfile_type = bin\ngid = -1")
    refused("stats a", "do not fill its domain")


def test_a_parent_in_place_of_a_leaf_is_refused():
    mesh = Mesh()
    athenak("a", mesh, [Block(0, (0, 0, 0)), *mesh.blocks()[1:]])
    refused("stats a", "blocks that overlap")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"version=1.1", b"version=2.0", 'has version "2.0"'),
        (b"variables=2", b"variables=3", "has 2 names for 3 variables"),
        (b"variables=2", b"variables=99999999999", "for number of variables, which must be"),
        (b"variable=4", b"variable=2", "must be 4 or 8"),
        (b"offset=", b"offset=99", "is cut short"),
        (b"nx1   = 8", b"nx1   = 9", "do not divide its root grid of 9"),
        (b"nx1   = 8", b"nx0   = 8", "lacks <mesh> nx1"),
        (b"nghost = 2", b"nghost = 3", "with the indices 2 to 5 along x1"),
        (b"x1max = 2.5", b"x1max = 3.5", "contradict its coordinates along x1"),
        (b"x1max = 2.5", b"x1max = nan", "must be a finite number"),
    ],
)
def test_a_contradiction_is_named(old, new, cause):
    athenak("a", Mesh())
    Path("a").write_bytes(Path("a").read_bytes().replace(old, new))
    refused("stats a", cause)


def test_an_absurd_block_is_refused_before_it_is_allocated():
    side = 2**30
    record = struct.pack("=10i6d", *[2, side + 1] * 3, 0, 0, 0, 0, 0.5, 2.5, 0.25, 1.25, 0, 0.75)
    Path("a").write_bytes(athenak_header(Mesh((side,) * 3, (side,) * 3)) + record + bytes(99))
    refused("stats a", "a: is cut short: it ends within the block at byte")
    refused("stats a --plain", "--plain is for HDF5 files")
