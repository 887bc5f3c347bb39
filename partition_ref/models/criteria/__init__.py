"""The split criteria: each one's definition, and the one scan for the best cuts."""
