"""Seeded damage to the formats that blockfold parses itself. CI also runs this under ASan and UBSan."""

import os
import random
import re
from pathlib import Path

import numpy as np
import pytest
from binary_layouts import athena_vtk, athenak, athenak_header, athenak_ranks, idefix
from command import run_capped, stats, strict_json
from layouts import Mesh

SEEDS = range(int(os.environ.get("DAMAGE_SEEDS", "30")))
MESH = Mesh((4, 2, 2), (2, 2, 2))
LINES = (np.geomspace(1, 2, 3), np.linspace(1, 2, 3), np.linspace(0, 6, 3))
NUMBERS = [0, 1, 2, 3, -1, 65536, 2**22, 2**30, 2**31, 2**62, 2**64, "nan", "1e308", "1e-320", "x", ""]

# The writer, and the file that is damaged and named.
KINDS = {
    "athenak": (lambda: athenak("a", MESH), "a"),
    "athenak_slice": (lambda: athenak("a", MESH, cut=(1, 0.3)), "a"),
    "athenak_ranks": (lambda: athenak_ranks("a", MESH, 3), "bin/rank_00000000/a"),
    "athena_vtk": (lambda: athena_vtk(MESH), "a.block1.out1.00000.vtk"),
    "idefix": (lambda: idefix("a", "polar", LINES), "a"),
    "idefix_points": (lambda: idefix("a", "spherical", LINES, native=False), "a"),
}


def with_other_bytes(good, draw):
    bad = bytearray(good)
    for place in draw.sample(range(len(good)), draw.randint(1, 3)):
        bad[place] = draw.choice([0, 1, 10, 32, 127, 255, draw.randrange(256)])
    return bad


def with_another_number(good, draw):
    number = draw.choice(list(re.finditer(rb"(?<=[ =])[0-9][0-9.e+-]*(?=\s)", good)))
    return good[: number.start()] + str(draw.choice(NUMBERS)).encode() + good[number.end() :]


def cut_short(good, draw):
    return good[: draw.randrange(len(good))]


@pytest.mark.parametrize("kind", KINDS)
def test_damage_gets_one_line_or_every_cell(kind, monkeypatch):
    monkeypatch.setenv("ASAN_OPTIONS", os.environ.get("ASAN_OPTIONS", "") + ":max_allocation_size_mb=16")
    write, path = KINDS[kind]
    write()
    good = Path(path).read_bytes()
    right = {(field["count"], field["sum"]) for field in stats(path).values()}
    refusals = 0
    for seed in SEEDS:
        damage = [with_other_bytes, with_another_number, cut_short][seed % 3]
        Path(path).write_bytes(damage(good, random.Random(seed)))
        result = run_capped(f"stats {path} --json")
        context = f"seed {seed}: {result.stderr}"
        assert result.returncode in (0, 2), context
        assert all(line.startswith(f"blockfold: {path}: ") for line in result.stderr.splitlines()), context
        if result.returncode == 2:
            assert (result.stdout, result.stderr.count("\n")) == ("", 1), context
            assert "in a fault" not in result.stderr, context
            refusals += 1
            continue
        found = {(field["count"], field["sum"]) for field in strict_json(result.stdout)["fields"].values()}
        assert {count for count, _ in found} == {count for count, _ in right}, context
        assert damage is with_other_bytes or found <= right, context
    assert refusals > 0


def test_athenak_cut_between_blocks_is_refused():
    athenak("a", MESH)
    good = Path("a").read_bytes()
    header = len(athenak_header(MESH))
    for end in range(header, len(good), (len(good) - header) // len(MESH.blocks())):
        Path("a").write_bytes(good[:end])
        result = run_capped("stats a")
        assert result.returncode == 2
        assert "is cut short" in result.stderr
