"""The split criteria of CART, by which other libraries' trees are grown.

Start at `impurities.py`, which defines them. `cart.py` makes an object of each, whose scan finds
the best cuts of one node quickly. `best_split.py` offers them to users.
"""
