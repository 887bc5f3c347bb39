"""The scores by which a rule picks a cut: (1.03b), (1.06) and (5.02).

Start at `definitions.py`. `costs.py` has the priors and losses of Section 5. `presorted.py` and
`scan.py` are the fast path, and `arrays.py` is the one with NumPy. The rules share them with the
audit of other libraries' trees.
"""
