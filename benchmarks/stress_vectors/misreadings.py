"""Choose the small cases of Sections 2 and 3, and count those that fail each planted misreading.

    python benchmarks/stress_vectors/misreadings.py [--add] [OPERATION PATTERN ...]

The faults are those of tests/oracle/misread_port.py. With --add, cases are drawn until each fault
fails WANTED of the newest edition. An operation's first such run also adds a sample that no fault
had a part in choosing, for the misreadings that nobody thought of.
"""

import argparse
from collections import Counter
from fractions import Fraction
from itertools import cycle, islice

from make import EDITION, FIRST_FREE_SEED, Unfit, demand, record_of, save

from partition_ref.oracle.cases import Case, StoredCase, cases, matching_operations
from partition_ref.oracle.floats import DOUBLE, SINGLE
from partition_ref.oracle.operations import OPERATIONS
from partition_ref.oracle.operations.shapes import needs_no_search
from partition_ref.oracle.stress import store
from partition_ref.oracle.stress.boxes import objects_in
from partition_ref.oracle.stress.rare import SCENES
from tests.oracle.misread_port import FAULTS, Port, number
from tests.oracle.test_misreadings import catches, is_small

WANTED, SAMPLE, MOST_DRAFTS = 8, 150, 20_000
OF_MASSES = {
    "mass": ["faint_scene", "improper_scene"],
    "norm": ["faint_scene"],
    "risk": ["faint_scene"],
    "cut_cases": ["faint_scene", "rounded_level", "tilted_scene", "bordered_scene"],
    "quantile_cut": ["faint_scene", "rounded_level", "tilted_scene"],
}
# New operations also get what the third edition has for the old ones.
AXES = [1] * 20 + [4, 5, 7, 8, 9, 16, 17, 31, 33, 35, 63, 64, 65, 67, 129, 257, 300] * 2
LIFTED = dict.fromkeys(("dimension", "closure", "intersection", "refinement", "quantile_cut"), AXES)
LIFTED["vertices"] = [1] * 20 + [4, 5, 6, 7, 8, 9]


def check_promises(case):
    """Refuse a case that docs/porting.md does not let a port be sent."""
    given = case.input
    if case.operation.name == "cut_cases":
        # The docs of the third edition do not say whether (3.03d) reads r at an infinite end.
        boxes = [given[key] for key in ("parent", "first", "second")]
        for j, (a, b) in enumerate(zip(boxes[0]["a"], boxes[0]["b"], strict=True)):
            unread = (a == "-inf") + 2 * (b == "inf")
            demand(j == given["axis"] or len({box["r"][j] & unread for box in boxes}) == 1)
    if case.operation.name == "box":
        # Nor whether two pieces that differ only there count once.
        pieces = given["box"].get("subsides", [])
        codes = {(*x["a"], *x["b"]): x["r"] for x in pieces if {"-inf", "inf"} & {*x["a"], *x["b"]}}
        demand(all(codes.get((*x["a"], *x["b"]), x["r"]) == x["r"] for x in pieces))
    if case.operation.name == "mass" and case.singles:
        excess = sum(Fraction(x["mass"]) for x in given["measure"]["atoms"]) - 1
        demand(not 0 < abs(excess) < 2**-13)
    if case.operation.name == "quantile_cut":
        check_cut(case)


def check_cut(case):
    given, axis = case.input, case.input["axis"]
    demand(needs_no_search(given))
    a, b = (number(given["box"][end][axis]) for end in "ab")
    atoms = given["measure"]["atoms"]
    masses = [Fraction(x["mass"]) for x in atoms if a <= number(x["at"][axis]) <= b] or [0]
    floats = SINGLE if case.singles else DOUBLE
    demand(sum(masses) * max(x.denominator for x in masses) <= 2**floats.bits)
    # Some right threshold is a float.
    daughters = Port().reply("quantile_cut", given)["output"] if is_small(case) else None
    daughters = daughters or case.answer.outputs[0] or []
    demand(floats.holds_all([[x["a"], x["b"]] for x in objects_in(daughters)]))


def drafts(op, plan, taken):
    """The fit cases that these recipes and sizes give. Seeds go on from the last one stored."""
    last = max([FIRST_FREE_SEED, *(record.recipe[2] for record in store.records(op.name))])
    for seed, (recipe, size) in enumerate(plan, last + 1):
        try:
            record = record_of(op, (recipe, size, seed))
            demand(record.id not in taken)
            check_promises(case := StoredCase(op, record))
        except Unfit:
            continue
        assert not (is_small(case) and catches(case, None)), record
        yield record, case


def add(name):
    op, old = OPERATIONS[name], cases([name])
    taken, records = {case.id for case in old}, list(store.records(name))
    newest = [case for case in old if case.edition == EDITION and is_small(case)]
    caught = Counter(fault for case in newest for fault in FAULTS[name] if catches(case, fault))
    recipes = ["bordered_scene", *OF_MASSES.get(name, [])]
    sizes = [1, 2, 3] + [3, 4] * (name in ("subside", "box"))
    scenes = islice(cycle((recipe, size) for size in sizes for recipe in recipes), MOST_DRAFTS)
    found = drafts(op, scenes, taken)

    def keep(record):
        records.append(record)
        taken.add(record.id)

    while wanting := [fault for fault in FAULTS[name] if caught[fault] < WANTED]:
        record, case = next(found, (None, None))
        if not record:
            raise SystemExit(f"{name}: too few drafts catch {[(x, caught[x]) for x in wanting]}")
        if is_small(case) and any(catches(case, fault) for fault in wanting):
            caught.update(fault for fault in wanting if catches(case, fault))
            keep(record)
    if not newest:
        for record, _ in islice(found, SAMPLE * len(recipes)):
            keep(record)
        for record, _ in drafts(op, (("lifted_scene", x) for x in LIFTED.get(name, [])), taken):
            keep(record)
    if not any(record.recipe[0] == "huddled_scene" for record in records):
        plan = [("huddled_scene", size) for size in (1, 2)] * 15
        plan += [("rare_scene", index) for index in range(len(SCENES.get(name, [])))] * 10
        store.records(name)[:] = records  # So that the seeds go on from these.
        for record, _ in drafts(op, plan, taken):
            keep(record)
    save(name, records)


def count(name):
    """A row for each fault: how many small cases it fails in the older editions, and in all."""
    small = [Case(x.operation, x.input, edition=x.edition) for x in cases([name]) if is_small(x)]
    small = [x for x in small if not x.answer.error or name in ("box", "partition", "mass")]
    assert not any(catches(case, None) for case in small)
    for fault in FAULTS[name]:
        editions = [case.edition for case in small if catches(case, fault)]
        print(name, fault, sum(x < EDITION for x in editions), len(editions), sep="\t", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("patterns", nargs="*")
    parser.add_argument("--add", action="store_true")
    arguments = parser.parse_args()
    for name in filter(FAULTS.get, matching_operations(arguments.patterns)):
        (add if arguments.add else count)(name)
