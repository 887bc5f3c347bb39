"""Judging other implementations, called ports, against this package's exact answers.

Start with `operation`, which defines what a port can be asked, and `cases`, which lists the golden
vectors. `operations/` defines each operation, and `stress/` the cases with stored answers.
`prepared` holds work on the cases that was done in advance.

- A run: `run` puts cases to one of the `ports` by the `protocol`, `judge` decides each reply, and
  `report` writes the result. `assertions` does the same inside a Python test.
- New cases: the `examiner` asks one at a time, for `hunting`, `own_data` and `shrinking`.
  `nearby` varies one number of a case, and `smaller` drops some of its parts.
- Exports: `vectors` writes JSON Lines, and `flat_files` CSV.
"""
