"""Proves that two models are the same function, or finds a *witness*: a row on which they differ.

Start at `comparison.py`, which calls the rest in this order. `alignment.py` and `input_columns.py`
make the models take the same rows. `pairing.py` pairs their trees, and `tree_pair.py` proves that a
pair matches. `witnesses.py` searches where that proof fails. `row_checker.py` runs the real
libraries. `ties.py` and `rare_ties.py` search for ties. `data_rows.py` counts the user's rows, most
of which `screen.py` settles. `refusals.py` finds a category that only one model takes. `verdict.py`
is the result and its report, and `scope.py` says there which rows it covers.

`probes.py`, `shared_probes.py` and `predictions.py` test a port that cannot be read. Chapter 19 has
the proofs.
"""
