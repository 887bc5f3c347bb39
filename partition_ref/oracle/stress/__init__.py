"""The cases for fast code and for misreadings: recipes for the inputs, and the stored answers.

Start with `store`, which lists the cases and rebuilds their inputs. `values` draws awkward numbers,
and each other module has the recipes for one group of operations.

A recipe takes an operation's name, a size and a stream of draws, and gives an input as JSON. It
uses only exact arithmetic, so that the input is the same everywhere. A published recipe never
changes, nor does its name. benchmarks/stress_vectors/ chooses the cases, works out their answers,
and confirms them.
"""
