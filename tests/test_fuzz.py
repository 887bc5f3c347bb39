"""Damaged input gets an answer or one of the package's own errors: never any other exception.

`FUZZ_ROUNDS=20000 pytest tests/test_fuzz.py` searches for longer.
"""

import copy
import io
import json
import os

import pytest

import partition_ref as pr
from partition_ref.data.json_text import parse_json
from partition_ref.errors import shown
from partition_ref.exact.draws import Draws
from partition_ref.gordon_olshen.files.store import from_document
from partition_ref.oracle.cases import cases
from partition_ref.oracle.judge import Standard
from partition_ref.oracle.operations import OPERATIONS
from partition_ref.oracle.protocol import replies
from tests.data.test_csv import SAME

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "300"))
JUNK = [
    *[None, True, 0, 1, -1, 2, 10**40, 0.5, 1e308, "", "x", "0", "-1", "1/0", "1/3", "inf", "-inf"],
    *["nan", "1e400", "1e-400", "1e999999999", "\ud800", "F", "slice", "own", "sample"],
    *[[], {}, [[]], [None], ["1"], [{}], {"a": 1}],
]
SCRAPS = [*'",;\t\r\n\0 .-/e1é\ufeff=', "NA", "1e99999", "9" * 50, ",,", '""', "kind", "\x1b"]


def damaged_json(value, draws):
    root = [copy.deepcopy(value)]
    for _ in range(draws.between(1, 2)):
        places, waiting = [], [root]
        while waiting:
            parent = waiting.pop()
            for key in parent if isinstance(parent, dict) else range(len(parent)):
                places.append((parent, key))
                waiting += [parent[key]] if isinstance(parent[key], (dict, list)) else []
        (parent, key), (other, other_key) = draws.choice(places), draws.choice(places)
        if draws.below(5) or parent is root:
            parent[key] = copy.deepcopy(draws.choice(JUNK) if draws.below(3) else other[other_key])
        else:
            del parent[key]
    return json.dumps(root[0])


def damaged_text(text, draws):
    for _ in range(draws.between(1, 4)):
        at = draws.below(len(text) + 1)
        text = text[:at] + draws.choice(["", *SCRAPS]) + text[at + draws.below(3) :]
    return text


def count_refusals(attempt, inputs):
    refusals = 0
    for given in inputs:
        try:
            attempt(given)
        except pr.PartitionRefError as error:
            refusals += bool(str(error))
        except Exception as error:
            raise AssertionError(f"{shown(error)} on {given!r}") from error
    return refusals


def test_numbers():
    draws = Draws(0)
    texts = [damaged_text(draws.choice(["-1.5e3", "3/4", "inf"]), draws) for _ in range(ROUNDS)]
    assert 0 < count_refusals(pr.rational, texts) < ROUNDS


def test_csv_files(tmp_path):
    def fit(text):
        (tmp_path / "s.csv").write_bytes(text.encode())
        sample = pr.read_csv(tmp_path / "s.csv", "kind" if len(text) % 5 else None)
        assert sample.X.points()

    draws = Draws(1)
    texts = [damaged_text(draws.choice(list(SAME.values())), draws) for _ in range(3 * ROUNDS)]
    assert 0 < count_refusals(fit, texts) < len(texts)


@pytest.mark.parametrize("name", ["tree", "box", "partition", "measure"])
def test_stored_files(name, data):
    def use(text):
        value = from_document(parse_json(text, "it"), "it")
        if isinstance(value, pr.Tree):
            assert f"{value}{value.merged()}{pr.certificate(value)}"
            assert len(value.predict([["0.5", 1, 0.1]])) == 1

    draws, stored = Draws(2), json.loads((data / f"stored/{name}-1.json").read_text())
    assert 0 < count_refusals(use, [damaged_json(stored, draws) for _ in range(ROUNDS)]) < ROUNDS


@pytest.mark.parametrize("name", OPERATIONS)
def test_the_protocol_in_both_directions(name):
    def serve(line):
        (reply,) = map(json.loads, replies(io.BytesIO(line.encode())))
        if "error" in reply:
            raise pr.InputError(reply["message"])

    draws, few = Draws(3), cases([name], count=2)
    asked = [
        {"op": name, "digits": 6, "input": draws.choice(few).input} for _ in range(ROUNDS // 15)
    ]
    assert count_refusals(serve, [damaged_json(request, draws) for request in asked]) > 0
    faults = []
    for case in (draws.choice(few) for _ in asked):
        reply = parse_json(damaged_json(case.answer.reply_json(), draws), "it")
        standard = Standard(
            trees=draws.choice(["canonical", "allowed"]), numbers=draws.choice(["exact", "float64"])
        )
        faults += [standard.judge(case, reply).fault] if isinstance(reply, dict) else []
    assert any(faults)
