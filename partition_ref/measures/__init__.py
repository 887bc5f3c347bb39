"""What a box weighs."""
