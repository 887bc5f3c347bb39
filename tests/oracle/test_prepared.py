"""The archive of work done in advance, held to the draws, the solvers and the published ids."""

import hashlib
import json
from dataclasses import replace

import pytest

from partition_ref import testing
from partition_ref.exact.real import Real
from partition_ref.oracle import prepared
from partition_ref.oracle.cases import StoredCase, cases_of, published_batch
from partition_ref.oracle.judge import Standard
from partition_ref.oracle.operations import OPERATIONS
from partition_ref.oracle.ports import request_for
from partition_ref.oracle.stress import store


@pytest.mark.parametrize("name", [name for name in OPERATIONS if prepared.batches(name)])
def test_prepared_cases_are_those_that_are_drawn_and_solved(name):
    op, archived = OPERATIONS[name], {case.id: case for case in cases_of(name, None, None)}
    for batch, solved in zip(op.batches, prepared.batches(name), strict=False):
        drawn = published_batch(op, batch)
        assert [x.input for x in drawn] == [x.input for x in solved]
        for case in drawn:
            own = archived[case.id]
            assert (own.doubles, own.answer.choices) == (case.doubles, case.answer.choices)
            assert own.answer.reply_json() == case.answer.reply_json()
            assert len(own.answer.outputs) == len(case.answer.outputs)
            if not any(isinstance(x, Real) for x in case.answer.outputs):
                assert own.answer.expected_json() == case.answer.expected_json()


def test_each_prepared_input_has_the_hash_in_its_id():
    pairs = [pair for name in OPERATIONS for pair in prepared.inputs(name).items()]
    assert len(pairs) > 10_000
    for case_id, line in pairs:
        assert case_id.endswith(hashlib.sha256(line.encode()).hexdigest()[:12])


def test_a_request_is_the_same_whether_or_not_its_input_is_prepared():
    records = store.records("mass")
    for is_prepared in True, False:
        record = next(x for x in records if (x.id in prepared.inputs("mass")) == is_prepared)
        request = {
            "id": record.id,
            "op": "mass",
            "input": store.draft("mass", *record.recipe).input,
        }
        case = StoredCase(OPERATIONS["mass"], record)
        assert request_for(case) == json.dumps(request, separators=(",", ":"))
        assert case.input == request["input"]


def test_a_prepared_answer_is_used_only_for_its_own_input_and_digits():
    first, *_, other = testing.cases("john_error", edition=1)[:50]
    assert replace(first, input=other.input).answer.reply_json() == other.answer.reply_json()
    assert other.answer.reply_json(90) == other.operation.answer(other.input).reply_json(90)


@pytest.mark.parametrize("name", ["vertices", "closure", "intersection", "quantile_cut"])
def test_a_canonical_output_meets_the_definition_that_it_is_spared(name):
    for case in testing.cases(name)[::12]:
        if not case.answer.error:
            assert OPERATIONS[name].output_fault(case.input, case.answer.outputs[0], None) is None


def test_an_output_that_only_resembles_the_canonical_one_is_judged():
    case = next(x for x in testing.cases("closure") if not x.answer.error and x.answer.outputs[0])
    right = case.answer.outputs[0]
    assert not Standard().judge(case, {"output": right}).fault
    assert Standard().judge(case, {"output": {**right, "subsides": [right]}}).fault
