"""The risk of a tree or a rule, when the two populations are known.

Start at `bayes.py` (1.01) and `risk.py` (2.35). `cosine_example.py` is example (1.04).
"""
