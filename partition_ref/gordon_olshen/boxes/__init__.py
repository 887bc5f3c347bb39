"""Gordon and Olshen, Section 2: basic boxes, subsides, boxes and partitions."""
