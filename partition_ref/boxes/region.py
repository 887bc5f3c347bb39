"""`Region` is defined beside `BasicBox`, since each is described by the other."""

from partition_ref.boxes.basic_box import Region as Region
