"""Sections 1, 4 and 5: the rules, and the growth and verification of their trees.

Start at `rule1.py`. A rule lists the steps that it allows at a node of `growing.py`. `growth.py`
takes the first of them, quickly, and `verifier.py` asks the rule again by the literal definitions.
"""
