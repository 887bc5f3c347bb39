"""The mass of a box: under a sample's empirical measure (2.22), or under a known population.

Start at `measure.py`, and then `discrete.py`. The other files have the continuous populations.
"""
