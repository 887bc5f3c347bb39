"""Section 2: basic boxes, subsides, boxes and partitions.

The definitions are in `basic_box.py`, `subside.py` and `box.py`, in that order. `partition.py`
checks many boxes at once, and `search.py` finds a way to write a set as a box.
"""
