"""Exact numbers: rationals in, enclosures within, and correctly rounded digits out.

Start at `numbers.py`, which reads a user's number, and `real.py`, the number that is returned.
A `Real` is worked out as a `ball` at rising precision (`tightening`) until its `rounding` is
settled. `elementary.py` and `special.py` enclose the functions that `functions.py` offers.
They rest on `kernel.py` and `incomplete.py`, which run in plain integers for speed.
"""
