"""Seeded random expressions against NumPy and math.fsum, and expressions and weights in `stats` and bins."""

import math
import random
from pathlib import Path

import h5py
import numpy as np
import pytest
from command import output, plain, refused, rows, run, stats, strict_json
from layouts import CARTESIAN, Mesh, athena

# Each has its text, and what NumPy makes of its operands. Python's own parser never sees the text.
EXACT = [
    ("({} + {})", np.add),
    ("({} - {})", np.subtract),
    ("({} * {})", np.multiply),
    ("({} / {})", np.divide),
    ("({} - {} * {})", lambda a, b, c: a - b * c),
    ("({} / {} / {})", lambda a, b, c: a / b / c),
    ("({} - {} + {})", lambda a, b, c: a - b + c),
    ("(-{}^2)", lambda a: -(a * a)),
    ("({}**3)", lambda a: a * a * a),
    ("sqrt(abs({}))", lambda a: np.sqrt(abs(a))),
    ("minimum({}, {})", np.minimum),
    ("maximum({}, {})", np.maximum),
    ("if({} < {}, {}, {})", lambda a, b, c, d: np.where(a < b, c, d)),
    ("({} > 0 or not {} <= 1 and {} != 2)", lambda a, b, c: 1.0 * ((a > 0) | (~(b <= 1) & (c != 2)))),
]


def expression(generator, fields, depth):
    if depth == 0 or generator.random() < 0.15:
        if generator.random() < 0.2:
            number = generator.choice([2, 0.1, 1.5e-3, 7e4])
            return repr(number), np.full(fields["a"].shape, float(number))
        return generator.choice(list(fields.items()))
    form, function = generator.choice(EXACT)
    texts, values = zip(
        *(expression(generator, fields, depth - 1) for _ in range(form.count("{}"))), strict=True
    )
    with np.errstate(all="ignore"):
        return form.format(*texts), function(*values)


def exact_sum(values):
    return math.fsum(values) if np.isfinite(values).all() else float(values[~np.isfinite(values)].sum())


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize("seed", range(6))
def test_random_expressions_have_the_bits_of_numpy_and_fsum(seed):
    generator, numbers = random.Random(seed), np.random.default_rng(seed)
    shape = (7, 53, 101)
    stored = {
        "a": numbers.normal(size=shape),
        "b": numbers.normal(size=shape) * 10.0 ** numbers.integers(-8, 8, shape),
        "c": numbers.uniform(0.5, 2, shape).astype(">f4"),
        "n": numbers.integers(-3, 4, shape, "i2"),
    }
    plain("a.h5", stored, **({"chunks": (3, 20, 64)} if seed % 2 else {}))
    fields = {name: values.astype(float).ravel() for name, values in stored.items()}
    fields["x"] = np.indices(shape)[2].astype(float).ravel()
    lines, right = [], {}
    for number in range(15):
        (text, value), (bound, limit) = expression(generator, fields, 3), expression(generator, fields, 1)
        kept = fields["a"] < limit
        lines += [
            f"sum{number} = sum(f{number})",
            f"f{number} = {text}",
            f"part{number} = sum(f{number}, weight = c, where = a < {bound})",
            f"max{number} = max(f{number})",
            f"count{number} = count(where = f{number} > 0)",
            f"table{number} = sum(f{number}, by = bins(n, 3, -1.5, 1.5))",
        ]
        right |= {
            f"sum{number}": [exact_sum(value)],
            f"part{number}": [exact_sum((value * fields["c"])[kept])],
            f"max{number}": [value.max()],
            f"count{number}": [(value > 0).sum()],
            f"table{number}": [exact_sum(value[fields["n"] == n]) for n in (-1, 0, 1)],
        }
    Path("text").write_text("\n".join(lines))
    found = strict_json(output("eval a.h5 -f text --json"))["results"]
    assert found.keys() == right.keys()
    for name, result in found.items():
        values = result["values"] if name.startswith("table") else [result]
        np.testing.assert_array_equal([float(value) for value in values], right[name], name)


