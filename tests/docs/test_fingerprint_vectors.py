"""The manual's test vectors follow from its definition, and are the ones that the library is tested with."""

import json
import re
from pathlib import Path

from fingerprint_format import cells_of, fingerprint

TOP = Path(__file__).parent.parent.parent


def test_the_vectors_follow_from_the_definition():
    page = (TOP / "docs/fingerprints.md").read_text()
    vectors = re.findall(r"^\| (\d+) \| `(.*)` \| `(.*)` \| `(.*)` \|$", page, re.MULTILINE)
    assert len(vectors) == 5
    for level, first, values, digest in vectors:
        assert fingerprint(cells_of(json.loads(values), json.loads(first), int(level))) == digest
        assert f'"{digest}"' in (TOP / "tests/reducer/fingerprint_test.cpp").read_text()
