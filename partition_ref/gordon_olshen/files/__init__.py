"""Boxes, partitions, measures and trees as JSON files. Start at `store.py`."""
