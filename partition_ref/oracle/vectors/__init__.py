"""The golden vectors: how their inputs are chosen, and how they are written."""
