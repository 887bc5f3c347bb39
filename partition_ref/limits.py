"""The limits that a user can meet. docs/limits.md says what happens past each."""

MAX_AXES = 10_000
MAX_COUNT = 10**18
