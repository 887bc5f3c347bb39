"""The risk of a tree or a rule on known populations, and example (1.04)."""
