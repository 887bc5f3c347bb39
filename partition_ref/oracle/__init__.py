"""Judging other implementations: the operations, their golden vectors, and the runner."""
