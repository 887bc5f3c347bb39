"""The tree structure that the rules grow, and that other libraries' trees are read into.

Start at `split.py`, which says how a node divides space, and then `tree.py`.
"""
