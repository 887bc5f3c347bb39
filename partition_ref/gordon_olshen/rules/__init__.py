"""Gordon and Olshen, Sections 1, 4 and 5: the rules, their trees, the verifier and certificate."""
