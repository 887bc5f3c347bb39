"""The split criteria of CART, by which other libraries' trees are grown.

Start at `impurities.py`, which defines them. `cart.py` makes an object of each, whose scan finds
the best cuts of one node quickly. `arrays.py` screens many nodes at once, with NumPy.
`best_split.py` offers the criteria to users.
"""
