"""Samples from CSV; values, boxes and trees to and from JSON."""
