"""Seeded damage to plotfiles and to Chombo's HDF5. CI also runs this under ASan and UBSan."""

import random
import re
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from patch_layouts import Patches, amrex_hdf5, plotfile, pluto
from test_damage import SEEDS, outcome, spoiled

MESH = Patches(ratios=((2, 2, 1), (4, 2, 2)), first=(-2, 0, 1))
RIGHT = {(values.size, values.sum()) for values in map(MESH.values, range(2))}
WORDS = [b"", b"0", b"1", b"-1", b"3", b"64", b"2147483648", b"1099511627776", b"9223372036854775807"]
WORDS += [b"nan", b"1e308", b"1e-320", b"\n", b"\0", b"..", b"((", b"\x1b[2J"]


def sums_of(fields):
    return {(result["count"], result["sum"]) for result in fields.values()}


@pytest.mark.parametrize("version", [1, 3])
def test_changed_words_of_a_plotfile(version):
    plotfile("bad", MESH, ghosts=1, version=version)
    texts = sorted(Path("bad").glob("**/*H*"))
    refusals = 0
    for seed in SEEDS:
        draw = random.Random(seed)
        path = draw.choice(texts * 2 + sorted(Path("bad").glob("*/Cell_D*")))
        good = path.read_bytes()
        if path in texts or version == 1:
            word = draw.choice(
                list(re.finditer(rb"[\w./+-]+", good if path in texts else good.split(b"\n")[0]))
            )
            bad = good[: word.start()] + draw.choice(WORDS) + good[word.end() :]
        if (path not in texts and version > 1) or seed % 8 == 0:
            bad = good[: draw.randrange(len(good))]
        path.write_bytes(bad)
        fields, is_refused = outcome(f"seed {seed}, {path}")
        path.write_bytes(good)
        refusals += is_refused
        # With no headers in the FABs, another box or offset can make another sound file.
        if version == 1:
            assert sums_of(fields) <= RIGHT, f"seed {seed}, {path}"
    assert refusals > 0


@pytest.mark.parametrize(("write", "options"), [(pluto, {"ghosts": 1}), (amrex_hdf5, {"split": True})])
def test_changed_values_of_chombo(write, options):
    write("good", MESH, **options)
    refusals = 0
    for seed in SEEDS:
        draw = random.Random(seed)
        shutil.copyfile("good", "bad")
        with h5py.File("bad", "r+") as file:
            names = ["/"]
            file.visit(names.append)
            targets = [(file[name].attrs, key) for name in names for key in file[name].attrs]
            targets += 3 * [(file, name) for name in names if "box" in name or "offsets" in name]
            place, key = draw.choice(targets)
            value = np.array(place[key])
            if value.dtype.names and draw.random() < 0.7:
                member = value[draw.choice(value.dtype.names)]
                member.flat[draw.randrange(value.size)] = draw.choice([-(2**31), -1, 0, 5, 2**31 - 1])
            else:
                value = spoiled(value, draw)
            del place[key]
            if value is not None:
                place[key] = value
        fields, is_refused = outcome(f"seed {seed}, {key}")
        refusals += is_refused
        assert sums_of(fields) <= RIGHT, f"seed {seed}, {key}"
    assert refusals > 0
