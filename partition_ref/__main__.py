"""`python -m partition_ref`, the same as the `partition-ref` command."""

from partition_ref.cli.main import main

if __name__ == "__main__":
    raise SystemExit(main())
