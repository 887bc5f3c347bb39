"""Rationals in, enclosures within, correctly rounded digits out."""
