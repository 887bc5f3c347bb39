"""The release number."""

VERSION = "0.3.0"
