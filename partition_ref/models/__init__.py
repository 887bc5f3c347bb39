"""Other libraries' trees, read exactly, and probes of their faces."""
