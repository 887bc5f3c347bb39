"""Section 3: quantile cuts and norms.

Start at `cases.py` (3.02)–(3.05) and `norm.py` (3.06). `construction.py` makes a cut as the paper
does. Where that fails, `search.py` and `division.py` find one or prove that there is none.
"""
