"""John's rule (5.1) among three populations, as a double integral of elementary functions.

Start reading at `transform.py`. The proofs are in proofs_notes/20-three-populations.md.
"""
