"""Work on the published cases that was done in advance, so that a run need not repeat it.

The archive has the drawn cases of the first editions, with their answers, and the short inputs of
the `stress` cases, which take long to rebuild for their length. What it lacks is worked out as
usual. benchmarks/stress_vectors/prepare.py writes it, and tests hold it to the draws and solvers.
"""

import json
import zipfile
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from partition_ref.oracle.operation import Answer, Input
from partition_ref.oracle.stress import store

PATH = Path(__file__).with_name("prepared.zip")
LONG_INPUT = 4000  # Inputs of so many bytes or more are too large to ship.


class Solved(NamedTuple):
    """A drawn case. Its `outputs` and `choices` are as `store.encoded` writes them."""

    input: Input
    flags: list[str]
    doubles: bool
    error: str | None
    outputs: str
    choices: str

    def answer(self, solve: Callable[[], Answer]) -> Answer:
        """`solve` is called only if a real is asked for more digits than were stored."""
        outputs, choices = (store.decoded(x, solve) for x in (self.outputs, self.choices))
        return Answer(outputs, self.error, choices)


def batches(operation_name: str) -> list[list[Solved]]:
    """The cases of each of an operation's first batches."""
    found = json.loads(_member(f"{operation_name}.batches.json") or "[]")
    return [list(map(Solved._make, batch)) for batch in found]


@lru_cache(maxsize=1)
def inputs(operation_name: str) -> dict[str, str]:
    """The JSON of some inputs, by the ids of their cases."""
    return dict(line.split("\t") for line in _member(f"{operation_name}.inputs.tsv").splitlines())


def _member(name: str) -> str:
    if name not in _names():
        return ""
    with zipfile.ZipFile(PATH) as archive:
        return archive.read(name).decode()


@cache
def _names() -> frozenset[str]:
    with zipfile.ZipFile(PATH) as archive:
        return frozenset(archive.namelist())
