"""The stored cases. benchmarks/stress_vectors/confirm.py checks all, and these a sample."""

import json
import sys
from fractions import Fraction

import pytest

from partition_ref import testing
from partition_ref.data.json_text import json_line
from partition_ref.oracle.cases import Case, StoredCase
from partition_ref.oracle.judge import Level, Standard
from partition_ref.oracle.operations import OPERATIONS
from partition_ref.oracle.stress import store
from partition_ref.oracle.vectors import write_vectors
from tests.oracle.literal import frozen_entry, literal_answer
from tests.oracle.wrong_ports import TUNED

pytestmark = pytest.mark.xdist_group("stress")


def stored(name):
    return [StoredCase(OPERATIONS[name], record) for record in store.records(name)]


@pytest.fixture
def frozen(data):
    """Each operation's entries in the records of the third and fourth editions, in order."""
    records = [json.loads((data / f"stored/vectors-cases-{n}.json").read_text()) for n in (3, 4)]
    return {op: [x for record in records for x in record.get(op, "").split()] for op in OPERATIONS}


def test_no_stored_case_has_gone(frozen):
    for name in OPERATIONS:
        ids = [f"{name}-{entry.partition(':')[0]}" for entry in frozen[name]]
        assert [case.id for case in stored(name)] == ids
        assert len(ids) >= 15


def test_no_two_recipes_share_a_name():
    modules = (
        store.boxes,
        store.clauses,
        store.rare,
        store.splits,
        store.trees,
        store.normal,
        store.laws,
    )
    assert sum(len(module.RECIPES) for module in modules) == len(store.RECIPES)


def test_the_recipes_rebuild_the_published_cases(frozen):
    used = set()
    for name in OPERATIONS:
        for i, (record, entry) in enumerate(zip(store.records(name), frozen[name], strict=False)):
            if record.recipe[0] not in used or (i % 25 == 0 and record.size < 20_000):
                used.add(record.recipe[0])
                case = StoredCase(OPERATIONS[name], record)
                rebuilt = store.draft(name, *record.recipe).input
                assert Case(case.operation, rebuilt).id == case.id
                assert frozen_entry(case) == entry
    assert used == set(store.RECIPES)


def test_stored_answers_are_those_of_the_definitions():
    for name in OPERATIONS:
        if not name.endswith(("ppf", "isf", "power")):  # Those are the slowest.
            case = next(case for case in stored(name) if case.size < 3000)
            assert case.answer.expected_json() == literal_answer(case).expected_json()


def test_a_stored_real_has_more_digits_when_asked():
    case = stored("john_simple_bound")[0]
    true = literal_answer(case).outputs[0]
    testing.assert_answer(case, true.decimal(200), digits=200)
    with pytest.raises(AssertionError, match="200 digits"):
        testing.assert_answer(case, true.decimal(190), digits=200)


def test_every_split_and_tree_has_cases_in_singles_and_of_full_size():
    for name in (name for name in OPERATIONS if name.startswith(("split", "tree"))):
        singles = [case for case in stored(name) if case.singles]
        assert len(singles) >= 50
        most = max(record.recipe[1] for record in store.records(name))
        assert most == 100_000 or (most > 10_000 and name.endswith(("missing", "outputs")))
        assert Case(singles[0].operation, singles[0].input).singles
    assert max(r.size for name in OPERATIONS for r in store.records(name)) < 15_900_000


@pytest.mark.parametrize("name", TUNED)
def test_only_the_third_edition_catches_a_tuned_port(name):
    operation, port = TUNED[name]
    standard = Standard(Level(digits=9), numbers="float64")
    by_size = sorted(testing.cases(operation), key=lambda case: (case.edition, case.size))
    legal = (x for x in by_size if x.doubles and not x.answer.error)
    caught = (x for x in legal if standard.judge(x, {"output": port(x.input)}).fault)
    assert next(caught).edition == 3


