"""The conformance runner, and the server that speaks its other side."""
