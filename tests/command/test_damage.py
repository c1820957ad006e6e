"""Seeded damage to the metadata of each format. CI also runs this under ASan and UBSan."""

import os
import random
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from command import run_capped, stats, strict_json
from layouts import Mesh, athena, flash, parthenon
from patch_layouts import Patches, pluto

SEEDS = range(int(os.environ.get("DAMAGE_SEEDS", "30")))


def packed(path):
    with h5py.File(path, "w") as file:
        file.create_dataset(
            "group/u",
            data=np.arange(60, dtype="i2").reshape(6, 10),
            chunks=(4, 4),
            compression="gzip",
            shuffle=True,
        )
        file["group/u"].attrs.update(_FillValue=np.int16(3), scale_factor=0.5, _Unsigned="true")
        file["v"] = np.arange(6, dtype="f2")


WRITERS = {
    "athena": lambda path: athena(path, Mesh(), ghosts=1),
    "parthenon": lambda path: parthenon(path, Mesh(), ghosts=1),
    "flash": lambda path: flash(path, Mesh()),
    "blockfold": lambda path: shutil.copyfile(
        Path(__file__).parent.parent / "data/snapshots/version1.h5", path
    ),
    "plain": packed,
    "chombo": lambda path: pluto(path, Patches(), ghosts=1),
}


def outcome(damage):
    """The fields that were read, and whether any was refused."""
    result = run_capped("stats bad --json")
    context = f"{damage}: {result.stderr}"
    assert result.returncode in (0, 2), context
    assert all(line.startswith("blockfold: bad: ") for line in result.stderr.splitlines()), context
    fields = strict_json(result.stdout)["fields"] if result.stdout else {}
    if result.returncode == 2:
        assert any("passed over" not in line for line in result.stderr.splitlines()), context
    return fields, result.returncode == 2


def datasets_of(file):
    found = []
    file.visititems(lambda name, item: found.append(name) if isinstance(item, h5py.Dataset) else None)
    return found


@pytest.mark.parametrize("kind", WRITERS)
def test_changed_bytes(kind):
    WRITERS[kind]("good")
    good = Path("good").read_bytes()
    in_use = np.frombuffer(good, "u1") != 0
    with h5py.File("good") as file:
        for dataset in (file[name] for name in datasets_of(file)):
            if dataset.chunks:
                chunks = map(dataset.id.get_chunk_info, range(dataset.id.get_num_chunks()))
                for chunk in chunks:
                    in_use[chunk.byte_offset :][: chunk.size] = False
            else:
                in_use[dataset.id.get_offset() :][: dataset.nbytes] = False
    places = np.flatnonzero(in_use[:-8]).tolist()
    refusals = 0
    for seed in SEEDS:
        draw = random.Random(seed)
        bad = bytearray(good)
        for place in draw.sample(places, draw.randint(1, 3)):
            bad[place + draw.choice([0, 0, 1, 3, 7])] = draw.choice([0, 1, 127, 255, draw.randrange(256)])
        Path("bad").write_bytes(bad)
        refusals += outcome(f"seed {seed}")[1]
    assert refusals > 0


def spoiled(value, draw):
    """Another type, shape or number, or None to leave it out."""
    array = np.array(value)
    choices = [None, "text", np.zeros(0), 2.5]
    if array.ndim > 0:
        choices += [array[:-1], np.concatenate([array, array])]
    if array.dtype.kind in "if":
        for number in (
            (-1, 0, 2**31 - 1, 2**62, -(2**63)) if array.dtype.kind == "i" else (np.nan, np.inf, -1e308)
        ):
            choices.append(array.astype(array.dtype.kind + "8"))
            choices[-1].flat[draw.randrange(array.size)] = number
    return draw.choice(choices)


# Other values of these make another sound file.
CHOOSE_CELLS = {
    "node type",
    "SparseInfo",
    "mesh/level",
    "mesh/begin",
    "mesh/end",
    "periodic",
    "refinement",
    "cells",
}


@pytest.mark.parametrize("kind", [kind for kind in WRITERS if kind not in ("plain", "chombo")])
def test_changed_values_never_give_a_wrong_sum(kind):
    WRITERS[kind]("good")
    right = {(result["count"], result["sum"]) for result in stats("good").values()}
    refusals = 0
    for seed in SEEDS:
        draw = random.Random(seed)
        shutil.copyfile("good", "bad")
        with h5py.File("bad", "r+") as file:
            names = datasets_of(file)
            owners = [file[name] for name in ["/", "Info", "mesh", *names] if name in file]
            targets = [(owner.attrs, key) for owner in owners for key in owner.attrs]
            targets += [
                (file, name) for name in names if file[name].ndim < 4 and not name.startswith("fields/")
            ]
            place, key = draw.choice(targets)
            value = spoiled(place[key][()] if place is file else place[key], draw)
            del place[key]
            if value is not None:
                place[key] = value
        fields, is_refused = outcome(f"seed {seed}, {key}")
        refusals += is_refused
        if key not in CHOOSE_CELLS:
            assert {(result["count"], result["sum"]) for result in fields.values()} <= right, (
                f"seed {seed}, {key}"
            )
    assert refusals > 0
