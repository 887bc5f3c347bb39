"""Gordon and Olshen, Section 3: quantile cuts and norms."""
