"""Hold the stored answers to the literal definitions, and to today's code.

    python benchmarks/stress_vectors/confirm.py [--most BYTES] [--record EDITION] [OPERATION ...]

Each tree is grown again on `PlainSample`, which has none of the fast path. Any other answer is
worked out anew. --most leaves out the longer inputs.
With --record it prints the record that freezes an edition, for tests/fixtures/stored/.
"""

import argparse
import json

from partition_ref.oracle.cases import Case, StoredCase, cases, matching_operations
from tests.oracle.literal import frozen_entry, literal_answer


def confirm(name, most):
    stored = [case for case in cases([name]) if isinstance(case, StoredCase)]
    chosen = [case for case in stored if case.size <= most]
    for case in chosen:
        assert Case(case.operation, case.input).id == case.id
        assert case.answer.expected_json() == literal_answer(case).expected_json(), case.id
    print(f"{name}: {len(chosen)} of {len(stored)} confirmed", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("patterns", nargs="*")
    parser.add_argument("--most", type=float, default=float("inf"))
    parser.add_argument("--record", type=int)
    arguments = parser.parse_args()
    names = matching_operations(arguments.patterns)
    if arguments.record:
        found = {
            name: [x for x in cases([name]) if x.edition == arguments.record] for name in names
        }
        record = {name: " ".join(map(frozen_entry, own)) for name, own in found.items() if own}
        print(json.dumps(record, indent=0, sort_keys=True))
    else:
        for name in names:
            confirm(name, arguments.most)
