"""Each planted misreading fails several cases of its own operation.

benchmarks/stress_vectors/misreadings.py chose the cases, and gives the full counts.
"""

from collections import Counter

import pytest

from partition_ref import testing
from partition_ref.oracle.judge import Level, Standard
from partition_ref.oracle.stress.boxes import objects_in
from tests.oracle.misread_port import FAULTS, OF_EXACT_PORTS, Port

SEVERAL = 5


def is_small(case):
    """Whether the test port, which visits every cell of a grid, can answer it quickly.

    It does not look for illegal input to `membership`.
    """
    if case.size > 40_000 or (case.answer.error and case.operation.name == "membership"):
        return False
    pieces = [x for x in objects_in(case.input) if "r" in x]
    return len(pieces) <= 30 and len(pieces[0]["r"]) <= 4


def catches(case, fault):
    """Whether the case is sent to a port with this fault, and fails it at the kind level."""
    name = case.operation.name
    is_exact = not fault or (name == "cut_cases" and fault in OF_EXACT_PORTS.split())
    if not (is_exact or case.doubles):
        return False
    standard = Standard(Level(digits=9), numbers="exact" if is_exact else "float64")
    return bool(standard.judge(case, Port(fault).reply(name, case.input)).fault)


@pytest.mark.parametrize("name", FAULTS)
def test_each_misreading_fails_several_cases_that_the_right_reading_passes(name):
    wanting = Counter(dict.fromkeys(FAULTS[name], SEVERAL))
    for case in testing.cases(name):
        if wanting and case.edition == 4 and is_small(case):
            assert not catches(case, None)
            wanting -= Counter(fault for fault in wanting if catches(case, fault))
    assert not wanting
