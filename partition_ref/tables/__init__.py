"""Tables of John's probabilities."""
