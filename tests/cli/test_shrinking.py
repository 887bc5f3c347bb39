"""What `check` adds to a report on the vectors: a shrunk failure, and a level to ask for."""

import json
import shlex
import sys
from fractions import Fraction

import pytest

from partition_ref import testing
from partition_ref.oracle import shrinking
from partition_ref.oracle.cases import Case
from partition_ref.oracle.operations import OPERATIONS
from partition_ref.oracle.ports import ProcessPort
from partition_ref.oracle.protocol import Handshake
from tests.oracle.misread_port import Port

COMMAND = ["--", sys.executable, "-c", ""]


@pytest.fixture
def port(monkeypatch):
    """Put a function from a case to its reply in place of the port."""

    def install(reply, numbers="exact"):
        monkeypatch.setattr(ProcessPort, "handshake", lambda *_: Handshake((*OPERATIONS,), numbers))
        monkeypatch.setattr(ProcessPort, "reply", lambda _, case: reply(case))

    return install


def test_a_case_of_many_axes_and_atoms_shrinks_to_one_of_each(cli, port):
    def reply(case):
        return Port("r_ignored").reply("mass", case.input)

    port(reply)
    wide = (x for x in testing.cases("mass", flags="large-p") if not x.answer.error)
    case = next(x for x in wide if Fraction(reply(x)["output"]) != x.answer.outputs[0])
    report = json.loads(cli("check", "--id", case.id, "--format=json", *COMMAND).out)
    failure = report["operations"][0]["smallest_failure"]
    small = failure["shrunk"]["input"]
    assert (failure["id"], report["failed"]) == (case.id, 1)
    assert (len(small["box"]["a"]), len(small["measure"]["atoms"])) == (1, 1)
    status, out, _ = cli(*shlex.split(failure["shrunk"]["repeat"])[1:])
    assert (status, failure["shrunk"]["fault"] in out) == (1, True)


def test_a_wrong_default_is_named_with_the_value_that_was_due(cli, port, monkeypatch):
    def reply(case):
        """Its k has k⁸ > n⁵ for k⁸ ≥ n⁵, which matters at n = 256, where k is 32."""
        n = len(case.input["points"])
        parameters = {"k": next(k for k in range(2, 99) if k**8 > n**5)} | case.input["parameters"]
        return Case(case.operation, {**case.input, "parameters": parameters}).answer.reply_json()

    port(reply)
    monkeypatch.setattr(shrinking, "SHRINKING_SECONDS", 0.3)  # No other size fails.
    defaults = testing.cases("tree_3", flags="defaults")
    case = next(x for x in defaults if len(x.input["points"]) == 256)
    out = cli("check", "--id", case.id, *COMMAND).out
    assert "with:   k = 32, p = 0.9, by default" in out
    assert "it passes if k = 32 is given, so its default k is wrong" in out


@pytest.mark.parametrize(
    ("numbers", "error", "level", "advice"),
    [
        ("float64", 1e-12, [], "ask for --digits 9"),
        ("float32", 1e-5, [], "ask for --digits 4"),
        ("float64", 1e-5, [], None),
        ("float64", 1e-12, ["--ulps=1"], None),
    ],
)
def test_a_port_in_floats_is_told_which_level_to_ask_for(cli, port, numbers, error, level, advice):
    port(lambda case: {"output": float(case.answer.outputs[0]) * (1 + error)}, numbers)
    status, out, _ = cli("check", "--op=john_simple_bound", "--count=4", *level, *COMMAND)
    assert status == 1
    assert advice in out if advice else "ask for" not in out
