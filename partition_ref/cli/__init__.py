"""The command line. Each command is one file, which parses, calls the library, and prints.

Start at `main.py`, which lists them. `options.py` and `values.py` hold what several share.
"""
