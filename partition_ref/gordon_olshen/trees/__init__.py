"""The one tree: its nodes, their exact faces, routing and norms."""
