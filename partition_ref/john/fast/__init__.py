"""Three fast methods for John's error, each of which is held to the series as he prints it.

Start at `generating_function.py`, on which they all rest. Each method plans its own work in
floats, and `john/probability.py` runs the cheapest plan.
"""
