"""Write partition_ref/oracle/prepared.zip, from the draws, the solvers and the recipes.

python benchmarks/stress_vectors/prepare.py

No vector depends on it. Run it after adding cases, to keep `check` quick.
"""

import zipfile
from itertools import takewhile

from partition_ref.data.json_text import json_line
from partition_ref.oracle import prepared
from partition_ref.oracle.cases import published_batch
from partition_ref.oracle.operations import OPERATIONS
from partition_ref.oracle.stress import store

LAST_FROZEN_EDITION = 3


def solved(case):
    answer = case.answer
    encoded = map(store.encoded, (answer.outputs, answer.choices))
    return prepared.Solved(
        case.input, sorted(case.input_flags), case.doubles, answer.error, *encoded
    )


def members(op):
    frozen = takewhile(lambda x: x.edition and x.edition <= LAST_FROZEN_EDITION, op.batches)
    if batches := [list(map(solved, published_batch(op, batch))) for batch in frozen]:
        yield f"{op.name}.batches.json", json_line(batches)
    short = (x for x in store.records(op.name) if x.size < prepared.LONG_INPUT)
    if lines := [f"{x.id}\t{json_line(store.draft(op.name, *x.recipe).input)}" for x in short]:
        yield f"{op.name}.inputs.tsv", "\n".join(lines)


if __name__ == "__main__":
    draft = prepared.PATH.with_suffix(".new")
    with zipfile.ZipFile(draft, "w") as archive:
        for op in OPERATIONS.values():
            for name, text in members(op):  # A plain `ZipInfo` has a fixed date.
                archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED, 9)
    draft.replace(prepared.PATH)
