"""What ends the program with a message."""

import difflib
from collections.abc import Iterable


class BadInputError(Exception):
    """What follows the name of the file."""


class CommandError(Exception):
    """All that the blockfold command said when it failed."""


def check_known(kind: str, name: str, known: Iterable[str]) -> None:
    if name not in known:
        nearest = difflib.get_close_matches(name, known, 1)
        raise BadInputError(f"has no {kind} {name}" + (f"; did you mean {nearest[0]}?" if nearest else ""))
