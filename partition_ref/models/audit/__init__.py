"""Whether a fitted tree is right for its data, node by node."""
