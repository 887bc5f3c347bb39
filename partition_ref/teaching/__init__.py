"""What the package offers for teaching from the definitions.

- `explanations/` answers `explain(subject)`, and `clauses/` does so for a clause of either paper.
- `pictures/` is `partition_ref.plot`.
- `exercises/` marks the exercises of the book and the lessons.
- `symbolic` has John's formulas in SymPy, and `iris` the bundled sample.

In each folder, start with its `__init__.py`.
"""