ECHO = """
import json, sys
input()
hello = {"protocol": 1, "operations": ["split_aid"], **json.loads(sys.argv[1])}
print(json.dumps(hello), flush=True)
for line in sys.stdin:
    print(json.dumps({"id": json.loads(line)["id"], "output": len(line)}), flush=True)
"""


def test_a_port_is_sent_only_what_it_can_hold(cli):
    def run(case, **hello):
        return cli(
            "check", "--id", case.id, "--", sys.executable, "-c", ECHO, json.dumps(hello)
        ).out

    cases = sorted(stored("split_aid"), key=lambda case: case.size)
    longest = next(case for case in cases if case.size > 1_000_000)
    assert 'the handshake lacks "long_lines"' in run(longest)
    out = run(longest, long_lines=True)
    assert f"({longest.size:,} bytes;" in out
    assert "1 failed" in out
    assert len(out) < 2000
    close = next(case for case in cases if case.doubles and not case.singles)
    assert "works in singles" in run(close, numbers="float32")
    assert "Port: float32." in (out := run(next(x for x in cases if x.singles), numbers="float32"))
    assert "1 failed" in out


def test_cases_for_floats_have_a_clear_winner():
    """Against a plain count of the Kolmogorov–Smirnov distances."""
    leads = {True: [], False: []}
    for case in stored("split_kolmogorov_smirnov"):
        if case.doubles and "near-tie" in case.flags and case.size < 2000:
            given = case.input
            weights = map(Fraction, given.get("weights", ["1"] * len(given["points"])))
            rows = list(zip(given["points"], given["labels"], weights, strict=True))

            def share(label, axis, t, rows=rows):
                own = [(Fraction(x[axis]), w) for x, y, w in rows if y == label]
                return sum(w for x, w in own if x <= Fraction(t)) / sum(w for _, w in own)

            cuts = {cut for x, *_ in rows for cut in enumerate(x)}
            *_, second, best = sorted({abs(share("F", *c) - share("G", *c)) for c in cuts})
            leads[case.singles].append(1 - second / best)
    assert 2**-18 <= min(leads[True]) < 2**-12
    assert 2**-44 <= min(leads[False]) < 2**-40


def test_a_flag_that_begins_with_large_does_not_ask_for_the_large_cases(tmp_path):
    wanted = [x for x in store.records("split_aid") if "large-n" in x.flags]
    small = [x for x in wanted if "large" not in x.flags]
    assert 0 < len(small) < len(wanted)
    assert write_vectors(tmp_path, "split_aid", flags="large-n") == len(small)


def test_large_cases_are_written_and_owed_only_on_request(cli, tmp_path, monkeypatch):
    small, large = (
        next(r for r in store.records("split_aid") if ("large" in r.flags) == wanted)
        for wanted in (False, True)
    )
    op = OPERATIONS["split_aid"]
    both = [StoredCase(op, small), StoredCase(op, large)]
    for module in "cases", "run":
        monkeypatch.setattr(
            f"partition_ref.oracle.{module}.cases_of", lambda name, *_: both * (name == op.name)
        )
    assert cli("vectors", "-o", tmp_path / "all", "--large").out.startswith("Wrote 2 cases")
    assert cli("vectors", "-o", tmp_path / "few").out.startswith("Wrote 1 cases")
    (tmp_path / "a").write_text(json_line({"id": small.id, **both[0].answer.reply_json()}))
    out = cli("check", "--answers", tmp_path / "a").out
    assert out.endswith("none of the large cases.\nPASS: 1 passed, 0 failed, 0 known, 1 skipped\n")
    jsonschema = pytest.importorskip("jsonschema")
    schema = json.loads((tmp_path / "few/schema.json").read_text())
    validator = jsonschema.Draft202012Validator(schema)
    for name in OPERATIONS:
        validator.validate(min(stored(name), key=lambda case: case.size).line())
