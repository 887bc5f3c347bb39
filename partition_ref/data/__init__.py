"""Reading a user's data exactly, and writing files safely. Nothing here knows the mathematics.

- In memory: start with `columns`, which makes exact columns of any table. `containers` knows other
  libraries' arrays and frames, `cells` checks each value, and `labels` reads y and the weights.
  `categories` turns a tree's ordered categories into ranks.
- CSV: start with `sample_csv`. `sheet` finds the delimiter and the header, `sheet_numbers` reads
  the numbers, and `spelling` the labels. `weights_csv` reads a quadratic form.
- Other text: `json_text` reads and writes JSON, `short_text` writes a number for people, and
  `whole` writes a file completely or not at all.
"""
