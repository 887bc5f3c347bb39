"""Exact reference implementation of Gordon and Olshen (1978) and John (1960)."""
