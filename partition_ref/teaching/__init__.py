"""Explanations, pictures and symbolic forms."""
