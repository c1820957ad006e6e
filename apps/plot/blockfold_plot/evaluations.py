"""The results of diagnostics, as the library writes them and as the command prints them."""

import json
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import h5py
import numpy as np

from .errors import BadInputError


@dataclass
class Grouping:
    key: str
    kind: str
    edges: Any


@dataclass
class Result:
    """A table, or with no groupings a number."""

    groupings: list[Grouping]
    values: Any


@dataclass
class Evaluation:
    time: float | None
    source: str
    results: dict[str, Result] = field(default_factory=dict)

    @property
    def label(self) -> str:
        return Path(self.source).name if self.time is None else f"t = {self.time:.4g}"


def text_of(attribute: bytes | str) -> str:
    return attribute.decode(errors="replace") if isinstance(attribute, bytes) else attribute


def from_hdf5(group: h5py.Group, path: str) -> Evaluation:
    evaluation = Evaluation(group.attrs.get("time"), text_of(group.attrs.get("source", path)))
    for link, result in group.items():
        if "values" in result:
            all_edges = [result[name] for name in ("edges0", "edges1") if name in result]
            groupings = [Grouping(text_of(e.attrs["key"]), text_of(e.attrs["kind"]), e[:]) for e in all_edges]
            evaluation.results[unquote(link)] = Result(groupings, result["values"][()])
    return evaluation


def numbers_in(values: Any) -> Any:
    """A place stands for its value. Raises ValueError for a fingerprint."""
    if isinstance(values, list):
        return [numbers_in(value) for value in values]
    return float(values["value"] if isinstance(values, dict) else values)


def from_json(printed: dict[str, Any], path: str) -> Evaluation:
    evaluation = Evaluation(
        numbers_in(printed["time"]) if "time" in printed else None, printed.get("file", path)
    )
    for name, result in printed["results"].items():
        is_table = isinstance(result, dict) and "edges" in result
        try:
            values = np.array(numbers_in(result["values"] if is_table else result))
        except ValueError:
            continue
        axes = zip(result["keys"], result["kinds"], result["edges"], strict=True) if is_table else []
        groupings = [Grouping(key, kind, np.array(edges, float)) for key, kind, edges in axes]
        evaluation.results[name] = Result(groupings, values)
    return evaluation


def read_results(path: str) -> list[Evaluation]:
    """Fingerprints are left out."""
    if h5py.is_hdf5(path):
        with h5py.File(path) as file:
            content = text_of(file.attrs.get("blockfold_diagnostics", ""))
            if not content:
                raise BadInputError("has no results of diagnostics; to evaluate some on it, use eval")
            groups = [file[str(index)] for index in range(len(file))] if content == "series" else [file]
            return [from_hdf5(group, path) for group in groups]
    try:
        printed = json.loads(sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes())
        return [from_json(one, path) for one in (printed if isinstance(printed, list) else [printed])]
    except (ValueError, KeyError, TypeError):
        raise BadInputError("is not the HDF5 or JSON output of diagnostics; for CSV, use history") from None
