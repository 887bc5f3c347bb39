"""Checks in exact arithmetic that another library's fitted tree is right for its training data.

Start at `entry.audit`, which calls `auditor`. There, `walk` sends the rows of a `sample` down the
tree, `judge` checks each split or leaf, and `stored` checks the numbers that each node stores.
With NumPy, `survey` first settles the splits that are plainly best, and `node_totals` adds up each
node's rows. From those, `plain_nodes` and `plain_numbers` clear the nodes that need no visit.
`stopping`, `leaf_budget`, `pruning` and `monotonic` cover the growth parameters, and `routing`
compares with the library's `apply`. The results are in `verdicts`, `report` and `wording`.

A finding is put down to rounding only if it is within an error bound of `rounding` and too small to
matter by `materiality`. `lost_precision` has further checks for data that floats cannot resolve.

`ensembles`, `forests` and `boosting` audit each tree of an ensemble. `assertions`, `hunting`,
`examples` and `shrinking` are tools for test suites. `view` describes any tree in Gordon and
Olshen's terms. docs/audit.md is the user's guide.
"""