def test_an_expression_stands_wherever_a_field_does():
    u, v = np.random.default_rng(6).uniform(1, 2, (2, 30, 40))
    plain("a.h5", {"u": u, "v": v, "ratio": u / v, "g/u": 2 * u})
    assert stats("a.h5 'u / v'")["u / v"] == stats("a.h5 u/v")["u/v"] == stats("a.h5 ratio")["ratio"]
    assert stats("a.h5 g/u")["g/u"]["max"] == 2 * u.max()
    for command in ("histogram", "profile --along 1"):
        derived, stored = (rows(f"{command} a.h5 {name}") for name in ("u/v", "ratio"))
        assert [row | {"field": "ratio"} for row in derived] == stored
    for condition, kept in [
        ("u/v>1", u / v > 1),
        ("u > v or v < 1.1", (u > v) | (v < 1.1)),
        ("u>mean(v)", u > v.mean()),
    ]:
        assert stats(f"a.h5 u --where '{condition}'")["u"]["sum"] == math.fsum(u[kept])
    assert "unknown name vv; did you mean v?" in run("stats a.h5 'u*vv'").stderr
    assert run("stats a.h5 --weight 'u*'").returncode == 2
    refused("stats a.h5 'u#2'", "has no field u#2")
    refused("stats a.h5 u --weight ratoi", "has no field ratoi; did you mean ratio?")


def test_a_weight_applies_to_all_but_the_results_by_volume():
    mesh = Mesh()
    athena("a", mesh)
    u, volumes = mesh.values(), mesh.volumes(CARTESIAN)
    w = 2 * u * volumes
    found, unweighted = stats("a dens --weight 'Etot * volume'")["dens"], stats("a dens")["dens"]
    mean = np.average(u, weights=w)
    right = {"weight": w.sum(), "sum": (w * u).sum(), "l1": (w * u).sum(), "mean": mean}
    right |= {"l2": math.sqrt((w * u * u).sum()), "std": math.sqrt(np.average((u - mean) ** 2, weights=w))}
    assert {key: found[key] for key in right} == pytest.approx(right, 1e-13)
    assert found == unweighted | {key: found[key] for key in right}

    table = rows("histogram a dens --bins 5 --weight 'Etot * volume'")
    assert [float(row["weight"]) for row in table] == pytest.approx(np.histogram(u, 5, weights=w)[0], 1e-13)
    x = np.array([mesh.middles(block)[0] for block in mesh.blocks()])
    table = rows("profile a dens --along x --bins 2 --weight 'Etot * volume'")
    means = [np.average(u[side], weights=w[side]) for side in (x < 1.5, x > 1.5)]
    assert [float(row["mean"]) for row in table] == pytest.approx(means, 1e-13)


def test_a_field_hides_a_built_in_name_only_from_the_expression():
    athena("a", Mesh())
    athena("b", Mesh())
    with h5py.File("b", "r+") as file:
        file.attrs["VariableNames"] = np.array(["volume", "x", "Bcc1"], "S21")
    assert stats("b 'volume + x'")["volume + x"] == stats("a 'dens + Etot'")["dens + Etot"]
    hidden, usual = rows("profile b 'volume + x' --along x"), rows("profile a 'dens + Etot' --along x")
    assert [row | {"field": "dens + Etot"} for row in hidden] == usual


@pytest.mark.parametrize("kind", ["i8", "u8"])
def test_long_integers_keep_their_digits_over_their_whole_range(kind):
    limits = np.iinfo(kind)
    generator = np.random.default_rng(7)
    middles = np.linspace(0, 1, 9)
    values = [
        [min(max(limits.min + int(share * 2**64) + int(step), limits.min), limits.max) for step in steps]
        for share, steps in zip(middles, generator.integers(-300, 300, (9, 50)), strict=True)
    ]
    plain("a.h5", {"u": np.array(values, kind)})
    flat = [value for row in values for value in row]
    result = stats("a.h5")["u"]
    assert [result[key] for key in ("min", "max", "sum", "l1")] == [
        min(flat),
        max(flat),
        sum(flat),
        sum(map(abs, flat)),
    ]
    table = rows("profile a.h5 --along 0")
    assert [(int(row["min"]), int(row["max"])) for row in table] == [(min(row), max(row)) for row in values]
