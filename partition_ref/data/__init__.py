"""Arrays, frames and lists as exact columns, labels and weights."""
