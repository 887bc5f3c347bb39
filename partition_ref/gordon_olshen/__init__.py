"""Gordon and Olshen (1978), in the paper's order. Each folder builds on those before it.

boxes/      Section 2: basic boxes, subsides, boxes and partitions
measures/   the mass of a box, under a sample or a known population
cuts/       Section 3: quantile cuts and norms
scores/     the scores by which a rule picks a cut: (1.03b), (1.06) and (5.02)
trees/      the tree structure, which other libraries' trees share
rules/      Sections 1, 4 and 5: the rules, and growing and verifying their trees
risks/      the risk of a tree or a rule, and example (1.04)
files/      boxes, measures and trees as JSON

Start reading at `boxes/basic_box.py`.
"""
