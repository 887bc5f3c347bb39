"""What the oracle can be asked: each operation from its JSON input to its right answers."""
